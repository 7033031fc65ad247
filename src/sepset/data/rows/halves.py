"""Random halves of a table, drawn as its rows' roles require."""

from dataclasses import replace

import numpy as np

from sepset.data.table import Table


def half_of(table: Table, rng: np.random.Generator) -> Table:
    """Rows drawn twice would inflate every dependence.

    A half drawn without replacement has none, and varies about the whole as much as a bootstrap sample does.
    """
    order = table.row_order
    if table.counts is None:
        return table.take(np.sort(order[rng.choice(table.rows, (table.rows + 1) // 2, replace=False)]))
    counts = rng.binomial(table.counts[order], 0.5)
    return replace(table.take(order[counts > 0]), counts=counts[counts > 0])
