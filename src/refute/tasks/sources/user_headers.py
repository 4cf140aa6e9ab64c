"""Copies the headers that a contestant's source includes, since the compiler sees no other file."""

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from refute.core.program import Program
from refute.languages.language import Language
from refute.languages.registry import language_of_file
from refute.storage.text import encodable
from refute.tasks.sources.packages.tree import Unusable

_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
# The compiler finds these itself, in an order that its own headers rely on.
_SYSTEM_FOLDERS = ("/usr/include", "/usr/lib")
# Room for all of a contest library, or for a part of Boost.
_MAX_HEADERS = 2000


def include_folders(named: Sequence[Path]) -> list[Path]:
    """The named folders, and then those in the compiler's usual variables."""
    listed = (part for name in _VARIABLES for part in os.environ.get(name, "").split(os.pathsep))
    folders = (Path(os.path.realpath(each)) for each in (*map(str, named), *listed) if each)
    return [each for each in folders if not any(map(each.is_relative_to, _SYSTEM_FOLDERS))]


def with_headers(
    program: Program,
    language: Language,
    main: Path,
    search: Sequence[Path],
    read: Callable[[Path], str],
) -> Program:
    """Each #include that is found leads to the copy. One that is not may well be inactive."""
    home = Path(os.path.realpath(main.parent))
    main = home / main.name
    names, texts, queue = {main: language.main_file}, {main: program.code}, [main]

    def new_name(user: Path, written: str, is_quoted: bool) -> str | None:
        # A compiled program called `map` may lie beside the source, and is not <map>.
        beside_main = [home] if "." in written or "/" in written else []
        for folder in (*([user.parent] if is_quoted else []), *search, *beside_main):
            path = Path(os.path.realpath(folder / written))
            if path not in texts and os.path.isfile(path) and "\0" not in (text := read(path)):
                names[path] = _free_name(path, [*search, home], set(names.values()))
                texts[path] = text
                queue.append(path)
            if path in texts:
                return posixpath.relpath(f"/{names[path]}", posixpath.dirname(f"/{names[user]}"))
        return None

    for user in queue:
        texts[user] = language.with_moved_files(texts[user], partial(new_name, user))
        if len(queue) > _MAX_HEADERS:
            raise Unusable(f"it includes over {_MAX_HEADERS:,} files")
    files = sorted((names[path], texts[path]) for path in queue[1:])
    return replace(program, code=texts[main], files=tuple(files))


def _free_name(path: Path, roots: Sequence[Path], taken: set[str]) -> str:
    """The usual name where there is one, so that messages and __has_include stay right."""
    root = next((root for root in roots if path.is_relative_to(root)), None)
    name = encodable(path.relative_to(root).as_posix() if root else f"elsewhere/{path.name}")
    # A file with a source's suffix would be compiled a second time.
    while name in taken or language_of_file(Path(name)):
        name += ".h"
    return name
