"""Which variables separate which, by name."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.graph.extension import extension_of
from sepset.graph.named import NamedGraph
from sepset.graph.walk import Links, flipped, links


class Member:
    """One graph of a class: a DAG, or for a PAG a MAG. All have the same separations, so any one answers."""

    def __init__(self, graph: NamedGraph) -> None:
        self._graph, self._core = graph, graph._core
        self.notices: list[Notice] = []
        if lines := self._core.lines():
            extension = extension_of(self._core)
            if len(extension.arrows) < len(lines):
                raise InputError("The graph has a cycle as well as undecided edges. Remove the cycle.")
            self._core = self._core.copy()
            for arrow in extension.arrows:
                self._core.direct(*arrow)
            if added := graph._names(extension.colliders):
                finding = (
                    "No DAG has exactly this graph's colliders, so the answer is for one that adds a "
                    f"collider at {quoted(added, 8)}."
                )
                self.notices.append(Notice("added-collider", finding, columns=added))

    @cached_property
    def parents(self) -> Links:
        return links(flipped(self._graph._named(self._core.arrows())))

    @cached_property
    def spouses(self) -> Links:
        """The nodes with which each shares a hidden cause."""
        shared = [(a, b) for a, b, kind in self._graph.edges if kind == "<->"]
        return links([*shared, *flipped(shared)])

    def connects(self, a: str, b: str, given: Collection[str]) -> bool:
        """Whether an open path joins the two. Names in `given` that are not nodes change nothing."""
        index = self._graph._index
        return index[b] in self._core.connected(index[a], positions(self._graph, given))

    def leaves_open(self, cause: str, outcome: str, given: Collection[str]) -> bool:
        """Whether some path that is not causal stays open."""
        index = self._graph._index
        return self._core.leaves_open(index[cause], index[outcome], positions(self._graph, given))


def positions(graph: NamedGraph, names: Iterable[str]) -> set[int]:
    """Of those names that are nodes."""
    return {graph._index[name] for name in names if name in graph._index}


def in_order(graph: NamedGraph, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=graph._index.__getitem__))


def known_node(graph: NamedGraph, name: Any) -> str:
    if str(name) not in graph._index:
        raise unknown("variable", name, graph.nodes)
    return str(name)


def listed_names(names: Any) -> list[str]:
    """One name or several."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names if several else [names]))


def refuse_lags(graph: NamedGraph, what: str, timed: bool = False) -> None:
    if graph.lagged or timed:
        raise InputError(
            f"{what} over time is not supported yet. A result's strengths() gives each arc's size."
        )
