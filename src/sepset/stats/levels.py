"""Features for categories that have many levels, or rare ones.

Two rare levels that meet by chance look like a perfect relation, and an indicator for each of a thousand
levels is slow. So such levels share indicators. But they may differ in a way that drives other columns,
and pooling must not hide that: the differences that some other column shows are added back. They span
at most as many dimensions as those columns do.
"""

import math
from collections.abc import Iterable
from itertools import chain
from statistics import NormalDist

import numpy as np

from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.features import Coding, Features, build_features, indicators, level_counts

_MOST_INDICATORS, _MOST_FITTED = 24, 24
_LEAST_SHARE = 0.25  # of the cases, that the levels with indicators must have
_ALPHA = 0.01  # shared among the other columns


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
    for v in fitted if len(fitted) > 1 else ():
        rivals = (np.append(row, 0)[table.columns[u]] for u in fitted if u != v for row in added[u])
        codings[v] = _with_differences(table, v, features, rivals)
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


def _with_differences(table: Table, v: int, features: Features, rivals: Iterable[np.ndarray] = ()) -> Coding:
    """The differences that `rivals` show are added whether or not they are beyond chance."""
    coding, counts = features.codings[v], level_counts(table, v)
    freedom = np.count_nonzero(counts) - 1 - len(coding.values)
    others = np.delete(np.arange(len(features.values)), slice(*features.starts[v : v + 2]))
    if freedom < 1 or not len(others):
        return coding
    groups = _groups(table, v, counts)
    sizes = np.bincount(groups, counts)
    pooled = np.append(counts < sizes[groups], False)
    rows = np.flatnonzero(pooled[table.columns[v]])
    codes, weights = (
        table.columns[v][rows].astype(np.intp),
        1.0 if table.counts is None else table.counts[rows],
    )
    # A chi-square's quantile, after Wilson and Hilferty (1931).
    z, spread = -NormalDist().inv_cdf(_ALPHA / len(others)), math.sqrt(2 / 9 / freedom)
    bar, shown = freedom * (1 - spread**2 + z * spread) ** 3, []
    cases = counts[pooled[:-1]].sum() * table.roles.worth
    for at, column in enumerate(chain((features.values[other] for other in others.tolist()), rivals)):
        values = column[rows]
        sums = np.bincount(codes, values * weights, len(counts))
        means = (np.bincount(groups, sums) / np.maximum(sizes, 1))[groups]
        deviations = (sums - counts * means) / np.sqrt(np.maximum(counts, 1))
        total = (values * weights) @ values - counts @ means**2
        if at >= len(others) or (cases - 1) * (deviations @ deviations) > bar * max(total, 1e-9):
            shown.append(deviations)
    if not shown:
        return coding
    _, strengths, directions = np.linalg.svd(np.array(shown), full_matrices=False)
    added = directions[strengths > 1e-6 * strengths[0]][:_MOST_FITTED] * np.sqrt(
        counts.sum() / np.maximum(counts, 1)
    )
    skew = max(coding.skew, abs(added**3 @ coding.shares).max())
    return Coding(np.concatenate([coding.values, added]), coding.shares, skew, int(freedom) - len(added))
