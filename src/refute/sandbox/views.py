"""Which parts of the file system a compiler, an interpreter or a program may read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from refute.storage.cache import cache_folder

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/nix/store")


def readable_paths(needed: Iterable[Path]) -> list[str]:
    """What is needed and the shared libraries, but never refute's own files or the user's."""
    extra = [Path(path) for path in os.environ.get("REFUTE_SANDBOX_READ", "").split(":") if path]
    wanted = {
        path.absolute() for path in [*map(Path, _LIBRARIES), *needed, *extra] if path.exists()
    }
    outermost = [path for path in sorted(wanted) if wanted.isdisjoint(path.parents)]
    # The package holds the starter tasks' references, and may be installed among the libraries.
    hidden = [Path(__file__).resolve().parents[1], cache_folder().resolve(), Path.cwd().resolve()]
    if any(path.resolve().is_relative_to(hidden[-1]) for path in outermost):
        hidden.pop()  # the working folder is the home of a tool, or the root
    return [str(part) for path in outermost for part in _without(path, hidden)]


def _without(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only grant, so a folder with a hidden part is granted child by child."""
    real = path.resolve()
    if any(real.is_relative_to(secret) for secret in hidden):
        return
    if not any(secret.is_relative_to(real) for secret in hidden):
        yield path
        return
    for child in sorted(path.iterdir()):
        if child.exists() and "\n" not in child.name:
            yield from _without(child, hidden)
