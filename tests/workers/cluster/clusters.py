"""A real Dask cluster. Dask's own defaults would listen beyond loopback."""

from distributed import LocalCluster


def loopback(workers):
    return LocalCluster(
        host="127.0.0.1",
        processes=True,
        # Even with no dashboard, the scheduler would open its HTTP server on the fixed port 8787.
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        n_workers=workers,
        threads_per_worker=1,
    )
