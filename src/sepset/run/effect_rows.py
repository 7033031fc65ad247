"""The rows that a question is asked of, and what is believed of their columns."""

from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.data.check.prepare import load
from sepset.data.reading import ROW_ROLES, Reading
from sepset.data.source import Source
from sepset.data.table import Table
from sepset.data.weights import weights_of
from sepset.design.roles import with_index
from sepset.effects.beliefs import Beliefs
from sepset.effects.strengths import edge_strengths
from sepset.graph.constraints import Constraints
from sepset.graph.graph import Graph
from sepset.results.graph_record import GraphRecord
from sepset.run.study import Purpose, Study, open_study

# An effect keeps odd rows, tries indicators for whole numbers, and sees for itself what fixes the cause.
_ONLY_FOR_SEARCHES = ("odd-rows-left-out", "numbers-as-names", "derived-category")

Rows = tuple[Table, Beliefs | None, tuple[Notice, ...]]


def rows_for_adjustment(data: object, reading: Reading, needed: tuple[str, ...]) -> Rows:
    """Every column is read, since others may foretell gaps, or show that whole groups were treated."""
    study = open_study(_rows_of(data, reading), reading, Purpose(needed, adapts=False))
    return _table_of(study, needed), None, study.notices


def rows_for_graph(graph: Graph, data: object, reading: Reading, needed: tuple[str, ...]) -> Rows:
    """The `needed` columns must be in the table, and other nodes may be hidden."""
    if data is None:
        raise InputError(
            "An effect needs a table, and this graph came from none. Give one as data=, "
            "or ask graph.adjustment_set(cause, outcome), which needs none."
        )
    source = _rows_of(data, reading)
    for name in sorted(set(needed).intersection(graph.latent)):
        raise InputError(f"The graph marks {name!r} as latent, so it cannot be used. Remove that mark.")
    if reading.columns is None:
        reading = replace(reading, columns=[name for name in source.names if name in graph.nodes])
    study = open_study(source, reading, Purpose(needed, adapts=False))
    assert study.check is not None
    notices = study.notices
    if lacking := [name for name in graph.nodes if name not in source.names and name not in graph.latent]:
        finding = (
            f"The table has no column for {quoted(lacking, 8)}, so the graph is read with "
            f"{'them' if lacking[1:] else 'it'} hidden."
        )
        notices += (Notice("nodes-without-columns", finding, "If that is not meant, spell the names alike."),)
    roles = study.whole.roles.named
    fixed = [*study.check.held_fixed, *(roles[role] for role in ("environment", "unit") if role in roles)]
    return _table_of(study, needed), Beliefs(graph, fixed=fixed), notices


def rows_for_result(result: GraphRecord, data: object, reading: Reading, needed: tuple[str, ...]) -> Rows:
    """Its own rows, or `data` read as its search read them. Other rows of the same columns draw a warning."""
    if result.check is None:
        return rows_for_graph(result.graph, data, reading, needed)
    for name in needed:
        if name not in result.graph.nodes:
            result._position(name)
    beliefs, searched = beliefs_of(result), _reading_of(result)
    given = {option: value for option, value in reading.given().items() if value != getattr(searched, option)}
    if data is None:
        if result._whole is None:
            raise InputError(
                "A saved result holds no rows. Give its table too, as in effect(..., data=table)."
            )
        table = result._whole
        _refuse_matrix(table.correlation is not None)
        for role, column in given.items():
            table = _with_role(table, role, str(column), needed)
        return table, beliefs, result.check.warnings

    reading = replace(searched, **given)  # type: ignore[arg-type]
    source = _rows_of(data, reading)
    try:
        if lacking := [name for name in result.check.used if name not in source.names]:
            raise InputError(f"It lacks {quoted(lacking, 8)}. Give the table that was searched.")
        study = _read_alike(source, reading, result, needed)
    except InputError as error:
        raise InputError(f"The table does not match the result. {error}") from None
    assert study.check is not None
    notices = list(study.notices)
    if difference := _difference(result, study, bool(given)):
        finding = (
            f"The table does not match the one that was searched: {difference}. "
            "The graph is taken to hold for these rows too."
        )
        notices.insert(0, Notice("other-rows", finding))
    return _table_of(study, needed), replace(beliefs, fixed=study.check.held_fixed), tuple(notices)


def beliefs_of(result: GraphRecord) -> Beliefs:
    graph = result.graph
    beliefs = Beliefs(graph, result.claimed, result._bases, result._resisted)
    if not result.knowledge:
        return beliefs
    index = {name: i for i, name in enumerate(graph.nodes)}
    unused = (
        [column.name for column in result.check.columns if column.name not in index] if result.check else []
    )
    known = Constraints(result.knowledge, graph.nodes, unused)
    return replace(
        beliefs,
        exogenous=[graph.nodes[v] for v in known.exogenous],
        precedes=lambda first, second: known.precedes(index[first], index[second]),
        allows=lambda cause, effect: known.allows(index[cause], index[effect]),
    )


def bearing_on(notices: Iterable[Notice], table: Table, columns: Collection[str]) -> list[Notice]:
    """Those about the rows, about these columns, or about a column that was left out."""
    return [
        notice
        for notice in notices
        if notice.code not in _ONLY_FOR_SEARCHES
        and (not notice.columns or any(name in columns or name not in table.index for name in notice.columns))
    ]


def _rows_of(data: object, reading: Reading) -> Source:
    if isinstance(data, Graph):
        raise InputError("An effect needs a table as its data. Give the graph as graph=.")
    roles = {role: name for role, name in reading.given().items() if role in ROW_ROLES and name is not False}
    source = load(with_index(data, roles))
    _refuse_matrix(not isinstance(source, Source))
    assert isinstance(source, Source)
    return source


def _refuse_matrix(is_matrix: bool) -> None:
    if is_matrix:
        raise InputError("An effect needs the table's rows, not a correlation matrix. Give them as data=.")


def _table_of(study: Study, needed: tuple[str, ...]) -> Table:
    """An effect never leaves out odd rows, since a rare and costly event may be all of it."""
    for name in needed:
        study.position(name)
    return study.whole


def _reading_of(result: GraphRecord) -> Reading:
    """A result keeps its options as text."""
    names = {field.name for field in fields(Reading)}
    options: dict[str, Any] = {name: value for name, value in result.settings.items() if name in names}
    if options.get("lags", "auto") != "auto":
        options["lags"] = int(options["lags"])
    if (season := options.get("season", "auto")) != "auto":
        options["season"] = list(map(float, season)) if isinstance(season, list) else float(season)
    return Reading(**options)


def _with_role(table: Table, role: str, name: str, needed: tuple[str, ...]) -> Table:
    """A column that the search took for a variable becomes the rows' weights or clusters."""
    if (
        role not in ("weights", "cluster")
        or name not in table.index
        or (role == "weights" and table.counts is not None)
    ):
        raise InputError(f"The search did not read {name!r} as {role}. Give the table too, as data=.")
    if name in needed:
        raise InputError(f"Column {name!r} is given two roles. Give each role its own column.")
    v = table.index[name]
    if table.gaps[v] or name in table.logged or (role == "weights" and table.levels[v]):
        raise InputError(f"The search did not read {name!r} as {role}. Give the table too, as data=.")
    values = (
        weights_of(table.columns[v], name)
        if role == "weights"
        else np.unique(table.columns[v], return_inverse=True)[1]
    )
    table = table.with_roles(**{role: values}, named={**table.roles.named, role: name})
    table = table.select([other for other in range(len(table.names)) if other != v])
    return table.take(np.flatnonzero(values)) if role == "weights" and not values.all() else table


def _read_alike(source: Source, reading: Reading, result: GraphRecord, needed: tuple[str, ...]) -> Study:
    """A search's test, or the size of its table, may have typed a column otherwise, or kept it."""
    assert result.check is not None
    dated = any(notice.code == "read-as-series" for notice in result.warnings)
    study = open_study(source, reading, Purpose(needed, finds_time=dated))
    assert study.check is not None
    exempt = {*study.check.held_fixed, *study.whole.roles.named.values()}
    before = {
        c.name: c for c in result.check.columns if c.name in result.graph.nodes and c.name not in exempt
    }
    kinds = {c.name: c.kind for c in study.check.columns if c.name in study.whole.index}
    if not (changed := {name: c.kind for name, c in before.items() if kinds.get(name) != c.kind}):
        return study
    coded = study.whole.coded
    retyped = replace(reading, types=dict([*changed.items(), *(reading.types or {}).items()]))
    study = open_study(source, retyped, Purpose(needed, adapts=False, finds_time=dated))
    table = study.whole
    for name in changed:
        if name not in table.index or (table.levels[table.index[name]] or -1) > before[name].levels:
            raise InputError(f"Column {name!r} is no longer a {before[name].kind} like the one searched.")
    return replace(study, whole=replace(table, coded=coded))


def _difference(result: GraphRecord, study: Study, reread: bool) -> str:
    """A result keeps no rows, but its edges' strengths tell one table from another."""
    assert result.check is not None and study.check is not None
    if reread:  # under other roles, the same rows have other strengths
        return ""
    if study.check.rows != result.check.rows:
        return f"it has {study.check.rows:,} rows, not {result.check.rows:,}"
    table = study.table if result.settings.get("odd_rows_left_out") else study.whole
    if table.roles.time is not None or table.roles.weights is not None:
        return ""
    if not table.index.keys() >= set(result.graph.nodes):
        return "its values differ"
    saved = [each for each in result._strengths if each.kind == "->" and each.settled]
    fresh = edge_strengths(table, [(table.index[s.cause], table.index[s.effect], s.kind) for s in saved])
    pairs = ((a.partial_correlation or 0, b.partial_correlation or 0) for a, b in zip(saved, fresh))
    return "" if all(abs(a - b) < 1e-4 for a, b in pairs) else "its values differ"
