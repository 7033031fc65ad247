"""Repeating a search on resamples, to see how stable each finding is."""

from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.data.halves import half_of
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.search.plan import Plan

AUTO_REFITS = 20
_LEAST_ROWS, _LEAST_AUTO_ROWS = 10, 40
# Up to these sizes the refits take seconds, on random graphs and the published networks.
_MOST_AUTO_COLUMNS, _MOST_AUTO_CELLS = 200, 3_000_000


def refits_for(bootstrap: Any, plan: Plan, table: Table) -> int:
    """How many refits to run. "auto" never raises, and never goes by the clock."""
    if not (isinstance(bootstrap, str) and bootstrap == "auto"):
        _check_resampling(table, count := whole_number("bootstrap", bootstrap, 0))
        return count
    cheap = len(table.names) <= _MOST_AUTO_COLUMNS and table.rows * len(table.names) <= _MOST_AUTO_CELLS
    suits = (
        plan.method.weighs_score and not plan.targets and table.columns and table.cases >= _LEAST_AUTO_ROWS
    )
    return AUTO_REFITS if cheap and suits else 0


def _check_resampling(table: Table, count: int) -> None:
    if count and not table.columns:
        raise InputError(
            "bootstrap resamples rows, and a DAG or a correlation matrix has none. Leave it out."
        )
    if count and table.cases < _LEAST_ROWS:
        raise InputError(f"bootstrap needs at least {_LEAST_ROWS} rows, and the table has {table.cases}.")


def on_resamples(plan: Plan, table: Table, count: int, pool: Pool) -> list[Any]:
    """The plan's oriented findings on `count` random halves of the rows, each as one task."""
    return (
        pool.map(_search_half, (replace(plan, resample=True), table), range(count), "resamples")
        if count
        else []
    )


def _search_half(shared: tuple[Plan, Table], number: int) -> Any:
    plan, table = shared
    half = half_of(table, np.random.default_rng([plan.seed, 1, number]))
    return plan.method.orient(plan.method.search(plan, half, Pool()), plan)
