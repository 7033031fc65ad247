"""Putting many variables' questions in one request, and charging each test to the variable that asked."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sepset._kernel import kernel
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import NO_POOL, WHOLE, Replies, Sets
from sepset.ci.tester import Tester
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.parallel.pool import Pool
from sepset.search.blanket.findings import Search
from sepset.search.blanket.tally import Tally
from sepset.search.plan import Plan

# Groups depend on the table alone, never on the pool, so that every pool computes the same tests.
_MOST_IN_GROUP = 32
_MOST_PAIRS_IN_GROUP = 1 << 18
_ENOUGH_GROUPS = 32  # to keep the threads busy; past this, larger groups spend less time in Python
_SECONDS_TO_CACHE = 2e-7  # what storing one answer costs

Step = Callable[["BlanketAsker", np.ndarray], list[Search]]


class BlanketAsker(Asker):
    """One cache of answers, and a ledger for each variable that has asked."""

    def __init__(self, plan: Plan, tester: Tester, pool: Pool, cache: bool = True) -> None:
        cache &= not plan.method.weighs_score  # a search by score hardly ever repeats a question
        super().__init__(tester, pool, Ledger(), plan.alpha, cache, count_repeats=plan.textbook)
        self.plan, self.variables = plan, tester.variables
        self.ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)
        self._shared = plan, tester

    @cached_property
    def rules(self) -> Constraints:
        return self.plan.constraints or Constraints(Knowledge(), self.tester.table.names)

    def search(self, step: Step, subjects: Sequence[int]) -> list[Search]:
        """Run each subject's search, a group at a time. With many targets, each group is a task."""
        size = max(_MOST_IN_GROUP, len(subjects) // _ENOUGH_GROUPS)
        size = min(size, max(1, _MOST_PAIRS_IN_GROUP // self.variables))
        groups = np.array_split(np.array(subjects), -(-len(subjects) // size)) if subjects else []
        if len(self.plan.targets) <= _MOST_IN_GROUP:
            return [search for group in groups for search in step(self, group)]
        tasks, searches = [(step, group) for group in groups], []
        for found, ledgers in self.pool.run_tasks(_search_group, self._shared, tasks, "targets"):
            searches += found
            for subject, ledger in ledgers.items():
                self.ledgers[subject].add(ledger)
        return searches

    def tally(self, subjects: np.ndarray) -> Tally:
        return Tally(subjects, self.plan.test.name, self.count_repeats)

    def ask_targets(self, phase: str, rows: Any, y: Any, sets: Sets, which: Any) -> Replies:
        """Test the plan's targets, by their numbers in `rows`, against y given whole sets, in one pass."""
        tally = self.tally(np.array(self.plan.targets))
        replies = self.ask(phase, tally, np.array(rows), np.array(y), sets, np.array(which))
        tally.end_pass()
        tally.charge(self.ledgers)
        return replies

    def ask(
        self,
        phase: str,
        tally: Tally,
        owner: np.ndarray,
        y: np.ndarray,
        sets: Sets,
        which: np.ndarray,
        size: int = WHOLE,
        tried: np.ndarray | None = None,
        stop_early: bool = True,
    ) -> Replies:
        """Test `tally.subjects[owner]` against y, given each whole set or its subsets of `size`.

        Two subjects may ask the same of each other, so the second waits for the first's answer to be cached.
        """
        x, self.ledger.phase = tally.subjects[owner], phase

        def send(part: Any) -> Replies:
            if size == WHOLE:
                return self.listed(x[part], y[part], sets, which[part])
            known = NO_POOL if tried is None else tried[part]
            return self.first_separating(x[part], y[part], sets, which[part], size, known, stop_early)

        waiting = np.zeros(len(y), bool)
        shares = len(tally.subjects) > 1 and self.memo is not None and not self.plan.textbook
        own_sets = size == WHOLE and which is owner
        if shares and _mark_mirrors(
            tally.subjects, owner, y, *sets, own_sets, np.full(self.variables, -1), waiting
        ):
            early, late = send(~waiting), send(waiting)
            replies = Replies(*(np.empty((len(y), part.shape[1]), part.dtype) for part in early))
            for parts in zip(replies, early, late):
                _interleave(waiting, *parts)
        else:
            replies = send(slice(None))
        tally.add(phase, owner, replies.counts, int(sets.sizes().max()) if size == WHOLE else size)
        return replies

    def _count(self, counts: np.ndarray) -> None:
        """The tallies keep the count."""


@kernel
def _mark_mirrors(
    subjects: np.ndarray,
    owner: np.ndarray,
    y: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    own_sets: bool,
    row_of: np.ndarray,
    waiting: np.ndarray,
) -> bool:
    """Mark the questions that an earlier subject may be asking too, and say whether there are any.

    With `own_sets`, each subject conditions on its own whole set, so two whose sets differ share nothing.
    """
    for row, subject in enumerate(subjects):
        row_of[subject] = row
    found = False
    for i in range(len(y)):
        x = subjects[owner[i]]
        if row_of[y[i]] < 0 or y[i] > x:
            continue
        difference = 0  # equal sets leave none
        if own_sets:
            for row in (owner[i], row_of[y[i]]):
                for v in members[starts[row] : starts[row + 1]]:
                    difference += (v * v * v + 1) * (v != x and v != y[i])
                difference = -difference
        waiting[i] = difference == 0
        found |= waiting[i]
    return found


@kernel
def _interleave(waiting: np.ndarray, whole: np.ndarray, early: np.ndarray, late: np.ndarray) -> None:
    waited = 0
    for i in range(len(waiting)):
        for field in range(whole.shape[1]):
            whole[i, field] = late[waited, field] if waiting[i] else early[i - waited, field]
        waited += waiting[i]


def _search_group(
    shared: tuple[Plan, Tester], task: tuple[Step, np.ndarray], pool: Pool | None = None
) -> tuple[list[Search], dict[int, Ledger]]:
    (plan, tester), (step, group) = shared, task
    asker = BlanketAsker(plan, tester, pool or Pool(), cache=tester.seconds_per_test > _SECONDS_TO_CACHE)
    return step(asker, group), asker.ledgers
