"""The compiled moves of `refine`: refitting a variable's parents, and moving it along an order.

An order is a number per variable, so a move changes one number and leaves the rest alone.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, specialise
from sepset.ci.requests import Sets

step: Any = None  # a score's step (see ci.scores); replaced in each copy of the kernel

REFIT, MOVE, SCORE = range(3)
_NOBODY = -1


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
def build_moves(step: Callable[..., Any]) -> Any:
    return specialise([_refit, _run], True, step=step)


def _run(
    state: Any, search: Search, job: int, variables: np.ndarray, sets: Sets, draws: np.ndarray, slack: float
) -> None:
    """For each of `variables`: REFIT it among its candidates in `sets`, MOVE it past them, or SCORE set i.

    A single set serves all. `draws` holds a random number for each move, or receives each score.
    A move tries every place in both directions, and takes the best or one within `slack` of it.
    """
    scores, place, crossed, own = search.scores, search.place, search.crossed, len(search.place)
    for i in range(len(variables)):
        v = variables[i]
        if search.stop[0]:
            return
        if job == SCORE:
            members = sets.members[sets.starts[i] : sets.starts[i + 1]]
            draws[i] = step(state, v, members, len(members), 0, len(members))[0]
            continue
        if job == REFIT:
            _refit(state, search, v, v, sets, _NOBODY)
            continue
        count, before = _line_up(search, v, sets)
        best, best_at, best_place, ties = 0.0, -1, place[v], 1
        for way in range(-1, 2, 2):
            _copy(search, v, own)
            others, at = 0.0, before - (way < 0)
            while 0 <= at < count and others + scores[own] < np.inf:
                u, draft = crossed[at], own + 1 + 2 * at
                beyond = place[crossed[at + way]] if 0 <= at + way < count else place[u] + 2.0 * way
                place[v] = (place[u] + beyond) / 2
                _copy(search, u, draft)
                for side in range(2):
                    y, row, x = (v, own, u) if side else (u, draft, v)
                    gains = (way > 0) == side
                    if gains or _withdraw(search, y, row, x):
                        _refit(state, search, y, row, sets, x if gains else _NOBODY)
                _copy(search, own, draft + 1)
                others += scores[draft] - scores[u]
                change = others + scores[own] - scores[v]
                if change < best + slack and place[v] != place[u] and place[v] != beyond:
                    ties = 1 if change < best - slack else ties + 1
                    draws[i] *= ties  # one random number picks evenly among any number of ties
                    if draws[i] < 1:
                        best, best_at, best_place = min(best, change), at, place[v]
                    draws[i] -= int(draws[i])
                at += way
        place[v] = best_place
        if best_at >= 0:
            for at in range(min(before, best_at), max(before, best_at + 1)):
                _copy(search, own + 1 + 2 * at, crossed[at])
            _copy(search, own + 2 + 2 * best_at, v)


def _refit(state: Any, search: Search, y: int, row: int, sets: Sets, newcomer: int) -> None:
    """Add or drop one parent at a time, the best first, while that improves the family of y in `row`.

    If a `newcomer` has just come before y, the family changes only if adding that one helps.
    """
    parents, trial, most = search.parents, search.trial, search.parents.shape[1]
    which = min(y, len(sets.starts) - 2)
    for _ in range(4 * most):
        k, offered = search.sizes[row], 0
        for i in range(k):
            trial[i] = parents[row, i]
        first, last = (sets.starts[which], sets.starts[which + 1]) if newcomer == _NOBODY else (0, 1)
        for entry in range(first, last if k < most else first):
            x = sets.members[entry] if newcomer == _NOBODY else newcomer
            eligible = search.place[x] < search.place[y] and (not len(search.allowed) or search.allowed[x, y])
            for i in range(k if eligible else 0):
                eligible &= trial[i] != x
            trial[k + offered] = x
            offered += eligible
        fixed = search.required[y] if newcomer == _NOBODY else k
        search.scores[row], best, at = step(state, y, trial, k, offered, fixed)
        search.comparisons[k] += offered
        search.comparisons[k - 1] += k - fixed
        if not best < search.scores[row] - search.tolerance:
            return
        if at >= k:
            parents[row, k] = trial[at]
        for i in range(at, k - 1):
            parents[row, i] = parents[row, i + 1]
        search.sizes[row], search.scores[row], newcomer = k + 1 if at >= k else k - 1, best, _NOBODY


@leaf
def _line_up(search: Search, v: int, sets: Sets) -> tuple[int, int]:
    """Sort v's candidates by place, into `search.crossed`. Return their number, and how many precede v."""
    place, crossed = search.place, search.crossed
    count = before = 0
    for entry in range(sets.starts[v], sets.starts[v + 1]):
        u, i = sets.members[entry], count
        while i > 0 and place[crossed[i - 1]] > place[u]:
            crossed[i] = crossed[i - 1]
            i -= 1
        crossed[i] = u
        count += 1
        before += place[u] < place[v]
    return count, before


@leaf
def _copy(search: Search, source: int, target: int) -> None:
    for i in range(search.sizes[source]):
        search.parents[target, i] = search.parents[source, i]
    search.sizes[target], search.scores[target] = search.sizes[source], search.scores[source]


@leaf
def _withdraw(search: Search, y: int, row: int, x: int) -> bool:
    """Take x from the family, and say if it needs a refit. Without a required parent it is impossible."""
    k, required = 0, False
    for i in range(search.sizes[row]):
        parent = search.parents[row, k] = search.parents[row, i]
        required |= parent == x and i < search.required[y]
        k += parent != x
    was_parent, search.sizes[row] = k < search.sizes[row], k
    if required:
        search.scores[row] = np.inf
    return was_parent and not required
