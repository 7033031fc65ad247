"""Reading the files of graphs and of knowledge."""

import re
import unicodedata
from collections.abc import Iterable
from types import ModuleType

from sepset._errors import quoted
from sepset._files import FilePath
from sepset._notice import Notice, emit
from sepset.graph.formats import bif, dagitty, dot, edge_list, json_graph, tetrad, tetrad_knowledge
from sepset.graph.formats.source import Malformed, excerpt, extension_of, naming, parse_json, read_text
from sepset.graph.formats.writing import WRITERS
from sepset.graph.graph import Graph
from sepset.graph.knowledge import Knowledge

_READERS = {**WRITERS, ".bif": bif}


def read_graph(path: FilePath) -> Graph:
    """Read a saved result's graph, or a JSON, BIF, CSV, DOT, GraphML, GML, DAGitty or Tetrad file."""
    return read_with_origin(path)[0]


def read_with_origin(path: FilePath) -> tuple[Graph, bool]:
    """The graph, and whether the file is a search's saved result."""
    extension = extension_of(path)
    with naming(path):
        if extension not in _READERS:
            raise Malformed(f"Its extension names no graph format. Use one of {', '.join(_READERS)}.")
        text = read_text(path, newline="" if extension == ".csv" else None)
        if not text.strip():
            raise Malformed("It is empty.")
        if extension == ".json":
            saved, is_result = json_graph.parse_with_origin(text)
            return Graph._of(saved), is_result
        reader = _text_format(text) if extension == ".txt" else _READERS[extension]
        graph = Graph._of(reader.parse(text))
    if reader in (edge_list, dot, dagitty):  # an edge declares its own ends, so a typo makes a new node
        emit(
            Notice(
                "lookalike-nodes",
                f"{str(path)!r} has the separate nodes {quoted(names, 5)}.",
                "If they are one, spell them alike.",
                names,
            )
            for names in _lookalikes(graph.nodes)
        )
    return graph, False


def _lookalikes(names: Iterable[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(unicodedata.normalize("NFKC", name).casefold().strip().rstrip("."), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def _text_format(text: str) -> ModuleType:
    if tetrad.START.search(text):
        return tetrad
    if dagitty.START.match(text):
        return dagitty
    if re.fullmatch(r"[-+.eE0-9,\s]+", text):
        raise Malformed(
            "It is a matrix, which does not say whose convention it follows. "
            "Name that with sepset.Graph.from_adjacency(numpy.loadtxt(path), convention)."
        )
    raise Malformed(
        "A .txt graph is Tetrad's ('Graph Nodes:') or DAGitty's ('dag {'), "
        f"but this starts with {excerpt(text)}. For another format, change the extension."
    )


def read_knowledge(path: FilePath) -> Knowledge:
    """Read a Tetrad knowledge file, or the .json that `Knowledge.save` writes."""
    is_json = extension_of(path) == ".json"
    with naming(path):
        text = read_text(path)
        if not (is_json or text.lstrip().startswith("{")):
            return Knowledge.from_dict(tetrad_knowledge.parse(text))
        if not isinstance(document := parse_json(text), dict):
            raise Malformed('It holds no knowledge. Write it as {"exogenous": ["age"], "outcomes": ["pay"]}.')
        return Knowledge.from_dict(document)
