"""Units that grow at different rates, or have seasons of their own, which would join the columns that do."""

import math
from collections.abc import Iterator

import numpy as np

from sepset.data.table import Table
from sepset.design.background import VANISHED, Background, as_floats, spread_of
from sepset.design.time.calendar import background_of
from sepset.design.time.lagging import ages, earlier_rows, rows_per_unit, timeline_of, units_of, with_timeline
from sepset.design.time.short_panel import has_few_waves
from sepset.stats.regression import residuals

# What the terms must gain. In simulated panels without trends, a slow column gains about 2 for each slope.
_GAIN, _GAIN_PER_TERM = 30, 3
_MOST_COLUMNS = 50
_LEAST_WAVES = 8  # with fewer, a line cannot be told from a column's own past
_LEAST_CYCLES, _LONGEST_CYCLE = 3, 24


def has_unit_trends(table: Table) -> bool:
    """Whether a slope for each unit explains two columns.

    A short panel's model already takes a unit's level as the drift of a random walk, and more precisely.
    """
    if table.roles.unit is None or rows_per_unit(table) < _LEAST_WAVES:
        return False
    lines = with_timeline(table, unit_trends=True)
    gaining = _gaining(table, lines)
    return sum(not has_few_waves(table) or _keeps_to_lines(lines, values) for values in gaining) >= 2


def own_cycle(table: Table) -> int:
    """The period at which the units of a long panel each follow their own cycle, or 0."""
    if table.roles.unit is None or has_few_waves(table):
        return 0
    longest = min(rows_per_unit(table) / _LEAST_CYCLES, _LONGEST_CYCLE)
    found = 0
    for period in sorted(int(each) for each in timeline_of(table).periods if each == int(each) <= longest):
        before, after = (with_timeline(table, unit_cycle=each) for each in (found, period))
        if len(list(_gaining(before, after))) >= 2:
            found = period
    return found


def _gaining(table: Table, richer: Table) -> Iterator[np.ndarray]:
    """The columns that the richer background explains better, beyond their own last values."""
    plain, rich = background_of(table), background_of(richer)
    earlier, bar = earlier_rows(table, 1), _GAIN + _GAIN_PER_TERM * max(rich.size - plain.size, 0)
    ordered = np.flatnonzero(table.levels <= 2)
    columns = (as_floats(table, v) for v in ordered[:: len(ordered) // _MOST_COLUMNS + 1].tolist())
    return (values for values in columns if _gain(values, earlier, plain, rich) > bar)


def _gain(values: np.ndarray, earlier: np.ndarray, plain: Background, rich: Background) -> float:
    rows = np.flatnonzero((earlier >= 0) & ~np.isnan(values + values[earlier]))
    noises = []
    for background in (plain, rich):
        left = background.residual(values)
        noises.append(spread_of(residuals(left[rows], left[earlier[rows]][None])))
    if min(noises) <= VANISHED * spread_of(values):
        return 0.0
    return 2 * len(rows) * math.log(noises[0] / noises[1])


def _keeps_to_lines(table: Table, values: np.ndarray) -> bool:
    """Whether the column strays less from its units' lines than a random walk with such steps would."""
    left, earlier, units = background_of(table).residual(values), earlier_rows(table, 1), units_of(table)
    steps = (left - left[earlier])[earlier >= 0]
    waves = ages(table)[np.searchsorted(units, units, side="right") - 1] + 1
    # In W waves, a walk strays by (W² - 4) / 15 of a step's variance, summed over them.
    walk = np.nanmean(steps**2) * np.mean((waves + 2) * (waves - 1) / (15 * waves))
    return bool(np.nanmean(left**2) < walk * (1 - 1 / math.sqrt(len(np.unique(units)))))
