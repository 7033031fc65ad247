"""GraphML, through networkx."""

import io
import re

from sepset.graph.formats.attributed import from_networkx, named_network
from sepset.graph.formats.edges import LAGS, EdgeValues
from sepset.graph.formats.source import Malformed, line_at
from sepset.graph.named import NamedGraph

HOLDS = (LAGS,)


def parse(text: str) -> NamedGraph:
    # Entities can only be declared in a DOCTYPE. The parser gets this same text, not bytes to decode anew.
    if (position := text.find("<!DOCTYPE")) >= 0:
        raise Malformed(
            "GraphML needs no DOCTYPE, and one can hide entities. Remove it.", line_at(text, position)
        )
    if len(re.findall(r"<(?:\w+:)?graph[\s/>]", text)) > 1:
        raise Malformed("It holds several graphs, or nested ones. Save one flat graph.")
    return from_networkx("GraphML", lambda networkx: networkx.parse_graphml(text, force_multigraph=True))


def render(graph: NamedGraph, values: EdgeValues) -> str:
    import networkx

    content = io.BytesIO()
    networkx.write_graphml_xml(named_network(graph, values), content)
    return content.getvalue().decode()


def name_fault(name: str) -> str | None:
    return "a control character" if re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", name) else None
