"""Weighted regression, by least squares or logistic. Arrays hold a feature or a target in each row."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

_JITTER = 1e-12  # of each feature's own sum of squares: it stands in for a pseudo-inverse
_SWEEPS = 100
_NEWTON_STEPS = 40
_SETTLED = 1e-7  # the rise in log likelihood that one more step promises
_LOGIT_RIDGE = (
    0.1  # per standardised coefficient; it keeps a fit finite where a feature separates the classes
)


def solve(products: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """The normal equations, where some features may repeat others. The features' units do not matter."""
    diagonal = products.diagonal()
    return np.linalg.solve(products + np.diag(np.where(diagonal > 0, _JITTER * diagonal, 1)), moments)


def residuals(targets: np.ndarray, features: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """What the features leave of one target or several. No constant is added."""
    weighted = features if weights is None else features * weights
    return targets - solve(weighted @ features.T, weighted @ targets.T).T @ features


class LeastSquares:
    """The fit of each row of `targets` on the rows of `blocks`, a constant, and every level of `groups`.

    A grouping is absorbed by its means, at a cost that ignores its number of levels. Weights count as cases.
    `ridge` is a share of each feature's own sum of squares.

    Attributes:
        coefficients: Features by targets.
        design: The features, less their means and their groups' means.
        residuals: Targets by rows.
        products: The centred sums of products of the features and then the targets.
        inverse: Of the sums of products of `design`.
        spread: The targets' sum of squares, and `left` is the residuals'.
        aliased: Near 0 for a feature that the rows determine, and a large fraction for one that others do.
        freedom: The residuals' degrees of freedom.
    """

    def __init__(
        self,
        targets: np.ndarray,
        blocks: Sequence[np.ndarray],
        groups: Sequence[np.ndarray] = (),
        weights: np.ndarray | None = None,
        ridge: float = _JITTER,
    ) -> None:
        matrix = np.concatenate([*blocks, targets], dtype=np.float64)
        self.groups, self.weights = groups, weights
        self.cases = matrix.shape[1] if weights is None else float(weights.sum())
        size = len(matrix) - len(targets)
        self.means = (matrix.sum(axis=1) if weights is None else matrix @ weights) / self.cases
        matrix -= self.means[:, None]
        self.products = gram = np.dot(self._weighted(matrix), matrix.T)  # unlike @, it always frees the GIL
        self.sizes = [np.bincount(codes, weights) for codes in groups]
        if groups:
            self._group_means = self._absorb(matrix)
            gram = self._weighted(matrix) @ matrix.T
        self._jitter = ridge * (self.products.diagonal()[:size] + _JITTER * self.cases)
        self.inverse = np.linalg.inv(gram[:size, :size] + np.diag(self._jitter))
        self.coefficients = self.inverse @ gram[:size, size:]
        self.design = matrix[:size]
        self.residuals = matrix[size:] - self.coefficients.T @ self.design
        self.spread = float(self.products.diagonal()[size:].sum())
        self.left = max(float(np.vdot(self._weighted(self.residuals), self.residuals)), 1e-20 * self.spread)
        self.aliased = self._jitter * self.inverse.diagonal()
        absorbed = sum(np.count_nonzero(sizes) - 1 for sizes in self.sizes)
        self.freedom = self.cases - 1 - absorbed - round(size - float(self.aliased.sum()))

    def _weighted(self, matrix: np.ndarray) -> np.ndarray:
        return matrix if self.weights is None else matrix * self.weights

    def _absorb(self, matrix: np.ndarray) -> list[np.ndarray]:
        """Subtract each grouping's means in turn until none is left. Return the sums of what went."""
        removed = [np.zeros((len(matrix), len(sizes))) for sizes in self.sizes]
        divisors = [np.where(sizes > 0, sizes, 1) for sizes in self.sizes]
        for i, row in enumerate(matrix):
            tolerance = 1e-14 * float(self._weighted(row) @ row)
            for _ in range(_SWEEPS if len(self.groups) > 1 else 1):
                moved = 0.0
                for codes, sizes, total in zip(self.groups, divisors, removed):
                    means = np.bincount(codes, self._weighted(row)) / sizes
                    row -= means[codes]
                    total[i] += means
                    moved += float(sizes @ means**2)
                if moved <= tolerance:
                    break
        return removed

    def within(self, features: np.ndarray) -> np.ndarray:
        """Other features of the same rows, less their means and their groups' means."""
        centred = features - (self._weighted(features).sum(axis=1) / self.cases)[:, None]
        if self.groups:
            self._absorb(centred)
        return centred

    def leave(self, features: np.ndarray) -> np.ndarray:
        """What the same fit would leave of other targets."""
        left = self.within(features)
        left -= (self._weighted(left) @ self.design.T) @ self.inverse @ self.design
        return left

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Targets by rows, for new rows of an average group."""
        size = len(self.design)
        return self.means[size:, None] + self.coefficients.T @ (features - self.means[:size, None])

    def level_effects(self, group: int) -> np.ndarray:
        """What each level of a grouping adds to each target, up to a constant."""
        means, size = self._group_means[group], len(self.design)
        return means[size:].T - means[:size].T @ self.coefficients

    def gain(self, features: slice) -> float:
        """By how much the sum of squares would rise without these features."""
        own, inverse = self.coefficients[features], self.inverse[features, features]
        scaled = own / inverse if len(own) == 1 else np.linalg.solve(inverse, own)
        return float(np.vdot(own, scaled))

    def determines(self, contrast: np.ndarray) -> bool:
        """Whether the rows say anything of this combination of the first features' coefficients."""
        lost = self._jitter * (self.inverse[:, : len(contrast)] @ contrast)
        return bool(self.freedom > 0 and lost @ lost <= 1e-6 * (contrast @ contrast))

    def errors(self, contrast: np.ndarray, clusters: np.ndarray | None = None) -> np.ndarray:
        """A contrast's standard error for each target: HC3, or by cluster where rows are not independent."""
        influence = contrast @ self.inverse[: len(contrast)] @ self.design * self.residuals
        if clusters is None:
            influence /= np.maximum(1 - self.leverage, 1e-6)
            return np.sqrt(self._weighted(influence**2).sum(axis=1))
        sums = np.array([np.bincount(clusters, row) for row in self._weighted(influence)])
        return np.sqrt((sums**2).sum(axis=1) * sums.shape[1] / max(sums.shape[1] - 1, 1))

    @cached_property
    def leverage(self) -> np.ndarray:
        """Of a case of weight 1 in each row. It is exact for one grouping, and for several if balanced."""
        leverage = (self.inverse @ self.design * self.design).sum(axis=0) + 1 / self.cases
        for codes, sizes in zip(self.groups, self.sizes):
            leverage += 1 / np.maximum(sizes[codes], 1e-300) - 1 / self.cases
        return np.minimum(leverage, 0.9) if len(self.groups) > 1 else leverage


def chance(logit: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logit)


class Logistic:
    """The fit of one target, from 0 to 1, on the rows of `blocks` and a constant. Weights count as cases.

    `start` is a guess at each row's logit, such as a smaller model's, which saves steps.

    Attributes:
        design: A row of ones, then the centred features.
        coefficients: One for each row of `design`.
        logit: Each row's fitted log odds, and `fitted` its chance.
        inverse: Of the information, which is the coefficients' covariance if the model holds.
    """

    def __init__(
        self,
        target: np.ndarray,
        blocks: Sequence[np.ndarray],
        weights: np.ndarray | None = None,
        start: np.ndarray | None = None,
    ) -> None:
        self.weights = weights = np.ones(len(target)) if weights is None else weights
        self.design = design = np.concatenate([np.ones((1, len(target))), *blocks], dtype=np.float64)
        cases = float(weights.sum())
        self.means = design[1:] @ weights / cases
        design[1:] -= self.means[:, None]
        variances = np.einsum("ij,ij,j->i", design, design, weights) / cases
        self._ridge = _LOGIT_RIDGE * np.where(variances > 1e-20, variances, 1)
        self._ridge[0] *= 1e-3
        share = (target @ weights + 0.5) / (cases + 1)
        self.coefficients = np.zeros(len(design))
        self.coefficients[0] = np.log(share / (1 - share))
        if start is not None:
            fitted = chance(start)
            weighted = design * (weights * fitted * (1 - fitted))
            moments = weighted @ start + design @ (weights * (target - fitted))
            guess = np.linalg.solve(weighted @ design.T + np.diag(self._ridge), moments)
            self.coefficients = min(self.coefficients, guess, key=lambda each: self._loss(target, each))
        self._climb(target)

    def _loss(self, target: np.ndarray, coefficients: np.ndarray) -> float:
        logit = coefficients @ self.design
        each = np.maximum(logit, 0) + np.log1p(np.exp(-abs(logit))) - target * logit
        return float(self.weights @ each + 0.5 * self._ridge @ coefficients**2)

    def _climb(self, target: np.ndarray) -> None:
        """Newton's steps, each halved until it helps."""
        design, loss = self.design, self._loss(target, self.coefficients)
        for remaining in reversed(range(_NEWTON_STEPS)):
            self.logit = self.coefficients @ design
            self.fitted = chance(self.logit)
            rooted = design * np.sqrt(self.weights * self.fitted * (1 - self.fitted))
            self.inverse = np.linalg.inv(np.dot(rooted, rooted.T) + np.diag(self._ridge))
            slope = design @ (self.weights * (target - self.fitted)) - self._ridge * self.coefficients
            step = self.inverse @ slope
            if step @ slope < _SETTLED * max(1.0, 1e-4 * loss) or not remaining:
                break
            while (
                reached := self._loss(target, self.coefficients + step)
            ) > loss and step @ slope > _SETTLED:
                step /= 2
            self.coefficients, loss = self.coefficients + step, reached

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The log odds of new rows."""
        return self.coefficients[0] + self.coefficients[1:] @ (features - self.means[:, None])
