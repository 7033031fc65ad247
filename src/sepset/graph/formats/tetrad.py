"""Tetrad's graph text: a `Graph Nodes:` section, a `Graph Edges:` section, then annotations."""

import re
from collections.abc import Collection

from sepset._errors import unknown
from sepset._notice import emit
from sepset.graph.formats.edges import PAG, EdgeValues, drawn_edge, selection_notices
from sepset.graph.formats.source import Malformed, excerpt
from sepset.graph.marks import Edge
from sepset.graph.named import NamedGraph

HOLDS = (PAG,)
START = re.compile(r"^[^\S\n]*Graph Nodes:[^\S\n]*$", re.M)

_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)(?<!\s)\s+([<o-]-[>o-]|\.\.\.)\s+(.+)")
_LATENT, _SELECTION = re.compile(r"\(.+\)"), re.compile(r"\[.+\]")


def parse(text: str) -> NamedGraph:
    declared: list[str] = []
    edge_lines: list[tuple[int, str]] = []
    sections = ["before"]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line in ("Graph Nodes:", "Graph Edges:"):
            if line in sections:
                raise Malformed("A second graph starts here. Keep one.", number)
            sections.append(line)
        elif sections[-1] == "Graph Nodes:":
            declared += filter(None, map(str.strip, re.split("[;,]", line)))
        elif sections[-1] == "Graph Edges:" and line:
            if line.endswith(":") and not _EDGE.fullmatch(line):  # attributes or triples follow
                sections.append("after")
            else:
                edge_lines.append((number, line))
    for section in ("Graph Nodes:", "Graph Edges:"):
        if section not in sections:
            raise Malformed(f"Tetrad text has a line {section!r}, and this has none.")
    nodes = [
        name[1:-1] if _LATENT.fullmatch(name) or _SELECTION.fullmatch(name) else name for name in declared
    ]
    latent = [name[1:-1] for name in declared if _LATENT.fullmatch(name)]
    known = dict.fromkeys(nodes)
    edges = [_edge(line, number, known) for number, line in edge_lines]
    emit(selection_notices([name[1:-1] for name in declared if _SELECTION.fullmatch(name)]))
    return NamedGraph(nodes, edges=filter(None, edges), latent=latent)


def _edge(line: str, number: int, nodes: Collection[str]) -> Edge | None:
    """After a bootstrap, `a ... b` is a pair that only some resamples joined, and no edge."""
    if not (match := _EDGE.fullmatch(line)):
        raise Malformed(f"Expected an edge such as '1. a --> b', but found {excerpt(line)}.", number)
    a, mark, b = match.groups()
    if b not in nodes:
        b = b.split()[0]  # properties and bootstrap frequencies may follow
    for name in (a, b):
        if name not in nodes:
            raise Malformed(str(unknown("node", name, nodes)), number)
    return None if mark == "..." else drawn_edge(a, mark, b, number)


def render(graph: NamedGraph, values: EdgeValues) -> str:
    """The format has no place for `values`."""
    declared = [f"({name})" if name in graph.latent else name for name in graph.nodes]
    lines = ["Graph Nodes:", ";".join(declared), "", "Graph Edges:"]
    lines += [f"{number}. {a} {kind:->3} {b}" for number, (a, b, kind) in enumerate(graph.edges, 1)]
    return "\n".join(lines) + "\n"


def name_fault(name: str) -> str | None:
    """Tetrad splits on these, and has no quotes."""
    if re.search(r"[\s\0-\x1f;,]", name):
        return "a space, a comma, a semicolon or a control character"
    if _LATENT.fullmatch(name):
        return "parentheses round it, which mark a latent variable"
    if _SELECTION.fullmatch(name):
        return "square brackets round it, which mark a selection variable"
    return None if name else "no characters"
