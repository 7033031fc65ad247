"""Arrays that questions share, kept within a fixed number of bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")

CACHE_BYTES = 1 << 28
_ENTRY_BYTES = 1024  # roughly what a key and its bookkeeping take, so that tiny entries are bounded too


class BoundedCache:
    """Drops what was least recently used. A value must follow from its key alone, and is read-only."""

    def __init__(self, limit: int = CACHE_BYTES) -> None:
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()  # two threads may both compute it, which costs less than one waiting
        size = _ENTRY_BYTES
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, np.ndarray):
                part.flags.writeable = False
                size += (part.base if isinstance(part.base, np.ndarray) else part).nbytes
        with self._lock:
            if size <= self.limit and key not in self._entries:
                self._entries[key] = value, size
                self.size += size
                while self.size > self.limit:
                    self.size -= self._entries.popitem(last=False)[1][1]
        return value
