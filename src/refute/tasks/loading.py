"""Telling what kind of source a name is, and loading its tasks."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from refute.core.errors import InputError, RefuteError
from refute.core.settings import Machine
from refute.storage.records import open_input, read_records
from refute.tasks.dates import read_day, task_day
from refute.tasks.rows import parse_tasks
from refute.tasks.selection import Listing, Selection, select
from refute.tasks.sources.files import parquet
from refute.tasks.sources.files.row_stream import stream_rows
from refute.tasks.sources.files.writer import EXTENSIONS
from refute.tasks.sources.hub import download as hub
from refute.tasks.task_set import Skipped, TaskSet

__all__ = ["DEFAULT_SOURCE", "Selection", "load", "load_tasks"]

DEFAULT_SOURCE = "bethgelab/REFUTE"

_SOURCES = (
    "--tasks takes `starter`, a .jsonl, .json or .parquet file, a folder or .zip of problem "
    "packages, the .toml mapping of a dump, or a Hub data set as owner/name"
)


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
    listing = _list(source, machine, on_progress or (lambda _: None), skip_broken)
    if skip_broken and (selection.since or selection.until):
        listing = _without_bad_dates(listing)
    return select(listing, selection, wanted)


def _without_bad_dates(listing: Listing) -> Listing:
    tasks, skipped = [], list(listing.skipped)
    for task in listing.tasks:
        try:
            read_day(task.row.get("date"), '"date"')
            tasks.append(task)
        except InputError as error:
            skipped.append(Skipped(task.problem_id, str(error)))
    # If no date can be read, the selection names the first.
    return replace(listing, tasks=tasks, skipped=skipped) if any(map(task_day, tasks)) else listing


def _list(
    source: str | os.PathLike[str],
    machine: Machine,
    on_progress: Callable[[str], None],
    skip_broken: bool,
) -> Listing:
    if not isinstance(source, str | os.PathLike) or not os.fspath(source).strip():
        raise InputError(f"{source!r} is not a source of tasks; {_SOURCES}")
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))
    if source == "starter":
        from refute.tasks.sources.starter import starter_rows

        rows = ((f"starter, row {n}", row) for n, row in enumerate(starter_rows(), 1))
        return Listing(name, parse_tasks(rows, name))
    if os.path.isdir(path) or (path.suffix.lower() == ".zip" and os.path.exists(path)):
        from refute.tasks.sources.packages.listing import list_packages

        return list_packages(path, machine=machine, on_progress=on_progress)
    if path.suffix.lower() == ".toml":
        from refute.tasks.sources.dumps.listing import list_dump
        from refute.tasks.sources.dumps.mapping import read_mapping

        return list_dump(name, read_mapping(name), on_progress)
    if os.path.lexists(path) or path.suffix.lower() in (*EXTENSIONS, ".zip"):
        skipped: list[Skipped] = []
        by_lines = skip_broken and path.suffix.lower() == ".jsonl"
        records = stream_rows(path, None) if by_lines else file_rows(path)
        tasks = parse_tasks(records, name, skipped if skip_broken else None)
        return Listing(name, tasks, skipped=skipped)
    if isinstance(source, str) and (match := hub.NAME.fullmatch(source)):
        return _list_hub(source, match[1], match[2] or "main", on_progress)
    raise InputError(f"{name}: no such file or folder; {_SOURCES}")


def file_rows(path: Path) -> Iterator[tuple[str, object]]:
    is_parquet = path.suffix.lower() == ".parquet"
    if not is_parquet and os.path.isfile(path):  # A pipe can be read only once.
        with open_input(path) as file:
            is_parquet = file.read(4) == parquet.SIGNATURE
    return parquet.read_rows(path, str(path)) if is_parquet else read_records(path)


def _list_hub(source: str, repo: str, revision: str, on_progress: Callable[[str], None]) -> Listing:
    try:
        snapshot = hub.fetch(repo, revision, on_progress)
    except RefuteError as error:
        opening = f"cannot load the data set {source}"
        if repo != DEFAULT_SOURCE:
            opening = f"{source} is no file or folder here, so it was taken for a Hub data set"
        raise type(error)(f"{opening}: {error}. {_SOURCES}.") from None
    rows = (
        row for name, path in snapshot.files for row in parquet.read_rows(path, f"{source}, {name}")
    )
    return Listing(source, parse_tasks(rows, source), snapshot.commit)
