"""The arrays that pass between searches and tests."""

import math
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np


class Answer(NamedTuple):
    """One test's answer. `log_p` is NaN when the question is untestable: it then shows nothing."""

    log_p: float
    statistic: float
    df: float  # NaN for a test that has no degrees of freedom
    rows: float


LOG_P, STATISTIC, DF, ROWS = range(4)  # the columns of an array of answers
COMPUTED, CACHED, UNTESTABLE, SET_SIZE = range(4)  # the columns of `Replies.counts`


def untestable(rows: int) -> Answer:
    return Answer(np.nan, np.nan, np.nan, rows)


class Sets(NamedTuple):
    """Sets of variables, packed: set i is `members[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    members: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[Collection[int]]) -> "Sets":
        starts = np.zeros(len(sets) + 1, np.int64)
        np.cumsum([len(members) for members in sets], out=starts[1:])
        return cls(starts, np.fromiter(chain.from_iterable(sets), np.int64))

    @classmethod
    def of_rows(cls, rows: np.ndarray) -> "Sets":
        return cls(np.arange(len(rows) + 1) * rows.shape[1], rows.astype(np.int64).ravel())

    @classmethod
    def grouped(cls, size: int, owners: np.ndarray, members: np.ndarray) -> "Sets":
        """For each of `size` owners, the sorted members that are paired with it."""
        keys = np.sort(owners * size + members)
        return cls(np.searchsorted(keys, np.arange(size + 1) * size), keys % size)

    @classmethod
    def neighbors(cls, size: int, x: np.ndarray, y: np.ndarray) -> "Sets":
        return cls.grouped(size, np.concatenate([x, y]), np.concatenate([y, x]))

    def at(self, which: int) -> list[int]:
        return list(self.members[self.starts[which] : self.starts[which + 1]].tolist())

    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> np.ndarray:
        """For each of `members`, the set that it is in."""
        return np.repeat(np.arange(len(self.starts) - 1), self.sizes())

    def where(self, kept: np.ndarray) -> "Sets":
        """The same sets, with only those of `members` that are `kept`."""
        return Sets(np.concatenate([[0], np.cumsum(kept)])[self.starts], self.members[kept])

    def take(self, which: np.ndarray) -> "Sets":
        sizes = self.sizes()[which]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        offsets = np.repeat(self.starts[which] - starts[:-1], sizes)
        return Sets(starts, self.members[offsets + np.arange(starts[-1])])


WHOLE = -1  # as a request's size: condition on the whole pool
NO_POOL = -1


class Request(NamedTuple):
    """Questions about the pairs (x[i], y[i]), each drawing its sets from pool `pool[i]` less x and y."""

    x: np.ndarray
    y: np.ndarray
    pool: np.ndarray
    tried: np.ndarray  # a pool whose subsets are known not to separate the pair, or NO_POOL
    starts: np.ndarray  # the pools, as in Sets
    members: np.ndarray
    size: int  # of the subsets to try, in lexicographic order; or WHOLE
    all_but: bool  # condition on every variable outside the pool instead
    log_alpha: float  # stop at the first answer above this

    def part(self, items: slice) -> "Request":
        return Request(self.x[items], self.y[items], self.pool[items], self.tried[items], *self[4:])


class Replies(NamedTuple):
    """For each pair of a request, its weakest test: the separating one, if the search stopped at one."""

    answers: np.ndarray  # pairs by LOG_P, STATISTIC, DF, ROWS; LOG_P is NaN if nothing was testable
    sets: np.ndarray  # pairs by size: that test's subset. It has no columns for a WHOLE request.
    counts: np.ndarray  # pairs by COMPUTED, CACHED, UNTESTABLE, SET_SIZE

    @property
    def log_p(self) -> np.ndarray:
        return self.answers[:, LOG_P]


_NO_SETS = Sets.of([()])


def request_for(x: Any, y: Any, sets: Sets = _NO_SETS, which: Any = 0) -> Request:
    """A request for one test per pair. `x` and `which` may each be one number for all pairs."""
    y = np.ascontiguousarray(y, np.int64)
    pool = np.arange(len(y)) if which is None else per_pair(which, len(y))
    return Request(per_pair(x, len(y)), y, pool, np.full(len(y), NO_POOL), *sets, WHOLE, False, math.inf)


def per_pair(values: Any, length: int) -> np.ndarray:
    column = np.empty(length, np.int64)
    column[:] = values
    return column
