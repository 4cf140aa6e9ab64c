"""The main loop of a worker process. pool.py has the other side."""

import contextlib
import os
import threading
from dataclasses import dataclass
from multiprocessing.connection import Connection

from refute.core.errors import RefuteError
from refute.sandbox.cores import SpareCores
from refute.sandbox.faults import BuildFailed, HarnessFault
from refute.sandbox.inherited import keep_own_threads_small
from refute.workers.evaluator import Evaluator


def main(descriptor: int, share: int) -> None:
    keep_own_threads_small()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with Connection(descriptor) as parent, contextlib.ExitStack() as stack:
        evaluator = None
        with contextlib.suppress(EOFError, ConnectionError):
            machine, settings, other_cores = parent.recv()
            spare = SpareCores(lambda: os.pread(share, 1, 0)[0], other_cores)
            while True:
                function, arguments, is_watched = parent.recv()
                if is_watched:
                    arguments = (lambda text: parent.send(Update(text)), *arguments)
                try:
                    if evaluator is None:
                        evaluator = stack.enter_context(Evaluator(machine, settings))
                        evaluator.runtime.spare_cores = spare
                    result = function(evaluator, *arguments)
                except (RefuteError, BuildFailed, HarnessFault) as error:
                    result = error
                except Exception as error:  # the parent replaces us, and tries once more
                    parent.send(WorkerLost(f"{type(error).__name__}: {error}"))
                    return
                parent.send(result)


@dataclass(frozen=True)
class Update:
    """What a watched call reports before its result."""

    text: str


class WorkerLost(HarnessFault):
    """A worker died, or met an error after which its state cannot be trusted."""


def _exit_with_parent() -> None:
    """Standard input closes when the parent ends, even by SIGKILL. Running programs end with us."""
    os.read(0, 1)
    os._exit(0)
