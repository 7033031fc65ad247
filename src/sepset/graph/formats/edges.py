"""Edges as files list them: one at a time, each with its kind and any numbers that go with it."""

from collections.abc import Iterator, Mapping

from sepset.graph.formats.source import Malformed
from sepset.graph.graph import Edge, Graph, Pair

EdgeValues = Mapping[Pair, Mapping[str, float | None]]
KIND_NAMES = {"->": "directed", "--": "undirected"}


def edges_of(graph: Graph, values: EdgeValues) -> Iterator[tuple[str, str, str, dict[str, float]]]:
    """Each edge with its values, which may be listed under its ends in either order."""
    for a, b, kind in graph.edges:
        numbers = values.get((a, b)) or values.get((b, a)) or {}
        yield a, b, kind, {key: float(n) for key, n in numbers.items() if n is not None}


def merge_opposites(edges: list[Edge]) -> list[Edge]:
    """Read a -> b with b -> a as a - b, as bnlearn, pcalg and pgmpy mean it in a list of arrows."""
    listed = set(edges)
    return [(a, b, "--" if (b, a, "->") in listed else kind) for a, b, kind in edges]


def unsupported_edge(a: str, mark: str, b: str, line: int | None = None) -> Malformed:
    return Malformed(
        f"The edge {a!r} {mark} {b!r} allows for a hidden cause, and a graph here has only arrows and "
        "undirected edges. Remove it, or add the cause as a node.",
        line,
    )
