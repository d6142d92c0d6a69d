"""Where tasks run: on this machine's cores, or on a Dask cluster. Each task has one thread."""
