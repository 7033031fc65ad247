"""The typed table that every test reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from sepset.data.rows import Rows

GAP = -1  # the code of a missing cell in a category column
_MOST_KEY_COLUMNS = 24  # enough to tell rows apart


class Correlations(NamedTuple):
    """The correlations that the data check computed, and what it computed them from."""

    matrix: np.ndarray
    skew: np.ndarray  # the size of each column's skewness
    columns: tuple[np.ndarray, ...]
    counts: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns in search order. Names become indices here.

    A number column is float64 in the user's units, NaN where missing; it may be a read-only,
    strided view of the user's data. A category column holds int8 codes (int16 past 127 levels)
    from 0, and GAP where missing. No value is infinite. A column may be constant in a resample.
    """

    names: tuple[str, ...]
    columns: tuple[np.ndarray, ...]
    rows: int
    levels: np.ndarray  # int64 per column; 0 for a number
    gaps: np.ndarray  # int64 per column: how many cells are missing
    center: np.ndarray  # per column: a number's mean, else 0
    scale: np.ndarray  # per column: a number's standard deviation, else 1
    correlation: np.ndarray | None = None  # given in place of rows; `columns` is then empty
    labels: tuple[tuple[str, ...], ...] = ()  # per column: its levels' labels by code; () for a number
    logged: frozenset[str] = frozenset()  # the columns that are in logarithms
    coded: frozenset[str] = frozenset()  # the categories that were declared, so their numerals are codes
    roles: Rows = field(default_factory=Rows)
    # What the data check found, where the test is ours to choose.
    determined: tuple[tuple[str, str], ...] = ()  # a column, and a category that it determines
    one_hot: tuple[tuple[str, ...], ...] = ()  # groups of indicators that sum to one
    nominal: frozenset[str] = frozenset()  # the categories that must keep an indicator for each level
    penalised_as: int = 0  # how many columns these were picked from, if they were
    targeted: np.ndarray | None = None  # environments by columns: whether the one acts on the other
    lags: np.ndarray | None = None  # per column: how many steps back it is. `names` then repeat.
    # Per column: how much its rows repeat each other in their clusters. For the pair x and y, each case is
    # worth 1 + clustering[x] * clustering[y] times less (Moulton 1986).
    clustering: np.ndarray | None = None
    checked: Correlations | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        """Each name's column; with lags, its present one."""
        return {name: i for i, name in enumerate(self.names) if self.lags is None or not self.lags[i]}

    @property
    def counts(self) -> np.ndarray | None:
        return self.roles.counts

    @property
    def known_correlation(self) -> np.ndarray | None:
        """The columns' correlations, if they were given, or computed for just these rows and columns."""
        return self.correlation if (found := self.still_checked) is None else found.matrix

    @property
    def still_checked(self) -> Correlations | None:
        found = self.checked
        holds = found is not None and found.columns is self.columns and found.counts is self.counts
        return found if holds else None

    @cached_property
    def cases(self) -> int:
        return self.rows if self.counts is None else int(self.counts.sum())

    @property
    def sample_size(self) -> int:
        return round(self.cases * self.roles.worth)

    @cached_property
    def row_order(self) -> np.ndarray:
        """The rows in an order that their values settle, so that a sample does not depend on their own.

        It is blind to the labels of levels, and to the unit and sign of numbers.
        """
        key, rng = np.zeros(self.rows), np.random.default_rng(0)
        for v in range(0, len(self.columns), -(-len(self.columns) // _MOST_KEY_COLUMNS)):
            values = self.columns[v]
            if self.levels[v]:
                sizes = np.bincount(values + 1, self.counts, self.levels[v] + 1)
                key += (np.roll(np.sin(sizes), -1) * rng.uniform(1, 2)).take(values)
            else:
                key += np.nan_to_num(abs(values - self.center[v]) / self.scale[v], nan=-1) * rng.uniform(1, 2)
        if self.roles.weights is not None:  # rows that tie in value may differ in weight
            return np.lexsort((self.roles.weights, key))
        return np.argsort(key)

    def sample(self, rows: int) -> Self:
        """At most this many cases, a row each, drawn at random."""
        if self.counts is None and self.rows <= rows:
            return self
        if self.counts is not None and self.roles.weights is not None:
            drawn = self._drawn_by_weight(self.counts, min(rows, self.rows))
        else:
            drawn = np.random.default_rng(0).choice(self.cases, min(rows, self.cases), replace=False)
            if self.counts is not None:
                drawn = np.searchsorted(np.cumsum(self.counts[self.row_order]), drawn, side="right")
            drawn = self.row_order[drawn]
        # Fewer cases repeat each other less, so each is worth more.
        worth = 1 / (1 + len(drawn) / self.cases * (1 / self.roles.worth - 1))
        part = self.take(np.sort(drawn)).recounted(None).with_roles(weights=None, worth=worth)
        if self.clustering is None:
            return part
        share = len(drawn) / (self.cases if self.roles.weights is None else self.rows)
        return replace(part, clustering=self.clustering * share**0.5)

    def _drawn_by_weight(self, counts: np.ndarray, rows: int) -> np.ndarray:
        """At even steps along a random order, so that only heavy rows come twice."""
        order = np.random.default_rng(0).permutation(self.row_order)
        marks = (np.arange(rows) + 0.5) * self.cases / rows
        return order[np.searchsorted(np.cumsum(counts[order]), marks)]

    def present(self, column: int) -> np.ndarray:
        """Which rows have a value in this column."""
        values = self.columns[column]
        return values != GAP if self.levels[column] else ~np.isnan(values)

    def complete_rows(self, columns: list[int]) -> np.ndarray | slice:
        """An index of the rows that have a value in every one of these columns."""
        masks = [self.present(column) for column in columns if self.gaps[column]]
        return np.flatnonzero(np.logical_and.reduce(masks)) if masks else slice(None)

    def take(self, rows: np.ndarray) -> Self:
        """The same columns on some of the rows. `center` and `scale` are then approximate."""
        columns = tuple(values[rows] for values in self.columns)
        part = replace(self, columns=columns, rows=len(rows), roles=self.roles.take(rows))
        return part.recounted(part.counts)

    def recounted(self, counts: np.ndarray | None) -> Self:
        weights = np.ones(self.rows * bool(self.gaps.any()), np.int64) if counts is None else counts
        gaps = [weights[~self.present(v)].sum() if gap else 0 for v, gap in enumerate(self.gaps)]
        return replace(self, roles=replace(self.roles, counts=counts), gaps=np.array(gaps, np.int64))

    def with_roles(self, **changes: Any) -> Self:
        return replace(self, roles=replace(self.roles, **changes))

    def select(self, chosen: Sequence[int]) -> Self:
        """Some of the columns, on the same rows."""
        at = np.array(chosen, np.int64)
        fields: dict[str, Any] = {}
        for name in ("names", "columns", "labels"):
            fields[name] = tuple(getattr(self, name)[v] for v in at.tolist()) if getattr(self, name) else ()
        for name in ("levels", "gaps", "center", "scale", "lags", "targeted", "clustering"):
            fields[name] = None if getattr(self, name) is None else getattr(self, name)[..., at]
        correlation = None if self.correlation is None else self.correlation[np.ix_(at, at)]
        return replace(self, **fields, correlation=correlation)

    def detached(self) -> Self:
        """With no view of the user's data, which may change later."""
        return replace(
            self,
            checked=None,
            columns=tuple(
                values if self.levels[v] else values.copy() for v, values in enumerate(self.columns)
            ),
        )
