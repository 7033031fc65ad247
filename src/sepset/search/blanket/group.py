"""The searches of several variables, stepped together so that they share each request."""

from collections.abc import Sequence

import numpy as np

from sepset.ci.requests import CACHED, COMPUTED, LOG_P, ROWS, STATISTIC, UNTESTABLE, Replies, Sets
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
        self.starved = np.zeros(shape, bool)  # a question had too few rows
        self.conditioned = np.zeros(shape, bool)
        self._sets, self._set_count = [NOTHING], 1
        self._scanning = np.zeros(len(subjects), bool)

    def others(self) -> np.ndarray:
        return np.arange(self.asker.variables) != self.subjects[:, None]

    def test(self, phase: str, owner: np.ndarray, y: np.ndarray, sets: Sets) -> np.ndarray:
        """Return each pair's log p given its owner's whole set. The latest testable answer is kept."""
        marginal = not len(sets.members)
        replies = self.asker.ask(phase, self.subjects, owner, y, sets, owner)
        untestable = self.starved[owner, y] = np.isnan(replies.log_p)
        kept = ~untestable | np.isnan(self.log_p[owner, y]) if untestable.any() else slice(None)
        which = 0 if marginal else self._store(sets) + owner[kept]
        self._record(owner[kept], y[kept], replies.answers[kept], which)
        self._scan(owner, replies)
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
        replies = self.asker.ask("subsets", self.subjects, owner, y, pools, owner, size, tried, stop_early)
        counts = replies.counts
        answered, starved = counts[:, COMPUTED] + counts[:, CACHED] > 0, counts[:, UNTESTABLE] > 0
        self.starved[owner[starved], y[starved]] = True
        weaker = answered & ~(replies.log_p <= self.log_p[owner, y])
        which = self._store(Sets.of_rows(replies.sets[weaker])) + np.arange(weaker.sum())
        self._record(owner[weaker], y[weaker], replies.answers[weaker], which)
        separated = replies.log_p > self.log_alpha
        self.conditioned[owner[separated, None], replies.sets[separated]] = True
        self._scan(owner, replies)
        going_on: np.ndarray = answered | ~starved
        return going_on

    def separated(self, owner: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.log_p[owner, y] > self.log_alpha

    def strongest(self, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The owners with a dependent column in `among`, and the strongest such column of each.

        Ties go to the larger statistic, then to the earlier column.
        """
        log_p = np.where(among & (self.log_p <= self.log_alpha), self.log_p, np.inf)
        least = log_p.min(axis=1)
        owner = np.flatnonzero(least < np.inf)
        tied = log_p[owner] == least[owner, None]
        return owner, np.where(tied, np.fmax(self.statistic[owner], 0), -1).argmax(axis=1)

    def pools(self, among: np.ndarray) -> Sets:
        """Each owner's columns in `among`. The strongest are the likeliest separators, so they lead."""
        owner, y = cells(among)
        if not self.plan.textbook:
            y = y[np.lexsort((self.log_p[owner, y], owner))]
        return Sets(np.searchsorted(owner, np.arange(len(among) + 1)), np.ascontiguousarray(y))

    def end_pass(self) -> None:
        """Count one pass over the data for each search that has tested anything since the last."""
        self.asker.count_pass(self.subjects[self._scanning])
        self._scanning[:] = False

    def finish(
        self, kept: np.ndarray, undecided: np.ndarray, stopped: Sequence[str | None] | None = None
    ) -> list[Search]:
        sets = joined(self._sets)
        members, doubts, conditioned = map(_listed, (kept, undecided, self.conditioned | kept))
        evidence = [Evidence(*arrays, sets) for arrays in zip(self.log_p, self.rows, self.which)]
        return list(map(Search, members, evidence, doubts, conditioned, stopped or [None] * len(kept)))

    def _store(self, sets: Sets) -> int:
        first = self._set_count
        self._sets.append(sets)
        self._set_count += len(sets.starts) - 1
        return first

    def _record(self, owner: np.ndarray, y: np.ndarray, answers: np.ndarray, which: np.ndarray | int) -> None:
        flat = owner * self.asker.variables + y
        self.log_p.ravel()[flat], self.statistic.ravel()[flat] = answers[:, LOG_P], answers[:, STATISTIC]
        self.rows.ravel()[flat], self.which.ravel()[flat] = answers[:, ROWS], which

    def _scan(self, owner: np.ndarray, replies: Replies) -> None:
        self._scanning[owner[self.asker.counted(replies.counts) > 0]] = True


def _listed(among: np.ndarray) -> list[list[int]]:
    columns, ends = cells(among)[1].tolist(), np.cumsum(among.sum(axis=1)).tolist()
    return [columns[start:end] for start, end in zip([0, *ends], ends)]
