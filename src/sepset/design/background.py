"""The part of a column that its rows' roles account for: an environment, a unit, the calendar."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from sepset.data.table import Table
from sepset.stats.regression import solve

T = TypeVar("T", bound=Table)
Fit = Callable[[np.ndarray], np.ndarray]  # from a column with NaN for gaps to its fitted values

VANISHED = 1e-5  # of a column's spread: less than this is rounding error
MOST_HELPERS = 60
_MOST_ROUNDS = 200
_RIDGE = 1e-10  # for a term that is 0 on all of a column's rows
_MOST_LEVELS = 30  # of one category, whose indicators are fitted


class Background:
    """A sum of fits, made jointly. `size` is how many numbers they take from each column."""

    def __init__(self, fits: Sequence[Fit], size: int) -> None:
        self.fits, self.size = fits, size

    @classmethod
    def of_groups(cls, groups: np.ndarray, weights: np.ndarray | None = None) -> "Background":
        return cls([partial(group_means, groups, weights)], int(np.count_nonzero(np.bincount(groups))))

    @classmethod
    def of_terms(cls, terms: np.ndarray) -> "Background":
        """`terms` is rows by regressors, with an intercept among them."""
        return cls.of_basis(orthonormal(terms))

    @classmethod
    def of_basis(cls, basis: np.ndarray) -> "Background":
        return cls([partial(_projection, basis)], basis.shape[1])

    def __add__(self, other: "Background") -> "Background":
        return Background([*self.fits, *other.fits], self.size + other.size - 1)

    def residual(self, values: np.ndarray) -> np.ndarray:
        """What is left of a column, by taking each fit away in turn until none finds more."""
        left = values - self.fits[0](values)
        for turn in range(1, _MOST_ROUNDS if len(self.fits) > 1 else 0):
            left -= (found := self.fits[turn % len(self.fits)](left))
            if turn == 1:
                enough = 1e-3 * VANISHED * spread_of(values)
            if abs(found).max() <= enough:
                break
        return left

    def explains(self, table: Table, column: int) -> bool:
        """Whether nothing is left of the column."""
        values = as_floats(table, column)
        return not spread_of(self.residual(values)) > VANISHED * spread_of(values)

    def removed_from(self, table: T) -> tuple[T, int]:
        """The table less its background, and how many helper columns now end it.

        A number loses its fitted part, but keeps its mean, so that strengths quote values that it can take.
        A category cannot, so the fitted parts of its indicators become helpers. To condition on those is to
        remove them (Mundlak 1978).
        """
        columns = [
            values if table.levels[v] else self.residual(values) + table.center[v]
            for v, values in enumerate(table.columns)
        ]
        cases = table.cases if table.roles.weights is None else table.rows
        worth = table.roles.worth * (1 - (self.size - 1) / cases)
        table = with_columns(table, columns).with_roles(worth=worth)
        helpers = self._helpers(table) if self._moves_a_category(table) else np.empty((0, table.rows))
        names = [f"(background {i + 1})" for i in range(len(helpers))]
        return with_helpers(table, names, list(helpers), 0), len(helpers)

    def _moves_a_category(self, table: Table) -> bool:
        """Lagged copies share their fitted parts, which would add up to a background by chance."""
        return table.lags is None or len(self._helpers(table.select(list(table.index.values())))) > 0

    def _helpers(self, table: Table) -> np.ndarray:
        parts = [
            np.nan_to_num(indicator - self.residual(indicator))
            for v in np.flatnonzero(table.levels).tolist()
            for indicator in indicators_of(table, v, _MOST_LEVELS)
        ]
        if not parts:
            return np.empty((0, table.rows))
        fitted = np.array(parts)
        weighted = fitted if table.counts is None else fitted * table.counts
        shares, axes = np.linalg.eigh(weighted @ fitted.T / table.cases)
        # A share s that is left in makes correlations of about s, which these rows must be unable to show.
        kept = np.flatnonzero(shares > 1 / math.sqrt(max(table.sample_size, 1)))[::-1][:MOST_HELPERS]
        return axes[:, kept].T @ fitted


def group_means(groups: np.ndarray, weights: np.ndarray | None, values: np.ndarray) -> np.ndarray:
    """For each row, the mean of its group's present values."""
    present = values == values
    cases = present if weights is None else present * weights
    totals = np.bincount(groups, np.where(present, values, 0) * cases)
    return (totals / np.maximum(np.bincount(groups, cases), 1))[groups]


def orthonormal(terms: np.ndarray) -> np.ndarray:
    """A basis of the columns' span."""
    sizes, axes = np.linalg.eigh(terms.T @ terms)
    kept = sizes > 1e-9 * len(terms)
    return terms @ (axes[:, kept] / np.sqrt(sizes[kept]))


def _projection(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    absent = values != values
    weights = np.where(absent, 0, values) @ basis
    if absent.any():
        weights = solve((1 + _RIDGE) * np.eye(basis.shape[1]) - basis[absent].T @ basis[absent], weights)
    return basis @ weights


def as_floats(table: Table, column: int) -> np.ndarray:
    values = table.columns[column]
    return np.where(values < 0, np.nan, values) if table.levels[column] else values


def indicators_of(table: Table, column: int, most: int) -> list[np.ndarray]:
    """Those of a category's commonest levels, centred, and scaled to a total variance of about 1 each."""
    codes = as_floats(table, column)
    counts = np.bincount(table.columns[column] + 1, table.counts)[1:]
    shares = counts / max(counts.sum(), 1)
    levels = [level for level in np.argsort(-counts, kind="stable")[:most] if 0 < shares[level] < 1]
    return [np.where(codes == codes, (codes == i) - shares[i], np.nan) / math.sqrt(shares[i]) for i in levels]


def spread_of(values: np.ndarray) -> float:
    present = values[values == values]
    return float(present.std()) if len(present) else 0.0


def with_columns(table: T, columns: Sequence[np.ndarray], **fields: Any) -> T:
    """The table with other values, and with the summaries that go with them."""
    table = replace(table, columns=tuple(columns), rows=len(columns[0]), **fields)
    gaps, center, scale = np.zeros(len(columns), np.int64), np.zeros(len(columns)), np.ones(len(columns))
    for v, values in enumerate(columns):
        present = table.present(v)
        gaps[v] = np.count_nonzero(~present) if table.counts is None else table.counts[~present].sum()
        if not table.levels[v] and present.any():
            values, weights = values[present], None if table.counts is None else table.counts[present]
            center[v] = values.mean() if weights is None else values @ weights / weights.sum()
            squares = (values - center[v]) ** 2
            scale[v] = (
                math.sqrt(squares.mean() if weights is None else squares @ weights / weights.sum()) or 1
            )
    return replace(table, gaps=gaps, center=center, scale=scale)


def with_helpers(table: T, names: Sequence[str], helpers: Sequence[np.ndarray], levels: int) -> T:
    """The table with more columns at its end, which are no nodes."""
    if not helpers:
        return table
    extended: dict[str, Any] = {
        name: np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, len(helpers))])
        for name in ("lags", "targeted", "clustering")
        if (values := getattr(table, name)) is not None
    }
    return with_columns(
        table,
        [*table.columns, *helpers],
        names=(*table.names, *names),
        levels=np.append(table.levels, [levels] * len(helpers)),
        labels=(*table.labels, *[tuple(map(str, range(levels)))] * len(helpers)),
        **extended,
    )
