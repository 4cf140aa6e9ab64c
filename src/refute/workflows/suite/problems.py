"""Groups a task set by problem, since a problem has one suite for all of its wrong solutions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from refute.core.task import Task
from refute.tasks.problem_name import problem_of


def tasks_by_problem(tasks: Mapping[str, Task]) -> dict[str, list[Task]]:
    """A task with no `problem` is one of its own. Rows are dropped, as workers need none."""
    found: dict[str, list[Task]] = {}
    for task in tasks.values():
        found.setdefault(problem_of(task) or task.problem_id, []).append(replace(task, row={}))
    return found


def merged(name: str, tasks: Sequence[Task]) -> Task:
    """The first of the most complete tasks, with the accepted solutions of all, and no target."""
    best = max(tasks, key=_completeness)
    accepted = (each for task in (best, *tasks) for each in (task.reference, *task.other_correct))
    right = tuple(dict.fromkeys(filter(None, accepted)))
    reference = right[0] if right else None
    return replace(best, problem_id=name, target=None, reference=reference, other_correct=right[1:])


def _completeness(task: Task) -> tuple[bool, ...]:
    is_sure = task.can_validate and not (task.has_only_derived_spec or task.missing_validators)
    return is_sure, task.can_validate, bool(task.examples), bool(task.reference)
