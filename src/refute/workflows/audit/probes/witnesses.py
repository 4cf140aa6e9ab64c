"""Makes inputs at the edges of a spec and beyond them. They are candidates: callers test each."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from refute.inputs.builder import Builder, Plan
from refute.inputs.case import Case
from refute.inputs.grammar import Columns, Kind, Scope
from refute.inputs.reach import Goal
from refute.inputs.spec.spec import Spec
from refute.inputs.stated_model import NO_BOUND
from refute.inputs.values import Distributions
from refute.workflows.audit.probes.trial import Tests

# An input of this many values takes a few seconds to make, check and validate.
_MAX_VALUES = 1_100_000
# All the inputs for one probe, together.
_MAX_TOTAL_VALUES = 5 * _MAX_VALUES
# Of the inputs with more values than this, a value gets only so many.
LARGE = 20_000
_MAX_LARGE_INPUTS = 2
# A test keeps the guarantees that a spec lacks, so the first inputs are changes of a few tests.
_MAX_CHANGED_TESTS = 3
# New inputs have lists of these lengths, with room for so many values.
_NEW_SIZES = (1, 3, 6, 12)
_NEW_VALUES = 200

# Takes the least and the greatest value that the spec allows at some place, and picks one.
Pick = Callable[[int, int], int]


class Witnesses:
    def __init__(self, spec: Spec, tests: Tests, seed: int) -> None:
        self.spec, self._model = spec, spec.model()
        self._builder = Builder(self._model, Distributions(random.Random(seed), []))
        cases = (spec.case_of(each.given) for each in tests)
        self._tests = [case for case in cases if case and case.weight < LARGE]
        self._room = _MAX_TOTAL_VALUES

    @cached_property
    def _new(self) -> list[Case]:
        plans = (self._builder.plan(size, _NEW_VALUES) for size in _NEW_SIZES)
        return [case for plan in plans if (case := self._builder.build(plan))]

    def _bases(self, field: int, least: int = 1) -> list[Case]:
        """Small inputs with at least so many values of the field."""
        tests = (each for each in self._tests if len(each.columns[field]) >= least)
        new = (each for each in self._new if len(each.columns[field]) >= least)
        return [*islice(tests, _MAX_CHANGED_TESTS), *new]

    def toward(self, goal: Goal) -> Iterator[Case]:
        if goal.field is None:
            yield from self.small_changes()
            yield from self.largest()
        else:
            value, is_high = goal.value, goal.side > 0
            yield from self.with_value(
                goal.field, lambda *ends: ends[is_high] if value is None else value
            )

    def with_value(self, field: int, pick: Pick) -> Iterator[Case]:
        """Inputs in which the field once has the value that is picked."""
        large, seen = 0, set[bytes]()
        for case in filter(None, self._with_value(field, pick)):
            if case.text in seen:
                continue
            seen.add(case.text)
            yield case
            if (large := large + (case.weight > LARGE)) == _MAX_LARGE_INPUTS:
                return

    def _with_value(self, i: int, pick: Pick) -> Iterator[Case | None]:
        domain, is_size = self._model.domains[i], i in self._model.sizes
        for number, base in enumerate(self._bases(i)):
            at = number % 2 * (len(base.columns[i]) - 1)
            if abs(value := pick(*domain.within(_scope_at(base, i, at)))) > NO_BOUND:
                continue
            changed = base.with_value(i, at, value)
            if i not in self.spec.grammar.structural:
                yield changed
            yield self._rebuilt(changed.columns, i)
            # Only a new input has enough edges for that many vertices, or a single test.
            if is_size and not number and 0 < (size := pick(domain.low, domain.high)) < _MAX_VALUES:
                plan = self._builder.plan(_NEW_SIZES[1], _NEW_VALUES, {i: size})
                yield self._built(replace(plan, unbounded=frozenset([i])), plan.caps, None)

    def largest(self) -> Iterator[Case]:
        """Each number at its upper bound, once and then twice, as a limit on a sum needs."""
        for i, field in self.spec.grammar.fields.items():
            high = self._model.domains[i].high
            if field.kind in (Kind.NUMBER, Kind.LENGTH) and high < NO_BOUND:
                yield from islice(self.with_value(i, max), _MAX_LARGE_INPUTS)
                for base in self._bases(i, least=2)[:1]:
                    twice = base.with_value(i, 0, high).with_value(i, 1, high)
                    yield from filter(None, [self._rebuilt(twice.columns, i)])

    def small_changes(self) -> Iterator[Case]:
        """Changes that keep the layout, and may well break a rule or bring it to its edge."""
        grammar = self.spec.grammar
        for repeat in grammar.repeats:
            own = [each.id for each in repeat.own if each.id in grammar.loose]
            for base in self._bases(own[0], least=2) if own else ():
                first, last = ({i: base.columns[i][at] for i in own} for at in (0, -1))
                backwards = dict(zip(own[:2], [first[i] for i in own[1::-1]], strict=True))
                yield _with_row(base, 1, first)
                yield _with_row(base, -1, first)
                yield _with_row(_with_row(base, 0, last), -1, first)
                if all(grammar.fields[i].kind is Kind.NUMBER for i in own):
                    yield _with_row(base, 1, first | backwards)
        for i in (i for i in grammar.loose if grammar.fields[i].is_whole):
            for base in self._bases(i):
                at = len(base.columns[i]) - 1
                scope = _scope_at(base, i, at)
                others = (scope[j] for j in grammar.neighbours[i][-2:] if j in scope)
                for value in dict.fromkeys([scope[i] - 1, scope[i] + 1, *others]):
                    yield base.with_value(i, at, value)
        for rule in self._model.all_rules():
            for size in _NEW_SIZES[1:]:
                plan = replace(self._builder.plan(size, _NEW_VALUES), waived=frozenset([rule]))
                yield from filter(None, [self._builder.build(plan)])

    def _rebuilt(self, old: Columns, kept: int) -> Case | None:
        """With counts, bounds and rules made to hold again, but for the bounds of one field."""
        sources = dict.fromkeys(old, self._builder.distributions.small())
        sizes = {i: max(old[i], default=0) for i in self._model.sizes}
        return self._built(Plan(sources, unbounded=frozenset([kept])), sizes, old)

    def _built(self, plan: Plan, sizes: Scope, old: Columns | None) -> Case | None:
        room = min(self._room, _MAX_VALUES)
        if max([self.spec.grammar.weight(sizes), *sizes.values()]) > room:
            return None
        case = self._builder.build(replace(plan, max_values=room), old)
        self._room -= case.weight if case else min(self.spec.grammar.weight(sizes), room)
        return case


def _scope_at(case: Case, field: int, position: int) -> Scope:
    return next(scope for i, at, scope in case.values() if (i, at) == (field, position))


def _with_row(case: Case, position: int, values: Scope) -> Case:
    for i, value in values.items():
        case = case.with_value(i, position, value)
    return case
