"""Reads a file of suites. docs/suites.md has its format."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from pydantic import Field, StrictStr, model_validator

from refute.core import fields
from refute.core.errors import InputError
from refute.core.validation import ProblemId, Record, validate
from refute.judge.tidy import unix_lines, whole_lines
from refute.storage.atomic import is_stream
from refute.storage.entries import VersionedRecord
from refute.storage.records import read_records
from refute.storage.text import encodable


class SuiteTest(Record):
    input: StrictStr
    output: StrictStr | None = Field(default=None, description="If absent, the reference's.")
    why: StrictStr = Field(default="", description="Why the test is in the suite.")


class DisputedInput(Record):
    input: StrictStr = Field(description="Cut if it is long.")
    how: StrictStr = Field(description="How the right solutions differ on it.")


class Suite(VersionedRecord):
    """The tests of one problem. Two lists, `inputs` and `outputs`, may stand for `tests`."""

    problem: ProblemId
    tests: tuple[SuiteTest, ...]
    disputed: tuple[DisputedInput, ...] = Field(default=(), description="Inputs kept out.")
    notes: tuple[StrictStr, ...] = Field(default=(), description="What its build could not do.")

    @model_validator(mode="before")
    @classmethod
    def _from_lists(cls, line: object) -> object:
        if not isinstance(line, Mapping) or line.get("tests") or line.get("inputs") is None:
            return line
        inputs, outputs = line["inputs"], line.get("outputs")
        if not isinstance(inputs, list) or not isinstance(outputs, list | None):
            raise InputError('"inputs" and "outputs" must be lists')
        if outputs is not None and len(outputs) != len(inputs):
            raise InputError(f'it has {len(inputs)} "inputs" but {len(outputs)} "outputs"')
        pairs = zip(inputs, outputs or [None] * len(inputs), strict=True)
        return {**line, "tests": [{"input": given, "output": answer} for given, answer in pairs]}


def read_suites(path: Path) -> Iterator[Suite]:
    """One at a time, since a suite may be large. Raises InputError, which names the line."""
    seen: set[str] = set()
    for place, line in read_records(path, any_size=not is_stream(path)):
        with fields.inside(place):
            suite = validate(Suite, line, "a suite")
            if suite.problem in seen:
                raise InputError(f"an earlier line has a suite for {suite.problem!r:.80} too")
        seen.add(suite.problem)
        yield suite


def suite_reader(path: Path) -> Callable[[], Iterator[Suite]]:
    """Gives the suites anew at each call. A pipe can be read only once, so its suites are kept."""
    return list(read_suites(path)).__iter__ if is_stream(path) else partial(read_suites, path)


def as_file(text: str) -> bytes:
    """A test's input or output as programs get it. Data sets often drop the last line feed."""
    return whole_lines(unix_lines(encodable(text).encode()))
