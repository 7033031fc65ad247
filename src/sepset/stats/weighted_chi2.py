"""The upper tail of a weighted sum of chi-squares with one degree of freedom each, in log space."""

import math

import numpy as np

from sepset._kernel import kernel
from sepset.stats.tails import log_chi2_tail

_COMPONENTS = 4


@kernel
def log_gamma_tail(statistic: float, mean: float, variance: float) -> float:
    """The tail of the gamma law with this mean and variance. A chi-square is one such."""
    if not (mean > 0 and variance > 0):
        return 0.0
    return log_chi2_tail(2 * statistic * mean / variance, 2 * mean * mean / variance)


def log_hbe_tail(statistic: float, weights: np.ndarray) -> float:
    """Hall, Buckley and Eagleson: a shifted chi-square with the same first three cumulants."""
    mean, variance, third = float(weights.sum()), 2 * float(weights @ weights), 8 * float((weights**3).sum())
    df = 8 * variance**3 / third**2
    return log_gamma_tail(df + (statistic - mean) * math.sqrt(2 * df / variance), df, 2 * df)


def log_lpb4_tail(statistic: float, weights: np.ndarray) -> float:
    """Lindsay, Pilla and Basak (2000): four gamma laws, mixed to have the same first eight moments.

    HBE answers for fewer than four weights, and where rounding leaves no such mixture.
    """
    weights = weights[weights > 1e-12 * weights.max(initial=0)]
    if not len(weights):
        return 0.0
    total = float(weights.sum())
    statistic, weights = statistic / total, weights / total
    if len(weights) >= _COMPONENTS:
        jacobi = np.zeros((_COMPONENTS, _COMPONENTS))
        if dispersion := _fit_mixture(weights, jacobi):
            means, vectors = np.linalg.eigh(jacobi)  # Golub and Welsch's route to nodes and their shares
            if means[0] > 0:
                return _log_mixture_tail(statistic, dispersion, means, vectors[0] ** 2)
    return log_hbe_tail(statistic, weights)


@kernel
def _fit_mixture(weights: np.ndarray, jacobi: np.ndarray) -> float:
    """Return the gamma laws' shared 1 / shape, or 0 on failure, and fill in their means' Jacobi matrix.

    It is the largest value at which the Hankel matrix of the means' moments is positive definite.
    """
    size = _COMPONENTS + 1
    moments, sums = np.zeros(2 * size - 1), np.zeros(2 * size - 1)
    for weight in weights:
        power = 0.5
        for order in range(1, len(sums)):
            power *= 2 * weight
            sums[order] += power
    moments[0] = 1
    for order in range(1, len(moments)):
        falling = 1.0
        for j in range(1, order + 1):
            moments[order] += falling * sums[j] * moments[order - j]
            falling *= order - j
    scaled, hankel = np.zeros(len(moments)), np.zeros((size, size))
    low, high = 0.0, moments[2] - 1
    for _ in range(50):
        dispersion, rising = (low + high) / 2, 1.0
        for order in range(len(moments)):
            scaled[order] = moments[order] / rising
            rising *= 1 + order * dispersion
        definite = True
        for i in range(size):  # Gaussian elimination, a row at a time
            for j in range(i, size):
                hankel[i, j] = scaled[i + j]
                for k in range(i):
                    hankel[i, j] -= hankel[k, i] * hankel[k, j] / hankel[k, k]
            definite &= hankel[i, i] > 0
        if not definite:
            high = dispersion
            continue
        low = dispersion
        for i in range(_COMPONENTS):
            jacobi[i, i] = hankel[i, i + 1] / hankel[i, i]
            if i:
                jacobi[i, i] -= hankel[i - 1, i] / hankel[i - 1, i - 1]
                jacobi[i, i - 1] = math.sqrt(hankel[i, i] / hankel[i - 1, i - 1])
        if hankel[size - 2, size - 2] < 1e-12 * scaled[2 * size - 4]:
            return 0.0  # the weights are so nearly equal that the fourth component would be rounding error
    return low


def _log_mixture_tail(statistic: float, dispersion: float, means: np.ndarray, shares: np.ndarray) -> float:
    terms = [
        math.log(share) + log_gamma_tail(statistic, mean, mean * mean * dispersion)
        for mean, share in zip(means.tolist(), shares.tolist())
        if share > 0
    ]
    largest = max(terms)
    return min(0.0, largest + math.log(sum(math.exp(term - largest) for term in terms)))
