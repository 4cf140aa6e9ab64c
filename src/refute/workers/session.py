"""A pool of workers with its settings. The public Judge and the commands judge through it."""

import queue
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from refute.core.attempt import Attempt
from refute.core.errors import InputError, MachineError
from refute.core.settings import Machine, Settings
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict
from refute.sandbox.cores import usable_cores
from refute.workers.evaluator import Evaluator
from refute.workers.pool import Pool, WorkerPool
from refute.workers.worker import WorkerLost

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class AttemptJob:
    """An attempt to judge. `repeat` counts the task's earlier attempts with the same source."""

    task: Task
    attempt: Attempt
    repeat: int = 0


def number_repeats(pairs: Iterable[tuple[Task, Attempt]]) -> list[AttemptJob]:
    seen: Counter[tuple[str, object]] = Counter()
    jobs = []
    for task, attempt in pairs:
        jobs.append(AttemptJob(task, attempt, seen[task.problem_id, attempt.source]))
        seen[task.problem_id, attempt.source] += 1
    return jobs


def judging_order(jobs: Sequence[AttemptJob]) -> list[int]:
    """The jobs' positions: one attempt of every task, and then the rest, task by task.

    So workers do not all wait for the same build, and each keeps a task's fork servers in use.
    """
    first = {job.task.problem_id: i for i, job in reversed(list(enumerate(jobs)))}
    leaders = [first[job.task.problem_id] for job in jobs]
    return sorted(range(len(jobs)), key=lambda i: (leaders[i] != i, leaders[i]))


class Session(AbstractContextManager["Session"]):
    """Starts `jobs` workers on this machine, or takes `pool`. It closes either on exit."""

    def __init__(
        self,
        machine: Machine,
        settings: Settings,
        jobs: int | None = None,
        pool: Pool | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be a number above 0, not {jobs}")
        self.settings = settings
        self.pool: Pool = pool or WorkerPool(machine, settings, jobs or usable_cores())

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function on a worker's Evaluator, and wait for it."""
        try:
            return self.pool.submit(function, *arguments).result()
        except WorkerLost as loss:
            raise MachineError(f"a worker failed twice: {loss}") from None

    def check_input(self, task: Task, given: bytes) -> Future[Verdict]:
        return self._judge(Evaluator.check_input, task, given)

    def evaluate(self, job: AttemptJob) -> Future[Verdict]:
        return self._judge(Evaluator.evaluate, job.task, job.attempt, job.repeat)

    def evaluate_all(self, jobs: Sequence[AttemptJob]) -> Iterator[tuple[int, Verdict]]:
        """Yields (position, verdict) as they are made. It submits only a few jobs at a time."""
        order = iter(judging_order(jobs))
        running: dict[Future[Verdict], int] = {}
        finished: queue.SimpleQueue[Future[Verdict]] = queue.SimpleQueue()
        try:
            for _ in jobs:
                for position in islice(order, self.pool.window - len(running)):
                    future = self.evaluate(jobs[position])
                    running[future] = position
                    future.add_done_callback(finished.put)
                future = finished.get()
                yield running.pop(future), future.result()
        finally:
            for future in running:
                future.cancel()

    def _judge(self, method: Callable[..., Verdict], task: Task, *rest: object) -> Future[Verdict]:
        # The row can be large or impossible to pickle, and workers do not need it.
        return self.pool.submit(method, replace(task, row={}), *rest, if_lost=_lost)


def _lost(loss: WorkerLost) -> Verdict:
    return Verdict(Reason.HARNESS_ERROR, f"The attempt could not be judged, twice: {loss}")
