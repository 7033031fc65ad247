"""Meek's (1995) rules: the arrows that follow from others, given no new collider and no cycle."""

import heapq
from collections.abc import Callable, Container
from itertools import combinations

from sepset.graph.pdag import Pdag

# Each rule asks whether a - b must be a -> b, and returns the variables that force it.
Witness = tuple[int, ...] | None
Apart = Callable[[int, int], bool]


def _no_new_collider(graph: Pdag, a: int, b: int, apart: Apart) -> Witness:
    """c -> a - b, with c and b apart."""
    return next(((c,) for c in sorted(graph.parents[a]) if apart(c, b)), None)


def _no_cycle(graph: Pdag, a: int, b: int, apart: Apart) -> Witness:
    """a -> c -> b."""
    between = graph.children[a] & graph.parents[b]
    return (min(between),) if between else None


def _two_chains(graph: Pdag, a: int, b: int, apart: Apart) -> Witness:
    """a - c -> b and a - d -> b, with c and d apart."""
    between = sorted(graph.undirected[a] & graph.parents[b])
    return next((pair for pair in combinations(between, 2) if apart(*pair)), None)


def _long_chain(graph: Pdag, a: int, b: int, apart: Apart) -> Witness:
    """a - c -> d -> b, with a and d adjacent, and c and b apart. Only knowledge brings this about."""
    for d in sorted(graph.adjacent[a] & graph.parents[b]):
        for c in sorted(graph.undirected[a] & graph.parents[d]):
            if c != b and apart(c, b):
                return c, d
    return None


RULES = {"meek-1": _no_new_collider, "meek-2": _no_cycle, "meek-3": _two_chains, "meek-4": _long_chain}


def apply_rules(
    graph: Pdag,
    accept: Callable[[int, int, str, tuple[int, ...]], bool] | None = None,
    unexplained: Container[tuple[int, int]] = (),
) -> None:
    """Direct edges until no rule applies.

    `accept(a, b, rule, witness)` may refuse an arrow. `unexplained` holds sorted pairs that have no
    edge and no separating set either, so that no rule may reason from their being apart.
    """

    def apart(a: int, b: int) -> bool:
        return b not in graph.adjacent[a] and (min(a, b), max(a, b)) not in unexplained

    waiting = {(a, b) for a, others in enumerate(graph.undirected) for b in others}
    queue = sorted(waiting)
    while queue:
        a, b = edge = heapq.heappop(queue)
        waiting.remove(edge)
        if b not in graph.undirected[a] or not (graph.parents[a] or graph.parents[b]):
            continue
        for name, rule in RULES.items():
            if (witness := rule(graph, a, b, apart)) is None:
                continue
            if accept is None or accept(a, b, name, witness):
                graph.direct(a, b)
                for touched in _edges_near(graph, a, b) - waiting:
                    waiting.add(touched)
                    heapq.heappush(queue, touched)
            break


def _edges_near(graph: Pdag, a: int, b: int) -> set[tuple[int, int]]:
    """The undirected edges, each way round, for which the new arrow a -> b could complete a rule."""
    edges = {(node, other) for node in (a, b, *graph.children[b]) for other in graph.undirected[node]}
    return edges | {(other, node) for node, other in edges}
