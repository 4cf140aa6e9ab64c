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
    def group(self) -> object:
        """Calls on one task need the same builds. A call with no task is a group of its own."""
        return next((each.problem_id for each in self.arguments if isinstance(each, Task)), self)


class Backlog:
    """A task belongs to the first worker that takes a call on it. Not thread-safe."""

    def __init__(self) -> None:
        self._waiting: dict[object, deque[Call]] = {}
        self._owners: dict[object, set[str]] = {}
        # Each worker's groups with waiting calls, in order. Unowned groups are under None.
        self._ready: defaultdict[str | None, dict[object, None]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, call: Call) -> None:
        self._queue(call.group).append(call)

    def put_back(self, calls: Sequence[Call]) -> None:
        for call in reversed(calls):
            self._queue(call.group).appendleft(call)

    def take(self, worker: str, limit: int, threads: int, *, steal: bool) -> list[Call]:
        """Calls on one task: the worker's own, an unowned one, or with `steal` the busiest.

        A share is left for the worker's other `threads`, and for the task's other workers.
        """
        if ready := self._ready[worker] or self._ready[None]:
            group = next(iter(ready))
        elif steal and self._waiting:
            group = max(self._waiting, key=lambda each: len(self._waiting[each]))
        else:
            return []
        owners = self._owners.setdefault(group, set())
        owners.add(worker)
        self._ready[None].pop(group, None)
        self._ready[worker][group] = None
        queue = self._waiting[group]
        count = max(1, min(limit, len(queue) // (threads * len(owners))))
        calls = [queue.popleft() for _ in range(count)]
        if not queue:
            del self._waiting[group]
            for owner in owners:
                del self._ready[owner][group]
            if isinstance(group, Call):
                del self._owners[group]
        return calls

    def forget(self, worker: str) -> None:
        for owners in self._owners.values():
            owners.discard(worker)
        for group in self._ready.pop(worker, {}):
            self._queue(group)

    def drain(self) -> list[Call]:
        calls = [call for queue in self._waiting.values() for call in queue]
        self._waiting.clear()
        self._ready.clear()
        return calls

    def _queue(self, group: object) -> deque[Call]:
        for owner in self._owners.get(group) or [None]:
            self._ready[owner][group] = None
        return self._waiting.setdefault(group, deque())
