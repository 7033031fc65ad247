"""Repeating a search on resamples, to see how stable each finding is."""

from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.search.plan import Plan

_LEAST_ROWS = 10


def check_resampling(table: Table, count: int) -> None:
    if count and not table.columns:
        raise InputError(
            "bootstrap resamples rows, and a DAG or a correlation matrix has none. Leave it out."
        )
    if count and table.rows < _LEAST_ROWS:
        raise InputError(f"bootstrap needs at least {_LEAST_ROWS} rows, and the table has {table.rows}.")


def on_resamples(plan: Plan, table: Table, count: int, pool: Pool) -> list[Any]:
    """The plan's oriented findings on `count` random halves of the rows, each as one task.

    Rows drawn twice would inflate every dependence. A half drawn without replacement has none, and
    varies about the whole as much as a bootstrap sample does.
    """
    return (
        pool.map(_search_half, (replace(plan, resample=True), table), range(count), "resamples")
        if count
        else []
    )


def _search_half(shared: tuple[Plan, Table], number: int) -> Any:
    plan, table = shared
    rows = np.random.default_rng([plan.seed, 1, number]).choice(
        table.rows, (table.rows + 1) // 2, replace=False
    )
    return plan.method.orient(plan.method.search(plan, table.take(np.sort(rows)), Pool()), plan)
