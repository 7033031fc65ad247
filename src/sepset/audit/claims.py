"""What is claimed of each edge's direction, and on what basis."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from sepset.graph.graph import Graph

Basis = Literal["known", "required", "firm", "presumed", "disputed", "tentative", "unchecked", "undecided"]

FIRM_SHARE = 0.7  # of the refits; from 0.6 to 0.9 did alike, on real tables with model-labelled tiers
RECURRING_SHARE = 0.5  # of the refits, that must join a pair for its link to count as found

_ONE_WAY = ("->", "o->")


class Claim(NamedTuple):
    """Where `kind` has no arrowhead, `cause` and `effect` are the way that the data lean, if they do."""

    cause: str
    effect: str
    kind: str
    basis: Basis
    recurs: bool = True
    lag: int = 0
    presumable: bool = False  # no knowledge, experiment or time bears on its direction

    @property
    def is_firm(self) -> bool:
        return self.basis in ("known", "firm") and self.recurs


def open_kind(pag: bool) -> str:
    """The kind of edge that says nothing of direction."""
    return "o-o" if pag else "--"


def claimed_graph(graph: Graph, claims: Iterable[Claim]) -> Graph:
    edges = [(claim.cause, claim.effect, claim.kind) for claim in claims if not claim.lag]
    return Graph(graph.nodes, edges=edges, lagged=graph.lagged, pag=graph.is_pag)


def firm_graph(graph: Graph, claims: Iterable[Claim]) -> Graph:
    line = open_kind(graph.is_pag)
    return claimed_graph(graph, (claim if claim.is_firm else claim._replace(kind=line) for claim in claims))


def with_presumptions(
    claims: Sequence[Claim], lead: Callable[[str, str], float], pag: bool
) -> tuple[Claim, ...]:
    """`lead(a, b)` is positive where the prior puts a first. It never turns an arrow that is claimed."""
    claims, wanted = list(claims), []
    for i, claim in enumerate(claims):
        ahead = lead(claim.cause, claim.effect) if claim.presumable and claim.kind != "<->" else 0
        if claim.kind in _ONE_WAY and ahead < 0:
            claims[i] = claim._replace(kind=open_kind(pag), basis="disputed")
        elif claim.basis == "unchecked" and ahead > 0:
            claims[i] = claim._replace(basis="presumed")
        elif claim.kind not in _ONE_WAY and ahead:
            cause, effect = claim[:2] if ahead > 0 else claim[1::-1]
            wanted.append((-round(abs(ahead), 9), cause, effect, i))

    effects: defaultdict[str, list[str]] = defaultdict(list)
    for claim in claims:
        if claim.kind in _ONE_WAY and not claim.lag:
            effects[claim.cause].append(claim.effect)
    # Coming first rules out being the effect, but not a hidden cause of both.
    kind = "o->" if pag else "->"
    for _, cause, effect, i in sorted(wanted):  # strongest first, so a cycle loses its weakest presumption
        if not _reaches(effects, effect, cause):
            effects[cause].append(effect)
            claims[i] = claims[i]._replace(cause=cause, effect=effect, kind=kind, basis="presumed")
    return tuple(claims)


def _reaches(effects: Mapping[str, list[str]], start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting and goal not in seen:
        fresh = set(effects.get(waiting.pop(), ())) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen
