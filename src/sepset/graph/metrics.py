"""How far a found graph is from the true one."""

import math
import os
from dataclasses import asdict, dataclass
from typing import Any

from sepset._errors import InputError, printable, quoted
from sepset.graph.formats import read_with_origin
from sepset.graph.graph import Graph, Pair, find_cycle
from sepset.graph.network import Network


@dataclass(frozen=True)
class Comparison:
    """`shd`, the structural Hamming distance, is `missing + extra + wrongly_directed`.

    An edge is a joined pair, whatever its direction; an arrow is right if the true graph has the
    same one. A share of nothing, such as the precision of an empty graph, is NaN.
    """

    shd: int
    missing: int
    extra: int
    wrongly_directed: int  # reversed, or an arrow in one graph and undirected in the other
    edge_precision: float
    edge_recall: float
    arrow_precision: float
    arrow_recall: float
    notes: tuple[str, ...]  # whatever was assumed in order to compare

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON: NaN becomes None."""
        fields = {**asdict(self), "notes": list(self.notes)}
        return {name: None if _is_nan(value) else value for name, value in fields.items()}

    def __str__(self) -> str:
        def row(label: str, *shares: float) -> str:
            return f"{label:<7}" + "".join(f"{'-' if _is_nan(s) else format(s, '.3f'):>10}" for s in shares)

        lines = [
            f"Structural Hamming distance: {self.shd} "
            f"({self.missing} missing, {self.extra} extra, {self.wrongly_directed} wrongly directed)",
            f"{'':<7}{'precision':>10}{'recall':>10}",
            row("edges", self.edge_precision, self.edge_recall),
            row("arrows", self.arrow_precision, self.arrow_recall),
        ]
        return "\n".join(lines + [f"Note: {printable(note)}" for note in self.notes])


def compare(found: Any, true: Any) -> Comparison:
    """Compare two graphs, each a `Graph`, a result, a network or the path of a graph file.

    Data cannot tell equivalent DAGs apart, so a DAG is replaced by its CPDAG. A search's result,
    saved or not, is taken as it is, even if every edge is an arrow: pass it rather than its `.graph`.
    """
    notes: list[str] = []
    found_graph, true_graph = _comparable(found, "found", notes), _comparable(true, "true", notes)
    notes += _match_names(found_graph, true_graph)
    found_edges, true_edges = _edges(found_graph), _edges(true_graph)
    shared = found_edges.keys() & true_edges.keys()
    missing, extra = len(true_edges) - len(shared), len(found_edges) - len(shared)
    wrongly_directed = sum(found_edges[pair] != true_edges[pair] for pair in shared)
    right_arrows = len(set(found_graph.directed) & set(true_graph.directed))
    return Comparison(
        shd=missing + extra + wrongly_directed,
        missing=missing,
        extra=extra,
        wrongly_directed=wrongly_directed,
        edge_precision=_share(len(shared), len(found_edges)),
        edge_recall=_share(len(shared), len(true_edges)),
        arrow_precision=_share(right_arrows, len(found_graph.directed)),
        arrow_recall=_share(right_arrows, len(true_graph.directed)),
        notes=tuple(notes),
    )


def _comparable(source: Any, role: str, notes: list[str]) -> Graph:
    if isinstance(source, str | os.PathLike):
        graph, is_result = read_with_origin(source)
    elif isinstance(source, Graph):
        graph, is_result = source, False
    elif isinstance(getattr(source, "graph", None), Graph):
        graph, is_result = source.graph, not isinstance(source, Network)
    else:
        raise InputError(
            f"The {role} graph must be a sepset.Graph, a result of discover or a path, "
            f"not a {type(source).__name__}."
        )
    if cycle := find_cycle(graph.directed):
        notes.append(f"The {role} graph has a cycle ({' -> '.join(cycle)}), so it is compared as it stands.")
    if is_result or not graph.is_dag:
        return graph
    cpdag = graph.cpdag()
    if cpdag.undirected:
        notes.append(
            f"The {role} graph is a DAG, so its CPDAG is compared, which leaves "
            f"{len(cpdag.undirected):,} of its {len(graph.directed):,} edges undirected."
        )
    return cpdag


def _match_names(found: Graph, true: Graph) -> list[str]:
    """One graph may lack some of the other's nodes. If each lacks some, they are named differently."""
    only_found, only_true = (sorted(set(a.nodes) - set(b.nodes)) for a, b in ((found, true), (true, found)))
    if only_found and only_true:
        raise InputError(
            f"The graphs' names do not match: only the found graph has {quoted(only_found, 5)}, and only "
            f"the true graph has {quoted(only_true, 5)}. Give both the same names."
        )
    return [
        f"Absent from the {role} graph, and counted there as having no edges: {quoted(names, 8)}."
        for role, names in (("found", only_true), ("true", only_found))
        if names
    ]


def _edges(graph: Graph) -> dict[frozenset[str], Pair | None]:
    """Each joined pair, with its arrow if it has one."""
    return {frozenset((a, b)): (a, b) if kind == "->" else None for a, b, kind in graph.edges}


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)
