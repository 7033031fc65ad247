"""A smooth surface in a few columns, by ridge regression on Gaussian bumps. It fits what trees fit badly."""

import numpy as np

_BUMPS = 150
_RIDGES = (1e-6, 1e-4, 1e-2)  # shares of the bumps' mean sum of squares


def surface(
    scores: np.ndarray, target: np.ndarray, weights: np.ndarray, folds: np.ndarray, training: np.ndarray
) -> np.ndarray:
    """Out of fold, for every row. `scores` are standardised features by rows, and the last has no bumps."""
    places = scores[:-1]
    distinct = np.unique(places[:, training].round(6), axis=1)
    centres = distinct[:, np.random.default_rng(0).permutation(distinct.shape[1])[:_BUMPS]]

    def features(rows: np.ndarray) -> np.ndarray:
        at = places[:, rows]
        distances = (centres**2).sum(axis=0)[:, None] - 2 * centres.T @ at + (at**2).sum(axis=0)
        return np.vstack([np.exp(-distances / (2 * len(places))), scores[:, rows], np.ones(len(rows))])

    parts = [training[folds[training] == fold] for fold in range(folds.max() + 1)]
    blocks = [features(rows) for rows in parts]
    grams = np.array([(block * weights[rows]) @ block.T for block, rows in zip(blocks, parts)])
    moments = np.array([block @ (weights * target)[rows] for block, rows in zip(blocks, parts)])
    grams, moments = grams.sum(axis=0) - grams, moments.sum(axis=0) - moments
    penalty = np.where(np.arange(grams.shape[1]) < centres.shape[1], 1, 1e-3) * grams[0].diagonal().mean()

    def error(fits: np.ndarray) -> float:
        return sum(
            weights[rows] @ (target[rows] - fit @ block) ** 2 for fit, block, rows in zip(fits, blocks, parts)
        )

    fits = min(
        (np.linalg.solve(grams + np.diag(ridge * penalty), moments[..., None])[..., 0] for ridge in _RIDGES),
        key=error,
    )
    guess = np.empty(len(target))
    for rows in np.array_split(np.arange(len(target)), -(-len(target) // len(training))):
        guess[rows] = np.einsum("ij,ji->i", fits[folds[rows]], features(rows))
    return guess
