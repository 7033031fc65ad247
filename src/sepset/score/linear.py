"""The score step for single columns: N ln(residual variance), plus a penalty per parent.

One factorisation of the parents prices every addition and every removal.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, routine

FLOOR = 1e-9  # added to each variance, so that an exact relation has a finite score


class Charges(NamedTuple):
    """What a pair pays: the entry for its two kinds, more if both are skewed, and at least `floor`."""

    by_kinds: np.ndarray
    kinds: np.ndarray  # per variable, unsigned
    skew: np.ndarray  # per variable, scaled
    floor: float


@leaf
def charge(charges: Charges, y: int, x: int) -> float:
    own, other = np.uint64(y), np.uint64(x)
    plain = charges.by_kinds[charges.kinds[own], charges.kinds[other]]
    return max(plain * (1 + charges.skew[own] * charges.skew[other]) ** 2, charges.floor)


@leaf
def eliminate(rows: np.ndarray, j: Any, first: Any, last: Any) -> None:
    """Take each earlier row out of row j, over these columns. Four at a time load and store it less often."""
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    t = np.uint64(0)
    while t + four <= j:
        a, b, c, d = rows[t, j], rows[t + one, j], rows[t + two, j], rows[t + three, j]
        for i in range(first, last):
            rows[j, i] -= (a * rows[t, i] + b * rows[t + one, i]) + (
                c * rows[t + two, i] + d * rows[t + three, i]
            )
        t += four
    while t < j:
        a = rows[t, j]
        for i in range(first, last):
            rows[j, i] -= a * rows[t, i]
        t += one


class Linear(NamedTuple):
    covariances: np.ndarray  # one for each set of rows that some variable is fitted on
    rows: np.ndarray
    which: np.ndarray  # per variable: its set of rows
    charges: Charges
    # Per parent, the loadings on it of everything in `trial`. Then two more rows: what the parents
    # leave of each one's variance and of its covariance with y.
    loadings: np.ndarray
    scratch: np.ndarray  # per parent: its pivot's reciprocal, y's loading on it, and a column of the inverse


@routine
def linear_step(fit: Linear, y: int, trial: np.ndarray, k: int, offered: int, changed: np.ndarray) -> float:
    covariances, loadings, scratch = fit.covariances, fit.loadings, fit.scratch
    # Unsigned positions spare each access its check for a negative index, and let the loops vectorise.
    count, variances, with_y, own = (
        np.uint64(k + offered),
        np.uint64(k),
        np.uint64(k + 1),
        np.uint64(fit.which[y]),
    )
    for c in range(count):
        loadings[variances, c], loadings[with_y, c] = 1.0, covariances[own, np.uint64(y), np.uint64(trial[c])]
    left, penalty = 1.0, 0.0
    for j in range(np.uint64(k)):
        scale = scratch[0, j] = 1 / math.sqrt(max(loadings[variances, j], 0.0) + FLOOR)
        on_y = scratch[1, j] = loadings[with_y, j] * scale
        left -= on_y * on_y
        penalty += charge(fit.charges, y, trial[j])
        later, parent = j + np.uint64(1), np.uint64(trial[j])
        for c in range(later, count):
            loadings[j, c] = covariances[own, parent, np.uint64(trial[c])]
        eliminate(loadings, j, later, count)
        for c in range(later, count):
            loading = loadings[j, c] = loadings[j, c] * scale
            loadings[variances, c] -= loading * loading
            loadings[with_y, c] -= loading * on_y
    left, rows = max(left, 0.0) + FLOOR, fit.rows[own]
    score = rows * math.log(left) + penalty
    # Most changes are seen to lose without a logarithm.
    least_gain = -left * math.expm1(-fit.charges.floor / rows)
    for at in range(np.uint64(k), count):
        squared, variance = loadings[with_y, at] ** 2, max(loadings[variances, at], 0.0) + FLOOR
        changed[at] = np.inf
        if squared > least_gain * variance:
            changed[at] = (
                rows * math.log(max(left - squared / variance, FLOOR))
                + penalty
                + charge(fit.charges, y, trial[at])
            )
    for at in range(np.uint64(k)):
        weight = spread = 0.0
        for j in range(at, np.uint64(k)):
            entry = 1.0 if j == at else 0.0
            for t in range(at, j):
                entry -= loadings[t, j] * scratch[2, t]
            entry = scratch[2, j] = entry * scratch[0, j]
            weight += entry * scratch[1, j]
            spread += entry * entry
        changed[at] = (
            rows * math.log(left + weight * weight / spread) + penalty - charge(fit.charges, y, trial[at])
        )
    return score
