"""The one test that best accounts for each pair: its separating test, or an edge's weakest.

Most pairs fall to a single rule, such as "independent given nothing", and have no record of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from sepset.ci.requests import LOG_P, ROWS, Replies, Sets

if TYPE_CHECKING:  # a saved result opens without the compiler
    from sepset.ci.asker import Sweep
    from sepset.ci.tester import Tester

STEPS = ("marginal", "screen", "subsets", "re-check", "knowledge", "peel", "parents", "flexible")
MOST_VARIABLES_SAVED_IN_FULL = 3000  # 4.5 million p-values, 48 MB
NOTHING, ALL_OTHERS, PARENTS = "nothing", "all others", "parents"


class Records(NamedTuple):
    keys: np.ndarray  # x * variables + y, with x < y
    log_p: np.ndarray
    rows: np.ndarray
    steps: np.ndarray  # positions in STEPS. A "screen" record lists the variables that it left out.
    sets: Sets

    def take(self, which: np.ndarray) -> "Records":
        keys, log_p, rows, steps, sets = self
        return Records(keys[which], log_p[which], rows[which], steps[which], sets.take(which))


def pair_keys(variables: int, x: Any, y: Any) -> np.ndarray:
    return np.minimum(x, y).astype(np.int64) * variables + np.maximum(x, y)


def among(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`np.isin`, without its detour through `np.unique`."""
    known = np.sort(known)
    return np.append(known, np.iinfo(np.int64).max)[np.searchsorted(known, keys)] == keys


class EvidenceLog:
    """Collects tests as a search runs."""

    def __init__(self, variables: int) -> None:
        self.variables = variables
        self._batches: list[Records] = []
        self.add("marginal", [], [], np.empty((0, 4)), Sets.of([]))

    def add(self, step: str, x: Any, y: Any, answers: np.ndarray, sets: Sets) -> None:
        steps = np.full(len(answers), STEPS.index(step), np.uint8)
        keys = pair_keys(self.variables, np.asarray(x, np.int64), np.asarray(y, np.int64))
        self._batches.append(Records(keys, answers[:, LOG_P], answers[:, ROWS], steps, sets))

    def keep(self, records: Records) -> None:
        self._batches.append(records)

    def add_replies(self, step: str, x: np.ndarray, y: np.ndarray, replies: Replies) -> None:
        self.add(step, x, y, replies.answers, Sets.of_rows(replies.sets))

    def add_sweep(self, step: str, sweep: "Sweep") -> None:
        self.add(step, sweep.x, sweep.y, sweep.answers, Sets.of_rows(np.empty((len(sweep.x), 0))))

    def weakest(self) -> Records:
        """For each pair, sorted, the test with the highest p; the earliest, if none was testable."""
        keys, log_p, rows, steps = map(np.concatenate, zip(*(batch[:4] for batch in self._batches)))
        sizes = np.concatenate([[0], *(batch.sets.sizes() for batch in self._batches)])
        sets = Sets(np.cumsum(sizes), np.concatenate([batch.sets.members for batch in self._batches]))
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        if len(firsts):
            highest = np.repeat(np.fmax.reduceat(log_p[order], firsts), np.diff(firsts, append=len(order)))
            order = order[(log_p[order] == highest) | np.isnan(highest)]
            order = order[np.diff(keys[order], prepend=-1) != 0]
        return Records(keys, log_p, rows, steps, sets).take(order)


@dataclass(frozen=True)
class Unrecorded:
    """The rule for pairs without a record. Their values are stored, or else worked out when wanted."""

    given: str  # NOTHING, ALL_OTHERS, or the PARENTS of whichever of the two comes later
    variables: int
    stored: np.ndarray | None = None  # log p and rows, for all pairs in order
    tester: "Tester | None" = None
    parents: Sets | None = None
    rank: np.ndarray | None = None  # each variable's place in an order of the DAG

    @classmethod
    def of_sweep(cls, sweep: "Sweep", tester: "Tester", given: str) -> "Unrecorded":
        return cls(given, tester.variables, sweep.every_pair, tester if sweep.every_pair is None else None)

    def later(self, x: Any, y: Any) -> np.ndarray:
        assert self.rank is not None
        return np.where(self.rank[x] > self.rank[y], x, y)

    def values(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Log p and rows for pairs with x < y; both NaN if they were too many to save."""
        if self.stored is not None:
            return self.stored[x * (2 * self.variables - x - 1) // 2 + y - x - 1]
        if self.tester is None or not len(x):
            return np.full((len(x), 2), np.nan)
        from sepset.ci.asker import request_for

        request = request_for(x, y)._replace(all_but=self.given == ALL_OTHERS)
        if self.parents is not None:
            request = request_for(x, y, self.parents, self.later(x, y))
        return self.tester.run(request)[0].answers[:, [LOG_P, ROWS]]


class PairTest(NamedTuple):
    step: str
    given: list[int]
    log_p: float
    rows: float  # NaN if the values were not saved


@dataclass(frozen=True)
class Evidence:
    records: Records
    unrecorded: Unrecorded

    @cached_property
    def _padded_keys(self) -> np.ndarray:
        return np.append(self.records.keys, -1)

    def locate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each pair's row of `records`, or -1."""
        keys = pair_keys(self.unrecorded.variables, x, y)
        rows = np.searchsorted(self.records.keys, keys)
        return np.where(self._padded_keys[rows] == keys, rows, -1)

    def log_p(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        rows = self.locate(x, y)
        log_p = np.append(self.records.log_p, np.nan)[rows]
        x, y = x[rows < 0], y[rows < 0]
        log_p[rows < 0] = self.unrecorded.values(np.minimum(x, y), np.maximum(x, y))[:, 0]
        return log_p

    def overruled(
        self, step: str, x: Sequence[int], y: Sequence[int], answers: np.ndarray, sets: Sets
    ) -> Self:
        """With these tests in place of whatever accounted for their pairs."""
        log = EvidenceLog(self.unrecorded.variables)
        log.add(step, x, y, answers, sets)
        log.keep(self.records.take(np.flatnonzero(~among(self.records.keys, log.weakest().keys))))
        return replace(self, records=log.weakest())

    def conditions_on(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Whether z is in each pair's set, where pairs without a record were tested given nothing."""
        records, rows, size = self.records, self.locate(x, y), self.unrecorded.variables
        owners = records.sets.owners()
        listed = among(rows * size + z, owners * size + records.sets.members)
        return listed != np.append(records.steps == STEPS.index("screen"), False)[rows]

    def test_of(self, x: int, y: int) -> PairTest:
        records, rest = self.records, self.unrecorded
        pair = np.array([min(x, y)]), np.array([max(x, y)])

        def others(left_out: Any) -> list[int]:
            return sorted(set(range(rest.variables)) - {x, y, *left_out})

        if (row := int(self.locate(*pair)[0])) >= 0:
            step, members = STEPS[records.steps[row]], records.sets.at(row)
            given = others(members) if step == "screen" else [v for v in members if v not in (x, y)]
            return PairTest(step, given, float(records.log_p[row]), float(records.rows[row]))
        values = rest.values(*pair)[0].tolist()
        if rest.parents is not None:
            given = [v for v in rest.parents.at(int(rest.later(x, y))) if v not in (x, y)]
            return PairTest("parents", given, *values)
        return (
            PairTest("marginal", [], *values)
            if rest.given == NOTHING
            else PairTest("screen", others(()), *values)
        )
