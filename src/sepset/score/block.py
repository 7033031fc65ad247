"""The score step for blocks of columns: N ln det of a block's residual covariance, plus a penalty per parent.

What x says of y is what y says of x. So with the parents and then y factorised once, adding x changes the
score as y shrinks x's residual covariance, and dropping x as y swells x's block of the inverse.
"""

import math
from typing import NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset.score.linear import FLOOR, Charges, charge, eliminate


class Regression(NamedTuple):
    covariances: np.ndarray  # this and the next three: as in `Linear`
    rows: np.ndarray
    which: np.ndarray
    charges: Charges
    starts: np.ndarray
    # Scratch. `solved` has a row for each column of the parents and y. Its columns are those again, which
    # become the Cholesky factor; the parents' once more, which become its inverse; and those offered.
    columns: np.ndarray
    solved: np.ndarray
    products: np.ndarray  # [0 or 1, d, c]: column c times column c + d, over the parents' rows or y's
    square: np.ndarray


@routine
def block_step(
    fit: Regression, y: int, trial: np.ndarray, k: int, offered: int, changed: np.ndarray
) -> float:
    covariances, starts = fit.covariances, fit.starts
    columns, solved, products = fit.columns, fit.solved, fit.products
    own, count, given, depth, widest, penalty = np.uint64(fit.which[y]), 0, 0, 0, 0, 0.0
    for i in range(k + offered):
        changed[i] = np.inf
        penalty += charge(fit.charges, y, trial[i]) if i < k else 0.0
    for i in range(2 * k + 1 + offered):
        v = trial[i] if i < k else y if i == k else trial[i - k - 1]
        given = count if i == k else given
        widest = widest if i <= k else max(widest, starts[v + 1] - starts[v])
        for column in range(starts[v], starts[v + 1]):
            columns[count] = column
            count += 1
        depth = count if i == k else depth
    if depth > len(solved):
        return np.inf
    log_volume, end = 0.0, np.uint64(count)
    for j in range(np.uint64(depth)):
        source = np.uint64(columns[j])
        for c in range(j, end):
            solved[j, c] = covariances[own, source, np.uint64(columns[c])]
        for c in range(given):
            solved[j, depth + c] = c == j
        eliminate(solved, j, j + np.uint64(1), end)
        for t in range(j):
            solved[j, j] -= solved[t, j] ** 2
        variance = max(solved[j, j], 0.0) + FLOOR
        log_volume += math.log(variance) if j >= given else 0.0
        scale = 1 / math.sqrt(variance)
        for c in range(j, end):
            solved[j, c] *= scale
    for apart in range(np.uint64(widest)):
        for c in range(np.uint64(depth), end - apart):
            products[0, apart, c] = products[1, apart, c] = 0.0
        for t in range(np.uint64(depth)):
            part = np.uint64(t >= given)
            for c in range(np.uint64(depth), end - apart):
                products[part, apart, c] += solved[t, c] * solved[t, c + apart]
    rows, first = fit.rows[own], depth
    score = rows * log_volume + penalty
    for i in range(k + offered):
        width, sign = starts[trial[i] + 1] - starts[trial[i]], 1.0 if i < k else -1.0
        ratio = 1.0
        for with_y in range(2):
            for a in range(width):
                for b in range(a + 1):
                    entry = products[0, a - b, first + b] + with_y * products[1, a - b, first + b]
                    fit.square[a, b] = (
                        entry if i < k else covariances[own, columns[first + a], columns[first + b]] - entry
                    )
            _factorise(fit.square, width, with_y)
        for a in range(width):
            ratio *= fit.square[-1, a] / fit.square[-2, a]
        changed[i] = score + rows * math.log(max(ratio, 1e-300)) - sign * charge(fit.charges, y, trial[i])
        first += width
    return score


@leaf
def _factorise(square: np.ndarray, width: int, slot: int) -> None:
    """Put the pivots of a lower triangle in the last row but one, or with `slot` 1 in the last."""
    for a in range(width):
        pivot = square[slot - 2, a] = max(square[a, a], 0.0) + FLOOR
        for b in range(a + 1, width):
            factor = square[b, a] / pivot
            for c in range(a + 1, b + 1):
                square[b, c] -= factor * square[c, a]
