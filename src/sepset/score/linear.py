"""The score step for single columns: N ln(residual variance), plus a penalty per parent.

One factorisation of the parents prices every addition and every removal.
"""

import math
from typing import NamedTuple

import numpy as np

from sepset._kernel import routine

FLOOR = 1e-9  # added to each variance, so that an exact relation has a finite score


class _Linear(NamedTuple):
    covariance: np.ndarray
    rows: float
    penalty: float
    inflation: np.ndarray  # per pair: a factor on the penalty; empty if all are 1
    # Per parent, the loadings on it of everything in `trial`. Then two more rows: what the parents
    # leave of each one's variance and of its covariance with y.
    loadings: np.ndarray
    scratch: (
        np.ndarray
    )  # per parent: its pivot's reciprocal, y's loading on it, and one column of the inverse


def linear_state(
    covariance: np.ndarray, rows: float, penalty: float, inflation: np.ndarray, parents: int
) -> _Linear:
    return _Linear(
        covariance, rows, penalty, inflation, np.empty((parents + 2, len(covariance))), np.empty((3, parents))
    )


@routine
def linear_step(
    fit: _Linear, y: int, trial: np.ndarray, k: int, offered: int, fixed: int
) -> tuple[float, float, int]:
    covariance, loadings, scratch = fit.covariance, fit.loadings, fit.scratch
    # Unsigned positions spare each access its check for a negative index, and let the loops vectorise.
    count, variances, with_y = np.uint64(k + offered), np.uint64(k), np.uint64(k + 1)
    for c in range(count):
        loadings[variances, c], loadings[with_y, c] = 1.0, covariance[np.uint64(y), np.uint64(trial[c])]
    left, penalty = 1.0, 0.0
    for j in range(np.uint64(k)):
        scale = scratch[0, j] = 1 / math.sqrt(max(loadings[variances, j], 0.0) + FLOOR)
        on_y = scratch[1, j] = loadings[with_y, j] * scale
        left -= on_y * on_y
        penalty += fit.inflation[y, trial[j]] if len(fit.inflation) else 1.0
        later, parent = j + np.uint64(1), np.uint64(trial[j])
        for c in range(later, count):
            loadings[j, c] = covariance[parent, np.uint64(trial[c])]
        for t in range(j):
            factor = loadings[t, j]
            for c in range(later, count):
                loadings[j, c] -= factor * loadings[t, c]
        for c in range(later, count):
            loading = loadings[j, c] = loadings[j, c] * scale
            loadings[variances, c] -= loading * loading
            loadings[with_y, c] -= loading * on_y
    left = max(left, 0.0) + FLOOR
    # Changes are compared as residual variance times a price, which spares a logarithm for each.
    price = math.exp(fit.penalty / fit.rows)
    best, best_at = np.inf, -1
    for at in range(fixed, k + offered):
        change = price ** fit.inflation[y, trial[at]] if len(fit.inflation) else price
        if at >= k:
            gained = loadings[k + 1, at] ** 2 / (max(loadings[k, at], 0.0) + FLOOR)
            value = max(left - gained, FLOOR) * change
        else:
            weight = spread = 0.0
            for j in range(np.uint64(at), np.uint64(k)):
                entry = 1.0 if j == np.uint64(at) else 0.0
                for t in range(np.uint64(at), j):
                    entry -= loadings[t, j] * scratch[2, t]
                entry = scratch[2, j] = entry * scratch[0, j]
                weight += entry * scratch[1, j]
                spread += entry * entry
            value = (left + weight * weight / spread) / change
        if value < best:
            best, best_at = value, at
    penalty *= fit.penalty
    return fit.rows * math.log(left) + penalty, fit.rows * math.log(best) + penalty, best_at
