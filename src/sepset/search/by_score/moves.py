"""The compiled moves of `refine`: each variable along the order, refitting those that it crosses."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from sepset._kernel import leaf, routine, specialise
from sepset.ci.requests import Sets
from sepset.search.by_score import refit as refitting
from sepset.search.by_score.families import FULL, KEY, PARENTS, SIZE, UNKNOWN, Families, toggled
from sepset.search.by_score.refit import REQUIRED, Search, draw

refit: Any = None  # replaced in each copy of the kernel


@functools.cache
def build_sweeps(step: Callable[..., Any]) -> Any:
    expand = specialise([refitting.expand], True, routine, step=step)
    return specialise(
        [_move, _sweeps], True, refit=specialise([refitting.refit], True, leaf, expand_family=expand)
    )


def _sweeps(
    state: Any,
    search: Search,
    families: Families,
    candidates: Sets,
    start: Sets,
    turns: np.ndarray,
    slacks: np.ndarray,
    reach: float,
) -> None:
    """Refit every variable, then sweep: move those in `turns`, with each of `slacks`.

    A gain without slack starts those sweeps afresh.
    A variable without a family starts from its set in `start`.
    """
    size, stamps, stopped = len(search.place), search.stamps, False
    for y in range(size):
        if search.family[y] == UNKNOWN:
            key = search.codes[0, y]
            search.family[y] = toggled(families, UNKNOWN, 0, key)
            for entry in range(start.starts[y], start.starts[y + 1]):
                key ^= search.codes[1, start.members[entry]]
                search.family[y] = toggled(families, search.family[y], start.members[entry], key)
    _follow_parents(search, families)
    for y in range(size):
        if not search.stop[0]:
            search.family[y] = refit(state, search, families, candidates, y, search.family[y], stamps[y])
    sweep = settled = 0
    while sweep < len(slacks) and not stopped:
        gain = 0.0
        for i in range(len(turns)):
            j = i + int(draw(search) * (len(turns) - i))
            turns[i], turns[j] = turns[j], turns[i]
            stopped = search.stop[0] != 0 or families.used[FULL] != 0
            if not stopped:
                gain -= _move(
                    state, search, families, candidates, turns[i], slacks[sweep] + search.tolerance, reach
                )
        settled = sweep + 1 if slacks[sweep] else settled
        sweep = sweep + 1 if slacks[sweep] or gain < size * search.tolerance else settled


def _move(
    state: Any, search: Search, families: Families, candidates: Sets, v: int, slack: float, reach: float
) -> float:
    """Try v at each place among its candidates, and take the best, or one within `slack` of it.

    It goes no further once the score has risen by `reach`. Return the change of score.
    """
    scores, place, present, crossed = families.scores, search.place, search.family, search.crossed
    count, before = _line_up(search, v, candidates)
    best, taken, best_at, best_place, best_family, ties = 0.0, 0.0, -1, place[v], present[v], 1
    for way in range(-1, 2, 2):
        own, others, change, at = present[v], 0.0, 0.0, before - (way < 0)
        while 0 <= at < count and change < reach:
            u = crossed[0, at]
            beyond = place[crossed[0, at + way]] if 0 <= at + way < count else place[u] + 2.0 * way
            place[v] = place[u] + (beyond - place[u]) * (0.25 + draw(search) / 2)
            if len(search.rules) and (search.rules[u, v] if way > 0 else search.rules[v, u]) == REQUIRED:
                break
            for side in range(2):
                y, family, x = (v, own, u) if side else (u, present[u], v)
                if (way > 0) != side:
                    family = _without(search, families, family, x)
                family = refit(state, search, families, candidates, y, family, search.stamps[y])
                own = family if side else own
                crossed[1, at] = crossed[1, at] if side else family
            others += scores[crossed[1, at]] - scores[present[u]]
            change = others + scores[own] - scores[present[v]]
            if change < best + slack and place[v] != place[u] and place[v] != beyond:
                ties = 1 if change < best - slack else ties + 1
                if draw(search) * ties < 1:  # an even choice among any number of ties
                    best, taken, best_at, best_place, best_family = (
                        min(best, change),
                        change,
                        at,
                        place[v],
                        own,
                    )
            at += way
    place[v], present[v] = best_place, best_family
    for at in range(min(before, best_at), max(before, best_at + 1) if best_at >= 0 else 0):
        if best_at >= 0:
            present[crossed[0, at]] = crossed[1, at]
    return taken


@leaf
def _line_up(search: Search, v: int, candidates: Sets) -> tuple[int, int]:
    """Sort v's candidates by place, into `search.crossed`. Return their number, and how many precede v."""
    place, crossed = search.place, search.crossed
    count = before = 0
    for entry in range(candidates.starts[v], candidates.starts[v + 1]):
        u, i = candidates.members[entry], count
        while i > 0 and place[crossed[0, i - 1]] > place[u]:
            crossed[0, i] = crossed[0, i - 1]
            i -= 1
        crossed[0, i] = u
        count += 1
        before += place[u] < place[v]
    return count, before


@leaf
def _without(search: Search, families: Families, family: int, x: int) -> int:
    first = families.index[family, PARENTS]
    for entry in range(first, first + families.index[family, SIZE]):
        if families.lists[entry] == x:
            return toggled(families, family, x, families.index[family, KEY] ^ search.codes[1, x])
    return family


@leaf
def _follow_parents(search: Search, families: Families) -> None:
    """Put each variable after its parents."""
    place, moved = search.place, families.used[FULL] == 0
    while moved:
        moved = False
        for y in range(len(place)):
            first = families.index[search.family[y], PARENTS]
            for entry in range(first, first + families.index[search.family[y], SIZE]):
                if not place[families.lists[entry]] < place[y]:
                    place[y], moved = place[families.lists[entry]] + 0.5 + draw(search), True
