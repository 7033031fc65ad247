"""Each row beside its own past. Lags go by stamp, never by position, and never cross from unit to unit.

Every function here takes a table whose rows are sorted by unit, and then by time.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from sepset.data.table import GAP, Table
from sepset.data.timeline import Timeline
from sepset.design.background import with_columns

_MOST_DROPPED = 0.1  # of the rows


def time_of(table: Table) -> np.ndarray:
    assert table.roles.time is not None
    return table.roles.time


def timeline_of(table: Table) -> Timeline:
    assert table.roles.timeline is not None
    return table.roles.timeline


def with_timeline(table: Table, **found: Any) -> Table:
    return table.with_roles(timeline=replace(timeline_of(table), **found))


def units_of(table: Table) -> np.ndarray:
    return np.zeros(table.rows, np.int64) if table.roles.unit is None else table.roles.unit


def rows_per_unit(table: Table) -> float:
    return table.rows / len(np.unique(units_of(table)))


def ages(table: Table) -> np.ndarray:
    """How many steps each row comes after its unit's first."""
    time, units = time_of(table), units_of(table)
    return time - time[np.searchsorted(units, units)]


def earlier_rows(table: Table, lag: int) -> np.ndarray:
    """For each row, the row `lag` steps before it, or -1."""
    age = ages(table)
    keys = units_of(table) * (int(age.max()) + lag + 1) + age
    found = np.searchsorted(keys, keys - lag)
    return np.where(keys[found] == keys - lag, found, -1)


def shifted(table: Table, column: int, rows: np.ndarray) -> np.ndarray:
    """The column on these rows, with a gap for the row -1."""
    values = table.columns[column][rows]
    values[rows < 0] = GAP if table.levels[column] else np.nan
    return values


def lagged(table: Table, most: int) -> Table:
    """A copy of each column at each lag, the oldest first, on the rows whose unit has so long a past."""
    size, rows = len(table.names), np.flatnonzero(ages(table) >= most)
    lags = np.arange(most, -1, -1)
    sources = [earlier_rows(table, lag)[rows] for lag in lags.tolist()]
    wide = with_columns(
        table.take(rows).select(list(range(size)) * len(lags)),
        [shifted(table, v, source) for source in sources for v in range(size)],
        lags=np.repeat(lags, size),
    )
    if not wide.gaps.any():
        return wide
    # Rows in an outage say little, and filling their gaps would take most of the run.
    kept = np.flatnonzero(2 * sum(map(wide.present, range(len(wide.names)))) >= len(wide.names))
    return wide.take(kept) if len(kept) > (1 - _MOST_DROPPED) * wide.rows else wide
