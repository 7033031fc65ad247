"""The one graph by index, on which every question is answered."""

from collections.abc import Collection, Iterator

from sepset.graph.pdag import Pdag
from sepset.graph.walk import reach, walk

Entry = tuple[int, bool]  # a node, and whether the walk entered it through an arrowhead


class Core(Pdag):
    """A `Pdag` that also holds a PAG's edges.

    a <-> b makes the two `spouses`. a o-o b is undirected, and a o-> b is an arrow that is `circled`.
    """

    def __init__(self, size: int, edges: Collection[tuple[int, int, str]]) -> None:
        super().__init__(size, ((a, b) for a, b, _ in edges))
        self.spouses: list[set[int]] = [set() for _ in range(size)]
        self.circled = {(a, b) for a, b, kind in edges if kind == "o->"}
        for a, b, kind in edges:
            if kind in ("->", "o->"):
                self.direct(a, b)
            elif kind == "<->":
                for node, other in ((a, b), (b, a)):
                    self.undirected[node].remove(other)
                    self.spouses[node].add(other)

    def causes(self, node: int) -> set[int]:
        """The parents whose arrows have a tail."""
        return {parent for parent in self.parents[node] if (parent, node) not in self.circled}

    def connected(self, start: int, given: Collection[int], cut: Collection[int] = ()) -> Iterator[int]:
        """The nodes that an open path joins to `start`, without the arrows from it to those in `cut`.

        This is d-separation, or m-separation where there are spouses, as Bayes-ball (Shachter 1998).
        Every edge must have been directed.
        """

        def steps(entry: Entry) -> Iterator[Entry]:
            node, by_arrowhead = entry
            if node not in given:  # leave by a tail
                children = self.children[node].difference(cut) if node == start else self.children[node]
                yield from ((child, True) for child in children)
            if (node in given) == by_arrowhead:  # leave by an arrowhead: a collider is open only if given
                yield from ((parent, False) for parent in self.parents[node])
                yield from ((spouse, True) for spouse in self.spouses[node])

        return (node for node, _ in walk([(start, False)], steps))

    def leaves_open(self, cause: int, outcome: int, given: Collection[int]) -> bool:
        """Whether some path that is not causal stays open (van der Zander and others 2014)."""
        return outcome in self.connected(cause, given, cut=reach(self.parents, [outcome], avoid=[cause]))

    def is_visible(self, cause: int, effect: int) -> bool:
        """Whether some other node of a PAG shows that no hidden cause lies beside this arrow (Zhang 2008)."""
        causes = self.causes(effect)
        colliders = walk([cause], lambda node: self.spouses[node] & causes)
        near = self.adjacent[effect] | {effect}
        return any((self.parents[node] | self.spouses[node]) - near for node in colliders)
