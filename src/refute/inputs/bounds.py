"""The values that each field may take, as far as valid inputs have shown.

A bound is a constant, or an earlier value with a small offset, as in 1 <= l <= r <= n. Every valid
input can only widen what is known.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from refute.inputs.case import ABSENT_NAMES, Case
from refute.inputs.grammar import Grammar, Kind, Scope

# Stands for no bound.
FAR = 10**2000
# How far a bound may lie from the value that it follows, as in r <= n - 1.
_OFFSETS = range(-2, 3)
# This many values show a field's alphabet and step.
_MAX_REMEMBERED = 100
# Fewer distinct values than these often share a divisor by chance. Sizes show fewer values.
_VALUES_FOR_A_STEP = 6
_SIZES_FOR_A_STEP = 4

# Conditions such as "is even" or "differs from" are met within this distance of any value.
_MAX_NUDGE = 3

Links = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Domain:
    """`above` and `below` are (id, offset) of the values that bound it. `choices` are letters.

    A spec may add `lows`, `highs` and `conditions`, which are functions of the fields in `uses`.
    `wordings` has the text of those bounds.
    """

    low: int
    high: int
    above: Links = ()
    below: Links = ()
    step: int = 1
    rest: int = 0
    choices: tuple[int, ...] = ()
    lows: tuple[Callable[[Scope], int | Fraction], ...] = ()
    highs: tuple[Callable[[Scope], int | Fraction], ...] = ()
    conditions: tuple[Callable[[Scope], bool], ...] = ()
    uses: frozenset[int] = frozenset()
    wordings: tuple[tuple[Callable[[Scope], int | Fraction], str], ...] = ()

    @cached_property
    def depends_on(self) -> frozenset[int]:
        return self.uses | {i for i, _ in self.above + self.below}

    def within(self, scope: Scope, *, links_only: bool = False) -> tuple[int, int]:
        low, high = (-FAR, FAR) if links_only else (self.low, self.high)
        for other, offset in self.above:
            low = max(low, scope[other] + offset)
        for other, offset in self.below:
            high = min(high, scope[other] + offset)
        for bound in self.lows:
            low = max(low, math.ceil(bound(scope)))
        for bound in self.highs:
            high = min(high, math.floor(bound(scope)))
        return low, max(low, high)

    def nearest_allowed(self, i: int, value: int, scope: Scope) -> int:
        """`value` for the field `i` if that keeps the conditions, or else another that does."""

        def keeps(other: int) -> bool:
            scope[i] = other
            return all(holds(scope) for holds in self.conditions)

        if keeps(value):
            return value
        low, high = self.within(scope)
        near = (value + sign * step for step in range(1, _MAX_NUDGE + 1) for sign in (-1, 1))
        for good in (*near, low, high):
            if low <= good <= high and keeps(good):
                while abs(good - value) > _MAX_NUDGE:  # bisect towards the edge of what is allowed
                    middle = (good + value) // 2
                    good, value = (middle, value) if keeps(middle) else (good, middle)
                return good
        return value

    def stepped(self, value: int, low: int) -> int:
        value -= (value - self.rest) % self.step
        return value + self.step * (value < low)


@dataclass
class _Side:
    """The upper bounds of a field, or with `sign` -1 the lower ones."""

    sign: int
    most: int = -FAR
    # For each neighbour, the greatest difference, and the neighbour's values where it was reached.
    gaps: dict[int, tuple[int, set[int]]] = field(default_factory=dict)
    refused: list[tuple[int, Scope]] = field(default_factory=list)

    def see(self, value: int, scope: Scope, neighbours: tuple[int, ...]) -> None:
        self.most = max(self.most, self.sign * value)
        for other in neighbours:
            gap, known = self.sign * (value - scope[other]), self.gaps.get(other)
            if known is None or gap > known[0]:
                self.gaps[other] = gap, {scope[other]}
            elif gap == known[0] and len(known[1]) < 3:
                known[1].add(scope[other])

    def bounds(self) -> tuple[int, Links]:
        """A bound by another field must be reached at two of its values, to rule out chance."""
        links = [(i, gap) for i, (gap, at) in self.gaps.items() if gap in _OFFSETS and len(at) > 1]
        stands_alone = not links or any(
            value > self.most and all(value <= self.sign * scope[i] + gap for i, gap in links)
            for value, scope in self.refused
        )
        # Small inputs show the lower constant anyway, and an upper one only as their size.
        most = self.most if stands_alone or self.sign < 0 else FAR
        return self.sign * most, tuple((other, self.sign * gap) for other, gap in links)


class Bounds:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._sides = {i: (_Side(-1), _Side(1)) for i in grammar.fields}
        self._values: dict[int, set[int]] = {i: set() for i in grammar.fields}

    def see(self, case: Case) -> None:
        neighbours = self._grammar.neighbours
        for i, _, scope in case.values():
            for side in self._sides[i]:
                side.see(scope[i], scope, neighbours[i])
            if len(self._values[i]) < _MAX_REMEMBERED:
                self._values[i].add(scope[i])

    def see_size(self, field: int, value: int) -> None:
        """A valid input, too large to look at, had this value."""
        high = self._sides[field][1]
        high.most = max(high.most, value)

    def loosen(self) -> None:
        """Widens the bounds as far as is safe with no validator to ask."""
        fields, sizes = self._grammar.fields, self._grammar.sizes
        for i, (low, high) in self._sides.items():
            if fields[i].source:
                continue
            if not fields[i].decimals:
                low.most = max(low.most, -2 if i in sizes else -1)
                self._values[i] |= {0, 1} if fields[i].kind is Kind.NUMBER else set()
            low.gaps = {j: each for j, each in low.gaps.items() if j in fields and j not in sizes}
            for gap, at in high.gaps.values() if i not in sizes else ():
                at |= {-FAR, FAR} if gap in (-1, 0) else set()

    def largest(self, field: int) -> int:
        """The largest value that a valid input has had."""
        return max(self._sides[field][1].most, 0)

    def refuse(self, field: int, value: int, scope: Scope) -> None:
        """The value was just too large, where the others had these values."""
        self._sides[field][1].refused.append((value, dict(scope)))

    def domains(self) -> dict[int, Domain]:
        return {i: self._domain(i) for i in self._grammar.fields}

    def _domain(self, i: int) -> Domain:
        values, spec = sorted(self._values[i]), self._grammar.fields[i]
        if spec.kind is Kind.WORD:
            return Domain(0, len(spec.words) - 1)
        if spec.kind is Kind.LETTER:
            return Domain(0, max(len(values) - 1, 0), choices=tuple(values) or (ord("a"),))
        if spec.source:
            count = self._grammar.sources[spec.source.id].count
            low = 1 - ABSENT_NAMES if min(values, default=1) < 1 else 1
            return Domain(low, FAR, below=((count.ids[0], count.offset),))
        if not values:
            return Domain(1, 1)
        (low, above), (high, below) = (side.bounds() for side in self._sides[i])
        is_size = i in self._grammar.sizes
        if not is_size:  # m >= n - 1 is common, and a >= n - 1 a coincidence
            above = tuple((other, gap) for other, gap in above if gap >= 0)
        low = max(low, 0) if spec.notation else low
        step = math.gcd(*(value - values[0] for value in values))
        sure = len(values) >= (_SIZES_FOR_A_STEP if is_size else _VALUES_FOR_A_STEP)
        step = step if sure or values == [-1, 1] else 1
        return Domain(low, high, above, below, step, values[0] % step)
