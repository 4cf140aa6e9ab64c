"""Checks of single fields, for code that must not load pydantic or reads a dump row by row."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from refute.core.errors import InputError

# Codeforces takes 64 KiB of source, and the largest validator header in use has about 200 KiB.
MAX_SOURCE_CHARACTERS = 4 << 20
# Real tests reach tens of MB. As JSON this many take at most twice the room, with their line breaks
# escaped, and that is the limit for one entry of a file.
MAX_INPUT_CHARACTERS = 64 << 20

_KINDS = {
    type(None): "null",
    bool: "true or false",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}


def wrong_kind(field: str, wanted: str, value: object) -> InputError:
    kind = _KINDS.get(type(value), type(value).__name__)
    return InputError(f"{field} must be {wanted}, not {kind}")


@contextmanager
def reworded(reword: Callable[[str], str]) -> Iterator[None]:
    """Change the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(reword(str(error))) from None


def inside(place: str) -> AbstractContextManager[None]:
    """Put `place` in front of the message of an InputError."""
    return reworded(lambda message: f"{place}: {message}")


def is_null(value: object) -> bool:
    # Data frames write a missing value as NaN, whatever the column's type.
    return value is None or (isinstance(value, float) and math.isnan(value))


def record(value: object, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise wrong_kind(name, "an object", value)
    return value


def items(row: Mapping[str, Any], field: str) -> list[Any]:
    """A list field; empty when absent."""
    value = row.get(field)
    if is_null(value):
        return []
    if not isinstance(value, list | tuple):
        raise wrong_kind(f'"{field}"', "a list", value)
    return list(value)


def text(row: Mapping[str, Any], field: str) -> str:
    """A text field; empty when absent."""
    value = row.get(field)
    if is_null(value):
        return ""
    if not isinstance(value, str):
        raise wrong_kind(f'"{field}"', "text", value)
    return value


def source(row: Mapping[str, Any], field: str) -> str:
    """A field that holds source code; empty when absent."""
    code = text(row, field)
    if len(code) > MAX_SOURCE_CHARACTERS:
        raise InputError(
            f'"{field}" has {len(code):,} characters; '
            f"the limit for source code is {MAX_SOURCE_CHARACTERS:,}"
        )
    return code


def given_input(value: object) -> str:
    """The `input` of an attempt. It may be empty, and the judge decides what it may hold."""
    if not isinstance(value, str):
        raise wrong_kind('"input"', "text", value)
    if len(value) > MAX_INPUT_CHARACTERS:
        raise InputError(
            f'"input" has {len(value):,} characters; the limit is {MAX_INPUT_CHARACTERS:,}, '
            "so give a generator that prints it"
        )
    return value


def problem_id(row: Mapping[str, Any], key: str = "problem_id") -> str:
    """The id as text. Spreadsheets and data frames turn `1975` into a number."""
    value = row.get(key)
    if is_null(value):
        raise InputError(f'"{key}" is missing')
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise wrong_kind(f'"{key}"', "text or a whole number", value)
    if not (name := str(value).strip()):
        raise InputError(f'"{key}" is empty')
    return name
