"""The batch requests through which searches put their questions to a test."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from sepset._slow import warn_if_slow
from sepset.ci.cost import Ledger
from sepset.ci.memo import NO_MEMO, Entries, Memo
from sepset.ci.requests import (
    CACHED,
    COMPUTED,
    LOG_P,
    ROWS,
    SET_SIZE,
    UNTESTABLE,
    Replies,
    Request,
    Sets,
    per_pair,
    request_for,
)
from sepset.ci.tester import Tester
from sepset.parallel.pool import Pool

_MOST_PAIRS_AT_ONCE = 1 << 19
# Rough, from PC on random graphs: its tests for each pair, and the share of a level's subsets that it tries.
_TESTS_PER_PAIR, _SHARE_TRIED = 5, 0.25


class Sweep(NamedTuple):
    """One test of every pair."""

    x: np.ndarray  # the pairs not shown independent, x < y, sorted
    y: np.ndarray
    answers: np.ndarray
    every_pair: np.ndarray | None  # log p and rows of all pairs in order; None if instant to repeat


class Asker:
    """Cuts requests into chunks, maps them over a pool, and keeps the count.

    In each request, pair i uses set `which[i]` of `sets`, or set i if `which` is None.
    The pair's own variables are never conditioned on, even if the set lists them.
    """

    def __init__(
        self,
        tester: Tester,
        pool: Pool,
        ledger: Ledger,
        alpha: float,
        cache: bool = False,
        count_repeats: bool = False,
    ) -> None:
        self.tester, self.pool, self.ledger = tester, pool, ledger
        self.log_alpha = math.log(alpha)
        self.memo = Memo() if cache else None
        self.count_repeats = count_repeats
        self._warned = False

    def listed(self, x: Any, y: Any, sets: Sets, which: Any = None) -> Replies:
        """Test each pair given its set."""
        return self._send(request_for(x, y, sets, which))

    def questions(self, asked: Sequence[tuple[int, int, Collection[int]]]) -> Replies:
        """Test each (x, y, Z)."""
        x, y, sets = zip(*asked) if asked else ((), (), ())
        return self.listed(x, y, Sets.of([sorted(members) for members in sets]))

    def all_but(self, x: Any, y: Any, left_out: Sets, which: Any = None) -> Replies:
        """Test each pair given every other variable outside its set."""
        return self._send(request_for(x, y, left_out, which)._replace(all_but=True))

    def first_separating(
        self, x: Any, y: Any, sets: Sets, which: Any, size: int, tried: Any = None, stop_early: bool = True
    ) -> Replies:
        """Try the subsets of `size` members of each pair's set, and stop at the first that separates it.

        Subsets that lie inside set `tried[i]` are skipped; NO_POOL skips none.
        Without `stop_early` all are tried. Either way the reply is the weakest test seen.
        """
        log_alpha = self.log_alpha if stop_early else math.inf
        request = request_for(x, y, sets, which)._replace(size=size, log_alpha=log_alpha)
        return self._send(
            request if tried is None else request._replace(tried=per_pair(tried, len(request.x)))
        )

    def separated(self, replies: Replies) -> np.ndarray:
        """Which pairs were shown independent. An untestable pair is neither this nor dependent."""
        return replies.log_p > self.log_alpha

    def every_pair(self, given_all: bool) -> Sweep:
        """Test every pair, given nothing or given all other variables, without listing them all at once."""
        tester, size = self.tester, self.tester.variables
        instant = tester.dependent_in_rows(slice(0, 0), given_all, self.log_alpha) is not None
        seconds = np.arange(size - 1, -1, -1) * (2e-9 if instant else tester.seconds_per_test)
        self._warn_if_slow(_TESTS_PER_PAIR * float(seconds.sum()))
        step = max(1, _MOST_PAIRS_AT_ONCE // size)
        chunks = [
            (slice(start, min(start + step, rows.stop)), given_all, self.log_alpha)
            for rows in self.pool.split(seconds)
            for start in range(rows.start, rows.stop, step)
        ]
        parts = self.pool.map(_sweep, tester, chunks, self.ledger.phase, float(seconds.sum()))
        x, y, answers = (np.concatenate([part[field] for part in parts]) for field in range(3))
        untestable = int(np.isnan(answers[:, LOG_P]).sum())
        self.ledger.untestable += untestable
        self.ledger.count(tester.settings.name, size - 2 if given_all else 0, math.comb(size, 2) - untestable)
        return Sweep(x, y, answers, None if instant else np.concatenate([part[3] for part in parts]))

    def _send(self, request: Request) -> Replies:
        if not len(request.x):
            sets = np.empty((0, max(request.size, 0)), np.int64)
            return Replies(np.empty((0, 4)), sets, np.empty((0, 4), np.int64))
        seconds = np.full(len(request.x), self.tester.seconds_per_test)
        if request.size > 0:
            candidates = request.starts[request.pool + 1] - request.starts[request.pool]
            for taken in range(min(request.size, 20)):
                seconds *= np.maximum(candidates - taken, 1) / (taken + 1)
        self._warn_if_slow(float(seconds.sum()) * (_SHARE_TRIED if request.size > 0 else 1))
        memo = NO_MEMO if self.memo is None else self.memo.table
        chunks = [(request.part(items), memo) for items in self.pool.split(seconds)]
        stage = self.ledger.phase + (f", sets of {request.size}" if request.size > 0 else "")
        parts = self.pool.map(_run, self.tester, chunks, stage, float(seconds.sum()))
        if self.memo is not None and (fresh := [entries for _, recorded in parts for entries in recorded]):
            self.memo.add(Entries(*_joined(fresh)))
        replies = Replies(*_joined([replies for replies, _ in parts]))
        self._count(replies.counts)
        return replies

    def _warn_if_slow(self, seconds: float) -> None:
        if not self._warned:
            job = f"Testing {self.tester.variables:,} columns with {self.tester.settings.name!r}"
            remedy = "Leave the method and the test on auto, set a small max_depth, or use fewer columns."
            self._warned = warn_if_slow(seconds / self.pool.width, job, remedy)

    def counted(self, counts: np.ndarray) -> np.ndarray:
        """How many tests each pair adds to the cost."""
        return counts[:, COMPUTED] + counts[:, CACHED] if self.count_repeats else counts[:, COMPUTED]

    def _count(self, counts: np.ndarray) -> None:
        by_size = np.bincount(counts[:, SET_SIZE], self.counted(counts))
        for size in by_size.nonzero()[0].tolist():
            self.ledger.count(self.tester.settings.name, size, int(by_size[size]))
        self.ledger.untestable += int(counts[:, UNTESTABLE].sum())


def _joined(parts: Sequence[Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    return parts[0] if len(parts) == 1 else [np.concatenate(field) for field in zip(*parts)]


def _run(tester: Tester, chunk: tuple[Request, Entries]) -> tuple[Replies, list[Entries]]:
    return tester.run(*chunk)


def _sweep(tester: Tester, chunk: tuple[slice, bool, float]) -> tuple[np.ndarray, ...]:
    rows, given_all, log_alpha = chunk
    asked = tester.dependent_in_rows(rows, given_all, log_alpha)
    if asked is None:
        asked = np.ones((rows.stop - rows.start, tester.variables - rows.start), bool)
    x, y = np.add(np.divmod(np.flatnonzero(asked), asked.shape[1]), rows.start)
    x, y = x[x < y], y[x < y]
    answers = (
        tester.run(request_for(x, y)._replace(all_but=given_all))[0].answers if len(x) else np.empty((0, 4))
    )
    kept = ~(answers[:, LOG_P] > log_alpha)
    return x[kept], y[kept], answers[kept], answers[:, [LOG_P, ROWS]]
