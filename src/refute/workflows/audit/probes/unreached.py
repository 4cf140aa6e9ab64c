"""Finds the bounds and relations of a spec that no test reaches, though a valid input can."""

from collections.abc import Collection, Iterator
from itertools import islice

from refute.core.task import Task
from refute.inputs.reach import Goal
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.probes.specs import SourcedSpec, trusted_specs
from refute.workflows.audit.probes.trial import Tests, not_tried
from refute.workflows.audit.probes.witnesses import Witnesses
from refute.workflows.audit.results import Remark, Topic

# If the validator rejects this many inputs that reach a goal, it has a rule that the spec lacks.
_MAX_TRIES = 6


def spec_with_goals(evaluator: Evaluator, task: Task, tests: Tests) -> SourcedSpec | None:
    """The most trusted spec that has any goal."""
    return next((each for each in trusted_specs(task, tests) if each.goals), None)


def reached_goals(evaluator: Evaluator, spec: SourcedSpec, given: bytes) -> frozenset[Goal] | None:
    """None if the test does not have the spec's layout."""
    case = spec.spec.case_of(given)
    return spec.reach.of(case) if case else None


def unreached_goals(
    evaluator: Evaluator, task: Task, tests: Tests, spec: SourcedSpec, goals: Collection[Goal]
) -> Iterator[Remark]:
    """Each of the `goals` is reported with a valid input that reaches it, if one can be made."""
    witnesses = Witnesses(spec.spec, tests, evaluator.settings.seed)
    accepts, doubtful = evaluator.prepared(task).validators.accepts, []
    # No input is known to be valid while a validator cannot be run.
    tries = 0 if task.missing_validators else _MAX_TRIES
    for goal in goals:
        cases = (each for each in witnesses.toward(goal) if goal in spec.reach.of(each))
        texts = (each.text for each in cases if spec.spec.allows(each))
        if given := next(filter(accepts, islice(texts, tries)), None):
            line = "" if goal.field is None else f": {spec.lines[goal.field]}"
            text = f"no test reaches this, though {spec.source} allows it{line}"
            yield Remark(Topic.UNREACHED, str(goal), text, given=given)
        else:
            doubtful.append(str(goal))
    if doubtful:
        cause = f"no test reaches this, but no valid input was found that does (from {spec.source})"
        yield not_tried(", ".join(dict.fromkeys(doubtful)), cause)
