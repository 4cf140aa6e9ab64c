"""A JSON Lines file that is only ever appended to, and that survives a crash at any moment."""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from refute.core.errors import InputError, MachineError
from refute.core.version import VERSION

if sys.platform != "win32":
    import fcntl

FORMAT = 1
# Where a record starts, and its size.
Place = tuple[int, int]


def journal_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.journal")


@contextlib.contextmanager
def open_log(path: Path | None) -> Iterator["Log"]:
    """With no path, the log is a file with no name, and the run cannot be resumed."""
    with contextlib.ExitStack() as stack:
        try:
            if path:
                file = stack.enter_context(path.open("a+b", buffering=0))
            else:
                file = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        except OSError as error:
            raise MachineError(f"cannot open the journal {path}: {error.strerror}") from None
        try:
            if sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path}: another run is writing here; name another output") from None
        except OSError:
            pass  # some network file systems have no locks
        yield Log(file, path)


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    """The records of a journal that another run may be writing. None if it cannot be read."""
    with contextlib.suppress(OSError), path.open("rb") as lines:
        yield from (record for record, _ in _records(lines, path))


class Log:
    def __init__(self, file: BinaryIO, path: Path | None) -> None:
        self._file, self.path = file, path
        self._size = file.seek(0, 2)
        self._torn = self._size > 0 and self._read((self._size - 1, 1)) != b"\n"

    def records(self) -> Iterator[tuple[dict[str, Any], Place]]:
        with open(self._file.fileno(), "rb", closefd=False) as lines:
            lines.seek(0)
            yield from _records(lines, self.path)

    def begin(self, run: Mapping[str, object]) -> None:
        """Record what produces the records that follow."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self.append({"journal": FORMAT, "run": {"version": VERSION, "started": started, **run}})

    def read(self, place: Place) -> dict[str, Any]:
        record: dict[str, Any] = json.loads(self._read(place))
        return record

    def append(self, record: Mapping[str, object]) -> Place:
        line = (b"\n" if self._torn else b"") + json.dumps(record).encode() + b"\n"
        start, self._torn = self._file.seek(self._size), True
        try:
            while self._size < start + len(line):
                self._size += self._file.write(line[self._size - start :])
        except OSError as error:
            raise MachineError(
                f"cannot write the journal {self.path}: {error.strerror}. "
                "Once that is mended, the same command goes on where it stopped."
            ) from None
        self._torn = False
        return start, len(line)

    def _read(self, place: Place) -> bytes:
        self._file.seek(place[0])
        return self._file.read(place[1])


def _records(lines: BinaryIO, path: Path | None) -> Iterator[tuple[dict[str, Any], Place]]:
    """A line that a crash cut short or damaged is passed over, and its work is done again."""
    end = 0
    for number, line in enumerate(lines, start=1):
        end += len(line)
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if not isinstance(record, dict):
            continue
        if isinstance(record.get("journal"), int) and record["journal"] > FORMAT:
            raise InputError(
                f"{path}, line {number}: a newer release of refute wrote this journal; "
                "upgrade, or name another output"
            )
        yield record, (end - len(line), len(line))
