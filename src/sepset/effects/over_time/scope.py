"""What the graph says about a response: which columns matter, how far back, and which come first."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from sepset.effects.beliefs import Beliefs
from sepset.graph.graph import Graph

_MOST_CASES = 16


def graph_for_response(beliefs: Beliefs, cause: str, outcome: str) -> Graph:
    """A learnt graph, with the cause's doubtful same-time arrows left undecided.

    To put the outcome first would deny any effect within the step, so that takes a firm or known arrow.
    """

    def is_doubtful(arrow: tuple[str, str]) -> bool:
        basis = beliefs.bases.get(arrow)
        if arrow == (outcome, cause) and basis in ("unchecked", "presumed"):
            return True
        return cause in arrow and basis in ("tentative", "disputed")

    graph = beliefs.graph
    edges = [(a, b, "--" if kind == "->" and is_doubtful((a, b)) else kind) for a, b, kind in graph.edges]
    return Graph(graph.nodes, edges=edges, lagged=graph.lagged, pag=graph.is_pag, latent=graph.latent)


def ancestors_by_nearness(graph: Graph, names: Iterable[str], avoiding: str | None = None) -> list[str]:
    """These columns, and then their possible causes at any lag. No path passes through `avoiding`."""
    arrows = [*graph.directed, *graph.undirected, *((b, a) for a, b in graph.undirected)]
    arrows += [(a, b) for a, b, _ in graph.lagged]
    return _reached(names, lambda name: (a for a, b in arrows if b == name and name != avoiding))


def longest_lag(graph: Graph, causes: Iterable[str], effects: Iterable[str]) -> int:
    causes, effects = set(causes), set(effects)
    return max((lag for a, b, lag in graph.lagged if a in causes and b in effects), default=0)


def undecided_neighbours(graph: Graph, cause: str, outcome: str) -> list[str]:
    """Those that may come before or after the cause within a step, and may act on the outcome."""
    matter = ancestors_by_nearness(graph, [outcome], avoiding=cause)
    return sorted(b for pair in graph.undirected for a, b in (pair, pair[::-1]) if a == cause and b in matter)


def earlier_sets(graph: Graph, cause: str, undecided: list[str]) -> Iterator[list[str]]:
    """The columns that come before the cause within a step, in each case that the graph allows.

    The first case puts every undecided neighbour after the cause. Those before it must all be joined, since
    they would otherwise make a collider.
    """
    joined = {frozenset(pair) for pair in (*graph.directed, *graph.undirected)}
    cliques: list[tuple[str, ...]] = [()]
    for name in undecided:
        grown = [(*clique, name) for clique in cliques if len(cliques) < _MOST_CASES or not clique]
        cliques += [
            each for each in grown if all(frozenset(pair) in joined for pair in combinations(each, 2))
        ]
    for clique in cliques:
        yield _reached([cause, *clique], lambda name: (a for a, b in graph.directed if b == name))[1:]


def _reached(starts: Iterable[str], causes_of: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(starts)
    for name in found:
        found += sorted(set(causes_of(name)).difference(found))
    return found
