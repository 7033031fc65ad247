"""JSON: a saved result, a DAG as `nodes` and `arcs`, or `nodes`, `directed` and `undirected`."""

import json
from typing import Any

from sepset._saved import FORMAT_VERSION
from sepset.graph.formats.edges import EdgeValues
from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Graph


def parse_with_origin(text: str) -> tuple[Graph, bool]:
    """The graph, and whether the file is a search's saved result."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise Malformed(f"It is not valid JSON ({error.msg}).", error.lineno) from None
    except ValueError:
        raise Malformed("It is not valid JSON (a number is too long).") from None
    if not (isinstance(document, dict) and "format_version" in document):
        return _graph(document), False
    if document.get("kind") == "blanket":
        raise Malformed("It is a saved Markov blanket, which has no graph. Give a result of `discover`.")
    if document["format_version"] != FORMAT_VERSION:
        raise Malformed(f"Its format_version is not {FORMAT_VERSION}. Upgrade sepset to read it.")
    return _graph(document.get("graph")), True


def _graph(part: Any) -> Graph:
    keys = [key for key in ("arcs", "directed", "undirected") if isinstance(part, dict) and key in part]
    if not keys or not _are_names(part.get("nodes")):
        raise Malformed('It holds no graph. Write {"nodes": ["a", "b"], "arcs": [["a", "b"]]}.')
    for key in keys:
        if not (isinstance(part[key], list) and all(_are_names(e) and len(e) == 2 for e in part[key])):
            raise Malformed(f'"{key}" must be a list of pairs of names, as in [["a", "b"]].')
    return Graph(part["nodes"], part.get("arcs", []) + part.get("directed", []), part.get("undirected", []))


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(type(name) in (str, int) for name in value)


def render(graph: Graph, values: EdgeValues) -> str:
    """A bare graph. The JSON that carries values is the saved result."""
    edges = {"arcs": graph.directed}
    if not graph.is_dag:
        edges = {"directed": graph.directed, "undirected": graph.undirected}
    return json.dumps({"nodes": graph.nodes, **edges}) + "\n"


def name_fault(name: str) -> str | None:
    return None
