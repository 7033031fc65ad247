"""A period that the clock does not suggest, such as a tide's, or a year's in numbered weeks."""

import numpy as np

from sepset.data.table import Table
from sepset.design.background import as_floats
from sepset.design.time.lagging import time_of, units_of
from sepset.design.time.surprises import Surprises

_LEAST_CYCLES = 4  # with fewer, a slow series' own swings would pass for a cycle
_MOST_STEPS_PER_ROW = 8  # a sparser grid has more echoes of its gaps than peaks
_PADDING, _FINER = 4, 64  # frequencies tried per cycle in the span; and then around the best of them
_NEIGHBOURS = 7  # independent frequencies on each side of a peak
_SPIKE = 8  # times the highest of them. A pure wave has 21, and simulated slow series had up to 6.
_NEARLY_WHOLE = 0.05  # of a cycle, over the whole span
_MOST_COLUMNS, _REPEATED = 200, 0.005  # what a repeat may leave, as a share of a column's variance


def shared_period(table: Table, surprises: Surprises) -> float | None:
    """The highest peak that two columns have in their spectra, in steps."""
    time = time_of(table) - time_of(table).min()
    span = int(time.max()) + 1
    if len(surprises.noise) < 2 or span > _MOST_STEPS_PER_ROW * table.rows:
        return None
    series = np.array([np.bincount(time, noise, span) for noise in surprises.noise])
    powers = np.array([abs(np.fft.rfft(each, _PADDING * span)) ** 2 for each in series])
    shared = np.partition(powers, -2, axis=0)[-2]
    shared[: _PADDING * _LEAST_CYCLES] = 0
    peak = int(shared.argmax())
    if not peak or np.count_nonzero(_stands_out(powers, peak)) < 2:
        return None
    # An error in the frequency adds up along the series, so it is sought more finely.
    nearby = np.minimum((peak + np.linspace(-2, 2, _FINER + 1)) / (_PADDING * span), 0.5)
    waves = (np.exp(2j * np.pi * frequency * np.arange(span)) for frequency in nearby)
    fits = [np.sum((series @ wave.real) ** 2 + (series @ wave.imag) ** 2) for wave in waves]
    period = 1 / float(nearby[np.argmax(fits)])
    return float(round(period)) if span * abs(1 / period - 1 / round(period)) < _NEARLY_WHOLE else period


def _stands_out(powers: np.ndarray, peak: int) -> np.ndarray:
    """For each column: whether the peak is a spike. Slow series that drive each other make a broad hump."""
    near, far = _PADDING, _PADDING * (_NEIGHBOURS + 1)
    sides = powers[:, max(peak - far, 0) : peak - near], powers[:, peak + near + 1 : peak + far + 1]
    return powers[:, peak] > _SPIKE * np.hstack(sides).max(axis=1)


def has_schedule(table: Table) -> bool:
    """Whether a column repeats itself exactly, as a rota does. Its cycle is then no hidden cause."""
    first = np.flatnonzero(units_of(table) == units_of(table)[0])
    time = time_of(table)[first] - time_of(table)[first[0]]
    if time[-1] > _MOST_STEPS_PER_ROW * table.rows:
        return False
    return any(
        _repeats(time, as_floats(table, v)[first]) for v in range(min(len(table.names), _MOST_COLUMNS))
    )


def _repeats(time: np.ndarray, values: np.ndarray) -> bool:
    time, values = time[~np.isnan(values)], values[~np.isnan(values)]
    if len(values) < 2 * _LEAST_CYCLES or not np.ptp(values):
        return False
    values, size = (values - values.mean()) / values.std(), 2 * (int(time[-1]) + 1)
    seen, plain, squared = (np.fft.rfft(np.bincount(time, each), size) for each in (None, values, values**2))
    # For each lag: the number of pairs so far apart, and half the sum of their squared differences.
    pairs = np.fft.irfft(abs(seen) ** 2)[: size // 4]
    apart = np.fft.irfft((seen * squared.conj()).real - abs(plain) ** 2)[: size // 4]
    shares = (apart / np.maximum(pairs, 1))[pairs > len(values) / 4]
    return bool(np.any((shares < _REPEATED) & (np.maximum.accumulate(shares) > 1 / 2)))
