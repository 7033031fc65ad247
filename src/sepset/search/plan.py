"""What a search is asked to do, and what it hands back. Both are by index."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepset.ci.cost import Ledger
from sepset.ci.tester import Settings, Setup, Tester
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.parallel.pool import Pool
from sepset.search.evidence import Evidence
from sepset.search.method import Method

IndexPair = tuple[int, int]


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
    constraints: Constraints | None
    targets: list[int]  # of blankets
    resample: bool = False

    def testers(self, table: Table, pool: Pool) -> list[Tester]:
        """The test for small sets, then that for large ones if there is one; the two may be the same."""
        tests = [self.test, *filter(None, [self.screen])]
        tester = self.test._bind(table, Setup(self.seed), pool.local)
        return [
            tester if test == self.test else test._bind(table, tester.setup, pool.local) for test in tests
        ]


@dataclass
class Outcome:
    """What every search hands back."""

    plan: Plan  # with what the search chose for itself, so that resamples agree
    testers: list[Tester]  # the first is the one that the evidence comes from
    warnings: list[str] = field(default_factory=list, kw_only=True)
    notes: list[str] = field(default_factory=list, kw_only=True)  # how it went, if no cause for doubt


@dataclass
class Findings(Outcome):
    """A graph's skeleton and colliders."""

    edges: list[IndexPair]  # each sorted
    colliders: Any  # rows (x, z, y) for x -> z <- y with x < y apart; the most trusted first
    evidence: Evidence
    ledger: Ledger
    distinct_tests: int | None = None
    screened: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int64))  # x and y
    unexplained: set[IndexPair] = field(default_factory=set)  # apart by knowledge alone, against the data
    unsupported: list[IndexPair] = field(default_factory=list)  # required arrows that the data would drop
    resisted: list[IndexPair] = field(default_factory=list)  # arrows that the data want and knowledge forbids
