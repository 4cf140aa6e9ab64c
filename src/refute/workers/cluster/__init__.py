"""A Pool on a Dask cluster.

Dask transports calls and lists the workers. refute decides where each call goes (backlog.py),
since only it knows where a task was built. On each Dask worker an ordinary WorkerPool runs the
calls (host.py), so no program runs in Dask's own process. No shared disk is needed.
"""
