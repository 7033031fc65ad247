"""The rows that an effect is estimated on, and whether they belong with its graph."""

from dataclasses import replace
from typing import Any

from sepset._errors import InputError, quoted
from sepset.data.check.prepare import load, prepare
from sepset.data.check.record import DataCheck
from sepset.data.odd_rows import without_odd_rows
from sepset.data.table import Table
from sepset.effects.strengths import edge_strengths
from sepset.graph.graph import Graph
from sepset.results.result import Result

_COLUMN_OPTIONS = ("types", "columns", "drop", "missing", "counts")
_ROW_OPTIONS = ("environment", "interventions", "unit")


def rows_for_graph(
    graph: Graph, data: Any, reading: dict[str, Any], needed: list[str]
) -> tuple[Table, list[str], list[str]]:
    """The table, the columns that are left out for being held fixed already, and any warnings.

    The `needed` columns must be in it, and other nodes may be hidden.
    """
    if data is None:
        raise InputError(
            "An effect needs a table, and this graph came from none. Give one as data=, "
            "or ask graph.adjustment_set(cause, outcome), which needs none."
        )
    source = load(data)
    chosen = [name for name in source.names if name in graph._index]
    table, check = _read(source, {"columns": chosen} | reading, protect=needed, keep_copies=True)
    warnings = list(check.warnings)
    if lacking := [name for name in graph.nodes if name not in source.names]:
        warnings.append(
            f"The table has no column for {quoted(lacking, 8)}, so the graph is read with "
            f"{'them' if lacking[1:] else 'it'} hidden. If that is not meant, spell the names alike."
        )
    fixed = [c.name for c in check.columns if c.note.startswith("constant")]
    return (
        table,
        [*fixed, *(str(reading[role]) for role in ("environment", "unit") if role in reading)],
        warnings,
    )


def rows_for_result(result: Result, data: Any, reading: dict[str, Any]) -> tuple[Table, list[str]]:
    """Its own rows, or `data` read as its search read them. Other rows of the same columns draw a warning."""
    if data is None:
        if result._table is None:
            raise InputError(
                "A saved result holds no rows. Give its table too, as in effect(..., data=table)."
            )
        return result._table, []
    assert result.check is not None
    source = load(data)
    own = {
        option: result.settings[option]
        for option in (*_COLUMN_OPTIONS, *_ROW_OPTIONS)
        if option in result.settings
    }
    try:
        if lacking := [c.name for c in result.check.columns if c.used and c.name not in source.names]:
            raise InputError(f"It lacks {quoted(lacking, 8)}. Give the table that was searched.")
        table, check = _read_alike(source, own | reading, result)
    except InputError as error:
        raise InputError(f"The table does not match the result. {error}") from None
    odd: list[str] = []
    if result.settings.get("odd_rows_left_out"):
        table, odd = without_odd_rows(table, True)
    if check.rows != result.check.rows:
        difference = f"it has {check.rows:,} rows, not {result.check.rows:,}"
    elif not _same_strengths(result, table):
        difference = "its values differ"
    else:
        return table, []
    warning = (
        f"The table does not match the one that was searched: {difference}. "
        "The graph is taken to hold for these rows too."
    )
    return table, [warning, *check.warnings, *odd]


def _read(source: Any, reading: dict[str, Any], **options: Any) -> tuple[Table, DataCheck]:
    options |= {option: reading[option] for option in _COLUMN_OPTIONS if option in reading}
    if roles := {option: reading[option] for option in _ROW_OPTIONS if option in reading}:
        from sepset.design.roles import prepare_with_roles

        return prepare_with_roles(source, roles=roles, **options)
    return prepare(source, **options)


def _read_alike(source: Any, reading: dict[str, Any], result: Result) -> tuple[Table, DataCheck]:
    """A search's test, or the size of its table, may have typed a column otherwise, or kept it."""
    assert result.check is not None
    before = {c.name: c for c in result.check.columns if c.name in result.graph._index}
    table, check = _read(source, reading)
    kinds = {c.name: c.kind for c in check.columns if c.name in table.index}
    if not (changed := {name: c.kind for name, c in before.items() if kinds.get(name) != c.kind}):
        return table, check
    coded = table.coded
    table, check = _read(source, reading | {"types": changed | reading.get("types", {})})
    for name in changed:
        if name not in table.index or (table.levels[table.index[name]] or -1) > before[name].levels:
            raise InputError(f"Column {name!r} is no longer a {before[name].kind} like the one searched.")
    return replace(table, coded=coded), check


def _same_strengths(result: Result, table: Table) -> bool:
    """A result keeps no rows, but its edges' strengths tell one table from another."""
    saved = [each for each in result._strengths if each.kind == "->" and each.settled]
    fresh = edge_strengths(table, [(table.index[s.cause], table.index[s.effect], s.kind) for s in saved])
    return all(
        abs((a.partial_correlation or 0) - (b.partial_correlation or 0)) < 1e-4 for a, b in zip(saved, fresh)
    )
