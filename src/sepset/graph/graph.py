"""The named, immutable graph that users hold."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError
from sepset._files import FilePath, write_atomically
from sepset._notice import emit
from sepset.graph.adjustment import adjustment_set
from sepset.graph.equivalence import cpdag_of
from sepset.graph.marks import ARROWHEAD, CIRCLE, MARKS, TAIL, Arc, Edge, Pair, written
from sepset.graph.named import NamedGraph
from sepset.graph.separation import Member, known_node, listed_names, refuse_lags
from sepset.graph.walk import Links, find_cycle, flipped, links, reach

if TYPE_CHECKING:
    import networkx
    import pandas

__all__ = ["ARROWHEAD", "CIRCLE", "MARKS", "TAIL", "Arc", "Edge", "Graph", "Pair", "find_cycle", "written"]


class Graph(NamedGraph):
    """Named nodes, and the edges that join them.

    A pair has at most one edge, and no edge is a loop. Graphs are equal when they have the same nodes,
    edges and lagged arcs. A directed cycle is allowed, since published reference graphs have them; no
    search returns one.

    Args:
        nodes: The names, each of which is made a string.
        directed: A (cause, effect) pair for each arrow.
        undirected: A pair for each edge whose direction is not known.
        edges: Further edges, each (a, b, kind). The kinds are "->", "--", "<->", "o->" and "o-o".
        lagged: A (cause, effect, lag) for each cause that acts over time, a node's own past included.
        pag: Whether the graph allows for hidden causes. A circle or a "<->" makes it so too.
        latent: The nodes that are not measured, and so cannot be adjusted for.

    Attributes:
        nodes: The names, in the order given.
        edges: Every (a, b, kind), sorted by kind and then by the order of `nodes`.
        directed: The pairs of the "->" edges.
        undirected: The pairs of the "--" edges.
        lagged: The arcs that act over time. They are not among the `edges`.
        is_pag: Whether it is a PAG, which allows for hidden causes.
        latent: The nodes that are not measured.
    """

    def cpdag(self) -> "Graph":
        """This DAG's equivalence class: an arrow stays only where every equivalent DAG agrees."""
        self._refuse_unheld("A CPDAG")
        if not self.is_dag:
            raise InputError("Only a DAG has a CPDAG. Direct every edge, and remove any cycle.")
        return self._redirected(cpdag_of(self._parents()))

    def parents(self, node: Any) -> tuple[str, ...]:
        """The nodes with an arrow into this one."""
        return self._others(node, self._causes[known_node(self, node)])

    def children(self, node: Any) -> tuple[str, ...]:
        """The nodes that this one has an arrow into."""
        return self._others(node, self._effects[known_node(self, node)])

    def ancestors(self, node: Any) -> tuple[str, ...]:
        """The nodes from which arrows lead to this one."""
        return self._others(node, reach(self._causes, [known_node(self, node)]))

    def descendants(self, node: Any) -> tuple[str, ...]:
        """The nodes to which arrows lead from this one."""
        return self._others(node, reach(self._effects, [known_node(self, node)]))

    def d_separated(self, a: Any, b: Any, given: Any = ()) -> bool:
        """Whether the graph says that `a` and `b` are independent, given those nodes."""
        a, b = known_node(self, a), known_node(self, b)
        held = {known_node(self, name) for name in listed_names(given)}
        if a == b or not held.isdisjoint((a, b)):
            raise InputError("d_separated takes two different variables, and neither may be in `given`.")
        refuse_lags(self, "Separation")
        emit(self._member.notices)
        return not self._member.connects(a, b, held)

    def adjustment_set(self, cause: Any, outcome: Any) -> tuple[str, ...]:
        """What to adjust for, to estimate the effect of `cause` on `outcome`. No latent node is in it."""
        return adjustment_set(self, cause, outcome)

    def save(self, path: FilePath) -> None:
        """Write by extension: .json, .csv, .dot, .gv, .graphml, .gml, .dagitty, .tetrad or .txt."""
        from sepset.graph.formats.writing import render_graph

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

        return Graph._of(from_adjacency(matrix, convention, nodes, pag))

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

    def _others(self, node: Any, names: Iterable[str]) -> tuple[str, ...]:
        return self._names(self._index[name] for name in names if name != str(node))

    @cached_property
    def _arrows(self) -> list[Pair]:
        """At any lag. An undecided edge relates nothing."""
        return [*self.directed, *((cause, effect) for cause, effect, _ in self.lagged)]

    @cached_property
    def _effects(self) -> Links:
        return links(self._arrows)

    @cached_property
    def _causes(self) -> Links:
        return links(flipped(self._arrows))

    @cached_property
    def _member(self) -> Member:
        return Member(self)
