"""Graph files, one module per format."""

from sepset._files import FilePath
from sepset.graph.formats import bif, json_graph
from sepset.graph.formats.source import naming, read_text
from sepset.graph.graph import Graph


def read_graph(path: FilePath) -> Graph:
    return read_with_origin(path)[0]


def read_with_origin(path: FilePath) -> tuple[Graph, bool]:
    with naming(path):
        if ".bif" in str(path):
            return bif.parse(read_text(path)), False
        return json_graph.parse_with_origin(read_text(path))
