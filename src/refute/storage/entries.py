"""What the entries of predictions, results and releases share: a format version and a task id."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import Field, field_validator

from refute.core import fields
from refute.core.errors import InputError
from refute.core.validation import ProblemId, Record, validate
from refute.storage.atomic import is_stream
from refute.storage.records import read_records

FORMAT = 1


class VersionedRecord(Record):
    refute_format: int = Field(default=1, description="The format's version. Absent in format 1.")

    @field_validator("refute_format")
    @classmethod
    def _is_supported(cls, version: int) -> int:
        if version > FORMAT:
            raise InputError(f"a newer release of refute wrote this file, in format {version}")
        return version


class TaskEntry(VersionedRecord):
    problem_id: ProblemId


def locate_entry(
    place: str, value: object, name: str, required: str, other_files: Mapping[str, str]
) -> str:
    """`place` with the entry's task id added, to begin the errors about its other fields.

    An entry without the list `required` may be from another kind of file. `other_files` describes
    those kinds, each under a key that gives it away.
    """
    with fields.inside(place):
        entry = fields.record(value, name)
        for key, kind in other_files.items():
            if key in entry and required not in entry:
                raise InputError(f"this is {kind}")
        located = f"{place} ({validate(TaskEntry, entry, name).problem_id:.80})"
    if required in entry and entry[required] is None:
        raise fields.wrong_kind(f'{located}: "{required}"', "a list", None)
    return located


def refuse_newer_file(path: Path) -> None:
    """Raise InputError if the output at `path` has a newer format, and so must not be replaced."""
    place, first = "", None
    if path.is_file() and not is_stream(path):
        with suppress(InputError, StopIteration):
            place, first = next(read_records(path))
    if isinstance(first, dict):
        with fields.inside(place):
            validate(VersionedRecord, first, "an entry")
