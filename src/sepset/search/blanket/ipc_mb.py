"""IPC-MB's FindCanPC (Fu and Desmarais 2008): start from every variable, and remove by ever larger sets."""

from itertools import count

import numpy as np

from sepset.ci.requests import Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.findings import Search
from sepset.search.blanket.group import Group, cells
from sepset.search.blanket.hubs import HubWatch


def find_can_pc(asker: BlanketAsker, subjects: np.ndarray) -> list[Search]:
    """Each subject's neighbours, and perhaps some of its other descendants."""
    group, hubs = Group(asker, subjects), HubWatch(asker, subjects)
    candidates = group.others()
    owner, y = cells(candidates)
    testable = ~np.isnan(group.test("marginal", owner, y, Sets.of([()] * len(subjects))))
    for size in count(1):
        group.tally.end_pass()
        separated = group.separated(owner, y)
        candidates[owner[separated], y[separated]] = False
        going_on = testable & ~separated & (candidates.sum(axis=1) > size)[owner]
        if size > 1:
            hubs.look(*(np.bincount(rows, minlength=len(subjects)) for rows in (owner, owner[going_on])))
        owner, y = owner[going_on], y[going_on]
        if not len(y) or size > asker.plan.max_depth:
            break
        testable = group.test_subsets(owner, y, group.pools(candidates), size)
    return group.finish(candidates, candidates & group.starved)
