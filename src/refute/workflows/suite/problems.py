"""Groups a task set by problem, since a problem has one suite for all of its wrong solutions."""

from collections.abc import Mapping
from dataclasses import replace

from refute.core.task import Task


def tasks_by_problem(tasks: Mapping[str, Task]) -> dict[str, list[Task]]:
    """A task with no `problem` is one of its own. Rows are dropped, as workers need none."""
    found: dict[str, list[Task]] = {}
    for task in tasks.values():
        name = str(task.row.get("problem") or task.problem_id)
        found.setdefault(name, []).append(replace(task, row={}))
    return found
