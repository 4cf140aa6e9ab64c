"""The optional columns that the analyses read. They have no schema, so reading is lenient."""

import math
import re
from contextlib import suppress
from datetime import date

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.tasks.dates import task_day


def number(task: Task, column: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(value := float(str(task.row.get(column)))):
            return value
    return None


def tests_passed(task: Task) -> float | None:
    if (passed := number(task, "tests_passed")) is not None:
        return passed
    failed = number(task, "fail_tc")
    return failed - 1 if failed is not None and failed >= 1 else None


def statement_length(task: Task) -> float | None:
    return len(task.statement + task.input_format + task.output_format + task.note) or None


def tags(task: Task) -> list[str]:
    """From a list, a Python list written as text, or names between commas."""
    value = task.row.get("tags")
    if isinstance(value, str):
        quoted = [a or b for a, b in re.findall(r"'([^']*)'|\"([^\"]*)\"", value)]
        value = quoted if value.lstrip().startswith("[") else value.split(",")
    if not isinstance(value, list | tuple):
        return []
    return sorted({str(tag).strip() for tag in value if not fields.is_null(tag)} - {""})


def hacked(task: Task) -> bool | None:
    said = str(task.row.get("hacked")).strip().lower()
    if said in ("true", "yes", "1", "1.0") or "hack" in str(task.row.get("fail_tc")).lower():
        return True
    if said in ("false", "no", "0", "0.0") or number(task, "fail_tc") is not None:
        return False
    return None


def day(task: Task) -> date | None:
    with suppress(InputError):
        return task_day(task)
    return None
