"""Functions that a cluster's worker processes import."""

import os
import signal
import time


def host_of(evaluator, task, seconds=0):
    """The id of the Dask worker that this call runs under."""
    time.sleep(seconds)
    return os.getppid()


def end_own_host(evaluator, hosts):
    """An orphan has a stranger for a parent, so only one of the test's `hosts` is ever ended."""
    if (parent := os.getppid()) in hosts:
        os.kill(parent, signal.SIGKILL)
    time.sleep(60)
