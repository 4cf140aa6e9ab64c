"""Which problem a task belongs to."""

from refute.core import fields
from refute.core.task import Task
from refute.tasks.sources.dumps.mapping import plain


def problem_of(task: Task) -> str | None:
    value = task.row.get("problem")
    return None if fields.is_null(value) else plain(value) or None
