"""Which cycles a series has, and how finely each must be drawn."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sepset.data.table import Table
from sepset.data.timeline import Cycle
from sepset.design.background import orthonormal
from sepset.design.time.calendar import cycle_terms
from sepset.design.time.lagging import time_of, timeline_of
from sepset.design.time.spectrum import has_schedule, shared_period
from sepset.design.time.surprises import Surprises

LEAST_CYCLES = 2
_LEAST_CYCLES_FOR_DETAIL = 4
_MOST_POWER = 3
_MOST_PLAIN_HARMONICS = 12  # so a period of up to 24 steps starts with a level for each phase
_LEAST_HARMONICS, _ROWS_PER_HARMONIC = 3, 300
_MOST_HARMONICS, _MOST_CELLS = 168, 10_000_000  # a week of half hours; rows times harmonics
_MOST_CHEAP_HARMONICS = 26  # a year of weeks
_PERIODS_PER_STEP = 0.5  # so many of a spectrum's values are independent
_FALSE_CYCLES = 1e-3  # a bound on the chance of one; it would cost little


def plain_cycle(period: float, rows: int) -> Cycle:
    if period <= 2 * _MOST_PLAIN_HARMONICS:
        return Cycle(period, int(period // 2))
    return Cycle(period, min(max(rows // _ROWS_PER_HARMONIC, _LEAST_HARMONICS), _MOST_PLAIN_HARMONICS))


def next_cycle(table: Table, periods: Sequence[float], surprises: Surprises) -> Cycle | None:
    """The cycle that explains most beyond chance, if any does."""
    candidates = _candidates(table, periods)
    gains = {cycle: _gains(cycle_terms(table, cycle), surprises).sum() for cycle in candidates}
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best is not None and gains[best] > 0 else None


def unforeseen_cycle(table: Table, surprises: Surprises) -> Cycle | None:
    """One whose period comes from the rows. Any period might have, so it needs more evidence."""
    if (period := shared_period(table, surprises)) is None:
        return None
    tried = _PERIODS_PER_STEP * (int(np.ptp(time_of(table))) + 1)
    cycle = plain_cycle(period, table.rows)
    wave = cycle_terms(table, cycle._replace(harmonics=1))
    is_shared = np.count_nonzero(_gains(wave, surprises, tried)) >= 2
    return cycle if is_shared and not has_schedule(table) else None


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
        # A brief peak, as at Christmas, may hardly show in the plain cycle.
        worth_trying = powers or sharp.harmonics <= _MOST_CHEAP_HARMONICS
        if worth_trying and sharp.harmonics > plain.harmonics and sharp not in known:
            yield sharp


def _gains(terms: np.ndarray, surprises: Surprises, tried: float | None = None) -> np.ndarray:
    """For each column: twice the rise in log likelihood, beyond what chance gives in so many tries."""
    known, past, noise, _ = surprises
    fresh = orthonormal(terms - known @ (known.T @ terms))
    size = fresh.shape[1]
    on_noise, on_past = (noise @ fresh)[:, None], past @ fresh
    # The past's slopes are fitted anew beside the cycle.
    shared = on_past @ on_noise.mT
    regained = shared.mT @ np.linalg.solve((1 + 1e-9) * np.eye(past.shape[1]) - on_past @ on_past.mT, shared)
    explained = (on_noise @ on_noise.mT + regained)[:, 0, 0]
    gains = -np.maximum(surprises.freedom - size, 0) * np.log(np.maximum(1 - explained, 1e-12))
    rarity = math.log((tried or max(len(noise), 1)) / _FALSE_CYCLES)
    chance = size + 2 * math.sqrt(size * rarity) + 2 * rarity  # Laurent and Massart's (2000) bound
    return np.maximum(gains - chance, 0)
