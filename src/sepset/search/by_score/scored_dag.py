"""Scored DAGs, and taking the better parts of two."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np


class ScoredDag(NamedTuple):
    parents: Sequence[Collection[int]]
    scores: np.ndarray  # per variable

    @property
    def score(self) -> float:
        return float(self.scores.sum())


def merged(first: ScoredDag, second: ScoredDag, tolerance: float) -> ScoredDag:
    """The better DAG, improved wherever the other does better on a part in which they differ.

    In a large graph every search goes wrong somewhere, but seldom in the same place.
    """
    best, other = (second, first) if second.score < first.score + tolerance else (first, second)
    gains = (best.scores - other.scores).tolist()
    parts = [part for part in _differing_parts(best, other) if sum(gains[y] for y in part) > tolerance]
    while parts:
        taken, parents = [y for part in parts for y in part], list(best.parents)
        for y in taken:
            parents[y] = other.parents[y]
        try:
            TopologicalSorter(dict(enumerate(parents))).prepare()
        except CycleError as error:
            parts.remove(next(part for part in parts if not set(part).isdisjoint(error.args[1])))
            continue
        scores = best.scores.copy()
        scores[taken] = other.scores[taken]
        return ScoredDag(parents, scores)
    return best


def _differing_parts(first: ScoredDag, second: ScoredDag) -> list[list[int]]:
    """The variables whose parents differ, grouped where a differing arrow links two of them."""
    part_of = {y: [y] for y, (own, other) in enumerate(zip(first.parents, second.parents)) if own != other}
    for y in part_of:
        for x in sorted(set(first.parents[y]).symmetric_difference(second.parents[y]) & part_of.keys()):
            if part_of[x] is not part_of[y]:
                small, large = sorted((part_of[x], part_of[y]), key=len)
                large += small
                part_of.update(dict.fromkeys(small, large))
    return [part for y, part in part_of.items() if part[0] == y]
