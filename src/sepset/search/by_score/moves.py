"""The compiled move of `refine`: one variable along the order, refitting those that it crosses."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from sepset._kernel import leaf, specialise
from sepset.ci.requests import Sets
from sepset.search.by_score.refit import NOBODY, Search

refit: Any = None  # replaced in each copy of the kernel


@functools.cache
def build_moves(refit: Callable[..., Any]) -> Any:
    return specialise([_move_each], True, refit=refit)


def _move_each(
    state: Any, search: Search, variables: np.ndarray, sets: Sets, draws: np.ndarray, slack: float
) -> None:
    """Try each variable at every place among its candidates in `sets`. Take the best, or one within `slack`.

    `draws` holds a random number for each move.
    """
    scores, place, crossed, own = search.scores, search.place, search.crossed, len(search.place)
    for i in range(len(variables)):
        v = variables[i]
        if search.stop[0]:
            return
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
                        refit(state, search, y, row, sets, x if gains else NOBODY)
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
