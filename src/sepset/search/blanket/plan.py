"""What a blanket search is asked to do, and what it hands back. Variables are indices here."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sepset.ci.tester import Settings, Setup
from sepset.graph.constraints import Constraints
from sepset.search.blanket.evidence import Evidence

ROWS_PER_CELL = 5  # the published rule for a reliable test of counts


class Plan(NamedTuple):
    method: str
    targets: list[int]
    test: Settings
    setup: Setup
    alpha: float
    max_depth: float  # infinite for no limit
    textbook: bool
    rules: Constraints


class Search(NamedTuple):
    """What one variable's own search kept: a blanket for IAMB, else the candidates for its neighbours."""

    kept: list[int]
    evidence: Evidence
    undecided: list[int]  # too few rows for some question that could have changed their place
    conditioned: list[int]  # what the deciding tests conditioned on
    stopped: str | None = None  # why IAMB ended before it had finished: "depth" or "cycle"


@dataclass
class Findings:
    """One target's blanket."""

    members: list[int]
    tells_spouses: bool
    evidence: Evidence
    undecided: set[int]
    conditioned: set[int]
    shared_children: dict[int, list[int]] = field(default_factory=dict)
    remarks: dict[int, tuple[str, list[int]]] = field(default_factory=dict)  # keys of REMARKS, and witnesses
    stopped: str | None = None

    def remarked(self, *kinds: str) -> list[int]:
        return [y for y, (why, _) in self.remarks.items() if why in kinds]
