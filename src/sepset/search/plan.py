"""What a search is asked to do, and what it hands back. Both are by index."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepset.ci.cost import Ledger
from sepset.ci.tester import Settings
from sepset.graph.constraints import Constraints
from sepset.search.evidence import Evidence

IndexPair = tuple[int, int]


@dataclass(frozen=True)
class Plan:
    method: str
    test: Settings | None  # None lets `refine` choose its score
    screen: Settings | None
    alpha: float
    max_depth: int | None
    textbook: bool
    c1: int
    c2: int
    seed: int
    constraints: Constraints | None
    resample: bool = False


@dataclass
class Findings:
    edges: list[IndexPair]  # each sorted
    colliders: Any  # rows (x, z, y) for x -> z <- y with x < y apart; the most trusted first
    evidence: Evidence
    ledger: Ledger
    test: Settings  # the one that the evidence comes from
    distinct_tests: int | None = None
    resample_plan: Plan | None = None  # with what the search chose for itself, so that resamples agree
    screened: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int64))  # x and y
    unexplained: set[IndexPair] = field(default_factory=set)  # apart by knowledge alone, against the data
    unsupported: list[IndexPair] = field(default_factory=list)  # required arrows that the data would drop
    resisted: list[IndexPair] = field(default_factory=list)  # arrows that the data want and knowledge forbids
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the search went, where that is no cause for doubt
