"""The generalised covariance measure (Shah and Peters 2020), with Ankan and Textor's (2023) categories."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.ci.requests import Answer
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.fourier import Residuals, smooth_residuals
from sepset.ci.tests.learners import Learner, check_learner
from sepset.ci.tests.model import Given, ModelTester, Sample, products, whitened
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.weighted_chi2 import log_gamma_tail

_FOLDS = 5
_BINS = 8  # into which a number is cut for a classifier
_MOST_PRODUCTS = 100


@dataclass(frozen=True)
class GCM(Settings):
    """Regresses x and y on the conditioning set, and tests whether what is left is correlated.

    learner: any scikit-learn regressor, or classifier with probabilities. None takes a fast, smooth fit.
    folds: a learner predicts each of this many parts of the rows from the others. None means 5.

    The default fit is least squares on Z's columns, a broken line in each number and up to 100 Fourier
    features. The statistic is a chi-square on the residuals' products; past 100 it assumes equal variances.
    """

    name: ClassVar[str] = "gcm"
    learner: Any = None
    folds: int | None = None

    def __post_init__(self) -> None:
        if self.learner is not None:
            check_learner(self.learner, needs_probabilities=True)
        if self.folds is not None:
            object.__setattr__(self, "folds", whole_number("folds", self.folds, 2))
            if self.learner is None:
                raise InputError("The built-in regression has no use for folds. Give a learner as well.")

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return _GCMTester(self, table, setup, pool)


class _GCMTester(ModelTester):
    trusted_rows = 200
    trusted_set = 5

    def __init__(self, settings: GCM, table: Table, setup: Setup, pool: Pool) -> None:
        super().__init__(settings, table, setup, pool)
        self._learner = None if settings.learner is None else Learner(settings.learner, setup.seed)
        self._folds = settings.folds or _FOLDS
        self.seconds_per_test = 0.2 if self._learner else 2e-4 + 5e-7 * table.rows

    def working_columns(self, width: int) -> int:
        return 24 * width + 300

    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        (first, rank), (second, _) = (self._whitened_residuals(sample, v, z) for v in (x, y))
        rows, df = sample.rows, len(first) * len(second)
        means = (first @ second.T).ravel() / rows
        if 0 < df <= _MOST_PRODUCTS:  # past that their covariance is too noisy, and this is Pillai's trace
            terms = products(first, second)
            variances, directions = np.linalg.eigh(terms @ terms.T / rows)
            # Two rare events that never met would seem to have no variance. Equal variances would give 1.
            means = means @ directions / np.sqrt(np.maximum(variances, 1))
        statistic = (rows - 1 - rank) * float(means @ means)
        return Answer(log_gamma_tail(statistic, float(df), 2.0 * df), statistic, df, rows)

    def _whitened_residuals(self, sample: Sample, variable: int, z: Given) -> Residuals:
        def compute() -> Residuals:
            if self._learner is None or not z:
                values, rank = smooth_residuals(sample, variable, z)
                return Residuals(whitened(values), rank)
            return Residuals(whitened(self._out_of_fold(self._learner, sample, variable, z)), 0.0)

        return sample.shared(("whitened", variable, z), compute)

    def _out_of_fold(self, learner: Learner, sample: Sample, variable: int, z: Given) -> np.ndarray:
        """A regressor predicts a category's indicators; a classifier, the bin that a number falls in."""
        own, inputs = sample.columns(variable), np.ascontiguousarray(sample.stacked(z).T)
        if self.table.levels[variable]:
            codes = np.unique(sample.values(variable), return_inverse=True)[1]
            own = own[1:] if len(own) > 1 else own  # the others imply the first
        elif learner.classifies:
            codes = _bins(own[0])
        if learner.classifies:
            class_means = np.array([np.bincount(codes, column) for column in own]) / np.bincount(codes)
            own = class_means[:, codes]
        residuals = own.copy()
        folds = sample.rng("folds").permutation(sample.rows) % self._folds
        for fold in range(min(self._folds, sample.rows)):
            held, kept = folds == fold, folds != fold
            if learner.classifies:
                shares = learner.probabilities(inputs[kept], codes[kept], inputs[held], class_means.shape[1])
                residuals[:, held] -= class_means @ shares.T
            else:
                residuals[:, held] -= [learner.predict(inputs[kept], c[kept], inputs[held]) for c in own]
        return residuals


def _bins(column: np.ndarray) -> np.ndarray:
    """Codes from 0 for ranges with about equal numbers of rows. Equal values stay together."""
    _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(column)
    return np.unique((middles * _BINS).astype(int), return_inverse=True)[1][inverse]
