"""GML, through networkx."""

from sepset.graph.convert import to_networkx
from sepset.graph.formats.attributed import READER_ERRORS, from_networkx
from sepset.graph.formats.edges import EdgeValues
from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Graph


def parse(text: str) -> Graph:
    import networkx

    try:
        network = networkx.parse_gml(text, label=None)
    except (networkx.NetworkXError, *READER_ERRORS) as error:
        raise Malformed(f"It is not GML that networkx can read ({str(error)[:200]}).") from None
    return from_networkx(network)


def render(graph: Graph, values: EdgeValues) -> str:
    import networkx

    return "\n".join(networkx.generate_gml(to_networkx(graph, values))) + "\n"


def name_fault(name: str) -> str | None:
    return "the form of an empty list" if name in ("[]", "()") else None
