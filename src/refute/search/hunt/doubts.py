"""Reasons to think that an input is invalid, though it keeps a spec that was only derived."""

import contextlib
import random
from collections.abc import Sequence

from refute.inputs.builder import Builder
from refute.inputs.spec.habits import Habit, find_habits
from refute.inputs.spec.spec import Spec
from refute.sandbox.faults import Stalled
from refute.search.hunt.feedback import Feedback
from refute.search.task_runner import TaskRunner

# The share of new inputs that need not keep the examples' habits, until one of them is a find.
_UNHABITUAL_SHARE = 0.5
# Put after an input, this changes the answer of a program that reads past the end.
_FURTHER_INPUT = b"1 2 3\n" * 3


class Doubts:
    """Has `builder` keep the examples' habits in a part of its inputs."""

    def __init__(
        self, spec: Spec, builder: Builder, runner: TaskRunner, feedback: Feedback
    ) -> None:
        self._spec, self._builder, self._runner, self._feedback = spec, builder, runner, feedback
        self._model = model = spec.model([case.text for case in builder.model.samples])
        self._habits = find_habits(model, random.Random(0))
        builder.model = model.with_rules((each.repeat, each.rule) for each in self._habits)
        builder.optional = frozenset(each.rule for each in self._habits)
        builder.waive_chance = _UNHABITUAL_SHARE

    def about(self, given: bytes) -> list[str]:
        """Each doubt as a sentence."""
        case = self._spec.case_of(given)
        broken = [each for each in self._habits if case and not each.holds(case, self._model)]
        rules = dict.fromkeys(self._spec.describe(each.rule) for each in broken)
        doubts = [f"It breaks `{rule}`, which every example keeps." for rule in rules]
        if fault := self._reference_fault(given):
            is_usual = any(self._reference_fault(each.text) for each in self._model.samples[:1])
            doubts += [] if is_usual else [fault]
        return doubts

    def keep_all_habits(self) -> None:
        self._builder.waive_chance = 0
        self._require(self._habits)

    def keep_habits_of(self, given: bytes) -> None:
        """For shrinking, which must not make a find more doubtful than it is."""
        case = self._spec.case_of(given)
        kept = [each for each in self._habits if case and each.holds(case, self._model)]
        self._builder.optional -= {each.rule for each in kept}
        self._builder.waive_chance = 1
        self._require(kept)

    def _require(self, habits: Sequence[Habit]) -> None:
        self._runner.requires = lambda case: all(each.holds(case, self._model) for each in habits)

    def _reference_fault(self, given: bytes) -> str:
        if not self._runner.has_reference:
            return ""
        if misdeed := self._feedback.reference_hint(given):
            return f"The reference misbehaves on it: {misdeed}."
        with contextlib.suppress(Stalled):
            plain, longer = self._runner.reference.run_all([given, given + _FURTHER_INPUT])
            if plain is not None and longer != plain:
                return "The reference reads past its end."
        return ""
