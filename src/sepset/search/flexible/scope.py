"""What the flexible stage tells the refits, and what it has to report."""

from dataclasses import dataclass
from typing import Literal

from sepset.design.design import Fact

Pair = tuple[int, int]
# "dense" if no sparse graph fits, and "stopped" if the work ran out before that was known.
Verdict = Literal["fits", "dense", "stopped"]


@dataclass(frozen=True)
class Scope:
    """A refit asks its own rows about just the pairs where the whole table needed mending."""

    score_floor: float  # that the score was searched with
    floor: float  # ours, for a table that fits badly
    least: float  # the user's
    verdict: Verdict
    kept: frozenset[Pair]  # the edges of the mended graph
    added: frozenset[Pair]
    removed: frozenset[Pair]
    addable: frozenset[Pair]  # those that came or went on the way, and those that decide their directions
    doubted: frozenset[int]  # the columns that the score may model wrongly; with none, refits are not mended


@dataclass(frozen=True)
class Mending(Fact):
    verdict: Verdict
    finished: bool
    added: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    turned: int  # the other edges whose direction changed
    least_added: float  # the strength that a link needed to be added, if that is ours and not the user's


@dataclass(frozen=True)
class NotMended(Fact):
    obstacle: Literal["rows", "columns"]
    limit: int


@dataclass(frozen=True)
class NoSparseGraph(Fact):
    floor: float  # ours; 0 if there is none
    allows_hidden: bool  # whether the search already allows for hidden causes


@dataclass(frozen=True)
class OneTrait(Fact):
    items: tuple[str, ...]
