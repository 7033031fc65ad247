"""Penalised scores of a variable given its parents; lower is better.

The difference between two of them is a likelihood-ratio statistic less a threshold, so a search
can weigh tests against each other. Equivalent DAGs have equal totals.
Every parent costs 2 ln n beyond its coefficients (Chen and Chen 2008), which tightens as tables widen.

A search asks for one *step*: `step(state, y, trial, k, offered, changed)`. The parents are `trial[:k]`,
sorted, and the `offered` variables after them may each be added. It returns the parents' score, and sets
`changed[i]` to the score with `trial[i]` dropped or added; where that is no better, any higher value will do.
"""

import functools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import specialise
from sepset.ci.requests import Sets
from sepset.ci.tester import Tester
from sepset.data.table import Table
from sepset.parallel.pool import Pool

step: Any = None  # replaced in each copy of the kernel

_MOST_PARENTS = 100
_ROWS_PER_PARENT = 4
_ROUNDING_PER_ROW = 1e-8


class Association(NamedTuple):
    """Variable v owns the features `starts[v]:starts[v + 1]`."""

    starts: np.ndarray
    correlations: Callable[[slice], np.ndarray]  # of these features with all


class Score:
    """A score on the table of the test that goes with it. A new one sets `step` and `new_state`."""

    step: Any
    allows_gaps = True  # else the search fills them
    single = False  # whether each variable is one number, so that a parent is tried in nanoseconds

    def __init__(self, tester: Tester, min_effect: float = 0.0) -> None:
        self.tester, self.variables, self.rows = tester, tester.variables, tester.table.sample_size
        self.min_effect = min_effect
        self.per_parent = 2 * math.log(max(self.variables, tester.table.penalised_as))
        self.per_coefficient = self.per_parent + math.log(
            self.rows
        )  # what a parent with one coefficient pays
        # The floor is on a pair's strength: the least that a parent pays, however many coefficients it has.
        self.penalty = max(self.per_coefficient, self._gain_at(min_effect))
        self.most_parents = max(1, min(self.variables - 1, _MOST_PARENTS, self.rows // _ROWS_PER_PARENT))
        self.tolerance = _ROUNDING_PER_ROW * self.rows  # scores this close are equal

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tester, self.min_effect)

    def binds(self, min_effect: float) -> bool:
        """Whether this floor on strength would raise the penalty."""
        return self._gain_at(min_effect) > self.penalty

    def _gain_at(self, partial_correlation: float) -> float:
        return -self.rows * math.log1p(-(partial_correlation**2))

    def new_state(self, parents: int) -> Any:
        """What `step` reads, with one thread's scratch space for up to this many parents."""
        raise NotImplementedError

    def modelling(self, v: int) -> tuple[str, np.ndarray | None]:
        """How a category is modelled, and the number for each of its levels if it has one."""
        return "a full table", None

    def screener(self, pool: Pool) -> Tester | None:
        """The test that proposes pairs, given all other variables."""
        return self.tester

    def association(self, pool: Pool) -> Association:
        """What proposes pairs where the rows are too few for that test."""
        raise NotImplementedError

    def of_families(
        self, state: Any, variables: Sequence[int], parents: Sequence[Collection[int]]
    ) -> np.ndarray:
        """Each variable's score given its parents."""
        scores, sets = np.empty(len(variables)), Sets.of([sorted(causes) for causes in parents])
        _build_scorer(self.step)(state, np.array(variables, np.int64), sets, scores, np.empty(self.variables))
        return scores


def fitted_rows(table: Table) -> tuple[list[np.ndarray], np.ndarray]:
    """A variable says nothing of its causes where an experiment set it.

    Return the sets of rows that are left to some variable, and each one's set: from 1, or 0 for all rows.
    """
    if table.targeted is None:
        return [], np.zeros(len(table.names), np.int64)
    patterns, which = np.unique(
        np.vstack([np.zeros(len(table.targeted), bool), table.targeted.T]), axis=0, return_inverse=True
    )
    subsets = [np.flatnonzero(~pattern[table.roles.environment]) for pattern in patterns[1:]]
    return subsets, which.ravel()[1:].copy()


@functools.cache
def _build_scorer(step: Any) -> Any:
    return specialise([_score_each], True, step=step)


def _score_each(
    state: Any, variables: np.ndarray, sets: Sets, scores: np.ndarray, changed: np.ndarray
) -> None:
    for i in range(len(variables)):
        parents = sets.members[sets.starts[i] : sets.starts[i + 1]]
        scores[i] = step(state, variables[i], parents, len(parents), 0, changed)
