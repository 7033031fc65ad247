"""Graphs with hidden causes, and their maximal ancestral graphs (Richardson and Spirtes 2002)."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from sepset.graph.equivalence import Parents, topological_order
from sepset.graph.marks import ARROWHEAD, TAIL
from sepset.graph.walk import walk

Marks = list[dict[int, str]]  # marks[a][b] is the mark at b's end of the edge between a and b


class LinkedDag:
    """Acyclic arrows, and links that each stand for a hidden cause of two variables. A pair may have both."""

    def __init__(self, parents: Parents, links: Sequence[set[int]] = ()) -> None:
        self.parents, self.links = parents, list(links) or [set() for _ in parents]

    @classmethod
    def hiding(cls, parents: Parents, seen: Sequence[int]) -> "LinkedDag":
        """What a DAG says of the `seen` variables alone, which are numbered afresh."""
        number = {v: i for i, v in enumerate(seen)}
        sources: dict[int, set[int]] = {}  # the ancestors that reach a variable through hidden ones only
        for v in topological_order(parents):
            sources[v] = parents[v].union(*(sources[p] for p in parents[v] if p not in number))
        driven: dict[int, set[int]] = {}
        for v in seen:
            for source in sources[v] - number.keys():
                driven.setdefault(source, set()).add(number[v])
        links = [set().union(*(driven.get(p, ()) for p in sources[v])) - {number[v]} for v in seen]
        return cls([{number[p] for p in sources[v] if p in number} for v in seen], links)

    def link(self, a: int, b: int) -> None:
        self.links[a].add(b)
        self.links[b].add(a)

    @cached_property
    def order(self) -> list[int]:
        return topological_order(self.parents)

    @cached_property
    def ancestry(self) -> list[int]:
        """For each variable, a bit mask of itself and its ancestors."""
        masks = [1 << v for v in range(len(self.parents))]
        for v in self.order:
            for parent in self.parents[v]:
                masks[v] |= masks[parent]
        return masks

    def district(self, v: int, among: int = -1) -> list[int]:
        """The variables that links connect to v, passing only through the mask `among`."""
        return list(walk([v], lambda member: [u for u in self.links[member] if among >> u & 1]))

    def blanket(self, v: int, among: int) -> set[int]:
        """What separates v from all else `among`: a mask closed under ancestors, with no child of v."""
        members = self.district(v, among)
        return set(members).union(*(self.parents[u] for u in members)) - {v}

    def close_pairs(self) -> Iterator[tuple[int, int, set[int]]]:
        """(a, b, blanket) for each a in b's blanket among the variables before it. All others are apart.

        The blanket given is b's among the pair's ancestors: if it does not hold a, it separates the two.
        """
        for b, near in enumerate(self.earlier_blankets):
            for a in sorted(near):
                yield a, b, self.blanket(b, self.ancestry[a] | self.ancestry[b]) if self.links[b] else near

    @cached_property
    def earlier_blankets(self) -> Parents:
        """What separates each variable from all others before it in `order`. Without links, its parents."""
        blankets, earlier = list(self.parents), 0
        for v in self.order:
            blankets[v] = self.blanket(v, earlier)
            earlier |= 1 << v
        return blankets

    def wrongly_caused(self, allows: Callable[[int, int], bool]) -> Iterator[int]:
        """The variables that links join, in the MAG, to an ancestor that may not cause them."""
        for b, linked in enumerate(self.links):
            if linked and not all(allows(a, b) for a in self.blanket(b, self.ancestry[b])):
                yield b

    def mag(self) -> Marks:
        """A pair is joined unless some set separates it. An end is a tail if it is the other's ancestor."""
        marks: Marks = [{} for _ in self.parents]
        for a, b, blanket in self.close_pairs():
            if a in blanket:
                marks[a][b], marks[b][a] = ARROWHEAD, TAIL if self.ancestry[b] >> a & 1 else ARROWHEAD
        return marks
