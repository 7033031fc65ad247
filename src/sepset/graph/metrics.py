"""How far a found graph is from the true one, or one run from another."""

import math
import os
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sepset._errors import InputError, printable, quoted
from sepset.graph.equivalence import cpdag_of
from sepset.graph.graph import ARROWHEAD, MARKS, Graph, Pair, find_cycle, written
from sepset.graph.network import Network
from sepset.graph.pag import pag_of_dag
from sepset.graph.reading import read_with_origin

MOST_LISTED = 40  # differences of each sort that are printed
_REVERSED = {"->": "<-", "o->": "<-o"}


class Difference(NamedTuple):
    """`found` and `true` are the edge from the pair's first name to its second, or None if there is none."""

    pair: Pair
    lag: int
    found: str | None  # a kind of edge
    true: str | None  # also "<-" or "<-o", against the found edge


class _Link(NamedTuple):
    a: str
    b: str
    kind: str
    lag: int

    def ends(self) -> set[tuple[str, str, int, str]]:
        """Each end as (the other node, its node, the lag towards it, its mark)."""
        at_a, at_b = MARKS[self.kind]
        return {(self.b, self.a, -self.lag, at_a), (self.a, self.b, self.lag, at_b)}


@dataclass(frozen=True)
class Comparison:
    """`shd`, the structural Hamming distance, is `missing + extra + wrongly_directed`.

    An edge is a joined pair, whatever its direction, or a lagged arc. An arrow is right if the true graph
    has its arrowhead. A share of nothing, such as the precision of an empty graph, is NaN.
    Between two runs, `found` stands for the first and `true` for the second, though neither is the truth.
    """

    shd: int
    missing: int
    extra: int
    wrongly_directed: int  # joined in both, with other marks
    edge_precision: float
    edge_recall: float
    arrow_precision: float
    arrow_recall: float
    notes: tuple[str, ...]  # whatever was assumed in order to compare
    wrong_marks: int = 0  # ends of edges that differ; a missing or an extra edge has two
    differences: tuple[Difference, ...] = ()  # one for each step of the distance
    of_runs: bool = False  # whether the second graph is a search's result

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON: NaN becomes None."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["notes"] = list(self.notes)
        values["differences"] = [{**one._asdict(), "pair": list(one.pair)} for one in self.differences]
        return {name: None if _is_nan(value) else value for name, value in values.items()}

    def __str__(self) -> str:
        lines = [self._change()] if self.of_runs else self._scores()
        return "\n".join([*lines, *self._listing(), *(f"Note: {printable(note)}" for note in self.notes)])

    def _change(self) -> str:
        return (
            f"Structural Hamming distance: {self.shd} ({self.extra} only in the first, "
            f"{self.missing} only in the second, {self.wrongly_directed} directed differently)"
        )

    def _scores(self) -> list[str]:
        def row(label: str, *shares: float) -> str:
            return f"{label:<7}" + "".join(f"{'-' if _is_nan(s) else format(s, '.3f'):>10}" for s in shares)

        return [
            f"Structural Hamming distance: {self.shd} "
            f"({self.missing} missing, {self.extra} extra, {self.wrongly_directed} wrongly directed)",
            f"{'':<7}{'precision':>10}{'recall':>10}",
            row("edges", self.edge_precision, self.edge_recall),
            row("arrows", self.arrow_precision, self.arrow_recall),
        ]

    def _listing(self) -> list[str]:
        first, second = _roles(self.of_runs)
        sorts: dict[str, list[str]] = {
            f"Only in the {second} graph": [],
            f"Only in the {first} graph": [],
            "Changed": [],
        }
        missing, extra, changed = sorts.values()
        for (a, b), lag, found, true in self.differences:
            if found and true:
                changed.append(f"{written(a, b, found)}   ({second} graph: {written(a, b, true)})")
            else:
                (extra if found else missing).append(written(a, b, str(found or true), lag))
        lines = []
        for heading, edges in sorts.items():
            if len(edges) > MOST_LISTED:
                edges[MOST_LISTED:] = [f"and {len(edges) - MOST_LISTED:,} more; see `differences` or --json"]
            if edges:
                lines += [f"{heading}:", *(f"  {edge}" for edge in edges)]
        return lines


def compare(found: Any, true: Any, *, as_given: bool = False) -> Comparison:
    """Compare two graphs, each a `Graph`, a result, a network or the path of a graph file.

    Data cannot tell equivalent DAGs apart, so a DAG is replaced by its CPDAG, or beside a PAG by its own
    PAG, unless `as_given`. A search's result, saved or not, is taken as it is, even if every edge is an
    arrow: pass it rather than its `.graph`. If `true` is a result too, the text says what changed, and
    scores neither.
    """
    (first, first_is_result), (second, second_is_result) = _graph(found, "first"), _graph(true, "second")
    roles = _roles(second_is_result)
    notes: list[str] = []
    found_graph = _comparable(first, as_given or first_is_result, second, roles[0], notes)
    true_graph = _comparable(second, as_given or second_is_result, first, roles[1], notes)
    notes += _match_names(found_graph, true_graph, roles)
    found_links, true_links = _links(found_graph), _links(true_graph)
    differences = [
        difference
        for key in found_links | true_links
        if (difference := _difference(found_links.get(key), true_links.get(key)))
    ]
    shared = len(found_links.keys() & true_links.keys())
    missing, extra = len(true_links) - shared, len(found_links) - shared
    found_ends, true_ends = (
        {end for link in links.values() for end in link.ends()} for links in (found_links, true_links)
    )
    found_heads, true_heads = (
        {end for end in ends if end[-1] == ARROWHEAD} for ends in (found_ends, true_ends)
    )
    return Comparison(
        shd=len(differences),
        missing=missing,
        extra=extra,
        wrongly_directed=len(differences) - missing - extra,
        edge_precision=_share(shared, len(found_links)),
        edge_recall=_share(shared, len(true_links)),
        arrow_precision=_share(len(found_heads & true_heads), len(found_heads)),
        arrow_recall=_share(len(found_heads & true_heads), len(true_heads)),
        notes=tuple(notes),
        wrong_marks=len(found_ends - true_ends) + 2 * missing,
        differences=tuple(differences),
        of_runs=second_is_result,
    )


def _roles(of_runs: bool) -> tuple[str, str]:
    return ("first", "second") if of_runs else ("found", "true")


def _graph(source: Any, role: str) -> tuple[Graph, bool]:
    """The graph, and whether it is a search's result."""
    if isinstance(source, str | os.PathLike):
        return read_with_origin(source)
    if isinstance(source, Graph):
        return source, False
    if isinstance(getattr(source, "graph", None), Graph):
        return source.graph, not isinstance(source, Network)
    raise InputError(
        f"The {role} graph must be a sepset.Graph, a result of discover or a path, "
        f"not a {type(source).__name__}."
    )


def _comparable(graph: Graph, as_given: bool, other: Graph, role: str, notes: list[str]) -> Graph:
    if cycle := find_cycle(graph.directed):
        notes.append(f"The {role} graph has a cycle ({' -> '.join(cycle)}), so it is compared as it stands.")
    if other.is_pag and graph.undirected:
        notes.append(f"The {role} graph is no PAG, so its undirected edges are compared as o-o.")
        circles = [(a, b, "o-o") for a, b in graph.undirected]
        return Graph(graph.nodes, graph.directed, edges=circles, lagged=graph.lagged)
    if as_given or cycle or graph.is_pag or graph.undirected:
        return graph
    if other.is_pag and graph.is_dag:
        # If each lacks some of the other's names, they are named differently, and that is refused next.
        hidden = [name for name in graph.nodes if name not in other._index]
        hidden = hidden if graph._index.keys() >= other._index.keys() else []
        hiding = f", with {quoted(hidden, 8)} hidden" if hidden else ""
        notes.append(f"The {role} graph is a DAG, so its PAG is compared{hiding}.")
        return pag_of_dag(graph, hidden)
    cpdag = _class_over_time(graph) if graph.lagged else graph.cpdag()
    if cpdag.undirected:
        notes.append(
            f"The {role} graph is a DAG, so its CPDAG is compared, which leaves "
            f"{len(cpdag.undirected):,} of its {len(graph.directed):,} edges undirected."
        )
    return cpdag


def _class_over_time(graph: Graph) -> Graph:
    """The CPDAG of the same-time arrows, among which causes in the past make colliders too."""
    size, parents = len(graph.nodes), graph._parents()
    # Two unjoined parents of every past node make each arrow out of it compelled, as time does.
    parents += [set(), set()]
    past: dict[tuple[str, int], int] = {}
    for cause, effect, lag in graph.lagged:
        parents[graph._index[effect]].add(past.setdefault((cause, lag), len(parents) + len(past)))
    cpdag = cpdag_of(parents + [{size, size + 1} for _ in past])
    arrows, lines = (
        [(graph.nodes[a], graph.nodes[b]) for a, b in pairs if a < size]
        for pairs in (cpdag.arrows(), cpdag.lines())
    )
    return Graph(graph.nodes, arrows, lines, lagged=graph.lagged)


def _match_names(found: Graph, true: Graph, roles: tuple[str, str]) -> list[str]:
    """One graph may lack some of the other's nodes. If each lacks some, they are named differently."""
    only_found, only_true = (sorted(set(a.nodes) - set(b.nodes)) for a, b in ((found, true), (true, found)))
    if only_found and only_true:
        raise InputError(
            f"The graphs' names do not match: only the {roles[0]} graph has {quoted(only_found, 5)}, and "
            f"only the {roles[1]} graph has {quoted(only_true, 5)}. Give both the same names."
        )
    return [
        f"Absent from the {role} graph, and counted there as having no edges: {quoted(names, 8)}."
        for role, names in zip(roles, (only_true, only_found))
        if names
    ]


def _links(graph: Graph) -> dict[object, _Link]:
    """By what makes two of them the same edge."""
    links: dict[object, _Link] = {frozenset((a, b)): _Link(a, b, kind, 0) for a, b, kind in graph.edges}
    return links | {(a, b, lag): _Link(a, b, "->", lag) for a, b, lag in graph.lagged}


def _difference(found: _Link | None, true: _Link | None) -> Difference | None:
    if found and true:
        kind = true.kind if true.a == found.a else _REVERSED.get(true.kind, true.kind)
        return None if kind == found.kind else Difference(found[:2], found.lag, found.kind, kind)
    only = found or true
    return only and Difference(only[:2], only.lag, found and found.kind, true and true.kind)


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)
