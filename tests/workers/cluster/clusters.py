"""A real Dask cluster. Dask's own defaults would listen beyond loopback."""

from distributed import LocalCluster


def loopback(workers):
    return LocalCluster(
        host="127.0.0.1",
        processes=True,
        dashboard_address=None,
        n_workers=workers,
        threads_per_worker=1,
    )
