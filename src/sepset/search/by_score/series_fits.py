"""Least-squares fits within a lagged table, by which a series' graph is judged."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from sepset.data.table import Table
from sepset.design.time.lagging import timeline_of
from sepset.design.time.steps import present_copies
from sepset.graph.equivalence import Parents
from sepset.parallel.pool import Pool
from sepset.stats.features import Features, build_features
from sepset.stats.regression import LeastSquares

_ROWS_PER_TERM = 2
_DELAY_CHARGE = 0.5  # of the penalty; about what the best of six wrong lags gains one time in twenty


@dataclass(frozen=True, eq=False)
class LaggedFits:
    table: Table
    features: Features

    @classmethod
    def of(cls, table: Table, curved: Collection[int], pool: Pool) -> Self:
        return cls(table, build_features(table, np.isin(np.arange(len(table.names)), list(curved)), pool))

    @property
    def present(self) -> range:
        return present_copies(self.table)

    @property
    def penalty(self) -> float:
        """What the score charges for an arrow."""
        return math.log(self.table.sample_size * len(self.table.names) ** 2)

    def block(self, v: int) -> np.ndarray:
        return self.features.values[self.features.starts[v] : self.features.starts[v + 1]]

    def own_past(self, y: int) -> range:
        return range(y % len(self.present), y, len(self.present))

    def fit(self, y: int, causes: list[int], rows: np.ndarray | slice | None = None) -> LeastSquares | None:
        """On the rows that have them all, unless others are given. None if those are too few."""
        rows = self.table.complete_rows([y, *causes]) if rows is None else rows
        target = (self.block(y) if self.table.levels[y] else self.block(y)[:1])[:, rows]
        blocks = [self.block(v)[:, rows] for v in causes]
        if target.shape[1] <= _ROWS_PER_TERM * (sum(map(len, blocks)) + 1) or not target.any():
            return None
        return LeastSquares(target, blocks)


def changes_fit_better(
    levels: LaggedFits, of_levels: Parents, changes: LaggedFits, of_changes: Parents
) -> bool:
    """Whether the graph in changes has the better score.

    Each column is given its whole past in both, since a trend makes a random walk seem to return.
    """
    gain, every_row = 0.0, np.arange(levels.table.rows)
    for y in levels.present:
        past = levels.own_past(y)
        one, other = sorted({*of_levels[y], *past}), sorted({*of_changes[y], *past})
        rows = np.intersect1d(
            every_row[levels.table.complete_rows([y, *one])],
            every_row[changes.table.complete_rows([y, *other])],
        )
        first, second = levels.fit(y, one, rows), changes.fit(y, other, rows)
        if first is not None and second is not None:
            units = (levels.table.scale[y] / changes.table.scale[y]) ** 2
            gain += len(rows) * levels.table.roles.worth * math.log(units * first.left / second.left)
        gain += levels.penalty * (len(of_levels[y]) - len(of_changes[y]))
    return gain > 0


def with_prompt_switches(fits: LaggedFits, parents: Parents, allowed: np.ndarray) -> Parents:
    """Only a row or two can date a switch's effect, so it is put at lag 0 unless they clearly object."""
    names, present = fits.table.names, fits.present
    moved = [set(causes) for causes in parents]
    switches = [v for v in present if names[v] in timeline_of(fits.table).switches]
    for y, switch in product(present, switches):
        delayed = moved[y].intersection(fits.own_past(switch))
        if not delayed or not allowed[switch, y]:
            continue
        prompt = (moved[y] - delayed) | {switch}
        rows = fits.table.complete_rows([y, switch, *moved[y]])
        before, after = fits.fit(y, sorted(moved[y]), rows), fits.fit(y, sorted(prompt), rows)
        if before is not None and after is not None:
            loss = after.cases * math.log(after.left / before.left)
            if loss < fits.penalty * (len(moved[y]) - len(prompt) + _DELAY_CHARGE):
                moved[y] = prompt
    return moved
