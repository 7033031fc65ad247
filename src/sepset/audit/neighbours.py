"""The columns in which neighbouring rows are alike, as in a series.

Autocorrelation will not do, since sorting by one column gives it to all related ones. But in a sorted table
a row is as like the fourth before it as the last, and in a series it is not.
"""

import math

import numpy as np

from sepset.data.table import Table

# How far back the row lies that is to be alike, and the one that is not.
ADJACENT, SEASONAL = (1, 4), ((7, 3), (5, 2), (4, 2), (12, 5))
_GLANCE_ROWS, _GLANCE_COLUMNS, _GLANCE_CHANGES = 1000, 24, 100
_MOST_COLUMNS, _MOST_KEYS, _MOST_CELLS = 50, 1000, 300_000
_LEAST_PAIRS = 30
# Tuned on simulated series of 100 steps or more, and on sorted tables.
_LEAST_GAIN, _FALSE_ALARMS = 0.2, 1e-3
_SECOND_COLUMN_Z = 2.5  # one dependent column alone makes no false edge, but a second needs less proof


def alike_columns(
    table: Table, rows: np.ndarray, keys: list[np.ndarray], lags: tuple[int, int] = ADJACENT
) -> list[int]:
    """The most alike first. `keys` are further columns, on these `rows`, that the table may be sorted by."""
    if not _autocorrelated(table, rows[:_GLANCE_ROWS], lags[0]):
        return []
    chosen = _spread(table, _MOST_KEYS)
    rows = rows[: _MOST_CELLS // len(chosen)]
    block = np.array([*(table.columns[v][rows] for v in chosen), *(key[: len(rows)] for key in keys)], float)
    is_category = np.append(table.levels[chosen] > 0, np.ones(len(keys), bool))
    left, groups = _without_sort_keys(block, is_category)
    back = max(lags)
    same = groups[back:] == groups[:-back]
    strength = {}
    for i in np.flatnonzero(left[: len(chosen)])[:: -(-len(chosen) // _MOST_COLUMNS)]:
        u = np.where(block[i] < 0, np.nan, block[i]) if is_category[i] else ranks_of(block[i])
        near, far = ((u[back:] - u[back - k : len(u) - k])[same] ** 2 for k in lags)
        if is_category[i]:
            near, far = np.minimum(near, 1), np.minimum(far, 1)
        seen = ~np.isnan(far - near)
        gain = (far - near)[seen]
        if len(gain) >= _LEAST_PAIRS and gain.mean() > _LEAST_GAIN * far[seen].mean():
            strength[chosen[i]] = gain.mean() / (gain.std() + 1e-12) * math.sqrt(len(gain))
    alike = sorted((v for v in strength if strength[v] > _SECOND_COLUMN_Z), key=lambda v: -strength[v])
    proved = len(alike) > 1 and strength[alike[0]] ** 2 > 2 * math.log(len(chosen) / _FALSE_ALARMS)
    return alike if proved else []


def ranks_of(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, with NaN kept."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(values == values, ((np.cumsum(counts) - counts / 2) / len(values))[inverse], np.nan)


def _spread(table: Table, most: int) -> list[int]:
    return list(range(0, len(table.names), -(-len(table.names) // most)))


def _autocorrelated(table: Table, rows: np.ndarray, lag: int) -> bool:
    """A glance that clears most tables."""
    chosen = _spread(table, _GLANCE_COLUMNS)
    block = np.array([table.columns[v][rows] for v in chosen], np.float64)
    block = (block - table.center[chosen, None]) / table.scale[chosen, None]
    block[np.isnan(block)] = 0
    block -= block.mean(axis=1, keepdims=True)
    products, squares = (
        np.einsum("ij,ij->i", block[:, lag:], block[:, :-lag]),
        np.einsum("ij,ij->i", block, block),
    )
    return bool((products > squares * max(_LEAST_GAIN * 0.75, 3 / math.sqrt(len(rows)))).any())


def _without_sort_keys(block: np.ndarray, is_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which columns are no sort key, and the groups of rows within which to compare.

    A key is in order wherever the earlier keys tie.
    """
    rises, falls = block[:, 1:] > block[:, :-1], block[:, 1:] < block[:, :-1]
    changes = rises | falls
    left, tied = np.ones(len(block), bool), np.ones(changes.shape[1], bool)
    groups = np.zeros(block.shape[1], np.int64)
    # A category that changes just a few times shows nothing, and may be a key under one since dropped.
    keys = is_category & (changes.sum(axis=1) <= min(_LEAST_PAIRS, len(tied) / 10))
    while (ties := np.count_nonzero(tied)) > _LEAST_PAIRS:
        keys |= left & ~((rises & tied).any(axis=1) & (falls & tied).any(axis=1))
        for i in np.flatnonzero(left & is_category & ~keys):
            keys[i] = _one_way(block[i], np.flatnonzero(changes[i] & tied)[:_GLANCE_CHANGES])
        if not keys.any():
            break
        coarse = [i for i in np.flatnonzero(keys) if 2 * np.count_nonzero(changes[i] & tied) < ties]
        tied &= ~changes[coarse].any(axis=0)
        left, keys = left & ~keys, np.zeros_like(keys)
        if tied.mean() > 0.5:
            groups = np.append(0, np.cumsum(~tied))
    return left, groups


def _one_way(codes: np.ndarray, changes: np.ndarray) -> bool:
    """Levels have no known order, but in a sorted column no change is ever reversed."""
    steps = set(zip(codes[changes].tolist(), codes[changes + 1].tolist()))
    return not any((b, a) in steps for a, b in steps)
