"""A problem's accepted solutions, each prepared as the target, so that the judge can run it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from refute.core.task import Task
from refute.core.verdict import Reason
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged

Prepare = Callable[[Task], PreparedTask]

REFERENCE = "the reference"


@dataclass(frozen=True)
class Accepted:
    """Both are by name. `left_out` has the cause for each that cannot be judged here."""

    tasks: dict[str, PreparedTask]
    left_out: dict[str, str] = field(default_factory=dict)


def accepted_solutions(prepare: Prepare, problem: Task) -> Accepted:
    """Raises Unjudged if the task is at fault, as where one of them shows the reference wrong."""
    if problem.reference is None:
        raise Unjudged(Reason.REFERENCE_FAILED, "The task has no reference")
    found = Accepted({REFERENCE: prepare(replace(problem, target=problem.reference))})
    for number, program in enumerate(problem.other_correct, 1):
        name = f"other_correct {number}"
        try:
            found.tasks[name] = prepare(replace(problem, target=program))
        except Unjudged as fault:
            if fault.verdict.reason is Reason.REFERENCE_FAILED:
                info = f"The reference fails an example that {name} passes"
                raise Unjudged(Reason.REFERENCE_FAILED, info) from None
            found.left_out[name] = fault.verdict.info
    return found
