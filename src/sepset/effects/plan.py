"""What to estimate for one question: its cases, each with the columns to adjust for."""

from dataclasses import dataclass

from sepset._notice import Notice
from sepset.effects.record import RuledOut, Source
from sepset.graph.graph import Pair


@dataclass(frozen=True)
class Way:
    """One case in which the cause comes first.

    Attributes:
        needed: The columns that must be adjusted for, and `spare` are those that safely may be.
        between: The columns that the effect may pass through.
        beside: Other effects of the cause, which may confound the mediators with the outcome.
    """

    assumed: tuple[Pair, ...] = ()
    needed: frozenset[str] = frozenset()
    spare: frozenset[str] = frozenset()
    between: frozenset[str] = frozenset()
    mediators: tuple[str, ...] = ()
    beside: frozenset[str] = frozenset()
    front_door: bool = False
    instruments: tuple[tuple[str, frozenset[str]], ...] = ()  # each with what to adjust for beside it
    tentative: tuple[Pair, ...] = ()
    presumed: tuple[Pair, ...] = ()


@dataclass(frozen=True)
class Plan:
    """The ways come nearest the drawn graph first.

    Attributes:
        idle: For each case in which there is no effect, its assumed arrows.
        missed: The way if the graph should have an arrow from the cause to the outcome.
        has_path: False if the ways only measure an effect that the graph does not show.
        tentative: With no ways: the arrows that rule the effect out, and that no refits have checked.
    """

    source: Source
    ways: tuple[Way, ...] = ()
    idle: tuple[tuple[Pair, ...], ...] = ()
    ruled_out: RuledOut = ""
    missed: Way | None = None
    has_path: bool = True
    obstacle: str = ""
    tentative: tuple[Pair, ...] = ()
    notices: tuple[Notice, ...] = ()
