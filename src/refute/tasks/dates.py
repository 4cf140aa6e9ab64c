"""Days, as they are written in a task's `date` column and in a selection."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, date, datetime

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task

_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?:[T ].*)?")
# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 10**11
# As seconds this is 1973. A smaller number is a date such as 20240301.
_SECONDS_FROM = 10**8


def task_day(task: Task) -> date | None:
    return read_day(task.row.get("date"), f'task {task.problem_id}: "date"')


def read_day(value: object, name: str) -> date | None:
    if fields.is_null(value) or not str(value).strip():
        return None
    if isinstance(value, str) and re.fullmatch(r"[0-9]{9,13}", value):
        value = int(value)
    # Codeforces gives Unix time in seconds, and pandas writes it in milliseconds.
    if isinstance(value, int | float) and value >= _SECONDS_FROM:
        with suppress(ValueError, OverflowError, OSError):
            seconds = value / 1000 if value >= _MILLISECONDS_FROM else value
            return datetime.fromtimestamp(seconds, UTC).date()
    return _day(value, name)


def bound(value: date | str, name: str, *, last: bool) -> date:
    """The day that bounds a range. A year or a month stands for its first or its `last` day."""
    if period := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", str(value).strip()):
        year, month = int(period[1]), int(period[2] or (12 if last else 1))
        with suppress(ValueError):
            return date(year, month, calendar.monthrange(year, month)[1] if last else 1)
    return _day(value, name)


def _day(value: object, name: str) -> date:
    text = str(value).strip()
    with suppress(ValueError):
        if parts := _YEAR_FIRST.fullmatch(text):
            return date(int(parts[1]), int(parts[3]), int(parts[4]))
        return date.fromisoformat(text)
    # 01/02/2024 is January to some and February to others, so it is not guessed at.
    raise InputError(f"{name} is {text[:60]!r}; write a date as YYYY-MM-DD")
