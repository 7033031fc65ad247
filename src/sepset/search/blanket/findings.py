"""What a blanket search hands back. Variables are indices here."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sepset._memory import require_memory
from sepset.ci.cost import Ledger
from sepset.ci.tester import Settings, Tester
from sepset.design.design import Fact
from sepset.search.blanket.evidence import Evidence
from sepset.search.plan import Plan

ROWS_PER_CELL = 5  # the published rule for a reliable test of counts

_MOST_COLUMNS_FOR_MATRIX = 5_000
_BYTES_PER_ANSWER = 24


def is_local(targets: int, columns: int) -> bool:
    """Whether so few of the pairs will be asked about that a matrix of them all would not pay."""
    return targets < max(2, columns / 4) or columns > _MOST_COLUMNS_FOR_MATRIX


def require_room(targets: int, columns: int) -> None:
    require_memory(
        _BYTES_PER_ANSWER * columns * targets, "Keeping every blanket's evidence", "Choose fewer targets."
    )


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

    def without(self, helpers: range) -> "Findings":
        """The background is in every blanket, and is no column."""
        if not helpers:
            return self
        return replace(
            self,
            members=[y for y in self.members if y not in helpers],
            undecided=self.undecided.difference(helpers),
            shared_children={y: x for y, x in self.shared_children.items() if y not in helpers},
            remarks={y: remark for y, remark in self.remarks.items() if y not in helpers},
        )

    def remarked(self, *kinds: str) -> list[int]:
        return [y for y, (why, _) in self.remarks.items() if why in kinds]


class Scored(NamedTuple):
    """The part of a wide table on which one target's graph was sought."""

    columns: list[int]
    test: Settings
    facts: tuple[Fact | str, ...]


class Run(NamedTuple):
    found: Findings
    ledger: Ledger
    distinct_tests: int | None = None
    scored: Scored | None = None


@dataclass(frozen=True, eq=False)
class Blankets:
    plan: Plan  # with what the search chose for itself, so that refits agree
    tester: Tester
    runs: list[Run]  # one for each of the plan's targets
    facts: tuple[Fact | str, ...] = ()
