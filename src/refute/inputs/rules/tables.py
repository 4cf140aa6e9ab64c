"""Rules on grids, tables and the letters in them."""

import math
import random
from collections import Counter
from collections.abc import Iterator

from refute.inputs.grammar import Kind
from refute.inputs.rows import Rows
from refute.inputs.rules.rule import ListSample, Prior, Rule, Stage

# A line that is still a repeat after this many changes is left for the validator to refuse.
_MAX_CHANGES = 20
# A grid with more kinds of cell than this is text, and no map.
_MAX_CELL_KINDS = 5


def _width(rows: Rows, field: int) -> int:
    """Of a table whose rows are all as long, and otherwise 0."""
    width, rest = divmod(len(rows.columns[field]), max(rows.length, 1))
    return 0 if rest else width


class Symmetric(Rule):
    """A square table. `diagonal` is the value on its diagonal, if that is fixed.

    The values `win` and `loss` mirror each other.
    """

    field: int
    diagonal: int | None
    win: int | None = None
    loss: int | None = None

    stage = Stage.TABLE
    phrases = {
        "is symmetric": {"diagonal": None},
        "is symmetric with {diagonal:c} on its diagonal": {"win": None},
        "is a tournament of {win:c} and {loss:c} with {diagonal:c} on its diagonal": {},
    }
    allows_inner_lists = True

    @classmethod
    def candidates(cls, sample: ListSample) -> Iterator[Rule]:
        for field, cells in sample.tables.items():
            yield from (cls(field.id, cells[0]), cls(field.id, None))
            if (n := math.isqrt(len(cells))) > 1 and cells[1] != cells[n]:
                yield cls(field.id, cells[0], cells[1], cells[n])

    def _mirrored(self, rows: Rows) -> list[int]:
        n, cells = rows.length, rows.columns[self.field]
        if len(cells) != n * n:
            return []
        mirror = (
            {}
            if self.win is None or self.loss is None
            else {self.win: self.loss, self.loss: self.win}
        )
        mirrored = cells[:]
        for i in range(n):
            mirrored[i * n : i * n + i] = [mirror.get(c, c) for c in cells[i : i * n : n]]
        if self.diagonal is not None:
            mirrored[:: n + 1] = [self.diagonal] * n
        return mirrored

    def holds(self, rows: Rows) -> bool:
        return self._mirrored(rows) == rows.columns[self.field]

    def impose(self, rows: Rows, rng: random.Random) -> None:
        rows.columns[self.field] = self._mirrored(rows) or rows.columns[self.field]


class Border(Rule):
    field: int
    wall: int

    stage = Stage.TABLE
    phrases = {"has a border of {wall:c}": {}}
    allows_inner_lists = True

    @classmethod
    def candidates(cls, sample: ListSample) -> Iterator[Rule]:
        return (cls(field.id, cells[0]) for field, cells in sample.tables.items())

    def _places(self, rows: Rows) -> list[int]:
        size = len(rows.columns[self.field])
        width = size // max(rows.length, 1) or 1
        edge = [*range(width), *range(size - width, size), *range(0, size, width)]
        return [*edge, *range(width - 1, size, width)] if size else []

    def holds(self, rows: Rows) -> bool:
        return all(rows.columns[self.field][i] == self.wall for i in self._places(rows))

    def impose(self, rows: Rows, rng: random.Random) -> None:
        for i in self._places(rows):
            rows.columns[self.field][i] = self.wall


class Once(Rule):
    """Letters that occur exactly once, such as the start and the goal in a maze."""

    field: int
    letters: frozenset[int]

    stage = Stage.MARKS
    usual_prior = Prior.LIKELY
    phrases = {"has each of {letters:s} once": {}}
    allows_inner_lists = True
    needs_rows = True

    @classmethod
    def candidates(cls, sample: ListSample) -> Iterator[Rule]:
        for field, cells in sample.cells.items():
            if field.kind is Kind.LETTER:
                single = sorted(letter for letter, times in Counter(cells).items() if times == 1)
                yield from (cls(field.id, frozenset([each])) for each in single[:_MAX_CELL_KINDS])

    def holds(self, rows: Rows) -> bool:
        return all(rows.columns[self.field].count(letter) == 1 for letter in self.letters)

    def impose(self, rows: Rows, rng: random.Random) -> None:
        column, letters = rows.columns[self.field], sorted(self.letters)
        others = [c for c in rows.domains[self.field].choices if c not in self.letters] or letters
        places = [i for i, letter in enumerate(column) if letter in self.letters]
        filler = rng.choice(others)
        for i in places:
            column[i] = filler
        places = places if len(places) >= len(letters) else list(range(len(column)))
        chosen = rng.sample(places, min(len(places), len(letters)))
        for i, letter in zip(chosen, letters, strict=False):
            column[i] = letter

    def merged_with(self, other: Rule) -> Rule | None:
        if isinstance(other, Once) and other.field == self.field:
            return Once(self.field, self.letters | other.letters)
        return None


class DistinctLines(Rule):
    field: int

    stage = Stage.TABLE
    usual_prior = Prior.UNCOMMON
    phrases = {"has distinct lines": {}}
    allows_inner_lists = True

    @classmethod
    def candidates(cls, sample: ListSample) -> Iterator[Rule]:
        return (cls(field.id) for field in sample.tables)

    def holds(self, rows: Rows) -> bool:
        cells, width = rows.columns[self.field], _width(rows, self.field)
        lines = {tuple(cells[at : at + width]) for at in range(0, len(cells), width or 1)}
        return bool(width) and len(lines) == rows.length

    def impose(self, rows: Rows, rng: random.Random) -> None:
        cells, width, seen = rows.columns[self.field], _width(rows, self.field), set()
        letters, (low, high) = rows.domains[self.field].choices, rows.limits(self.field)
        low = max(low, min(cells, default=0) - rows.length)
        low, high = sorted((low, min(high, max(cells, default=0) + rows.length)))
        for at in range(0, len(cells), width) if width else ():
            for _ in range(_MAX_CHANGES):
                if (line := tuple(cells[at : at + width])) not in seen:
                    break
                other = rng.choice(letters) if letters else rng.randint(low, high)
                cells[at + rng.randrange(width)] = other
            seen.add(line)


class Region(Rule):
    """The cells that hold `letter` touch, side to side. With `is_wall`, all the others do."""

    field: int
    letter: int
    is_wall: bool

    stage = Stage.TABLE
    usual_prior = Prior.UNCOMMON
    phrases = {
        "has one region of {letter:c}": {"is_wall": False},
        "has one region without {letter:c}": {"is_wall": True},
    }
    allows_inner_lists = True

    @classmethod
    def candidates(cls, sample: ListSample) -> Iterator[Rule]:
        for field, cells in sample.tables.items():
            if field.kind is Kind.LETTER and len(set(cells)) <= _MAX_CELL_KINDS:
                for letter, _ in Counter(cells).most_common(2):
                    yield from (cls(field.id, letter, is_wall) for is_wall in (False, True))

    def _parts(self, rows: Rows) -> Iterator[list[int]]:
        cells, width = rows.columns[self.field], _width(rows, self.field)
        left = {at for at, cell in enumerate(cells) if (cell == self.letter) != self.is_wall}
        while left and width:
            part = [left.pop()]
            for at in part:
                sides = at - (at % width > 0), at + (at % width < width - 1), at - width, at + width
                part += (near := left.intersection(sides))
                left -= near
            yield part

    def holds(self, rows: Rows) -> bool:
        parts = self._parts(rows)
        return next(parts, None) is not None and next(parts, None) is None

    def impose(self, rows: Rows, rng: random.Random) -> None:
        """Opens a path from each part towards the largest, until it meets what is joined."""
        cells, width = rows.columns[self.field], _width(rows, self.field)
        floors = [c for c in rows.domains[self.field].choices if (c == self.letter) != self.is_wall]
        if not (width and floors):
            return
        if not (parts := sorted(self._parts(rows), key=len)):
            cells[rng.randrange(len(cells))] = rng.choice(floors)
            return
        largest = parts.pop()
        joined, floor = set(largest), rng.choice([cells[at] for at in rng.choices(largest, k=3)])
        for part in parts:
            at, way = rng.choice(part), list[int]()
            row, column = divmod(rng.choice(largest), width)
            while at not in joined:
                way.append(at)
                if (cells[at] == self.letter) == self.is_wall:
                    cells[at] = floor
                down, right = row - at // width, column - at % width
                is_vertical = rng.random() * (abs(down) + abs(right)) < abs(down)
                at += (width if down > 0 else -width) if is_vertical else (1 if right > 0 else -1)
            joined.update(way, part)
