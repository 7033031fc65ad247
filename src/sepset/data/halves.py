"""Random halves of a table, drawn as its rows' roles require."""

import numpy as np

from sepset.data.table import Table

_LEAST_GROUPS = 10  # fewer give too few different halves, and are split as one series or environment is
_BLOCKS = 40  # enough for halves to vary freely


def half_of(table: Table, rng: np.random.Generator) -> Table:
    """Rows drawn twice would inflate every dependence.

    A half drawn without replacement has none, and varies about the whole as much as a bootstrap sample does.
    """
    roles = table.roles
    for groups in (roles.cluster, roles.unit):
        if groups is not None and len(np.unique(groups)) >= _LEAST_GROUPS:
            return _whole_groups(table, groups, rng)
    if roles.time is not None:
        moments = np.unique(roles.time, return_inverse=True)[1]
        return _whole_groups(table, moments * _BLOCKS // (moments.max() + 1), rng)
    order, strata = table.row_order, roles.unit if roles.environment is None else roles.environment
    if strata is not None:  # rows that tie in value differ in their stratum
        order = order[np.argsort(strata[order], kind="stable")]
    if table.counts is not None:
        counts = rng.binomial(table.counts[order], 0.5)
        return table.take(order[counts > 0]).with_roles(counts=counts[counts > 0])
    if strata is None:
        return table.take(np.sort(order[rng.choice(table.rows, (table.rows + 1) // 2, replace=False)]))
    order = rng.permutation(order)
    return table.take(np.sort(order[np.argsort(strata[order], kind="stable")][::2]))


def _whole_groups(table: Table, groups: np.ndarray, rng: np.random.Generator) -> Table:
    distinct = np.unique(groups)
    chosen = rng.choice(distinct, (len(distinct) + 1) // 2, replace=False)
    return table.take(np.flatnonzero(np.isin(groups, chosen)))
