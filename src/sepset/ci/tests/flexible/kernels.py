"""The flexible test's loops over rows, and its small algebra. BLAS does the large products."""

import math

import numpy as np

from sepset._kernel import kernel
from sepset.stats.tails import log_chi2_tail, log_two_sided_normal

_RIDGE = 5e-6  # of a feature's sum of squares: above the rounding of products in single precision
_BINS = 2048


@kernel
def extend_root(products: np.ndarray, root: np.ndarray, least: np.ndarray) -> None:
    """Grow the lower triangular `root`, which makes features orthonormal, by the last few features.

    `products` holds those against all. A feature gets a row of zeros if the earlier ones leave of it
    a sum of squares under `least`.
    """
    size = products.shape[1]
    first = size - len(products)
    flipped, shares = np.zeros((size, size)), np.zeros(size)
    for i in range(first):
        for j in range(i + 1):
            flipped[j, i] = root[i, j]
    for i in range(first, size):
        own = products[i - first]
        for j in range(i):
            shares[j] = 0
        for j in range(i):
            source, target, weight = flipped[j, j:i], shares[j:i], own[j]
            for k in range(i - j):
                target[k] += weight * source[k]
        left = own[i] * (1 + _RIDGE)
        for j in range(i):
            left -= shares[j] * shares[j]
        if not left > least[i - first] + 4 * _RIDGE * own[i]:
            continue
        row = root[i]
        row[i] = 1 / math.sqrt(left)
        for j in range(i):
            source, weight = root[j], shares[j] * row[i]
            for k in range(j + 1):
                row[k] -= weight * source[k]
        for j in range(i + 1):
            flipped[j, i] = row[j]


@kernel
def write_hats(places: np.ndarray, out: np.ndarray) -> None:
    """A linear spline of places in [0, 1], with a knot for each row of `out`, centred roughly."""
    knots, one, zero = len(out), np.float32(1), np.float32(0)
    scale = np.float32(knots)
    for knot in range(knots):
        row, peak = out[knot], np.float32(knot + 1)
        for i in range(len(places)):
            height = one - abs(places[i] * scale - peak)
            row[i] = (height if height > zero else zero) - one / scale


@kernel
def score_ranks(values: np.ndarray, curves: np.ndarray, out: np.ndarray) -> None:
    """Read each of `curves`, which are tabulated from the lowest rank to the highest, at each value's rank.

    The ranks come from a fine histogram. That is several times faster than sorting, and ties stay ties.
    """
    rows, center, spread = len(values), 0.0, 1e-30
    for i in range(rows):
        center += values[i]
    center /= rows
    for i in range(rows):
        spread += abs(values[i] - center)
    spread /= rows
    places, below = out[0], np.zeros(_BINS + 1)
    for i in range(rows):
        distance = values[i] - center
        places[i] = (1 + distance / (abs(distance) + spread)) * (_BINS / 2 - 0.01)
    for i in range(rows):
        below[int(places[i]) + 1] += 1
    for cell in range(_BINS):
        below[cell + 1] += below[cell]
    scale = (curves.shape[1] - 1) / rows
    for i in range(rows):
        cell = int(places[i])
        at = int((below[cell] + (places[i] - cell) * (below[cell + 1] - below[cell])) * scale + 0.5)
        for k in range(len(curves)):
            out[k, i] = curves[k, at]


@kernel
def sharpest_step(
    residual: np.ndarray, order: np.ndarray, cuts: np.ndarray, window: int
) -> tuple[int, float]:
    """The cut in the rows' order where the windows on either side differ most, and its chi-square."""
    rows = len(order)
    sums, squares = np.zeros(rows + 1), np.zeros(rows + 1)
    for i in range(rows):
        value = residual[order[i]]
        sums[i + 1] = sums[i] + value
        squares[i + 1] = squares[i] + value * value
    best, largest, least_variance = 0, 0.0, window * squares[rows] / rows
    for k in range(len(cuts)):
        cut = cuts[k]
        start, end = cut - window if cut > window else 0, cut + window if cut + window < rows else rows
        jump = sums[end] - 2 * sums[cut] + sums[start]
        variance = squares[end] - squares[start] + 0.1 * least_variance
        # The largest jump finds the place; the variance beside it only says whether it is real.
        if jump * jump > 16 * variance and jump * jump > largest:
            best, largest = cut, jump * jump
    start, end = best - window if best > window else 0, best + window if best + window < rows else rows
    return best, largest / (squares[end] - squares[start] + 0.1 * least_variance + 1e-30)


@kernel
def binned_chi_square(residual: np.ndarray, places: np.ndarray, bins: int) -> float:
    """For the residual's having a mean of zero in each of so many even bins of the places."""
    sums, squares, statistic = np.zeros(bins + 1), np.zeros(bins + 1), 0.0
    for i in range(len(places)):
        cell = int(places[i] * bins)
        sums[cell] += residual[i]
        squares[cell] += residual[i] * residual[i]
    for cell in range(bins):
        statistic += sums[cell] * sums[cell] / (squares[cell] + 1e-30)
    return statistic


@kernel
def to_one_degree(statistics: np.ndarray, degrees: np.ndarray) -> None:
    """Replace each chi-square by that of one degree of freedom with the same p-value."""
    for i in range(len(statistics)):
        if degrees[i] <= 1:
            continue
        log_p = log_chi2_tail(statistics[i], degrees[i])
        z = math.sqrt(-2 * log_p)
        for _ in range(6):  # Newton's method, from above
            tail = log_two_sided_normal(z)
            z += (tail - log_p) * math.exp(tail + z * z / 2) * math.sqrt(math.pi / 2)
        statistics[i] = z * z
