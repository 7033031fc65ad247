"""A Graph as other libraries want it. They are imported only when asked for."""

import heapq
from typing import TYPE_CHECKING, Any

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.graph.graph import Graph, Pair, refuse_cycle
from sepset.graph.pdag import Pdag

if TYPE_CHECKING:
    import networkx

    from sepset.graph.formats.edges import EdgeValues


def to_networkx(graph: Graph, values: "EdgeValues | None" = None) -> "networkx.DiGraph":
    import networkx

    from sepset.graph.formats.edges import KIND_NAMES, edges_of

    graph._refuse_unheld("A networkx graph", lags=True)
    network: networkx.DiGraph = networkx.MultiDiGraph() if graph.lagged else networkx.DiGraph()
    network.add_nodes_from(graph.nodes)
    network.add_nodes_from(graph.latent, latent=True)
    for a, b, kind, attributes in edges_of(graph, values or {}):
        for ends in [(a, b), (b, a)] if kind == "--" else [(a, b)]:
            network.add_edge(*ends, type=KIND_NAMES[kind], **attributes)
    return network


def to_pgmpy(graph: Graph) -> Any:
    graph._refuse_unheld("pgmpy's PDAG")
    try:
        from pgmpy.base import PDAG
    except ImportError as error:
        raise ImportError(f"to_pgmpy needs pgmpy ({error}). Install it with `pip install pgmpy`.") from error
    converted = PDAG(list(graph.directed), list(graph.undirected), latents=list(graph.latent))
    converted.add_nodes_from(graph.nodes)
    return converted


def to_dag(graph: Graph) -> "tuple[networkx.DiGraph, list[Notice]]":
    """One DAG with this graph's edges and arrows, and any warning about it."""
    import networkx

    graph._refuse_unheld("A DAG")
    refuse_cycle(graph.directed)
    chosen, colliders = _choose_arrows(graph)
    dag: networkx.DiGraph = networkx.DiGraph()
    dag.add_nodes_from(graph.nodes)
    dag.add_nodes_from(graph.latent, observed="no")  # as DoWhy marks them
    dag.add_edges_from(graph.directed, arbitrary=False)
    dag.add_edges_from(chosen, arbitrary=True)
    warning = Notice(
        "added-collider",
        "No DAG has exactly this graph's colliders, which happens when tests err or a cause is hidden. "
        f"This one keeps every arrow and has no cycle, but adds a collider at {quoted(colliders, 8)}.",
        columns=colliders,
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
