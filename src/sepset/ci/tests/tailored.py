"""Blocks tailored to a table: curves only where a line would miss a relation, and rare levels pooled."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sepset.ci.tester import Setup, Tester, refuse_correlations
from sepset.ci.tests.block import RIDGE, Block, BlockTester
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.curves import curved_columns
from sepset.stats.levels import tailored_features
from sepset.stats.moments import Moments

_MOST_LOCAL_COLUMNS = 1000  # seeking curves takes every pair, which a local search of a wide table must not


@dataclass(frozen=True)
class Tailored(Block):
    """The block test, tailored to whichever table it is bound to.

    A needless curve is harmful: the square of a sum of two causes holds their product, which no
    additive adjustment removes, and which then passes for a link.
    """

    name: ClassVar[str] = "tailored"
    _adapts: ClassVar[bool] = True
    curved: tuple[int, ...] | None = None  # once they are known, so that resamples agree

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        refuse_correlations(table, self.name)
        if self.curved is not None:
            curved = np.isin(np.arange(len(table.names)), self.curved)
        elif setup.local and len(table.names) > _MOST_LOCAL_COLUMNS:
            curved = np.ones(len(table.names), bool)
        else:
            curved = curved_columns(table, pool)
        return BlockTester(
            self,
            table,
            setup,
            Moments(table, tailored_features(table, curved, pool), RIDGE, setup.local, pool),
        )

    def _describe(self) -> dict[str, object]:
        return {} if self.curved is None else {"curved_columns": len(self.curved)}
