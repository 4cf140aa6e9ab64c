"""Checks an input's values against a spec's bounds, conditions and rules.

The compiler makes a list of steps for each block. They walk the columns in the order of reading.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from refute.inputs.bounds import Domain
from refute.inputs.grammar import Columns, Field, Repeat, Scope
from refute.inputs.rows import Rows
from refute.inputs.rules.rule import Rule
from refute.inputs.sets import NEEDS_ABSENT, NEEDS_PRESENT, SetAction, Sets
from refute.inputs.spec.formulas import Formula
from refute.inputs.spec.syntax import TextLine


class Broken(Exception):
    """`node` rejects the value at `position` in the column of `field`, if there is one to blame."""

    def __init__(self, node: TextLine, cause: str, field: int | None, position: int) -> None:
        self.node, self.cause, self.field, self.position = node, cause, field, position


class Walk:
    """`starts` and `lengths` are of the latest instance of each list, by its id."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.at, self.scope = columns, dict.fromkeys(columns, 0), Scope()
        self.starts: dict[int, dict[int, int]] = {}
        self.lengths: dict[int, int] = {}
        self.sets = Sets(self.scope)
        # If it is a set, it gets the inequalities that hold with nothing to spare.
        self.tight: set[str] | None = None

    def part(self, repeat: int, field: int) -> list[int]:
        return self.columns[field][self.starts[repeat][field] : self.at[field]]

    def latest(self, field: int, count: int) -> list[int]:
        return self.columns[field][max(self.at[field] - count, 0) : self.at[field]]

    def each_row(self, lists: Mapping[int, int]) -> Iterator[int]:
        """Sets the scope to each row in turn. `lists` has the id of the list of each field."""
        parts = [self.part(repeat, field) for field, repeat in lists.items()]
        for row, values in enumerate(zip(*parts, strict=False)):
            self.scope.update(zip(lists, values, strict=True))
            yield row


Step = Callable[[Walk], None]


def run(steps: Sequence[Step], walk: Walk) -> None:
    for step in steps:
        step(walk)


@dataclass(frozen=True)
class ValueStep:
    """Reads one value, which must be one of `letters` or else lie between `low` and `high`."""

    node: TextLine
    name: str
    field: Field
    low: Formula
    high: Formula
    letters: frozenset[int] = frozenset()

    def __call__(self, walk: Walk) -> None:
        i, scope = self.field.id, walk.scope
        value = scope[i] = walk.columns[i][walk.at[i]]
        if not self._allows(value, scope):
            self._reject(value, scope, walk.at[i])
        walk.at[i] += 1

    def read_many(self, walk: Walk, count: int) -> None:
        """The same for a whole list, where the bounds do not change from row to row."""
        i, start = self.field.id, walk.at[self.field.id]
        column = walk.columns[i]
        if count < len(column):  # a copy of the only list could take hundreds of megabytes
            column = column[start : start + count]
        extremes = set(column) if self.letters or not column else (min(column), max(column))
        if not all(self._allows(value, walk.scope) for value in extremes):
            at = next(at for at, v in enumerate(column) if not self._allows(v, walk.scope))
            self._reject(column[at], walk.scope, start + at)
        walk.at[i] += count

    def _allows(self, value: int, scope: Scope) -> bool:
        if self.letters:
            return value in self.letters
        return self.low.of(scope) <= value <= self.high.of(scope)

    def _reject(self, value: int, scope: Scope, position: int) -> None:
        low, high = math.ceil(self.low.of(scope)), math.floor(self.high.of(scope))
        spell = self.field.spell if self.field.decimals or self.field.notation else str
        bound = f"at least {spell(low)}" if value < low else f"at most {spell(high)}"
        cause = "is not among its letters" if self.letters else f"must be {bound}"
        raise Broken(self.node, f"{self.name} {cause}", self.field.id, position)


@dataclass(frozen=True)
class ListStep:
    repeat: Repeat
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        inner = {self.repeat.id, *(field.id for field in self.repeat.own)}
        values = [step for step in self.steps if isinstance(step, ValueStep)]
        is_even = all(inner.isdisjoint(step.low.ids | step.high.ids) for step in values)
        object.__setattr__(self, "_values", is_even and len(values) == len(self.steps) and values)

    def __call__(self, walk: Walk) -> None:
        repeat, steps = self.repeat, self.steps
        count = walk.lengths[repeat.id] = repeat.count.of(walk.scope)
        walk.starts[repeat.id] = {field.id: walk.at[field.id] for field in repeat.fields}
        if values := self.__dict__["_values"]:
            for each in values:
                each.read_many(walk, count)
            return
        for walk.scope[repeat.id] in range(count):
            for step in steps:
                step(walk)


def forms_step(key: int, forms: Sequence[Sequence[Step]]) -> Step:
    return lambda walk: run(forms[walk.scope[key]], walk)


def aggregate_step(
    result: int, function: Callable[[list[int]], int], term: Formula, lists: Mapping[int, int]
) -> Step:
    """Puts the sum, the least or the greatest of a list in the scope, under the id `result`."""

    def step(walk: Walk) -> None:
        values: list = [term.of(walk.scope) for _ in walk.each_row(lists)]  # type: ignore[type-arg]
        walk.scope[result] = function(values) if values else 0

    return step


def condition_step(
    node: TextLine, holds: Callable[[Scope], bool], last: int | None, lists: Mapping[int, int]
) -> Step:
    """`last` is the field to blame. With `lists`, the condition must hold in each of their rows."""

    def step(walk: Walk) -> None:
        if not lists and not holds(walk.scope):
            raise Broken(node, "this does not hold", last, walk.at[last] - 1 if last else 0)
        for row in walk.each_row(lists) if lists else ():
            if not holds(walk.scope):
                field = max(lists)
                position = walk.starts[lists[field]][field] + row
                raise Broken(node, "this does not hold", field, position)

    return step


def tightness_step(text: str, is_tight: Callable[[Scope], bool], lists: Mapping[int, int]) -> Step:
    """`lists` are as for a condition."""

    def step(walk: Walk) -> None:
        if walk.tight is not None and text not in walk.tight:
            rows = walk.each_row(lists) if lists else [0]
            if any(is_tight(walk.scope) for _ in rows):
                walk.tight.add(text)

    return step


def tight(steps: Sequence[Step], columns: Columns) -> set[str]:
    """The inequalities that hold with nothing to spare, up to where the input breaks the spec."""
    walk = Walk(columns)
    walk.tight = set()
    with suppress(Broken):
        run(steps, walk)
    return walk.tight


def set_step(
    node: TextLine, action: SetAction, name: str, last: int | None, lists: Mapping[int, int]
) -> Step:
    """`last` and `lists` are as for a condition."""
    causes = dict.fromkeys(NEEDS_PRESENT, f"this is not in {name} at this point")
    causes |= dict.fromkeys(NEEDS_ABSENT, f"this is in {name} already")
    cause = causes.get(action.verb, f"{name} is empty at this point")

    def step(walk: Walk) -> None:
        if not lists and not walk.sets.do(action):
            raise Broken(node, cause, last, walk.at[last] - 1 if last else 0)
        for row in walk.each_row(lists) if lists else ():
            if not walk.sets.do(action):
                field = max(lists)
                raise Broken(node, cause, field, walk.starts[lists[field]][field] + row)
        walk.sets.commit()

    return step


def rule_step(node: TextLine, rule: Rule, repeat: Repeat, domains: Mapping[int, Domain]) -> Step:
    def step(walk: Walk) -> None:
        columns = {field.id: walk.part(repeat.id, field.id) for field in repeat.fields}
        rows = Rows(walk.lengths[repeat.id], columns, walk.scope, domains, walk.latest)
        if (rows.length or rule.needs_rows) and not rule.holds(rows):
            field = rule.subject[0]
            cause = "the list that begins here breaks this"
            raise Broken(node, cause, field, walk.starts[repeat.id][field])

    return step
