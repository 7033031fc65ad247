"""Ranks of many columns at once."""

import numpy as np


def scaled_ranks(values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """Each row's mid-ranks, from -1 to 1, and 0 for NaN. The values should be centred.

    Sorting is several times faster than `argsort`, so each value carries its place in its last bits.
    """
    length = values.shape[1]
    places, absent = (1 << length.bit_length()) - 1, np.isnan(values)
    keys = np.add(values, 0.0, dtype=np.float64, order="C")  # this also makes -0 into 0
    keys[absent] = 1e300
    keys.view(np.int64)[:] = keys.view(np.int64) & ~places | np.arange(length)
    keys.sort(axis=1)
    order, kept = keys.view(np.int64) & places, keys.view(np.int64) & ~places
    fresh, even = kept[:, 1:] != kept[:, :-1], (2 * np.arange(length) + 1) / length - 1
    ranks, plain = np.empty_like(keys), fresh.all(axis=1) & ~absent.any(axis=1) & (counts is None)
    for i in range(len(values)):
        if plain[i]:
            ranks[i, order[i]] = even
            continue
        weights = ~absent[i, order[i]] * (1 if counts is None else counts[order[i]])
        runs = np.concatenate([[0], np.cumsum(fresh[i])])
        sizes = np.bincount(runs, weights)
        ranks[i, order[i]] = ((2 * np.cumsum(sizes) - sizes) / max(sizes.sum(), 1) - 1)[runs] * (weights > 0)
    return ranks
