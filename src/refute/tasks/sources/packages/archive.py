"""Unpacking an untrusted zip archive of packages, so that nothing lands outside one folder."""

import contextlib
import errno
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from refute.core.errors import InputError, MachineError
from refute.core.fields import MAX_SOURCE_CHARACTERS
from refute.storage.text import encodable
from refute.tasks.sources.packages.discovery import Found, discover
from refute.tasks.sources.packages.formats import format_of
from refute.tasks.sources.packages.tree import Unusable

# These keep a small archive from filling the disk or using up its inodes.
MAX_UNPACKED_BYTES = 1 << 30
MAX_ENTRIES = 100_000
_MAX_LINK_BYTES = 4096  # PATH_MAX on Linux.
_MAX_LEVELS = 50  # Making and removing folders is recursive.

# Polygon names an archive as in `sum-19$linux.zip`, with the revision and the platform.
_POLYGON_ENDING = re.compile(r"-\d+\$(?:linux|windows)$")


@contextlib.contextmanager
def unpacked(path: Path, largest: int = MAX_SOURCE_CHARACTERS) -> Iterator[Found]:
    """The archive's packages, in a temporary folder. Raises Unusable if it gives none.

    A file of over `largest` bytes gets its size, but not its content.
    """
    if not os.path.isfile(path):
        raise Unusable("it is not a regular file")
    with tempfile.TemporaryDirectory(prefix="refute-zip-") as folder:
        root = Path(os.path.realpath(folder))
        try:
            with zipfile.ZipFile(path) as archive:
                _unpack(archive, root, largest)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise MachineError(f"{path}: no room to unpack it in {root.parent}") from None
            raise Unusable(f"it cannot be unpacked: {error.strerror or error}") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
            raise Unusable(f"it is not a zip archive, or a damaged one: {error}"[:200]) from None
        yield _packages(path, root)


def _packages(path: Path, root: Path) -> Found:
    try:
        found = discover(root)
    except InputError as error:
        raise Unusable(str(error).removeprefix(f"{root}: ")) from None
    if not found.packages:
        raise Unusable("it holds only other archives; unpack it first")
    name = encodable(_POLYGON_ENDING.sub("", path.stem)).strip()
    packages = {name: root} if format_of(root) else found.packages
    return replace(found, packages=packages, archives={})


def _unpack(archive: zipfile.ZipFile, root: Path, largest: int) -> None:
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise Unusable(f"it has over {MAX_ENTRIES:,} entries")
    # zipfile never gives more of an entry than its declared size.
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Unusable(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20:,} MiB")
    places = {_place(entry): entry for entry in entries}
    links = {place for place, entry in places.items() if stat.S_ISLNK(entry.external_attr >> 16)}
    for place, entry in places.items():
        if not links.isdisjoint(place.parents):
            raise Unusable(f"its entry {entry.filename[:100]!r} lies behind a link")
    # Links come last, so that no file is written through one, even where letter case is ignored.
    for place, entry in places.items():
        if place.parts and not entry.filename.endswith(("/", "\\")):
            (root / place).parent.mkdir(parents=True, exist_ok=True)
            if place not in links:
                _write(archive, entry, root / place, largest)
    for place in links:
        with archive.open(places[place]) as source:
            os.symlink(source.read(_MAX_LINK_BYTES), root / place)


def _place(entry: zipfile.ZipInfo) -> PurePosixPath:
    place = PurePosixPath(entry.filename.replace("\\", "/"))
    name = repr(entry.filename[:100])
    if place.is_absolute() or ".." in place.parts or entry.filename[1:3] in (":/", ":\\"):
        raise Unusable(f"its entry {name} leads outside the archive")
    if len(place.parts) > _MAX_LEVELS:
        raise Unusable(f"its entry {name} lies over {_MAX_LEVELS} folders deep")
    if entry.flag_bits & 1:
        raise Unusable("it needs a password")
    # zipfile unpacks the other methods with no bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unusable(f"its entry {name} is not packed with deflate")
    return place


def _write(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path, largest: int) -> None:
    with path.open("xb") as file:
        if entry.file_size > largest:
            file.truncate(entry.file_size)  # It would be refused for its size, so only that counts.
            return
        with archive.open(entry) as source:
            shutil.copyfileobj(source, file)
