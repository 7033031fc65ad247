"""What a search is asked to do, by index."""

from dataclasses import dataclass

from sepset.ci.tester import Settings, Setup, Tester
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.parallel.pool import Pool
from sepset.search.flexible.scope import Scope
from sepset.search.method import Method


@dataclass(frozen=True)
class Plan:
    method: Method
    test: Settings
    named_test: bool  # the user chose it; otherwise a search may take one that suits it better
    screen: Settings | None  # None if the user named none
    alpha: float
    max_depth: float  # infinite for no limit
    textbook: bool
    c1: int
    c2: int
    seed: int
    constraints: Constraints | None  # the design's, unless a stage has changed them for those after it
    targets: list[int]  # of blankets
    hidden: bool = False
    flexible: bool = False  # whether the flexible stage runs
    limits_work: bool = True  # of the flexible stage; not if the user asked for it
    min_effect: float = 0.0  # the weakest partial correlation that earns an edge
    may_set_floor: bool = False  # the user left `min_effect` to us
    mending: Scope | None = None  # what the flexible stage found, for the refits
    lags: int | None = None  # None leaves them to the search
    resample: bool = False  # only the graph is wanted, and less effort will do

    def testers(self, table: Table, pool: Pool) -> tuple[Tester, ...]:
        """The test for small sets, then that for large ones if there is one; the two may be the same."""
        tester = self.test._bind(table, Setup(self.seed), pool.local)
        if self.screen is None:
            return (tester,)
        if self.screen == self.test:
            return tester, tester
        return tester, self.screen._bind(table, tester.setup, pool.local)
