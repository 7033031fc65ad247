"""Scored DAGs, and taking the better parts of two."""

import heapq
from typing import NamedTuple

import numpy as np

from sepset.graph.equivalence import Parents


class ScoredDag(NamedTuple):
    parents: Parents
    scores: np.ndarray  # per variable

    @property
    def score(self) -> float:
        return float(self.scores.sum())


def merged(first: ScoredDag, second: ScoredDag, tolerance: float) -> ScoredDag:
    """The better DAG, improved wherever the other does better on a part in which they differ.

    In a large graph every search goes wrong somewhere, but seldom in the same place.
    """
    best, other = (second, first) if second.score < first.score + tolerance else (first, second)
    parents, scores = list(best.parents), best.scores.copy()
    for part in _differing_parts(best.parents, other.parents):
        if other.scores[part].sum() < scores[part].sum() - tolerance:
            trial = list(parents)
            for y in part:
                trial[y] = other.parents[y]
            if len(order_of(trial, np.zeros(len(trial)))) == len(trial):
                parents, scores[part] = trial, other.scores[part]
    return ScoredDag(parents, scores)


def _differing_parts(first: Parents, second: Parents) -> list[list[int]]:
    """The variables whose parents differ, grouped where a differing arrow links two of them."""
    part_of = {y: [y] for y, causes in enumerate(first) if causes != second[y]}
    for y in part_of:
        for x in sorted((first[y] ^ second[y]) & part_of.keys()):
            if part_of[x] is not part_of[y]:
                small, large = sorted((part_of[x], part_of[y]), key=len)
                large += small
                part_of.update(dict.fromkeys(small, large))
    return [part for y, part in part_of.items() if part[0] == y]


def order_of(parents: Parents, priority: np.ndarray) -> list[int]:
    """The order that takes the lowest priority first where arrows leave a choice. A cycle cuts it short."""
    children: list[list[int]] = [[] for _ in parents]
    for y, causes in enumerate(parents):
        for x in causes:
            children[x].append(y)
    waiting, keys = [len(causes) for causes in parents], priority.tolist()
    ready = sorted((keys[y], y) for y, count in enumerate(waiting) if not count)
    order = []
    while ready:
        order.append(x := heapq.heappop(ready)[1])
        for y in children[x]:
            waiting[y] -= 1
            if not waiting[y]:
                heapq.heappush(ready, (keys[y], y))
    return order
