"""A column as a regression sees it: a line or indicators, and the ways in which it may bend."""

import copy
from collections.abc import Mapping
from typing import Self

import numpy as np
from scipy.special import ndtri

MOST_INDICATORS = 60  # a category with more levels is absorbed by its means
_KNOTS = {
    "curve": (0.05, 0.275, 0.5, 0.725, 0.95),  # Harrell's quantiles for five knots
    "fine curve": (0.01, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.99),
    "finest curve": tuple(np.linspace(0.005, 0.995, 25)),  # for the seasons in several years of days
}
_CASES_PER_KNOT, _CASES_PER_LEVEL = 20, 10
_ATOM = 0.1  # a value that holds this share of the cases may have a step of its own
_FAR = 4  # standard deviations: a product of larger values would be ruled by a few rows
_SKEWED = 1.0
_GRID = 64  # points that map values to normal scores
_MOST_CACHED_ROWS = 100_000


class Column:
    """Each kind of feature is a function of the value alone, so it can be had for other rows and settings.

    Attributes:
        bends: The kinds that may join "line" in a fit.
        factors: The kinds that may enter products.
        width: How many features "line" has.
        usual: The mean, or the commonest level.
    """

    bends: tuple[str, ...] = ()
    factors: tuple[str, ...] = ("line",)
    width = 1
    usual: float = 0.0

    def __init__(self, values: np.ndarray, counts: np.ndarray | None = None) -> None:
        self.values = values
        self._cache: dict[str, np.ndarray] = {}

    def features(self, kind: str) -> np.ndarray:
        """Features by rows, each of them roughly standardised."""
        if (found := self._cache.get(kind)) is None:
            found = self._features(kind)
            if len(self.values) <= _MOST_CACHED_ROWS:
                self._cache[kind] = found
        return found

    def holding(self, values: np.ndarray) -> Self:
        """The same functions, of other values."""
        other = copy.copy(self)
        other.values, other._cache = values, {}
        return other

    def refitted(self, values: np.ndarray, counts: np.ndarray) -> "Column":
        """A column of the same kind, with knots or levels that suit other values."""
        return type(self)(values, counts)

    def _features(self, kind: str) -> np.ndarray:
        return self.values[None].astype(float)


class Category(Column):
    """An indicator for each level but the commonest."""

    def __init__(self, values: np.ndarray, counts: np.ndarray) -> None:
        super().__init__(values)
        shares = np.bincount(values, counts) / counts.sum()
        self.usual = int(shares.argmax())
        self.levels = np.setdiff1d(np.flatnonzero(shares), self.usual)
        self.width = len(self.levels)
        self._shares = shares[self.levels, None]

    def _features(self, kind: str) -> np.ndarray:
        return ((self.values == self.levels[:, None]) - self._shares) / np.sqrt(self._shares)


class Number(Column):
    """A line in the value. It bends by splines of its normal scores, which skew and outliers leave alone."""

    def __init__(self, values: np.ndarray, counts: np.ndarray) -> None:
        super().__init__(values)
        distinct, inverse = np.unique(values, return_inverse=True)
        tally = np.bincount(inverse, counts)
        cases = tally.sum()
        self.usual = float(distinct @ tally / cases)
        self.scale = float(np.sqrt((distinct - self.usual) ** 2 @ tally / cases)) or 1.0
        self.width = min(len(distinct) - 1, 1)
        line = (distinct - self.usual) / self.scale
        self.skew = float(line**3 @ tally / cases)
        self.positive = bool(distinct[0] > 0)
        if len(distinct) < 3:
            self._knots: dict[str, np.ndarray] = {}
            self._atoms = self._levels = distinct[:0]
            self._grid = distinct, line
            return

        scores = ndtri((np.cumsum(tally) - tally / 2) / cases)
        picked = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], _GRID)))
        self._grid = distinct[picked], scores[picked]
        common = tally >= _ATOM * cases
        if np.count_nonzero(~common) < 3 or tally[~common].sum() < _ATOM * cases:
            common[:] = False  # so few values that a spline with a knot at each serves better
        self._atoms = distinct[common]
        self._knots = _place_knots(self._axis(distinct[~common]), tally[~common], cases)
        few = len(distinct) <= min(MOST_INDICATORS, cases / _CASES_PER_LEVEL)
        self._levels = distinct[1:] if few and (distinct == distinct.round()).all() else distinct[:0]
        self.bends, self.factors = self._kinds()

    def _kinds(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        bends = ["score", *self._knots]
        if len(self._atoms):
            bends.append("steps")
        if len(self._levels):
            bends.append("levels")
        return tuple(bends), ("clipped", "score") if abs(self.skew) > _SKEWED else ("clipped",)

    def _axis(self, values: np.ndarray) -> np.ndarray:
        """The scale on which the splines are cubic."""
        return np.interp(values, *self._grid)

    def _features(self, kind: str) -> np.ndarray:
        values = self.values
        if kind in _KNOTS:
            return _spline(self._axis(values), self._knots.get(kind, np.zeros(0)))
        if kind in ("steps", "levels"):
            return (values == (self._atoms if kind == "steps" else self._levels)[:, None]).astype(float)
        if kind == "score":
            return np.interp(values, *self._grid)[None]
        if kind == "log":
            return np.log(np.maximum(values, self._grid[0][0] / 2) / self.usual)[None]
        line = (values[None] - self.usual) / self.scale
        return line.clip(-_FAR, _FAR) if kind == "clipped" else line


class Dose(Number):
    """A cause. Its features must mean something at values that no row has, so they ignore the ranks."""

    _powers: Mapping[str, np.ndarray]

    def _kinds(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        bends = list(self._knots)
        if len(self._atoms):
            bends.append("steps")
        if self.positive and self.skew > _SKEWED:
            bends.append("log")
        return tuple(bends), ("line",)

    def _axis(self, values: np.ndarray) -> np.ndarray:
        return (values - self.usual) / self.scale

    def multiplying(self, powers: Mapping[str, np.ndarray]) -> Self:
        """With the kind "factor": an exponential in these kinds, for each set of their coefficients."""
        other = self.holding(self.values)
        other._powers = powers
        return other

    def _features(self, kind: str) -> np.ndarray:
        if kind != "factor":
            return super()._features(kind)
        exponents = sum(powers[:, None] * self.features(each) for each, powers in self._powers.items())
        return np.expm1(np.minimum(exponents, _FAR))


def rounded(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, and without the rounding errors that would part rows that are alike."""
    return ((values - values.min()) / (np.ptp(values) or 1)).round(9)


def _place_knots(axis: np.ndarray, tally: np.ndarray, cases: float) -> dict[str, np.ndarray]:
    reached = np.cumsum(tally) / tally.sum()
    found: dict[str, np.ndarray] = {}
    for kind, shares in _KNOTS.items():
        knots = np.unique(axis if len(axis) <= len(shares) else axis[np.searchsorted(reached, shares)])
        richer = len(knots) > max(map(len, found.values()), default=2)
        if richer and cases > _CASES_PER_KNOT * len(knots):
            found[kind] = knots
    if not found and cases > _CASES_PER_KNOT:  # one bend is all that a short table can bear
        knots = np.unique(axis[np.searchsorted(reached, (0.1, 0.5, 0.9))])
        return {"curve": knots} if len(knots) == 3 else {}
    return found


def _spline(axis: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A natural cubic spline. Each feature is 1 at one knot and 0 at the others, which keeps them apart."""
    if len(knots) < 3:
        return np.zeros((0, len(axis)))

    def ramps(at: np.ndarray) -> np.ndarray:
        # Past the last knot the cubes cancel to a line, which is added apart so that no digit is lost.
        inside = np.maximum(np.minimum(at, knots[-1]) - knots[:-1, None], 0)
        reach = knots[-1] - knots[:-1, None]
        cubes = inside * inside * inside / reach + 3 * reach * np.maximum(at - knots[-1], 0)
        return np.vstack([at - knots[0], cubes[:-1] - cubes[-1]])

    return np.linalg.pinv(ramps(knots[1:])) @ ramps(axis)
