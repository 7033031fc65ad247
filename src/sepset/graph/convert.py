"""A Graph as other libraries want it. They are imported only when asked for."""

import heapq
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, quoted, unknown
from sepset.graph.graph import Graph, Pair, find_cycle

if TYPE_CHECKING:
    import networkx
    import pandas

    from sepset.graph.formats.edges import EdgeValues

# A[i, j] and A[j, i] for i -> j, then both of them for i - j.
_CONVENTIONS = {"bnlearn": (1, 0, 1), "pcalg": (0, 1, 1), "causal-learn": (-1, 1, -1)}


def to_networkx(graph: Graph, values: "EdgeValues | None" = None) -> "networkx.DiGraph":
    import networkx

    from sepset.graph.formats.edges import edges_of

    network: networkx.DiGraph = networkx.DiGraph()
    network.add_nodes_from(graph.nodes)
    for edge, numbers in edges_of(graph, values or {}):
        network.add_edge(edge.start, edge.end, type=edge.kind, **numbers)
        if not edge.directed:
            network.add_edge(edge.end, edge.start, type=edge.kind, **numbers)
    return network


def to_adjacency(graph: Graph, convention: str) -> "pandas.DataFrame":
    import numpy as np
    import pandas

    if convention not in _CONVENTIONS:
        raise unknown("convention", convention, _CONVENTIONS)
    forward, backward, both = _CONVENTIONS[convention]
    matrix = np.zeros((len(graph.nodes),) * 2, int)
    for pairs, entries in ((graph.directed, (forward, backward)), (graph.undirected, (both, both))):
        for a, b in pairs:
            i, j = graph._index[a], graph._index[b]
            matrix[i, j], matrix[j, i] = entries
    return pandas.DataFrame(matrix, index=list(graph.nodes), columns=list(graph.nodes))


def to_pgmpy(graph: Graph) -> Any:
    try:
        from pgmpy.base import PDAG
    except ImportError as error:
        raise ImportError(f"to_pgmpy needs pgmpy ({error}). Install it with `pip install pgmpy`.") from error
    converted = PDAG(directed_ebunch=list(graph.directed), undirected_ebunch=list(graph.undirected))
    converted.add_nodes_from(graph.nodes)
    return converted


def to_dag(graph: Graph) -> "tuple[networkx.DiGraph, list[str]]":
    """One DAG with this graph's edges and arrows, and any warning about it."""
    import networkx

    if cycle := find_cycle(graph.directed):
        raise InputError(f"The arrows form a cycle: {' -> '.join(map(repr, cycle))}. Remove one of them.")
    chosen, colliders = _choose_arrows(graph)
    dag: networkx.DiGraph = networkx.DiGraph()
    dag.add_nodes_from(graph.nodes)
    dag.add_edges_from(graph.directed, arbitrary=False)
    dag.add_edges_from(chosen, arbitrary=True)
    warning = (
        "No DAG has exactly this graph's colliders, which happens when tests err or a cause is hidden. "
        f"This one keeps every arrow and has no cycle, but adds a collider at {quoted(colliders, 8)}."
    )
    return dag, [warning] if colliders else []


def _choose_arrows(graph: Graph) -> tuple[list[Pair], list[str]]:
    """Dor and Tarsi (1992): keep removing a node without children, and point its edges at it.

    Prefer one where that makes no new collider. Also returns the nodes where it could not be avoided.
    """
    lines: list[set[int]] = [set() for _ in graph.nodes]
    for a, b in graph.undirected:
        lines[graph._index[a]].add(graph._index[b])
        lines[graph._index[b]].add(graph._index[a])
    parents = graph._parents()
    adjacent = [line | causes for line, causes in zip(lines, parents)]
    children = [0] * len(graph.nodes)
    for node, causes in enumerate(parents):
        for cause in causes:
            adjacent[cause].add(node)
            children[cause] += 1

    def makes_collider(node: int) -> bool:
        return any(
            other != end and other not in adjacent[end] for end in lines[node] for other in adjacent[node]
        )

    # Removing a node can only clear a neighbour's collider, so its newest entry comes out first.
    queue = sorted((makes_collider(node), -node) for node, count in enumerate(children) if not count)
    removed: set[int] = set()
    arrows: list[Pair] = []
    colliders = []
    while queue:
        forced, negated = heapq.heappop(queue)
        if (node := -negated) in removed:
            continue
        removed.add(node)
        if forced:
            colliders.append(graph.nodes[node])
        arrows += [(graph.nodes[other], graph.nodes[node]) for other in sorted(lines[node])]
        for other in adjacent[node]:
            adjacent[other].remove(node)
            lines[other].discard(node)
            children[other] -= other in parents[node]
            if not children[other]:
                heapq.heappush(queue, (makes_collider(other), -other))
    return arrows, colliders
