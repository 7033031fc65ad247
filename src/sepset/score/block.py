"""Penalised scores of a variable given its parents; lower is better.

The difference between two of them is a likelihood-ratio statistic less a threshold, so a search
can weigh tests against each other. Equivalent DAGs have equal totals.
Every parent costs 2 ln n beyond its coefficients (Chen and Chen 2008), which tightens as tables widen.

A search asks for one *step*: `step(state, y, trial, k, offered, fixed)`. The parents are `trial[:k]`,
the `offered` variables after them may each be added, and parents from `fixed` on may each be dropped.
The answer is the parents' score, the best score one change away, and that change's place in `trial`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, routine, specialise
from sepset.ci.memo import hash_codes
from sepset.ci.tester import Tester
from sepset.ci.tests.block import BlockTester
from sepset.ci.tests.contingency import CountTester
from sepset.parallel.pool import Pool
from sepset.score.linear import FLOOR, linear_state, linear_step
from sepset.stats.counting import MOST_CELLS, Layout, Strata, count_cells, new_strata
from sepset.stats.moments import Moments

_MOST_PARENTS = 100
_MOST_COLUMNS = 2000  # in the blocks of one variable's parents
_PRIOR_ROWS = 30.0
_PRIOR_CHARGE = 5.0  # per parent: so strong a prior alone charges too little for a small table

score: Any = None  # replaced in each copy of `_step`


class _Cached(NamedTuple):
    model: Any
    codes: np.ndarray
    keys: np.ndarray  # a slot per key; a newcomer evicts the old entry
    values: np.ndarray
    family: np.ndarray


def _step(
    state: _Cached, y: int, trial: np.ndarray, k: int, offered: int, fixed: int
) -> tuple[float, float, int]:
    """A step for any score, one family at a time."""
    family, key = state.family, state.codes[0, y]
    for i in range(k):
        key ^= state.codes[1, trial[i]]
    present, best, best_at = np.inf, np.inf, -1
    # From the end, so that consecutive families share their first parents. The first is no change.
    for at in range(k + offered, fixed - 1, -1):
        unchanged = at == k + offered
        changed_key = key if unchanged else key ^ state.codes[1, trial[at]]
        slot = changed_key & (len(state.keys) - 1)
        if state.keys[slot] != changed_key:
            size = 0
            for i in range(k + (k <= at < k + offered)):
                family[size] = trial[i if i < k else at]
                size += i != at or i == k
            state.keys[slot], state.values[slot] = changed_key, score(state.model, y, family, size)
        if unchanged:
            present = state.values[slot]
        elif state.values[slot] < best:
            best, best_at = state.values[slot], at
    return present, best, best_at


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


class _Tallies(NamedTuple):
    layout: Layout
    strata: Strata
    per_parent: float
    shares: np.ndarray  # per variable and level: its share of the rows


@routine
def _dirichlet_score(tallies: _Tallies, y: int, parents: np.ndarray, k: int) -> float:
    """Minus twice the BDe marginal likelihood (Heckerman, Geiger and Chickering 1995).

    The prior expects independent columns with their observed shares. BDeu's uniform prior must be kept
    so weak, lest it join skewed columns, that it misses mild dependences.
    """
    layout, counts = tallies.layout, tallies.strata.counts
    levels, strata = layout.levels[y], 1
    tallies.strata.order[0] = y
    for i in range(k):
        tallies.strata.order[i + 1] = parents[i]
        strata *= layout.levels[parents[i]]
        if strata * levels > MOST_CELLS:
            return np.inf
    count_cells(layout, tallies.strata, k + 1)
    likelihood = 0.0
    for stratum in range(strata):
        total = 0
        for level in range(levels):
            total += counts[level * strata + stratum]
        if not total:
            continue
        prior, rest = _PRIOR_ROWS, stratum
        for i in range(k - 1, -1, -1):
            prior *= tallies.shares[parents[i], rest % layout.levels[parents[i]]]
            rest //= layout.levels[parents[i]]
        likelihood += math.lgamma(prior) - math.lgamma(prior + total)
        for level in range(levels):
            count, cell_prior = counts[level * strata + stratum], prior * tallies.shares[y, level]
            if count:
                likelihood += math.lgamma(cell_prior + count) - math.lgamma(cell_prior)
    return -2 * likelihood + tallies.per_parent * k


block_step = specialise([_step], True, routine, score=_block_score)
dirichlet_step = specialise([_step], True, routine, score=_dirichlet_score)


def most_parents(tester: Tester) -> int:
    return max(1, min(tester.variables - 1, _MOST_PARENTS, tester.table.rows // 4))


def _inflation(moments: Moments, penalty: float) -> np.ndarray:
    """Per pair, a factor on the penalty where chance alone gives larger gains; empty if it nowhere does."""
    rows, skew = moments.table.rows, moments.features.skew
    # Gaps hide some of a pair's rows, and some of its neighbours'.
    inflation = (rows / np.maximum(moments.rows_together(), 1e-3)) ** 1.5
    # Rare or extreme values that meet by chance give a correlation a long tail (Cornish and Fisher 1938).
    stretch = math.sqrt(penalty / rows) / 6
    if np.sort(skew)[-2:].prod() * stretch < 0.02:
        return inflation
    return (1 + stretch * np.outer(skew, skew)) ** 2 * (inflation if len(inflation) else 1)


def step_for(tester: Tester, parents: int) -> tuple[Any, Any]:
    """The score that goes with a test: its step, and one thread's state for up to this many parents."""
    size, rows = tester.variables, float(tester.table.rows)
    per_parent = 2 * math.log(size)

    def cached(model: Any) -> _Cached:
        slots = 1 << min((64 * size * size).bit_length(), 20)
        return _Cached(
            model, hash_codes(size), np.zeros(slots, np.int64), np.empty(slots), np.empty(size, int)
        )

    if isinstance(tester, CountTester):
        most_levels, strata = tester.table.levels.max(), new_strata(tester.layout, parents + 1)
        shares = (
            np.array([np.bincount(codes, minlength=most_levels) for codes in tester.table.columns]) / rows
        )
        return dirichlet_step, cached(_Tallies(tester.layout, strata, per_parent + _PRIOR_CHARGE, shares))
    assert isinstance(tester, BlockTester)
    covariance, starts = tester.moments.covariance(Pool()), tester.moments.starts
    per_parent += math.log(rows)
    inflation = _inflation(tester.moments, per_parent)
    # On few rows, ln N for each coefficient of a curve is far above chance. It is needed against the
    # misfit of the blocks, which grows with the rows, and which indicators show on any number.
    per_curve = min(max(math.sqrt(rows) / 8, 2.5), math.log(rows))
    per_further = np.where(tester.table.levels > 0, math.log(rows), per_curve)
    widths = np.sort(np.diff(starts))
    if (widths == 1).all():
        return linear_step, linear_state(covariance, rows, per_parent, inflation, parents)
    columns, widest = int(min(widths[-parents:].sum(), _MOST_COLUMNS)), widths[-1]
    scratch = np.empty(columns, np.int64), np.empty((columns, columns)), np.empty((widest, columns))
    held, residual = np.full(parents + 2, -1), np.empty((widest, widest))
    return block_step, cached(
        _Regression(covariance, starts, rows, per_parent, per_further, inflation, held, *scratch, residual)
    )
