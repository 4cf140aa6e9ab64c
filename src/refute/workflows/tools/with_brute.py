"""A task in which a model's brute force takes the reference's place."""

from dataclasses import replace

from refute.core.program import Program
from refute.core.settings import Limits
from refute.core.task import Task
from refute.judge.prepared import PreparedTask
from refute.languages.builds import Role
from refute.workers.evaluator import Evaluator

# A hunt can use only quick answers, and a contest's usual limit is well within this.
_MAX_BRUTE_SECONDS = 5.0


def brute_limits(usual: Limits) -> Limits:
    return replace(usual, seconds=min(usual.seconds, _MAX_BRUTE_SECONDS))


def with_brute(evaluator: Evaluator, task: Task, brute: Program) -> PreparedTask:
    """The target stands in while the task is calibrated, since a brute force may fail examples.

    Raises Unjudged for a fault of the task, and AttemptFailed if the brute force does not build.
    """
    prepared = evaluator.prepared(replace(task, reference=task.target))
    limits = brute_limits(prepared.settings.solution_limits)
    return replace(
        prepared,
        task=replace(task, reference=brute),
        reference=evaluator.build(brute, Role.BRUTE_FORCE),
        settings=replace(prepared.settings, solution_limits=limits),
    )
