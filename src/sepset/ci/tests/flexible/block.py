"""The rows that the flexible test fits at once, and what their roles ask of it."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from sepset.ci.tests.bounded_cache import bounded_cache
from sepset.ci.tests.flexible.terms import Terms, category_terms, helper_terms, level_ranks, number_terms
from sepset.data.table import Table
from sepset.design.background import with_columns, with_helpers
from sepset.design.design import Design
from sepset.design.groups import groups_of

# A basis that went on growing with the rows would cost more than their number.
_BLOCK_ROWS, _LEAST_BLOCK_ROWS = 25_000, 8000
_MOST_CASES = 1_000_000  # that are drawn from a table of counts
_MOST_GIVEN_GROUPS = 50
_SELECTION_CHARGE = 8  # gaps at random pass for selection in about one table of 200


class Cases:
    """A table's cases, in a random order that their values settle, whatever order they came in.

    Every question is asked given `background`. That has the helpers, and each grouping of the rows that has
    few groups, since a column's shape and spread may differ between groups as well as its level. A grouping
    with many is `absorbed`: the fits are made within its groups.
    """

    def __init__(self, table: Table, helpers: Collection[int] = ()) -> None:
        self.variables, weighted = len(table.names), table.roles.weights is not None
        # The products' own spread allows for weights and clusters. What ignores that spread needs these.
        self.inflation = 1.0 if table.clustering is None else 1 + np.sort(table.clustering)[-2:].prod()
        self.even_worth = table.sample_size / (table.rows if weighted else table.cases) / self.inflation
        if weighted:
            table = table.recounted(None)  # its counts only stand for the weights
        elif table.counts is not None:
            table = table.sample(_MOST_CASES)
        self.rows, self.helpers, self.cache = table.rows, frozenset(helpers), bounded_cache()
        self.order = table.row_order[np.random.default_rng(0).permutation(self.rows)]
        few, many = _groupings(table)
        for name, codes in few.items():
            table = with_helpers(table, [f"({name})"], [codes], int(codes.max()) + 1)
        self.table, self.background = table, self.helpers.union(range(self.variables, len(table.names)))
        self.absorbed = many[0] if many else None
        if self.absorbed is not None:  # a group's rows stay together
            _, first_row, groups = np.unique(
                self.absorbed[self.order], return_index=True, return_inverse=True
            )
            self.order = self.order[np.argsort(first_row[groups], kind="stable")]
        self.groups = self.absorbed if table.roles.cluster is None else table.roles.cluster
        self.worth = table.roles.worth if self.groups is None and not weighted else 1.0
        parts = np.split(self.order, range(_BLOCK_ROWS, self.rows - _LEAST_BLOCK_ROWS, _BLOCK_ROWS))
        self.blocks = [Block(self, rows, number) for number, rows in enumerate(parts)]

    @classmethod
    def of(cls, design: Design) -> "Cases":
        """Less its groups' means, a column no longer follows its curves, so columns come as they were."""
        few, many = _groupings(design.table)
        if not (few or many) or len(many) > 1:
            return cls(design.table, design.helpers)
        columns = (*design.source.columns, *design.table.columns[len(design.source.names) :])
        return cls(with_columns(design.table, columns))

    def first(self, rows: int) -> "Block":
        """A smaller block, for questions that need fewer rows."""
        return Block(self, self.order[:rows], number=-rows)

    @cached_property
    def gaps_follow_values(self) -> bool:
        """Whether gaps go with other columns' values, so that complete rows are no fair sample."""
        block = self.blocks[0]
        gappy = np.flatnonzero(self.table.gaps).tolist()
        if not gappy:
            return False
        missing = np.array([~block.present(v) for v in gappy], np.float32)
        missing -= missing.mean(axis=1, keepdims=True)
        values = np.array([block.terms(v).own[0] for v in range(self.variables)])
        statistics = np.square(missing @ values.T) / (np.square(missing) @ np.square(values).T + 1)
        return bool(statistics.max() > 2 * math.log(statistics.size) + _SELECTION_CHARGE)

    def level_ranks(self, v: int) -> tuple[np.ndarray, int]:
        """These hold for every block, so that the blocks' sums can be added."""
        codes, levels = self.table.columns[v], int(self.table.levels[v])
        return self.cache(("levels", v), lambda: level_ranks(codes[self.order], levels))


def _groupings(table: Table) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """The environments and units that have few groups, and the others. A panel's have gone with its lags."""
    groupings = groups_of(table) if table.roles.time is None else {}
    few = {name: codes for name, codes in groupings.items() if codes.max() < _MOST_GIVEN_GROUPS}
    many = [codes for name, codes in groupings.items() if name not in few]
    return few, sorted(many, key=lambda codes: -codes.max())


class Block:
    """Some of the rows. The basis grows with their number."""

    def __init__(self, cases: Cases, index: np.ndarray, number: int) -> None:
        self._cases, self.index, self.number, self.rows = cases, index, number, len(index)
        self.table, self.cache, self.background = cases.table, cases.cache, cases.background
        # Tuned on the ten workloads of benchmarks/workloads/mechanisms.py, at 2,000 and 20,000 rows.
        self.knots = max(4, round(0.9 * self.rows**0.25))
        self.most_products = int(min(3 * self.rows**0.37, self.rows / 10))
        self.absorbed = None if cases.absorbed is None else cases.absorbed[index]
        self.groups = None if cases.groups is None else cases.groups[index]
        self.group_count = 0 if cases.groups is None else int(cases.groups.max()) + 1
        # Some units and some times are noisier in everything, so spreads that go together show no link.
        self.shares_spread = self.groups is not None or self.table.roles.time is not None

    def terms(self, v: int) -> Terms:
        return self.cache(("terms", self.number, v), lambda: self._terms(v))

    def _terms(self, v: int) -> Terms:
        values = self.table.columns[v][self.index]
        if self.table.levels[v]:
            return category_terms(values, *self._cases.level_ranks(v))
        return helper_terms(values) if v in self._cases.helpers else number_terms(values, self.knots)

    @cached_property
    def root_weights(self) -> np.ndarray | None:
        if (weights := self.table.roles.weights) is None:
            return None
        return np.sqrt(weights[self.index] / weights.mean()).astype(np.float32)

    def usable(self, gappy: Collection[int], effect: int | None) -> np.ndarray | None:
        """The rows that have these columns, and where no experiment set `effect`. None stands for all."""
        masks = [self.present(v) for v in gappy]
        if effect is not None:
            assert self.table.targeted is not None and self.table.roles.environment is not None
            masks.append(~self.table.targeted[self.table.roles.environment[self.index], effect])
        return np.flatnonzero(np.logical_and.reduce(masks)) if masks else None

    def present(self, v: int) -> np.ndarray:
        return self.cache(("present", self.number, v), lambda: self.table.present(v)[self.index])
