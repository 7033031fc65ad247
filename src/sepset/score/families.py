"""A step for any score that is worked out one family at a time, with a cache of the families seen."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import routine, specialise
from sepset.ci.memo import hash_codes

score: Any = None  # replaced in each copy of `_step`


class _Cached(NamedTuple):
    model: Any
    codes: np.ndarray
    keys: np.ndarray  # a slot per key; a newcomer evicts the old entry
    values: np.ndarray
    family: np.ndarray


def _step(
    state: _Cached, y: int, trial: np.ndarray, k: int, offered: int, fixed: int
) -> tuple[float, float, int]:
    family, key = state.family, state.codes[0, y]
    for i in range(k):
        key ^= state.codes[1, trial[i]]
    present, best, best_at = np.inf, np.inf, -1
    # From the end, so that consecutive families share their first parents. The first is no change.
    for at in range(k + offered, fixed - 1, -1):
        unchanged = at == k + offered
        changed_key = key if unchanged else key ^ state.codes[1, trial[at]]
        slot = changed_key & (len(state.keys) - 1)
        if state.keys[slot] != changed_key:
            size = 0
            for i in range(k + (k <= at < k + offered)):
                family[size] = trial[i if i < k else at]
                size += i != at or i == k
            state.keys[slot], state.values[slot] = changed_key, score(state.model, y, family, size)
        if unchanged:
            present = state.values[slot]
        elif state.values[slot] < best:
            best, best_at = state.values[slot], at
    return present, best, best_at


def step_by_families(score: Callable[..., float]) -> Any:
    """`score(model, y, parents, k)` is compiled, and scores y given `parents[:k]`."""
    return specialise([_step], True, routine, score=score)


def cached_state(model: Any, size: int) -> _Cached:
    slots = 1 << min((64 * size * size).bit_length(), 20)
    return _Cached(model, hash_codes(size), np.zeros(slots, np.int64), np.empty(slots), np.empty(size, int))
