"""Repeating a search on resamples, to see how stable each finding is."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from sepset._errors import InputError
from sepset.data.table import Table
from sepset.parallel.pool import Pool

Outcome = TypeVar("Outcome")
_LEAST_ROWS = 10


def check_resampling(table: Table, count: int) -> None:
    if count and not table.columns:
        raise InputError(
            "bootstrap resamples rows, and a DAG or a correlation matrix has none. Leave it out."
        )
    if count and table.rows < _LEAST_ROWS:
        raise InputError(f"bootstrap needs at least {_LEAST_ROWS} rows, and the table has {table.rows}.")


def on_resamples(
    search: Callable[[Any, Table], Outcome], plan: Any, table: Table, count: int, seed: int, pool: Pool
) -> list[Outcome]:
    """`search(plan, half)` on `count` random halves of the rows, each as one task.

    Rows drawn twice would inflate every dependence. A half drawn without replacement has none, and
    varies about the whole as much as a bootstrap sample does.
    """
    return pool.map(_search_half, (search, plan, table, seed), range(count), "resamples")


def _search_half(shared: tuple[Callable[[Any, Table], Outcome], Any, Table, int], number: int) -> Outcome:
    search, plan, table, seed = shared
    rows = np.random.default_rng([seed, 1, number]).choice(table.rows, (table.rows + 1) // 2, replace=False)
    return search(plan, table.take(np.sort(rows)))
