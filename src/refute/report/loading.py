"""Loads runs: their results, their journals, and their tasks as far as those can be found."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path

from refute.core.errors import InputError, RefuteError
from refute.core.task import Task
from refute.report.origin import HUNT, Origin, places, read_origin
from refute.report.results import read_results
from refute.report.run import Run
from refute.tasks import Selection, TaskSet
from refute.tasks.loading import load
from refute.tasks.selection import Listing, select


def load_runs(
    paths: Sequence[Path],
    source: str | None = None,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
    names: Sequence[str] = (),
    on_progress: Callable[[str], None] | None = None,
) -> list[Run]:
    """A `source` that cannot be loaded is an error. One that only a journal names is a note."""
    if names and len(names) != len(paths):
        raise InputError(f"give --name once for each results file: {len(paths)}, not {len(names)}")
    files = [read_results(path) for path in paths]
    journals = [read_origin(path) for path in paths]
    wanted = {name for results, _ in files for name in results}

    @cache  # many runs may name one source
    def try_load(source: str) -> TaskSet | RefuteError:
        try:
            return load(source, Selection(), wanted=wanted, on_progress=on_progress)
        except RefuteError as error:
            return error

    given = None if source is None else try_load(source)
    if isinstance(given, RefuteError):
        raise given
    labels = _numbered(names or _default_names(paths, [origin for origin, _ in journals]))
    runs = []
    for label, path, file, journal in zip(labels, paths, files, journals, strict=True):
        (results, notes), (origin, more) = file, journal
        notes += more
        tasks = _tasks_named_by(origin, path, try_load, notes) if given is None else given
        notes += _coverage_notes(results, origin, tasks)
        if not selection.is_everything:
            before, chosen = len(results), _selected(path, results, tasks, selection)
            results = {name: verdicts for name, verdicts in results.items() if name in chosen}
            notes.append(f"The selection keeps {len(results):,} of its {before:,} tasks.")
        known = {name: tasks[name] for name in results if tasks and name in tasks}
        used = origin.task_source if tasks is None else tasks.source
        runs.append(Run(label, path, origin, results, used, known, tuple(notes)))
    return runs


def _tasks_named_by(
    origin: Origin, path: Path, try_load: Callable[[str], TaskSet | RefuteError], notes: list[str]
) -> TaskSet | None:
    """The tasks that a run's journal names. If they cannot be loaded, `notes` gets why."""
    source = origin.task_source
    if os.path.isabs(source):
        candidates = [os.path.abspath(place) for place in places(source, path)]
    elif origin.task_revision:
        candidates = [f"{source.partition('@')[0]}@{origin.task_revision}"]
    else:
        candidates = [source] if source else []
    why = f" ({source} is gone)" if source else ""
    for found in map(try_load, candidates):
        if isinstance(found, TaskSet):
            return found
        why = f" ({found})"
    notes.append(f"Its tasks are not at hand{why}. Pass --tasks for statements and analyses.")
    return None


def _coverage_notes(names: Collection[str], origin: Origin, tasks: TaskSet | None) -> list[str]:
    notes = []
    available = origin.tasks_available
    covered = len(names)
    if tasks is not None:
        known = [tasks[name] for name in names if name in tasks]
        available = available or int(str(tasks.describe()["available"]))
        covered = len(known) or covered
        if absent := len(names) - len(known):
            notes.append(f"{tasks.source} lacks {absent:,} of its {len(names):,} tasks.")
        elif origin.task_digest:
            # The digest is of the tasks that were loaded for judging: these, or the whole set.
            alike = [s for s in (tasks, TaskSet(known, "")) if len(s) == origin.task_count]
            if alike and all(each.digest != origin.task_digest for each in alike):
                notes.append(f"The tasks in {tasks.source} differ from those that were judged.")
    if names and available and covered < available:
        notes.append(f"It covers only {covered:,} of the {available:,} tasks in its task set.")
    return notes


def _selected(
    path: Path, names: Collection[str], tasks: TaskSet | None, selection: Selection
) -> TaskSet:
    if tasks is not None:
        return select(Listing(tasks.source, list(tasks.values())), selection)
    if selection.since or selection.until:
        raise InputError(f"{path}: --since and --until need the tasks' dates; pass --tasks")
    bare = [Task(n, None, None, (), row={"problem": n.rpartition("/")[0] or n}) for n in names]
    return select(Listing(str(path), bare), selection)


def _default_names(paths: Sequence[Path], origins: Sequence[Origin]) -> list[str]:
    """The model and method, or else the file. The path is added only where it is needed."""
    models = [o.model if o.model in ("", HUNT) else f"{o.model} {o.method}" for o in origins]
    short = [model or path.stem for model, path in zip(models, paths, strict=True)]
    return [
        name if short.count(name) == 1 else f"{model} ({path})" if model else str(path)
        for name, model, path in zip(short, models, paths, strict=True)
    ]


def _numbered(names: Sequence[str]) -> list[str]:
    """Repeated names become `name (2)`, `name (3)` and so on."""
    labels: list[str] = []
    for name in (each.encode(errors="replace").decode() for each in names):
        choices = chain([name], (f"{name} ({number})" for number in count(2)))
        labels.append(next(label for label in choices if label not in labels))
    return labels
