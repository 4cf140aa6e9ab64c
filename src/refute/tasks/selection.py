"""Choosing some of a source's tasks: by name, then by date, then the first few."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.tasks import dates
from refute.tasks.names import Names
from refute.tasks.task_set import Skipped, TaskSet


@dataclass(frozen=True, init=False)
class Selection:
    """None means no restriction. Both dates are included, and may be given as text."""

    only: tuple[str, ...] | None
    limit: int | None
    since: date | None
    until: date | None

    def __init__(
        self,
        only: Iterable[str] | None = None,
        limit: int | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
    ) -> None:
        if limit is not None and (type(limit) is not int or limit < 1):
            raise InputError(f"limit must be a whole number above 0, not {limit!r}")
        first = None if since is None else dates.bound(since, "since", last=False)
        last = None if until is None else dates.bound(until, "until", last=True)
        if first and last and first > last:
            raise InputError(f"since ({first}) is later than until ({last})")
        if isinstance(only, str | int):
            only = [only]
        object.__setattr__(self, "only", None if only is None else tuple(map(str, only)))
        object.__setattr__(self, "limit", limit)
        object.__setattr__(self, "since", first)
        object.__setattr__(self, "until", last)

    @property
    def is_everything(self) -> bool:
        return self == Selection()


@dataclass(frozen=True)
class Listing:
    """What a source holds. With `finish`, the tasks are drafts that still need costly work."""

    source: str
    tasks: Sequence[Task]
    revision: str | None = None
    skipped: Sequence[Skipped] = ()
    finish: Callable[[Sequence[Task]], Sequence[Task | Skipped]] | None = None
    # Where the tasks were read, if not only at the path that the user named.
    paths: Sequence[Path] = ()


def select(
    listing: Listing, selection: Selection, wanted: Collection[str] | None = None
) -> TaskSet:
    """Apply the selection, finishing no more drafts than it and `wanted` need."""
    everything = TaskSet(listing.tasks, listing.source, skipped=tuple(listing.skipped))
    named = {name: _named(everything, name) for name in selection.only or ()}
    tasks = list(listing.tasks)
    if selection.only is not None:
        chosen = set().union(*named.values())
        tasks = [task for task in tasks if task.problem_id in chosen]
    if selection.since or selection.until:
        with fields.inside(listing.source):
            tasks = _in_range(tasks, listing.tasks, selection)

    needed = tasks
    if listing.finish and wanted is not None:
        ids = {everything[name].problem_id for name in wanted if name in everything}
        needed = _needed(tasks, ids, selection.limit)
    done, failed = _finish(listing, needed, selection.limit)

    settled = {task.problem_id for task in done} | {entry.name for entry in failed}
    unsettled = frozenset(task.problem_id for task in tasks) - settled
    unwanted = frozenset() if len(done) == selection.limit else unsettled
    deselected = frozenset(everything) - settled - unwanted
    skipped = tuple(sorted([*listing.skipped, *failed], key=lambda entry: entry.name))
    result = TaskSet(done, listing.source, listing.revision, skipped, deselected, unwanted)
    for name, ids in named.items():
        if ids <= {entry.name for entry in failed}:
            raise InputError(result.why_missing(name))
    return result


def _named(tasks: TaskSet, name: str) -> set[str]:
    """The ids that `name` stands for: one task, or all the tasks of a problem."""
    if name in tasks:
        return {tasks[name].problem_id}
    problems = {key: task.row.get("problem") for key, task in tasks.items()}
    # A shell's completion puts a slash after a folder's name.
    problem = Names(p for p in problems.values() if isinstance(p, str)).find(name.rstrip("/"))
    if problem is None:
        raise InputError(tasks.why_missing(name.rstrip("/")))
    return {key for key in problems if problems[key] == problem}


def _in_range(tasks: list[Task], everything: Sequence[Task], selection: Selection) -> list[Task]:
    if not any(dates.task_day(task) for task in everything):
        raise InputError('no task has a "date" column, so --since and --until cannot be used')
    first, last = selection.since or date.min, selection.until or date.max
    return [task for task in tasks if (day := dates.task_day(task)) and first <= day <= last]


def _needed(tasks: list[Task], wanted: set[str], limit: int | None) -> list[Task]:
    if limit is None or limit >= len(tasks):
        return [task for task in tasks if task.problem_id in wanted]
    # Whether a task is within the limit depends on how many of those before it can be finished.
    places = [place for place, task in enumerate(tasks, 1) if task.problem_id in wanted]
    return tasks[: max(places, default=0)]


def _finish(
    listing: Listing, drafts: list[Task], limit: int | None
) -> tuple[list[Task], list[Skipped]]:
    if listing.finish is None:
        return drafts[:limit], []
    done: list[Task] = []
    failed: list[Skipped] = []
    while drafts and (room := len(drafts) if limit is None else limit - len(done)):
        results, drafts = listing.finish(drafts[:room]), drafts[room:]
        done += [result for result in results if isinstance(result, Task)]
        failed += [result for result in results if isinstance(result, Skipped)]
    return done, failed
