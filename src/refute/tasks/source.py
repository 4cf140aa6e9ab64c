"""What a source of tasks is, and the list of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from refute.core.settings import Machine
from refute.tasks.selection import Listing

# The first that accepts a name loads it. They are imported in turn, and only as far as needed.
SOURCES = [
    "refute.tasks.sources.starter:SOURCE",
    "refute.tasks.sources.packages.listing:SOURCE",
    "refute.tasks.sources.dumps.listing:SOURCE",
    "refute.tasks.sources.files.listing:SOURCE",  # accepts any other path that exists
    "refute.tasks.sources.hub.listing:SOURCE",
]


@dataclass(frozen=True)
class Request:
    """What the user asked to load: `name` as given, and `path` with any `~` expanded."""

    name: str
    path: Path
    # A Path object always means a file or a folder, even Path("starter").
    is_path: bool
    machine: Machine
    on_progress: Callable[[str], None]
    skip_broken: bool


@dataclass(frozen=True)
class TaskSource:
    """One kind of value for --tasks. `description` completes "--tasks takes ..." in errors."""

    description: str
    accepts: Callable[[Request], bool]
    list_tasks: Callable[[Request], Listing]


def usage() -> str:
    *others, last = (resolve_name(entry).description for entry in SOURCES)
    return f"--tasks takes {', '.join(others)}, or {last}"
