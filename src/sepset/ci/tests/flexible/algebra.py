"""Whitening, chi-squares and normal scores. Throughout this package, features are the rows of an array.

Sums over rows are taken with `np.dot`, since `@` holds the GIL whenever its result is small.
"""

import math

import numpy as np

from sepset.ci.tests.flexible.kernels import extend_root, to_one_degree

_GRID = np.linspace(-6, 6, 1201)
_GRID_SHARES = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _GRID])


def normal_scores(shares: np.ndarray) -> np.ndarray:
    return np.interp(shares, _GRID_SHARES, _GRID)


def inverse_root(gram: np.ndarray, least: float = 0.0) -> np.ndarray:
    """The lower triangular matrix that makes features orthonormal, with zeros for those that add nothing."""
    root = np.zeros(gram.shape)
    extend_root(np.ascontiguousarray(gram, np.float64), root, np.full(len(gram), least, np.float64))
    return root


def whitened(features: np.ndarray, least_share: float = 1e-6) -> np.ndarray:
    """Each feature less its fit on the earlier ones, with a mean square of 1; or zeros, if it vanishes."""
    root = inverse_root(np.dot(features, features.T) / features.shape[1], least_share)
    return np.dot(root.astype(np.float32), features)


def chi_square(sums: np.ndarray, variance: np.ndarray) -> tuple[float, int]:
    """The statistic for sums that should be zero, and its degrees of freedom."""
    root = inverse_root(variance)
    scores = root @ sums
    return float(scores @ scores), int(np.count_nonzero(root.diagonal()))


def one_degree(statistics: np.ndarray | list[float], degrees: np.ndarray | list[int]) -> np.ndarray:
    """The chi-squares of one degree of freedom that are as unlikely as these."""
    converted = np.array(statistics, np.float64)
    to_one_degree(converted, np.array(degrees, np.float64))
    return converted
