"""The build cache: one checked file for each entry, shared safely by any number of processes."""

import contextlib
import json
import os
import secrets
import struct
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Any

import platformdirs

from refute.core.errors import InputError, MachineError
from refute.core.settings import MIB
from refute.storage import memory_files

if sys.platform == "linux":
    import fcntl

# Room for precompiled headers of every standard (over 100 MB each) and about 1,500 programs.
DEFAULT_LIMIT_MB = 4096
# An entry ends with its notes, their size and a checksum. Compilers ignore such a tail on a
# precompiled header, so it can be used without a copy.
_TAIL = struct.Struct("<II")
_ABANDONED_SECONDS = 600  # a partial file of this age has lost its writer


@dataclass(frozen=True)
class Entry:
    content: bytes = b""
    notes: Any = None


def cache_folder() -> Path:
    if chosen := os.environ.get("REFUTE_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_cache_path("refute")


class Cache:
    """A damaged entry counts as absent, and one that cannot be stored is just made again."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "builds"
        limit = os.environ.get("REFUTE_CACHE_MB") or str(DEFAULT_LIMIT_MB)
        if not limit.isdecimal():
            raise InputError(f"REFUTE_CACHE_MB must be a whole number of megabytes, not {limit!r}")
        self._limit = int(limit) * MIB
        # Listing a large cache is slow, so it is trimmed only after each twentieth of the limit.
        self._room_until_trim = 0
        self._checked: set[str] = set()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            os.close(self._open_locks())
        except OSError as error:
            raise MachineError(
                f"cannot use the cache folder {self._folder}: {error.strerror}. "
                "Set REFUTE_CACHE_DIR to a folder that you can write to."
            ) from None

    def get(self, key: str) -> Entry | None:
        if not (file := self._open(key, check=True)):
            return None
        with file:
            data = memory_files.read_all(file)
        end = len(data) - _TAIL.size
        start = end - _TAIL.unpack_from(data, end)[0]
        return Entry(data[:start], json.loads(data[start:end]))

    def open(self, key: str) -> FileIO | None:
        """The file of a large entry, which is checked only the first time that it is opened.

        It stays usable when the entry is evicted.
        """
        if file := self._open(key, check=key not in self._checked):
            self._checked.add(key)
        return file

    def is_whole(self, key: str) -> bool:
        self._checked.discard(key)
        with self.open(key) or contextlib.nullcontext() as file:
            return file is not None

    def _open(self, key: str, *, check: bool) -> FileIO | None:
        with contextlib.suppress(OSError), FileIO(self._folder / key) as file:
            if not check or _is_whole(file, key):
                with contextlib.suppress(OSError):
                    os.utime(file.fileno())
                return memory_files.reopen(file)
        return None

    def put(self, key: str, entry: Entry) -> None:
        notes = json.dumps(entry.notes).encode()
        notes += struct.pack("<I", len(notes))
        checksum = zlib.crc32(notes, zlib.crc32(entry.content, zlib.crc32(key.encode())))
        with contextlib.suppress(OSError):
            self._store(key, [entry.content, notes, struct.pack("<I", checksum)])
            self._room_until_trim -= len(entry.content) + len(notes)
            if self._room_until_trim < 0:
                self._trim()

    def get_or_make(self, key: str, make: Callable[[], Entry]) -> Entry:
        """Processes that want the same entry wait for the one that makes it."""
        if entry := self.get(key):
            return entry
        with self.lock(key):
            if not (entry := self.get(key)):
                entry = make()
                self.put(key, entry)
            return entry

    @contextlib.contextmanager
    def lock(self, key: str, *, wait: bool = True) -> Iterator[bool]:
        """Yields whether the work is ours to do. A lock ends with its process, however that ends.

        Each key locks one byte of a single file, so there are no lock files to clean up.
        """
        with contextlib.ExitStack() as stack:
            ours = True
            try:
                locks = self._open_locks()
                stack.callback(os.close, locks)
                region = struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, zlib.crc32(key.encode()), 1, 0)
                fcntl.fcntl(locks, fcntl.F_OFD_SETLKW if wait else fcntl.F_OFD_SETLK, region)
            except BlockingIOError:
                ours = False
            except OSError:
                pass  # without locks, work may be done twice, but entries are still whole
            yield ours

    def _open_locks(self) -> int:
        return os.open(self._folder / ".locks", os.O_RDWR | os.O_CREAT, 0o666)

    def _store(self, key: str, parts: list[bytes]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        temporary = self._folder / f".partial-{secrets.token_hex(8)}"
        try:
            try:  # a file with no name yet leaves nothing behind if we are killed
                descriptor, named = os.open(self._folder, os.O_TMPFILE | os.O_WRONLY, 0o666), False
            except OSError:
                descriptor, named = os.open(temporary, os.O_CREAT | os.O_WRONLY, 0o666), True
            with open(descriptor, "wb") as file:
                file.writelines(parts)
                file.flush()
                if named:
                    temporary.replace(self._folder / key)
                else:
                    (self._folder / key).unlink(missing_ok=True)
                    # Naming a folder makes Python call linkat, which can follow this link.
                    source = memory_files.path_of(descriptor)
                    os.link(source, self._folder / key, src_dir_fd=descriptor)
        finally:
            temporary.unlink(missing_ok=True)

    def _trim(self) -> None:
        """Evict what was used longest ago."""
        self._room_until_trim = self._limit // 20
        entries = []
        for path in self._folder.iterdir():
            with contextlib.suppress(OSError):
                status = path.stat()
                if not path.name.startswith("."):
                    entries.append((status.st_mtime, status.st_size, path))
                elif path.name != ".locks" and status.st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()
        excess = sum(size for _, size, _ in entries) + self._room_until_trim - self._limit
        for _, size, path in sorted(entries):
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            excess -= size


def _is_whole(file: FileIO, key: str) -> bool:
    left = os.fstat(file.fileno()).st_size - 4
    if left < _TAIL.size - 4:
        return False
    checksum = zlib.crc32(key.encode())
    while left and (chunk := file.read(min(left, MIB))):
        checksum = zlib.crc32(chunk, checksum)
        left -= len(chunk)
    return file.read() == struct.pack("<I", checksum)
