"""One number for each level of a category, found from the data (optimal scaling; Gifi 1990).

Most real categories act through one dimension, whether or not their order is known.
"""

import math

import numpy as np

_ROUNDS = 3


def best_directions(
    covariance: np.ndarray, starts: np.ndarray, scalable: np.ndarray
) -> dict[int, np.ndarray]:
    """For each of these variables, the mix of its features that is most correlated with the other variables.

    All are updated at once, so that their order does not matter.
    """
    directions: dict[int, np.ndarray] = {}
    widths = np.diff(starts)
    for _ in range(_ROUNDS + 1):
        across, ends = project(covariance, starts, directions)
        across[
            np.repeat(np.arange(len(widths)), np.diff(ends))[:, None]
            == np.repeat(np.arange(len(widths)), widths)
        ] = 0
        for width in set(widths[scalable].tolist()):
            alike = scalable[widths[scalable] == width]
            links = across.T[starts[alike, None] + np.arange(width)]
            directions |= zip(alike.tolist(), np.linalg.eigh(links @ links.transpose(0, 2, 1))[1][:, :, -1])
    return directions


def project(
    matrix: np.ndarray, starts: np.ndarray, directions: dict[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix with each scaled variable's rows mixed into one, and the new `starts`."""
    weights, kept = np.ones(starts[-1]), np.ones(starts[-1], bool)
    for v, direction in directions.items():
        weights[starts[v] : starts[v + 1]], kept[starts[v] + 1 : starts[v + 1]] = direction, False
    return np.add.reduceat(matrix * weights[:, None], np.flatnonzero(kept)), np.concatenate(
        [[0], np.cumsum(kept)]
    )[starts]


def one_dimensional(
    covariance: np.ndarray, starts: np.ndarray, directions: dict[int, np.ndarray], rows: int
) -> dict[int, np.ndarray]:
    """Those whose other dimensions would pay for no edge, given all the variables as scaled."""
    across, ends = project(covariance, starts, directions)
    scaled = project(across.T, starts, directions)[0]
    precision = np.linalg.inv(scaled + (1e-6 + len(scaled) / rows) * np.eye(len(scaled)))
    weights, kept = precision @ across, {}
    for v, direction in directions.items():
        own = slice(starts[v], starts[v + 1])
        others = np.linalg.svd(direction[None])[2][1:].T
        effects = weights[:, own] @ others
        left = others.T @ (covariance[own, own] - across[:, own].T @ weights[:, own]) @ others
        gains = (
            rows
            * np.vecdot(effects, np.linalg.solve(left + 1e-6 * np.eye(len(left)), effects.T).T)
            / np.diag(precision)
        )
        gains[ends[v]] = 0
        if gains.max() < len(left) * math.log(rows) + 2 * math.log(len(scaled)):
            kept[v] = direction
    return kept
