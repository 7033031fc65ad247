"""Trends and cycles, which would otherwise be hidden causes of every column that has them."""

import math
from collections.abc import Sequence

import numpy as np

from sepset.data.table import Table
from sepset.design.background import Background, indicators_of, orthonormal, spread_of
from sepset.design.lagging import earlier_rows

_LEAST_UNITS_PER_WAVE = 5  # with fewer, the waves' means would take much of what the units have to say
_MOST_PHASES = 24  # a longer cycle gets only its first harmonics
_LEAST_HARMONICS, _ROWS_PER_HARMONIC = 3, 300
LEAST_CYCLES = 2
_FALSE_CYCLES = 1e-3  # a bound on the chance of one; it would cost little
_MOST_COLUMNS = 200  # in which to look for cycles


def by_wave(table: Table) -> bool:
    """Whether each wave's mean stands for the calendar."""
    assert table.roles.time is not None
    return table.roles.unit is not None and table.rows >= _LEAST_UNITS_PER_WAVE * len(
        np.unique(table.roles.time)
    )


def calendar_of(table: Table, periods: Sequence[float]) -> Background:
    assert table.roles.time is not None
    if by_wave(table):
        return Background.of_groups(np.unique(table.roles.time, return_inverse=True)[1])
    return Background.of_terms(_terms(table.roles.time, periods))


def background_of(table: Table, periods: Sequence[float]) -> Background:
    """The calendar, and each unit's level."""
    calendar = calendar_of(table, periods)
    return calendar if table.roles.unit is None else Background.of_groups(table.roles.unit) + calendar


def _terms(time: np.ndarray, periods: Sequence[float]) -> np.ndarray:
    """An intercept, a line, and each cycle's harmonics, of which a full set equals its phases' indicators."""
    terms = [np.ones(len(time)), (time - time.mean()) / (time.std() or 1)]
    some = min(max(len(time) // _ROWS_PER_HARMONIC, _LEAST_HARMONICS), _MOST_PHASES // 2)
    for period in periods:
        for harmonic in range(1, 1 + (int(period // 2) if period <= _MOST_PHASES else some)):
            angle = 2 * np.pi * harmonic * (time % period) / period
            terms += [np.cos(angle), np.sin(angle)]
    return np.column_stack(terms)


def find_periods(table: Table, candidates: Sequence[float]) -> tuple[float, ...]:
    """Keep the period that explains most beyond chance, given each column's own two lags, and repeat."""
    assert table.roles.time is not None
    candidates = [period for period in candidates if LEAST_CYCLES * period <= np.ptp(table.roles.time) + 1]
    columns = [
        values
        for v in range(0, len(table.names), -(-len(table.names) // _MOST_COLUMNS))
        for values in (indicators_of(table, v, 2) if table.levels[v] else [table.columns[v]])
    ]
    earlier = [earlier_rows(table, lag) for lag in (1, 2, 0)]
    kept: list[float] = []
    rarity = math.log(max(len(columns), 1) / _FALSE_CYCLES)
    while columns and (untried := [period for period in candidates if period not in kept]):
        background, known = background_of(table, kept), orthonormal(_terms(table.roles.time, kept))
        left = np.array([background.residual(values) / (spread_of(values) or 1) for values in columns])
        own = np.pad(left, [(0, 0), (0, 1)], constant_values=np.nan)[:, earlier]  # columns, lags, rows
        complete = ~np.isnan(own).any(axis=1, keepdims=True)
        own, rows = np.where(complete, own, 0), np.maximum(complete.sum(axis=(1, 2)), 2)
        products, gains = own @ own.transpose(0, 2, 1), []
        for period in untried:
            terms = _terms(table.roles.time, [period])
            basis = orthonormal(terms - known @ (known.T @ terms))
            shared = own @ basis
            after = _noise(products - shared @ shared.transpose(0, 2, 1), rows)
            size = basis.shape[1]
            chance = size + 2 * math.sqrt(size * rarity) + 2 * rarity  # Laurent and Massart's (2000) bound
            gain = (rows - size - known.shape[1]) * np.log(_noise(products, rows) / after)
            gains.append(np.maximum(gain - chance, 0).sum())
        if max(gains) <= 0:
            break
        kept.append(untried[int(np.argmax(gains))])
    return tuple(sorted(kept))


def _noise(products: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """What the first two of three variables leave of the last, for each of a stack of matrices."""
    return 1 / np.linalg.inv(products + 1e-10 * rows[:, None, None] * np.eye(3))[:, 2, 2]
