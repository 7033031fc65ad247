"""A bounded cache of answers, keyed by a 64-bit hash of the pair and the set.

It is read during a request and written only between requests, so what counts as cached never
depends on how the request was cut into chunks.
"""

import functools
from typing import NamedTuple

import numpy as np

from sepset._kernel import kernel

MOST_ANSWERS = 1 << 21  # 170 MB when full; later answers are computed again when asked again


class Entries(NamedTuple):
    """Keys and their answers: an open-addressed table with 0 for a free slot, or a plain list."""

    keys: np.ndarray
    answers: np.ndarray

    @classmethod
    def empty(cls, slots: int) -> "Entries":
        return cls(np.zeros(slots, np.int64), np.empty((slots, 4)))


NO_MEMO = Entries.empty(0)


@functools.lru_cache(maxsize=8)
def hash_codes(variables: int) -> np.ndarray:
    """Random codes that a key XORs together: row 0 for the pair, row 1 for the set.

    Row 1 ends with the XOR of all its codes, from which the key of an "all but" set starts.
    """
    codes = np.random.default_rng(0).integers(1, 1 << 63, (2, variables + 1))
    codes[1, -1] = np.bitwise_xor.reduce(codes[1, :-1])
    return codes


class Memo:
    def __init__(self) -> None:
        self.table = Entries.empty(1 << 10)
        self.distinct = 0  # how many different questions were answered

    def add(self, fresh: Entries) -> None:
        needed = self.distinct + len(fresh.keys)
        if needed > MOST_ANSWERS:
            self.distinct = needed
            return
        if 2 * needed > len(self.table.keys):
            old, self.table = self.table, Entries.empty(1 << (2 * needed - 1).bit_length())
            _insert(*self.table, *old)
        self.distinct += _insert(*self.table, *fresh)


@kernel
def _insert(keys: np.ndarray, answers: np.ndarray, new_keys: np.ndarray, new_answers: np.ndarray) -> int:
    added = 0
    for i, key in enumerate(new_keys):
        slot = key & (len(keys) - 1)
        while keys[slot] != 0 and keys[slot] != key:
            slot = (slot + 1) & (len(keys) - 1)
        if keys[slot] != key:
            keys[slot] = key
            for field in range(4):
                answers[slot, field] = new_answers[i, field]
            added += not np.isnan(new_answers[i, 0])
    return added
