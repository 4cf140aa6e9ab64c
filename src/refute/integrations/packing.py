"""A task as one JSON string, which a framework passes to wherever a reply is judged."""

import json
from collections.abc import Mapping
from functools import lru_cache

from refute.core import fields
from refute.core.attempt import Method
from refute.core.errors import InputError
from refute.core.task import Task
from refute.storage.strict_json import decode_value
from refute.tasks.rows import task_row, to_json

# The row says how a reply is judged. If the reply did, a model could turn any task into a search.
_METHOD_COLUMN = "judged_as"


def pack(task: Task, method: Method) -> str:
    return to_json({**task_row(task), _METHOD_COLUMN: method.value})


def unpack(packed: object) -> tuple[Task, Method]:
    """Also takes a plain row, as JSON or as a mapping. Its attempts are `standard`."""
    if isinstance(packed, str):
        return _from_text(packed)
    if not isinstance(packed, Mapping):
        raise fields.wrong_kind("it", "a task row as JSON", packed)
    with fields.inside(f'"{_METHOD_COLUMN}"'):
        method = Method.parse(packed.get(_METHOD_COLUMN) or Method.STANDARD)
    task = Task.from_row(packed)
    # Otherwise training on the wrong column would run, with every reply unjudged.
    if "wrong_code" not in packed:
        raise InputError('it is not a task row: it has no "wrong_code"')
    return task, method


@lru_cache(maxsize=64)  # a task comes once for each reply to it
def _from_text(text: str) -> tuple[Task, Method]:
    text = text.lstrip("\ufeff").strip()
    try:
        row, end = decode_value(text, 0)
        if end < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise InputError(f"{text[:40]!r} is not a task row as JSON: {error}") from None
    return unpack(fields.record(row, "a task"))
