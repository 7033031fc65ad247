"""One regression on a list of terms, and what it predicts when a column is set."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sepset.effects.estimator.sample import Key, Sample, Term, keys_of
from sepset.stats.regression import LeastSquares, Logistic, chance

_RIDGE = 1e-9  # terms often repeat one another, and a smaller one would leave rounding errors of 1e-4
_LEAST_SLOPE = 1e-6


class Model:
    """Logistic if the target is a share and no groups are absorbed; otherwise least squares.

    Attributes:
        design: Centred features by rows. A logistic fit has a row of ones first.
        link: Each row's fitted value on the scale of the fit, and `fitted` is on the target's.
        weights: Each case's, which is 0 outside the fit.
        root: The square root of each row's weight in the last step of least squares.
        scaled: The residuals in that step, times `root`.
    """

    def __init__(
        self, sample: Sample, terms: Sequence[Term], target: Key, share: bool, start: np.ndarray | None = None
    ) -> None:
        self.sample, self.terms, self.target, self.share = sample, tuple(terms), target, share
        self.logistic = share and not sample.groups
        values = sample.columns[target].values.astype(float)
        self.weights = sample.weights * sample.fitted
        self.weights *= sample.cases / (self.weights @ sample.counts)
        total = self.weights * sample.counts
        blocks = [sample.features(each) for each in terms]
        ends = np.cumsum([int(self.logistic), *map(len, blocks)])
        self.places = {each: slice(*ends[i : i + 2]) for i, each in enumerate(terms)}
        self.fit: Logistic | LeastSquares
        if self.logistic:
            self.fit = Logistic(values, blocks, total, start)
            self.coefficients, self.link = self.fit.coefficients, self.fit.logit
        else:
            self.fit = LeastSquares(values[None], blocks, sample.groups, total, _RIDGE)
            self.coefficients, self.link = self.fit.coefficients[:, 0], values - self.fit.residuals[0]
        self.design, self.inverse = self.fit.design, self.fit.inverse
        self.fitted, self.slope = self.respond(self.link)
        self.residual = values - self.fitted
        self.root = np.sqrt(total * self.slope)
        self.scaled = self.root * self.residual / self.slope
        self.spread = float(total @ (values - total @ values / sample.cases) ** 2)
        if isinstance(self.fit, LeastSquares):
            self.freedom = self.fit.freedom
        else:
            self.freedom = sample.cases - min(len(self.design), len(sample))

    def on(self, sample: Sample, terms: Sequence[Term]) -> "Model":
        """The same target on other terms, and the same rows."""
        return Model(sample, terms, self.target, self.share, self.link)

    def respond(self, link: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The target's mean, and its slope in the link."""
        if not self.logistic:
            return link, np.ones(len(link))
        mean = chance(link)
        return mean, np.maximum(mean * (1 - mean), _LEAST_SLOPE)

    @cached_property
    def noise(self) -> float:
        """The variance of `scaled`, if the model holds."""
        if self.logistic:
            return 1.0
        return max(float(self.scaled @ self.scaled), 1e-14 * self.spread, 1e-300) / max(self.freedom, 1)

    @property
    def explained(self) -> float:
        """The share of the target's variance that the fit accounts for."""
        left = (self.weights * self.sample.counts) @ self.residual**2
        return 1 - float(left) / self.spread if self.spread else 1.0

    @cached_property
    def axes(self) -> np.ndarray:
        """Orthonormal features that span `design` times `root`."""
        rooted = self.design * self.root
        if self.logistic:
            return np.linalg.cholesky((self.inverse + self.inverse.T) / 2).T @ rooted
        # Where terms repeat one another, `inverse` is too rough for its root to be taken.
        products = np.dot(rooted, rooted.T)
        sizes = np.sqrt(np.maximum(products.diagonal(), _RIDGE * self.sample.cases))
        variances, vectors = np.linalg.eigh(products / np.outer(sizes, sizes))
        kept = variances > _RIDGE
        return (vectors.T[kept] / np.sqrt(variances[kept])[:, None] / sizes) @ rooted

    def within(self, features: np.ndarray) -> np.ndarray:
        """Other features, less the means that the fit absorbs."""
        return self.fit.within(features) if isinstance(self.fit, LeastSquares) else features

    def scale(self, features: np.ndarray) -> np.ndarray:
        """Other features, on the scale of `axes`."""
        return self.within(features) * self.root

    def predict(self, other: Sample) -> "Prediction":
        return Prediction(self, other)


class Prediction:
    """A model's mean for each row, where some columns hold other values."""

    def __init__(self, model: Model, other: Sample) -> None:
        self.model = model
        own = model.sample
        changed = {key for key, column in own.columns.items() if other.columns[key] is not column}
        self._shifts = [
            (model.places[each], other.features(each) - own.features(each))
            for each in model.terms
            if keys_of(each) & changed
        ]
        self.link = model.link + sum(model.coefficients[place] @ shift for place, shift in self._shifts)
        self.mean, self.slope = model.respond(self.link)

    def gradient(self, shares: np.ndarray) -> np.ndarray:
        """Of the sum of the means with these shares, in the coefficients."""
        pulls = shares * self.slope
        found = self.model.design @ pulls
        for place, shift in self._shifts:
            found[place] += shift @ pulls
        return found
