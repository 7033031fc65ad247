"""Columns that stay as they are for long stretches, as a law or a list price does."""

import numpy as np

from sepset.data.table import Table
from sepset.design.background import as_floats
from sepset.design.time.lagging import units_of

_FEW_CHANGES = 2  # on and off again
_STEPS_PER_CHANGE = 50
_ROWS_AWAY_PER_CHANGE = 4  # so that brief events, such as alarms, can still have causes


def find_switches(table: Table) -> frozenset[str]:
    """So few changes cannot show what causes them, and the column's own past would hide what they cause."""
    return frozenset(name for name, v in table.index.items() if _is_switch(table, v))


def _is_switch(table: Table, column: int) -> bool:
    present = table.present(column)
    values, units = as_floats(table, column)[present], units_of(table)[present]
    changes = np.count_nonzero((values[1:] != values[:-1]) & (units[1:] == units[:-1]))
    if changes <= _FEW_CHANGES:
        return True
    if changes > len(values) / _STEPS_PER_CHANGE:
        return False
    away = len(values) - np.unique(values, return_counts=True)[1].max()
    return bool(away >= _ROWS_AWAY_PER_CHANGE * changes)
