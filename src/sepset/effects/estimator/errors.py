"""Standard errors by the delta method: HC3, or with clusters CR2 (Bell and McCaffrey 2002)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtrit

from sepset.effects.estimator.model import Model, Prediction

_MOST_LEVERAGE = 0.95
_MOST_CORRECTED = 200  # clusters, by leverage: the correction of the rest is slight
_LOST = 1 - 1e-6  # the leverage from which a cluster's residuals say nothing of its noise
_MOSTLY_UNSEEN = 0.5
_LEAST_VARIANCE = 0.25  # by cluster, as a share of what independent rows would give


@dataclass(frozen=True)
class Quantity:
    """An estimate, whose error is about the sum of `scores`: one for each row, or each cluster."""

    value: float
    scores: np.ndarray
    freedom: float
    extra: float = 0.0  # variance that the scores cannot show
    lone: bool = False  # whether one cluster carries it
    reach: float = 0.0  # its standard error if the noise were even and had a variance of 1

    @property
    def variance(self) -> float:
        return float(self.scores @ self.scores) + self.extra

    def plus(self, other: "Quantity", sign: float = 1) -> "Quantity":
        parts = [(each.variance + 1e-300, each.freedom) for each in (self, other)]
        freedom = 1 / sum((variance / (parts[0][0] + parts[1][0])) ** 2 / free for variance, free in parts)
        freedom = min(freedom, max(self.freedom, other.freedom))
        scores = self.scores + sign * other.scores
        return Quantity(self.value + sign * other.value, scores, freedom, self.extra + other.extra)


class Errors:
    """Turns sums of a model's predictions into quantities."""

    def __init__(self, model: Model) -> None:
        self.model, self.sample = model, model.sample

    def average(
        self, shares: np.ndarray, rates: Sequence[tuple[float, Prediction]], value: float
    ) -> Quantity:
        """A function of the predictions' means over the rows, given its slope in each mean."""
        spread = sum(rate * shares * (each.mean - shares @ each.mean) for rate, each in rates)
        return self.quantity(value, self.pulls(shares, rates), spread)

    def pulls(self, shares: np.ndarray, rates: Sequence[tuple[float, Prediction]]) -> np.ndarray:
        """By how much the value moves with the target of one case of weight 1 in each row."""
        model, sample = self.model, self.sample
        gradient = sum(rate * each.gradient(shares) for rate, each in rates)
        pulls = (model.inverse @ gradient) @ model.design
        if model.logistic:
            return pulls
        groups = sample.groups[0] if sample.groups else np.zeros(len(sample), np.int64)
        sizes = np.bincount(groups, model.root**2)
        owed = np.bincount(groups, shares) * sum(rate for rate, _ in rates)
        return pulls + (owed / np.where(sizes > 0, sizes, 1))[groups]

    def quantity(self, value: float, pulls: np.ndarray, spread: np.ndarray | float = 0.0) -> Quantity:
        """`spread` is each row's part in the error that comes of averaging over a sample."""
        model, sample = self.model, self.sample
        reach = float(np.sqrt((model.weights * sample.counts) @ pulls**2))
        if sample.cluster is not None:
            return self._by_cluster(value, pulls * model.root, spread, reach)
        each = pulls * model.weights / (1 - self._leverage)
        scores = np.sqrt(sample.counts) * (each * model.residual + spread / sample.counts)
        variances = each * each * model.slope
        expected = float(sample.counts @ variances)
        freedom = expected**2 / max(float(sample.counts @ variances**2), 1e-300)
        # Where a rare event never happens in one arm, its residuals vanish, though its chance is not known.
        extra = max(expected - float(scores @ scores), 0) if model.logistic else 0.0
        return Quantity(value, scores, max(min(freedom, model.freedom), 1), extra, reach=reach)

    @cached_property
    def _leverage(self) -> np.ndarray:
        """Of one case in each row."""
        model = self.model
        if model.logistic:
            own = np.einsum("ij,ij->j", model.inverse @ model.design, model.design)
        else:
            own = model.fit.leverage  # type: ignore[union-attr]
        return np.minimum(np.where(model.weights > 0, own, 0) * model.weights * model.slope, _MOST_LEVERAGE)

    @cached_property
    def _axes(self) -> np.ndarray:
        """Groups within clusters need no correction (Pustejovsky and Tipton 2018), but the constant does."""
        model = self.model
        if model.logistic or self.sample.groups:
            return model.axes
        return np.vstack([model.axes, model.root / np.linalg.norm(model.root)])

    @cached_property
    def _heavy(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For the clusters with the most leverage: their rows, and the axes and sizes of that leverage."""
        cluster = self.sample.cluster
        assert cluster is not None
        totals = np.bincount(cluster, np.einsum("ij,ij->j", self._axes, self._axes))
        order = np.argsort(cluster, kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(cluster)))
        found = []
        for code in np.argsort(-totals, kind="stable")[:_MOST_CORRECTED]:
            rows = order[starts[code] : starts[code + 1]]
            _, sizes, directions = np.linalg.svd(self._axes[:, rows], full_matrices=False)
            found.append((rows, directions, sizes**2))
        return found

    def _by_cluster(
        self, value: float, plain: np.ndarray, spread: np.ndarray | float, reach: float
    ) -> Quantity:
        model, cluster = self.model, self.sample.cluster
        assert cluster is not None
        stretched, unseen, largest = plain.copy(), 0.0, 0.0
        for rows, directions, sizes in self._heavy:
            along, lost = directions @ plain[rows], sizes >= _LOST
            stretch = np.where(lost, 0, np.maximum(1 - sizes, 1 - _LOST) ** -0.5)
            stretched[rows] += ((stretch - 1) * along) @ directions
            if (size := float(along[lost] @ along[lost])) > 1e-9 * (plain @ plain):
                placebo = self._placebo(rows, along[lost] @ directions[lost])
                unseen, largest = unseen + max(size * model.noise, placebo), largest + size
        scores = np.bincount(cluster, stretched * model.scaled + spread)
        # A few clusters can agree by chance or by design, which does not make their rows free of noise.
        unseen = max(unseen, _LEAST_VARIANCE * float(plain @ plain) * model.noise - float(scores @ scores))
        if largest > _MOSTLY_UNSEEN * (plain @ plain):
            return Quantity(value, scores, max(len(scores) - 2, 1), unseen, True, reach)
        own = np.bincount(cluster, stretched * stretched)
        shared = np.array([np.bincount(cluster, axis * stretched) for axis in self._axes])
        shared = shared.reshape(-1, len(own))
        inner = np.einsum("ij,ij->j", shared, shared)
        square = np.sum(own * own - 2 * own * inner) + np.sum((shared @ shared.T) ** 2)
        freedom = np.sum(own - inner) ** 2 / max(square, 1e-300)
        return Quantity(value, scores, max(float(freedom), 1), unseen, reach=reach)

    def _placebo(self, rows: np.ndarray, lost: np.ndarray) -> float:
        """The variance of a cluster's part, had it the residuals of another (Conley and Taber 2011)."""
        model, sample = self.model, self.sample
        assert sample.cluster is not None
        period = np.zeros(len(sample), np.int64) if sample.period is None else sample.period
        pattern = np.bincount(period[rows], lost * model.root[rows], period.max() + 1)
        cell = np.unique(sample.cluster * len(pattern) + period, return_inverse=True)[1]
        sizes = np.maximum(np.bincount(cell, model.root**2), 1e-300)[cell]
        sums = np.bincount(sample.cluster, pattern[period] * model.root * model.scaled / sizes)
        return float(sums @ sums) / max(len(sums) - 2, 1)


class Pooled(NamedTuple):
    value: float
    error: float
    freedom: float

    @property
    def critical(self) -> float:
        return float(stdtrit(self.freedom, 0.975))

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.critical * self.error, self.value + self.critical * self.error


def pooled(quantities: Sequence[Quantity]) -> Pooled:
    """One quantity from each imputed table, by Rubin's rules."""
    tables, values = len(quantities), np.array([each.value for each in quantities])
    between = (1 + 1 / tables) * float(values.var(ddof=1)) if tables > 1 else 0.0
    variance = float(np.mean([each.variance for each in quantities])) + between
    share = between / variance if variance else 0.0
    freedom = np.mean([each.freedom for each in quantities])
    freedom = 1 / ((1 - share) ** 2 / freedom + share**2 / max(tables - 1, 1))
    return Pooled(float(values.mean()), variance**0.5, float(freedom))


def covariance_of(tables: Sequence[Sequence[Quantity]]) -> np.ndarray:
    """Of several quantities, all of which each imputed table gives."""
    covariance = np.zeros((len(tables[0]), len(tables[0])))
    for table in tables:
        scores = np.array([each.scores for each in table])
        covariance += (scores @ scores.T + np.diag([each.extra for each in table])) / len(tables)
    if len(tables) > 1:
        values = [[each.value for each in table] for table in tables]
        covariance += (1 + 1 / len(tables)) * np.cov(values, rowvar=False)
    return covariance


def p_value_of_equality(tables: Sequence[Sequence[Quantity]]) -> float:
    """Wald's test that several quantities are all the same."""
    each = [pooled(alike) for alike in zip(*tables)]
    steps = np.diff(np.eye(len(each)), axis=0)
    gaps = steps @ [one.value for one in each]
    statistic = gaps @ np.linalg.pinv(steps @ covariance_of(tables) @ steps.T) @ gaps / len(steps)
    return float(fdtrc(len(steps), np.median([one.freedom for one in each]), max(statistic, 0)))
