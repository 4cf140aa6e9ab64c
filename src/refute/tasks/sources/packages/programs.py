"""Reading a program, which is a file or a folder, with the other files that it needs."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from refute.core.program import Program
from refute.storage.text import encodable
from refute.tasks.sources.packages import languages
from refute.tasks.sources.packages.languages import CPP, PYTHON, C
from refute.tasks.sources.packages.tree import Tree, Unusable

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]+)[">]', re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w, \t]+))", re.MULTILINE)
_MAIN = re.compile(r"\bmain\s*\(")
MAX_FILES = 200


def read_program(
    tree: Tree, path: Path, read: Callable[[Path], str], *, with_needed: bool = True
) -> Program:
    """`read` gives the text of each file. `with_needed` adds the headers and modules beside it."""
    folder = path if os.path.isdir(path) else path.parent
    paths = _sources(tree, path) if os.path.isdir(path) else [path]
    lang = _language(paths)
    texts = {source.relative_to(folder).as_posix(): read(source) for source in paths}
    main = _main(texts, lang)
    if not texts[main].strip():
        raise Unusable("it is empty")
    if with_needed:
        _add_needed(texts, lang, folder, read)
    if lang == PYTHON and any(map(languages.is_python_2, texts.values())):
        raise Unusable("it is in Python 2")
    code = texts.pop(main)
    return Program(code, lang, tuple(sorted((encodable(n), text) for n, text in texts.items())))


def _sources(tree: Tree, folder: Path) -> list[Path]:
    if os.path.isfile(folder / "build") or os.path.isfile(folder / "run"):
        raise Unusable("it has its own build or run script")
    files = tree.files(folder)
    sources = [path for path in files if languages.label(path) or languages.other_language(path)]
    if not sources:
        raise Unusable("it holds no source file in a known language")
    return sources


def _language(sources: list[Path]) -> str:
    labels = set()
    for path in sources:
        if label := languages.label(path):
            labels.add(label)
        else:
            raise Unusable(f"it is in {languages.other_language(path) or 'an unknown language'}")
    if len(labels) > 1:
        raise Unusable(f"it mixes {' and '.join(sorted(labels))}")
    return labels.pop()


def _main(texts: dict[str, str], lang: str) -> str:
    if len(texts) == 1:
        return next(iter(texts))
    needed = {name for user, text in texts.items() for name in _needs(user, text, lang)}
    roots = [name for name in texts if name not in needed]
    if lang == PYTHON:
        named = sorted(name for name in texts if name in ("__main__.py", "main.py"))
        roots = named[:1] or [name for name in roots if "/" not in name]
    else:
        roots = [name for name in roots if _MAIN.search(texts[name])]
    if len(roots) != 1:
        raise Unusable("it has several source files, and no one of them is clearly the main one")
    return roots[0]


def _add_needed(
    texts: dict[str, str], lang: str, folder: Path, read: Callable[[Path], str]
) -> None:
    """Add the headers and modules that lie beside the sources, and those that they need."""
    queue = list(texts)
    for user in queue:
        for name in _needs(user, texts[user], lang):
            if name in texts or posixpath.isabs(name) or not os.path.lexists(folder / name):
                continue
            if name.startswith("../"):
                raise Unusable(f"it includes {name}, which is outside its own folder")
            if not os.path.isdir(folder / name):
                texts[name] = read(folder / name)
                queue.append(name)
        if len(texts) > MAX_FILES:
            raise Unusable(f"it has over {MAX_FILES} files")


def _needs(user: str, text: str, lang: str) -> Iterator[str]:
    """The files that a source would use if they were there, relative to the program's folder."""
    names = []
    if lang in (C, CPP):
        # A compiled `a.cpp` named `map` or `random` is not the standard header.
        names = [name for name in INCLUDE.findall(text) if "." in name]
    elif lang == PYTHON:
        modules = " ".join(" ".join(found) for found in _IMPORT.findall(text))
        names = [f"{module}.py" for module in re.findall(r"\w+", modules)]
    for name in names:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(user), name))
        if path != user:
            yield path
