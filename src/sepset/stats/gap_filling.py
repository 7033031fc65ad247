"""The covariance of features with gaps, by expectation-maximisation (Dempster, Laird and Rubin 1977).

It serves where no row need be complete. It assumes that cells are missing at random: whether a
cell is missing may depend on the cells that are present, but not on its own value.
"""

import numpy as np

from sepset._kernel import kernel
from sepset.data.rows import Rows
from sepset.parallel.pool import Pool
from sepset.stats.features import Features

_MOST_ROUNDS, _COMPLETION_ROUNDS = 60, 5
_CHUNK_ROWS = 2048


def covariance_despite_gaps(
    features: Features, present: np.ndarray, roles: Rows, gram: np.ndarray, pool: Pool
) -> np.ndarray:
    """`present` is variables by rows; `gram` is the features' Gram matrix with gaps as zeros."""
    size, length = features.values.shape
    weights = (np.ones(length) if roles.counts is None else roles.counts) * float(roles.worth)
    rows = weights.sum()
    owner = np.repeat(np.arange(len(present)), np.diff(features.starts))
    # With few rows for the columns the likelihood has no maximum, and a ridge supplies one.
    ridge = np.eye(size) * (1e-8 if rows > 2 * size else 0.1 * size / rows)
    chunks = [slice(start, start + _CHUNK_ROWS) for start in range(0, length, _CHUNK_ROWS)]
    mean, covariance, volume = np.zeros(size), gram, np.inf
    for _ in range(_MOST_ROUNDS):
        shared = features.values, present, weights, owner, mean, np.linalg.inv(covariance + ridge)
        shift, products = np.zeros(size), np.zeros((size, size))
        for first in range(0, len(chunks), 16):  # bounds the partial sums that are held at once
            for part in pool.map(_expected_sums, shared, chunks[first : first + 16], "filling gaps"):
                shift += part[0] / rows
                products += part[1] / rows
        mean, covariance = mean + shift, products - np.outer(shift, shift)
        previous, volume = volume, np.linalg.slogdet(covariance + ridge)[1]
        if abs(previous - volume) < 0.02 * np.sqrt(size / rows):  # well inside its sampling error
            break
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-12))
    return (covariance + covariance.T) / 2 / np.outer(spread, spread)


def fill_unknown(covariance: np.ndarray, unknown: np.ndarray) -> None:
    """Give the entries that no row bears on the values at which their partial correlations are 0."""
    for _ in range(_COMPLETION_ROUNDS):
        for v in np.flatnonzero(unknown.any(axis=1)).tolist():
            known = np.flatnonzero(~unknown[v] & (np.arange(len(unknown)) != v))
            weights = np.linalg.solve(
                covariance[np.ix_(known, known)] + 1e-8 * np.eye(len(known)), covariance[known, v]
            )
            covariance[v, unknown[v]] = covariance[unknown[v], v] = (
                covariance[np.ix_(unknown[v], known)] @ weights
            )


def _expected_sums(shared: tuple[np.ndarray, ...], rows: slice) -> tuple[np.ndarray, np.ndarray]:
    values, present, weights, owner, mean, precision = shared
    seen = np.ascontiguousarray(present[:, rows][owner].T)
    filled = np.ascontiguousarray((values[:, rows].T - mean) * seen)
    uncertainty = np.zeros_like(precision)
    widest = int((~seen).sum(axis=1).max())
    scratch = np.empty((widest, widest)), np.empty(widest, np.int64)
    _fill_rows(filled, seen, weights[rows], filled @ precision, precision, uncertainty, *scratch)
    total, weighted = weights[rows] @ filled, filled * np.sqrt(weights[rows, None])
    return total, weighted.T @ weighted + uncertainty


@kernel
def _fill_rows(
    filled: np.ndarray,
    seen: np.ndarray,
    weights: np.ndarray,
    pulls: np.ndarray,
    precision: np.ndarray,
    uncertainty: np.ndarray,
    inverse: np.ndarray,
    absent: np.ndarray,
) -> None:
    """Put each gap's conditional mean in `filled`, and add the gaps' conditional covariance."""
    for row in range(len(filled)):
        count = 0
        for column in range(filled.shape[1]):
            if not seen[row, column]:
                absent[count] = column
                count += 1
        for i in range(count):
            for j in range(count):
                inverse[i, j] = precision[absent[i], absent[j]]
        for pivot in range(count):  # Gauss-Jordan, in place
            scale = 1 / inverse[pivot, pivot]
            inverse[pivot, pivot] = 1.0
            for j in range(count):
                inverse[pivot, j] *= scale
            for i in range(count):
                if i != pivot:
                    factor, inverse[i, pivot] = inverse[i, pivot], 0.0
                    for j in range(count):
                        inverse[i, j] -= factor * inverse[pivot, j]
        for i in range(count):
            for j in range(count):
                filled[row, absent[i]] -= inverse[i, j] * pulls[row, absent[j]]
                uncertainty[absent[i], absent[j]] += inverse[i, j] * weights[row]
