"""What is believed of the order of the columns."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from sepset.graph.graph import Graph, Pair
from sepset.graph.walk import Links, flipped, links, reach

Relation = Callable[[str, str], bool]


def _never(first: str, second: str) -> bool:
    return False


def _always(cause: str, effect: str) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Beliefs:
    """A user's graph is believed as it stands. Of a learnt one, only the `claimed` arrows are.

    Attributes:
        bases: Of each edge of a learnt graph, under both orders of its ends.
        resisted: The arrows that the data would draw, and that the knowledge turns round.
        fixed: Nodes that need no column, since the rows that are compared share their value.
        precedes: Whether the knowledge puts one column before another.
        allows: Whether the knowledge allows an arrow.
    """

    graph: Graph
    claimed: Graph | None = None
    bases: Mapping[Pair, str] = field(default_factory=dict)
    resisted: Collection[Pair] = ()
    exogenous: Collection[str] = ()
    fixed: Collection[str] = ()
    precedes: Relation = _never
    allows: Relation = _always

    @property
    def learnt(self) -> bool:
        return self.claimed is not None

    @cached_property
    def arrows(self) -> frozenset[Pair]:
        return frozenset((self.claimed or self.graph).directed)

    @cached_property
    def presumed(self) -> frozenset[Pair]:
        return frozenset(arrow for arrow in self.arrows if self.bases.get(arrow) == "presumed")

    @cached_property
    def parents(self) -> Links:
        return links(flipped(self.arrows))

    @cached_property
    def children(self) -> Links:
        return links(self.arrows)

    @cached_property
    def loose(self) -> Links:
        """Each column's neighbours by an edge whose direction is not believed."""
        pairs = [(a, b) for a, b, _ in self.graph.edges if self.arrows.isdisjoint([(a, b), (b, a)])]
        return links([*pairs, *flipped(pairs)])

    @cached_property
    def steps(self) -> Links:
        """Where each column may lead directly."""
        return links((a, b) for a in self.graph.nodes for b in self.children[a] | self.loose[a])

    def known_before(self, name: str) -> set[str]:
        return {v for v in self.graph.nodes if self.precedes(v, name)}

    def known_after(self, name: str) -> set[str]:
        return {v for v in self.graph.nodes if self.precedes(name, v)}

    def earlier(self, name: str) -> set[str]:
        """What is believed to come before a column. Knowledge outranks the arrows."""
        return reach(self.parents, {name, *self.known_before(name)}, self.known_after(name)) - {name}

    def later(self, name: str) -> set[str]:
        return reach(self.children, {name, *self.known_after(name)}, self.earlier(name)) - {name}

    def without(self, arrows: Collection[Pair]) -> Self:
        """With these arrows left undecided."""
        kept = self.arrows.difference(arrows)
        lines = [(a, b) for a, b, _ in self.graph.edges if kept.isdisjoint([(a, b), (b, a)])]
        return replace(self, claimed=Graph(self.graph.nodes, sorted(kept), lines))

    def assuming(self, order: Relation) -> Self:
        """As if the user had also known this order. It turns any arrow that goes against it."""
        arrows, lines, bases = [], [], dict(self.bases)
        for a, b, _ in self.graph.edges:
            if order(a, b) or order(b, a):
                arrows.append((a, b) if order(a, b) else (b, a))
                bases[a, b] = bases[b, a] = "known"
            elif self.arrows.isdisjoint([(a, b), (b, a)]):
                lines.append((a, b))
            else:
                arrows.append((a, b) if (a, b) in self.arrows else (b, a))

        def precedes(a: str, b: str) -> bool:
            return order(a, b) or (self.precedes(a, b) and not order(b, a))

        return replace(self, claimed=Graph(self.graph.nodes, arrows, lines), bases=bases, precedes=precedes)
