"""The rules that could govern a list, in the order in which to impose them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from refute.inputs.grammar import Field, Grammar, Kind, Repeat
from refute.inputs.rules import lists, networks, polygons, tables
from refute.inputs.rules.rule import Rows, Rule

_MOST_PAIRED, _MOST_TIMES = 5, 4
_BRACKETS = (b"()", b"[]", b"{}", b"<>")
_UNCOMMON = (
    *(lists.Changing, lists.Apart, lists.Ranks, tables.Region, tables.DistinctLines),
    *(networks.Acyclic, networks.Strong, networks.Parents),
    *(polygons.Convex, polygons.Simple, polygons.Oriented),
)


def candidates(grammar: Grammar, repeat: Repeat, first: Rows) -> Iterator[Rule]:
    """For a list like `first`. Most will not hold even there."""
    loose = [field for field in repeat.own if field.id not in grammar.structural]
    numbers = grammar.numbers_in(repeat)
    yield from _of_rows(repeat, numbers, first)
    for field in loose:
        i = field.id
        yield from [lists.Distinct(i), lists.Changing(i)] if field.kind is not Kind.WORD else []
        moving = (i, *(other.id for other in loose if other is not field))
        yield from (lists.Sorted(moving, descending) for descending in (False, True))
    for i in numbers:
        yield lists.Total(i, None, sum(first.columns[i]))
        for stated in (each for each in grammar.neighbours[i] if each in first.scope):
            if stated in grammar.fields and stated not in first.columns:
                may_restate = stated not in grammar.structural
                yield lists.Total(i, stated, may_restate=may_restate)
                if may_restate or not first.domains[i].below:
                    yield lists.Total(i, stated, may_restate=may_restate, at_most=True)
    stated_inside = {field.id for field in repeat.fields if field.kind is not Kind.LENGTH}
    lines = (node for node in repeat.body if isinstance(node, Repeat))
    table = {f for line in lines if stated_inside.isdisjoint(line.count.ids) for f in line.own}
    for field in repeat.fields:
        if field.id not in grammar.structural and (cells := first.columns[field.id]):
            yield from _of_table(field, cells) if field in table else ()
            yield from _of_cells(field, cells, is_own=field in repeat.own, is_table=field in table)
    if len(numbers) == 2 and first.length > 2 and not networks.edge_fields(repeat, first.domains):
        yield from (polygons.Convex(*numbers), polygons.Simple(*numbers))
        yield from (polygons.Oriented(numbers[0], numbers[1], way) for way in (False, True))


def _of_rows(repeat: Repeat, numbers: tuple[int, ...], first: Rows) -> Iterator[Rule]:
    pair = networks.edge_fields(repeat, first.domains)
    if pair and set(pair) <= set(numbers):
        yield from (networks.Edges(*pair), networks.Acyclic(*pair))
        yield networks.Strong(networks.Edges(*pair))
    for i in numbers[:_MOST_PAIRED] if not pair and first.length > 1 else ():
        top = min(first.columns[i])
        for start in (each for each in (0, 1, 2) if top < each <= max(top + 2, 1) and top >= -1):
            yield from (networks.Parents(i, start, top, one) for one in (top < 1, False))
    if len(numbers) > 1:
        yield lists.DistinctRows(numbers)
        yield from (lists.DistinctRows(numbers[:2], any_order) for any_order in (False, True))
    yield from (lists.Unequal(*pair) for pair in combinations(numbers[:_MOST_PAIRED], 2))
    if len(numbers) > 1 and first.length > 1:
        yield from (lists.Apart(numbers[0], numbers[1], strictly) for strictly in (True, False))


def _of_table(field: Field, cells: list[int]) -> Iterator[Rule]:
    i, counts = field.id, Counter(cells)
    yield from (tables.Symmetric(i, cells[0]), tables.Symmetric(i, None))
    if (n := math.isqrt(len(cells))) > 1 and cells[1] != cells[n]:
        yield tables.Symmetric(i, cells[0], (cells[1], cells[n]))
    yield from (tables.Border(i, cells[0]), tables.DistinctLines(i))
    if field.kind is Kind.LETTER and len(counts) <= _MOST_PAIRED:
        for letter, _ in counts.most_common(2):
            yield from (tables.Region(i, letter, is_wall) for is_wall in (False, True))


def _of_cells(field: Field, cells: list[int], *, is_own: bool, is_table: bool) -> Iterator[Rule]:
    i, counts = field.id, Counter(cells)
    is_ranked = len(counts) > 1 and min(cells) in (0, 1) and 0 < counts[1] <= _MOST_TIMES
    if field.kind is Kind.NUMBER and (is_own or is_table) and is_ranked:
        yield lists.Ranks(i, min(cells), counts[1])
    if field.kind is Kind.LETTER:
        single = sorted(letter for letter, times in counts.items() if times == 1)
        yield from (tables.Once(i, frozenset([letter])) for letter in single[:_MOST_PAIRED])
        pairs = [pair for pair in _BRACKETS if pair[0] in cells]
        yield from (lists.Balanced(i, *pair) for pair in pairs if is_own)


def is_uncommon(rule: Rule) -> bool:
    """Whether problems have it so seldom that it is more likely an example's coincidence."""
    return isinstance(rule, _UNCOMMON) or (isinstance(rule, lists.Total) and rule.at_most)


def merged(rules: Sequence[Rule]) -> list[Rule]:
    """Letters that occur once are placed together, or one would overwrite another."""
    once: dict[int, frozenset[int]] = {}
    for rule in rules:
        if isinstance(rule, tables.Once):
            once[rule.field] = once.get(rule.field, frozenset()) | rule.letters
    others = [rule for rule in rules if not isinstance(rule, tables.Once)]
    return [*others, *(tables.Once(*each) for each in once.items())]
