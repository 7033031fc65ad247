"""Classes of DAGs that obey the knowledge, and Chickering's (2002) moves between them."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from sepset.ci.tests.flexible.inquiry import Question
from sepset.graph.equivalence import skeleton_of, topological_order
from sepset.graph.meek import apply_rules
from sepset.graph.pdag import Pdag
from sepset.search.flexible.scope import Pair

Dag = tuple[frozenset[int], ...]  # each variable's parents


@dataclass(frozen=True, eq=False)
class Limits:
    allowed: np.ndarray  # causes by effects
    required: frozenset[Pair]
    targeted: np.ndarray | None = None  # environments by columns: whether the one acts on the other

    def fixes(self, cause: int, effect: int) -> bool:
        """Whether this arrow cannot be turned round within its class."""
        if not self.allowed[effect, cause] or (cause, effect) in self.required:
            return True
        return self.targeted is not None and bool((self.targeted[:, cause] != self.targeted[:, effect]).any())

    def admit(self, dag: Dag) -> bool:
        allowed = all(self.allowed[a, b] for b, causes in enumerate(dag) for a in causes)
        return allowed and all(a in dag[b] for a, b in self.required)


class DagClass:
    """`dag` is one member, and `graph` has the arrows that all of them share."""

    def __init__(self, dag: Sequence[Collection[int]], limits: Limits) -> None:
        self.dag: Dag = tuple(map(frozenset, dag))
        self.limits, self.edges = limits, sum(map(len, dag))

    @cached_property
    def graph(self) -> Pdag:
        graph = skeleton_of([set(causes) for causes in self.dag])
        for b, causes in enumerate(self.dag):
            for a in causes:
                if len(causes - graph.adjacent[a]) > 1 or self.limits.fixes(a, b):
                    graph.direct(a, b)
        apply_rules(graph)
        return graph

    @cached_property
    def key(self) -> tuple[frozenset[Pair], frozenset[Pair]]:
        return frozenset(self.graph.arrows()), frozenset(self.graph.lines())

    @cached_property
    def order(self) -> list[int]:
        return topological_order([set(causes) for causes in self.dag])

    @cached_property
    def pairs(self) -> frozenset[Pair]:
        return frozenset((min(a, b), max(a, b)) for b, causes in enumerate(self.dag) for a in causes)

    def question_about(self, pair: Pair) -> Question:
        """The independence that this member implies for a pair that it keeps apart."""
        cause, effect = sorted(pair, key=self.order.index)
        return Question(cause, effect, self.dag[effect] - {cause})

    def across(self, edges: Collection[Pair]) -> set[Pair]:
        """The pairs two steps apart by way of one of these edges. They decide whether it is in a collider."""
        adjacent = self.graph.adjacent
        steps = [step for a, b in edges for step in ((a, b), (b, a))]
        return {(min(a, c), max(a, c)) for a, b in steps for c in adjacent[b] - adjacent[a] - {a}}

    def cliques(self, nodes: Collection[int], most: int) -> Iterator[frozenset[int]]:
        """The subsets of up to so many nodes that are all joined, smallest first."""
        adjacent, layer = self.graph.adjacent, [frozenset[int]()]
        for _ in range(most + 1):
            yield from layer
            layer = [
                group | {v}
                for group in layer
                for v in sorted(set(nodes).intersection(*(adjacent[member] for member in group)))
                if v > max(group, default=-1)
            ]

    def deletions(self, x: int, y: int) -> Iterator[tuple[frozenset[int], frozenset[int]]]:
        """Each set that could separate x from y, with the neighbours that would then be children of both."""
        shared = self.graph.undirected[y] & self.graph.adjacent[x]
        for size in range(min(len(shared), 3) + 1):
            for children in map(frozenset, combinations(sorted(shared), size)):
                if self.graph.is_clique(shared - children):
                    yield frozenset((shared - children) | (self.graph.parents[y] - {x})), children

    def downstream(self, y: int, blocked: Collection[int]) -> set[int]:
        """What y may lead to, if its blocked neighbours are its parents."""
        graph, seen, waiting = self.graph, {y, *blocked}, [y]
        while waiting:
            node = waiting.pop()
            fresh = (graph.children[node] | graph.undirected[node]) - seen
            seen |= fresh
            waiting += fresh
        return seen

    def without(self, x: int, y: int, children: Collection[int]) -> "DagClass | None":
        return self._edited((x, y), [(end, child) for end in (x, y) for child in children])

    def joined(self, x: int, y: int, parents: Collection[int]) -> "DagClass | None":
        return self._edited(None, [(cause, y) for cause in (x, *parents)])

    def _edited(self, removed: Pair | None, arrows: Iterable[Pair]) -> "DagClass | None":
        parents, lines = list(map(set, self.graph.parents)), list(map(set, self.graph.undirected))
        if removed is not None:
            x, y = removed
            for ends, other in ((parents[y], x), (lines[y], x), (lines[x], y)):
                ends.discard(other)
        for a, b in arrows:
            if a in lines[b] or a not in self.graph.adjacent[b]:
                parents[b].add(a)
                lines[b].discard(a)
                lines[a].discard(b)
        dag = _member(parents, lines, self.order)
        return None if dag is None else DagClass(dag, self.limits)


def _member(parents: list[set[int]], lines: list[set[int]], order: Sequence[int]) -> list[set[int]] | None:
    """A DAG with these arrows and no other colliders (Dor and Tarsi 1992), near `order`; or None.

    Staying near the last order keeps most families as they were, and so their fits.
    """
    near = [causes | others for causes, others in zip(parents, lines)]
    children = [0] * len(parents)
    for b, causes in enumerate(parents):
        for a in causes:
            near[a].add(b)
            children[a] += 1
    place = {v: at for at, v in enumerate(order)}
    left, waiting = set(order), sorted(-at for at in place.values())
    while waiting:
        v = order[-heapq.heappop(waiting)]
        if v not in left or children[v] or any(len(near[v] - near[a]) > 1 for a in lines[v]):
            continue
        left.remove(v)
        for a in parents[v]:
            children[a] -= 1
        for a in near[v]:
            near[a].remove(v)
            lines[a].discard(v)
            heapq.heappush(waiting, -place[a])
        parents[v] |= lines[v]
    return None if left else parents
