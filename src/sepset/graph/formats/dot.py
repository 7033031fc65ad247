"""Graphviz's DOT, through pygraphviz."""

import html
import re
from typing import Any
from urllib.parse import quote, unquote

from sepset.graph.formats.edges import (
    LAGS,
    PAG,
    EdgeValues,
    Listed,
    as_text,
    drawn_edge,
    edges_of,
    graph_of,
    lag_of,
)
from sepset.graph.formats.source import Malformed
from sepset.graph.marks import ARROWHEAD, CIRCLE, MARKS, TAIL
from sepset.graph.named import NamedGraph

HOLDS = (PAG, LAGS)
_SHAPES = {TAIL: "none", ARROWHEAD: "normal", CIRCLE: "odot"}
_TENTATIVE = {"style": "dashed", "color": "gray50"}

# Graphviz reserves a leading % and cannot quote every backslash. Such a node gets a stand-in
# identifier, and its name goes in this attribute, percent-encoded.
_NAME_ATTRIBUTE = "encoded_name"
_NEEDS_STAND_IN = re.compile(r"\A%|\A\Z|[\\\0-\x1f]")
MOST_NAME_LENGTH = 1000

_TEXT = re.compile(r'"(?:[^"\\]|\\.)*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)
_SECOND_GRAPH = re.compile(r"\}\s*+(?:strict\s+)?(?:di)?graph\b\s*+[^\[]", re.I)


def parse(text: str) -> NamedGraph:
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
    is_pag = dot.graph_attr.get("pag") == "true" or any("o" in kind for _, _, kind, _ in edges)
    for a, b, kind, _ in edges:
        if kind == "<->" and not is_pag:  # people draw it for feedback too, and for an undecided edge
            raise Malformed(
                f"The edge {a!r} <-> {b!r} allows for a hidden cause, which only a PAG can hold here. "
                "Add the cause as a node, or write pag=true in the graph if this is one."
            )
    latent = [names[node] for node in dot.nodes() if node.attr.get("latent") in ("true", "1")]
    return graph_of(names.values(), edges, is_pag, latent)


def _names(nodes: list[Any]) -> dict[str, str]:
    """Identifiers are the names, unless they only number the nodes, as igraph's and causal-learn's do."""
    if all(node.isdecimal() for node in nodes):
        for key in ("name", "label"):
            names = {str(node): node.attr.get(key) or "" for node in nodes}
            # In a label, a backslash starts an escape such as the default, \N.
            if all(name and (key == "name" or "\\" not in name) for name in names.values()):
                return names
    encoded = {str(node): node.attr.get(_NAME_ATTRIBUTE) for node in nodes}
    return {node: unquote(name.removeprefix(":")) if name else node for node, name in encoded.items()}


def _edge(tail: str, head: str, attributes: Any, default: str) -> Listed:
    direction = attributes.get("dir") or default
    at_tail = (attributes.get("arrowtail") or "normal") if direction in ("back", "both") else "none"
    at_head = (attributes.get("arrowhead") or "normal") if direction in ("forward", "both") else "none"
    marks = {"odot": "oo", "none": "--"}
    symbol = f"{marks.get(at_tail, '<>')[0]}-{marks.get(at_head, '<>')[1]}"
    return *drawn_edge(tail, symbol, head), lag_of(attributes.get("lag"))


def render(graph: NamedGraph, values: EdgeValues) -> str:
    import pygraphviz

    dot = pygraphviz.AGraph(directed=True, strict=False)
    if graph.is_pag:
        dot.graph_attr["pag"] = "true"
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
        if name in graph.latent:
            attributes |= {"latent": "true", "style": "dashed"}
        dot.add_node(identifiers[name], **attributes)
    for a, b, kind, own in edges_of(graph, values):
        attributes = {key: _label(as_text(value)) for key, value in own.items()}
        if kind == "--":
            attributes["dir"] = "none"
        elif kind != "->":
            at_tail, at_head = map(_SHAPES.__getitem__, MARKS[kind])
            attributes |= {"dir": "both", "arrowtail": at_tail, "arrowhead": at_head}
        if own.get("firm") is False and ARROWHEAD in MARKS[kind]:
            attributes |= _TENTATIVE
        if own.get("lag"):
            attributes["label"] = f"lag {own['lag']}"
        dot.add_edge(identifiers[a], identifiers[b], **attributes)
    return str(dot.to_string())


def _label(name: str) -> str:
    """Graphviz reads backslashes, entities and <...> in a label."""
    escaped = html.escape(name).replace("\\", "\\\\").replace("\n", "\\n")
    return re.sub("[\0-\x1f]", " ", escaped) or " "


def name_fault(name: str) -> str | None:
    return f"more than {MOST_NAME_LENGTH:,} characters" if len(name) > MOST_NAME_LENGTH else None
