"""Worker processes and the scheduling of calls to them, here or on a Dask cluster."""
