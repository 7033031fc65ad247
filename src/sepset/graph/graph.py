"""The named, immutable graph that users hold."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, printable, quoted, unknown, whole_number
from sepset._files import FilePath, write_atomically
from sepset._notice import emit

if TYPE_CHECKING:
    import networkx
    import pandas

Pair = tuple[str, str]
Edge = tuple[str, str, str]  # a, b, and a key of MARKS
Arc = tuple[str, str, int]  # a cause, its effect, and how many steps later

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
    by the order of `nodes`. Beside them, `lagged` has (cause, effect, lag) for causes that act over time,
    a node's own past included. Graphs are equal when they have the same nodes, edges and lagged arcs.
    A PAG (`is_pag`) allows for hidden causes. A circle or a "<->" makes a graph one, and so does `pag`.
    A directed cycle is allowed, since published reference graphs have them; no search returns one.
    `latent` has the nodes that are not measured, as DAGitty and Tetrad files mark them.
    """

    def __init__(
        self,
        nodes: Iterable[Any],
        directed: Iterable[Iterable[Any]] = (),
        undirected: Iterable[Iterable[Any]] = (),
        *,
        edges: Iterable[Iterable[Any]] = (),
        lagged: Iterable[Iterable[Any]] = (),
        pag: bool = False,
        latent: Iterable[Any] = (),
    ) -> None:
        self.nodes: tuple[str, ...] = tuple(map(str, nodes))
        self._index = {name: i for i, name in enumerate(self.nodes)}
        if len(self._index) < len(self.nodes):
            repeated = {name for i, name in enumerate(self.nodes) if self._index[name] != i}
            raise InputError(f"Node names repeat: {quoted(sorted(repeated))}. Give each node its own.")
        pairs: dict[str, list[Any]] = {kind: [] for kind in MARKS} | {"->": [*directed], "--": [*undirected]}
        for a, b, kind in (_triple(edge, "('a', 'b', '->')") for edge in edges):
            if not isinstance(kind, str) or kind not in MARKS:
                raise unknown("kind of edge", kind, MARKS)
            pairs[kind].append((a, b))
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
        self.is_pag = bool(pag) or len(self.edges) > len(self.directed) + len(self.undirected)
        if self.is_pag and self.undirected:
            raise InputError(selection_bias(*self.undirected[0], "--"))
        arcs = {
            (self._position(cause), self._position(effect), whole_number("A lag", lag, 1))
            for cause, effect, lag in (_triple(arc, "('a', 'b', 1)") for arc in lagged)
        }
        self.lagged: tuple[Arc, ...] = tuple((self.nodes[a], self.nodes[b], n) for a, b, n in sorted(arcs))
        unmeasured = set(map(self._position, [latent] if isinstance(latent, str) else latent))
        self.latent: tuple[str, ...] = tuple(self.nodes[v] for v in sorted(unmeasured))

    def _position(self, name: Any) -> int:
        try:
            return self._index[str(name)]
        except KeyError:
            raise unknown("node", name, self.nodes) from None

    def _positions(self, pair: Iterable[Any]) -> tuple[int, int]:
        a, b = name_pair(pair)
        if a == b:
            raise InputError(f"An edge joins {a!r} to itself. Remove it.")
        return self._position(a), self._position(b)

    @cached_property
    def is_dag(self) -> bool:
        """Whether every edge is an arrow and no arrows form a cycle. A PAG or a graph with lags is none."""
        return not (self.is_pag or self.lagged or self.undirected or find_cycle(self.directed))

    def cpdag(self) -> "Graph":
        """This DAG's equivalence class: an arrow stays only where every equivalent DAG agrees."""
        from sepset.graph.equivalence import cpdag_of

        self._refuse_unheld("A CPDAG")
        if not self.is_dag:
            raise InputError("Only a DAG has a CPDAG. Direct every edge, and remove any cycle.")
        return cpdag_of(self._parents()).named(self.nodes)

    def parents(self, node: Any) -> tuple[str, ...]:
        """The nodes with an arrow into this one."""
        from sepset.graph.separation import parents

        return parents(self, node)

    def children(self, node: Any) -> tuple[str, ...]:
        """The nodes that this one has an arrow into."""
        from sepset.graph.separation import children

        return children(self, node)

    def ancestors(self, node: Any) -> tuple[str, ...]:
        """The nodes from which arrows lead to this one."""
        from sepset.graph.separation import ancestors

        return ancestors(self, node)

    def descendants(self, node: Any) -> tuple[str, ...]:
        """The nodes to which arrows lead from this one."""
        from sepset.graph.separation import descendants

        return descendants(self, node)

    def d_separated(self, a: Any, b: Any, given: Any = ()) -> bool:
        """Whether the graph says that `a` and `b` are independent, given those nodes."""
        from sepset.graph.separation import d_separated

        return d_separated(self, a, b, given)

    def adjustment_set(self, cause: Any, outcome: Any) -> tuple[str, ...]:
        """What to adjust for, to estimate the effect of `cause` on `outcome`."""
        from sepset.graph.adjustment import adjustment_set

        return adjustment_set(self, cause, outcome)

    def save(self, path: FilePath) -> None:
        """Write by extension: .json, .csv, .dot, .gv, .graphml, .gml, .dagitty, .tetrad or .txt."""
        from sepset.graph.formats import render_graph

        write_atomically(path, render_graph(self, PurePath(path).suffix))

    def to_networkx(self) -> "networkx.DiGraph":
        """Each edge has a `type`, "directed" or "undirected"; an undirected one is there both ways round.

        A graph with lags gives a `MultiDiGraph`, whose edges also have a `lag`.
        """
        from sepset.graph.convert import to_networkx

        return to_networkx(self)

    def to_adjacency(self, convention: str) -> "pandas.DataFrame":
        """A labelled matrix, as "bnlearn", "pcalg" or "causal-learn" would write it. They all differ."""
        from sepset.graph.matrices import to_adjacency

        return to_adjacency(self, convention)

    @staticmethod
    def from_adjacency(
        matrix: Any, convention: str, *, nodes: Iterable[Any] | None = None, pag: bool = False
    ) -> "Graph":
        """The reverse of `to_adjacency`, from a frame or an array. pcalg's `amat.pag` needs `pag=True`."""
        from sepset.graph.matrices import from_adjacency

        return from_adjacency(matrix, convention, nodes, pag)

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
        from sepset.view.outputs import notebook_svg

        return notebook_svg(self)

    def _to_dict(self) -> dict[str, Any]:
        """The constructor's arguments, ready for JSON. Only a PAG or a graph with lags has the later ones."""
        parts: dict[str, Iterable[Iterable[Any]]] = {"directed": self.directed, "undirected": self.undirected}
        if self.is_pag:
            parts["edges"] = self.edges
        if self.lagged:
            parts["lagged"] = self.lagged
        saved: dict[str, Any] = {
            "nodes": list(self.nodes),
            **{key: list(map(list, part)) for key, part in parts.items()},
        }
        if self.latent:
            saved["latent"] = list(self.latent)
        return {**saved, "pag": True} if self.is_pag else saved

    @classmethod
    def _from_dict(cls, saved: Mapping[str, Any]) -> "Graph":
        keys = ("directed", "undirected", "edges", "lagged", "pag", "latent")
        return cls(saved["nodes"], **{key: saved[key] for key in keys if key in saved})

    def _refuse_unheld(self, holder: str, *, pag: bool = False, lags: bool = False) -> None:
        """The keywords say what the holder does take."""
        if self.is_pag and not pag:
            raise InputError(
                f"{holder} cannot hold a PAG, whose edges allow for hidden causes. "
                "Use the graph's `edges`, or to_adjacency('pcalg') or to_adjacency('causal-learn')."
            )
        if self.lagged and not lags:
            raise InputError(f"{holder} cannot hold lags. Use the graph's `lagged`, or to_networkx().")

    def _parents(self) -> list[set[int]]:
        parents: list[set[int]] = [set() for _ in self.nodes]
        for cause, effect in self.directed:
            parents[self._index[effect]].add(self._index[cause])
        return parents

    @cached_property
    def _key(self) -> tuple[frozenset[Any], ...]:
        ends = (frozenset(zip((a, b), MARKS[kind])) for a, b, kind in self.edges)
        return frozenset(self.nodes), frozenset(ends), frozenset(self.lagged)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        sizes = [f"{len(self.nodes)} nodes", f"{len(self.directed)} directed"]
        others = len(self.edges) - len(self.directed)
        sizes.append(f"{others} other edges, a PAG" if self.is_pag else f"{others} undirected")
        if self.lagged:
            sizes.append(f"{len(self.lagged)} lagged")
        return f"<Graph: {', '.join(sizes)}>"

    def __str__(self) -> str:
        lines = [written(*edge) for edge in self.edges] + [written(a, b, "->", n) for a, b, n in self.lagged]
        return "\n".join(lines) or "(no edges)"


def written(a: str, b: str, kind: str, lag: int = 0) -> str:
    """An edge as the terminal shows it."""
    return printable(f"{a} {kind} {b} (lag {lag})" if lag else f"{a} {kind} {b}")


def selection_bias(a: str, b: str, symbol: str) -> str:
    return (
        f"In a PAG, the edge {a!r} {symbol} {b!r} means selection bias, which sepset assumes away. "
        "Remove it, or give it a circle at each end if only its direction is unknown."
    )


def _triple(entry: Any, example: str) -> tuple[Any, Any, Any]:
    try:
        a, b, last = [] if isinstance(entry, str) else entry
    except (TypeError, ValueError):
        raise InputError(f"{entry!r} does not have three parts. Write it as {example}.") from None
    return a, b, last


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
