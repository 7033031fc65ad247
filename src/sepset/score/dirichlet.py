"""The score for categories: a full table of each variable given its parents."""

import math
from typing import Any, NamedTuple

import numpy as np

from sepset import ci
from sepset._kernel import routine
from sepset.ci.tester import Tester
from sepset.ci.tests.contingency import CountTester
from sepset.parallel.pool import Pool
from sepset.score.families import cached_state, step_by_families
from sepset.score.protocol import Score
from sepset.stats.counting import MOST_CELLS, Layout, Strata, count_cells, new_strata

_MOST_SCREEN_CELLS = 20_000_000  # of indicators; the screen only proposes, so a sample of rows will do
# Tuned on the published discrete networks, at 500 to 20,000 rows.
_PRIOR_ROWS = 30.0
_PRIOR_CHARGE = 5.0  # per parent: so strong a prior alone charges too little for a small table


class _Tallies(NamedTuple):
    layout: Layout
    strata: Strata
    per_parent: float
    shares: np.ndarray  # per variable and level: its share of the rows


@routine
def _dirichlet_score(tallies: _Tallies, y: int, parents: np.ndarray, k: int) -> float:
    """Minus twice the BDe marginal likelihood (Heckerman, Geiger and Chickering 1995).

    The prior expects independent columns with their observed shares. BDeu's uniform prior must be kept
    so weak, lest it join skewed columns, that it misses mild dependences.
    """
    layout, counts = tallies.layout, tallies.strata.counts
    levels, strata = layout.levels[y], 1
    tallies.strata.order[0] = y
    for i in range(k):
        tallies.strata.order[i + 1] = parents[i]
        strata *= layout.levels[parents[i]]
        if strata * levels > MOST_CELLS:
            return np.inf
    count_cells(layout, tallies.strata, k + 1)
    likelihood = 0.0
    for stratum in range(strata):
        total = 0
        for level in range(levels):
            total += counts[level * strata + stratum]
        if not total:
            continue
        prior, rest = _PRIOR_ROWS, stratum
        for i in range(k - 1, -1, -1):
            prior *= tallies.shares[parents[i], rest % layout.levels[parents[i]]]
            rest //= layout.levels[parents[i]]
        likelihood += math.lgamma(prior) - math.lgamma(prior + total)
        for level in range(levels):
            count, cell_prior = counts[level * strata + stratum], prior * tallies.shares[y, level]
            if count:
                likelihood += math.lgamma(cell_prior + count) - math.lgamma(cell_prior)
    return -2 * likelihood + tallies.per_parent * k


class DirichletScore(Score):
    step = staticmethod(step_by_families(_dirichlet_score))
    allows_gaps = False
    tester: CountTester

    def screener(self, pool: Pool) -> Tester | None:
        table = self.tester.table
        width = int(table.levels.sum())
        rows = min(table.rows, _MOST_SCREEN_CELLS // width)
        if rows < 2 * width:
            return None
        sample = table.take(np.arange(rows) * table.rows // rows) if rows < table.rows else table
        return ci.Block()._bind(sample, self.tester.setup, pool)

    def new_state(self, parents: int) -> Any:
        table, layout = self.tester.table, self.tester.layout
        shares = (
            np.array([np.bincount(codes, minlength=table.levels.max()) for codes in table.columns])
            / self.rows
        )
        tallies = _Tallies(
            layout, new_strata(layout, parents + 1), max(self.per_parent + _PRIOR_CHARGE, self.floor), shares
        )
        return cached_state(tallies, self.variables)
