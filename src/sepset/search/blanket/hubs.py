"""Saying early that a hub will make a search over subsets slow."""

import math

import numpy as np

from sepset._notice import Notice, emit
from sepset.search.blanket.asker import BlanketAsker

# Tuned on hubs of 15 to 500 neighbours, so that no published network or random graph draws the warning.
_LEAST_KEPT = 0.9  # a step that removes fewer than a tenth of the columns has met the true neighbours
_MANY_QUICK_TESTS, _MANY_SLOW_TESTS, _SLOW_SECONDS = 2e7, 1e4, 1e-3
_MOST_COUNTED = 60  # columns; past it the count is beyond any machine


class HubWatch:
    """Warns at once, since the search may never reach the end at which the other warnings are given."""

    def __init__(self, asker: BlanketAsker, subjects: np.ndarray) -> None:
        self.plan, self.names, self.subjects = asker.plan, asker.tester.table.names, subjects
        self.many = _MANY_SLOW_TESTS if asker.tester.seconds_per_test > _SLOW_SECONDS else _MANY_QUICK_TESTS
        self.quiet = np.full(len(subjects), asker.plan.resample)

    def look(self, before: np.ndarray, after: np.ndarray) -> None:
        """`before` and `after` count each subject's possible neighbours around one step of its search."""
        stalled = (after >= _LEAST_KEPT * before) & (after > math.log2(self.many) / 2) & ~self.quiet
        for row in np.flatnonzero(stalled).tolist():
            left = int(after[row])
            sizes = range(int(min(left - 1, self.plan.max_depth, _MOST_COUNTED)) + 1)
            if left * sum(math.comb(left - 1, size) for size in sizes) > self.many:
                self.quiet[row] = True
                emit([self._warning(self.names[self.subjects[row]], left)])

    def _warning(self, name: str, left: int) -> Notice:
        return Notice(
            "slow-hub",
            f"{name!r} looks like a hub, with up to {left:,} neighbours. Each doubles the time of "
            f"{self.plan.method.name!r}, so this search may be very slow.",
            "Use the method 'refine' or 'iamb', or set a small max_depth (--max-depth 2).",
            [name],
        )
