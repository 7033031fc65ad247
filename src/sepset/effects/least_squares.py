"""Least squares with counts for weights, within the levels of categories too large for indicators."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

CURVE_GAIN = 10  # by how much a curve must lower the AIC; on linear workloads this costs no accuracy
_JITTER = 1e-12  # of each feature's own sum of squares: it stands in for a pseudo-inverse
_SWEEPS = 100


class Fit:
    """The fit of each row of `targets` on the rows of `blocks`, a constant, and every level of `groups`."""

    def __init__(
        self,
        targets: np.ndarray,
        blocks: Sequence[np.ndarray],
        groups: Sequence[np.ndarray] = (),
        weights: np.ndarray | None = None,
    ) -> None:
        matrix = np.concatenate([*blocks, targets])
        self.groups, self.weights = groups, weights
        self.cases = matrix.shape[1] if weights is None else float(weights.sum())
        size = len(matrix) - len(targets)
        totals = matrix.sum(axis=1) if weights is None else matrix @ weights
        matrix -= totals[:, None] / self.cases
        self.products = gram = self._weighted(matrix) @ matrix.T  # of the features, then the targets
        self.sizes = [np.bincount(codes, weights) for codes in groups]
        if groups:
            self._means = self._absorb(matrix)
            gram = self._weighted(matrix) @ matrix.T
        self._jitter = _JITTER * (self.products.diagonal()[:size] + _JITTER * self.cases)
        self.inverse = np.linalg.inv(gram[:size, :size] + np.diag(self._jitter))
        self.coefficients = self.inverse @ gram[:size, size:]  # features by targets
        self.design = matrix[:size]
        self.residuals = matrix[size:] - self.coefficients.T @ self.design
        self.spread = float(self.products.diagonal()[size:].sum())
        self.left = max(float(np.vdot(self._weighted(self.residuals), self.residuals)), 1e-20 * self.spread)
        # Near 0 for a feature that the rows determine, and a large fraction for one that the others do.
        self.aliased = self._jitter * self.inverse.diagonal()
        absorbed = sum(np.count_nonzero(sizes) - 1 for sizes in self.sizes)
        self.freedom = self.cases - 1 - absorbed - round(size - float(self.aliased.sum()))

    def _weighted(self, matrix: np.ndarray) -> np.ndarray:
        return matrix if self.weights is None else matrix * self.weights

    def _absorb(self, matrix: np.ndarray) -> list[np.ndarray]:
        """Subtract each grouping's means in turn until none is left. Return the sums of what went."""
        removed = [np.zeros((len(matrix), len(sizes))) for sizes in self.sizes]
        for i, row in enumerate(matrix):
            tolerance = 1e-14 * self.products[i, i]
            for _ in range(_SWEEPS if len(self.groups) > 1 else 1):
                moved = 0.0
                for codes, sizes, total in zip(self.groups, self.sizes, removed):
                    means = np.bincount(codes, self._weighted(row)) / np.maximum(sizes, 1)
                    row -= means[codes]
                    total[i] += means
                    moved += float(sizes @ means**2)
                if moved <= tolerance:
                    break
        return removed

    def level_effects(self, group: int) -> np.ndarray:
        """What each level of a grouping adds to each target, up to a constant."""
        means, size = self._means[group], len(self.design)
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

    @property
    def aic(self) -> float:
        return len(self.residuals) * (self.cases * np.log(max(self.left, 1e-300)) - 2 * self.freedom)

    def errors(self, contrast: np.ndarray, clusters: np.ndarray | None = None) -> np.ndarray:
        """A contrast's standard error for each target: HC3, or by cluster where rows are not independent."""
        influence = contrast @ self.inverse[: len(contrast)] @ self.design * self.residuals
        if clusters is None:
            influence /= np.maximum(1 - self._leverage, 1e-6)
            return np.sqrt(self._weighted(influence**2).sum(axis=1))
        sums = np.array([np.bincount(clusters, row) for row in self._weighted(influence)])
        return np.sqrt((sums**2).sum(axis=1) * sums.shape[1] / max(sums.shape[1] - 1, 1))

    @cached_property
    def _leverage(self) -> np.ndarray:
        """Of one case. It is exact for one grouping, and for several that are balanced."""
        leverage = (self.inverse @ self.design * self.design).sum(axis=0) + 1 / self.cases
        for codes, sizes in zip(self.groups, self.sizes):
            leverage += 1 / sizes[codes] - 1 / self.cases
        return np.minimum(leverage, 0.9) if len(self.groups) > 1 else leverage
