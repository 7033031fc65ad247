"""Penalised scores of a variable given its parents; lower is better.

The difference between two of them is a likelihood-ratio statistic less a threshold, so a search
can weigh tests against each other. Equivalent DAGs have equal totals.
Every parent costs 2 ln n beyond its coefficients (Chen and Chen 2008), which tightens as tables widen.

A search asks for one *step*: `step(state, y, trial, k, offered, fixed)`. The parents are `trial[:k]`,
the `offered` variables after them may each be added, and parents from `fixed` on may each be dropped.
The answer is the parents' score, the best score one change away, and that change's place in `trial`.
"""

import functools
import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from sepset._kernel import specialise
from sepset.ci.requests import Sets
from sepset.ci.tester import Tester
from sepset.parallel.pool import Pool

step: Any = None  # replaced in each copy of the kernel

_MOST_PARENTS = 100
_ROWS_PER_PARENT = 4
_ROUNDING_PER_ROW = 1e-8


class Score:
    """A score on the table of the test that goes with it. A new one sets `step` and `new_state`."""

    step: Any
    allows_gaps = True  # else the search fills them

    def __init__(self, tester: Tester, min_effect: float = 0.0) -> None:
        self.tester, self.variables, self.rows = tester, tester.variables, tester.table.rows
        self.per_parent = 2 * math.log(self.variables)
        self.floor = -self.rows * math.log1p(-(min_effect**2))  # the least that a parent is charged
        self.most_parents = max(1, min(self.variables - 1, _MOST_PARENTS, self.rows // _ROWS_PER_PARENT))
        self.tolerance = _ROUNDING_PER_ROW * self.rows  # scores this close are equal

    def new_state(self, parents: int) -> Any:
        """What `step` reads, with one thread's scratch space for up to this many parents."""
        raise NotImplementedError

    def linear(self) -> Any:
        """The terms of a score that has one number for each column; None for any other."""
        return None

    def screener(self, pool: Pool) -> Tester | None:
        """The test that proposes pairs, given all other variables."""
        return self.tester

    def of_families(
        self, state: Any, variables: Sequence[int], parents: Sequence[Collection[int]]
    ) -> np.ndarray:
        """Each variable's score given its parents."""
        scores, sets = np.empty(len(variables)), Sets.of([sorted(causes) for causes in parents])
        _build_scorer(self.step)(state, np.array(variables, np.int64), sets, scores)
        return scores


@functools.cache
def _build_scorer(step: Any) -> Any:
    return specialise([_score_each], True, step=step)


def _score_each(state: Any, variables: np.ndarray, sets: Sets, scores: np.ndarray) -> None:
    for i in range(len(variables)):
        parents = sets.members[sets.starts[i] : sets.starts[i + 1]]
        scores[i] = step(state, variables[i], parents, len(parents), 0, len(parents))[0]
