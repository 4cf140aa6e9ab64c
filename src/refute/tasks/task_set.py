"""The tasks that were loaded from one source, and what became of the others."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property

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


@dataclass(frozen=True)
class Broken:
    """A placeholder for a row that cannot be read."""

    reason: str


class TaskSet(Mapping[str, Task]):
    """Tasks by id, in the source's order. A lookup tolerates other case and numeric ids."""

    def __init__(
        self,
        tasks: Iterable[Task],
        source: str,
        revision: str | None = None,
        skipped: Iterable[Skipped] = (),
        deselected: Iterable[str] = (),
        unwanted: Iterable[str] = (),
    ) -> None:
        self._tasks = {task.problem_id: task for task in tasks}
        self._source = source
        self._revision = revision
        self._skipped = tuple(skipped)
        self._deselected = frozenset(deselected)
        unwanted = tuple(unwanted)
        self._unwanted = len(unwanted)
        # All of the source's names take part, so that leaving `a` out never makes it mean `A`.
        skipped_names = (entry.name for entry in self._skipped)
        self._names = Names([*self._tasks, *sorted(self._deselected), *unwanted, *skipped_names])

    @property
    def source(self) -> str:
        return self._source

    @property
    def revision(self) -> str | None:
        """The commit, for a data set from the Hub."""
        return self._revision

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self._skipped

    @cached_property
    def digest(self) -> str:
        """A hash of the tasks, the same for any order, file format and unknown columns."""
        return digest(sorted(_task_digest(task) for task in self._tasks.values()))

    def describe(self) -> dict[str, object]:
        """What a journal records of the set. `available` counts the tasks left out too."""
        is_path = self._source != "starter" and os.path.exists(self._source)
        return {
            "source": os.path.abspath(self._source) if is_path else self._source,
            "revision": self._revision,
            "digest": self.digest,
            "count": len(self),
            "available": len(self) + len(self._deselected) + self._unwanted,
        }

    def deselected(self, problem_id: object) -> bool:
        """Does the source have this id, though the selection left it out?"""
        return self._names.find(problem_id) in self._deselected

    def why_missing(self, problem_id: object) -> str:
        """Why an id is not in the set, or else the closest ids, as a sentence for the user."""
        name = self._names.find(problem_id)
        if name in self._deselected:
            return f"{name} is in {self._source}, but not in the selection"
        given = str(problem_id).strip().casefold()
        reasons = dict.fromkeys(
            entry.reason
            for entry in self._skipped
            if entry.name == name or entry.name.casefold().rpartition("/")[0] == given
        )
        if reasons:
            return f"{name or problem_id} was skipped: {'; '.join(reasons)}"
        near = self._names.near(problem_id)
        hint = f"; did you mean {' or '.join(near)}?" if near else ""
        return f"{self._source} has no task {str(problem_id)[:200]!r}{hint}"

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
        return f"<TaskSet of {len(self)} from {self._source!r}, {len(self._skipped)} skipped>"


def _task_digest(task: Task) -> str:
    """A field that is added to Task later counts only where it is set."""
    values = {field.name: getattr(task, field.name) for field in fields(task) if field.compare}
    hashed = (name for name, value in values.items() if name in _DIGEST_NAMES or value)
    return digest({_DIGEST_NAMES.get(name, name): values[name] for name in hashed})
