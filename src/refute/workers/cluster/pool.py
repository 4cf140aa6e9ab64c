"""Admits a cluster's workers, feeds them calls, and hands a lost worker's calls to the others."""

import contextlib
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from dataclasses import dataclass
from typing import Any, TypeVar

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.core.settings import Machine, Settings
from refute.workers.cluster import host
from refute.workers.cluster.backlog import Backlog, Call
from refute.workers.cluster.link import Link, Refused
from refute.workers.evaluator import Evaluator
from refute.workers.worker import WorkerLost

T = TypeVar("T")

_POLL_SECONDS = 0.5
# Without any worker. A batch system may need some minutes to start or replace one.
_WAIT_SECONDS = 300
# Once one worker is ready, the start waits no longer than this for the others to answer.
_GREETING_SECONDS = 30
# A worker builds another's task only after it has idled for about as long as a build takes.
_STEAL_SECONDS = 1.0
# A trip through Dask costs about as much as a warm attempt, so quick calls travel together.
_LARGEST_BATCH = 64
# Machines are taken away for their own reasons, so a call may lose more of them than of processes.
_MOST_LOSSES = 3


@dataclass(eq=False)
class _Worker:
    address: str
    order: host.Order
    description: dict[str, object] | None = None  # once it is admitted


class ClusterPool:
    """A Pool. `tell` gets a line for each worker that is refused or lost.

    Raises MachineError if there is no scheduler, or no worker that can judge.
    """

    window = sys.maxsize  # to keep each task on one worker, it has to see all calls

    def __init__(
        self, address: str, machine: Machine, settings: Settings, tell: Callable[[str], None]
    ) -> None:
        self._machine, self._settings, self._tell = machine, settings, tell
        self._run = uuid.uuid4().hex
        self._changed = threading.Condition()  # guards all below
        self._backlog = Backlog()
        self._taken: set[Call] = set()
        self._workers: dict[str, _Worker] = {}
        self._refused: set[str] = set()
        self._losses: Counter[str] = Counter()
        self._recorded: dict[str, dict[str, object]] = {}
        self._ended: Exception | None = None
        self._link = Link(address)
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        with self._changed:
            return max(1, sum(worker.order.threads for worker in self._admitted()))

    def submit(
        self,
        function: Callable[..., T],
        *arguments: object,
        if_lost: Callable[[WorkerLost], T] | None = None,
    ) -> Future[T]:
        """`Evaluator.describe` asks what judges, so it is answered for all workers at once."""
        call = Call(function, arguments, if_lost)
        with self._changed:
            if self._ended:
                call.future.set_exception(self._ended)
            elif function is Evaluator.describe:
                call.future.set_result(self._describe())
            else:
                self._backlog.add(call)
                self._changed.notify_all()
        return call.future

    def close(self) -> None:
        with self._changed:
            addresses = list(self._workers)
        self._end(CancelledError())
        self._link.close(self._run, addresses)

    def _start(self) -> None:
        self._look()
        if not self._workers:
            self._tell(f"Waiting up to {_WAIT_SECONDS} s for a worker to join the cluster.")
        threading.Thread(target=self._watch, daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: self._admitted() or self._ended)
            self._changed.wait_for(
                lambda: len(self._admitted()) == len(self._workers) or self._ended,
                _GREETING_SECONDS,
            )
            if self._ended:
                raise self._ended
            self._recorded = {w.address: w.description for w in self._admitted() if w.description}
            if not self._recorded:
                raise MachineError("the cluster's workers left as soon as they had joined")
        if len(self._fingerprints()) > 1:
            self._tell("Warning: the workers' toolchains differ. The journal names each one's.")

    def _admitted(self) -> list[_Worker]:
        return [worker for worker in self._workers.values() if worker.description]

    def _fingerprints(self) -> list[str]:
        return sorted({str(each["fingerprint"]) for each in self._recorded.values()})

    def _describe(self) -> dict[str, object]:
        """Like workers have the fingerprint of one, so a run resumes on any number of them."""
        first, *others = self._recorded.values()
        shared = {k: v for k, v in first.items() if all(other.get(k) == v for other in others)}
        return {"fingerprint": digest(self._fingerprints()), **shared, "workers": self._recorded}

    def _watch(self) -> None:
        staffed = time.monotonic()
        try:
            while not self._ended:
                time.sleep(_POLL_SECONDS)
                self._look()
                with self._changed:
                    if self._admitted():
                        staffed = time.monotonic()
                    elif self._refused and not self._workers and not self._recorded:
                        raise MachineError("no worker of the cluster can judge")
                if time.monotonic() - staffed > _WAIT_SECONDS:
                    raise MachineError(f"the cluster had no usable worker for {_WAIT_SECONDS} s")
        except MachineError as error:
            self._end(error)

    def _look(self) -> None:
        present = self._link.workers()
        with self._changed:
            for worker in [w for w in self._workers.values() if w.address not in present]:
                self._drop(worker, WorkerLost("it left the cluster"))
            self._refused &= present.keys()
            for address in sorted(present.keys() - self._workers.keys() - self._refused):
                order = host.Order(self._run, self._machine, self._settings, present[address])
                self._workers[address] = worker = _Worker(address, order)
                threading.Thread(target=self._greet, args=(worker,), daemon=True).start()

    def _greet(self, worker: _Worker) -> None:
        try:
            description, _ = self._link.ask(worker.address, host.serve, worker.order, [])
            with self._changed:
                if self._recorded and description["fingerprint"] not in self._fingerprints():
                    raise Refused(
                        "it joined with a toolchain that this run's journal does not name"
                    )
                worker.description = description
                self._changed.notify_all()
        except (Refused, WorkerLost) as why:
            self._drop(worker, why)
            return
        for _ in range(worker.order.threads):
            threading.Thread(target=self._feed, args=(worker,), daemon=True).start()

    def _feed(self, worker: _Worker) -> None:
        """Keeps one thread of the worker busy."""
        most = 1
        while calls := self._next_batch(worker, most):
            requests = [(call.function, call.arguments) for call in calls]
            started = time.monotonic()
            try:
                description, results = self._link.ask(
                    worker.address, host.serve, worker.order, requests
                )
                if description != worker.description:
                    raise WorkerLost("another machine has taken its address")
            except (Refused, WorkerLost) as why:
                self._drop(worker, why)
                self._retry(calls, WorkerLost(f"the worker {worker.address} was lost: {why}"))
                return
            except Exception as error:  # such as an argument that cannot be pickled
                results = [error] * len(calls)
            self._put_back(calls[len(results) :])
            for call, result in zip(calls, results, strict=False):
                if isinstance(result, MachineError):
                    result = MachineError(f"on the worker {worker.address}: {result}")
                self._settle(call, result)
            # As many as would have fitted in a batch's time, and at most four times as many.
            fit = len(results) * host.BATCH_SECONDS / (time.monotonic() - started)
            most = max(1, min(int(fit), 4 * most, _LARGEST_BATCH))

    def _next_batch(self, worker: _Worker, most: int) -> list[Call]:
        """Empty once the worker or the pool has ended."""
        steal_at = time.monotonic() + _STEAL_SECONDS
        with self._changed:
            while not self._ended and self._workers.get(worker.address) is worker:
                left = steal_at - time.monotonic()
                if not self._backlog:
                    self._changed.wait()
                    steal_at = time.monotonic() + _STEAL_SECONDS
                elif calls := self._backlog.take(
                    worker.address, most, worker.order.threads, steal=left <= 0
                ):
                    if calls := [call for call in calls if not call.future.cancelled()]:
                        self._taken.update(calls)
                        return calls
                else:
                    self._changed.wait(left)
        return []

    def _drop(self, worker: _Worker, why: Refused | WorkerLost) -> None:
        """One that is lost but still listed is greeted again, unless it keeps failing."""
        address = worker.address
        with self._changed:
            if self._ended or self._workers.get(address) is not worker:
                return
            del self._workers[address]
            self._backlog.forget(address)
            self._losses[address] += 1
            if isinstance(why, Refused) or self._losses[address] >= _MOST_LOSSES:
                self._refused.add(address)
                self._tell(f"Warning: refusing the worker {address}: {why}")
            else:
                self._tell(f"Warning: lost the worker {address}: {why}. Its work is made again.")
            self._changed.notify_all()

    def _retry(self, calls: Sequence[Call], loss: WorkerLost) -> None:
        for call in calls:
            call.losses += 1
        again = [call for call in calls if call.losses < _MOST_LOSSES]
        for call in set(calls).difference(again):
            self._settle(call, loss)
        self._put_back(again)

    def _put_back(self, calls: Sequence[Call]) -> None:
        with self._changed:
            if calls and not self._ended:
                self._taken.difference_update(calls)
                self._backlog.put_back(calls)
                self._changed.notify_all()

    def _settle(self, call: Call, result: Any) -> None:
        with self._changed:
            self._taken.discard(call)
        if isinstance(result, WorkerLost) and call.if_lost:
            result = call.if_lost(result)
        with contextlib.suppress(InvalidStateError):  # it was cancelled, or the pool has ended
            if isinstance(result, Exception):
                call.future.set_exception(result)
            else:
                call.future.set_result(result)

    def _end(self, why: Exception) -> None:
        with self._changed:
            self._ended = self._ended or why
            calls = [*self._taken, *self._backlog.drain()]
            self._changed.notify_all()
        for call in calls:
            self._settle(call, self._ended)
