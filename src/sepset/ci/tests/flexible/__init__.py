"""A test that assumes no shape for a link, and no distribution for a column.

It is a generalised covariance measure (Shah and Peters 2020) on several features of each end's residual.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

from sepset.ci.requests import Answer, untestable
from sepset.ci.tester import Settings, Setup, Tester, refuse_correlations
from sepset.ci.tests.flexible.block import Cases
from sepset.ci.tests.flexible.inquiry import Inquiry, Question
from sepset.data.table import Table
from sepset.parallel.pool import Pool


@dataclass(frozen=True)
class Flexible(Settings):
    """Sees links through curves, steps, products and spread, in numbers, counts and categories alike.

    Each end is regressed on splines of the conditioning set and their products, and what is left of one is
    compared with what is left of the other. The statistic is on the scale of a chi-square with one degree
    of freedom. Rows are added until it passes 100, so a very small p-value may come from only some of them.
    """

    name: ClassVar[str] = "flexible"

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        refuse_correlations(table, self.name)
        return _FlexibleTester(self, table, setup)


class _FlexibleTester(Tester):
    def __init__(self, settings: Flexible, table: Table, setup: Setup) -> None:
        super().__init__(settings, table, setup)
        cases = Cases(table)
        self._inquiry = Inquiry(cases, cases.blocks, Pool())
        self.seconds_per_test = 4e-4 + 4e-7 * cases.rows

    def answer(self, x: int, y: int, z: tuple[int, ...]) -> Answer:
        (found,) = self._inquiry.answered([Question(x, y, frozenset(z))]).values()
        if math.isnan(found.evidence):
            return untestable(found.rows)
        return Answer(found.log_p, found.evidence, 1, found.rows)

    def large_set_obstacle(self) -> str | None:
        return "the flexible test is for sets of up to about ten columns" if self.variables > 12 else None
