"""What the gaps leave of each pair of columns."""

import numpy as np

from sepset.data.table import Table

_FEW_SHARED_ROWS = 10
_CHUNK_ROWS = 1 << 15


def rows_together(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each pair: the cases that have both, and whether those show nothing, being few or alike in one."""
    size, gappy = len(table.names), np.flatnonzero(table.gaps)
    sums = np.zeros((3, size, len(gappy)))
    for first in range(0, table.rows, _CHUNK_ROWS):
        rows = slice(first, first + _CHUNK_ROWS)
        values = np.array([column[rows] for column in table.columns], np.float64)
        present = np.where(table.levels[:, None] > 0, values >= 0, ~np.isnan(values))
        values = np.where(present, (values - table.center[:, None]) / table.scale[:, None], 0)
        weights = present[gappy].T * (
            1.0 if table.counts is None else table.counts[rows, None].astype(np.float64)
        )
        sums += [present.astype(np.float64) @ weights, values @ weights, (values * values) @ weights]
    together, blind = np.full((size, size), float(table.cases)), np.zeros((size, size), bool)
    together[:, gappy], together[gappy] = sums[0], sums[0].T
    constant = sums[2] * sums[0] - sums[1] ** 2 <= 1e-10 * sums[2] * sums[0]
    blind[:, gappy] = constant | (sums[0] < min(_FEW_SHARED_ROWS / table.roles.worth, table.cases / 2))
    blind |= blind.T
    np.fill_diagonal(blind, False)
    return together, blind
