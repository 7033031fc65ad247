"""Which cycles a series has, and how finely each must be drawn."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sepset.data.table import Table
from sepset.data.timeline import Cycle
from sepset.design.background import orthonormal
from sepset.design.time.calendar import cycle_terms
from sepset.design.time.lagging import time_of, timeline_of
from sepset.design.time.surprises import Surprises

LEAST_CYCLES = 2
_LEAST_CYCLES_FOR_DETAIL = 4
_MOST_POWER = 3
_MOST_PLAIN_HARMONICS = 12  # so a period of up to 24 steps starts with a level for each phase
_LEAST_HARMONICS, _ROWS_PER_HARMONIC = 3, 300
_MOST_HARMONICS, _MOST_CELLS = 168, 10_000_000  # a week of half hours; rows times harmonics
_FALSE_CYCLES = 1e-3  # a bound on the chance of one; it would cost little


def plain_cycle(period: float, rows: int) -> Cycle:
    if period <= 2 * _MOST_PLAIN_HARMONICS:
        return Cycle(period, int(period // 2))
    return Cycle(period, min(max(rows // _ROWS_PER_HARMONIC, _LEAST_HARMONICS), _MOST_PLAIN_HARMONICS))


def next_cycle(table: Table, periods: Sequence[float], surprises: Surprises) -> Cycle | None:
    """The cycle that explains most beyond chance, if any does."""
    gains = {cycle: _gain(cycle_terms(table, cycle), surprises) for cycle in _candidates(table, periods)}
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best is not None and gains[best] > 0 else None


def _candidates(table: Table, periods: Sequence[float]) -> Iterator[Cycle]:
    """A new period, a changing swing, or sharper edges, as office hours have."""
    known, span = timeline_of(table).cycles, np.ptp(time_of(table)) + 1
    for period in periods:
        plain, powers = plain_cycle(period, table.rows), [c.power for c in known if c.period == period]
        if not powers and span >= LEAST_CYCLES * period:
            yield plain
        if span < _LEAST_CYCLES_FOR_DETAIL * period:
            continue
        if (power := max(powers, default=0) + 1) <= _MOST_POWER:
            yield plain._replace(power=power)
        sharp = Cycle(period, min(int(period // 2), _MOST_HARMONICS, _MOST_CELLS // table.rows))
        if powers and sharp.harmonics > plain.harmonics and sharp not in known:
            yield sharp


def _gain(terms: np.ndarray, surprises: Surprises) -> float:
    """Twice the rise in log likelihood, less what chance gives, summed over the columns that gain."""
    known, past, noise, _ = surprises
    fresh = orthonormal(terms - known @ (known.T @ terms))
    size = fresh.shape[1]
    on_noise, on_past = (noise @ fresh)[:, None], past @ fresh
    # The past's slopes are fitted anew beside the cycle.
    shared = on_past @ on_noise.mT
    regained = shared.mT @ np.linalg.solve((1 + 1e-9) * np.eye(past.shape[1]) - on_past @ on_past.mT, shared)
    explained = (on_noise @ on_noise.mT + regained)[:, 0, 0]
    gains = -np.maximum(surprises.freedom - size, 0) * np.log(np.maximum(1 - explained, 1e-12))
    rarity = math.log(max(len(noise), 1) / _FALSE_CYCLES)
    chance = size + 2 * math.sqrt(size * rarity) + 2 * rarity  # Laurent and Massart's (2000) bound
    return float(np.maximum(gains - chance, 0).sum())
