"""What is claimed of each edge's direction, and on what basis."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sepset.graph.graph import Graph

Basis = Literal["known", "required", "firm", "presumed", "disputed", "tentative", "unchecked", "undecided"]

FIRM_SHARE = 0.7  # of the refits; from 0.6 to 0.9 did alike, on real tables with model-labelled tiers
RECURRING_SHARE = 0.5  # of the refits, that must join a pair for its link to count as found


class Claim(NamedTuple):
    """Where `kind` has no arrowhead, `cause` and `effect` are the way that the data lean, if they do."""

    cause: str
    effect: str
    kind: str
    basis: Basis
    recurs: bool = True
    lag: int = 0


def open_kind(graph: Graph) -> str:
    """The kind of edge that says nothing of direction."""
    return "o-o" if graph.is_pag else "--"


def claimed_graph(graph: Graph, claims: Iterable[Claim]) -> Graph:
    edges = [(claim.cause, claim.effect, claim.kind) for claim in claims if not claim.lag]
    return Graph(graph.nodes, edges=edges, lagged=graph.lagged, pag=graph.is_pag)


def firm_graph(graph: Graph, claims: Iterable[Claim]) -> Graph:
    """Only the arrows that are known or firm, and whose link recurs, are directed."""
    return claimed_graph(
        graph,
        (
            claim
            if claim.basis in ("known", "firm") and claim.recurs
            else claim._replace(kind=open_kind(graph))
            for claim in claims
        ),
    )
