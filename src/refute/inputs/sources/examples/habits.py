"""With no validator to ask: which of the examples' habits to keep, and how far sizes may go."""

import random
from dataclasses import replace

from refute.inputs.bounds import FAR, Domain, Links
from refute.inputs.grammar import Repeat
from refute.inputs.model import Model
from refute.inputs.rules.rule import Prior, Rule
from refute.inputs.rules.tables import Once
from refute.inputs.rules.tuples import Unequal
from refute.inputs.sources.examples.naming import counts_tests

# A size may reach this many times the examples' largest, or this value. Few limits are lower.
_SIZE_GROWTH = 2
_SMALL_SIZE = 8
# A list whose length grows faster than a square gets only one step more.
_STEEP_FORMS = ("2^a", "a^3")
# Among fewer letters than this, or letters of more kinds, some occur once by chance.
_MIN_CELLS = 9
_MAX_CELL_KINDS = 6


def loosen(model: Model) -> None:
    """Sizes go down to 1 and somewhat past the examples'. What is likely chance is forgotten."""
    model.loosen(random.Random(0))
    for repeat in model.grammar.repeats:
        model.rules[repeat.id] = [r for r in model.rules[repeat.id] if _is_habit(model, repeat, r)]
    for i, domain in model.domains.items():
        if not model.grammar.fields[i].source:
            above = tuple((other, gap) for other, gap in domain.above if gap in (-1, 0, 1))
            model.domains[i] = replace(domain, above=above, below=_upper_links(model, i, domain))
    model.labels &= {i for domain in model.domains.values() for i, _ in domain.below}
    for i in model.grammar.sizes:
        model.domains[i] = _size_domain(model, i)


def _size_domain(model: Model, size: int) -> Domain:
    domain, most = model.domains[size], model.largest(size)
    counts = [each.count for each in model.grammar.repeats if size in each.count.ids]
    is_steep = any(count.form in _STEEP_FORMS for count in counts)
    high = most + 1 if is_steep else max(_SIZE_GROWTH * most, _SMALL_SIZE)
    # An edge or an interval needs two labels.
    needs_two = size in model.labels or any(count.offset < 0 for count in counts)
    low = min(domain.low, 2 if needs_two else 1)
    return replace(domain, low=low, high=FAR if domain.below else high)


def _upper_links(model: Model, field: int, domain: Domain) -> Links:
    """The first number that bounds it, as labels go up to n. Failing that, its row, as parents."""
    grammar = model.grammar
    links = [(other, gap) for other, gap in domain.below if gap in (-1, 0)]
    numbers = [(i, gap) for i, gap in links if i in grammar.fields and not counts_tests(model, i)]
    lists = {each.id for each in grammar.repeats if grammar.numbers_in(each) == (field,)}
    parents = [(i, gap) for i, gap in domain.below if i in lists and gap in (0, 1)]
    return tuple((numbers or parents)[:1])


def _is_habit(model: Model, repeat: Repeat, rule: Rule) -> bool:
    """A less likely rule is left to the hunt, which tries it without being bound by it."""
    if isinstance(rule, Unequal):
        pair = (rule.one, rule.other)
        return pair in (model.edges.get(repeat.id), model.grammar.numbers_in(repeat))
    if isinstance(rule, Once):
        cells = [cell for case in model.samples for cell in case.columns[rule.field]]
        return len(cells) >= _MIN_CELLS and len(set(cells)) <= _MAX_CELL_KINDS
    return rule.prior(model.grammar) is Prior.LIKELY
