"""One DAG of a class: a direction for each undirected edge."""

import heapq
from typing import NamedTuple

from sepset.graph.pdag import Pdag


class Extension(NamedTuple):
    arrows: list[tuple[int, int]]  # one for each undirected edge, unless the graph's arrows have a cycle
    colliders: list[int]  # the nodes at which a new collider could not be avoided


def extension_of(graph: Pdag) -> Extension:
    """Dor and Tarsi (1992): keep removing a node without children, and point its edges at it.

    Prefer one where that makes no new collider.
    """
    left = graph.copy()
    lines, children = left.undirected, left.children
    adjacent = [lines[v] | children[v] | parents for v, parents in enumerate(left.parents)]  # no spouses

    def makes_collider(node: int) -> bool:
        return any(
            other != end and other not in adjacent[end] for end in lines[node] for other in adjacent[node]
        )

    # Removing a node can only clear a neighbour's collider, so its newest entry comes out first.
    queue = sorted((makes_collider(node), -node) for node, effects in enumerate(children) if not effects)
    removed: set[int] = set()
    arrows: list[tuple[int, int]] = []
    colliders = []
    while queue:
        forced, negated = heapq.heappop(queue)
        if (node := -negated) in removed:
            continue
        removed.add(node)
        if forced:
            colliders.append(node)
        arrows += [(other, node) for other in sorted(lines[node])]
        for other in adjacent[node]:
            for ends in (adjacent, lines, children):
                ends[other].discard(node)
            if not children[other]:
                heapq.heappush(queue, (makes_collider(other), -other))
    return Extension(arrows, colliders)
