"""JSON: a saved result, a DAG as `nodes` and `arcs`, or any graph as `Graph._to_dict` has it."""

import json
from typing import Any

from sepset._saved import FORMAT_VERSION
from sepset.graph.formats.edges import LAGS, PAG, EdgeValues
from sepset.graph.formats.source import Malformed, parse_json
from sepset.graph.named import NamedGraph

HOLDS = (PAG, LAGS)
_LISTS: dict[str, tuple[str, list[Any]]] = {  # what each lists, and an example
    **dict.fromkeys(("arcs", "directed", "undirected"), ("pairs of names", ["a", "b"])),
    "edges": ("two names and a kind", ["a", "b", "o->"]),
    "lagged": ("two names and a lag", ["a", "b", 1]),
}


def parse_with_origin(text: str) -> tuple[NamedGraph, bool]:
    """The graph, and whether the file is a search's saved result."""
    document = parse_json(text)
    if not (isinstance(document, dict) and "format_version" in document):
        return _graph(document), False
    if document.get("kind") == "blanket":
        raise Malformed("It is a saved Markov blanket, which has no graph. Give a result of `discover`.")
    if document["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise Malformed(f"Its format_version is not one of 1 to {FORMAT_VERSION}. Upgrade sepset to read it.")
    return _graph(document.get("graph")), True


def _graph(part: Any) -> NamedGraph:
    keys = [key for key in _LISTS if isinstance(part, dict) and key in part]
    if not keys or not _are_names(part.get("nodes")):
        raise Malformed('It holds no graph. Write {"nodes": ["a", "b"], "arcs": [["a", "b"]]}.')
    if "edges" in keys[1:] and "pag" not in part and not _are_rows(part["edges"], 3):
        keys.remove("edges")  # another program's own key, beside the arcs
    for key in keys:
        content, example = _LISTS[key]
        if not _are_rows(part[key], len(example)):
            raise Malformed(f'"{key}" must be a list of {content}, as in {json.dumps([example])}.')
    if not isinstance(pag := part.get("pag", False), bool):
        raise Malformed('"pag" must be true or false.')
    if not _are_names(latent := part.get("latent", [])):
        raise Malformed('"latent" must be a list of names.')
    arrows = part.get("arcs", []) + part.get("directed", [])
    lists = {key: part[key] for key in ("nodes", *keys)}
    return NamedGraph._from_dict(lists | {"directed": arrows, "pag": pag, "latent": latent})


def _are_rows(value: Any, length: int) -> bool:
    return isinstance(value, list) and all(_are_names(row) and len(row) == length for row in value)


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(type(name) in (str, int) for name in value)


def render(graph: NamedGraph, values: EdgeValues) -> str:
    """A bare graph. The JSON that carries values is the saved result."""
    document = {"nodes": graph.nodes, "arcs": graph.directed} if graph.is_dag else graph._to_dict()
    if graph.latent:
        document["latent"] = graph.latent
    return json.dumps(document) + "\n"


def name_fault(name: str) -> str | None:
    return None
