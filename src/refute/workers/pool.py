"""A pool of worker processes that start on demand, are replaced if they die, and end with it.

They are new interpreters and not `multiprocessing` children, which would import the user's main
module again, or be forks of a process with threads.
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol, TypeVar

from refute.core.errors import MachineError
from refute.core.settings import Machine, Settings
from refute.sandbox.cores import usable_cores
from refute.sandbox.faults import HarnessFault
from refute.sandbox.inherited import keep_own_threads_small, require_workable_limits
from refute.sandbox.sandbox import require_linux
from refute.storage import memory_files
from refute.workers.watch import CallEnded, Watch
from refute.workers.worker import Update, WorkerLost

T = TypeVar("T")
IfLost = Callable[[WorkerLost], T] | None

_WORKER_MAIN = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from refute.workers.worker import main; main(*map(int, sys.argv[2:]))"
)
# How long a worker gets to stop its programs and clean up, before it is killed.
_EXIT_SECONDS = 10
# A call that lasts longer lets a spare worker start. Nearly every warm attempt ends sooner.
_SLOW_SECONDS = 1.0
# A cancelled call ends within this time.
_WATCH_SECONDS = 0.05


class Pool(Protocol):
    """Runs module-level functions whose first argument is a worker's Evaluator. Thread-safe."""

    @property
    def size(self) -> int:
        """How many calls run at once."""

    @property
    def window(self) -> int:
        """How many calls to keep submitted, so that no worker idles."""

    def submit(
        self, function: Callable[..., T], *arguments: object, if_lost: IfLost[T] = None
    ) -> Future[T]:
        """If workers keep dying in the call, it gives `if_lost`'s result or raises WorkerLost."""

    def close(self) -> None:
        """Stop the workers, and cancel the calls that are waiting or running."""


class _Worker:
    def __init__(self, machine: Machine, settings: Settings, core: int | None, share: int) -> None:
        self.core = core
        ours, theirs = socket.socketpair()
        with ours, theirs:
            home = str(Path(__file__).parents[2])
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER_MAIN, home, str(theirs.fileno()), str(share)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), share],
                start_new_session=True,  # only the parent gets Ctrl-C, and stops its workers
            )
            ours.setblocking(True)
            self._connection = Connection(ours.detach())
        others: frozenset[int] = frozenset()
        if core is not None:
            others = frozenset(os.sched_getaffinity(0) - {core})
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._process.pid, [core])
        self._setup: list[object] = [(machine, settings, others)]

    def call(
        self, function: Callable[..., Any], arguments: tuple[object, ...], watch: Watch | None
    ) -> Any:
        try:
            if self._setup:
                self._connection.send(self._setup.pop())
            self._connection.send((function, arguments, bool(watch)))
            return self._follow(watch) if watch else self._connection.recv()
        except (EOFError, OSError):
            return WorkerLost("its worker process died")

    def _follow(self, watch: Watch) -> Any:
        deadline = time.monotonic() + watch.seconds
        while not watch.cancelled.is_set() and time.monotonic() < deadline:
            if self._connection.poll(_WATCH_SECONDS):
                if not isinstance(message := self._connection.recv(), Update):
                    return message
                watch.on_progress(message.text)
        self._process.kill()  # it may be in a loop that lets none of its other threads run
        return CallEnded()

    def abort(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def close(self) -> None:
        self._connection.close()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self.abort()


class WorkerPool:
    """A Pool on this machine. Up to `spare` extra workers run while others are in a slow call."""

    def __init__(self, machine: Machine, settings: Settings, size: int, spare: int = 0) -> None:
        require_linux()
        require_workable_limits()
        keep_own_threads_small()
        self.size, self.window, self._cores = size, 2 * (size + spare), usable_cores()
        self._machine, self._settings = machine, settings
        self._threads = ThreadPoolExecutor(size + spare, thread_name_prefix="refute")
        self._idle: list[_Worker] = []  # the last was used most recently
        self._busy: dict[_Worker, float] = {}  # with the start time of its call
        self._lock = threading.Condition()
        self._closed = False
        # A shared file of one byte: how many cores each busy worker may use.
        self._share = memory_files.empty_file()

    def submit(
        self,
        function: Callable[..., T],
        *arguments: object,
        if_lost: IfLost[T] = None,
        watch: Watch | None = None,
    ) -> Future[T]:
        """With `watch`, the function's second argument takes texts about its progress."""

        def call() -> T:
            result = self._call(function, arguments, watch)
            if isinstance(result, WorkerLost):  # try once more, on a new worker
                result = self._call(function, arguments, watch)
            if isinstance(result, WorkerLost) and if_lost:
                return if_lost(result)
            if isinstance(result, Exception):
                raise result
            return result  # type: ignore[no-any-return]

        return self._threads.submit(call)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._lock.notify_all()
            for worker in self._busy:
                worker.abort()
        self._threads.shutdown(cancel_futures=True)
        while self._idle:
            self._idle.pop().close()
        self._share.close()

    def _share_cores(self) -> None:
        cores = min(self.size, self._cores) // max(len(self._busy), 1)
        memory_files.write_all(self._share, bytes([min(max(cores, 1), 255)]))

    def _start_worker(self) -> _Worker:
        """With as many workers as cores, pin each to a core. An attempt is a chain of short
        processes that wake each other, which is much cheaper on one core than across two."""
        cores = os.sched_getaffinity(0)
        free = cores - {worker.core for worker in self._busy} if len(cores) == self.size else ()
        return _Worker(self._machine, self._settings, min(free, default=None), self._share.fileno())

    def _wait_for_turn(self) -> None:
        """Wait until fewer than `size` calls are running, not counting the slow ones."""
        while not self._closed and len(self._busy) >= self.size:
            since = sorted(self._busy.values())[-self.size]
            if (left := since + _SLOW_SECONDS - time.monotonic()) <= 0:
                return
            self._lock.wait(left)

    def _call(
        self, function: Callable[..., Any], arguments: tuple[object, ...], watch: Watch | None
    ) -> Any:
        with self._lock:
            self._wait_for_turn()
            if self._closed:
                raise CancelledError
            try:
                worker = self._idle.pop() if self._idle else self._start_worker()
            except OSError as error:
                return WorkerLost(f"cannot start a worker process: {error.strerror}")
            self._busy[worker] = time.monotonic()
            self._share_cores()
        result: Any = WorkerLost()
        try:
            result = worker.call(function, arguments, watch)
        finally:
            with self._lock:
                del self._busy[worker]
                self._lock.notify()
                self._share_cores()
                self._idle.append(worker)
                lost: list[_Worker] = []
                if isinstance(result, WorkerLost):  # the idle workers may have been killed too
                    lost, self._idle = self._idle, []
                elif isinstance(result, CallEnded):
                    lost = [self._idle.pop()]
            for each in lost:
                each.close()
        return result


def call_alone(
    machine: Machine, settings: Settings, function: Callable[..., T], *arguments: object
) -> T:
    """Makes one call in a worker of its own, which is gone when this returns or is interrupted.

    Unlike a pool, it starts no thread in this process, and so changes none of its settings.
    """
    require_linux()
    require_workable_limits()
    with memory_files.empty_file() as share:
        memory_files.write_all(share, bytes([min(usable_cores(), 255)]))
        with contextlib.closing(_Worker(machine, settings, None, share.fileno())) as worker:
            try:
                result = worker.call(function, arguments, None)
            except BaseException:
                worker.abort()
                raise
    if isinstance(result, HarnessFault):
        raise MachineError(f"the worker failed: {result}")
    if isinstance(result, Exception):
        raise result
    return result  # type: ignore[no-any-return]
