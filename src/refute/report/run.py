"""A run: one results file, with what is known of its origin and its tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from refute.core.task import Task
from refute.core.verdict import Outcome
from refute.report.origin import Origin, places
from refute.report.results import ReportVerdict
from refute.report.stats import Observation, pass_at_k
from refute.storage.journal import journal_path


class Tally(NamedTuple):
    problem: str
    attempts: int
    refuted: int
    unjudged: int


@dataclass(frozen=True)
class Run:
    """`tasks` has those of the results' tasks that could be loaded, from `source`."""

    name: str
    path: Path
    origin: Origin
    results: Mapping[str, Sequence[ReportVerdict]]
    source: str
    tasks: Mapping[str, Task]
    notes: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        """Every file that the run may have been read from."""
        outputs = [self.path, *places(self.origin.predictions, self.path)]
        return [*outputs, *map(journal_path, outputs), Path(self.source)]

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return {
            name: Tally(
                self._problem(name),
                len(verdicts),
                sum(each.outcome is Outcome.REFUTED for each in verdicts),
                sum(each.outcome is Outcome.UNJUDGED for each in verdicts),
            )
            for name, verdicts in self.results.items()
        }

    @cached_property
    def refuted(self) -> frozenset[str]:
        """The tasks that any attempt refuted."""
        return frozenset(name for name, tally in self.tallies.items() if tally.refuted)

    def scores(self, k: int = 1, among: Iterable[str] | None = None) -> list[Observation]:
        """Each task's pass@k. Names in `among` that the run lacks are skipped."""
        known = self.tallies
        tallies = known.values() if among is None else (known[n] for n in among if n in known)
        return [
            Observation(each.problem, pass_at_k(each.attempts, each.refuted, k), each.attempts)
            for each in tallies
        ]

    def _problem(self, name: str) -> str:
        problem = self.tasks[name].row.get("problem") if name in self.tasks else None
        return problem if isinstance(problem, str) and problem else name.rpartition("/")[0] or name


def all_tasks(runs: Sequence[Run]) -> dict[str, Task]:
    """Where runs disagree about a task, the first run's version is used."""
    return {name: task for run in reversed(runs) for name, task in run.tasks.items()}
