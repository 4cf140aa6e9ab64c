"""A pool of workers with its settings. The public Judge and the commands judge through it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Self, TypeVar

from refute.core.errors import InputError, MachineError
from refute.core.settings import Machine, Settings
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict
from refute.sandbox.cores import usable_cores
from refute.workers.evaluator import Evaluator
from refute.workers.pool import Pool, WorkerPool
from refute.workers.scheduling import Work, schedule
from refute.workers.worker import WorkerLost

T = TypeVar("T")


class Session:
    """Starts `jobs` workers on this machine, or takes `pool`. It closes either on exit."""

    def __init__(
        self,
        machine: Machine,
        settings: Settings,
        jobs: int | None = None,
        *,
        pool: Pool | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be a number above 0, not {jobs}")
        self.settings = settings
        self.pool: Pool = pool or WorkerPool(machine, settings, jobs or usable_cores())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function on a worker's Evaluator, and wait for it."""
        try:
            return self.pool.submit(function, *arguments).result()
        except WorkerLost as loss:
            raise MachineError(f"a worker failed twice: {loss}") from None

    def check_input(self, task: Task, given: bytes) -> Future[Verdict]:
        return self.pool.submit(Evaluator.check_input, _without_row(task), given, if_lost=_lost)

    def evaluate(self, work: Work) -> Future[Verdict]:
        arguments = (_without_row(work.task), work.attempt, work.repeat)
        return self.pool.submit(Evaluator.evaluate, *arguments, if_lost=_lost)

    def evaluate_all(self, work: Sequence[Work]) -> Iterator[tuple[int, Verdict]]:
        return schedule(work, self.evaluate, self.pool.window)


def _without_row(task: Task) -> Task:
    """The row can be large or impossible to pickle, and workers do not need it."""
    return replace(task, row={})


def _lost(loss: WorkerLost) -> Verdict:
    return Verdict(Reason.HARNESS_ERROR, f"The attempt could not be judged, twice: {loss}")
