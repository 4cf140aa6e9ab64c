"""Calls that wait for a worker, and the rule for which worker gets which."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from refute.core.task import Task
from refute.workers.worker import WorkerLost


@dataclass(eq=False)
class Call:
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    if_lost: Callable[[WorkerLost], Any] | None = None
    future: Future[Any] = field(default_factory=Future)
    losses: int = 0

    @property
    def subject(self) -> object:
        """Calls with one subject need the same builds. A call with no task shares none."""
        return next((each.problem_id for each in self.arguments if isinstance(each, Task)), self)


class Backlog:
    """A task belongs to the first worker that takes a call on it. Not safe for threads."""

    def __init__(self) -> None:
        self._waiting: dict[object, deque[Call]] = {}
        self._homes: dict[object, set[str]] = {}
        # The subjects that have calls waiting, in order, by worker. None has those of no worker.
        self._ready: defaultdict[str | None, dict[object, None]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, call: Call) -> None:
        self._queue(call.subject).append(call)

    def put_back(self, calls: Sequence[Call]) -> None:
        for call in reversed(calls):
            self._queue(call.subject).appendleft(call)

    def take(self, worker: str, most: int, threads: int, *, steal: bool) -> list[Call]:
        """Calls on one task: the worker's own, a new one, or with `steal` the longest in line.

        A share is left for the worker's other `threads`, and for the task's other workers.
        """
        if ready := self._ready[worker] or self._ready[None]:
            subject = next(iter(ready))
        elif steal and self._waiting:
            subject = max(self._waiting, key=lambda each: len(self._waiting[each]))
        else:
            return []
        homes = self._homes.setdefault(subject, set())
        homes.add(worker)
        self._ready[None].pop(subject, None)
        self._ready[worker][subject] = None
        queue = self._waiting[subject]
        count = max(1, min(most, len(queue) // (threads * len(homes))))
        calls = [queue.popleft() for _ in range(count)]
        if not queue:
            del self._waiting[subject]
            for home in homes:
                del self._ready[home][subject]
            if isinstance(subject, Call):
                del self._homes[subject]
        return calls

    def forget(self, worker: str) -> None:
        for homes in self._homes.values():
            homes.discard(worker)
        for subject in self._ready.pop(worker, {}):
            self._queue(subject)

    def drain(self) -> list[Call]:
        calls = [call for queue in self._waiting.values() for call in queue]
        self._waiting.clear()
        self._ready.clear()
        return calls

    def _queue(self, subject: object) -> deque[Call]:
        for home in self._homes.get(subject) or [None]:
            self._ready[home][subject] = None
        return self._waiting.setdefault(subject, deque())
