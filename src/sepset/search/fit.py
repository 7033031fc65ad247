"""What one stage hands to the next: a graph by index, with its evidence."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np

from sepset.ci.cost import Ledger
from sepset.ci.tester import Tester
from sepset.design.design import Design, Fact
from sepset.graph.equivalence import Parents
from sepset.graph.pag_rules import Rules
from sepset.parallel.pool import Pool
from sepset.score.protocol import Score
from sepset.search.evidence import NOTHING, Evidence, EvidenceLog, Unrecorded
from sepset.search.oriented import IndexPair
from sepset.search.plan import Plan


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    plan: Plan  # with what the stages chose for themselves, so that refits agree
    evidence: Evidence
    ledger: Ledger  # the running count of tests, to which each stage adds
    testers: tuple[Tester, ...] = ()  # the first is the one that the evidence comes from
    edges: Sequence[IndexPair] = ()  # each sorted
    # Rows (x, z, y) for x -> z <- y with x < y apart; the most trusted first.
    colliders: np.ndarray = field(default_factory=lambda: np.empty((0, 3), np.int64))
    dag: Parents | None = None  # from a search by score
    score: Score | None = None  # the one that found it
    pag: Rules | None = None  # the marks, from a search that allows for hidden causes
    derived: Sequence[IndexPair] = ()  # arrows at a category that another determines
    blind: Set[IndexPair] = frozenset()  # apart, since the rows can show nothing of them
    screened: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int64))  # x and y
    unexplained: Set[IndexPair] = frozenset()  # apart by knowledge alone, against the data
    unsupported: Sequence[IndexPair] = ()  # required arrows that the data would drop
    resisted: Sequence[IndexPair] = ()  # arrows that the data want and knowledge forbids
    distinct_tests: int | None = None
    facts: tuple[Fact | str, ...] = ()  # about the run
    remarks: Mapping[IndexPair, Fact] = field(default_factory=dict)  # about a sorted pair

    @classmethod
    def empty(cls, design: Design, plan: Plan) -> "Fit":
        """Where the first stage starts: no edges, and no evidence."""
        size = len(design.table.names)
        evidence = Evidence(EvidenceLog(size).weakest(), Unrecorded(NOTHING, size))
        return cls(design, replace(plan, constraints=design.constraints), evidence, Ledger())

    def noting(self, *facts: Fact | str) -> "Fit":
        return replace(self, facts=(*self.facts, *facts))


Stage = Callable[[Fit, Pool], Fit]


def as_rows(colliders: Sequence[tuple[int, int, int]]) -> np.ndarray:
    return np.array(colliders, np.int64).reshape(-1, 3)
