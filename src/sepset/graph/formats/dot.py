"""Graphviz's DOT, through pygraphviz."""

import html
import re
from typing import Any
from urllib.parse import quote, unquote

from sepset.graph.formats.edges import EdgeValues, edges_of, merge_opposites, unsupported_edge
from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Edge, Graph

# Graphviz reserves a leading % and cannot quote every backslash. Such a node gets a stand-in
# identifier, and its name goes in this attribute, percent-encoded.
_NAME_ATTRIBUTE = "encoded_name"
_NEEDS_STAND_IN = re.compile(r"\A%|\A\Z|[\\\0-\x1f]")
MOST_NAME_LENGTH = 1000

_TEXT = re.compile(r'"(?:[^"\\]|\\.)*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)
_SECOND_GRAPH = re.compile(r"\}\s*+(?:strict\s+)?(?:di)?graph\b\s*+[^\[]", re.I)


def parse(text: str) -> Graph:
    import pygraphviz

    if _SECOND_GRAPH.search(_TEXT.sub(" ", text)):
        raise Malformed("It holds several graphs. Keep one.")
    try:
        dot = pygraphviz.AGraph().from_string(text)
        names = _names(dot.nodes())
    except pygraphviz.DotError:
        raise Malformed("It is not valid DOT, such as 'digraph { a -> b }'.") from None
    except TypeError:
        raise Malformed("Graphviz cannot hold a name that is empty or starts with %. Rename it.") from None
    default = "forward" if dot.is_directed() else "none"
    shown = [edge for edge in dot.edges() if "invis" not in (edge.attr.get("style") or "")]
    edges = [_edge(names[edge[0]], names[edge[1]], edge.attr, default) for edge in shown]
    return Graph(names.values(), edges=merge_opposites(edges))


def _names(nodes: list[Any]) -> dict[str, str]:
    """Identifiers are the names, unless they only number nodes that all have labels, as causal-learn's do."""
    labels = {str(node): node.attr.get("label") or "\\" for node in nodes}
    if all(node.isdecimal() and "\\" not in label for node, label in labels.items()):
        return labels
    encoded = {str(node): node.attr.get(_NAME_ATTRIBUTE) for node in nodes}
    return {node: unquote(name.removeprefix(":")) if name else node for node, name in encoded.items()}


def _edge(tail: str, head: str, attributes: Any, default: str) -> Edge:
    direction = attributes.get("dir") or default
    at_tail = (attributes.get("arrowtail") or "normal") if direction in ("back", "both") else "none"
    at_head = (attributes.get("arrowhead") or "normal") if direction in ("forward", "both") else "none"
    if "odot" in (at_tail, at_head) or "none" not in (at_tail, at_head):
        marks = {"odot": "oo", "none": "--"}
        raise unsupported_edge(tail, f"{marks.get(at_tail, '<>')[0]}-{marks.get(at_head, '<>')[1]}", head)
    return (head, tail, "->") if at_tail != "none" else (tail, head, "--" if at_head == "none" else "->")


def render(graph: Graph, values: EdgeValues) -> str:
    import pygraphviz

    dot = pygraphviz.AGraph(directed=True, strict=False)
    identifiers = {name: name for name in graph.nodes}
    for number, name in enumerate(graph.nodes):
        attributes = {}
        if _NEEDS_STAND_IN.search(name):
            stand_in = f"node{number}"
            while stand_in in identifiers:
                stand_in += "_"
            identifiers[name] = stand_in
            attributes[_NAME_ATTRIBUTE] = f":{quote(name)}"  # the colon tells an empty name from no attribute
        if attributes or "&" in name:
            attributes["label"] = _label(name)
        dot.add_node(identifiers[name], **attributes)
    for a, b, kind, numbers in edges_of(graph, values):
        attributes = {key: repr(number) for key, number in numbers.items()}
        if kind == "--":
            attributes["dir"] = "none"
        dot.add_edge(identifiers[a], identifiers[b], **attributes)
    return str(dot.to_string())


def _label(name: str) -> str:
    """Graphviz reads backslashes, entities and <...> in a label."""
    escaped = html.escape(name).replace("\\", "\\\\").replace("\n", "\\n")
    return re.sub("[\0-\x1f]", " ", escaped) or " "


def name_fault(name: str) -> str | None:
    return f"more than {MOST_NAME_LENGTH:,} characters" if len(name) > MOST_NAME_LENGTH else None
