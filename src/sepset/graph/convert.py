"""A Graph as other libraries want it. They are imported only when asked for."""

import heapq
from typing import TYPE_CHECKING, Any

from sepset._errors import quoted, unknown
from sepset.graph.graph import Graph, Pair, refuse_cycle
from sepset.graph.pdag import Pdag

if TYPE_CHECKING:
    import networkx
    import pandas

    from sepset.graph.formats.edges import EdgeValues

_CONVENTIONS = {  # A[i, j] and A[j, i] for an edge from i to j
    "bnlearn": {"->": (1, 0), "--": (1, 1)},
    "pcalg": {"->": (0, 1), "--": (1, 1)},
    "causal-learn": {"->": (-1, 1), "--": (-1, -1)},
}


def to_networkx(graph: Graph, values: "EdgeValues | None" = None) -> "networkx.DiGraph":
    import networkx

    from sepset.graph.formats.edges import KIND_NAMES, edges_of

    network: networkx.DiGraph = networkx.DiGraph()
    network.add_nodes_from(graph.nodes)
    for a, b, kind, numbers in edges_of(graph, values or {}):
        network.add_edges_from(
            [(a, b), (b, a)] if kind == "--" else [(a, b)], type=KIND_NAMES[kind], **numbers
        )
    return network


def to_adjacency(graph: Graph, convention: str) -> "pandas.DataFrame":
    import numpy as np
    import pandas

    if convention not in _CONVENTIONS:
        raise unknown("convention", convention, _CONVENTIONS)
    matrix = np.zeros((len(graph.nodes),) * 2, int)
    for a, b, kind in graph.edges:
        i, j = graph._index[a], graph._index[b]
        matrix[i, j], matrix[j, i] = _CONVENTIONS[convention][kind]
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

    refuse_cycle(graph.directed)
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
    left = Pdag(len(graph.nodes), (graph._positions(edge[:2]) for edge in graph.edges))
    for arrow in graph.directed:
        left.direct(*graph._positions(arrow))
    lines, adjacent, children = left.undirected, left.adjacent, left.children

    def makes_collider(node: int) -> bool:
        return any(
            other != end and other not in adjacent[end] for end in lines[node] for other in adjacent[node]
        )

    # Removing a node can only clear a neighbour's collider, so its newest entry comes out first.
    queue = sorted((makes_collider(node), -node) for node, effects in enumerate(children) if not effects)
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
            for ends in (adjacent, lines, children):
                ends[other].discard(node)
            if not children[other]:
                heapq.heappush(queue, (makes_collider(other), -other))
    return arrows, colliders
