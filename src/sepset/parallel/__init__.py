"""Pools that map chunks of work over threads or a Dask cluster."""
