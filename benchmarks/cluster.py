"""`refute eval` on two one-core Dask workers, against `--jobs 2`.

The scheduler and the command share the same two cores. Each worker has a cache of its own.
"""

import argparse
import os
import tempfile
from pathlib import Path

from distributed import Client

from benchmarks import baseline, commands
from tests.workers.cluster.clusters import loopback


def settle_in(core: int, cache: str) -> None:
    """Makes a worker a machine with one core and its own disk."""
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), [core])
    os.environ["REFUTE_CACHE_DIR"] = cache


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--tasks", type=int, default=324)
    parser.add_argument("--attempts", type=int, default=10, help="on each task")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        baseline.on_cores(2),
        loopback(2) as cluster,
    ):
        folder = Path(name)
        with Client(cluster) as client:
            for worker, core in zip(client.nthreads(), os.sched_getaffinity(0), strict=True):
                client.run(settle_in, core, str(folder / f"cache{core}"), workers=[worker])
        count = len(commands.save_attempts(folder, options.tasks, options.attempts))

        def rate(*flags: str) -> float:
            return count / commands.eval_seconds(folder, flags, count)

        ways = {
            "--jobs 2": lambda: rate("--jobs", "2"),
            "--cluster, two workers": lambda: rate("--cluster", cluster.scheduler_address),
        }
        baseline.medians(ways, 1)  # builds and calibrates
        baseline.report("attempts/s", baseline.medians(ways, options.repeats))


if __name__ == "__main__":
    main()
