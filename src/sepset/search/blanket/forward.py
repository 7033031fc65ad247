"""Forward selection with early dropping (Borboudakis and Tsamardinos 2019), from given members."""

import math
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from sepset.ci.requests import Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.findings import ROWS_PER_CELL, Search
from sepset.search.blanket.group import Group, cells

# After this many, each round admits more than the last, or a hub of 1,000 would take hundreds of rounds.
_ONE_AT_A_TIME = 30


class Start(NamedTuple):
    members: Collection[int] = ()
    favoured: Collection[int] = ()  # admitted first if dependent, so that no stand-in takes their place
    barred: Collection[int] = ()  # never asked about


def select_forward(
    asker: BlanketAsker, phase: str, starts: Mapping[int, Start], log_bar: float, sweeps: float = math.inf
) -> list[Search]:
    """What each subject admits, in order. With unlimited sweeps, no other column is left dependent."""
    return asker.search(partial(_select, phase, starts, log_bar, sweeps), list(starts))


def _select(
    phase: str,
    starts: Mapping[int, Start],
    log_bar: float,
    sweeps: float,
    asker: BlanketAsker,
    subjects: np.ndarray,
) -> list[Search]:
    group, own = Group(asker, subjects, log_bar), [starts[subject] for subject in subjects.tolist()]
    sets, outside = [list(start.members) for start in own], group.others()
    favoured = np.zeros_like(outside)
    for row, start in enumerate(own):
        outside[row, [*start.members, *start.barred]], favoured[row, list(start.favoured)] = False, True
    unsettled, admitted = np.ones(len(subjects), bool), np.zeros(len(subjects), np.int64)
    while sweeps and unsettled.any():
        candidates, sweeps = outside & unsettled[:, None], sweeps - 1
        unsettled[:] = False
        while len((asked := cells(_testable(asker, subjects, sets, candidates)))[0]):
            candidates = np.zeros_like(outside)
            candidates[asked] = group.test(phase, *asked, Sets.of(sets)) <= log_bar
            group.tally.end_pass()
            quota = 1 + np.maximum(admitted - _ONE_AT_A_TIME, 0) // 2
            for turn in range(quota.max()):
                among = candidates & (quota > turn)[:, None]
                first = among & favoured
                owners, best = group.strongest(first | (among & ~first.any(axis=1, keepdims=True)))
                candidates[owners, best], outside[owners, best], unsettled[owners] = False, False, True
                admitted[owners] += 1
                for owner, y in zip(owners.tolist(), best.tolist()):
                    sets[owner].append(y)
    searches = group.finish(np.zeros_like(outside), outside & group.starved)
    return [
        search._replace(kept=members[len(start.members) :])
        for search, members, start in zip(searches, sets, own)
    ]


def counts_cells(asker: BlanketAsker) -> bool:
    return hasattr(asker.plan.test, "rows_per_cell")


def _testable(
    asker: BlanketAsker, subjects: np.ndarray, sets: list[list[int]], among: np.ndarray
) -> np.ndarray:
    """A test of counts on a sparse table finds dependence that is not there, so it is not asked."""
    table = asker.tester.table
    among = among & np.array([[len(members) <= asker.plan.max_depth] for members in sets])
    if not counts_cells(asker):
        return among
    strata = [math.prod(table.levels[[v, *members]].tolist()) for v, members in zip(subjects, sets)]
    most_levels = table.sample_size // (ROWS_PER_CELL * np.array(strata, np.float64))
    return among & (table.levels <= most_levels[:, None])
