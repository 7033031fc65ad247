"""The compiled moves of the annealing. Each gives one pair a new state, and may tidy up around it."""

import math

import numpy as np

from sepset._kernel import kernel, leaf, routine
from sepset.search.by_score.hidden.districts import Fitter, district_score
from sepset.search.by_score.hidden.working import (
    CHILD,
    LINKED,
    PARENT,
    Working,
    bits_of,
    edit,
    implies_forbidden_arrow,
    keep,
    marked,
    new_walk,
    rehash,
    undo,
)

DRAWS = 8  # uniform numbers that one move may use
_FIRST, _REACH, _SECOND, _THIRD, _STATE, _SIDE, _OTHER, _LUCK = range(DRAWS)
# Tuned on the benchmark's linear tables. The shares of pairs that are any two, and two steps apart:
_ANY_SHARE, _TWO_STEP_SHARE = 0.1, 0.3
_WORTH_TIDYING = 3.0  # in penalties: a new link that costs more is not saved by dropping arrows
_STATES = (0, PARENT, CHILD, LINKED, LINKED | PARENT, LINKED | CHILD)


@kernel
def make_moves(
    fit: Fitter,
    work: Working,
    draws: np.ndarray,
    heat: np.ndarray,
    stop: np.ndarray,
    scores: np.ndarray,
    weighed: np.ndarray,
) -> None:
    """Make a move at each temperature. `weighed` counts those that were scored, by one end's parents.

    `scores` then receives each variable's equal share of its district's score.
    """
    touched = np.empty(len(scores) + work.bits.shape[1], np.int64)
    for v in range(len(scores)):
        rehash(work, v)
    for move in range(len(heat)):
        if stop[0]:
            break
        if _move(fit, work, draws, move, heat[move], touched):
            parents = 0
            for i in range(work.degrees[touched[0]]):
                parents += work.bits[touched[0], i] & PARENT
            weighed[parents] += 1
    for v in range(len(scores)):
        new_walk(work)
        score, members = district_score(fit, work, v)
        scores[v] = score / members


@leaf
def _any_neighbor(work: Working, v: int, draw: float) -> int:
    return work.neighbors[v, int(draw * work.degrees[v])]


@routine
def _total(fit: Fitter, work: Working, touched: np.ndarray, count: int) -> float:
    new_walk(work)
    total = 0.0
    for i in range(count):
        if not marked(work, touched[i]):
            total += district_score(fit, work, touched[i])[0]
    return total


@routine
def _move(fit: Fitter, work: Working, draws: np.ndarray, move: int, heat: float, touched: np.ndarray) -> bool:
    size, reach = len(work.degrees), draws[move, _REACH]
    a, b = int(draws[move, _FIRST] * size), int(draws[move, _SECOND] * size)
    if work.degrees[a] and reach > _ANY_SHARE:
        b = _any_neighbor(work, a, draws[move, _SECOND])
        if reach > 1 - _TWO_STEP_SHARE:
            b = _any_neighbor(work, b, draws[move, _THIRD])
    old, new = bits_of(work, a, b), _STATES[int(draws[move, _STATE] * len(_STATES))]
    if a == b or new == old:
        return False

    new_walk(work)
    count, before = 0, 0.0
    for v in (a, b):  # whole districts, so that a split leaves no part out
        if not marked(work, v):
            score, members = district_score(fit, work, v)
            before += score
            for i in range(members):
                touched[count + i] = work.queue[i]
            count += members
    keep(work)
    if not edit(work, a, b, new):
        return False
    if old and new and draws[move, _SIDE] < 0.5:  # a change of kind often needs one more change
        x, y = (a, b) if draws[move, _SIDE] < 0.25 else (b, a)
        _toggle_parent(work, x, y, draws[move, _OTHER])
    after = _total(fit, work, touched, count)
    if old and new & ~old & LINKED and after < before + _WORTH_TIDYING * fit.penalty:
        for x, y in ((a, b), (b, a)):
            after = _drop_shared_parents(fit, work, x, y, touched, count, after)
    if not after < before - heat * math.log1p(-draws[move, _LUCK]) or implies_forbidden_arrow(work):
        undo(work, len(work.edits))
    return True


@routine
def _toggle_parent(work: Working, x: int, y: int, draw: float) -> None:
    """Draw among x's parents and links and y's parents: remove its edge into x, or else make it a parent."""
    count = 0
    for v in (x, y):
        for i in range(work.degrees[v]):
            p, bits = work.neighbors[v, i], work.bits[v, i]
            into_x = bits_of(work, x, p) & (PARENT | LINKED)
            if p != x and p != y and (into_x if v == x else bits & PARENT and not into_x):
                work.queue[count] = p
                count += 1
    if count:
        p = work.queue[int(draw * count)]
        bits = bits_of(work, x, p)
        if not bits & CHILD:
            edit(work, x, p, 0 if bits else PARENT)


@routine
def _drop_shared_parents(
    fit: Fitter, work: Working, x: int, y: int, touched: np.ndarray, count: int, score: float
) -> float:
    """Drop each parent of x that the new link to y explains as well. Return the score then."""
    last = count
    for i in range(work.degrees[x]):
        if work.bits[x, i] & PARENT and bits_of(work, y, work.neighbors[x, i]) & (PARENT | LINKED):
            touched[last] = work.neighbors[x, i]
            last += 1
    for i in range(count, last):
        if edit(work, x, touched[i], bits_of(work, x, touched[i]) & LINKED):
            trial = _total(fit, work, touched, count)
            if trial < score:
                score = trial
            else:
                undo(work, 1)
    return score
