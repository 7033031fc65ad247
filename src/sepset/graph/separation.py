"""What a graph says with no data: who leads to whom, and which variables separate which."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, TypeVar

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice, emit
from sepset.graph.convert import _choose_arrows
from sepset.graph.graph import Graph, Pair

Node = TypeVar("Node", bound=Hashable)
Links = defaultdict[str, set[str]]


def parents(graph: Graph, node: Any) -> tuple[str, ...]:
    return _related(graph, node, backwards=True, far=False)


def children(graph: Graph, node: Any) -> tuple[str, ...]:
    return _related(graph, node, backwards=False, far=False)


def ancestors(graph: Graph, node: Any) -> tuple[str, ...]:
    return _related(graph, node, backwards=True, far=True)


def descendants(graph: Graph, node: Any) -> tuple[str, ...]:
    return _related(graph, node, backwards=False, far=True)


def _related(graph: Graph, node: Any, backwards: bool, far: bool) -> tuple[str, ...]:
    """Along arrows, at any lag. An undecided edge relates nothing."""
    node = known_node(graph, node)
    arrows = [*graph.directed, *((cause, effect) for cause, effect, _ in graph.lagged)]
    onward = links(flipped(arrows) if backwards else arrows)
    return in_order(graph, (reach(onward, [node]) if far else onward[node]) - {node})


def d_separated(graph: Graph, a: Any, b: Any, given: Any = ()) -> bool:
    """Every graph of a class has the same separations, so any one of them answers."""
    a, b = known_node(graph, a), known_node(graph, b)
    held = {known_node(graph, name) for name in listed_names(given)}
    if a == b or not held.isdisjoint((a, b)):
        raise InputError("d_separated takes two different variables, and neither may be in `given`.")
    refuse_lags(graph, "Separation")
    member = Member(graph)
    if member.misfits:
        finding = (
            "No DAG has exactly this graph's colliders, so the answer is for one that adds a collider "
            f"at {quoted(member.misfits, 8)}."
        )
        emit([Notice("added-collider", finding, columns=member.misfits)])
    return not member.connects(a, b, held)


class Member:
    """One graph of the class: a DAG, or for a PAG a MAG, whose `spouses` share a hidden cause."""

    def __init__(self, graph: Graph) -> None:
        arrows = [(a, b) for a, b, kind in graph.edges if kind in ("->", "o->")]
        lines = [(a, b) for a, b, kind in graph.edges if kind in ("--", "o-o")]
        chosen, self.misfits = _choose_arrows(Graph(graph.nodes, arrows, lines)) if lines else ([], [])
        if len(chosen) < len(lines):
            raise InputError("The graph has a cycle as well as undecided edges. Remove the cycle.")
        self.children, self.parents = links([*arrows, *chosen]), links(flipped([*arrows, *chosen]))
        shared = [(a, b) for a, b, kind in graph.edges if kind == "<->"]
        self.spouses = links([*shared, *flipped(shared)])

    def connects(self, a: str, b: str, given: Collection[str], cut: Collection[str] = ()) -> bool:
        """Bayes-ball (Shachter 1998), without the arrows from a to those in `cut`."""
        seen = {(a, False), (a, True)}  # a node, and whether it was entered through an arrowhead
        waiting = [(a, False)]
        while waiting:
            node, entered = waiting.pop()
            if node == b:
                return True
            steps = set()
            if node not in given:
                steps |= {(v, True) for v in self.children[node] if node != a or v not in cut}
            if (node in given) == entered:
                steps |= {(v, False) for v in self.parents[node]} | {(v, True) for v in self.spouses[node]}
            waiting += steps - seen
            seen |= steps
        return False

    def leaves_open(self, cause: str, outcome: str, given: Collection[str]) -> bool:
        """Whether some path that is not causal stays open (van der Zander and others 2014)."""
        return self.connects(cause, outcome, given, cut=reach(self.parents, [outcome], avoid=[cause]))


def links(pairs: Iterable[Pair]) -> Links:
    onward: Links = defaultdict(set)
    for a, b in pairs:
        onward[a].add(b)
    return onward


def flipped(pairs: Iterable[Pair]) -> list[Pair]:
    return [(b, a) for a, b in pairs]


def reach(onward: Mapping[Node, set[Node]], starts: Iterable[Node], avoid: Iterable[Node] = ()) -> set[Node]:
    """The starts, and all that links lead to from them."""
    seen, avoid = set(starts), set(avoid)
    waiting = list(seen)
    while waiting:
        fresh = onward[waiting.pop()] - seen - avoid
        seen |= fresh
        waiting += fresh
    return seen


def in_order(graph: Graph, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=graph._index.__getitem__))


def known_node(graph: Graph, name: Any) -> str:
    if str(name) not in graph._index:
        raise unknown("variable", name, graph.nodes)
    return str(name)


def listed_names(names: Any) -> list[str]:
    """One name or several."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names if several else [names]))


def refuse_lags(graph: Graph, what: str, timed: bool = False) -> None:
    if graph.lagged or timed:
        raise InputError(
            f"{what} over time is not supported yet. A result's strengths() gives each arc's size."
        )
