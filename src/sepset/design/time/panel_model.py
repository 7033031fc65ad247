"""The autoregression y = A past + level + noise, fitted to a short panel by maximum likelihood.

Each unit's level and absent cells are unknowns, which expectation-maximisation fills. The levels are random,
and may depend on a unit's first values (Bhargava and Sargan 1983). Units that grow at different rates
each have a random rate too.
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


class _Window(NamedTuple):
    """One wave's equation in a unit's long row: the unit's own terms, the past and the present."""

    cells: np.ndarray
    scales: np.ndarray  # per cell: the wave's place on the line for a rate, and 1 otherwise

    @property
    def block(self) -> tuple[np.ndarray, ...]:
        return np.ix_(self.cells, self.cells)

    @property
    def factors(self) -> np.ndarray:
        return np.outer(self.scales, self.scales)


class _Batch(NamedTuple):
    """Patterns of gaps that have the same number of them."""

    gaps: np.ndarray  # patterns by gaps: their places
    units: np.ndarray  # per pattern: how many have it
    rows: np.ndarray
    patterns: np.ndarray  # per row


def unit_shapes(waves: int, growing: bool) -> np.ndarray:
    """Waves by terms, orthogonal and each with a mean square of 1: a unit's level, and any line."""
    along = np.arange(waves) - (waves - 1) / 2
    return np.column_stack([np.ones(waves), along / along.std()]) if growing else np.ones((waves, 1))


def fit_panel(values: np.ndarray, lags: int, growing: bool = False) -> PanelModel:
    """`values` is units by waves by columns, standardised, with NaN where absent."""
    units, waves, size = values.shape
    shapes = unit_shapes(waves - lags, growing)
    own = shapes.shape[1]
    # A unit is one long row: its own terms, and then each wave.
    seen = np.hstack([np.full((units, own * size), np.nan), values.reshape(units, -1)])
    cells = np.arange(seen.shape[1]).reshape(-1, size)
    windows = [
        _Window(
            np.append(cells[:own], cells[first : first + lags + 1]),
            np.repeat([*shape, *np.ones(lags + 1)], size),
        )
        for first, shape in enumerate(shapes, own)
    ]
    causes, past = slice(0, (own + lags) * size), slice(own * size, (own + lags) * size)
    present = slice(causes.stop, None)

    levels = np.ma.masked_invalid(values).mean(axis=1).filled(0)
    start = np.where(np.isnan(seen), np.tile(levels, own + waves), seen)
    if growing:
        along = unit_shapes(waves, growing)[:, 1]
        start[:, cells[1]] = along @ start[:, cells[own:]] / waves
    moments = start.T @ start / units + _FIRST_RIDGE * np.eye(cells.size)
    rows, batches = _batches(seen, condense=True)
    slopes = np.zeros((causes.stop, size))
    for _ in range(_MOST_ROUNDS):
        pooled = np.mean([moments[window.block] * window.factors for window in windows], axis=0)
        pooled += _RIDGE * np.eye(len(pooled))
        before, slopes = slopes, solve(pooled[causes, causes], pooled[causes, present])
        noise = pooled[present, present] - pooled[present, causes] @ slopes
        precision = _precision(moments[causes, causes], windows, slopes, noise)
        if abs(slopes - before)[past].max() < _SETTLED:
            break
        filled, doubt = _expected(rows, batches, precision)
        moments = (filled.T @ filled + doubt) / units

    pasts = np.array([np.eye(cells.size)[window.cells[past]] for window in windows])
    between = sum(part @ moments @ part.T for part in np.tensordot(shapes.T, pasts, 1) / len(windows))
    within = (pooled[past, past] - between) * len(windows) / (len(windows) - own)
    filled = _expected(*_batches(seen, condense=False), precision)[0]
    return PanelModel(slopes[past], noise, within, filled[:, own * size :].reshape(values.shape))


def _precision(
    first: np.ndarray, windows: list[_Window], slopes: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Of a unit's long row. `first` is the covariance of its own terms and its first waves."""
    precision = np.zeros((windows[-1].cells[-1] + 1,) * 2)
    precision[: len(first), : len(first)] = np.linalg.inv(first + _RIDGE * np.eye(len(first)))
    error = np.vstack([-slopes, np.eye(len(noise))])
    each = error @ np.linalg.solve(noise, error.T)
    for window in windows:
        precision[window.block] += each * window.factors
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
