"""Random Fourier features (Rahimi and Recht 2007), and regression on them."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sepset.ci.tests.model import Given, Sample, inverse_root

_RIDGE = 1e-10
_DISTANCES = 1000
_ROWS_PER_FEATURE = 4
_KNOTS = 9
_NORMAL = NormalDist()


def typical_distance(points: np.ndarray, rng: np.random.Generator) -> float:
    """The median distance between unequal rows, from random pairs that do not depend on the rows' order."""
    order = np.argsort(rng.standard_normal(len(points)) @ points)
    first, second = order[rng.integers(len(order), size=(2, _DISTANCES))]
    squares = np.square(points.take(first, axis=1) - points.take(second, axis=1)).sum(axis=0)
    squares = np.sort(squares[squares > 1e-24])
    return math.sqrt(squares[len(squares) // 2]) if len(squares) else 1.0


def fourier_features(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` waves over the points, for a Gaussian kernel as wide as their typical distance.

    They are 32-bit, since NumPy vectorises only that cosine.
    """
    # A few independent draws can all be slow waves, or all even ones, so each takes its own stratum.
    strata = (np.arange(count) + rng.uniform(0.01, 0.99, (2, count))) / count
    phases = math.pi * rng.permutation(strata[0])
    if len(points) == 1:
        frequencies = np.array([[_NORMAL.inv_cdf((1 + share) / 2)] for share in strata[1].tolist()])
    else:
        frequencies = rng.standard_normal((count, len(points)))
    waves = np.column_stack([frequencies / typical_distance(points, rng), phases]).astype(np.float32)
    inputs = np.ones((len(points) + 1, points.shape[1]), np.float32)
    inputs[:-1] = points
    angles = waves @ inputs
    return np.cos(angles, out=angles)


class Regression(NamedTuple):
    """Least squares on fixed features, the constant among them, factorised once for any number of targets."""

    features: np.ndarray
    whitener: np.ndarray
    rank: float  # the degrees of freedom that a fit uses up, beside the mean

    @classmethod
    def on(cls, features: np.ndarray) -> "Regression":
        gram = features @ features.T
        ridge = _RIDGE * max(features.shape[1], gram.diagonal().max())
        gram[np.diag_indices_from(gram)] += ridge
        whitener = inverse_root(gram)
        return cls(features, whitener, len(gram) - 1 - ridge * float(np.vdot(whitener, whitener)))

    def residuals(self, targets: np.ndarray) -> "Residuals":
        weights = (self.features @ targets.T).T @ self.whitener.T @ self.whitener
        return Residuals(targets - weights @ self.features, self.rank)


class Residuals(NamedTuple):
    values: np.ndarray
    rank: float  # as in Regression


def regression_on(sample: Sample, z: Given, waves: int, bends: bool) -> Regression:
    """Regression on z's own columns, on a broken line in each number if `bends`, and on waves over all of z.

    With few rows the waves, and then the bends, are cut back.
    """

    def build() -> Regression:
        parts = [sample.stacked(z)]
        room = sample.rows // _ROWS_PER_FEATURE - len(parts[0])
        numbers = [v for v in z if bends and not sample.table.levels[v]]
        if numbers and (knots := min(_KNOTS, room // len(numbers))) > 0:
            parts += [_bends(sample.columns(v)[0], knots) for v in numbers]
            room -= knots * len(numbers)
        if room > 0:
            parts.append(fourier_features(parts[0], min(waves, room), sample.rng("given")))
        return Regression.on(np.concatenate([np.ones((1, sample.rows)), *parts]))

    return sample.shared(("regression", z, waves, bends), build)


def smooth_residuals(sample: Sample, variable: int, z: Given) -> Residuals:
    """A variable less its mean given z, by the built-in regression."""
    own = sample.columns(variable)
    if not z:
        return Residuals(own, 0.0)
    return sample.shared(("smooth", variable, z), lambda: regression_on(sample, z, 100, True).residuals(own))


def _bends(column: np.ndarray, count: int) -> np.ndarray:
    """Hinges at quantiles that are evenly spaced for a normal variable, so that the tails get their share."""
    shares = np.array([_NORMAL.cdf(5 * (i + 1) / (count + 1) - 2.5) for i in range(count)])
    return np.maximum(column - np.sort(column)[(shares * len(column)).astype(int), None], 0)
