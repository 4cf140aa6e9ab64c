"""Finds the constant bounds at which a validator is stricter than the statement."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from refute.inputs.reach import Goal
from refute.workflows.audit.probes.specs import SourcedSpec
from refute.workflows.audit.probes.trial import OwnValidators, Tests, not_tried
from refute.workflows.audit.probes.witnesses import Witnesses
from refute.workflows.audit.results import Remark, Topic

# An input may break a rule that the spec lacks, so each value gets several.
_MAX_TRIES = 5


def bounds_in_source(stated: SourcedSpec, own: SourcedSpec, tests: Tests) -> dict[Goal, int]:
    """For each stated constant bound, the one that the validator's `own` spec has.

    Two fields are the same value if they agree in every test.
    """
    pairs = [(stated.spec.case_of(each.given), own.spec.case_of(each.given)) for each in tests]
    columns = [(one.columns, other.columns) for one, other in pairs if one and other]
    left, matches = dict(own.spec.grammar.fields), dict[int | None, int]()
    for i, field in stated.spec.grammar.fields.items():
        form = field.notation, field.decimals
        alike = (j for j, other in left.items() if (other.notation, other.decimals) == form)
        same = (j for j in alike if all(one[i] == other[j] for one, other in columns))
        if any(one[i] for one, _ in columns) and (j := next(same, None)) is not None:
            matches[i] = left.pop(j).id
    ends = {(each.field, each.side): each.value for each in own.goals if each.value is not None}
    keys = ((each, (matches.get(each.field), each.side)) for each in _constant_bounds(stated))
    return {goal: ends[key] for goal, key in keys if key in ends}


def _constant_bounds(stated: SourcedSpec) -> list[Goal]:
    return [each for each in stated.goals if each.side and each.value is not None]


@dataclass(frozen=True)
class TighterBounds:
    stated: SourcedSpec
    tests: Tests
    witnesses: Witnesses
    validators: OwnValidators

    def remarks(self, in_source: dict[Goal, int] | None) -> Iterator[Remark]:
        """Where the validator's source could not be read, its answers must show its bounds."""
        for goal in _constant_bounds(self.stated):
            assert goal.field is not None and goal.value is not None
            field, side, value = goal.field, goal.side, goal.value
            end = self._farthest_in_tests(field, side) if in_source is None else in_source.get(goal)
            if end is None or side * (value - end) <= 0 or self._accepts(field, value) is not False:
                continue
            if in_source is None:
                end = self._searched_end(field, side, end, value)
            # That it accepts such an input at its own bound shows that the bound is why it rejects.
            if end is not None and self._accepts(field, end):
                yield from self._remark(goal, field, value, end)
            else:
                cause = "it rejects the inputs that were made, which may break another guarantee"
                yield not_tried(f"the validator, at {goal}", cause)

    def _remark(self, goal: Goal, field: int, value: int, end: int) -> Iterator[Remark]:
        declared, spec = self.stated.spec.grammar.fields[field], self.stated.spec
        for given in islice(self._inputs(field, value), 1):
            said = " ".join((self.validators.objection(given) or "").split())
            shown = declared.spell(end) or end
            text = f"{self.stated.source} allows {goal}, but the validator stops at {shown}: {said}"
            yield Remark(Topic.OTHER_BOUND, spec.name_of(field), text, given=given)

    def _inputs(self, field: int, value: int) -> Iterator[bytes]:
        cases = self.witnesses.with_value(field, lambda low, high: value)
        kept = (each for each in cases if value in each.columns[field])
        return islice((each.text for each in kept if self.stated.spec.allows(each)), _MAX_TRIES)

    def _accepts(self, field: int, value: int) -> bool | None:
        """Whether it accepts any input with the value. None if none can be made."""
        found = None
        for given in self._inputs(field, value):
            if found := self.validators.accepts(given):
                break
        return found

    def _farthest_in_tests(self, field: int, side: int) -> int | None:
        cases = filter(None, (self.stated.spec.case_of(each.given) for each in self.tests))
        values = (value for case in cases for value in case.columns[field])
        return max(values, key=lambda value: side * value, default=None)

    def _searched_end(self, field: int, side: int, good: int, bad: int) -> int | None:
        """The last value that it accepts, if nothing but a bound explains where that lies."""
        if self.stated.has_unread_guarantees:
            return None
        middle = bad - side  # most wrong bounds are off by one
        while abs(bad - good) > 1:
            if (is_accepted := self._accepts(field, middle)) is None:
                return None
            good, bad = (middle, bad) if is_accepted else (good, middle)
            middle = (good + bad) // 2
        # Under a rule such as "is even", or one that random inputs often break, some are rejected.
        near = [*self._inputs(field, good), *self._inputs(field, good - side)]
        return good if near and all(map(self.validators.accepts, near)) else None
