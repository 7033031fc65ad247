"""A Graph as other libraries want it. They are imported only when asked for."""

from typing import TYPE_CHECKING, Any

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.graph.extension import extension_of
from sepset.graph.formats.edges import KIND_NAMES, EdgeValues, edges_of
from sepset.graph.named import NamedGraph
from sepset.graph.walk import refuse_cycle

if TYPE_CHECKING:
    import networkx


def to_networkx(graph: NamedGraph, values: EdgeValues | None = None) -> "networkx.DiGraph":
    import networkx

    graph._refuse_unheld("A networkx graph", lags=True)
    network: networkx.DiGraph = networkx.MultiDiGraph() if graph.lagged else networkx.DiGraph()
    network.add_nodes_from(graph.nodes)
    network.add_nodes_from(graph.latent, latent=True)
    for a, b, kind, attributes in edges_of(graph, values or {}):
        for ends in [(a, b), (b, a)] if kind == "--" else [(a, b)]:
            network.add_edge(*ends, type=KIND_NAMES[kind], **attributes)
    return network


def to_pgmpy(graph: NamedGraph) -> Any:
    graph._refuse_unheld("pgmpy's PDAG")
    try:
        from pgmpy.base import PDAG
    except ImportError as error:
        raise ImportError(f"to_pgmpy needs pgmpy ({error}). Install it with `pip install pgmpy`.") from error
    converted = PDAG(list(graph.directed), list(graph.undirected), latents=list(graph.latent))
    converted.add_nodes_from(graph.nodes)
    return converted


def to_dag(graph: NamedGraph) -> "tuple[networkx.DiGraph, list[Notice]]":
    """One DAG with this graph's edges and arrows, and any warning about it."""
    import networkx

    graph._refuse_unheld("A DAG")
    refuse_cycle(graph.directed)
    extension = extension_of(graph._core)
    chosen, colliders = graph._named(extension.arrows), graph._names(extension.colliders)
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
