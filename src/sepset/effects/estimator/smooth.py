"""A smooth surface in a few columns, by ridge regression on Gaussian bumps. It fits what trees fit badly."""

from typing import NamedTuple

import numpy as np

_BUMPS = 100
# These were tuned on confounding by products, by waves and by places on a map.
_WIDTHS = (1, 1 / 6, 1 / 36)  # the bumps' variances, for each column
_RIDGES = (1e-6, 1e-4, 1e-2, 1e-1)  # shares of the bumps' mean sum of squares


class _Trial(NamedTuple):
    error: float  # out of fold
    width: float
    fits: np.ndarray  # the coefficients without each fold


def surface(
    scores: np.ndarray, target: np.ndarray, weights: np.ndarray, folds: np.ndarray, training: np.ndarray
) -> np.ndarray:
    """Out of fold, for every row. `scores` are standardised features by rows, and the last has no bumps."""
    distinct = np.unique(scores[:-1, training].round(6), axis=1)
    centres = distinct[:, np.random.default_rng(0).permutation(distinct.shape[1])[:_BUMPS]]
    parts = [training[folds[training] == fold] for fold in range(folds.max() + 1)]

    def features(rows: np.ndarray, width: float) -> np.ndarray:
        at = scores[:-1, rows]
        distances = (centres**2).sum(axis=0)[:, None] - 2 * centres.T @ at + (at**2).sum(axis=0)
        return np.vstack([np.exp(-distances / (2 * width * len(at))), scores[:, rows], np.ones(len(rows))])

    trials = []
    for width in _WIDTHS:
        blocks = [features(rows, width) for rows in parts]
        grams = np.array([(block * weights[rows]) @ block.T for block, rows in zip(blocks, parts)])
        moments = np.array([block @ (weights * target)[rows] for block, rows in zip(blocks, parts)])
        grams, moments = grams.sum(axis=0) - grams, moments.sum(axis=0) - moments
        penalty = np.full(grams.shape[1], grams[0].diagonal()[: centres.shape[1]].mean())
        penalty[centres.shape[1] :] *= 1e-3
        for ridge in _RIDGES:
            fits = np.linalg.solve(grams + np.diag(ridge * penalty), moments[..., None])[..., 0]
            error = sum(
                weights[rows] @ (target[rows] - fit @ block) ** 2
                for fit, block, rows in zip(fits, blocks, parts)
            )
            trials.append(_Trial(error, width, fits))

    best = min(trials, key=lambda trial: trial.error)
    guess = np.empty(len(target))
    for rows in np.array_split(np.arange(len(target)), -(-len(target) // len(training))):
        guess[rows] = np.einsum("ij,ji->i", best.fits[folds[rows]], features(rows, best.width))
    return guess
