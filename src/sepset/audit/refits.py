"""Repeating a search on resamples, to see how stable each finding is."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.data.halves import half_of
from sepset.data.table import Table
from sepset.design.design import Design
from sepset.parallel.pool import Pool
from sepset.search.plan import Plan

Found = TypeVar("Found")
Search = Callable[[Design, Plan], Found]

AUTO_REFITS = 20
_LEAST_ROWS, _LEAST_AUTO_ROWS = 10, 40
# Up to these sizes the refits take seconds, on random graphs and the published networks.
_MOST_AUTO_COLUMNS, _MOST_AUTO_CELLS = 200, 3_000_000


def refits_for(bootstrap: object, plan: Plan, table: Table) -> int:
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


def on_resamples(search: Search[Found], design: Design, plan: Plan, count: int, pool: Pool) -> list[Found]:
    """What the search finds on `count` random halves of the rows, each as one task."""
    if not count:
        return []
    # Each half takes the steps anew, so only the rows from before them need travel to a worker.
    bare = replace(design, table=design.source, constraints=design.known)
    return pool.map(_search_half, (search, bare, replace(plan, resample=True)), range(count), "resamples")


def _search_half(shared: tuple[Search[Found], Design, Plan], number: int) -> Found:
    search, design, plan = shared
    half = half_of(design.source, np.random.default_rng([plan.seed, 1, number]))
    return search(design.on_rows(half), plan)
