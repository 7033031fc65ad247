"""The state of a search over orders, and its compiled refit of a variable's parents.

An order is a number per variable, so a move changes one number and leaves the rest alone.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, specialise
from sepset.ci.requests import Sets

step: Any = None  # both are replaced in each copy of a kernel
refit: Any = None

NOBODY = -1


class Search(NamedTuple):
    # Families: rows 0 to n - 1 are the DAG. The rest are drafts: one for the variable being moved, then
    # two for each variable that it crosses, holding that variable's new family and its own.
    parents: np.ndarray
    sizes: np.ndarray
    scores: np.ndarray
    place: np.ndarray  # per variable: its position in the order
    required: np.ndarray  # per variable: how many of its first parents must stay
    allowed: np.ndarray  # allowed[a, b] for a -> b; empty without knowledge
    tolerance: float  # a smaller change of score is rounding
    comparisons: np.ndarray  # how many were weighed, by the number of parents that both sides share
    trial: np.ndarray  # this and the next: scratch
    crossed: np.ndarray
    stop: np.ndarray


@functools.cache
def build_refit(step: Callable[..., Any]) -> tuple[Any, Any]:
    """For this score's step: the refit of one family, which kernels call, and that of all."""
    one = specialise([_refit], True, leaf, step=step)
    return one, specialise([_refit_all], True, refit=one)


def _refit_all(state: Any, search: Search, candidates: Sets) -> None:
    for y in range(len(search.place)):
        if not search.stop[0]:
            refit(state, search, y, y, candidates, NOBODY)


def _refit(state: Any, search: Search, y: int, row: int, sets: Sets, newcomer: int) -> None:
    """Add or drop one parent at a time, the best first, while that improves the family of y in `row`.

    If a `newcomer` has just come before y, the family changes only if adding that one helps.
    A single set of candidates serves all variables.
    """
    parents, trial, most = search.parents, search.trial, search.parents.shape[1]
    which = min(y, len(sets.starts) - 2)
    for _ in range(4 * most):
        k, offered = search.sizes[row], 0
        for i in range(k):
            trial[i] = parents[row, i]
        first, last = (sets.starts[which], sets.starts[which + 1]) if newcomer == NOBODY else (0, 1)
        for entry in range(first, last if k < most else first):
            x = sets.members[entry] if newcomer == NOBODY else newcomer
            eligible = search.place[x] < search.place[y] and (not len(search.allowed) or search.allowed[x, y])
            for i in range(k if eligible else 0):
                eligible &= trial[i] != x
            trial[k + offered] = x
            offered += eligible
        fixed = search.required[y] if newcomer == NOBODY else k
        search.scores[row], best, at = step(state, y, trial, k, offered, fixed)
        search.comparisons[k] += offered
        search.comparisons[k - 1] += k - fixed
        if not best < search.scores[row] - search.tolerance:
            return
        if at >= k:
            parents[row, k] = trial[at]
        for i in range(at, k - 1):
            parents[row, i] = parents[row, i + 1]
        search.sizes[row], search.scores[row], newcomer = k + 1 if at >= k else k - 1, best, NOBODY
