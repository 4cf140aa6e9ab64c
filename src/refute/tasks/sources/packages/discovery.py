"""Finding the problem packages in a folder, and giving each a name."""

import os
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from refute.core.errors import InputError
from refute.storage.text import encodable
from refute.tasks.sources.packages.tree import MAX_DEPTH, Tree, Unusable
from refute.tasks.task_set import Skipped

# Contests copy in their tools, and those bring sample packages in folders with such names.
_VENDORED = frozenset(
    {"example", "examples", "skel", "skeleton", "template", "templates", "third_party", "vendor"}
)
# A slip such as `--tasks /` should end soon. Packages themselves are not searched.
_MAX_FOLDERS = 20_000


class Format(Enum):
    KATTIS = auto()
    POLYGON = auto()
    LIBRARY_CHECKER = auto()


@dataclass(frozen=True)
class Found:
    tree: Tree
    packages: dict[str, Path]
    skipped: tuple[Skipped, ...] = ()
    archives: dict[str, Path] = field(default_factory=dict)


def discover(folder: Path, *, own_checkout: bool = False) -> Found:
    """The packages at or below `folder`, each named for its own folder, and the archives.

    With `own_checkout`, the links of a lone package may lead to the contest around it.
    """
    root = Path(os.path.realpath(folder))
    if is_package(root):
        return Found(Tree(_surroundings(root) if own_checkout else root), {_name(root.name): root})
    tree = Tree(root)
    paths, archives, skipped = _search(tree, folder)
    if not paths and not archives:
        detail = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        raise InputError(
            f"{folder}: no problem packages here: no folder within {MAX_DEPTH} levels has a "
            f"problem.yaml, a problem.xml or an info.toml{detail}. "
            "For a task file, give the file's own path"
        )
    own = [path for path in paths if not _vendor_folder(root, path)] or paths
    for path in sorted(set(paths) - set(own)):
        reason = f"it lies in a folder named {_vendor_folder(root, path)}; give that to load it"
        skipped.append(Skipped(_name(path.as_posix()), reason))
    # Two contests may each have a problem `a`.
    uses = Counter(_name(path.name) for path in own)
    named = {_name(p.name if uses[_name(p.name)] == 1 else p.as_posix()): root / p for p in own}
    zipped = {_name(path.as_posix()): root / path for path in archives}
    return Found(tree, dict(sorted(named.items())), tuple(skipped), zipped)


def format_of(folder: Path) -> Format | None:
    def has(*names: str) -> bool:
        return all(os.path.lexists(folder / name) for name in names)

    if has("problem.yaml"):
        return Format.KATTIS
    if has("problem.xml"):
        return Format.POLYGON
    if has("info.toml", "sol") or has("info.toml", "task.md"):
        return Format.LIBRARY_CHECKER
    # The oldest packages have no problem.yaml.
    return Format.KATTIS if has("submissions", "data") else None


def is_package(folder: Path) -> bool:
    return format_of(folder) is not None


def _search(tree: Tree, given: Path) -> tuple[list[Path], list[Path], list[Skipped]]:
    found, archives, skipped = [], [], []
    queue, seen = deque([Path()]), {tree.boundary}
    while queue:
        place = queue.popleft()
        if is_package(tree.boundary / place):
            found.append(place)
            continue
        try:
            entries = tree.entries(tree.boundary / place) if len(place.parts) < MAX_DEPTH else []
        except Unusable as error:
            skipped.append(Skipped(_name(place.as_posix()), str(error)))
            continue
        for entry in entries:
            is_folder = os.path.isdir(entry)
            # macOS adds a folder to its archives, with a shadow of every other one.
            if entry.name == "__MACOSX" or not (is_folder or entry.suffix.lower() == ".zip"):
                continue
            if not tree.holds(entry):
                reason = "it is a link that leads outside the folder that was given"
                skipped.append(Skipped(_name((place / entry.name).as_posix()), reason))
            elif not is_folder:
                archives.append(place / entry.name)
            elif (real := Path(os.path.realpath(entry))) not in seen:
                seen.add(real)
                queue.append(real.relative_to(tree.boundary))
        if len(seen) > _MAX_FOLDERS:
            raise InputError(
                f"{given}: over {_MAX_FOLDERS:,} folders; give one nearer the packages"
            )
    return found, archives, skipped


def _vendor_folder(root: Path, path: Path) -> str | None:
    # Library Checker tests its own tools on broken problems.
    if path.parent.name == "test" and format_of(root / path) is Format.LIBRARY_CHECKER:
        return "test"
    return next((part for part in path.parts[:-1] if part.lower() in _VENDORED), None)


def _name(text: str) -> str:
    return encodable(text).strip()


def _surroundings(package: Path) -> Path:
    """How far the links of a lone package may lead: its checkout, or else its contest."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    # People keep their dot files in git, which does not make their home a contest.
    above = [folder for folder in (package, *package.parents) if not home.is_relative_to(folder)]
    for folder in above:
        if os.path.exists(folder / ".git"):
            return folder
    parent = package.parent
    with suppress(OSError):
        if parent in above and any(
            entry.name in ("contest.yaml", "problems.yaml")
            or (entry != package and is_package(entry))
            for entry in parent.iterdir()
        ):
            return parent
    return package
