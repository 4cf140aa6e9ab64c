"""A Pool on a Dask cluster.

Dask carries calls and says which workers there are. We decide where each call goes (backlog.py),
since only we know where a task was built. On each Dask worker an ordinary WorkerPool runs the
calls (host.py), so no program runs in Dask's own process. Tasks and verdicts travel as values.
"""
