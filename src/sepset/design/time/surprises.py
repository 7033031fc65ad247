"""What neither the calendar, the switches nor its own past explain of each column.

Cycles and breaks are sought in this, since a slow series would otherwise seem to have both.
"""

from typing import NamedTuple

import numpy as np

from sepset.data.table import Table
from sepset.design.background import VANISHED, Background, indicators_of, orthonormal, spread_of
from sepset.design.time.calendar import calendar_terms, with_units
from sepset.design.time.lagging import earlier_rows, timeline_of

_OWN_LAGS, _SWITCH_LAGS = 3, 6
_MOST_COLUMNS, _LEAST_COLUMNS, _MOST_CELLS = 200, 10, 5_000_000
_ROWS_PER_SWITCH_TERM = 10
_RIDGE = 1e-10


class Surprises(NamedTuple):
    """A column is 0 on the rows where it or its past is missing."""

    known: np.ndarray  # rows by terms: an orthonormal basis of the calendar and the switches
    past: np.ndarray  # columns by lags by rows, orthonormal within each column
    noise: np.ndarray  # columns by rows, of length 1
    present: np.ndarray  # columns by rows

    @property
    def freedom(self) -> np.ndarray:
        return np.maximum(self.present.sum(axis=1) - self.known.shape[1] - _OWN_LAGS, 0)


def surprises_of(table: Table) -> Surprises:
    """Of a wide or long table, only some columns are read."""
    known = orthonormal(np.column_stack([calendar_terms(table, _OWN_LAGS), *_switch_terms(table)]))
    background = with_units(Background.of_basis(known), table)
    earlier = [earlier_rows(table, lag) for lag in range(_OWN_LAGS + 1)]
    columns = [background.residual(values) / (spread_of(values) or 1) for values in _some_columns(table)]
    left = np.reshape([values for values in columns if spread_of(values) > VANISHED], (-1, table.rows))
    copies = np.pad(left, [(0, 0), (0, 1)], constant_values=np.nan)[:, earlier]
    present = ~np.isnan(copies).any(axis=1, keepdims=True)
    copies = np.where(present, copies, 0)
    copies = np.where(present, copies - copies @ known @ known.T, 0)

    past = copies[:, 1:]
    past = np.linalg.solve(np.linalg.cholesky(past @ past.mT + _RIDGE * table.rows * np.eye(_OWN_LAGS)), past)
    noise = (copies[:, :1] - copies[:, :1] @ past.mT @ past)[:, 0]
    noise /= np.sqrt(np.vecdot(noise, noise) + _RIDGE * table.rows)[:, None]
    return Surprises(known, past, noise, present[:, 0])


def _some_columns(table: Table) -> list[np.ndarray]:
    free = [v for name, v in table.index.items() if name not in timeline_of(table).switches]
    most = min(max(_MOST_CELLS // table.rows, _LEAST_COLUMNS), _MOST_COLUMNS)
    return [values for v in free[:: len(free) // most + 1] for values in _as_numbers(table, v, 1)]


def _switch_terms(table: Table) -> list[np.ndarray]:
    """With their lags, so that a switch's delayed effect is not taken for a break."""
    switches = [v for name, v in table.index.items() if name in timeline_of(table).switches]
    columns = [values for v in switches for values in _as_numbers(table, v, 3)]
    terms = []
    for lag in range(_SWITCH_LAGS + 1):
        earlier = earlier_rows(table, lag)
        rows = np.where(earlier < 0, np.arange(table.rows), earlier)
        terms += [np.nan_to_num(values[rows]) for values in columns]
    return terms[: table.rows // _ROWS_PER_SWITCH_TERM]


def _as_numbers(table: Table, column: int, most: int) -> list[np.ndarray]:
    if table.levels[column]:
        return indicators_of(table, column, most)
    return [(table.columns[column] - table.center[column]) / table.scale[column]]
