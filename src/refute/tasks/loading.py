"""Finding the source that a name stands for, and loading a selection of its tasks."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from pkgutil import resolve_name

from refute.core.errors import InputError
from refute.core.settings import Machine
from refute.tasks.dates import read_day, task_day
from refute.tasks.selection import Listing, Selection, select
from refute.tasks.source import SOURCES, Request, usage
from refute.tasks.task_set import Skipped, TaskSet

__all__ = ["DEFAULT_SOURCE", "Selection", "load", "load_tasks"]

DEFAULT_SOURCE = "bethgelab/REFUTE"


def load_tasks(
    source: str | os.PathLike[str] = DEFAULT_SOURCE,
    *,
    only: Iterable[str] | None = None,
    limit: int | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
) -> TaskSet:
    """Load tasks as a read-only mapping from `problem_id` to Task.

    `source` is `"starter"`, a .jsonl, .json or .parquet file, a folder or .zip of problem
    packages, the .toml mapping of a dump, or a Hub data set as `owner/name[@revision]`. `only`
    keeps the named tasks or problems, `since` and `until` those dated within that range, and
    `limit` the first so many.

    Raises InputError for a bad source or selection, and MachineError if the machine or the Hub
    stops the loading.
    """
    return load(source, Selection(only, limit, since, until))


def load(
    source: str | os.PathLike[str],
    selection: Selection,
    *,
    machine: Machine = Machine(),  # noqa: B008 (it is frozen)
    wanted: Collection[str] | None = None,
    on_progress: Callable[[str], None] | None = None,
    skip_broken: bool = False,
) -> TaskSet:
    """As `load_tasks`. Tasks outside `wanted` may be left out, where that saves work.

    With `skip_broken`, a broken row of a task file is skipped as a broken package is.
    """
    if not isinstance(source, str | os.PathLike) or not (name := os.fspath(source)).strip():
        raise InputError(f"{source!r} is not a source of tasks; {usage()}")
    path, is_path = Path(os.path.expanduser(name)), not isinstance(source, str)
    request = Request(name, path, is_path, machine, on_progress or (lambda _: None), skip_broken)
    kind = next((kind for kind in map(resolve_name, SOURCES) if kind.accepts(request)), None)
    if kind is None:
        raise InputError(f"{name}: no such file or folder; {usage()}")
    listing = kind.list_tasks(request)
    if skip_broken and (selection.since or selection.until):
        listing = _without_bad_dates(listing)
    return replace(select(listing, selection, wanted), paths=tuple(listing.paths or [path]))


def _without_bad_dates(listing: Listing) -> Listing:
    tasks, skipped = [], list(listing.skipped)
    for task in listing.tasks:
        try:
            read_day(task.row.get("date"), '"date"')
            tasks.append(task)
        except InputError as error:
            skipped.append(Skipped(task.problem_id, str(error)))
    # If no date can be read at all, keep the tasks, so that `select` reports the first bad one.
    return replace(listing, tasks=tasks, skipped=skipped) if any(map(task_day, tasks)) else listing
