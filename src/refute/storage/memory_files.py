"""Files that live in memory: seekable like real ones, never on a full disk, never left behind."""

import os
import sys
from io import FileIO

if sys.platform == "linux":
    import fcntl

# A warden keeps the descriptors below this for its programs (LOW_DESCRIPTORS in warden.h).
_FIRST_HIGH_DESCRIPTOR = 10
_MFD_EXEC = 0x10


def empty_file() -> FileIO:
    return FileIO(os.memfd_create("refute"), "r+")


def sealed_file(data: bytes) -> FileIO:
    """A file that holds `data`, can be executed, and that nobody can change."""
    flags = os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING
    try:
        descriptor = os.memfd_create("refute", flags | _MFD_EXEC)
    except OSError:  # before Linux 6.3 the flag is unknown, and not needed
        descriptor = os.memfd_create("refute", flags)
    with FileIO(descriptor, "r+") as file:
        write_all(file, data)
        seals = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_SEAL
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
        return reopen(file)


def reopen(file: FileIO) -> FileIO:
    """The same file, read-only and with a position of its own."""
    return FileIO(path_of(file.fileno()))


def path_of(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


def high_copy(descriptor: int) -> int:
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _FIRST_HIGH_DESCRIPTOR)


def write_all(file: FileIO, data: bytes) -> None:
    done = 0
    with memoryview(data) as view:
        while done < len(data):
            done += os.pwrite(file.fileno(), view[done:], done)


def read_all(file: FileIO) -> bytes:
    file.seek(0)
    return file.readall()
