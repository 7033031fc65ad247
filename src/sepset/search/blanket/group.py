"""The searches of several variables, stepped together so that they share each request."""

from collections.abc import Sequence

import numpy as np

from sepset._kernel import kernel
from sepset.ci.requests import CACHED, COMPUTED, LOG_P, ROWS, STATISTIC, UNTESTABLE, Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import Evidence, joined
from sepset.search.blanket.findings import Search

NOTHING = Sets.of([()])


def cells(among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The owners and columns in `among`. `np.nonzero` gives the same, several times more slowly."""
    return np.divmod(np.flatnonzero(among), among.shape[1])


class Group:
    """Row i of each array is about `subjects[i]`. A question is a row, its `owner`, and a column y."""

    def __init__(self, asker: BlanketAsker, subjects: np.ndarray, log_alpha: float | None = None) -> None:
        self.asker, self.subjects, self.plan = asker, subjects, asker.plan
        self.log_alpha = asker.log_alpha if log_alpha is None else log_alpha
        shape = len(subjects), asker.variables
        self.log_p, self.statistic = np.full(shape, np.nan), np.zeros(shape)
        self.rows, self.which = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        self._kept = self.log_p, self.statistic, self.rows, self.which
        self.starved = np.zeros(shape, bool)  # a question had too few rows
        self.conditioned = np.zeros(shape, bool)
        self._sets, self._set_count = [NOTHING], 1
        self.tally = asker.tally(subjects)

    def others(self) -> np.ndarray:
        return np.arange(self.asker.variables) != self.subjects[:, None]

    def test(self, phase: str, owner: np.ndarray, y: np.ndarray, sets: Sets) -> np.ndarray:
        """Return each pair's log p given its owner's whole set. The latest testable answer is kept."""
        replies = self.asker.ask(phase, self.tally, owner, y, sets, owner)
        first = self._store(sets) if len(sets.members) else 0
        _keep_latest(owner, y, replies.answers, first, self.starved, *self._kept)
        return replies.log_p

    def test_subsets(
        self,
        owner: np.ndarray,
        y: np.ndarray,
        pools: Sets,
        size: int,
        tried: np.ndarray | None = None,
        stop_early: bool = True,
    ) -> np.ndarray:
        """Try subsets of each owner's pool; the weakest answer so far is kept.

        Return which pairs could go on to larger subsets: all but those for which these were all untestable.
        """
        replies = self.asker.ask("subsets", self.tally, owner, y, pools, owner, size, tried, stop_early)
        going_on, marks = np.empty(len(y), bool), (self.starved, self.conditioned)
        kept = _keep_weakest(
            owner, y, *replies, self._set_count, self.log_alpha, going_on, *marks, *self._kept
        )
        self._store(Sets.of_rows(replies.sets[:kept]))
        return going_on

    def separated(self, owner: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.log_p[owner, y] > self.log_alpha

    def strongest(self, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The owners with a dependent column in `among`, and the strongest such column of each.

        Ties go to the larger statistic, then to the earlier column.
        """
        best = np.full(len(among), -1)
        _find_strongest(among, self.log_p, self.statistic, self.log_alpha, best)
        owner = np.flatnonzero(best >= 0)
        return owner, best[owner]

    def pools(self, among: np.ndarray) -> Sets:
        """Each owner's columns in `among`. The strongest are the likeliest separators, so they lead."""
        owner, y = cells(among)
        if not self.plan.textbook:
            y = y[np.lexsort((self.log_p[owner, y], owner))]
        return Sets(np.searchsorted(owner, np.arange(len(among) + 1)), np.ascontiguousarray(y))

    def finish(
        self, kept: np.ndarray, undecided: np.ndarray, stopped: Sequence[str | None] | None = None
    ) -> list[Search]:
        self.tally.charge(self.asker.ledgers)
        sets = joined(self._sets)
        members, doubts, conditioned = map(_listed, (kept, undecided, self.conditioned | kept))
        evidence = [Evidence(*arrays, sets) for arrays in zip(self.log_p, self.rows, self.which)]
        return list(map(Search, members, evidence, doubts, conditioned, stopped or [None] * len(kept)))

    def _store(self, sets: Sets) -> int:
        first = self._set_count
        self._sets.append(sets)
        self._set_count += len(sets.starts) - 1
        return first


def _listed(among: np.ndarray) -> list[list[int]]:
    columns, ends = cells(among)[1].tolist(), np.cumsum(among.sum(axis=1)).tolist()
    return [columns[start:end] for start, end in zip([0, *ends], ends)]


# The kernels take plain arrays, which numba tells apart far sooner than it does the fields of a tuple.
@kernel
def _keep_latest(
    owner: np.ndarray,
    y: np.ndarray,
    answers: np.ndarray,
    first_set: int,
    starved: np.ndarray,
    log_p: np.ndarray,
    statistic: np.ndarray,
    rows: np.ndarray,
    which: np.ndarray,
) -> None:
    """The owners' sets are stored from `first_set` on; 0 is the empty set, for all."""
    for i in range(len(y)):
        at = owner[i], y[i]
        starved[at] = np.isnan(answers[i, LOG_P])
        if not starved[at] or np.isnan(log_p[at]):
            log_p[at], statistic[at], rows[at] = answers[i, LOG_P], answers[i, STATISTIC], answers[i, ROWS]
            which[at] = first_set + owner[i] if first_set else 0


@kernel
def _keep_weakest(
    owner: np.ndarray,
    y: np.ndarray,
    answers: np.ndarray,
    sets: np.ndarray,
    counts: np.ndarray,
    first_set: int,
    log_alpha: float,
    going_on: np.ndarray,
    starved: np.ndarray,
    conditioned: np.ndarray,
    log_p: np.ndarray,
    statistic: np.ndarray,
    rows: np.ndarray,
    which: np.ndarray,
) -> int:
    """Move the sets of the answers that are kept to the front of `sets`, and return their number."""
    kept = 0
    for i in range(len(y)):
        at = owner[i], y[i]
        answered = counts[i, COMPUTED] + counts[i, CACHED] > 0
        starved[at] |= counts[i, UNTESTABLE] > 0
        going_on[i] = answered or counts[i, UNTESTABLE] == 0
        for k in range(sets.shape[1]):
            conditioned[owner[i], sets[i, k]] |= answers[i, LOG_P] > log_alpha
            sets[kept, k] = sets[i, k]
        if answered and not answers[i, LOG_P] <= log_p[at]:
            log_p[at], statistic[at], rows[at] = answers[i, LOG_P], answers[i, STATISTIC], answers[i, ROWS]
            which[at] = first_set + kept
            kept += 1
    return kept


@kernel
def _find_strongest(
    among: np.ndarray, log_p: np.ndarray, statistic: np.ndarray, log_alpha: float, best: np.ndarray
) -> None:
    for row in range(len(among)):
        least, largest = log_alpha, -1.0
        for y in range(among.shape[1]):
            if among[row, y] and log_p[row, y] <= least:
                size = statistic[row, y] if statistic[row, y] > 0 else 0.0
                if log_p[row, y] < least or size > largest:
                    best[row], least, largest = y, log_p[row, y], size
