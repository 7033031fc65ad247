"""The rows of one fit: their columns, how much each counts, and which belong together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sepset.effects.estimator.columns import Column

Key = int | str  # a table's column, or the name of one that is made along the way
Term = frozenset[tuple[Key, str]]  # the product of some columns' features, each of one kind
CAUSE, OUTCOME, GROUP, SINCE = "cause", "outcome", "group", "time since adoption"
_MOST_FINGERPRINT = 2**40


def term(key: Key, kind: str = "line") -> Term:
    return frozenset([(key, kind)])


def keys_of(product: Term) -> set[Key]:
    return {key for key, _ in product}


@dataclass(frozen=True)
class Sample:
    """Rows stand in an order that their values settle, so nothing depends on the order of the user's."""

    columns: Mapping[Key, Column]
    counts: np.ndarray  # how many cases each row stands for
    weights: np.ndarray  # of each of its cases, in the population that the answer is for
    fitted: np.ndarray  # whether the row takes part in fits; the others are only averaged over
    cluster: np.ndarray | None = None
    period: np.ndarray | None = None  # a panel's time
    groups: tuple[np.ndarray, ...] = ()  # each level has its own mean
    has_units: bool = False  # whether the first of those is the units of a panel
    plain: frozenset[Key] = field(default_factory=frozenset)  # columns that take no curves or products

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def cases(self) -> float:
        """Those that take part in fits."""
        return float(self.counts @ self.fitted)

    def adoption(self) -> np.ndarray | None:
        """Where units adopt the cause and never go back: each one's first treated period, or one too late."""
        if not self.has_units or self.period is None:
            return None
        unit, period, cause = self.groups[0], self.period, self.columns[CAUSE].values
        start = np.full(unit.max() + 1, period.max() + 1)
        np.minimum.at(start, unit[cause > 0], period[cause > 0])
        return start if (cause == (period >= start[unit]))[self.fitted].all() else None

    def features(self, product: Term) -> np.ndarray:
        first, *others = (self.columns[key].features(kind) for key, kind in sorted(product, key=str))
        for other in others:
            first = (first[:, None] * other).reshape(-1, len(self))
        return first

    def with_columns(self, columns: Mapping[Key, Column]) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def setting(self, key: Key, value: float | np.ndarray) -> Self:
        """As if every row had this value."""
        return self.with_columns({key: self.columns[key].holding(np.broadcast_to(value, len(self)))})

    def take(self, rows: np.ndarray, refit: bool = False) -> Self:
        """Some of the rows. With `refit`, the columns' knots and levels are chosen afresh."""
        counts = self.counts[rows]
        columns = {
            key: column.refitted(column.values[rows], counts)
            if refit
            else column.holding(column.values[rows])
            for key, column in self.columns.items()
        }
        return replace(
            self,
            columns=columns,
            counts=counts,
            weights=self.weights[rows],
            fitted=self.fitted[rows],
            cluster=None if self.cluster is None else renumbered(self.cluster[rows]),
            period=None if self.period is None else self.period[rows],
            groups=tuple(renumbered(codes[rows]) for codes in self.groups),
        )


def renumbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def cells(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A number for each distinct row, in the order of the columns' values."""
    found, size = np.zeros(rows, np.int64), 1
    for values in columns:
        codes = values.astype(np.int64) + 1 if values.dtype.kind == "i" else renumbered(values)
        levels = int(codes.max()) + 1
        found, size = found * levels + codes, size * levels
        if size >= rows and (size * rows > _MOST_FINGERPRINT or levels > rows / 2):
            found = renumbered(found)
            size = int(found.max()) + 1
            if size == rows:
                return found
    return renumbered(found)
