"""The resumable journal: a JSON Lines file that is only appended to, and survives any crash.

Each start of a run appends a header, and each finished piece of work a record. A workflow defines
its type of record, looks work up before doing it, and adds it afterwards. The last record with a
key counts. A line that a crash damaged is skipped, so its work is done again.
"""

import contextlib
import json
import os
import sys
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Generic, TypeVar

from pydantic import BaseModel, Field

from refute.core.errors import InputError, MachineError
from refute.core.version import VERSION
from refute.storage.atomic import is_stream

if sys.platform != "win32":
    import fcntl

FORMAT = 1


class Header(BaseModel, frozen=True):
    """The line that each start of a run appends."""

    journal: int = Field(description="The version of the journal's format.")
    run: dict[str, Any] = Field(description="What produced the records that follow.")


class JournalRecord(BaseModel, frozen=True):
    @property
    @abstractmethod
    def lookup_key(self) -> Hashable:
        """What `Journal.get` finds this record by."""


class KeyedRecord(JournalRecord, frozen=True):
    key: str = Field(description="A digest of everything that decides the record's content.")

    @property
    def lookup_key(self) -> str:
        return self.key


R = TypeVar("R", bound=JournalRecord)
M = TypeVar("M", bound=BaseModel)
_Span = tuple[int, int]  # a line's offset and size


class Journal(Generic[R]):
    """An open journal. Only the span of each record is kept in memory."""

    def __init__(
        self, file: BinaryIO, path: Path | None, record_type: type[R], observe: Callable[[R], None]
    ) -> None:
        self._file, self._path, self._record_type, self._observe = file, path, record_type, observe
        self._spans: dict[Hashable, _Span] = {}
        with open(file.fileno(), "rb", closefd=False) as buffered:
            buffered.seek(0)
            for record, span in _parse(buffered, path, record_type):
                self._spans[record.lookup_key] = span
                observe(record)
        self._size = file.seek(0, 2)
        self._ends_mid_line = self._size > 0 and self._read(self._size - 1, 1) != b"\n"

    def begin(self, run: Mapping[str, object]) -> None:
        """Append the header of a new start."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self._append(Header(journal=FORMAT, run={"version": VERSION, "started": started, **run}))

    def add(self, record: R) -> None:
        self._spans[record.lookup_key] = self._append(record)
        self._observe(record)

    def get(self, key: Hashable) -> R | None:
        if key not in self._spans:
            return None
        return self._record_type.model_validate(json.loads(self._read(*self._spans[key])))

    def _append(self, entry: BaseModel) -> _Span:
        line = json.dumps(entry.model_dump(exclude_unset=True)).encode() + b"\n"
        if self._ends_mid_line:
            line = b"\n" + line
        start = self._file.seek(self._size)
        self._ends_mid_line = True  # until the whole line is written
        try:
            while self._size < start + len(line):
                self._size += self._file.write(line[self._size - start :])
        except OSError as error:
            raise MachineError(
                f"cannot write the journal {self._path}: {error.strerror}. "
                "Once that is mended, the same command goes on where it stopped."
            ) from None
        self._ends_mid_line = False
        return start, len(line)

    def _read(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)


def journal_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.journal")


@contextlib.contextmanager
def open_journal(
    output: Path, record_type: type[R], observe: Callable[[R], None] = lambda record: None
) -> Iterator[Journal[R]]:
    """Open and lock the journal beside `output`. `observe` gets each record, old or new.

    An output such as /dev/stdout gets a temporary journal, so its run cannot be resumed.
    """
    path = None if is_stream(output) else journal_path(output)
    try:
        file = path.open("a+b", buffering=0) if path else TemporaryFile(buffering=0)  # noqa: SIM115
    except OSError as error:
        raise MachineError(f"cannot open the journal {path}: {error.strerror}") from None
    with file:
        try:
            if sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path}: another run is writing here; name another output") from None
        except OSError:
            pass  # some network file systems have no locks
        yield Journal(file, path, record_type, observe)


def read_journal(output: Path, model: type[M]) -> Iterator[M]:
    """The lines that fit `model` in the journal beside `output`, which a run may be writing."""
    path = journal_path(output)
    if os.path.isfile(path):
        with contextlib.suppress(OSError), path.open("rb") as file:
            yield from (line for line, _ in _parse(file, path, model))


def _parse(file: BinaryIO, path: Path | None, model: type[M]) -> Iterator[tuple[M, _Span]]:
    end = 0
    for number, line in enumerate(file, start=1):
        end += len(line)
        if model is Header and b'"journal"' not in line:  # few lines are headers
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            continue
        version = value.get("journal") if isinstance(value, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{path}, line {number}: a newer release of refute wrote this journal; "
                "upgrade, or name another output"
            )
        with contextlib.suppress(ValueError):
            yield model.model_validate(value), (end - len(line), len(line))
