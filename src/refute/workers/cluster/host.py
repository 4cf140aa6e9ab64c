"""What runs on a Dask worker. pool.py has the other side."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from refute.core.errors import RefuteError
from refute.core.settings import Machine, Settings
from refute.core.version import VERSION
from refute.judge.fingerprint import source_digest
from refute.sandbox.faults import BuildFailed, HarnessFault
from refute.workers.evaluator import Evaluator
from refute.workers.pool import WorkerPool

# A batch starts no call after this, so that a slow one does not hold back the rest for long.
BATCH_SECONDS = 0.5
# A client that was killed never calls `release`, so an idle run's workers stop after this.
_IDLE_SECONDS = 120


@dataclass(frozen=True)
class RunConfig:
    """Sent with every request, so that a worker can drop an idle run and start it again."""

    run: str
    machine: Machine
    settings: Settings
    threads: int


@dataclass
class _HostedRun:
    pool: WorkerPool
    description: dict[str, object] = field(default_factory=dict)
    users: int = 0
    expiry: threading.Timer | None = None


_runs: dict[str, _HostedRun] = {}
_lock = threading.Lock()


def version() -> str:
    """The release and a digest of its files, since two clones of one release can differ."""
    return f"{VERSION} (code {source_digest()[:8]})"


def serve(
    config: RunConfig, calls: Sequence[tuple[Callable[..., Any], tuple[object, ...]]]
) -> tuple[dict[str, object], list[object]]:
    """Run calls until the batch's time is up, and at least one.

    Returns this machine's description, and each call's result or error.
    Raises MachineError if this machine cannot judge.
    """
    results: list[object] = []
    with _hosting(config) as hosted:
        if not hosted.description:
            hosted.description = hosted.pool.submit(Evaluator.describe).result()
        deadline = time.monotonic() + BATCH_SECONDS
        for function, arguments in calls:
            try:
                results.append(hosted.pool.submit(function, *arguments).result())
            except (RefuteError, BuildFailed, HarnessFault) as error:
                results.append(error)
            if time.monotonic() > deadline:
                break
        return hosted.description, results


def release(run: str, if_idle: bool = False) -> None:
    """Stop the run's programs. This returns at once, since Dask calls it in its event loop."""
    with _lock:
        if run in _runs and not (if_idle and _runs[run].users):
            hosted = _runs.pop(run)
            if hosted.expiry:
                hosted.expiry.cancel()
            threading.Thread(target=hosted.pool.close, daemon=True).start()


@contextlib.contextmanager
def _hosting(config: RunConfig) -> Iterator[_HostedRun]:
    with _lock:
        if config.run not in _runs:
            pool = WorkerPool(config.machine, config.settings, config.threads)
            _runs[config.run] = _HostedRun(pool)
        hosted = _runs[config.run]
        hosted.users += 1
        if hosted.expiry:
            hosted.expiry.cancel()
    try:
        yield hosted
    finally:
        with _lock:
            hosted.users -= 1
            if not hosted.users and _runs.get(config.run) is hosted:
                hosted.expiry = threading.Timer(_IDLE_SECONDS, release, (config.run, True))
                hosted.expiry.daemon = True
                hosted.expiry.start()
