"""The score for categories: a full table of each variable given its parents."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset.ci.memo import hash_codes
from sepset.ci.tester import Tester
from sepset.ci.tests.contingency import CountTester
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import GAP, Table
from sepset.parallel.pool import Pool
from sepset.score.protocol import Association, Score, fitted_rows
from sepset.stats.clusters import clustering_of
from sepset.stats.counting import MOST_CELLS, Strata, count_cells, new_strata
from sepset.stats.features import build_features, level_counts
from sepset.stats.layout import Layout, build_layout
from sepset.stats.levels import pooled_codings

# The screen only proposes, so a sample of rows will do.
_MOST_SCREEN_ROWS, _MOST_SCREEN_CELLS = 10_000, 20_000_000
_MOST_NEAREST_ROWS = 2000
# Tuned on the published discrete networks, at 500 to 20,000 rows.
_PRIOR_ROWS, _CELL_CHARGE = 30.0, 3.0
_PRIOR_CHARGE = 5.0  # per parent: so strong a prior alone charges too little for a small table


# Sums are of whole numbers, so a table's evidence is the same in whatever order its variables come.
_UNIT, _LOG_UNIT = 2.0**24, 2.0**40
_SLOTS_PER_PAIR, _MOST_SLOT_BITS = 128, 21  # 34 MB
_SCREEN_LEVELS = 25
_LEAST_STRATA = 64  # a parent is added only up to this many strata, or one for each case
_FEW = 8  # a smaller count takes a product, and a larger one Stirling's series


class _Tallies(NamedTuple):
    layout: Layout
    strata: Strata
    per_parent: float
    for_floor: float  # what a floor on strength adds to that
    worth: float  # as in Rows
    clustering: np.ndarray  # as in Table; empty without clusters
    most_clustering: float
    shares: np.ndarray  # per variable and level: its share of the rows
    masks: np.ndarray  # per variable: the column of the layout that is a gap where it is not fitted, or -1
    codes: np.ndarray
    # Each set's evidence, shared by all threads. A slot holds the value and its XOR with the key, so a
    # half-written one is just a miss (Hyatt and Mann 2002).
    known: np.ndarray
    members: np.ndarray  # this and the next: scratch
    tables: np.ndarray  # the family's table, one without a parent, one without y, and the cells' priors


@routine
def _dirichlet_step(
    tallies: _Tallies, y: int, trial: np.ndarray, k: int, offered: int, changed: np.ndarray
) -> float:
    """Twice the evidence of the parents' joint table, less twice that of y's and theirs.

    Many families share each. The rows are counted once for the family and once for each addition, and
    the other tables are sums of those.
    """
    codes, known, layout, order = tallies.codes, tallies.known, tallies.layout, tallies.strata.order
    mask, members, tables = tallies.masks[y], tallies.members, tallies.tables
    first, key, cells, counted, score = int(mask >= 0), codes[mask], layout.levels[y], False, np.inf
    most_strata = max(layout.rows * tallies.worth, _LEAST_STRATA)
    order[0], order[first] = mask, y
    for i in range(k):
        order[first + 1 + i], key, cells = (
            trial[i],
            key ^ codes[trial[i]],
            min(cells * layout.levels[trial[i]], 1 << 40),
        )
    for at in range(-1, k + offered):  # the first is no change
        x, size, levels = trial[max(at, 0)], k + (at >= k) - (0 <= at < k), layout.levels[y]
        parents_key, total = (
            key ^ codes[x] if at >= 0 else key,
            cells * layout.levels[x] if at >= k else cells,
        )
        slot, joint_slot = parents_key & (len(known) - 1), (parents_key ^ codes[y]) & (len(known) - 1)
        fits = total <= MOST_CELLS and (at < k or total <= levels * most_strata)
        alone, joint = known[slot, 0], known[joint_slot, 0]
        if fits and (
            known[slot, 1] ^ alone != parents_key or known[joint_slot, 1] ^ joint != parents_key ^ codes[y]
        ):
            if at >= k or not counted:
                order[first + 1 + k], counted = x, counted or at < k
                count_cells(layout, tallies.strata, first + 1 + k + (at >= k), True)
                for cell in range(total):
                    tables[int(at >= k), cell] = tallies.strata.counts[cell]
            members[0], before = y, levels
            for i in range(size):
                members[1 + i] = x if i == k else trial[i + (0 <= at <= i)]
                before *= layout.levels[trial[i]] if i < at < k else 1
            if 0 <= at < k:
                total = _sum_out(tables, 0, 1, total, before, layout.levels[x])
            joint = _evidence(tallies, int(at >= 0), 0, size + 1)
            _sum_out(tables, int(at >= 0), 2, total, 1, levels)
            alone = _evidence(tallies, 2, 1, size + 1)
            known[slot, 0], known[slot, 1] = alone, alone ^ parents_key
            known[joint_slot, 0], known[joint_slot, 1] = joint, joint ^ parents_key ^ codes[y]
        value = (
            2 * (alone - joint) / _UNIT + (tallies.per_parent + tallies.for_floor) * size if fits else np.inf
        )
        if len(tallies.clustering):
            value += _cluster_charge(tallies, y, trial, k, at)
        if at < 0:
            score = value
        else:
            changed[at] = value
    return score


@routine
def _cluster_charge(tallies: _Tallies, y: int, trial: np.ndarray, k: int, toggled: int) -> float:
    """What the parents gain by chance from being alike in clusters, with `trial[toggled]` added or dropped.

    The variance of each term of the table, interactions included, grows with its members' clustering.
    """
    clustering, levels, terms, pairs = tallies.clustering, tallies.layout.levels, 1.0, 0.0
    for i in range(k + 1):
        if i != toggled if i < k else toggled >= k:
            x = trial[i if i < k else toggled]
            terms *= 1 + (levels[x] - 1) * clustering[x] / tallies.most_clustering
            pairs += clustering[x]
    per_term = _CELL_CHARGE * (levels[y] - 1) * tallies.most_clustering
    return clustering[y] * (per_term * (terms - 1) + tallies.per_parent * pairs)


@routine
def _sum_out(tables: np.ndarray, source: int, target: int, cells: int, before: int, levels: int) -> int:
    """Sum over the variable of these `levels`, which follows `before` cells. Return the cells left."""
    after = cells // (before * levels)
    for outer in range(before):
        for inner in range(after):
            total = 0
            for level in range(levels):
                total += tables[source, (outer * levels + level) * after + inner]
            tables[target, outer * after + inner] = total
    return before * after


@routine
def _evidence(tallies: _Tallies, table: int, first: int, last: int) -> int:
    """The evidence of the table of `members[first:last]`, less a constant, in units: the mean of two.

    One is the log BDe marginal likelihood (Heckerman, Geiger and Chickering 1995), with a prior that expects
    independent columns with their observed shares. It charges large tables far above chance. The other is
    the log likelihood, less a charge near chance for each occupied cell, which rises as the rows run out.
    """
    tables, cells, total = tallies.tables, 1, 0
    tables[3, 0] = int(math.log(_PRIOR_ROWS) * _LOG_UNIT)
    for i in range(first, last):
        variable = tallies.members[i]
        levels = tallies.layout.levels[variable]
        for cell in range(cells - 1, -1, -1):
            prior = tables[3, cell]
            for level in range(levels):
                tables[3, cell * levels + level] = prior + tallies.shares[variable, level]
        cells *= levels
    counted = occupied = single = 0
    for cell in range(cells):
        if tables[table, cell]:
            counted += tables[table, cell]
            count, log_prior = tables[table, cell] * tallies.worth, tables[3, cell] / _LOG_UNIT
            # A fraction of a case counts as that chance of one.
            fit = count * log_prior if count <= 1 else _log_rising(log_prior, count) + count * math.log(count)
            total += int(fit * _UNIT)
            occupied += int(min(count, 1) * _UNIT)
            single += int(max(1 - abs(count - 1), 0) * _UNIT)
    cases = max(counted * tallies.worth, 1)
    charge = _CELL_CHARGE / 2 * (occupied + single) / _UNIT / (1.001 - occupied / _UNIT / cases)
    return (total - int(charge * _UNIT)) // 2


@leaf
def _log_rising(log_prior: float, count: float) -> float:
    """ln Gamma(prior + count) - ln Gamma(prior)."""
    prior, product = math.exp(log_prior), 1.0
    if count < _FEW and count != int(count):
        return log_prior + math.lgamma(prior + count) - math.lgamma(prior + 1)
    for i in range(1, int(min(count, _FEW))):
        product *= prior + i
    if count <= _FEW:
        return log_prior + math.log(product)
    low, high = prior + _FEW, prior + count
    series = (1 / high - 1 / low) / 12 - (1 / high**3 - 1 / low**3) / 360
    return (
        log_prior
        + math.log(product)
        + (high - 0.5) * math.log(high)
        - (low - 0.5) * math.log(low)
        - (count - _FEW)
        + series
    )


class DirichletScore(Score):
    step = staticmethod(_dirichlet_step)
    allows_gaps = False
    tester: CountTester

    def __init__(self, tester: CountTester, min_effect: float = 0.0) -> None:
        super().__init__(tester, min_effect)
        table = tester.table
        subsets, which = fitted_rows(table)
        self.layout = build_layout(_with_masks(table, subsets)) if subsets else tester.layout
        self.masks = np.where(which > 0, self.variables + which - 1, -1)
        counts = np.ones((len(self.layout.levels), table.levels.max()))
        for v, levels in enumerate(table.levels.tolist()):
            counts[v, :levels] = level_counts(table, v) / table.cases
        self.shares = np.round(np.log(np.maximum(counts, 1e-12)) * _LOG_UNIT).astype(np.int64)
        slots = 1 << min((_SLOTS_PER_PAIR * self.variables**2).bit_length(), _MOST_SLOT_BITS)
        self.known = np.zeros((slots, 2), np.int64)

    def screener(self, pool: Pool) -> Tester | None:
        table = self.tester.table
        width = int(np.minimum(table.levels, _SCREEN_LEVELS).sum())
        rows = min(table.cases, _MOST_SCREEN_ROWS, _MOST_SCREEN_CELLS // width)
        if rows < 2 * width:
            return None
        return Tailored(curved=())._bind(table.sample(rows), self.tester.setup, pool)

    def association(self, pool: Pool) -> Association:
        table = self.tester.table.sample(_MOST_NEAREST_ROWS)
        features = build_features(table, False, pool, pooled_codings(table))
        values = (features.values / math.sqrt(table.rows)).astype(np.float32)
        return Association(features.starts, lambda own: values[own] @ values.T)

    def new_state(self, parents: int) -> Any:
        table, clustering = self.tester.table, clustering_of(self.tester.table)
        return _Tallies(
            self.layout,
            new_strata(self.layout, parents + 3),
            per_parent=self.per_parent + _PRIOR_CHARGE,
            for_floor=self.penalty - self.per_coefficient,
            worth=float(table.roles.worth),
            clustering=clustering,
            most_clustering=clustering.max(initial=1e-9),
            shares=self.shares,
            masks=self.masks,
            codes=hash_codes(len(self.layout.levels))[0],
            known=self.known,
            members=np.empty(parents + 3, np.int64),
            tables=np.empty((4, MOST_CELLS), np.int64),
        )


def _with_masks(table: Table, subsets: list[np.ndarray]) -> Table:
    """For each set of rows, a column of one level that is a gap elsewhere: counting passes over gaps."""
    masks, ones = np.full((len(subsets), table.rows), GAP, np.int8), np.ones(len(subsets), np.int64)
    for mask, rows in zip(masks, subsets):
        mask[rows] = 0
    levels, gaps = np.append(table.levels, ones), np.append(table.gaps, ones)
    return replace(
        table,
        names=(*table.names, *[""] * len(masks)),
        columns=(*table.columns, *masks),
        levels=levels,
        gaps=gaps,
    )
