"""Each search's share of the cost of requests that several searches make together."""

from collections.abc import Mapping

import numpy as np

from sepset._kernel import kernel
from sepset.ci.cost import Ledger
from sepset.ci.requests import CACHED, COMPUTED, SET_SIZE, UNTESTABLE


class Tally:
    """Kept in arrays, a row for each subject, until `charge` writes it into the ledgers."""

    def __init__(self, subjects: np.ndarray, test: str, count_repeats: bool) -> None:
        self.subjects, self.test, self.count_repeats = subjects, test, count_repeats
        self.tests: dict[str, np.ndarray] = {}  # per phase: subjects by set size
        self.untestable, self.passes, self.scanning = np.zeros((3, len(subjects)), np.int64)

    def add(self, phase: str, owner: np.ndarray, counts: np.ndarray, largest_set: int) -> None:
        tests = self.tests.get(phase)
        if tests is None or tests.shape[1] <= largest_set:
            self.tests[phase] = np.zeros((len(self.subjects), 2 * largest_set + 8), np.int64)
            if tests is not None:
                self.tests[phase][:, : tests.shape[1]] = tests
        _add(owner, counts, self.count_repeats, self.tests[phase], self.untestable, self.scanning)

    def end_pass(self) -> None:
        """Count one pass over the data for each search that has tested anything since the last."""
        self.passes += self.scanning
        self.scanning[:] = 0

    def charge(self, ledgers: Mapping[int, Ledger]) -> None:
        own = [ledgers[subject] for subject in self.subjects.tolist()]
        for ledger, untestable, passes in zip(own, self.untestable.tolist(), self.passes.tolist()):
            ledger.untestable += untestable
            ledger.passes += passes
        for phase, tests in self.tests.items():
            rows, sizes = tests.nonzero()
            for row, size, count in zip(rows.tolist(), sizes.tolist(), tests[rows, sizes].tolist()):
                own[row].tests[phase, self.test, size] += count


@kernel
def _add(
    owner: np.ndarray,
    counts: np.ndarray,
    count_repeats: bool,
    tests: np.ndarray,
    untestable: np.ndarray,
    scanning: np.ndarray,
) -> None:
    for i in range(len(owner)):
        counted = counts[i, COMPUTED] + counts[i, CACHED] * count_repeats
        tests[owner[i], counts[i, SET_SIZE]] += counted
        untestable[owner[i]] += counts[i, UNTESTABLE]
        scanning[owner[i]] |= counted > 0
