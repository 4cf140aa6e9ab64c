"""Works out the values to draw for each field, so that most inputs keep a spec at once."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from refute.inputs.bounds import Domain
from refute.inputs.grammar import Scope
from refute.inputs.spec.formulas import Formula

Domains = dict[int, Domain]


def bounded(domain: Domain, low: Formula | None, high: Formula | None) -> Domain:
    """The domain with further bounds."""
    for bound in _parts(low, is_upper=False):
        domain = replace(domain, low=max(domain.low, math.ceil(bound.low)))
        if bound.link:
            domain = replace(domain, above=(*domain.above, bound.link))
        elif bound.ids:
            domain = replace(_using(domain, bound), lows=(*domain.lows, bound.of))
    for bound in _parts(high, is_upper=True):
        domain = replace(domain, high=min(domain.high, math.floor(bound.high)))
        if bound.link:
            domain = replace(domain, below=(*domain.below, bound.link))
        elif bound.ids:
            domain = replace(_using(domain, bound), highs=(*domain.highs, bound.of))
    return domain


def _using(domain: Domain, bound: Formula) -> Domain:
    wordings = (*domain.wordings, (bound.of, bound.text))
    return replace(domain, uses=domain.uses | bound.ids, wordings=wordings)


def _parts(bound: Formula | None, *, is_upper: bool) -> Iterator[Formula]:
    """To be below the least of some values is to be below each of them."""
    if bound and (parts := bound.least_of if is_upper else bound.greatest_of):
        for part in parts:
            yield from _parts(part, is_upper=is_upper)
    elif bound:
        yield bound


def with_condition(domain: Domain, holds: Callable[[Scope], bool], ids: frozenset[int]) -> Domain:
    return replace(domain, conditions=(*domain.conditions, holds), uses=domain.uses | ids)


def propagate(domains: Domains, siblings: list[int]) -> None:
    """Leaves room for later values: with l < r <= n, l is at most n - 1.

    `siblings` are the fields of one block, which are read the same number of times.
    """
    for later in reversed(siblings):
        own = domains[later]
        for i, gap in own.above:
            if i in siblings:
                links = tuple((j, offset - gap) for j, offset in own.below if j < i)
                high = min(domains[i].high, own.high - gap)
                domains[i] = replace(domains[i], high=high, below=(*domains[i].below, *links))
        for i, gap in own.below:
            if i in siblings:
                links = tuple((j, offset - gap) for j, offset in own.above if j < i)
                low = max(domains[i].low, own.low - gap)
                domains[i] = replace(domains[i], low=low, above=(*domains[i].above, *links))
