"""Edges as files list them: one at a time, each with its kind and any numbers that go with it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Graph, Pair

EdgeValues = Mapping[Pair, Mapping[str, float | None]]


class Edge(NamedTuple):
    start: str
    end: str
    directed: bool

    @property
    def kind(self) -> str:
        return "directed" if self.directed else "undirected"


def edges_of(graph: Graph, values: EdgeValues) -> Iterator[tuple[Edge, dict[str, float]]]:
    """Each edge with its values, which may be listed under its ends in either order."""
    for pairs, directed in ((graph.directed, True), (graph.undirected, False)):
        for a, b in pairs:
            numbers = values.get((a, b)) or values.get((b, a)) or {}
            yield Edge(a, b, directed), {key: float(n) for key, n in numbers.items() if n is not None}


def graph_of(nodes: Iterable[str], edges: Iterable[Edge]) -> Graph:
    listed = list(edges)
    directed = [(a, b) for a, b, is_arrow in listed if is_arrow]
    return Graph(nodes, directed, [(a, b) for a, b, is_arrow in listed if not is_arrow])


def merge_opposites(edges: list[Edge]) -> list[Edge]:
    """Read a -> b with b -> a as a - b, as bnlearn, pcalg and pgmpy mean it in a list of arrows."""
    arrows = {(a, b) for a, b, directed in edges if directed}
    return [Edge(a, b, directed and (b, a) not in arrows) for a, b, directed in edges]


def unsupported_edge(a: str, mark: str, b: str, line: int | None = None) -> Malformed:
    return Malformed(
        f"The edge {a!r} {mark} {b!r} allows for a hidden cause, and a graph here has only arrows and "
        "undirected edges. Remove it, or add the cause as a node.",
        line,
    )
