"""The choice of a run's pool."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from sepset._errors import InputError, whole_number
from sepset.parallel.pool import Pool, Threads, single_threaded_blas


@contextlib.contextmanager
def open_pool(n_jobs: int, client: Any = None) -> Iterator[Pool]:
    """The pool for one run: the Dask client's workers if given, else `n_jobs` threads."""
    if n_jobs == -1:
        n_jobs = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        pool: Pool = Threads(whole_number("n_jobs", n_jobs, 1))
    except InputError:
        raise InputError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}.") from None
    if client is not None:
        from sepset.parallel.cluster import Cluster

        pool = Cluster(client, pool)
    with single_threaded_blas, contextlib.closing(pool):
        yield pool
