"""Packs many small tests into one input, where the layout begins with their number.

A program then starts, and clears its arrays, once for them all. It also meets what one test leaves
behind for the next.
"""

from collections.abc import Iterable, Iterator

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.inputs.grammar import Break, Columns, Count, Field, Repeat
from refute.inputs.model import Model
from refute.search.hunt.tactics import Tactic

# About as much time as the small inputs get one by one.
_SHARE = 4
# With room for fewer tests than this, small inputs already have as many as are allowed.
_MIN_TESTS = 10
# How many tests an input gets, as far as they are allowed. More would only slow the shrinker.
_TESTS = (10, 30, 100)
# So many tests share their sizes and distributions, since a plan costs as much as a few tests.
_TESTS_PER_PLAN = 5
# The lengths of a test's lists, and the values that it may have.
_SIZES = (2, 3, 3, 4, 4, 5, 6, 7, 8, 10)
_VALUES_PER_TEST = 100


def number_of_tests(model: Model, *, flat: bool = False) -> int | None:
    """The field that counts tests which have nothing to do with each other, if there is one.

    With `flat`, a test may be a plain row, and so cannot be told from an item of a list.
    """
    nodes = [node for node in model.grammar.body if not isinstance(node, Break)]
    match nodes:
        case [Field(id=number), Repeat() as tests] if tests.count == Count(number):
            used = {i for domain in model.domains.values() for i in domain.depends_on}
            inner = (each for each in model.grammar.repeats if each is not tests)
            used.update(i for each in inner for i in each.count.ids)
            if (flat or not tests.flat) and used.isdisjoint((number, tests.id)):
                return number
    return None


def packing_tactics(builder: Builder) -> list[Tactic]:
    number = number_of_tests(builder.model)
    if number is None or builder.model.largest(number) < _MIN_TESTS:
        return []
    return [Tactic("packed", _SHARE, _packed(builder, number), throttled=True)]


def _packed(builder: Builder, number: int) -> Iterator[Case | None]:
    model, rng = builder.model, builder.rng
    while True:
        plans = range(min(rng.choice(_TESTS), model.largest(number)) // _TESTS_PER_PLAN)
        budget, fixed = _TESTS_PER_PLAN * _VALUES_PER_TEST, {number: _TESTS_PER_PLAN}
        parts = (builder.build(builder.plan(rng.choice(_SIZES), budget, fixed)) for _ in plans)
        yield joined(builder, number, filter(None, parts))


def joined(builder: Builder, number: int, parts: Iterable[Case]) -> Case | None:
    """One input with the tests of all `parts`."""
    model = builder.model
    columns: Columns = {i: [] for i in model.grammar.fields}
    for part in parts:
        for i, column in part.columns.items():
            columns[i] += column
    columns[number] = [sum(columns[number])]
    # A rule about all tests together, such as a bound on a sum, holds only in each part.
    has_rules = any(model.rules.get(each.id) for each in model.grammar.repeats[:1])
    return builder.repair(columns) if has_rules else Case(model.grammar, columns)
