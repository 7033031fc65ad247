"""`check`: what a search would make of a table."""

from collections.abc import Mapping

from sepset._errors import InputError
from sepset.audit.account import column_notes
from sepset.data.check.record import DataCheck
from sepset.data.check.relations import relation_warnings
from sepset.data.reading import Name, Names, Reading
from sepset.data.table import Table
from sepset.parallel.opening import open_pool
from sepset.run.study import open_study

_MOST_MODELLED_COLUMNS = 200  # choosing how to model categories takes a brief search


def check(
    data: object,
    *,
    types: Mapping[Name, str] | None = None,
    columns: Names | None = None,
    drop: Names | None = None,
    missing: object = None,
    counts: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    environment: Name | None = None,
    unit: Name | None = None,
) -> DataCheck:
    """Show each column's type and what a search would do with it. Print the result to read it.

    The arguments are as in `discover`.
    """
    reading = Reading(
        types,
        columns,
        drop,
        missing,
        counts,
        weights=weights,
        cluster=cluster,
        environment=environment,
        unit=unit,
    )
    study = open_study(data, reading)
    if study.check is None:
        raise InputError("A DAG has no columns to check. Give a table.")
    return study.check.with_notes(_modelling(study.table)).with_warnings(relation_warnings(study.table))


def _modelling(table: Table) -> dict[str, str]:
    """How the default search models each category."""
    if not table.levels.any() or len(table.names) > _MOST_MODELLED_COLUMNS:
        return {}
    from sepset.score.choice import bind_score
    from sepset.search.by_score.refine import categories_modelled, chosen_test

    with open_pool(-1) as pool:
        score = bind_score(chosen_test(table, None, 0, pool)[0], table, 0, pool)
    return column_notes([categories_modelled(score)])
