"""Units that grow at different rates, as countries do, which would join every column that grows."""

import math

import numpy as np

from sepset.data.table import Table
from sepset.design.background import VANISHED, Background, as_floats, spread_of
from sepset.design.time.calendar import background_of
from sepset.design.time.lagging import earlier_rows, with_timeline
from sepset.design.time.short_panel import has_few_waves
from sepset.stats.regression import residuals

# What the slopes must gain. In simulated panels without trends, a slow column gains about 2 for each unit.
_GAIN, _GAIN_PER_UNIT = 30, 3
_MOST_COLUMNS = 50


def has_unit_trends(table: Table) -> bool:
    """Whether a slope for each unit of a long panel explains two columns, beyond their own last values."""
    if table.roles.unit is None or has_few_waves(table):
        return False
    levels, lines = background_of(table), background_of(with_timeline(table, unit_trends=True))
    earlier, bar = earlier_rows(table, 1), _GAIN + _GAIN_PER_UNIT * (lines.size - levels.size)
    ordered = np.flatnonzero(table.levels <= 2)
    columns = (as_floats(table, v) for v in ordered[:: len(ordered) // _MOST_COLUMNS + 1].tolist())
    return sum(_gain(values, earlier, levels, lines) > bar for values in columns) >= 2


def _gain(values: np.ndarray, earlier: np.ndarray, levels: Background, lines: Background) -> float:
    rows = np.flatnonzero((earlier >= 0) & ~np.isnan(values + values[earlier]))
    noises = []
    for background in (levels, lines):
        left = background.residual(values)
        noises.append(spread_of(residuals(left[rows], left[earlier[rows]][None])))
    if min(noises) <= VANISHED * spread_of(values):
        return 0.0
    return 2 * len(rows) * math.log(noises[0] / noises[1])
