"""What GraphML and GML share: networkx reads and writes both, as nodes and edges with attributes."""

from collections.abc import Callable
from typing import Any

from sepset.graph.formats.edges import merge_opposites
from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Graph


def from_networkx(format_name: str, parse: Callable[[Any], Any]) -> Graph:
    """`parse` is given networkx. igraph and Gephi number the nodes, and name them in `name` or `label`."""
    import networkx

    try:
        network = parse(networkx)
    except (networkx.NetworkXError, ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise Malformed(f"It is not {format_name} that networkx can read ({str(error)[:200]}).") from None
    names = {}
    for node, attributes in network.nodes(data=True):
        name = attributes.get("name", attributes.get("label", node))
        if not isinstance(name, str | int | float):
            raise Malformed(f"The node {node!r} has more than one name. Keep one.")
        names[node] = str(name)
    edges = [
        (names[a], names[b], "->" if network.is_directed() and str(kind).lower() != "undirected" else "--")
        for a, b, kind in network.edges(data="type")
    ]
    return Graph(names.values(), edges=merge_opposites(edges))
