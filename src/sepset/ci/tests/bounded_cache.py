"""Arrays that questions share, kept within a fixed number of bytes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

CACHE_BYTES = 1 << 28
_ENTRY_BYTES = 1024  # roughly what a key and its bookkeeping take, so that tiny entries are bounded too

BoundedCache = Callable[[Hashable, Callable[[], Any]], Any]


def bounded_cache(limit: int = CACHE_BYTES) -> Any:
    """`cache(key, compute)` gives a value, which must follow from its key alone, and is read-only."""
    return cached(LRUCache(limit, _frozen_size), lambda key, _: key, threading.Lock())(
        lambda _, compute: compute()
    )


def _frozen_size(value: Any) -> int:
    arrays = [
        part for part in (value if isinstance(value, tuple) else [value]) if isinstance(part, np.ndarray)
    ]
    for array in arrays:
        array.flags.writeable = False
    return _ENTRY_BYTES + sum((a.base if isinstance(a.base, np.ndarray) else a).nbytes for a in arrays)
