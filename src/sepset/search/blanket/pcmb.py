"""PCMB's GetPCD (Peña, Nilsson, Björkegren and Tegnér 2007): admit the candidate hardest to separate."""

import numpy as np

from sepset.ci.requests import Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import joined
from sepset.search.blanket.findings import Search
from sepset.search.blanket.group import Group, cells
from sepset.search.blanket.hubs import HubWatch

_MEMBERS_OF_HUB = 10  # with fewer, many candidates may still fall to a member that is yet to come


def get_pcd(asker: BlanketAsker, subjects: np.ndarray) -> list[Search]:
    """Each subject's neighbours, and perhaps some of its other descendants."""
    group, hubs = Group(asker, subjects), HubWatch(asker, subjects)
    candidates = group.others()
    members, earlier = np.zeros_like(candidates), None
    running, held = np.ones((len(subjects), 1), bool), np.zeros(len(subjects), np.int64)
    while running.any():
        before = candidates.sum(axis=1) if held.max() >= _MEMBERS_OF_HUB else None
        _discard_separable(group, candidates, running, members, earlier)
        if before is not None:
            hubs.look(before + held, (candidates.sum(axis=1) + held) * (held >= _MEMBERS_OF_HUB))
        owners, best = group.strongest(candidates & running)
        if asker.plan.textbook:  # as published, choosing the best takes a pass of its own
            group.tally.passes[owners] += 1
        earlier, running = members.copy(), np.zeros_like(running)
        running[owners], members[owners, best], candidates[owners, best] = True, True, False
        _discard_separable(group, members, running, members, earlier)
        held = np.bincount(cells(members)[0], minlength=len(subjects))
    return group.finish(members, (members | candidates) & group.starved)


def _discard_separable(
    group: Group, among: np.ndarray, running: np.ndarray, members: np.ndarray, earlier: np.ndarray | None
) -> None:
    """Remove from `among`, all together, the columns that some subset of the members separates.

    Subsets of the `earlier` members have been tried already, and only the textbook asks for them again.
    """
    asked = owner, y = cells(among & running)
    textbook, pools, rows = group.plan.textbook, group.pools(members), len(members)
    others = pools.sizes()[owner] - members[owner, y]
    if textbook or earlier is None:
        going_on = ~np.isnan(group.test("marginal", owner, y, Sets.of([()] * rows)))
    else:
        going_on, pools = np.ones(len(y), bool), joined([pools, group.pools(earlier)])
    for size in range(1, int(min(others.max(initial=0), group.plan.max_depth)) + 1):
        going_on &= (others >= size) & (textbook | ~group.separated(owner, y))
        owner, y, others = owner[going_on], y[going_on], others[going_on]
        if not len(y):
            break
        tried = None if textbook else rows + owner
        going_on = group.test_subsets(owner, y, pools, size, tried, stop_early=not textbook)
    group.tally.end_pass()
    among[asked] = ~group.separated(*asked)
