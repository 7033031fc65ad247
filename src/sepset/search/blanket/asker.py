"""Putting many variables' questions in one request, and charging each test to the variable that asked."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import NO_POOL, SET_SIZE, UNTESTABLE, WHOLE, Replies, Sets
from sepset.ci.tester import Tester
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.parallel.pool import Pool
from sepset.search.blanket.findings import Search
from sepset.search.plan import Plan

# Groups depend on the table alone, never on the pool, so that every pool computes the same tests.
_MOST_IN_GROUP = 32
_MOST_PAIRS_IN_GROUP = 1 << 18

Step = Callable[["BlanketAsker", np.ndarray], list[Search]]


class BlanketAsker(Asker):
    """One cache of answers, and a ledger for each variable that has asked."""

    def __init__(self, plan: Plan, tester: Tester, pool: Pool) -> None:
        cache = not plan.method.weighs_score  # a search by score hardly ever repeats a question
        super().__init__(tester, pool, Ledger(), plan.alpha, cache, count_repeats=plan.textbook)
        self.plan, self.variables = plan, tester.variables
        self.ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)
        self._shared = plan, tester

    @cached_property
    def rules(self) -> Constraints:
        return self.plan.constraints or Constraints(Knowledge(), self.tester.table.names)

    def search(self, step: Step, subjects: Sequence[int]) -> list[Search]:
        """Run each subject's search, a group at a time. With many targets, each group is a task."""
        size = min(_MOST_IN_GROUP, max(1, _MOST_PAIRS_IN_GROUP // self.variables))
        groups = np.array_split(np.array(subjects), -(-len(subjects) // size)) if subjects else []
        if len(self.plan.targets) <= _MOST_IN_GROUP:
            return [search for group in groups for search in step(self, group)]
        tasks, searches = [(step, group) for group in groups], []
        for found, ledgers in self.pool.run_tasks(_search_group, self._shared, tasks, "targets"):
            searches += found
            for subject, ledger in ledgers.items():
                self.ledgers[subject].add(ledger)
        return searches

    def ask(
        self,
        phase: str,
        subjects: np.ndarray,
        owner: np.ndarray,
        y: np.ndarray,
        sets: Sets,
        which: np.ndarray,
        size: int = WHOLE,
        tried: np.ndarray | None = None,
        stop_early: bool = True,
    ) -> Replies:
        """Test `subjects[owner]` against y, given each whole set or its subsets of `size`.

        Two subjects may ask the same of each other, so the second waits for the first's answer to be cached.
        """
        x, self.ledger.phase = subjects[owner], phase

        def send(part: Any) -> Replies:
            if size == WHOLE:
                return self.listed(x[part], y[part], sets, which[part])
            known = NO_POOL if tried is None else tried[part]
            return self.first_separating(x[part], y[part], sets, which[part], size, known, stop_early)

        waiting = self._mirrors(subjects, x, y) if len(subjects) > 1 else ()
        if len(waiting):
            first = np.ones(len(y), bool)
            first[waiting] = False
            halves = send(first), send(waiting)
            replies = Replies(*(np.empty((len(y), part.shape[1]), part.dtype) for part in halves[0]))
            for whole, early, late in zip(replies, *halves):
                whole[first], whole[waiting] = early, late
        else:
            replies = send(slice(None))
        self._charge(phase, subjects, owner, replies.counts)
        return replies

    def count_pass(self, subjects: np.ndarray) -> None:
        for subject in subjects.tolist():
            self.ledgers[subject].passes += 1

    def _mirrors(self, subjects: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        asking = np.zeros(self.variables, bool)
        asking[subjects] = True
        return np.flatnonzero(asking[y] & (y < x) & (not self.plan.textbook))

    def _charge(self, phase: str, subjects: np.ndarray, owner: np.ndarray, counts: np.ndarray) -> None:
        names, test = subjects.tolist(), self.plan.test.name
        tests = np.bincount(counts[:, SET_SIZE] * len(names) + owner, self.counted(counts))
        keys = np.flatnonzero(tests)
        for key, count in zip(keys.tolist(), tests[keys].tolist()):
            size, row = divmod(key, len(names))
            self.ledgers[names[row]].tests[phase, test, size] += int(count)
        if counts[:, UNTESTABLE].any():
            for subject, count in zip(names, np.bincount(owner, counts[:, UNTESTABLE]).tolist()):
                self.ledgers[subject].untestable += int(count)


def _search_group(
    shared: tuple[Plan, Tester], task: tuple[Step, np.ndarray], pool: Pool | None = None
) -> tuple[list[Search], dict[int, Ledger]]:
    asker, (step, group) = BlanketAsker(*shared, pool or Pool()), task
    return step(asker, group), asker.ledgers
