"""A graph's names and edges: what files hold, and what the algorithms are given."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from sepset._errors import InputError, quoted, unknown, whole_number
from sepset.graph.core import Core
from sepset.graph.marks import MARKS, Arc, Edge, Pair, name_pair, selection_bias, written
from sepset.graph.pdag import Pdag
from sepset.graph.walk import find_cycle


class NamedGraph:
    """The immutable record under the public `Graph`, which describes it."""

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
        pairs: dict[str, list[Any]] = {kind: [] for kind in MARKS}
        pairs["->"], pairs["--"] = list(directed), list(undirected)
        for a, b, kind in (_triple(edge, "('a', 'b', '->')") for edge in edges):
            if not isinstance(kind, str) or kind not in MARKS:
                raise unknown("kind of edge", kind, MARKS)
            pairs[kind].append((a, b))
        self.edges: tuple[Edge, ...] = self._sorted_edges(pairs)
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
        self.latent: tuple[str, ...] = self._names(unmeasured)

    def _sorted_edges(self, pairs: Mapping[str, list[Any]]) -> tuple[Edge, ...]:
        """From the pairs of each kind. An edge that is listed twice counts once."""
        listed: dict[tuple[int, int], Edge] = {}
        for kind, (near, far) in MARKS.items():
            ends = set(map(self._positions, pairs[kind]))
            if near == far:
                ends = {(min(pair), max(pair)) for pair in ends}
            for a, b in sorted(ends):
                if (b, a) in listed or (a, b) in listed:
                    raise InputError(
                        f"{self.nodes[a]!r} and {self.nodes[b]!r} are joined twice. Keep one edge."
                    )
                listed[a, b] = self.nodes[a], self.nodes[b], kind
        return tuple(listed.values())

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

    def _to_dict(self) -> dict[str, Any]:
        """The constructor's arguments, ready for JSON. Only a PAG or a graph with lags has the later ones."""
        parts: dict[str, Iterable[Iterable[Any]]] = {"directed": self.directed, "undirected": self.undirected}
        if self.is_pag:
            parts["edges"] = self.edges
        if self.lagged:
            parts["lagged"] = self.lagged
        saved: dict[str, Any] = {"nodes": list(self.nodes)}
        for key, part in parts.items():
            saved[key] = list(map(list, part))
        if self.latent:
            saved["latent"] = list(self.latent)
        if self.is_pag:
            saved["pag"] = True
        return saved

    @classmethod
    def _from_dict(cls, saved: Mapping[str, Any]) -> Self:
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

    @classmethod
    def _of(cls, other: "NamedGraph") -> Self:
        """The same graph as one of this class. Nothing in a graph changes, so the two share it all."""
        graph = cls.__new__(cls)
        vars(graph).update(vars(other))
        return graph

    def _redirected(self, pdag: Pdag) -> Self:
        """A graph with these nodes, and the edges of one by index."""
        arrows, lines = self._named(pdag.arrows()), self._named(pdag.lines())
        return type(self)(self.nodes, arrows, lines, latent=self.latent)

    def _named(self, pairs: Iterable[tuple[int, int]]) -> list[Pair]:
        return [(self.nodes[a], self.nodes[b]) for a, b in pairs]

    def _names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.nodes[v] for v in sorted(positions))

    @cached_property
    def _core(self) -> Core:
        """The edges by index. It is shared, so change only a copy."""
        return Core(len(self.nodes), [(self._index[a], self._index[b], kind) for a, b, kind in self.edges])

    def _parents(self) -> list[set[int]]:
        return [self._core.causes(v) for v in range(len(self.nodes))]

    @cached_property
    def _key(self) -> tuple[frozenset[Any], ...]:
        ends = (frozenset(zip((a, b), MARKS[kind])) for a, b, kind in self.edges)
        return frozenset(self.nodes), frozenset(ends), frozenset(self.lagged)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamedGraph) and self._key == other._key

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


def _triple(entry: Any, example: str) -> tuple[Any, Any, Any]:
    try:
        a, b, last = [] if isinstance(entry, str) else entry
    except (TypeError, ValueError):
        raise InputError(f"{entry!r} does not have three parts. Write it as {example}.") from None
    return a, b, last
