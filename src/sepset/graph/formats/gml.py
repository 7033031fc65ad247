"""GML, through networkx."""

from sepset.graph.formats.attributed import from_networkx, named_network
from sepset.graph.formats.edges import LAGS, EdgeValues
from sepset.graph.named import NamedGraph

HOLDS = (LAGS,)


def parse(text: str) -> NamedGraph:
    return from_networkx("GML", lambda networkx: networkx.parse_gml(text, label=None))


def render(graph: NamedGraph, values: EdgeValues) -> str:
    import networkx

    return "\n".join(networkx.generate_gml(named_network(graph, values))) + "\n"


def name_fault(name: str) -> str | None:
    return "the form of an empty list" if name in ("[]", "()") else None
