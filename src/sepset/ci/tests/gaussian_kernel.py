"""The Gaussian kernel matrix of some points, as a thin factor wherever it has one.

Points are columns by rows, in units of the kernel's width. A factor F stands for the matrix F'F.
"""

import math

import numpy as np

_TOLERANCE = 1e-9  # on each entry of a matrix whose diagonal is 1


def centred_matrix(points: np.ndarray) -> np.ndarray:
    matrix = _matrix(points)
    matrix -= matrix.mean(axis=0)
    matrix -= matrix.mean(axis=1, keepdims=True)
    return matrix


def any_factor(points: np.ndarray) -> np.ndarray:
    """A thin factor, or else a square one that is upper triangular."""
    factor = thin_factor(points)
    if factor is None:
        matrix = _matrix(points)
        matrix[np.diag_indices_from(matrix)] = 1 + _TOLERANCE
        factor = np.linalg.cholesky(matrix).T
    return factor


def thin_factor(points: np.ndarray) -> np.ndarray | None:
    """A factor by pivoted Cholesky, or None if the full matrix would cost less."""
    rows = points.shape[1]
    most = rows // 3
    factor, left = np.empty((most, rows)), np.ones(rows)
    for rank in range(most):
        pivot = left.argmax()
        if left[pivot] < _TOLERANCE:
            return factor[:rank].copy()
        if rank > most // 4 and left[pivot] > _TOLERANCE ** (rank / most / 2):
            break  # the error falls about geometrically, and at this rate will not reach the tolerance
        column = np.exp(-0.5 * np.square(points - points[:, pivot, None]).sum(axis=0))
        column -= factor[:rank, pivot] @ factor[:rank]
        factor[rank] = column / math.sqrt(left[pivot])
        left -= np.square(factor[rank])
    return None


def _matrix(points: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist  # exact for equal rows, unlike a matrix product

    rows = np.ascontiguousarray(points.T)
    matrix = cdist(rows, rows, "sqeuclidean")
    np.minimum(matrix, 100, out=matrix)  # subnormal numbers would slow the products that follow
    matrix *= -0.5
    return np.exp(matrix, out=matrix)
