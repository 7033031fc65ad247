"""The state of a search over orders, and the compiled refit of one variable's parents.

An order is a number per variable, so a move changes one number and leaves the rest alone.
"""

from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf
from sepset.ci.requests import Sets
from sepset.search.by_score.families import (
    CHANGES,
    CHANGES_END,
    ENTRIES,
    FULL,
    KEY,
    PARENTS,
    SIZE,
    STAMP,
    UNKNOWN,
    Families,
    toggled,
)

step: Any = None  # a score's; replaced in each copy of `expand`
expand_family: Any = None

FORBIDDEN, FREE, REQUIRED = range(3)  # what `Search.rules` says of an arrow
ALL_EARLIER = -1  # as a stamp: every earlier variable is a candidate


class Search(NamedTuple):
    family: np.ndarray  # per variable: its present one
    place: np.ndarray  # per variable: its position in the order
    stamps: np.ndarray  # per variable: a hash of its candidates
    codes: (
        np.ndarray
    )  # random numbers that a family's key XORs: row 0 for its variable, row 1 for its parents
    rules: np.ndarray  # rules[y, x] for x -> y; empty if every arrow is free
    most_parents: int
    tolerance: float  # a smaller change of score is rounding
    comparisons: np.ndarray  # how many were weighed, by the number of parents that both sides share
    random: np.ndarray  # the state of a generator
    stop: np.ndarray
    trial: np.ndarray  # this and the rest: scratch
    changed: np.ndarray
    crossed: np.ndarray


def expand(
    state: Any, search: Search, families: Families, candidates: Sets, y: int, family: int, stamp: int
) -> None:
    """Score the family, and list the additions and removals that improve it."""
    index, lists, trial, changed, rules = (
        families.index,
        families.lists,
        search.trial,
        search.changed,
        search.rules,
    )
    first, k = index[family, PARENTS], index[family, SIZE]
    for i in range(k):
        trial[i] = lists[first + i]
    count, parent = k, 0
    begin, end = (
        (0, len(search.place)) if stamp == ALL_EARLIER else (candidates.starts[y], candidates.starts[y + 1])
    )
    for entry in range(begin, end if k < search.most_parents else begin):
        x = entry if stamp == ALL_EARLIER else candidates.members[entry]
        while parent < k and trial[parent] < x:
            parent += 1
        offered = (parent == k or trial[parent] != x) and (len(rules) == 0 or rules[y, x] != FORBIDDEN)
        trial[count] = x
        count += offered and (stamp != ALL_EARLIER or search.place[x] < search.place[y])
    start = end = families.used[ENTRIES]
    if start + 2 * count >= len(lists):
        families.used[FULL] = 1
        return
    score = families.scores[family] = step(state, y, trial, k, count - k, changed)
    search.comparisons[k] += count - k
    search.comparisons[k - 1] += k
    for i in range(count):
        if changed[i] < score - search.tolerance and (len(rules) == 0 or rules[y, trial[i]] == FREE):
            at = end
            while at > start and changed[lists[at - 2]] > changed[i]:
                lists[at] = lists[at - 2]
                at -= 2
            lists[at] = i
            end += 2
    for at in range(start, end, 2):
        lists[at], lists[at + 1] = trial[lists[at]] if lists[at] >= k else ~trial[lists[at]], UNKNOWN
    index[family, STAMP], index[family, CHANGES], index[family, CHANGES_END] = stamp, start, end
    families.used[ENTRIES] = end


def refit(
    state: Any, search: Search, families: Families, candidates: Sets, y: int, family: int, stamp: int
) -> int:
    """Add an earlier candidate or drop a parent, the best change first, until none improves the family."""
    index, lists = families.index, families.lists
    for _ in range(4 * search.most_parents + 1):
        if families.used[FULL] == 0 and (stamp == ALL_EARLIER or index[family, STAMP] != stamp):
            expand_family(state, search, families, candidates, y, family, stamp)
        if families.used[FULL]:
            break
        at, end = index[family, CHANGES], index[family, CHANGES_END]
        while at < end and lists[at] >= 0 and not search.place[lists[at]] < search.place[y]:
            at += 2
        if at == end or _ == 4 * search.most_parents:  # rounding could make a score go round in a circle
            break
        if lists[at + 1] == UNKNOWN:
            x = max(lists[at], ~lists[at])
            lists[at + 1] = toggled(families, family, x, index[family, KEY] ^ search.codes[1, x])
        family = lists[at + 1]
    return family


@leaf
def draw(search: Search) -> float:
    """A random number from 0 to 1, by Knuth's linear congruential generator."""
    search.random[0] = search.random[0] * 6364136223846793005 + 1442695040888963407
    return ((search.random[0] >> 11) & ((1 << 53) - 1)) / (1 << 53)
