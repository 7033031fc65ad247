"""What each unit would have had without a policy, from its own level and the wave's."""

from typing import NamedTuple

import numpy as np

from sepset.stats.regression import solve

_MOST_ROUNDS, _SETTLED = 30, 1e-6
_LEAST_LOG = -30.0  # of the outcome's mean; a unit or a wave with only zeros would fall for ever


class TwoWay(NamedTuple):
    """Weighted least squares on the levels of a grid's rows and columns."""

    weights: np.ndarray

    def spread(self, totals: np.ndarray) -> np.ndarray:
        """The fitted grid, given each cell's value times its weight."""
        if totals.shape[0] < totals.shape[1]:  # the equations are solved for the shorter side
            return TwoWay(self.weights.T).spread(totals.T).T
        weights, own = self.weights, totals.sum(axis=1)
        sizes = np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        shares = weights / sizes
        products = np.diag(weights.sum(axis=0) * (1 + 1e-9)) - weights.T @ shares
        columns = solve(products, totals.sum(axis=0) - shares.T @ own)
        return np.where(sizes > 1e-300, own[:, None] / sizes, 0) - (shares @ columns)[:, None] + columns

    def fit(self, values: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`others` are more grids, each of which gets a slope. Cells with no weight may be NaN."""
        values, others = np.nan_to_num(values), np.nan_to_num(others)
        fitted = self.spread(self.weights * values)
        if not len(others):
            return fitted
        left = np.array([other - self.spread(self.weights * other) for other in others])
        weighted = (left * self.weights).reshape(len(left), -1)
        slopes = solve(weighted @ left.reshape(len(left), -1).T, weighted @ (values - fitted).ravel())
        return fitted + np.tensordot(slopes, left, 1)


def expected(outcome: np.ndarray, weights: np.ndarray, others: np.ndarray, in_proportion: bool) -> np.ndarray:
    """The levels add up, or else multiply, as in a Poisson regression (Wooldridge 2023)."""
    if not in_proportion:
        return TwoWay(weights).fit(outcome, others)
    known = np.where(weights > 0, outcome, 0)
    scale = np.average(known, weights=weights) if known.any() else 1.0
    known = known / scale
    logs = np.log(known + 0.1)
    for _ in range(_MOST_ROUNDS):
        means = np.exp(logs)
        logs = TwoWay(weights * means).fit(logs + known / means - 1, others).clip(_LEAST_LOG, -_LEAST_LOG)
        if abs(np.exp(logs) - means)[weights > 0].max(initial=0) < _SETTLED:
            break
    return scale * np.exp(logs)


def comparable(off: np.ndarray) -> np.ndarray:
    """A unit and a wave compare only if a chain of untreated rows joins them."""
    if off.shape[0] < off.shape[1]:
        return comparable(off.T).T
    linked, part = off.T @ (1.0 * off) > 0, np.arange(off.shape[1])
    while ((lower := np.where(linked, part, part[:, None]).min(axis=1)) < part).any():
        part = lower[lower]
    return off.any(axis=1, keepdims=True) & (part[off.argmax(axis=1), None] == part)
