"""The tasks that were loaded from one source, and what became of the others."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from refute.core.digest import digest
from refute.core.task import Task
from refute.tasks.names import Names

# Stored results hold the digest, so it must never change for an existing task. These are the
# fields that it has always covered, each with the name under which it is hashed.
_DIGEST_NAMES = {"other_correct": "witnesses"} | {
    name: name
    for name in (
        *("problem_id", "target", "reference", "validators", "validator_flags", "examples"),
        *("checker", "custom_checker", "several_answers", "time_limit_ms", "memory_limit_mb"),
        *("statement", "input_format", "output_format", "note"),
    )
}


@dataclass(frozen=True)
class Skipped:
    """A solution or a whole package that cannot be a task."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class TaskSet(Mapping[str, Task]):
    """Tasks by id, in the source's order. A lookup tolerates other case and numeric ids."""

    _listed: Sequence[Task]
    source: str
    revision: str | None = None  # The commit, for a data set from the Hub.
    skipped: tuple[Skipped, ...] = ()
    # The ids that the selection left out, and those within it that the caller had no use for.
    _deselected: frozenset[str] = frozenset()
    _unwanted: frozenset[str] = frozenset()
    paths: tuple[Path, ...] = ()  # The files and folders that hold the tasks.

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        return {task.problem_id: task for task in self._listed}

    @cached_property
    def _names(self) -> Names:
        """All of the source's names, so that leaving `a` out never makes it mean `A`."""
        left_out = *sorted(self._deselected), *sorted(self._unwanted)
        return Names([*self._tasks, *left_out, *(entry.name for entry in self.skipped)])

    @cached_property
    def digest(self) -> str:
        """A hash of the tasks, the same for any order, file format and unknown columns."""
        return digest(sorted(_task_digest(task) for task in self._tasks.values()))

    def describe(self) -> dict[str, object]:
        """What a journal records of the set. `available` counts the tasks left out too."""
        is_path = self.source != "starter" and os.path.exists(self.source)
        return {
            "source": os.path.abspath(self.source) if is_path else self.source,
            "revision": self.revision,
            "digest": self.digest,
            "count": len(self),
            "available": len(self) + len(self._deselected) + len(self._unwanted),
        }

    def deselected(self, problem_id: object) -> bool:
        """Does the source have this id, though the selection left it out?"""
        return self._names.find(problem_id) in self._deselected

    def why_missing(self, problem_id: object) -> str:
        """Why an id is not in the set, or else the closest ids, as a sentence for the user."""
        name = self._names.find(problem_id)
        if name in self._deselected:
            return f"{name} is in {self.source}, but not in the selection"
        given = str(problem_id).strip().casefold()
        reasons = dict.fromkeys(
            entry.reason
            for entry in self.skipped
            if entry.name == name or entry.name.casefold().rpartition("/")[0] == given
        )
        if reasons:
            return f"{name or problem_id} was skipped: {'; '.join(reasons)}"
        near = self._names.near(problem_id)
        hint = f"; did you mean {' or '.join(near)}?" if near else ""
        return f"{self.source} has no task {str(problem_id)[:200]!r}{hint}"

    def __getitem__(self, problem_id: str | int) -> Task:
        name = self._names.find(problem_id)
        if name is None or name not in self._tasks:
            raise KeyError(problem_id)
        return self._tasks[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tasks)

    def __len__(self) -> int:
        return len(self._tasks)

    def __repr__(self) -> str:
        return f"<TaskSet of {len(self)} from {self.source!r}, {len(self.skipped)} skipped>"


def _task_digest(task: Task) -> str:
    """A field that is added to Task later counts only where it is set."""
    values = {field.name: getattr(task, field.name) for field in fields(task) if field.compare}
    hashed = (name for name, value in values.items() if name in _DIGEST_NAMES or value)
    return digest({_DIGEST_NAMES.get(name, name): values[name] for name in hashed})
