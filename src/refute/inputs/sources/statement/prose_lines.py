"""Proposes readings of the examples' next line, and names their values after the mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count, product

from refute.inputs.sources.statement.prose_cursor import Cursor, count_of
from refute.inputs.sources.statement.prose_mentions import Mention, Unit
from refute.inputs.sources.statement.tokens import INTEGER, NUMBER
from refute.inputs.spec.expressions import Expr, Number, Operation, Variable, number, variables
from refute.inputs.spec.syntax import Item, Items, Line, Range, Value, Word

# A length that neither the statement nor the input gives.
OPEN_COUNT = Range(number(1), number(100))
# Statements name at most about so many values in a line, before a list, and in a list's group.
_MAX_SCALARS = 12
_MAX_BEFORE_LIST = 4
_MAX_GROUP = 3
# How many of the next mentions may name a value, and how many namings of a line are kept.
_MENTIONS_TRIED = 4
_NAMINGS_KEPT = 3
_STEPS_PER_NAMING = 10
# The weight of about three values: more is never passed over at once.
_MAX_SKIPPED = 9
# Costs, on the scale of the mentions' weights.
_UNNAMED = 2.0
_FURTHER_UNNAMED = 0.8
_ALLUDED_TO = 1.0
_BEFORE_NAME = 1.5
_INDEX_OUTSIDE_LIST = 1.5
_STATED_WIDTH = -0.7
_UNSTATED_COUNT = 2.5
_AGE = 0.02
_DERIVED_COUNT = 1.5
_WRONG_UNIT = 1.5
_NO_UNIT = 0.7
_CONSTANT_LIST = 2.0
_CONSTANT_BLOCK = 0.4
_WRONG_TYPE = 2.0
_WRONG_SEGMENT = 1.2
_SLIGHT_DOUBT = 0.5
_OPEN_LIST = 6.0
_FREE_TEXT = 1.0
_MIXED_TEXT = 4.5
# The share of the weight still to be explained that counts when partial layouts are compared.
_FORESIGHT = 0.2


@dataclass(frozen=True)
class Reading:
    """Part of a line. `next` is the first mention that it has neither used nor passed over."""

    cost: float
    next: int
    values: tuple[Value, ...] = ()
    count: Expr | None = None
    last: Mention | None = None


@dataclass(frozen=True)
class Context:
    """The values that may be counts, all names so far, and whether the line is one of a list."""

    scope: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    is_row: bool = False


class Section:
    """The mentions of an Input section, and what it costs to use them in each way."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.mentions = mentions
        self.steps = 0
        self._weights = [0.0, *accumulate(each.weight for each in mentions)]
        self._names = {each.name for each in mentions}

    def skipped(self, start: int, end: int | None = None) -> float:
        return self._weights[-1 if end is None else end] - self._weights[start]

    def outlook(self, cost: float, start: int) -> float:
        """What partial layouts are ranked by."""
        return cost + _FORESIGHT * self.skipped(start)

    def ahead(self, start: int) -> Iterator[tuple[int, Mention, float]]:
        """The next mentions, each with the cost of passing over those before it."""
        for i in range(start, len(self.mentions)):
            if (cost := self.skipped(start, i)) > _MAX_SKIPPED:
                return
            self.steps += 1
            yield i, self.mentions[i], cost

    def fresh_name(self, stem: str, taken: Sequence[str]) -> str:
        names = (f"{stem}{i if i > 1 else ''}" for i in count(1))
        return next(name for name in names if name not in self._names and name not in taken)

    def counts(self, start: int, scope: Sequence[str], unit: Unit) -> Iterator[Reading]:
        """Counts that the next mentions give, and then those that the earlier values could."""
        found = set()
        unstated = [(_UNSTATED_COUNT, start)]
        for i, mention, cost in self.ahead(start):
            expr = mention.count
            if mention.unit is unit and not expr:
                unstated[1:] = unstated[1:] or [(cost + _ALLUDED_TO, i + 1)]
            if expr and (expr, mention.unit) not in found and set(variables(expr)) <= set(scope):
                found.add((expr, mention.unit))
                if mention.unit is not unit:
                    cost += _WRONG_UNIT if mention.unit else _NO_UNIT
                if isinstance(expr, Number):
                    cost += _CONSTANT_LIST if unit is Unit.VALUES else _CONSTANT_BLOCK
                yield Reading(cost, i + 1, count=expr)
        names = [name for name in reversed(scope) if name != "row"]
        for (age, name), (cost, end) in product(enumerate(names), unstated):
            fewer = Operation("-", (Variable(name), Number("1")))
            yield Reading(cost + _AGE * age, end, count=Variable(name))
            yield Reading(cost + _AGE * age + _DERIVED_COUNT, end, count=fewer)

    def lines(
        self, start: int, cursors: Sequence[Cursor], context: Context
    ) -> Iterator[tuple[float, int, Line]]:
        """Each line that may fit, with its cost and the next mention."""
        rows = [cursor.row for cursor in cursors]
        widths = set(map(len, rows))
        begun = [Reading(0, start)]
        if not rows:
            # No example shows the line yet, so only the text tells how long it is.
            for _ in range(_MAX_BEFORE_LIST):
                begun = self._name(begun, (), context)
                yield from ((each.cost, each.next, Line(each.values)) for each in begun)
            return
        for before in range(min(*widths, _MAX_SCALARS) + 1):
            if before:
                begun = self._name(begun, [row[before - 1] for row in rows], context)
            if before and widths == {before}:
                for each in begun:
                    used = self.mentions[start : each.next + 2]
                    is_stated = any(
                        m.count == Number(str(before)) and m.unit is Unit.VALUES for m in used
                    )
                    yield each.cost + _STATED_WIDTH * is_stated, each.next, Line(each.values)
            if before <= _MAX_BEFORE_LIST:
                for each in begun:
                    yield from self._lists(each, cursors, context)
        tokens = [token for row in rows for token in row[:_MAX_SCALARS]]
        are_numbers = {bool(NUMBER.fullmatch(token)) for token in tokens}
        for each in self._name([Reading(0, start)], tokens, context) if min(widths) else ():
            if False in are_numbers:
                text = replace(each.values[0], kind=Word(frozenset(" "), OPEN_COUNT))
                cost = _MIXED_TEXT if True in are_numbers else _FREE_TEXT
                yield each.cost + cost, each.next, Line((text,))
            else:
                yield each.cost + _OPEN_LIST, each.next, Line((Items(each.values, OPEN_COUNT),))

    def _lists(
        self, begun: Reading, cursors: Sequence[Cursor], context: Context
    ) -> Iterator[tuple[float, int, Line]]:
        """Lines in which a list follows the values of `begun`, and at most one value follows it."""
        before = len(begun.values)
        numbers = [dict(cursor.numbers) for cursor in cursors]
        for known, cursor in zip(numbers, cursors, strict=True):
            pairs = zip(begun.values, cursor.row, strict=False)
            known.update((v.name, int(token)) for v, token in pairs if INTEGER.fullmatch(token))
        scope = [*context.scope, *(value.name for value in begun.values)]
        stated = [
            Reading(0 if mention.length else _NO_UNIT, begun.next, count=length)
            for _, mention, _ in self.ahead(begun.next)
            if (length := mention.length or (mention.unit is Unit.LETTERS and mention.count))
            and set(variables(length)) <= set(scope)
        ]
        rests = [cursor.row[before:] for cursor in cursors]
        for counted in (*stated[:2], *self.counts(begun.next, scope, Unit.VALUES)):
            assert counted.count is not None
            self.steps += len(cursors)
            sizes = [count_of(counted.count, known) for known in numbers]
            if not any(sizes) and counted.cost >= _UNSTATED_COUNT:
                continue
            # A line that holds only an empty list is blank, so the cursor is on the next line.
            shown = [
                rest if before or size else () for rest, size in zip(rests, sizes, strict=True)
            ]
            for group, after in _splits(sizes, [len(rest) for rest in shown]):
                cost = begun.cost + counted.cost + 0.7 * (group - 1) + after
                named = [replace(begun, cost=cost, next=counted.next)]
                for column in range(group):
                    tokens = [t for rest in shown for t in rest[column : len(rest) - after : group]]
                    named = self._name(named, tokens, context, counted.count)
                if after:
                    named = self._name(named, [rest[-1] for rest in shown], context)
                for each in named:
                    listed = Items(each.values[before : before + group], counted.count)
                    items: tuple[Item, ...] = (*begun.values, listed)
                    yield each.cost, each.next, Line(items + each.values[before + group :])

    def _name(
        self,
        readings: Sequence[Reading],
        tokens: Sequence[str],
        context: Context,
        length: Expr | None = None,
    ) -> list[Reading]:
        """The best ways to add a value with these tokens, or a list of this `length`."""
        is_number = all(map(NUMBER.fullmatch, tokens[:_MAX_SCALARS]))
        best: dict[int, Reading] = {}
        for reading in readings:
            for each in self._namings(reading, is_number, context, length):
                if each.next not in best or each.cost < best[each.next].cost:
                    best[each.next] = each
        ranked = sorted(best.values(), key=lambda each: self.outlook(each.cost, each.next))
        return ranked[:_NAMINGS_KEPT]

    def _namings(
        self, reading: Reading, is_number: bool, context: Context, length: Expr | None
    ) -> Iterator[Reading]:
        def add(name: str, cost: float, end: int, last: Mention | None) -> Reading:
            return Reading(reading.cost + cost, end, (*reading.values, Value(name)), last=last)

        self.steps += _STEPS_PER_NAMING
        names = [value.name for value in reading.values]
        fresh = self.fresh_name("x" if is_number else "s", [*context.taken, *names])
        unnamed = _FURTHER_UNNAMED if names and not reading.last else _UNNAMED
        following = self.mentions[reading.next : reading.next + 1]
        is_named = any(each.name and each.weight and not each.doubt for each in following)
        yield add(fresh, unnamed + _BEFORE_NAME * is_named, reading.next, None)
        tried = 0
        for i, mention, cost in self.ahead(reading.next):
            if mention.unit is Unit.LETTERS or (mention.is_string and not mention.name):
                yield add(fresh, cost + _ALLUDED_TO + is_number / 2, i + 1, None)
            elif mention.is_line and not names:
                yield add(fresh, cost + (unnamed + _ALLUDED_TO) / 2, i + 1, None)
            if not mention.name or mention.name in names:
                continue
            if (
                mention.doubt > _SLIGHT_DOUBT
                and mention.name in context.taken
                and not mention.indexed
            ):
                continue
            cost += mention.doubt + _WRONG_TYPE * (mention.is_number and not is_number)
            if mention.length and mention.length != length:
                cost += 1 if length else _WRONG_UNIT
            elif mention.indexed and not (length or context.is_row):
                cost += _INDEX_OUTSIDE_LIST
            if reading.last:
                cost += _WRONG_SEGMENT * (mention.segment != reading.last.segment)
                cost += 0.3 * (mention.sentence != reading.last.sentence)
            elif not names and reading.next and (previous := self.mentions[reading.next - 1]).name:
                is_same = previous.segment == mention.segment and not previous.unit
                cost += _WRONG_SEGMENT / 2 * is_same
            yield add(mention.name, cost, i + 1, mention)
            if (tried := tried + (mention.doubt < 1) + 0.25) >= _MENTIONS_TRIED:
                return


def _splits(sizes: Sequence[int | None], widths: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The sizes of a group and the numbers of values after the list that give these widths."""
    pairs = list(zip(sizes, widths, strict=True))
    for group in range(1, _MAX_GROUP + 1) if any(sizes) else (1,):
        for after in (0, 1):
            if all(size is not None and size * group + after == width for size, width in pairs):
                yield group, after
