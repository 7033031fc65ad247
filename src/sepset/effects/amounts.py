"""Whether a category's numerals are amounts, as a count's or a rating's are, or only codes."""

import numpy as np
from scipy.linalg import eigh

from sepset.stats.regression import LeastSquares

_TURN = 3.0  # standard errors by which one level's count must differ from the next, to rise or to fall
_MOST_TURNS = 2  # a hump has one, and a rating with a pile at one end two
_LEAST_SHARE = 0.8  # of what the best scoring explains; a count's own values reach about 0.9 and over


def may_be_amounts(numerals: np.ndarray, tally: np.ndarray) -> bool:
    """By the numerals, and how many rows have each. Amounts thin out smoothly, and codes go up and down."""
    order = np.argsort(numerals)
    if numerals[order].tolist() in ([0, 1, 2], [1, 2, 3]) or len(numerals) < 3:
        return False  # so few codes often fall into line by chance
    steps = np.diff(tally[order])
    clear = abs(steps) > _TURN * np.sqrt(tally[order][1:] + tally[order][:-1])
    return int(np.count_nonzero(np.diff(np.sign(steps[clear])))) <= _MOST_TURNS


def move_as_amounts(numerals: np.ndarray, fit: LeastSquares, null: LeastSquares) -> bool:
    """Both fits are of the indicators of every level but the first, and `null` is without the causes.

    Causes move an amount up or down as a whole, so they explain its numerals about as well as any other
    scoring of its levels.
    """
    left, total = _products(fit), _products(null)
    scores = numerals[1:] - numerals[0]
    total += 1e-9 * np.trace(total) * np.eye(len(total)) + 1e-300
    best = float(eigh(total - left, total, eigvals_only=True)[-1])
    own = 1 - float(scores @ left @ scores) / float(scores @ total @ scores)
    by_chance = (len(scores) - 1 + null.freedom - fit.freedom) / max(fit.freedom, 1)
    return own >= _LEAST_SHARE * (best - by_chance)


def _products(fit: LeastSquares) -> np.ndarray:
    weighted = fit.residuals if fit.weights is None else fit.residuals * fit.weights
    return np.asarray(weighted @ fit.residuals.T)
