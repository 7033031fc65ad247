"""RCoT (Strobl, Zhang and Visweswaran 2019): the covariance of x's and y's random features, given Z's."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.ci.requests import Answer
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.fourier import Residuals, fourier_features, regression_on
from sepset.ci.tests.model import VANISHED, Given, ModelTester, Sample, centred, products
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.weighted_chi2 import log_lpb4_tail

_MOST = {"features": 50, "given_features": 5000}
_MOST_INDICATORS = 12


@dataclass(frozen=True)
class FourierSettings(Settings):
    features: int = 5
    given_features: int = 100

    def __post_init__(self) -> None:
        for option, most in _MOST.items():
            value = whole_number(option, getattr(self, option), 1)
            if value > most:
                raise InputError(f"{option} must be at most {most:,}, not {value:,}.")
            object.__setattr__(self, option, value)


@dataclass(frozen=True)
class RCoT(FourierSettings):
    """A fast stand-in for KCI, whose time grows only in step with the rows.

    features: how many random features stand for x, and for y.
    given_features: how many stand for the conditioning set; at most a quarter of the rows are used.

    The null is Lindsay, Pilla and Basak's mixture of four gamma laws. Unlike the published test, this one
    also regresses on Z's own columns, allows for the regression's degrees of freedom, tests a category of up
    to 12 levels through its indicators, and puts a floor under the null's variance.
    """

    name: ClassVar[str] = "rcot"

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return RCoTTester(self, table, setup, pool)


class RCoTTester(ModelTester):
    settings: FourierSettings
    trusted_rows = 200
    trusted_set = 3

    def __init__(self, settings: Settings, table: Table, setup: Setup, pool: Pool) -> None:
        super().__init__(settings, table, setup, pool)
        self.seconds_per_test = 3e-4 + 5e-7 * table.rows

    def working_columns(self, width: int) -> int:
        features = max(self.settings.features, min(width, _MOST_INDICATORS))
        return 4 * width + 3 * self.settings.given_features + features**2

    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        return covariance_test(self.residuals(sample, x, z), self.residuals(sample, y, z))

    def residuals(self, sample: Sample, variable: int, z: Given) -> Residuals:
        features = sample.shared(("features", variable), lambda: self._features(sample, variable))
        if not z:
            return Residuals(features, 0.0)
        return sample.shared(("residuals", variable, z), lambda: self.regress(sample, features, z))

    def regress(self, sample: Sample, features: np.ndarray, z: Given) -> Residuals:
        return regression_on(sample, z, self.settings.given_features, False).residuals(features)

    def _features(self, sample: Sample, variable: int) -> np.ndarray:
        own, count = sample.columns(variable), self.settings.features
        if self.table.levels[variable]:
            count = max(count, _MOST_INDICATORS)
            if len(own) <= count:  # they already span every function of the category
                return own
        return standard_waves(sample, own, count)


def standard_waves(sample: Sample, points: np.ndarray, count: int) -> np.ndarray:
    features = centred(fourier_features(points, count, sample.rng("tested")))
    return features / np.sqrt(np.square(features).mean(axis=1, keepdims=True) + VANISHED)


def covariance_test(x: Residuals, y: Residuals) -> Answer:
    """Refer the squared covariances of two sets of residuals to their weighted sum of chi-squares."""
    rows = x.values.shape[1]
    x_variance, y_variance = (np.vdot(r.values, r.values) / rows for r in (x, y))
    if min(x_variance, y_variance) < VANISHED:  # Z determines it
        return Answer(0.0, 0.0, math.nan, rows)
    terms = products(x.values, y.values)
    means = terms.mean(axis=1)
    # Residuals have fewer degrees of freedom than rows; counting rows would inflate the statistic.
    statistic = (rows - 1 - x.rank) * float(means @ means)
    null = terms @ terms.T / rows
    # Two rare events that never met would seem to have no variance: fall back on equal variances.
    if null.trace() < x_variance * y_variance:
        weights = np.outer(*(np.linalg.eigvalsh(r.values @ r.values.T / rows) for r in (x, y))).ravel()
    else:
        weights = np.linalg.eigvalsh(null)
    return Answer(log_lpb4_tail(statistic, weights), statistic, math.nan, rows)
