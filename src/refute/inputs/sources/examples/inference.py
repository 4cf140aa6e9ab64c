"""Guesses grammars from example inputs, the likeliest first.

A best-first search finds the outline: which lines stand alone, and which repeat how often. Each
outline is replayed on all the examples, and lines.py prices the lines that it puts together.
"""

import heapq
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from refute.inputs.grammar import Break, Count, Grammar, Scope
from refute.inputs.parser import parse
from refute.inputs.sources.examples.counts import FIELD_COST, FREE_COST, counts
from refute.inputs.sources.examples.lines import LineReader, Path, Reading, Seen, whole

# The validator is asked about each grammar, so only the best few are kept,
_MAX_GRAMMARS = 6
# and only those within this cost of the best.
_MARGIN = 10
# States expanded at each depth, or one wrong turn that swallows many lines would take all effort.
_BEAM_WIDTH = 5
# The highest cost of a count in each pass. What common counts find prunes the search for odd ones.
_COUNT_COST_LIMITS = (3, 30)
# In lines replayed. It bounds the search at about a second, whatever the examples.
_EFFORT = 20_000
# A count stands among the first few tokens of its line.
_COUNTING_TOKENS = 5
# More or longer examples add time and no information.
_MAX_EXAMPLES = 10
_MAX_EXAMPLE_BYTES = 4000
# The best outline is read again this often with blurred costs, to get its near rivals.
_BLURRED_READINGS = 4

Lines = list[tuple[str, ...]]
_SeenAt = defaultdict[Path, list[Seen]]


@dataclass(frozen=True)
class _Loop:
    """With no count it runs until `tail` lines are left. Of an `open` one, only the first row is
    replayed, since its body is not yet whole. In a body, None is one line."""

    count: Count | None
    body: "_Outline"
    cost: float
    tail: int = 0
    open: bool = False


_Outline = tuple[_Loop | None, ...]


@dataclass(frozen=True)
class _State:
    """`ends` has the position in each example, and the numbers read up to there."""

    outline: _Outline
    reading: Reading
    score: float
    ends: list[tuple[int, Scope]]
    visible: tuple[int, ...]


def infer(examples: Sequence[bytes], reader: LineReader, *, wide: bool = False) -> list[Grammar]:
    """There is always one. It may not fit examples that were too large to look at.

    With `wide`, far less likely ones are given too.
    """
    ordered = sorted(dict.fromkeys(examples), key=len)
    small = [each for each in ordered if len(each) <= _MAX_EXAMPLE_BYTES] or ordered[:1]
    step = -(-len(small) // _MAX_EXAMPLES)
    chosen = small[::-step]
    *found, anything = _Search([_lines(each) for each in chosen], reader, wide).grammars()
    return [g for g in dict.fromkeys(found) if all(parse(g, each) for each in chosen)] or [anything]


def _lines(given: bytes) -> Lines:
    text = given.decode(errors="replace").removesuffix("\n")
    return [tuple(line.split(" ")) if line else () for line in text.split("\n")]


class _Search:
    def __init__(self, examples: list[Lines], reader: LineReader, wide: bool) -> None:
        self._examples, self._reader = examples, reader
        self._most, self._margin = (each * (3 if wide else 1) for each in (_MAX_GRAMMARS, _MARGIN))
        self._effort = self._max_count_cost = 0
        self._readings: dict[object, Reading | None] = {}

    def grammars(self) -> list[Grammar]:
        """The last reads any lines at all."""
        anything = self._state((_Loop(None, (None,), 2 * FREE_COST),))
        start = self._state(())
        assert anything and start, "any lines can be read as free text"
        done = [anything]
        for self._max_count_cost in _COUNT_COST_LIMITS:
            done += self._finish(start, min(state.score for state in done) + self._margin)
        done = sorted({state.outline: state for state in done}.values(), key=lambda s: s.score)
        best = [each for each in done[: self._most] if each.score <= done[0].score + self._margin]
        seeds = range(_BLURRED_READINGS + 1)
        blurred = [each for seed in seeds if (each := self._blurred(best[0], seed))]
        ordered = (best[0], *blurred[:1], *best, *blurred, anything)
        return [Grammar(state.reading.body) for state in ordered]

    def _finish(self, start: _State, limit: float) -> Iterator[_State]:
        self._effort = _EFFORT
        waiting, order = [(0.0, 0, start)], itertools.count(1)
        taken: Counter[Path] = Counter()
        while waiting and self._effort > 0:
            state = heapq.heappop(waiting)[2]
            depth = _next_path(state.outline)
            if state.reading.score() >= limit or taken[depth] == _BEAM_WIDTH:
                continue
            taken[depth] += 1
            for each in self._next_states(state):
                if not _open_loop(each.outline) and not any(self._left(each)):
                    limit = min(limit, each.score + self._margin)
                    yield each
                else:
                    heapq.heappush(waiting, (each.score, next(order), each))

    def _blurred(self, state: _State, seed: int) -> _State | None:
        self._readings.clear()
        self._reader.blur = random.Random(seed) if seed else None
        self._reader.avoids_lists = not seed
        try:
            return self._state(state.outline)
        finally:
            self._reader.blur, self._reader.avoids_lists = None, False

    def _left(self, state: _State) -> list[int]:
        return [len(lines) - at for lines, (at, _) in zip(self._examples, state.ends, strict=True)]

    def _next_states(self, state: _State) -> Iterator[_State]:
        before, last = state.outline[:-1], _open_loop(state.outline)
        for item in self._items(state):
            outlines: list[_Outline] = [(*state.outline, item)]
            if last:
                longer = replace(last, body=(*last.body, item))
                outlines = [(*before, longer), (*before, replace(longer, open=False))]
            for outline in outlines if self._effort > 0 else ():
                if not (found := self._state(outline)):
                    break
                yield found

    def _items(self, state: _State) -> Iterator[_Loop | None]:
        yield None
        left, path, last = self._left(state), _next_path(state.outline), _open_loop(state.outline)
        may_open = len(state.outline) <= 2 and not any(state.outline)
        tried: defaultdict[tuple[int, ...], int] = defaultdict(int)
        for cost, count in counts(self._visible(state)):
            if cost > self._max_count_cost:
                break
            try:
                rows = tuple(count.of(scope) for _, scope in state.ends)
            except KeyError:
                continue
            tried[rows] += 1
            fits = all(0 <= each <= most for each, most in zip(rows, left, strict=True))
            if not fits or (cost > 3 and (tried[rows] > 2 or max(rows) < 2)):
                continue
            cost *= 2 if cost > 5.9 and len(set(rows)) == 1 else 1  # it may be a coincidence
            # The number of tests seldom counts anything inside a test.
            again = last and last.count and set(last.count.ids) & set(count.ids)
            yield _Loop(count, (None,), cost + 2 * (max(rows) < 2) + 15 * bool(again))
            if cost < 1 and may_open and min(rows):
                yield _Loop(count, (None,), cost + 1, open=True)
            elif cost < 1:
                inner = _Loop(Count(self._reader.id(*path, 0, 0)), (None,), 0)
                yield from (_Loop(count, (None, second), cost + 3) for second in (None, inner))
        if self._max_count_cost < FREE_COST:
            return
        if (run := self._run_of_like_lines(state)) > 2:
            yield _Loop(Count(None, run), (None,), 6 + 16 / len(self._examples))
        if not last:
            cost = FREE_COST + 4 + 3 * len(self._examples)
            for tail in (0, 1):
                # An end mark costs nothing, since it is what explains the loop.
                gain = FIELD_COST * self._end_mark() + 1 if tail and self._end_mark() else 0
                yield _Loop(None, (None,), cost - gain, tail)
                yield from [_Loop(None, (None,), cost - gain, tail, open=True)] * may_open

    def _end_mark(self) -> int:
        """The number of tokens in a last line such as `0 0`, if all examples end in it."""
        last, *others = {lines[-1] for lines in self._examples}
        return len(last) if not others and set(last) in ({"0"}, {"-1"}) else 0

    def _visible(self, state: _State) -> tuple[int, ...]:
        """A first line such as `2 5 7` reads best as a list, until 5 or 7 counts something."""
        widths = {len(lines[0]) for lines in self._examples}
        if state.outline[:1] != (None,) or len(widths) > 1 or max(widths) > _COUNTING_TOKENS + 1:
            return state.visible
        first = (self._reader.id(0, position) for position in range(max(widths)))
        known = (i for i in first if all(i in scope for _, scope in state.ends))
        return tuple(dict.fromkeys((*known, *state.visible)))

    def _run_of_like_lines(self, state: _State) -> int:
        def run(lines: Lines, at: int) -> int:
            unlike = (i for i in range(at, len(lines)) if len(lines[i]) != len(lines[at]))
            return next(unlike, len(lines)) - at

        return min(map(run, self._examples, (at for at, _ in state.ends)))

    def _state(self, outline: _Outline) -> _State | None:
        seen = _SeenAt(list)
        ends, rest, last = [], 0, _open_loop(outline)
        for lines in self._examples:
            scope = Scope()
            try:
                at = self._replay(outline, (), lines, 0, scope, seen)
            except (KeyError, IndexError):
                self._effort -= 2
                return None
            self._effort -= at + 2
            ends.append((at, scope))
            # Of the lines after an open loop's first row, most are its other rows.
            rows = last.count.of(scope) if last and last.count else 1
            rest += sum(FIELD_COST * min(len(line), 3) for line in lines[at : at + 200]) // rows
        for i, loop in enumerate(outline):
            once = loop and not loop.count and not loop.open and len(seen[i, 0]) <= len(ends)
            if once and loop and len(loop.body) > 1:
                return None
        if not (found := self._read(outline, (), seen, Reading(0), frozenset(_counters(outline)))):
            return None
        reading, visible = found
        return _State(outline, reading, reading.score() + rest / len(ends), ends, visible)

    def _replay(
        self, outline: _Outline, path: Path, lines: Lines, at: int, scope: Scope, seen: _SeenAt
    ) -> int:
        """Returns the position after it. Raises KeyError or IndexError if it does not fit."""
        for i, item in enumerate(outline):
            here = (*path, i)
            if item is None:
                seen[here].append((lines[at], dict(scope)))
                for position, token in enumerate(lines[at][:_COUNTING_TOKENS]):
                    field = self._reader.id(*here, position)
                    if (value := whole(token)) is None:
                        scope.pop(field, None)
                    else:
                        scope[field] = value
                at += 1
                continue
            rows = item.count.of(scope) if item.count else len(lines)
            if not 0 <= rows <= len(lines):
                raise IndexError
            for scope[self._reader.id(*here, "row")] in range(1 if item.open else rows):
                if not item.count and at >= len(lines) - item.tail:
                    break
                at = self._replay(item.body, here, lines, at, scope, seen)
        return at

    def _read(
        self, outline: _Outline, path: Path, seen: _SeenAt, known: Reading, pinned: frozenset[int]
    ) -> tuple[Reading, tuple[int, ...]] | None:
        """Also returns the numbers that are visible at the end, even inside an open loop."""
        found, visible = Reading(0), known.numbers
        for i, item in enumerate(outline):
            here = (*path, i)
            before = Reading(0, (), known.numbers + found.numbers, known.used | found.used)
            if item is None:
                if not (line := self._line(here, seen[here], before, pinned)):
                    return None
                found += line + Reading(0, (Break(),))
                visible = known.numbers + found.numbers
                continue
            counters = item.count.ids if item.count else ()
            if not set(counters) <= set(before.numbers):
                return None
            row = self._reader.id(*here, "row")
            inside = Reading(0, (), (row, *before.numbers), before.used | {row, *counters})
            if not (inner := self._read(item.body, here, seen, inside, pinned)):
                return None
            if item.count:
                found += self._reader.repeat(here, inner[0], item.count, item.cost)
            else:
                found += self._reader.free(here, inner[0], rf"(?:.*\n){{{item.tail}}}\Z", item.cost)
            visible = inner[1][1:] if item.open else visible
        return found, visible

    def _line(
        self, path: Path, seen: list[Seen], known: Reading, pinned: frozenset[int]
    ) -> Reading | None:
        if not seen:  # its loop is empty in every row so far, so a later row will tell
            return Reading(2 * FIELD_COST, self._reader.line(path, [(("1",), {})], Reading(0)).body)  # type: ignore[union-attr]
        ids = (self._reader.ids.get((*path, at)) for at in range(_COUNTING_TOKENS))
        head = max((at + 1 for at, field in enumerate(ids) if field in pinned), default=0)
        if any(field not in scope for _, scope in seen for field in known.numbers):
            return None
        rows = tuple((tokens, *(scope[i] for i in known.numbers)) for tokens, scope in seen)
        key = (path, head, known.numbers, known.used, rows)
        if key not in self._readings:
            self._effort -= 10 + sum(len(tokens) for tokens, _ in seen) // 2
            self._readings[key] = self._reader.line(path, seen, known, head)
        return self._readings[key]


def _open_loop(outline: _Outline) -> _Loop | None:
    return last if outline and (last := outline[-1]) and last.open else None


def _next_path(outline: _Outline) -> Path:
    loop = _open_loop(outline)
    return (len(outline) - 1, len(loop.body)) if loop else (len(outline),)


def _counters(outline: _Outline) -> Iterator[int]:
    for loop in filter(None, outline):
        yield from loop.count.ids if loop.count else ()
        yield from _counters(loop.body)
