"""What GraphML and GML share: networkx reads and writes both, as nodes and edges with attributes."""

from typing import Any

from sepset.graph.formats.edges import Edge, graph_of, merge_opposites
from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Graph

# networkx's readers let these out for a damaged file, beside their own error.
READER_ERRORS = (ValueError, LookupError, TypeError, AttributeError, SyntaxError)


def from_networkx(network: Any) -> Graph:
    """igraph and Gephi number the nodes, and keep their names in `name` or `label`."""
    names = {}
    for node, attributes in network.nodes(data=True):
        name = attributes.get("name", attributes.get("label", node))
        if not isinstance(name, str | int | float):
            raise Malformed(f"The node {node!r} has more than one name. Keep one.")
        names[node] = str(name)
    edges = [
        Edge(names[a], names[b], network.is_directed() and str(kind).lower() != "undirected")
        for a, b, kind in network.edges(data="type")
    ]
    return graph_of(names.values(), merge_opposites(edges))
