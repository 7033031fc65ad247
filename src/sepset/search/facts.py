"""What the searches have to report, as records. Variables are indices here."""

from dataclasses import dataclass

from sepset.design.design import Fact
from sepset.search.oriented import IndexPair


@dataclass(frozen=True)
class ScoreChosen(Fact):
    test: str
    named: bool  # by the user
    curved: tuple[str, ...]  # the columns that get curves
    numbers: bool  # whether the table has any
    categories: bool
    gaps: bool


@dataclass(frozen=True)
class CategoriesModelled(Fact):
    ways: dict[str, str]  # by column
    orders: dict[str, tuple[str, ...]]  # of the levels, where each has one number


@dataclass(frozen=True)
class ParentLimit(Fact):
    most: int
    reached_by: tuple[str, ...]


@dataclass(frozen=True)
class Floored(Fact):
    floor: float
    failing: int  # columns in which the size of the noise follows another's
    checked: int


@dataclass(frozen=True)
class WidePart(Fact):
    columns: int  # how many of those nearest the target were scored


@dataclass(frozen=True)
class HiddenNotSought(Fact):
    """A score of counts has no term for a link, so the PAG is that of the best DAG."""


@dataclass(frozen=True)
class NoLargeSets(Fact):
    left_out: int  # P3PC's c2, which is at least the number of variables


@dataclass(frozen=True)
class WeakScreen(Fact):
    obstacle: str
    skipped: bool


@dataclass(frozen=True)
class Rechecked(Fact):
    restored: int
    screened: int


@dataclass(frozen=True)
class IllegalPag(Fact):
    pass


@dataclass(frozen=True)
class SetsSkipped(Fact):
    edges: tuple[IndexPair, ...]


# The rest are about one pair.


@dataclass(frozen=True)
class Implied(Fact):
    """No set of columns blocks the paths around the edge."""


@dataclass(frozen=True)
class WouldCloseCycle(Fact):
    pass


@dataclass(frozen=True)
class MarkReason(Fact):
    """Why a PAG's edge from a has a tail or an arrowhead at b."""

    a: int
    b: int
    tail: bool
    rule: str
    witnesses: tuple[int, ...]


@dataclass(frozen=True)
class ShownByExperiment(Fact):
    cause: int
    effect: int
    environments: tuple[str, ...]
    on_cause: bool  # else they act on the effect
