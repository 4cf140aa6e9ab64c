"""Loads runs: their results, their journals, and their tasks as far as those can be found."""

import os
from collections.abc import Callable, Collection, Sequence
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
    sources = _TaskSources({name for results, _ in files for name in results}, on_progress)
    given = None if source is None else sources.load(source)
    labels = _numbered(names or _default_names(paths, [origin for origin, _ in journals]))
    runs = []
    for label, path, (results, notes), (origin, more) in zip(
        labels, paths, files, journals, strict=True
    ):
        notes += more
        tasks = sources.named_by(origin, path, notes) if given is None else given
        notes += _coverage_notes(results, origin, tasks)
        if not selection.is_everything:
            before, chosen = len(results), _selected(path, results, tasks, selection)
            results = {name: verdicts for name, verdicts in results.items() if name in chosen}
            notes.append(f"The selection keeps {len(results):,} of its {before:,} tasks.")
        known = {name: tasks[name] for name in results if tasks and name in tasks}
        used = origin.task_source if tasks is None else tasks.source
        runs.append(Run(label, path, origin, results, used, known, tuple(notes)))
    return runs


class _TaskSources:
    """Loads each task source once, however many runs name it."""

    def __init__(self, wanted: Collection[str], on_progress: Callable[[str], None] | None) -> None:
        self._wanted, self._on_progress = wanted, on_progress
        self._tried: dict[str, TaskSet | RefuteError] = {}

    def load(self, source: str) -> TaskSet:
        if source not in self._tried:
            try:
                self._tried[source] = load(
                    source, Selection(), wanted=self._wanted, on_progress=self._on_progress
                )
            except RefuteError as error:
                self._tried[source] = error
        if isinstance(found := self._tried[source], RefuteError):
            raise found
        return found

    def named_by(self, origin: Origin, results: Path, notes: list[str]) -> TaskSet | None:
        """The tasks that a run's journal names. If they cannot be loaded, `notes` gets why."""
        source = origin.task_source
        if os.path.isabs(source):
            candidates = [os.path.abspath(path) for path in places(source, results)]
        elif origin.task_revision:
            candidates = [f"{source.partition('@')[0]}@{origin.task_revision}"]
        else:
            candidates = [source] if source else []
        why = f" ({source} is gone)" if source else ""
        for candidate in candidates:
            try:
                return self.load(candidate)
            except RefuteError as error:
                why = f" ({error})"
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
