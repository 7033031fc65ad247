"""A table's distinct rows in an order that their values settle, with what questions about them can share."""

import threading
from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from sepset.data.table import Table
from sepset.effects.estimator.columns import MOST_INDICATORS, Category, Column, Number
from sepset.effects.estimator.gaps import imputed
from sepset.effects.estimator.sample import Key, Sample, cells, renumbered

ENVIRONMENT = -1  # it is adjusted for as if it were a column
FEWEST_CLUSTERS = 8  # a column with fewer values that fixes the cause is a confounder with no overlap
_PROBE = 200  # rows that are enough to show that most numbers are not whole
_MOST_PIECES = 50  # of a counted row with gaps, each of which is imputed by itself


class Prepared:
    """With `together`, every column's gaps are imputed at once, for all the questions to come."""

    def __init__(self, table: Table, seed: int, together: bool = False) -> None:
        self.table, self.seed, self._together = table, seed, together
        roles = table.roles
        given = [roles.cluster, roles.unit, roles.environment, roles.weights]
        ids = cells([*table.columns, *(role for role in given if role is not None)], table.rows)
        counts = np.bincount(ids, table.counts).astype(float)
        self._rows = np.empty(len(counts), np.int64)
        self._rows[ids] = np.arange(table.rows)
        self.counts = self._split_where_gappy(counts) if table.gaps.any() else counts
        self.cluster, self.unit, self.environment = (
            None if role is None else renumbered(role[self._rows]) for role in given[:3]
        )
        self.weights = np.ones(len(self)) if roles.weights is None else roles.weights[self._rows]
        self._columns: dict[int, Column] = {}
        self._imputed: dict[frozenset[int], list[dict[Key, Column]]] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def _split_where_gappy(self, counts: np.ndarray) -> np.ndarray:
        whole = np.zeros(self.table.rows, bool)
        whole[self.table.complete_rows(list(range(len(self.table.names))))] = True
        pieces = np.where(whole[self._rows], 1, np.minimum(counts, _MOST_PIECES)).astype(np.int64)
        owner = np.repeat(np.arange(len(counts)), pieces)
        place = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
        self._rows = self._rows[owner]
        return (counts // pieces)[owner] + (place < (counts % pieces)[owner])

    def missing(self, v: int) -> np.ndarray:
        if v == ENVIRONMENT or not self.table.gaps[v]:
            return np.zeros(len(self), bool)
        return ~self.table.present(v)[self._rows]

    def column(self, v: int) -> Column:
        """Its gaps hold its usual value."""
        if v not in self._columns:
            self._columns[v] = self._read(v)
        return self._columns[v]

    def _read(self, v: int) -> Column:
        if v == ENVIRONMENT and self.environment is not None:
            return Category(self.environment, self.counts)
        values, seen = self.table.columns[v][self._rows], ~self.missing(v)
        kind = Category if self.table.levels[v] else Number
        if seen.all():
            return kind(values, self.counts)
        if not seen.any():
            return kind(np.zeros_like(values), self.counts)
        column = kind(values[seen], self.counts[seen])
        values[~seen] = column.usual
        return column.holding(values)

    @cached_property
    def labels(self) -> dict[int, np.ndarray]:
        """The codes of the columns that may name groups: categories and whole numbers, with no gaps."""
        table, found = self.table, {}
        fewest = FEWEST_CLUSTERS if self.unit is None else 2
        for v, values in enumerate(table.columns):
            if table.gaps[v] or 0 < table.levels[v] < fewest:
                continue
            if table.levels[v] or all((part == part.round()).all() for part in (values[:_PROBE], values)):
                found[v] = renumbered(values[self._rows])
        return found

    def is_wide(self, v: int) -> bool:
        return self.column(v).width >= MOST_INDICATORS

    def sample(self, columns: Iterable[int]) -> Sample:
        return Sample(
            {v: self.column(v) for v in columns},
            self.counts,
            self.weights,
            np.ones(len(self), bool),
            self.unit if self.cluster is None else self.cluster,
            groups=() if self.unit is None else (self.unit,),
            has_units=self.unit is not None,
        )

    def completed(self, columns: Collection[int]) -> list[dict[Key, Column]]:
        """Several versions of those of these columns that have gaps."""
        chosen = frozenset(range(len(self.table.names)) if self._together else columns)
        if self.environment is not None:
            chosen |= {ENVIRONMENT}
        with self._lock:
            if chosen not in self._imputed:
                gaps = {v: gap for v in sorted(chosen) if (gap := self.missing(v)).any() and not gap.all()}
                self._imputed[chosen] = imputed(self.sample(sorted(chosen)), gaps, self.seed)
        return self._imputed[chosen]
