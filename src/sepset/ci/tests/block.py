"""The block test: Pillai's trace between two variables' blocks of features, given the blocks of Z.

Two blocks have the same canonical correlations in a matrix and in its inverse. So a test given all
but a few variables is the ordinary test, run on the precision matrix and given those few.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from sepset._errors import quoted
from sepset._kernel import routine
from sepset._notice import Notice
from sepset.ci.loop import Fields, as_it_is, build_loop
from sepset.ci.tester import Settings, Setup, Tester, refuse_correlations
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.clusters import clustering_of, design_effect
from sepset.stats.features import build_features
from sepset.stats.moments import VANISHED, Moments, Products, dot, product
from sepset.stats.tails import log_chi2_tail

RIDGE = 1e-6
_FEW_VALUES, _LEAST_SQUARED_SKEW = 5, 16
_SPARE_ROWS = 10  # beyond its columns, that a question needs once gaps have taken most of its rows


class Blocks(NamedTuple):
    products: Products
    starts: np.ndarray
    fitted: np.ndarray  # as in Moments
    rows: int
    worth: np.ndarray  # per row, if there are gaps: how many independent cases it amounts to
    width: int  # of all variables, with what was fitted
    inverted: bool  # `products` is the precision matrix, and Z lists the variables left out
    gaps: np.ndarray  # per variable; all zero if `products` already allows for the gaps
    present: np.ndarray
    clustering: np.ndarray  # as in Table; empty without clusters
    together: np.ndarray  # rows per pair, if `products` was estimated despite gaps; else empty
    columns: np.ndarray  # this and the rest: scratch
    matrix: np.ndarray
    masked: np.ndarray


@routine
def pillai_trace(blocks: Blocks, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    """Return the trace, the product of the two blocks' ranks, the rank of Z, and the rows used."""
    count = x_start = y_start = z_fitted = 0
    has_gaps = False
    for i in range(k + 2):
        variable = z[i] if i < k else min(x, y) if i == k else max(x, y)
        x_start = count if i == k else x_start
        y_start = count
        z_fitted += blocks.fitted[variable] * (i < k)
        has_gaps |= blocks.gaps[variable] > 0
        for column in range(blocks.starts[variable], blocks.starts[variable + 1]):
            blocks.columns[count] = column
            count += 1
    matrix = blocks.matrix
    if has_gaps:
        rows = _covariance_of_complete_rows(blocks, x, y, z, k, count)
    else:
        rows = blocks.together[x, y] if len(blocks.together) else float(blocks.rows)
        for i in range(count):
            for j in range(i + 1):
                matrix[i, j] = product(blocks.products, blocks.columns[i], blocks.columns[j])
    z_rank = x_rank = y_rank = 0
    for pivot in range(count):
        variance = matrix[pivot, pivot]
        if not variance > VANISHED:
            continue
        z_rank += pivot < x_start
        x_rank += x_start <= pivot < y_start
        y_rank += y_start <= pivot
        # Z is taken out of everything; X and Y are each whitened, but not taken out of each other.
        last = y_start if x_start <= pivot < y_start else count
        for i in range(pivot + 1, count):
            factor = matrix[i, pivot] / variance
            for j in range(pivot + 1, min(i + 1, last)):
                matrix[i, j] -= factor * matrix[j, pivot]
            for j in range(x_start, y_start if pivot >= y_start else 0):
                matrix[i, j] -= factor * matrix[pivot, j]
    trace = 0.0
    for i in range(y_start, count):
        for j in range(x_start, y_start):
            if matrix[i, i] > VANISHED and matrix[j, j] > VANISHED:
                trace += matrix[i, j] ** 2 / (matrix[i, i] * matrix[j, j])
    x_fitted, y_fitted = blocks.fitted[min(x, y)], blocks.fitted[max(x, y)]
    z_rank += z_fitted
    if blocks.inverted:
        z_rank = blocks.width - count - z_fitted - x_fitted - y_fitted
    width = z_rank + count - x_start
    if rows < width + 2 or rows < min(width + _SPARE_ROWS, blocks.rows / 2):
        trace = np.nan
    # Features that were fitted to the other's are counted as all that they were chosen from.
    df = x_rank * y_rank + (x_fitted * y_rank + y_fitted * x_rank) * (x_rank * y_rank > 0)
    return trace, float(df), float(z_rank), rows


@routine
def _covariance_of_complete_rows(blocks: Blocks, x: int, y: int, z: np.ndarray, k: int, count: int) -> float:
    values, masked, matrix = blocks.products.values, blocks.masked, blocks.matrix
    length = len(blocks.worth)
    for row in range(length):
        masked[0, row] = blocks.worth[row] * (blocks.present[x, row] & blocks.present[y, row])
    for i in range(k):
        for row in range(length if blocks.gaps[z[i]] else 0):
            masked[0, row] *= blocks.present[z[i], row]
    rows = 0.0
    for row in range(length):
        rows += masked[0, row]
    for i in range(count):
        column = blocks.columns[i]
        mean = dot(masked, 0, values, column) / rows
        for row in range(length):
            masked[1, row] = (values[column, row] - mean) * masked[0, row]
        for j in range(i + 1):
            matrix[i, j] = dot(masked, 1, values, blocks.columns[j]) / rows
    return rows


@routine
def _block_test(blocks: Blocks, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    trace, df, z_rank, rows = pillai_trace(blocks, x, y, z, k)
    if trace != trace:
        return np.nan, np.nan, np.nan, rows
    statistic = (rows - 1 - z_rank) * trace / design_effect(blocks.clustering, x, y)
    return log_chi2_tail(statistic, df), statistic, df, rows


@dataclass(frozen=True)
class Block(Settings):
    """For numbers, categories and mixes. It sees additive curves, unless `linear`."""

    name: ClassVar[str] = "block"
    _screens: ClassVar[bool] = True
    linear: bool = False

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        refuse_correlations(table, self.name)
        return BlockTester(
            self,
            table,
            setup,
            Moments(table, build_features(table, not self.linear, pool), RIDGE, setup.local, pool),
        )


class BlockTester(Tester):
    loop = staticmethod(build_loop(_block_test, as_it_is))
    inverts = True

    def __init__(self, settings: Settings, table: Table, setup: Setup, moments: Moments) -> None:
        super().__init__(settings, table, setup)
        self.moments, self.width = moments, int(moments.starts[-1])
        self.seconds_per_test = 2e-6 + table.rows * (3e-8 if moments.has_gaps else 5e-9 * setup.local)

    def cautions(self, largest_set: int) -> list[Notice]:
        """A column's skewness is about the root of its rows per extreme value."""
        rows, squared = self.table.sample_size, self.moments.features.skew**2
        lopsided = squared > max(2 * math.sqrt(rows), _LEAST_SQUARED_SKEW)
        if lopsided.sum() < 2:  # one alone is harmless, unless a handful of rows is all that it says
            lopsided &= squared > rows / _FEW_VALUES
        if not lopsided.any():
            return []
        names = sorted({self.table.names[v] for v in np.flatnonzero(lopsided)})
        finding = (
            f"A few rare levels or extreme values dominate {quoted(names, 10)}, which can hide links or make "
            "false ones."
        )
        remedy = "Merge rare levels, look for typing errors, or take logarithms."
        return [Notice("lopsided-columns", finding, remedy, names)]

    def prepare_large_sets(self, pool: Pool) -> None:
        self.moments.covariance(pool)

    def new_state(self, depth: int, all_but: bool) -> Blocks:
        moments, table = self.moments, self.table
        from_all_rows = all_but or self.setup.fill_gaps
        matrix = moments.gram
        if from_all_rows:
            matrix = moments.precision(Pool()) if all_but else moments.covariance(Pool())
        width = int(np.sort(np.diff(moments.starts))[-depth - 2 :].sum())
        worth = np.empty(0)
        if moments.has_gaps:
            worth = (np.ones(table.rows) if table.counts is None else table.counts) * float(table.roles.worth)
        return Blocks(
            moments.products(matrix),
            moments.starts,
            moments.fitted,
            table.sample_size,
            worth,
            self.width + int(moments.fitted.sum()),
            all_but,
            np.zeros_like(table.gaps) if from_all_rows else table.gaps,
            moments.present,
            clustering_of(table),
            moments.rows_together() if from_all_rows else np.empty((0, 0)),
            np.empty(width, np.int64),
            np.empty((width, width)),
            np.empty((2, len(worth))),
        )
