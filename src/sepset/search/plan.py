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
    given: dict[str, Any]  # the options set by the user that only some methods honour
    min_effect: float = 0.0  # the weakest partial correlation that earns an edge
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
    # The rows that refits resample and strengths are fitted to, if not those of the first tester.
    rows: Table | None = field(default=None, kw_only=True)
    warnings: list[str] = field(default_factory=list, kw_only=True)
    notes: list[str] = field(default_factory=list, kw_only=True)  # how it went, if no cause for doubt
    column_notes: dict[str, str] = field(default_factory=dict, kw_only=True)  # for the data check

    @property
    def table(self) -> Table:
        return self.rows or self.testers[0].table


@dataclass
class Findings(Outcome):
    """A graph's skeleton and colliders."""

    edges: list[IndexPair]  # each sorted
    colliders: Any  # rows (x, z, y) for x -> z <- y with x < y apart; the most trusted first
    evidence: Evidence
    ledger: Ledger
    dag: list[set[int]] | None = None  # each variable's parents, from a search by score
    derived: list[IndexPair] = field(default_factory=list)  # arrows at a category that another determines
    blind: set[IndexPair] = field(default_factory=set)  # apart, since the rows can show nothing of them
    score: Any = None  # the Score that found it
    distinct_tests: int | None = None
    screened: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int64))  # x and y
    unexplained: set[IndexPair] = field(default_factory=set)  # apart by knowledge alone, against the data
    unsupported: list[IndexPair] = field(default_factory=list)  # required arrows that the data would drop
    resisted: list[IndexPair] = field(default_factory=list)  # arrows that the data want and knowledge forbids


# Why an arrow was wanted: "knowledge", "collider" or a Meek rule, and the variables that show it.
Reason = tuple[str, tuple[int, ...]]


@dataclass
class Oriented:
    """The graph that a method returns. An edge at a variable that is no node is left out of the result."""

    edges: list[tuple[int, int, str]]  # a, b and a kind of edge
    pag: bool = False
    reasons: dict[IndexPair, Reason] = field(default_factory=dict)
    remarks: dict[IndexPair, str] = field(default_factory=dict)  # what to say of a pair, in place of a reason
    settled: set[IndexPair] = field(default_factory=set)  # arrows that need no data, as after an experiment
    # Each arrow that was wanted and not drawn, with "conflict", "cycle" or "knowledge".
    refused: dict[IndexPair, tuple[Reason, str]] = field(default_factory=dict)
    dropped: list[IndexPair] = field(default_factory=list)  # edges whose one allowed direction closes a cycle
    overruled: list[IndexPair] = field(default_factory=list)  # arrows that data draw and knowledge forbids
    imposed: list[tuple[int, int, int]] = field(default_factory=list)  # colliders that only knowledge draws
