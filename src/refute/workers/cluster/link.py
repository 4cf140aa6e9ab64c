"""The connection to a Dask scheduler: all that we ask of Dask."""

import contextlib
import logging
import pickle
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import CancelledError
from typing import Any

from refute.core.errors import InputError, MachineError
from refute.core.extras import from_extra
from refute.workers.cluster import host
from refute.workers.worker import WorkerLost

with from_extra("cluster"):
    import distributed

_CONNECT_SECONDS = 10
_FAREWELL_SECONDS = 5


class Refused(Exception):
    """The worker is alive, and must not judge."""


class Link:
    def __init__(self, address: str) -> None:
        self.address = address
        # Dask logs a traceback for each fault that we mend, or report in one line.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        if not address.strip():
            raise InputError("--cluster is empty; it takes an address such as tcp://HOST:8786")
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(
                f"--cluster {address}: {error}; it takes an address such as tcp://HOST:8786"
            ) from None
        except (OSError, RuntimeError) as error:
            raise MachineError(f"no Dask scheduler answers at {address}: {error}") from None
        self._under_way: defaultdict[str, set[Any]] = defaultdict(set)
        self._lock = threading.Lock()

    def workers(self) -> dict[str, int]:
        """Their threads, by address. Requests to those that have left are broken off."""
        with self._lock:
            before = {worker: list(futures) for worker, futures in self._under_way.items()}
        try:
            present: dict[str, int] = self._client.nthreads()
            for worker in before.keys() - present.keys():
                self._client.cancel(before[worker])  # Dask would wait for the worker to return
        except Exception:  # a closed client fails in many ways
            raise MachineError(
                f"the Dask scheduler at {self.address} is gone. "
                "With a new one, the same command goes on where it stopped."
            ) from None
        return present

    def ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Raises Refused or WorkerLost."""
        request = (host.version(), pickle.dumps((function, arguments)))
        key = f"refute-{uuid.uuid4().hex}"
        try:
            future = self._client.submit(_receiver(), *request, key=key, workers=[worker])
            with self._lock:
                self._under_way[worker].add(future)
            try:
                answer = future.result()
            finally:
                with self._lock:
                    self._under_way[worker].discard(future)
                    if not self._under_way[worker]:
                        del self._under_way[worker]
        except CancelledError:
            raise WorkerLost("it left the cluster") from None
        except Exception as error:
            raise WorkerLost(f"{type(error).__name__}: {error}") from None
        if isinstance(answer, str):
            raise Refused(answer)
        return pickle.loads(answer)

    def close(self, run: str, workers: Collection[str]) -> None:
        """A worker that hangs must not keep us from ending."""

        def farewell() -> None:
            request = (host.version(), pickle.dumps((host.release, (run,))))
            with contextlib.suppress(Exception):
                if workers:
                    self._client.run(_receiver(), *request, workers=[*workers], on_error="ignore")
            with contextlib.suppress(Exception):
                self._client.close(timeout=_FAREWELL_SECONDS)

        thread = threading.Thread(target=farewell, daemon=True)
        thread.start()
        thread.join(_FAREWELL_SECONDS)


def _receiver() -> Callable[[str, bytes], bytes | str]:
    """A nested function travels whole, and this one uses none of our globals. So the scheduler
    needs no refute, and a worker with another version says so before it reads a request."""

    def receive(wanted: str, request: bytes) -> bytes | str:
        import pickle

        try:
            from refute.core.errors import RefuteError
            from refute.workers.cluster.host import version
        except ImportError as error:
            return f"it lacks refute {wanted}: {error}"
        if version() != wanted:
            return f"it has refute {version()}, and this is {wanted}"
        function, arguments = pickle.loads(request)
        try:
            return pickle.dumps(function(*arguments))
        except RefuteError as error:
            return str(error)

    return receive
