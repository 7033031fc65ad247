"""The classifier test (Sen, Suresh, Shanmugam, Dimakis and Shakkottai 2017).

Each row gets a copy whose y comes from its nearest neighbour in Z. If x helps a classifier to tell
rows from copies, then x and y are dependent given Z.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.spatial import KDTree
from scipy.special import log_ndtr

from sepset.ci.requests import Answer
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.fourier import fourier_features, smooth_residuals
from sepset.ci.tests.learners import Learner, check_learner
from sepset.ci.tests.model import Given, ModelTester, Sample, centred
from sepset.data.table import Table
from sepset.parallel.pool import Pool

_WAVES = 50
_PENALTY = 10.0


@dataclass(frozen=True)
class CCIT(Settings):
    """For strong dependence of any kind. It misses most weak ones.

    learner: any scikit-learn classifier, or a regressor, whose prediction is cut at a half. None takes ridge
    regression on 100 Fourier features.

    Two thirds of the rows train it. The statistic is its gain in accuracy on the rest, over a classifier that
    lacks x, divided by a standard error from those rows, so the p-value is approximate.
    """

    name: ClassVar[str] = "ccit"
    learner: Any = None

    def __post_init__(self) -> None:
        if self.learner is not None:
            check_learner(self.learner, needs_probabilities=False)

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return _CCITTester(self, table, setup, pool)


class _CCITTester(ModelTester):
    spare_rows = 20
    trusted_rows = 500
    trusted_set = 3
    large_set_fault = "misses most dependences, so edges may be missing"

    def __init__(self, settings: CCIT, table: Table, setup: Setup, pool: Pool) -> None:
        super().__init__(settings, table, setup, pool)
        self._learner = None if settings.learner is None else Learner(settings.learner, setup.seed)
        self.seconds_per_test = 0.1 if self._learner else 5e-4 + 2e-6 * table.rows

    def working_columns(self, width: int) -> int:
        return 24 * width + 600

    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        gains = self._hits(sample, x, y, z)
        if z:  # copies can be told apart without x where neighbours are poor matches
            gains = gains - sample.shared(("hits", y, z), lambda: self._hits(sample, None, y, z))
        training = _training_rows(sample)
        donors = _pairing(sample, z)[1][training:] - training
        # A row's gain moves with its donor's, since they share a y. A mutual pair is one link.
        links = np.where(donors[donors] == np.arange(len(donors)), 1, 2)
        variance = gains @ gains + max(0.0, (links * gains) @ gains[donors])
        statistic = float(gains.sum() / math.sqrt(variance)) if variance else 0.0
        return Answer(float(log_ndtr(-statistic)), statistic, math.nan, sample.rows)

    def _hits(self, sample: Sample, x: int | None, y: int, z: Given) -> np.ndarray:
        """For each test row: 1 if it and its copy were both classed rightly, -1 if neither was, else 0."""
        order, donors = _pairing(sample, z)
        twice = np.repeat(order, 2)  # each row is followed by its copy
        borrowed = np.column_stack([order, order[donors]]).ravel()
        # Taking out the means given Z loses nothing, and spares the classifier from learning them.
        own = sample.columns(y)
        tested = own[:, borrowed] - (own - smooth_residuals(sample, y, z).values)[:, twice]
        if x is not None:
            tested = np.concatenate([smooth_residuals(sample, x, z).values[:, twice], tested])
        columns = np.concatenate([tested, sample.stacked(z)[:, twice]])
        training = 2 * _training_rows(sample)
        real = 1 - np.arange(training) % 2
        if self._learner is None:
            guesses = _smooth_guesses(sample, columns, len(tested), real)
        else:
            inputs = np.ascontiguousarray(columns.T)
            guesses = self._learner.predict(inputs[:training], real, inputs[training:])
        return (guesses[::2] > 0.5).astype(np.float64) - (guesses[1::2] > 0.5)


def _training_rows(sample: Sample) -> int:
    return 2 * sample.rows // 3


def _pairing(sample: Sample, z: Given) -> tuple[np.ndarray, np.ndarray]:
    """The rows in a random order, and each one's nearest neighbour within the training or the test part."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        rng = sample.rng("pairing")
        order = rng.permutation(sample.rows)
        # A small random coordinate breaks ties, or every row of a level would take the same donor.
        points = np.column_stack([sample.stacked(z).T[order], 1e-4 * rng.random(sample.rows)])
        training = _training_rows(sample)
        parts = (0, points[:training]), (training, points[training:])
        return order, np.concatenate([start + KDTree(p).query(p, k=[2])[1][:, 0] for start, p in parts])

    return sample.shared(("pairing", z), compute)


def _smooth_guesses(sample: Sample, columns: np.ndarray, tested: int, real: np.ndarray) -> np.ndarray:
    """Ridge regression of the labels on waves over the first `tested` columns, and on waves over all."""
    rng, training = sample.rng("classifier"), len(real)
    scaled = columns.copy()
    scaled[:tested] /= np.sqrt(np.square(columns[:tested]).mean(axis=1, keepdims=True) + 1e-3)
    waves = [fourier_features(part, _WAVES, rng) for part in (scaled[:tested], scaled)]
    features = centred(np.concatenate(waves))
    seen = features[:, :training]
    weights = np.linalg.solve(seen @ seen.T + _PENALTY * np.eye(len(seen)), seen @ (real - 0.5))
    return 0.5 + weights @ features[:, training:]
