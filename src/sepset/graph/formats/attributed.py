"""What GraphML and GML share: networkx reads and writes both, as nodes and edges with attributes."""

from collections.abc import Callable
from typing import Any

from sepset.graph.convert import to_networkx
from sepset.graph.formats.edges import EdgeValues, graph_of, lag_of
from sepset.graph.formats.source import Malformed
from sepset.graph.named import NamedGraph


def from_networkx(format_name: str, parse: Callable[[Any], Any]) -> NamedGraph:
    """`parse` is given networkx. igraph and Gephi number the nodes, and name them in an attribute."""
    import networkx

    try:
        network = parse(networkx)
    except (networkx.NetworkXError, ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise Malformed(f"It is not {format_name} that networkx can read ({str(error)[:200]}).") from None
    names = {}
    for node, attributes in network.nodes(data=True):
        given = [attributes[key] for key in ("name", "label", "id") if key in attributes] or [node]
        name = next((name for name in given if name != ""), "")
        if not isinstance(name, str | int | float):
            raise Malformed(f"The node {node!r} has more than one name. Keep one.")
        names[node] = str(name)
    edges = []
    for a, b, attributes in network.edges(data=True):
        is_arrow = network.is_directed() and str(attributes.get("type")).lower() != "undirected"
        edges.append((names[a], names[b], "->" if is_arrow else "--", lag_of(attributes.get("lag"))))
    latent = [names[node] for node, marked in network.nodes(data="latent") if marked in (True, "true")]
    return graph_of(names.values(), edges, latent=latent)


def named_network(graph: NamedGraph, values: EdgeValues) -> Any:
    """igraph looks for a node's name only in `name`."""
    network = to_networkx(graph, values)
    for name in graph.nodes:
        if "\r" not in name:  # XML would read it back as a line feed
            network.nodes[name]["name"] = name
    return network
