"""A bounded search, cheapest first, for layouts that read every example.

A layout grows by one step at a time: a line, the start of a block, or its end. A block's body is
fitted to its first repetition in each example, and its end reads the other repetitions.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from refute.inputs.sources.statement.prose_cursor import Cursor, Reader, count_of
from refute.inputs.sources.statement.prose_lines import OPEN_COUNT, Section
from refute.inputs.sources.statement.prose_mentions import Unit
from refute.inputs.spec.expressions import Number, Variable
from refute.inputs.spec.syntax import Block, Forms, Line, Node, Range, Value

# Steps of reading lines and mentions: about a third of a second.
_MAX_STEPS = 60_000
# Test cases, their parts, and the rows of each part.
_MAX_DEPTH = 3
# How many layouts that have reached the same place in the examples are carried on.
_KEPT_AT_PLACE = 5
# Layouts that cost so much more than the best are not worth trying.
_MARGIN = 3.0
# Costs, on the scale of the mentions' weights.
_CONSTANT_COUNT = 4.5
_SAME_AGAIN = 2.2
_LINE = 0.1


@dataclass(frozen=True)
class Hints:
    """What the wording makes of each way to repeat. `forms_end` is the mention after the forms."""

    has_cases: bool
    forms_cost: float
    forms_start: int
    forms_end: int
    open_cost: float
    end_mark: str
    end_mark_cost: float


@dataclass(frozen=True)
class _State:
    """The `nodes` of the innermost open `block`, and the state `outer` in which that began.

    `cursors` are those of the examples in which the block is not empty.
    """

    cost: float
    next: int
    cursors: tuple[Cursor, ...]
    nodes: tuple[Node, ...] = ()
    scope: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    block: Block | None = None
    outer: "_State | None" = None
    depth: int = 0

    def place(self) -> tuple[object, ...]:
        own = tuple(cursor.at for cursor in self.cursors)
        return (own, self.block, self.outer.place()) if self.outer else (own,)


def search(section: Section, hints: Hints, cursors: Sequence[Cursor]) -> list[tuple[Node, ...]]:
    """The layouts that read every example, the cheapest first."""
    steps, order = _Steps(section, hints), count()
    queue = [(0.0, next(order), _State(0, 0, tuple(cursors)))]
    found: dict[tuple[Node, ...], float] = {}
    visits: Counter[object] = Counter()
    best = float("inf")
    while queue and section.steps + steps.reader.steps < _MAX_STEPS:
        state = heapq.heappop(queue)[2]
        if state.cost > best + _MARGIN:
            continue
        if not state.outer and not any(cursor.rows_left for cursor in state.cursors):
            total = state.cost + section.skipped(state.next)
            found[state.nodes] = min(total, found.get(state.nodes, total))
            best = min(best, total)
            continue
        place = state.place()
        exact = (place, state.next, state.scope)
        if visits[exact] or visits[place] >= _KEPT_AT_PLACE:
            continue
        visits.update((exact, place))
        for each in steps.after(state):
            # Half of what is still to be explained counts, to favour layouts that use the text.
            heapq.heappush(queue, (each.cost + section.skipped(each.next) / 2, next(order), each))
    return sorted(found, key=found.__getitem__)


class _Steps:
    def __init__(self, section: Section, hints: Hints) -> None:
        self.section, self.hints, self.reader = section, hints, Reader()

    def after(self, state: _State) -> Iterator[_State]:
        if state.nodes:
            yield from self._end_block(state)
        if any(cursor.rows_left for cursor in state.cursors):
            yield from self._add_line(state)
            if state.depth < _MAX_DEPTH:
                yield from self._begin_block(state)

    def _read(self, node: Node, cursors: Sequence[Cursor]) -> tuple[Cursor, ...] | None:
        moved = []
        for cursor in cursors:
            if (after := self.reader.read((node,), cursor)) is None:
                return None
            moved.append(after)
        return tuple(moved)

    def _add_line(self, state: _State) -> Iterator[_State]:
        lines = self.section.lines(state.next, state.cursors, state.scope, state.taken)
        for cost, end, line in lines:
            if cursors := self._read(line, state.cursors):
                names = [item.name for item in line.items if isinstance(item, Value)]
                lists = [item for item in line.items if not isinstance(item, Value)]
                inner = [v.name for item in lists for v in getattr(item, "items", ())]
                counts = [name for name in names if all(name in c.numbers for c in cursors)]
                yield replace(
                    state,
                    cost=state.cost + cost + _LINE,
                    next=end,
                    cursors=cursors,
                    nodes=(*state.nodes, line),
                    scope=(*(name for name in state.scope if name not in names + inner), *counts),
                    taken=(*state.taken, *names, *inner),
                )
        last = state.nodes[-1] if state.nodes else None
        if isinstance(last, Line) and (cursors := self._read(last, state.cursors)):
            nodes = (*state.nodes[:-1], Block(Number("2"), (last,)))
            scope = tuple(name for name in state.scope if Value(name) not in last.items)
            cost = state.cost + _SAME_AGAIN
            yield replace(state, cost=cost, cursors=cursors, nodes=nodes, scope=scope)
        if state.outer and not state.nodes and (cursors := self._read(Forms(()), state.cursors)):
            hints = self.hints
            cost = self.section.skipped(state.next, max(state.next, hints.forms_start))
            cost += state.cost + hints.forms_cost
            end = max(state.next, hints.forms_end)
            forms = replace(state, cost=cost, next=end, cursors=cursors, nodes=(Forms(()),))
            yield from self._end_block(forms)

    def _begin_block(self, state: _State) -> Iterator[_State]:
        for cost, end, block in self._blocks(state):
            self.reader.steps += len(state.cursors)
            inside = []
            for cursor in state.cursors:
                size = (
                    1 if isinstance(block.count, Range) else count_of(block.count, cursor.numbers)
                )
                if size is None or size > cursor.rows_left:
                    break
                if size:
                    inside.append(cursor)
            else:
                if inside:
                    begun = replace(state, cost=state.cost + cost, next=end, cursors=tuple(inside))
                    yield replace(begun, nodes=(), block=block, outer=state, depth=state.depth + 1)

    def _blocks(self, state: _State) -> Iterator[tuple[float, int, Block]]:
        hints = self.hints
        if not state.outer and hints.has_cases and len(state.nodes) == 1 and state.scope:
            yield 0, state.next, Block(Variable(state.scope[0]), ())
        for each in self.section.counts(state.next, state.scope, Unit.LINES):
            if each.count and each.count != Number("1"):
                yield each.cost, each.next, Block(each.count, ())
        if not state.outer:
            left = {cursor.rows_left for cursor in state.cursors}
            if len(left) == 1 and min(left) > 2:
                yield _CONSTANT_COUNT, state.next, Block(Number(str(min(left))), ())
            yield hints.open_cost, state.next, Block(OPEN_COUNT, ())
            if hints.end_mark:
                yield hints.end_mark_cost, state.next, Block(OPEN_COUNT, (), until=hints.end_mark)

    def _end_block(self, state: _State) -> Iterator[_State]:
        if state.outer and state.block:
            block = replace(state.block, body=state.nodes)
            if cursors := self._read(block, state.outer.cursors):
                yield replace(
                    state.outer,
                    cost=state.cost,
                    next=state.next,
                    cursors=cursors,
                    nodes=(*state.outer.nodes, block),
                    taken=state.taken,
                )
