"""The named, immutable graph that users hold."""

from collections.abc import Iterable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, emit, printable, quoted, unknown
from sepset._files import FilePath, write_atomically

if TYPE_CHECKING:
    import networkx
    import pandas

Pair = tuple[str, str]
Edge = tuple[str, str, str]  # a, b, and a key of MARKS

TAIL, ARROWHEAD, CIRCLE = "tail", "arrowhead", "circle"
MARKS = {  # each kind of edge: its marks at a and at b
    "->": (TAIL, ARROWHEAD),
    "--": (TAIL, TAIL),
    "<->": (ARROWHEAD, ARROWHEAD),
    "o->": (CIRCLE, ARROWHEAD),
    "o-o": (CIRCLE, CIRCLE),
}


class Graph:
    """Nodes joined by `edges`, each (a, b, kind). `directed` has the "->" ones, and `undirected` the "--".

    Names are strings. A pair has at most one edge, and no edge is a loop. Edges are sorted by kind, then
    by the order of `nodes`. Graphs are equal when they have the same nodes and edges, in any order.
    A directed cycle is allowed, since published reference graphs have them; no search returns one.
    """

    def __init__(
        self,
        nodes: Iterable[Any],
        directed: Iterable[Iterable[Any]] = (),
        undirected: Iterable[Iterable[Any]] = (),
        *,
        edges: Iterable[Iterable[Any]] = (),
    ) -> None:
        self.nodes: tuple[str, ...] = tuple(map(str, nodes))
        self._index = {name: i for i, name in enumerate(self.nodes)}
        if len(self._index) < len(self.nodes):
            repeated = {name for i, name in enumerate(self.nodes) if self._index[name] != i}
            raise InputError(f"Node names repeat: {quoted(sorted(repeated))}. Give each node its own.")
        pairs: dict[str, list[Any]] = {kind: [] for kind in MARKS} | {"->": [*directed], "--": [*undirected]}
        for *pair, kind in edges:
            if kind not in MARKS:
                raise unknown("kind of edge", kind, MARKS)
            pairs[kind].append(pair)
        listed: dict[tuple[int, int], Edge] = {}
        for kind, (near, far) in MARKS.items():
            ends = map(self._positions, pairs[kind])
            for a, b in sorted({(b, a) if near == far and b < a else (a, b) for a, b in ends}):
                edge = self.nodes[a], self.nodes[b], kind
                if listed.setdefault((a, b) if a < b else (b, a), edge) is not edge:
                    raise InputError(f"{edge[0]!r} and {edge[1]!r} are joined twice. Keep one edge.")
        self.edges: tuple[Edge, ...] = tuple(listed.values())
        self.directed: tuple[Pair, ...] = tuple((a, b) for a, b, kind in self.edges if kind == "->")
        self.undirected: tuple[Pair, ...] = tuple((a, b) for a, b, kind in self.edges if kind == "--")

    def _positions(self, pair: Iterable[Any]) -> tuple[int, int]:
        a, b = name_pair(pair)
        if a == b:
            raise InputError(f"An edge joins {a!r} to itself. Remove it.")
        try:
            return self._index[a], self._index[b]
        except KeyError as error:
            raise unknown("node", error.args[0], self.nodes) from None

    @cached_property
    def is_dag(self) -> bool:
        """Whether every edge is an arrow and no arrows form a cycle."""
        return len(self.directed) == len(self.edges) and not find_cycle(self.directed)

    def cpdag(self) -> "Graph":
        """This DAG's equivalence class: an arrow stays only where every equivalent DAG agrees."""
        from sepset.graph.equivalence import cpdag_of

        if not self.is_dag:
            raise InputError("Only a DAG has a CPDAG. Direct every edge, and remove any cycle.")
        return cpdag_of(self._parents()).named(self.nodes)

    def save(self, path: FilePath) -> None:
        """Write by extension: .json, .csv, .dot, .gv, .graphml, .gml, .dagitty, .tetrad or .txt."""
        from sepset.graph.formats import render_graph

        write_atomically(path, render_graph(self, PurePath(path).suffix))

    def to_networkx(self) -> "networkx.DiGraph":
        """Each edge has a `type`, "directed" or "undirected"; an undirected one is there both ways round."""
        from sepset.graph.convert import to_networkx

        return to_networkx(self)

    def to_adjacency(self, convention: str) -> "pandas.DataFrame":
        """A labelled matrix, as "bnlearn", "pcalg" or "causal-learn" would write it. They all differ."""
        from sepset.graph.convert import to_adjacency

        return to_adjacency(self, convention)

    def to_pgmpy(self) -> Any:
        """A `pgmpy.base.PDAG`. pgmpy must be installed."""
        from sepset.graph.convert import to_pgmpy

        return to_pgmpy(self)

    def to_dag(self) -> "networkx.DiGraph":
        """One DAG of this graph's class, as DoWhy takes it. `arbitrary` marks each arrow chosen here."""
        from sepset.graph.convert import to_dag

        dag, warnings = to_dag(self)
        emit(warnings)
        return dag

    def _repr_svg_(self) -> str:
        from sepset.report.outputs import notebook_svg

        return notebook_svg(self)

    def _parents(self) -> list[set[int]]:
        parents: list[set[int]] = [set() for _ in self.nodes]
        for cause, effect in self.directed:
            parents[self._index[effect]].add(self._index[cause])
        return parents

    @cached_property
    def _key(self) -> tuple[frozenset[Any], ...]:
        ends = (frozenset(zip((a, b), MARKS[kind])) for a, b, kind in self.edges)
        return frozenset(self.nodes), frozenset(ends)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        sizes = f"{len(self.nodes)} nodes, {len(self.directed)} directed, {len(self.undirected)} undirected"
        return f"<Graph: {sizes}>"

    def __str__(self) -> str:
        return "\n".join(printable(f"{a} {kind} {b}") for a, b, kind in self.edges) or "(no edges)"


def name_pair(pair: Any) -> Pair:
    try:
        a, b = [] if isinstance(pair, str) else pair
    except (TypeError, ValueError):
        raise InputError(f"{pair!r} is not a pair of names. Write each edge as ('a', 'b').") from None
    return str(a), str(b)


def find_cycle(arrows: Iterable[Pair]) -> list[str]:
    """The names along one directed cycle, the first repeated at the end; empty if there is none."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for cause, effect in arrows:
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def refuse_cycle(arrows: Iterable[Pair], called: str = "arrows") -> None:
    if cycle := find_cycle(arrows):
        raise InputError(f"The {called} form a cycle: {' -> '.join(map(repr, cycle))}. Remove one of them.")
