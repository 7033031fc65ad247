"""The score for numbers and mixed tables: a regression of one block of features on others."""

import math
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset.ci.tests.block import BlockTester
from sepset.parallel.pool import Pool
from sepset.score.families import cached_state, step_by_families
from sepset.score.linear import FLOOR, linear_state, linear_step
from sepset.score.protocol import Score
from sepset.stats.moments import Moments

_MOST_COLUMNS = 2000  # in the blocks of one variable's parents
# Tuned on random additive, mixed and skewed tables of 200 to 20,000 rows.
_GAP_POWER = 1.5  # of the share of a pair's rows that gaps hide
_LEAST_STRETCH = 0.02  # a smaller rise of the penalty is not worth a matrix
_LEAST_CURVE_CHARGE, _ROOT_ROWS_PER_CURVE_CHARGE = 2.5, 8


class _Regression(NamedTuple):
    """The Cholesky factor of the last parents scored, so that the next call redoes only what differs."""

    covariance: np.ndarray
    starts: np.ndarray
    rows: float
    per_parent: float  # with its first coefficient
    per_further: np.ndarray  # per variable; a pair pays the higher
    inflation: np.ndarray
    held: np.ndarray  # y, the number of valid parents, then the parents
    columns: np.ndarray
    lower: np.ndarray  # per column: its row of the factor, with the pivot's reciprocal on the diagonal
    loadings: np.ndarray  # per column of y's block: its loadings on the parents' columns
    residual: np.ndarray


@leaf
def _add_column(fit: _Regression, at: int, column: int, first: int, width: int) -> None:
    """Extend the factor by one column; y's block is the `width` columns from `first`."""
    covariance, lower, loadings = fit.covariance, fit.lower, fit.loadings
    fit.columns[at] = column
    variance = covariance[column, column] + FLOOR
    for j in range(at):
        loading = covariance[fit.columns[j], column]
        for t in range(j):
            loading -= lower[j, t] * lower[at, t]
        loading = lower[at, j] = loading * lower[j, j]
        variance -= loading * loading
    scale = lower[at, at] = 1 / math.sqrt(max(variance, FLOOR))
    for a in range(width):
        loading = covariance[first + a, column]
        for t in range(at):
            loading -= lower[at, t] * loadings[a, t]
        loadings[a, at] = loading * scale


@routine
def _block_score(fit: _Regression, y: int, parents: np.ndarray, k: int) -> float:
    """N ln det of the residual covariance of y's block, plus a penalty per coefficient."""
    first, width = fit.starts[y], fit.starts[y + 1] - fit.starts[y]
    valid = fit.held[1] if fit.held[0] == y else 0
    columns, penalty = 0, 0.0
    for i in range(k):
        parent = parents[i]
        begin, added = fit.starts[parent], fit.starts[parent + 1] - fit.starts[parent]
        if columns + added > len(fit.columns):
            return np.inf
        if i >= valid or fit.held[2 + i] != parent:
            for j in range(added):
                _add_column(fit, columns + j, begin + j, first, width)
            fit.held[0], fit.held[1], fit.held[2 + i], valid = y, i + 1, parent, 0
        columns += added
        cost = fit.per_parent + max(fit.per_further[y], fit.per_further[parent]) * (width * added - 1)
        penalty += cost * fit.inflation[y, parent] if len(fit.inflation) else cost
    residual, log_volume = fit.residual, 0.0
    for a in range(width):
        for b in range(a + 1):
            left = fit.covariance[first + a, first + b] + FLOOR * (a == b)
            for t in range(columns):
                left -= fit.loadings[a, t] * fit.loadings[b, t]
            for t in range(b):
                left -= residual[a, t] * residual[b, t] / residual[t, t]
            residual[a, b] = max(left, FLOOR) if a == b else left
        log_volume += math.log(residual[a, a])
    return fit.rows * log_volume + penalty


def _inflation(moments: Moments, penalty: float) -> np.ndarray:
    """Per pair, a factor on the penalty where chance alone gives larger gains; empty if it nowhere does."""
    rows, skew = moments.table.rows, moments.features.skew
    # Gaps hide some of a pair's rows, and some of its neighbours'.
    inflation = (rows / np.maximum(moments.rows_together(), 1e-3)) ** _GAP_POWER
    # Rare or extreme values that meet by chance give a correlation a long tail (Cornish and Fisher 1938).
    stretch = math.sqrt(penalty / rows) / 6
    if np.sort(skew)[-2:].prod() * stretch < _LEAST_STRETCH:
        return inflation
    return (1 + stretch * np.outer(skew, skew)) ** 2 * (inflation if len(inflation) else 1)


class GaussianScore(Score):
    tester: BlockTester

    def __init__(self, tester: BlockTester, min_effect: float = 0.0) -> None:
        super().__init__(tester, min_effect)
        self.single = bool((np.diff(tester.moments.starts) == 1).all())
        self.step = linear_step if self.single else _block_step

    def linear(self) -> Any:
        return self.new_state(0) if self.single else None

    def new_state(self, parents: int) -> Any:
        moments, rows = self.tester.moments, float(self.rows)
        covariance, per_parent = moments.covariance(Pool()), self.per_parent + math.log(rows)
        inflation = _inflation(moments, per_parent)
        raised = max(1.0, self.floor / per_parent)
        per_parent *= raised
        if self.single:
            return linear_state(covariance, rows, per_parent, inflation, parents)
        # On few rows, ln N for each coefficient of a curve is far above chance. It is needed against the
        # misfit of the blocks, which grows with the rows, and which indicators show on any number.
        per_curve = min(
            max(math.sqrt(rows) / _ROOT_ROWS_PER_CURVE_CHARGE, _LEAST_CURVE_CHARGE), math.log(rows)
        )
        per_further = np.where(self.tester.table.levels > 0, math.log(rows), per_curve) * raised
        widths = np.sort(np.diff(moments.starts))
        columns, widest = int(min(widths[-parents:].sum(), _MOST_COLUMNS)), widths[-1]
        scratch = np.empty(columns, np.int64), np.empty((columns, columns)), np.empty((widest, columns))
        terms = covariance, moments.starts, rows, per_parent, per_further, inflation
        fit = _Regression(*terms, np.full(parents + 2, -1), *scratch, np.empty((widest, widest)))
        return cached_state(fit, self.variables)


_block_step = step_by_families(_block_score)
