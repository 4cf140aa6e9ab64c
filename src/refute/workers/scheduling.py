"""Submits attempts to a pool, a few at a time, in an order that keeps its workers busy."""

import queue
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice

from refute.core.attempt import Attempt
from refute.core.task import Task
from refute.core.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Work:
    """An attempt to judge. `repeat` counts the task's earlier attempts with the same generator."""

    task: Task
    attempt: Attempt
    repeat: int = 0


def number_repeats(pairs: Iterable[tuple[Task, Attempt]]) -> list[Work]:
    seen: Counter[tuple[str, object]] = Counter()
    work = []
    for task, attempt in pairs:
        key = (task.problem_id, attempt.generator)
        work.append(Work(task, attempt, seen[key]))
        seen[key] += 1
    return work


def schedule(
    work: Sequence[Work], submit: Callable[[Work], Future[Verdict]], window: int
) -> Iterator[tuple[int, Verdict]]:
    """Yields (position, verdict) as they are made, with at most `window` submitted at once."""
    # One attempt of every task goes first. Otherwise all workers would wait for the same build.
    first = {each.task.problem_id: i for i, each in reversed(list(enumerate(work)))}
    order = iter(sorted(range(len(work)), key=lambda i: first[work[i].task.problem_id] != i))
    running: dict[Future[Verdict], int] = {}
    finished: queue.SimpleQueue[Future[Verdict]] = queue.SimpleQueue()
    try:
        while True:
            for position in islice(order, window - len(running)):
                future = submit(work[position])
                running[future] = position
                future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
