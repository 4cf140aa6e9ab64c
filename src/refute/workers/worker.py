"""The main loop of a worker process. pool.py has the other side."""

import contextlib
import os
import threading
from multiprocessing.connection import Connection

from refute.core.errors import RefuteError
from refute.sandbox.cores import SpareCores
from refute.sandbox.faults import BuildFailed, HarnessFault
from refute.workers.evaluator import Evaluator


def main(descriptor: int, share: int) -> None:
    threading.Thread(target=_follow_owner, daemon=True).start()
    with Connection(descriptor) as owner, contextlib.ExitStack() as stack:
        evaluator = None
        with contextlib.suppress(EOFError, ConnectionError):
            machine, settings, other_cores = owner.recv()
            spare = SpareCores(lambda: os.pread(share, 1, 0)[0], other_cores)
            while True:
                function, arguments = owner.recv()
                try:
                    if evaluator is None:
                        evaluator = stack.enter_context(Evaluator(machine, settings))
                        evaluator.runtime.spare_cores = spare
                    result = function(evaluator, *arguments)
                except (RefuteError, BuildFailed, HarnessFault) as error:
                    result = error
                except Exception as error:  # the owner replaces us, and tries once more
                    owner.send(WorkerLost(f"{type(error).__name__}: {error}"))
                    return
                owner.send(result)


class WorkerLost(HarnessFault):
    """A worker died, or met an error after which its state cannot be trusted."""


def _follow_owner() -> None:
    """Standard input closes when the owner ends, however it ends. Our wardens then follow us."""
    os.read(0, 1)
    os._exit(0)
