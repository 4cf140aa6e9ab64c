"""Finding the problem packages in a folder, and giving each a name."""

import os
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from refute.core.errors import InputError
from refute.storage.text import encodable
from refute.tasks.sources.packages.formats import format_of, formats
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_DEPTH, Tree, Unusable
from refute.tasks.task_set import Skipped

# Contests copy in their tools, and those bring sample packages in folders with such names.
_VENDORED = frozenset(
    {"example", "examples", "skel", "skeleton", "template", "templates", "third_party", "vendor"}
)
# A mistake such as `--tasks /` should end soon. Packages themselves are not searched.
_MAX_FOLDERS = 20_000


@dataclass(frozen=True)
class Found:
    """The folder of each package, and the path of each archive, by name."""

    tree: Tree
    packages: dict[str, Path]
    skipped: tuple[Skipped, ...] = ()
    archives: dict[str, Path] = field(default_factory=dict)

    def readers(self) -> dict[str, Reader]:
        folders = self.packages.items()
        return {name: kind(path, self.tree) for name, path in folders if (kind := format_of(path))}


def discover(folder: Path, *, own_checkout: bool = False) -> Found:
    """The packages at or below `folder`, each named for its own folder, and the archives.

    With `own_checkout`, the links of a lone package may lead to the contest around it.
    """
    root = Path(os.path.realpath(folder))
    if format_of(root):
        return Found(Tree(_surroundings(root) if own_checkout else root), {_name(root.name): root})
    tree = Tree(root)
    paths, archives, skipped = _search(tree, folder)
    if not paths and not archives:
        detail = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        marks = " or ".join(dict.fromkeys(reader.SETTINGS_FILE for reader in formats()))
        raise InputError(
            f"{folder}: no problem packages here: no folder within {MAX_DEPTH} levels has a "
            f"{marks}{detail}. For a task file, give the file's own path"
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


def _search(tree: Tree, given: Path) -> tuple[list[Path], list[Path], list[Skipped]]:
    found, archives, skipped = [], [], []
    queue, seen = deque([Path()]), {tree.boundary}
    while queue:
        place = queue.popleft()
        if format_of(tree.boundary / place):
            found.append(place)
            continue
        try:
            entries = tree.entries(tree.boundary / place) if len(place.parts) < MAX_DEPTH else []
        except Unusable as error:
            skipped.append(Skipped(_name(place.as_posix()), str(error)))
            continue
        for entry in entries:
            is_folder = os.path.isdir(entry)
            # macOS adds a folder to its archives, which repeats the name of every other one.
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
            advice = "give one nearer the packages"
            raise InputError(f"{given}: over {_MAX_FOLDERS:,} folders; {advice}")
    return found, archives, skipped


def _vendor_folder(root: Path, path: Path) -> str | None:
    if (reader := format_of(root / path)) and path.parent.name in reader.FIXTURE_FOLDERS:
        return path.parent.name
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
            or (entry != package and format_of(entry))
            for entry in parent.iterdir()
        ):
            return parent
    return package
