"""Saves new tests and the page: never in the package, and never over another file."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from refute.core.errors import InputError
from refute.storage.atomic import check_writable, is_free, is_stream, replace_file

# Well below the file systems' limit of 255 bytes.
_MAX_NAME_CHARACTERS = 80


def check_folder(folder: Path, packages: Sequence[Path]) -> None:
    """Raises InputError unless tests can be saved there. Makes the folder."""
    check_outside(folder, "--output_dir", packages)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InputError(f"{folder}: --output_dir must be a folder, and this is a file")
    check_writable(folder / ".test")


def check_page(page: Path, packages: Sequence[Path]) -> None:
    """Raises InputError unless the page can be written there, and replaces nothing."""
    check_outside(page, "--html", packages)
    if os.path.lexists(page) and not is_stream(page):
        raise InputError(f"{page}: --html would overwrite it; remove it, or give another name")
    check_writable(page)


def save_page(page: Path, content: bytes) -> None:
    """An audit takes long, so a file may have come there since the first check."""
    check_page(page, ())
    with replace_file(page) as file:
        file.write(content)


def check_outside(path: Path, flag: str, packages: Sequence[Path]) -> None:
    if any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(p)) for p in packages):
        raise InputError(f"{path}: {flag} lies in the package, which is never changed")


def save_test(folder: Path, solution: str, given: bytes, answer: bytes) -> Path:
    """The path of the input, which is named for the solution. The answer lies beside it."""
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", solution.partition("/")[2]).strip("-")
    stem = stem[:_MAX_NAME_CHARACTERS] or "test"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    pairs = ({folder / f"{name}.ans": answer, folder / f"{name}.in": given} for name in names)
    files = next(pair for pair in pairs if all(map(is_free, pair, pair.values())))
    for path, content in files.items():
        if not os.path.lexists(path):
            with replace_file(path) as file:
                file.write(content)
    return path
