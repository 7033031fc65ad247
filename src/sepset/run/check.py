"""`check`: what a search would make of a table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sepset.data.check.record import DataCheck
from sepset.data.check.relations import relation_warnings
from sepset.data.table import Table
from sepset.parallel.opening import open_pool
from sepset.run.reading import read_checked

_MOST_MODELLED_COLUMNS = 200  # choosing how to model categories takes a brief search


def check(
    data: Any,
    *,
    types: Mapping[Any, str] | None = None,
    columns: Iterable[Any] | None = None,
    drop: Iterable[Any] | None = None,
    missing: Iterable[Any] | None = None,
    counts: Any = None,
) -> DataCheck:
    """Show each column's type and what a search would do with it. Print the result to read it.

    `data` is a pandas or Polars frame, an Arrow table, a 2-D array or a path. `types` maps names to
    "number", "category" or "log"; `columns` and `drop` choose columns; `missing` lists the values that
    mean missing, or maps names to them; `counts` names a column of frequencies. Every search takes the
    same arguments.
    """
    options = {"types": types, "columns": columns, "drop": drop, "missing": missing, "counts": counts}
    table, found, _ = read_checked(data, options)
    warnings = (*found.warnings, *relation_warnings(table))
    return replace(found.with_notes(_modelling(table)), warnings=warnings)


def _modelling(table: Table) -> dict[str, str]:
    """How the default search models each category."""
    if not table.levels.any() or len(table.names) > _MOST_MODELLED_COLUMNS:
        return {}
    from sepset.score.choice import bind_score
    from sepset.search.by_score.modelling import about_categories
    from sepset.search.by_score.refine import chosen_test

    with open_pool(-1) as pool:
        return about_categories(bind_score(chosen_test(table, None, 0, pool)[0], table, 0, pool))[1]
