"""From two ends' residuals to the evidence that they depend on one another."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepset.ci.tests.flexible.algebra import chi_square, one_degree
from sepset.ci.tests.flexible.block import Block
from sepset.ci.tests.flexible.residuals import Residuals

_MOST_PRODUCTS = 64  # the covariance of more is too noisy, so they are taken to be uncorrelated
_MOST_MODIFIED = 48
_LEAST_FREE_ROWS = 5
_FURTHER_CHARGE = 2  # on the groups after the first, for being further tries
_TRIES = 1.5  # by how much the best of three groups raises the rate of false alarms, on the eight families


class Dependence(NamedTuple):
    """The flexible test's answer. Evidence is on the scale of a chi-square with one degree of freedom."""

    evidence: float  # NaN if the question is untestable
    strength: float  # on the scale of a partial correlation
    rows: int  # that the evidence comes from
    asked: int  # the rows that were looked at, with or without gaps
    plain: float = math.nan  # the evidence for a plain link if the noise is even, as a score takes it to be
    dim: bool = False  # as in `Residuals`, for either end: a want of evidence then says little
    far: float = 0.0  # the evidence that one end is high, or low, where the other has its rare events

    @property
    def log_p(self) -> float:
        z = math.sqrt(self.evidence)
        if z > 30:  # erfc would underflow
            return math.log(_TRIES / (z * math.sqrt(math.pi / 2))) - z * z / 2
        tail = math.erfc(z / math.sqrt(2))
        return math.log(_TRIES * tail / (1 + (_TRIES - 1) * tail))  # small values grow, and 1 stays 1


@dataclass(frozen=True)
class _Sums:
    """Of some products, over rows."""

    totals: np.ndarray
    variance: np.ndarray | None = None  # of the totals, from the products' own spread
    by_group: np.ndarray | None = None  # each product's total in each cluster, and then the cluster's rows

    @classmethod
    def of(cls, terms: np.ndarray, peaks: np.ndarray, block: Block) -> "_Sums":
        # Two rare events that never met would seem to have no variance, so one meeting is added.
        variance, by_group = np.dot(terms, terms.T) + np.diag(peaks), None
        if block.groups is not None:
            counted = [*terms, terms.any(axis=0)]
            by_group = np.array([np.bincount(block.groups, row, block.group_count) for row in counted])
        return cls(terms.sum(axis=1).astype(np.float64), variance, by_group)

    def __add__(self, other: "_Sums") -> "_Sums":
        variance = None if self.variance is None else self.variance + other.variance
        by_group = None if self.by_group is None else self.by_group + other.by_group
        return _Sums(self.totals + other.totals, variance, by_group)

    def clusters(self) -> int:
        return 0 if self.by_group is None else int(np.count_nonzero(self.by_group[-1]))

    def deflated(self) -> np.ndarray:
        """Each total over the root of its design effect: how much more it varies by cluster than by row."""
        if self.by_group is None or self.variance is None:
            return self.totals
        sums, sizes, clusters = self.by_group[:-1], self.by_group[-1], self.clusters()
        means = self.totals / max(sizes.sum(), 1)
        between = np.square(sums - np.outer(means, sizes)).sum(axis=1) * clusters / max(clusters - 1, 1)
        within = self.variance.diagonal() - means * self.totals
        return self.totals / np.sqrt(np.maximum(between / np.maximum(within, 1e-9), 1))


@dataclass(frozen=True)
class Products:
    """Sums of the residuals' products, which add up over blocks of rows.

    Three groups are judged: the leading products, which show a plain link; all of them, which show a curve
    or a change of spread; and the leading ones times each given, which show a link that varies.
    """

    crossed: _Sums
    modified: _Sums | None
    even_variance: np.ndarray  # of the totals of `crossed`, if the noise is even; 0 where they do not count
    leading: np.ndarray  # which of `crossed` lead
    rows: int
    asked: int
    lost: int  # degrees of freedom, to the fits
    dim: bool
    far: np.ndarray  # for each end: the other's total on its far rows, and that total's variance

    def __add__(self, other: "Products") -> "Products":
        return Products(
            self.crossed + other.crossed,
            self.modified + other.modified if self.modified and other.modified else None,
            self.even_variance + other.even_variance,
            self.leading,
            self.rows + other.rows,
            self.asked + other.asked,
            self.lost + other.lost,
            self.dim and other.dim,
            self.far + other.far,
        )

    def dependence(self, worth: float, even_worth: float) -> Dependence:
        """A row is worth so many independent cases: by what the products' own spread misses, and in all."""
        live, free = self.even_variance > 0, self.rows - self.lost
        leading, clusters = self.leading & live, self.crossed.clusters()
        if not leading.any() or free < _LEAST_FREE_ROWS or 0 < clusters < 3:
            return Dependence(math.nan, math.nan, self.rows, self.asked)
        even = np.square(self.crossed.totals) / np.where(live, self.even_variance, np.inf)
        evens = [(float(even[chosen].sum()) * even_worth, int(chosen.sum())) for chosen in (leading, live)]
        groups = list(evens)
        if (variance := self.crossed.variance) is not None:
            totals = self.crossed.deflated() * math.sqrt(worth)
            groups = [chi_square(totals[chosen], variance[chosen][:, chosen]) for chosen in (leading, live)]
        if self.modified is not None and self.modified.variance is not None:
            groups.append(chi_square(self.modified.deflated() * math.sqrt(worth), self.modified.variance))
        statistics, degrees = np.array([evens[0], *groups]).T * [[free / self.rows], [1]]
        plain, first, *further = one_degree(statistics, degrees).tolist()
        evidence = max(first, *(value - _FURTHER_CHARGE for value in further))
        # Rare events make the products' own spread too large, and uneven noise makes the even one too small.
        excess = statistics - degrees
        explained = max(excess[0] / even_worth, excess[1:].max() / worth)
        if clusters:  # from Student's t to the normal (Wallace 1959)
            evidence = (clusters - 1.5) * math.log1p(evidence / (clusters - 1))
        strength = math.sqrt(min(max(explained / free, 0), 1))
        far = float((self.far[:, 0] ** 2 / np.maximum(self.far[:, 1], 1e-9)).max()) * even_worth
        return Dependence(evidence, strength, self.rows, self.asked, plain, self.dim, far)


def products_of(first: Residuals, second: Residuals, modifiers: np.ndarray, block: Block) -> Products:
    a, b = first.features, second.features
    if block.groups is not None and len(a) * len(b) > _MOST_PRODUCTS:  # clusters need each product's spread
        most = max(math.isqrt(_MOST_PRODUCTS), _MOST_PRODUCTS // min(len(a), len(b)))
        a, b = a[:most], b[:most]
    masks = [end.present for end in (first, second) if end.present is not None]
    present = np.logical_and.reduce(masks) if masks else None
    rows = block.rows if present is None else int(present.sum())
    (peaks_a, squares_a), (peaks_b, squares_b) = _peaks(a, present), _peaks(b, present)
    leads_a, leads_b = np.arange(len(a)) < first.leading, np.arange(len(b)) < second.leading
    even_variance, peaks = np.outer(squares_a, squares_b) / max(rows, 1), np.outer(peaks_a, peaks_b)
    if block.shares_spread:
        even_variance *= np.logical_or.outer(leads_a, leads_b)
    if peaks.size <= _MOST_PRODUCTS:
        crossed = _Sums.of((a[:, None] * b).reshape(-1, block.rows), peaks.ravel(), block)
    else:
        crossed = _Sums(np.dot(a, b.T).ravel().astype(np.float64))
    leading, modified = np.outer(leads_a, leads_b), None
    if len(modifiers) and (count := _MOST_MODIFIED // (1 + len(modifiers))):
        of_a, of_b = np.argwhere(leading)[:count].T
        lead = a[of_a] * b[of_b]
        terms = np.concatenate([lead, (modifiers[:, None] * lead).reshape(-1, block.rows)])
        modified_peaks = np.outer([1, *_peaks(modifiers, None)[0]], peaks[of_a, of_b])
        modified = _Sums.of(terms, modified_peaks.ravel(), block)
    lost, dim = max(first.rank, second.rank), first.dim or second.dim
    far = np.zeros((2, 2))
    for out, signs, other, squares in ((far[0], first.far, b, squares_b), (far[1], second.far, a, squares_a)):
        if signs is not None:
            out[:] = signs @ other[0], np.count_nonzero(signs * other[0]) * squares[0] / max(rows, 1)
    return Products(
        crossed, modified, even_variance.ravel(), leading.ravel(), rows, block.rows, lost, dim, far
    )


def _peaks(features: np.ndarray, present: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """For each feature, the typical square of its large values, and its sum of squares."""
    squares = np.square(features) if present is None else np.square(features) * present
    sums = squares.sum(axis=1).astype(np.float64)
    return np.vecdot(squares, squares) / np.maximum(sums, 1e-9), sums
