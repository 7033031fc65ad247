"""A partially directed graph over indices: the working form of every search."""

import copy
from collections.abc import Iterable, Sequence
from typing import Self


class Pdag:
    """Each edge is in `adjacent` at both ends, and in `undirected` or in `parents` and `children`."""

    def __init__(self, size: int, edges: Iterable[Sequence[int]]) -> None:
        self.adjacent: list[set[int]] = [set() for _ in range(size)]
        for a, b in edges:
            self.adjacent[a].add(b)
            self.adjacent[b].add(a)
        self.undirected = [set(neighbors) for neighbors in self.adjacent]
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.children: list[set[int]] = [set() for _ in range(size)]

    def direct(self, a: int, b: int) -> None:
        """Turn a - b into a -> b."""
        self.undirected[a].remove(b)
        self.undirected[b].remove(a)
        self.children[a].add(b)
        self.parents[b].add(a)

    def remove(self, a: int, b: int) -> None:
        """Delete a - b."""
        for ends in (self.adjacent, self.undirected):
            ends[a].remove(b)
            ends[b].remove(a)

    def copy(self) -> Self:
        """One whose edges can be directed or removed without changing these."""
        other = copy.copy(self)
        other.adjacent, other.undirected = list(map(set, self.adjacent)), list(map(set, self.undirected))
        other.parents, other.children = list(map(set, self.parents)), list(map(set, self.children))
        return other

    def possible_children(self, node: int) -> set[int]:
        return self.children[node] | self.undirected[node]

    def possible_parents(self, node: int) -> set[int]:
        return self.parents[node] | self.undirected[node]

    def reaches(self, start: int, end: int) -> bool:
        """Whether arrows lead from `start` to `end`: a walk from both ends, which makes a miss cheap."""
        ahead, behind = {start}, {end}
        seen_ahead, seen_behind = {start}, {end}
        while ahead and behind:
            if len(ahead) <= len(behind):
                ahead = {child for node in ahead for child in self.children[node]} - seen_ahead
                if not ahead.isdisjoint(seen_behind):
                    return True
                seen_ahead |= ahead
            else:
                behind = {parent for node in behind for parent in self.parents[node]} - seen_behind
                if not behind.isdisjoint(seen_ahead):
                    return True
                seen_behind |= behind
        return False

    def is_clique(self, nodes: Iterable[int]) -> bool:
        members = set(nodes)
        return all(len(members - self.adjacent[node]) == 1 for node in members)

    def arrows(self) -> list[tuple[int, int]]:
        return [(a, b) for a, children in enumerate(self.children) for b in sorted(children)]

    def lines(self) -> list[tuple[int, int]]:
        return [(a, b) for a, others in enumerate(self.undirected) for b in sorted(others) if a < b]
