"""Where the shards of a lane run: in this process, or on a Dask cluster."""
