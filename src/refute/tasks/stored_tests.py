"""The tests that come with a problem, in its package or in its row."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from refute.core import fields
from refute.core.errors import InputError

COLUMN = "tests"


@dataclass(frozen=True)
class StoredTest:
    """`read` gives the input, and the answer if there is one. A package's may raise Unusable.

    `group` names its test group, if the package has any.
    """

    name: str
    read: Callable[[], tuple[bytes, bytes | None]]
    sample: bool = False
    group: str = ""

    @classmethod
    def of_texts(cls, name: str, given: str, answer: str | None, *, sample: bool = False) -> Self:
        def read() -> tuple[bytes, bytes | None]:
            whole = (
                given if given.endswith("\n") else f"{given}\n"
            )  # Tables often drop the line feed.
            return whole.encode(errors="replace"), (answer or "").encode(errors="replace") or None

        return cls(name, read, sample)


def row_tests(row: Mapping[str, Any]) -> list[StoredTest]:
    """Raises InputError unless the column is absent, or a list of {"input", "output"}.

    The list may be written as JSON text.
    """
    if isinstance(text := row.get(COLUMN), str):
        with suppress(ValueError, RecursionError):
            row = {COLUMN: json.loads(text or "[]")}
    tests = []
    for number, entry in enumerate(fields.items(row, COLUMN), 1):
        with fields.inside(f'"{COLUMN}", entry {number}'):
            test = fields.record(entry, "a test")
            if fields.is_null(test.get("input")):
                raise InputError('"input" is missing')
            texts = fields.text(test, "input"), fields.text(test, "output")
        tests.append(StoredTest.of_texts(f"test {number}", *texts))
    return tests
