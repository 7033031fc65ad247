"""Features for categories that have many levels, or rare ones.

Two rare levels that meet by chance look like a perfect relation, and an indicator for each of a thousand
levels is slow. So such levels share indicators. But they may differ in a way that drives other columns,
and pooling must not hide that: the differences that some other column shows are added back. They span
at most as many dimensions as those columns do.
"""

import math
from statistics import NormalDist

import numpy as np

from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.features import Coding, Features, build_features, indicators, level_counts

_MOST_INDICATORS, _MOST_FITTED = 24, 24
_LEAST_SHARE = 0.25  # of the cases, that the levels with indicators must have
_ALPHA = 0.01  # shared among the other columns
_CELLS_AT_ONCE = 1 << 17


def pooled_codings(table: Table) -> dict[int, Coding]:
    counts = {v: level_counts(table, v) for v in np.flatnonzero(table.levels).tolist()}
    return {v: indicators(sizes, _groups(table, v, sizes)) for v, sizes in counts.items()}


def tailored_features(table: Table, curved: np.ndarray, pool: Pool) -> Features:
    features = build_features(table, curved, pool, pooled_codings(table))
    codings = {v: _with_differences(table, v, features) for v in features.codings}
    added = {v: coding.values[len(features.codings[v].values) :] for v, coding in codings.items()}
    if not (fitted := [v for v in added if len(added[v])]):
        return features
    # One category's means hold a little of another's effect, which a regression on both must be able to undo.
    if len(fitted) > 1:
        owners = np.repeat(fitted, [len(added[v]) for v in fitted])
        rivals = np.array([np.append(row, 0)[table.columns[v]] for v in fitted for row in added[v]])
        for v in fitted:
            codings[v] = _with_differences(table, v, features, rivals[owners != v])
    del features
    return build_features(table, curved, pool, codings)


def _groups(table: Table, v: int, counts: np.ndarray) -> np.ndarray:
    """Each level's group: its own, or one of the pools."""
    own = np.arange(len(counts))
    rare = counts < min(math.sqrt(table.cases / table.roles.worth), counts.max() / 2)
    if len(counts) > _MOST_INDICATORS + 1:
        rare |= counts <= np.sort(counts)[-_MOST_INDICATORS - 1]
    if counts[~rare].sum() > _LEAST_SHARE * counts.sum():
        return np.where(rare, rare.argmax(), own)
    # Among very many levels none deserves a place of its own. Two pools leave something to relate to.
    seen, first = np.unique(table.columns[v][table.row_order], return_index=True)
    lots = np.zeros(len(counts) + 1)  # scrambled, since that order follows the other columns' values
    lots[seen] = np.random.default_rng(0).random(table.rows)[first]
    order = np.lexsort((lots[:-1], counts))
    groups = np.empty_like(own)
    groups[order] = np.cumsum(counts[order]) > counts.sum() / 2
    return groups


def _with_differences(table: Table, v: int, features: Features, rivals: np.ndarray | None = None) -> Coding:
    """The differences that the rows of `rivals` show are added whether or not they are beyond chance."""
    coding, counts = features.codings[v], level_counts(table, v)
    freedom = np.count_nonzero(counts) - 1 - len(coding.values)
    others = np.ones(len(features.values), bool)
    others[slice(*features.starts[v : v + 2])] = False
    if freedom < 1 or not others.any():
        return coding
    pools = _Pools(table, v, counts)
    # A chi-square's quantile, after Wilson and Hilferty (1931).
    z, spread = -NormalDist().inv_cdf(_ALPHA / np.count_nonzero(others)), math.sqrt(2 / 9 / freedom)
    bar = freedom * (1 - spread**2 + z * spread) ** 3
    most = pools.sizes.sum() * table.roles.worth - 1  # the statistic, if the levels explained everything
    if most <= bar:
        return coding
    shown, step = [], max(_CELLS_AT_ONCE // len(pools.rows), 1)
    for first in range(0, len(others), step):
        deviations, totals = pools.deviations(features.values[first : first + step])
        beyond_chance = most * np.vecdot(deviations, deviations) > bar * np.maximum(totals, 1e-9)
        shown.append(deviations[beyond_chance & others[first : first + step]])
    if rivals is not None:
        shown.append(pools.deviations(rivals)[0])
    if not len(differences := np.concatenate(shown)):
        return coding
    _, strengths, directions = np.linalg.svd(differences, full_matrices=False)
    directions = directions[strengths > 1e-6 * strengths[0]][:_MOST_FITTED]
    added = np.zeros((len(directions), len(counts)))
    added[:, pools.levels] = directions * np.sqrt(counts.sum() / pools.sizes)
    skew = max(coding.skew, abs(added**3 @ coding.shares).max())
    return Coding(np.concatenate([coding.values, added]), coding.shares, skew, int(freedom) - len(added))


class _Pools:
    """The levels of a category that share an indicator, and their rows, sorted by level."""

    def __init__(self, table: Table, v: int, counts: np.ndarray) -> None:
        groups, codes = _groups(table, v, counts), table.columns[v]
        pooled = (counts > 0) & (counts < np.bincount(groups, counts)[groups])
        rows = np.flatnonzero(np.append(pooled, False)[codes])
        self.rows = rows[np.argsort(codes[rows], kind="stable")]
        self.weights = 1.0 if table.counts is None else table.counts[self.rows]
        self.levels = np.flatnonzero(pooled)
        self.sizes, self.firsts = counts[self.levels], np.searchsorted(codes[self.rows], self.levels)
        self.members = groups[self.levels, None] == np.unique(groups[self.levels])  # levels by pools

    def deviations(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per feature: each level's departure from its pool's mean, and the sum of squares within pools."""
        values = features.take(self.rows, axis=1)
        weighted = values * self.weights
        sums = np.add.reduceat(weighted, self.firsts, axis=1)
        means = sums @ self.members / (self.sizes @ self.members) @ self.members.T
        totals = np.vecdot(weighted, values) - means**2 @ self.sizes
        return (sums - self.sizes * means) / np.sqrt(self.sizes), totals
