"""The small records that a result keeps about pairs of variables."""

from typing import NamedTuple

from sepset._errors import format_p
from sepset.audit.claims import Basis
from sepset.effects.strength import Strength

MIRRORED = {"->": "<-", "o->": "<-o"}  # the kinds of edge that read differently from the other end

_OBSTACLES = {
    "conflict": "a better supported arrow contradicts it",
    "cycle": "it would close a cycle",
    "knowledge": "the knowledge contradicts it",
}


class EdgeRecord(NamedTuple):
    """All that is known of one edge. Every sentence, table and picture of it is made from this."""

    cause: str  # the way that the edge is claimed; failing that, the way that the data lean
    effect: str
    lag: int
    kind: str  # as claimed
    lean: str  # the kind in the data's own graph, read from cause to effect, so it may be "<-"
    basis: Basis
    recurs: bool  # False if under half of the refits joined the pair
    strength: Strength | None
    found: float | None  # the share of refits that joined the pair; None if they had no choice
    as_drawn: float | None  # and that gave it the edge that is claimed, or else the one in the graph
    p_value: float | None


class EdgeFrequency(NamedTuple):
    """The share of refits that joined a pair (a, b) at all, by a -> b, by b -> a, and undirected.

    In a PAG, o-> counts with ->, and <-> with o-o.
    """

    edge: float = 0.0
    forward: float = 0.0
    backward: float = 0.0
    undirected: float = 0.0

    def reversed(self) -> "EdgeFrequency":
        return EdgeFrequency(self.edge, self.backward, self.forward, self.undirected)


class RefusedArrow(NamedTuple):
    """An arrow that `rule` called for, and the `obstacle` that kept it out of the graph."""

    cause: str
    effect: str
    rule: str
    witness: tuple[str, ...]
    obstacle: str

    def __str__(self) -> str:
        source = "a collider" if self.rule == "collider" else self.rule.replace("meek-", "Meek's rule ")
        return f"{self.cause} -> {self.effect} (from {source}) was refused: {_OBSTACLES[self.obstacle]}"


class WeakLink(NamedTuple):
    """A pair without an edge that is still dependent. With a `lag`, the first of the two is the earlier."""

    pair: tuple[str, str]
    p_value: float
    strength: float  # the size of the partial correlation that would have this p-value
    lag: int = 0

    def __str__(self) -> str:
        a, b = self.pair
        return f"{at_lag(a, self.lag)} ~ {b} ({self.strength:.2f}, {format_p(self.p_value)})"


def at_lag(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name
