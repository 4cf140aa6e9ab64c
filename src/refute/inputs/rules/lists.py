"""Rules on the order, the repeats and the sum of a list's values."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from refute.inputs.rules.rule import Rows, Rule

_TRIES = 8


def _parted(values: list[int], low: int, high: int) -> list[int]:
    """Values move up to the next free one, and back down where that passes the bound."""
    order, last, parted = sorted(range(len(values)), key=values.__getitem__), low - 1, values[:]
    for rank, i in enumerate(order):
        parted[i] = last = min(max(values[i], last + 1), high - (len(order) - 1 - rank))
    return parted


@dataclass(frozen=True)
class Distinct(Rule):
    field: int

    def holds(self, rows: Rows) -> bool:
        return len(set(rows.columns[self.field])) == len(rows.columns[self.field])

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column = rows.columns[self.field]
        if letters := rows.domains[self.field].choices:
            column[: len(letters)] = rng.sample(letters, min(len(letters), len(column)))
        else:
            column[:] = _parted(column, *rows.limits(self.field))


@dataclass(frozen=True)
class Ranks(Rule):
    """Every value from `first` up occurs so many `times`, as in a permutation."""

    field: int
    first: int
    times: int

    def holds(self, rows: Rows) -> bool:
        ordered = enumerate(sorted(rows.columns[self.field]))
        return all(value == self.first + rank // self.times for rank, value in ordered)

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column = rows.columns[self.field]
        for rank, i in enumerate(sorted(range(len(column)), key=column.__getitem__)):
            column[i] = self.first + rank // self.times


@dataclass(frozen=True)
class Changing(Rule):
    """No value is the same as the one before it."""

    field: int

    def holds(self, rows: Rows) -> bool:
        return all(one != other for one, other in pairwise(rows.columns[self.field]))

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column, (low, high) = rows.columns[self.field], rows.limits(self.field)
        letters = rows.domains[self.field].choices
        for i in range(1, len(column)):
            if (value := column[i]) == column[i - 1]:
                near = letters or range(max(low, value - 2), min(high, value + 2) + 1)
                column[i] = rng.choice([each for each in near if each != value] or [value])


@dataclass(frozen=True)
class Sorted(Rule):
    """By the first of the fields. The others move with it."""

    fields: tuple[int, ...]
    descending: bool

    def holds(self, rows: Rows) -> bool:
        column = rows.columns[self.fields[0]]
        return column == sorted(column, reverse=self.descending)

    def impose(self, rows: Rows, rng: random.Random) -> None:
        ordered = sorted(zip(*(rows.columns[i] for i in self.fields), strict=True))
        columns = zip(*ordered[:: -1 if self.descending else 1], strict=True)
        rows.columns.update(zip(self.fields, map(list, columns), strict=True))


@dataclass(frozen=True)
class Apart(Rule):
    """Intervals that do not overlap. Unless `strictly`, one may end where the next begins."""

    start: int
    end: int
    strictly: bool

    def holds(self, rows: Rows) -> bool:
        intervals = sorted(zip(rows.columns[self.start], rows.columns[self.end], strict=True))
        return all(start <= end for start, end in intervals) and all(
            before[1] + self.strictly <= after[0] for before, after in pairwise(intervals)
        )

    def impose(self, rows: Rows, rng: random.Random) -> None:
        starts, ends = rows.columns[self.start], rows.columns[self.end]
        low, high = rows.limits(self.start)[0], rows.limits(self.end)[1]
        marks = sorted(_parted([*chain(starts, ends)], low, high))
        touches = not self.strictly and rng.choice((0, 0.5, 1))
        for rank, i in enumerate(sorted(range(rows.length), key=starts.__getitem__)):
            starts[i] = marks[2 * rank - (rank > 0 and rng.random() < touches)]
            ends[i] = marks[2 * rank + 1]


@dataclass(frozen=True)
class Unequal(Rule):
    one: int
    other: int

    def holds(self, rows: Rows) -> bool:
        return not any(map(int.__eq__, rows.columns[self.one], rows.columns[self.other]))

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column, (low, high) = rows.columns[self.other], rows.limits(self.other)
        for i, value in enumerate(rows.columns[self.one]):
            if column[i] == value:
                column[i] += 1 if value == low else -1 if value == high else rng.choice((1, -1))


@dataclass(frozen=True)
class DistinctRows(Rule):
    fields: tuple[int, ...]
    in_any_order: bool = False

    def _key(self, row: Sequence[int]) -> tuple[int, ...]:
        return tuple(sorted(row) if self.in_any_order else row)

    def holds(self, rows: Rows) -> bool:
        found = zip(*(rows.columns[i] for i in self.fields), strict=True)
        return len(set(map(self._key, found))) == rows.length

    def impose(self, rows: Rows, rng: random.Random) -> None:
        columns, limits = [rows.columns[i] for i in self.fields], [*map(rows.limits, self.fields)]
        seen = set()
        for i in range(rows.length):
            for attempt in range(_TRIES):
                if (key := self._key([column[i] for column in columns])) not in seen:
                    break
                moved, reach = rng.randrange(len(columns)), 1 + attempt**2 * (1 + i // 8)
                value, (low, high) = columns[moved][i], limits[moved]
                value = min(max(value, low), high)
                columns[moved][i] = rng.randint(max(low, value - reach), min(high, value + reach))
            seen.add(key)


@dataclass(frozen=True)
class Total(Rule):
    """The column adds up to the value of the field `stated`, or else to `amount`.

    With `at_most` it may fall short of that.
    """

    field: int
    stated: int | None
    amount: int = 0
    may_restate: bool = False
    at_most: bool = False

    def _amount(self, rows: Rows) -> int:
        return self.amount if self.stated is None else rows.scope[self.stated]

    def holds(self, rows: Rows) -> bool:
        spare = self._amount(rows) - sum(rows.columns[self.field])
        return spare >= 0 if self.at_most else spare == 0

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column, low = rows.columns[self.field], rows.limits(self.field)[0]
        if self.may_restate and self.stated is not None:
            rows.scope[self.stated] = min(sum(column), rows.domains[self.stated].high)
        if column and not self.holds(rows):
            spare = max(self._amount(rows) - low * len(column), 0)
            marks = [0, *accumulate(abs(value - low) + 1 for value in column)]
            cuts = [mark * spare // marks[-1] for mark in marks]
            column[:] = [low + end - start for start, end in pairwise(cuts)]


@dataclass(frozen=True)
class Balanced(Rule):
    field: int
    opening: int
    closing: int

    def _depths(self, column: list[int]) -> list[int]:
        return [0, *accumulate((c == self.opening) - (c == self.closing) for c in column)]

    def holds(self, rows: Rows) -> bool:
        depths = self._depths(rows.columns[self.field])
        return min(depths) == depths[-1] == 0

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column, depth = rows.columns[self.field], 0
        places = [i for i, letter in enumerate(column) if letter in (self.opening, self.closing)]
        for left, i in zip(range(len(places), 0, -1), places, strict=True):
            opens = depth == 0 or (depth < left and column[i] == self.opening)
            column[i], depth = (self.opening, depth + 1) if opens else (self.closing, depth - 1)
