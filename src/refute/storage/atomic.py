"""Writing a file so that it is always whole: the old one or the new one.

On Linux the new file has no name until it is complete, so that even `kill -9` leaves nothing
behind. Elsewhere it is a hidden file beside the target.
"""

import errno
import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from refute.core.errors import InputError, MachineError

# Errors that another path would avoid. Any other is the machine's.
_NOT_ALLOWED = (errno.EACCES, errno.EBADF, errno.EPERM, errno.EROFS)
_WRONG_KIND = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENXIO)
_BAD_NAME = (errno.EINVAL, errno.ELOOP, errno.ENAMETOOLONG, errno.ENOENT)
_BAD_PATH = _NOT_ALLOWED + _WRONG_KIND + _BAD_NAME
_MAX_LINKS = 40  # The kernel's own limit.


@contextmanager
def replace_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends without an exception.

    A new file has the permissions of the umask, and a replaced one keeps its own. An OSError
    in the block is taken to come from writing.
    """
    with _write_errors(path):
        if is_stream(path):
            descriptor = _own_descriptor(path)
            # Opening /dev/stdout anew would rewind and empty a file that it is redirected to.
            with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
                yield file
            return
        target = _target(path)
        with _temporary_file(target) as (file, name):
            yield file
            file.flush()
            os.fsync(file.fileno())
            if name is None:
                _link_into_place(file.fileno(), target)
            else:
                file.close()  # Windows cannot rename an open file.
                os.replace(name, target)


def check_writable(path: Path) -> None:
    """Raise now what `replace_file` would raise after the work. Makes missing folders."""
    with _write_errors(path):
        if not is_stream(path):
            with _temporary_file(_target(path)):
                pass
        elif (descriptor := _own_descriptor(path)) is not None:
            os.write(descriptor, b"")
        elif not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or an open descriptor, which is written in place."""
    return _own_descriptor(path) is not None or (
        os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    )


def _own_descriptor(path: Path) -> int | None:
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not os.path.islink(path):
            break
        path = path.parent / os.readlink(path)
    return None


def _target(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        return target
    if stat.S_ISDIR(mode):
        raise InputError(f"{path}: cannot be written: it is a folder")
    # A rename would go through, but a file is made read-only to keep it.
    if not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return target


@contextmanager
def _temporary_file(target: Path) -> Iterator[tuple[BinaryIO, Path | None]]:
    """An empty file on the target's file system, and its name if it must have one."""
    name = None
    descriptor = _open_nameless(target.parent)
    if descriptor is None:
        name = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        descriptor = os.open(name, flags, 0o666)
    try:
        with open(descriptor, "wb") as file:
            with suppress(OSError):
                os.chmod(name or descriptor, target.stat().st_mode & 0o777)
            yield file, name
    finally:
        if name is not None:
            name.unlink(missing_ok=True)


def _open_nameless(folder: Path) -> int | None:
    # Naming the file later takes /proc and a folder that can be opened.
    if sys.platform == "linux" and os.path.isdir("/proc/self/fd") and os.access(folder, os.R_OK):
        with suppress(OSError):  # NFS, for one, has no O_TMPFILE.
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


def _link_into_place(descriptor: int, target: Path) -> None:
    """A link cannot replace a file, so link under another name and rename that.

    The name is the same every time: what a kill between the two leaves, the next write removes.
    """
    import fcntl

    staged = target.with_name(f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.tmp")
    with ExitStack() as cleanup:
        folder = os.open(target.parent, os.O_RDONLY)
        cleanup.callback(os.close, folder)
        with suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_EX)  # Two writers of one target share that name.
        staged.unlink(missing_ok=True)
        os.link(f"/proc/self/fd/{descriptor}", staged.name, dst_dir_fd=folder, follow_symlinks=True)
        cleanup.callback(staged.unlink, missing_ok=True)
        os.replace(staged, target)
        with suppress(OSError):  # Not every file system can sync a folder.
            os.fsync(folder)


@contextmanager
def _write_errors(path: Path) -> Iterator[None]:
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file name")
    try:
        yield
    except OSError as error:
        message = f"{path}: cannot be written: {error.strerror or error}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message += "; free some space and run the command again"
        raise (InputError if error.errno in _BAD_PATH else MachineError)(message) from None


def is_free(path: Path, content: bytes | None) -> bool:
    """Whether writing here loses nothing: no file or link exists, or it has this content."""
    return not os.path.lexists(path) or (path.is_file() and path.read_bytes() == content)
