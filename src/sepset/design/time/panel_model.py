"""The autoregression y = A past + level + noise, fitted to a short panel by maximum likelihood.

Each unit's level and absent cells are unknowns, which expectation-maximisation fills. The levels are random,
and may depend on a unit's first values (Bhargava and Sargan 1983).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sepset.stats.regression import solve

_MOST_ROUNDS, _SETTLED = 100, 1e-3
_RIDGE, _FIRST_RIDGE = 1e-6, 0.05
_CELLS_AT_ONCE = 2_000_000


class PanelModel(NamedTuple):
    """The past is each column at each lag, the oldest first."""

    slopes: np.ndarray  # past by columns
    noise: np.ndarray  # its covariance
    within: np.ndarray  # the past's covariance within a unit
    filled: np.ndarray  # units by waves by columns, with each absent cell's expected value


class _Batch(NamedTuple):
    """Patterns of gaps that have the same number of them."""

    gaps: np.ndarray  # patterns by gaps: their places
    units: np.ndarray  # per pattern: how many have it
    rows: np.ndarray
    patterns: np.ndarray  # per row


def fit_panel(values: np.ndarray, lags: int) -> PanelModel:
    """`values` is units by waves by columns, standardised, with NaN where absent."""
    units, waves, size = values.shape
    # A unit is one long row: its level, and then each wave.
    seen = np.hstack([np.full((units, size), np.nan), values.reshape(units, -1)])
    cells = np.arange(seen.shape[1]).reshape(-1, size)
    # A window is a level, the past and the present.
    windows = [np.append(cells[0], cells[first : first + lags + 1]) for first in range(1, waves - lags + 1)]
    causes, past = slice(0, (lags + 1) * size), slice(size, (lags + 1) * size)
    present = slice(causes.stop, None)

    levels = np.ma.masked_invalid(values).mean(axis=1).filled(0)
    start = np.where(np.isnan(seen), np.tile(levels, waves + 1), seen)
    moments = start.T @ start / units + _FIRST_RIDGE * np.eye(cells.size)
    rows, batches = _batches(seen, condense=True)
    slopes = np.zeros((causes.stop, size))
    for _ in range(_MOST_ROUNDS):
        pooled = np.mean([moments[np.ix_(window, window)] for window in windows], axis=0)
        pooled += _RIDGE * np.eye(len(pooled))
        before, slopes = slopes, solve(pooled[causes, causes], pooled[causes, present])
        noise = pooled[present, present] - pooled[present, causes] @ slopes
        precision = _precision(moments[causes, causes], windows, slopes, noise)
        if abs(slopes - before)[past].max() < _SETTLED:
            break
        filled, doubt = _expected(rows, batches, precision)
        moments = (filled.T @ filled + doubt) / units

    mean_past = np.mean([np.eye(cells.size)[window[past]] for window in windows], axis=0)
    within = (pooled[past, past] - mean_past @ moments @ mean_past.T) * len(windows) / (len(windows) - 1)
    filled = _expected(*_batches(seen, condense=False), precision)[0]
    return PanelModel(slopes[past], noise, within, filled[:, size:].reshape(values.shape))


def _precision(
    first: np.ndarray, windows: list[np.ndarray], slopes: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Of a unit's long row. `first` is the covariance of its level and its first waves."""
    precision = np.zeros((windows[-1][-1] + 1,) * 2)
    precision[: len(first), : len(first)] = np.linalg.inv(first + _RIDGE * np.eye(len(first)))
    error = np.vstack([-slopes, np.eye(len(noise))])
    each = error @ np.linalg.solve(noise, error.T)
    for window in windows:
        precision[np.ix_(window, window)] += each
    return precision


def _batches(seen: np.ndarray, condense: bool) -> tuple[np.ndarray, list[_Batch]]:
    """The rows with 0 for a gap, and their patterns. Condensed rows are fewer, and have the same products."""
    patterns, which, units = np.unique(np.isnan(seen), axis=0, return_inverse=True, return_counts=True)
    rows, which = np.nan_to_num(seen), which.ravel()
    for pattern in np.flatnonzero(units > 2 * seen.shape[1]) if condense else ():
        root = np.linalg.qr(rows[which == pattern], mode="r")
        rows = np.vstack([rows[which != pattern], root])
        which = np.append(which[which != pattern], np.full(len(root), pattern))
    batches = []
    for chosen in _alike(patterns.sum(axis=1)):
        members = np.flatnonzero(np.isin(which, chosen))
        gaps = np.nonzero(patterns[chosen])[1].reshape(len(chosen), -1)
        batches.append(_Batch(gaps, units[chosen], members, np.searchsorted(chosen, which[members])))
    return rows, batches


def _alike(counts: np.ndarray) -> Iterator[np.ndarray]:
    for count in np.unique(counts).tolist():
        chosen = np.flatnonzero(counts == count)
        yield from np.array_split(chosen, min(len(chosen), len(chosen) * count**2 // _CELLS_AT_ONCE + 1))


def _expected(
    rows: np.ndarray, batches: list[_Batch], precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows with each gap's expected value, and the sum of the gaps' covariances about those."""
    size, filled, pulls = len(precision), rows.copy(), rows @ precision
    doubt = np.zeros(size * size)
    for gaps, units, members, patterns in batches:
        places = gaps[:, :, None] * size + gaps[:, None, :]
        spreads = np.linalg.inv(precision.take(places))
        np.add.at(doubt, places.ravel(), (spreads * units[:, None, None]).ravel())
        at_once = _CELLS_AT_ONCE // spreads[0].size + 1
        for first in range(0, len(members), at_once):
            own = patterns[first : first + at_once]
            cells = members[first : first + at_once, None], gaps[own]
            filled[cells] = -(spreads[own] @ pulls[cells][..., None])[..., 0]
    return filled, doubt.reshape(size, size)
