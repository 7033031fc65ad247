"""Reading a table whose rows have roles: an environment, a unit, a time."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.data.check.aside import Aside
from sepset.data.check.choices import read_choices
from sepset.data.check.counts import counted_rows
from sepset.data.check.missing import without_missing
from sepset.data.check.record import DataCheck
from sepset.data.read.levels import levels_of
from sepset.data.reading import Reading
from sepset.data.source import Source, spell
from sepset.data.table import Table
from sepset.data.weights import weights_of
from sepset.design.background import Background
from sepset.design.groups import background_of_groups, groups_of
from sepset.design.time.clock import times_of
from sepset.design.time.placing import place_in_time
from sepset.design.time.series import as_series

# Checks a source's columns, but for those with roles, each of which has a note.
Prepare = Callable[[Source, dict[str, str]], tuple[Table, DataCheck]]

_NOTES = {
    "weights": "each row's weight",
    "cluster": "each row's cluster",
    "environment": "each row's environment",
    "unit": "each row's unit",
    "time": "each row's time",
}
_NEEDS = {"interventions": "environment", "lags": "time", "season": "time", "difference": "time"}
_LEAST_CLUSTERS = 2
_LEAST_FREE_ROWS = 4  # beyond one for each group


def row_options(reading: Reading) -> dict[str, object]:
    """Those that were given, and that say what the rows are."""
    given = reading.given()
    if reading.time is False:
        del given["time"]
    return {option: value for option, value in given.items() if option in (*_NOTES, *_NEEDS)}


def prepare_with_roles(source: Source, reading: Reading, prepare: Prepare) -> tuple[Table, DataCheck]:
    """The checked table, with each row's roles. A series comes back in order."""
    given = row_options(reading)
    columns = _role_columns(given, reading.counts)
    if reading.counts is not None:
        source, _ = counted_rows(source, reading.counts)
    source, values, labels, notices = _read_roles(source, columns, reading.missing)
    timeline = None
    if "time" in columns:
        times, local = values["time"], values.pop("local")
        placed = place_in_time(times, local, values.get("unit"), labels.get("unit", ()), columns)
        values["time"], timeline = placed.steps, placed.timeline
        source, values = _on_rows(placed.steps >= 0, source, values)
        notices += placed.notices
    plain, check = prepare(source, {name: _NOTES[role] for role, names in columns.items() for name in names})
    named = {role: names[0] for role, names in columns.items()}
    table = plain.with_roles(
        **values, named=named, timeline=timeline, environments=labels.get("environment", ())
    )

    _refuse_few_clusters(table)
    if "time" in columns:
        table, aside = as_series(table, given.get("season"), given.get("difference"), check)
    else:
        _refuse_small_groups(table)
        aside = _fixed_by_groups(table)
    table, check = _set_aside(table, check, aside, notices)
    return replace(table, targeted=_targets(reading.interventions, table, check)), check


def _role_columns(roles: Mapping[str, object], counts: object) -> dict[str, list[str]]:
    for option, needed in _NEEDS.items():
        if option in roles and needed not in roles:
            raise InputError(f"{option} needs {needed}. Name that column with {needed}= or --{needed}.")
    if counts is not None and "time" in roles:
        raise InputError(
            "The options counts and time do not work together: a row that stands for several cases has no "
            "one past. Give a row for each case, or leave one of them out."
        )
    if counts is not None and "weights" in roles:
        raise InputError(
            "The options counts and weights do not work together: a weight belongs to one case, and a "
            "counted row holds several. Give a row for each case, or leave one of them out."
        )
    columns = {role: _names_in(role, roles[role]) for role in _NOTES if role in roles}
    named = [name for names in columns.values() for name in names]
    if counts is not None:
        named.append(str(counts))
    if "cluster" in columns and columns["cluster"] in (columns.get("unit"), columns.get("environment")):
        named.remove(columns["cluster"][0])  # a group's rows may still err together once its level is removed
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(f"Column {twice[0]!r} is given two roles. Give each role its own column.")
    return columns


def _names_in(role: str, given: object) -> list[str]:
    names = list(given) if role == "time" and isinstance(given, list | tuple) and given else [given]
    if not all(isinstance(name, str | numbers.Integral) and not isinstance(name, bool) for name in names):
        raise InputError(f"{role} must be the name of a column, not a {type(given).__name__}.")
    return list(map(str, names))


def with_index(data: Any, roles: Mapping[str, object]) -> Any:
    """A pandas frame often keeps its dates or units in its index."""
    names = [name for names in _role_columns(roles, None).values() for name in names]
    dated, dates = with_dated_index(data)
    if dates and dates[0] in names:
        return dated
    levels = getattr(getattr(data, "index", None), "names", ())
    wanted = [level for level in levels if level is not None and str(level) in names and level not in data]
    return data.reset_index(wanted) if wanted else data


def with_dated_index(data: Any) -> tuple[Any, list[str]]:
    """A pandas frame with its index of dates as a column, and that column's name. Other data has none."""
    index = getattr(data, "index", None)
    if getattr(index, "inferred_type", None) not in ("datetime64", "period", "date"):
        return data, []
    name = "index" if data.index.name is None else data.index.name
    return (data, []) if name in data else (data.reset_index(names=name), [str(name)])


def _read_roles(
    source: Source, columns: dict[str, list[str]], missing: Any
) -> tuple[Source, dict[str, np.ndarray], dict[str, tuple[str, ...]], list[Notice]]:
    """The rows that have every role, each role's values and labels, and any notices."""
    clean = without_missing(source, read_choices(list(source.names), missing=missing))
    values, known = {"origin": np.arange(source.rows)}, np.ones(source.rows, bool)
    labels, notices = {}, []
    for role, names in columns.items():
        raws = list(map(clean.column, names))
        if role == "time":
            values[role], values["local"] = times_of(raws, names), times_of(raws, names, local=True)
            present = values[role] == values[role]
        elif role == "weights":
            values[role] = weights_of(raws[0], names[0])
            present = ~np.isnan(values[role])
            known &= values[role] > 0
        else:
            values[role], labels[role] = levels_of(raws[0], names[0])
            present = values[role] >= 0
        known &= present
        if not known.any():
            empty = "is empty or 0" if role == "weights" else "is empty"
            raise InputError(f"No row has its {role}: {quoted(names)} {empty}. Choose another column.")
        if absent := int(np.count_nonzero(~present)):
            finding = f"Left out for having no {role} in {quoted(names)}: {absent:,} of the rows."
            notices.append(
                Notice("rows-without-role", finding, "Fill those cells in.", names, {"rows": absent})
            )
    return *_on_rows(known, source, values), labels, notices


def _on_rows(
    kept: np.ndarray, source: Source, values: dict[str, np.ndarray]
) -> tuple[Source, dict[str, np.ndarray]]:
    if kept.all():
        return source, values
    return source.take(np.flatnonzero(kept)), {role: column[kept] for role, column in values.items()}


def _refuse_few_clusters(table: Table) -> None:
    if table.roles.cluster is not None and len(np.unique(table.roles.cluster)) < _LEAST_CLUSTERS:
        raise InputError(
            f"Column {table.roles.named['cluster']!r} has one value, and one cluster cannot show how much "
            "clusters vary. Choose another column, or leave cluster out."
        )


def _refuse_small_groups(table: Table) -> None:
    for role, codes in (("environment", table.roles.environment), ("unit", table.roles.unit)):
        if codes is None:
            continue
        sizes, column = np.bincount(codes, table.counts), table.roles.named[role]
        if table.cases - np.count_nonzero(sizes) < _LEAST_FREE_ROWS:
            raise InputError(
                f"Hardly any value of {column!r} has more than one row, so nothing is left to compare within "
                f"each {role}. Choose a column that groups the rows, or leave {role} out."
            )
        if role == "environment" and len(lone := np.flatnonzero(sizes == 1)):
            raise InputError(
                f"An environment needs at least two rows, and in {column!r} these have only one row: "
                f"{quoted((table.roles.environments[code] for code in lone), 5)}. Correct the label, merge "
                "it with another, or drop the row."
            )
    if (
        len(groups := groups_of(table)) > 1
        and table.cases - background_of_groups(table).size < _LEAST_FREE_ROWS
    ):
        raise InputError(
            f"Together, {quoted(groups)} tell nearly every row apart, so nothing is left to compare. "
            "Leave one of them out."
        )


def _fixed_by_groups(table: Table) -> dict[str, str]:
    """The columns of which nothing is left once each group's level is removed, with the reason."""
    groups = groups_of(table)
    tests = {
        f"constant within each {column!r}": Background.of_groups(codes, table.counts)
        for column, codes in groups.items()
    }
    if len(groups) > 1:
        tests[f"fixed by {' and '.join(map(repr, groups))}"] = background_of_groups(table)
    reasons: dict[str, str] = {}
    for reason, background in tests.items():
        for name, v in table.index.items():
            if name not in reasons and background.explains(table, v):
                reasons[name] = reason
    return reasons


def _set_aside(
    table: Table, check: DataCheck, reasons: dict[str, str], notices: list[Notice]
) -> tuple[Table, DataCheck]:
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name in check.used if reasons.get(name) == reason]
        finding = f"Set aside as {reason}, so that its effects cannot be told from that: {quoted(names, 30)}."
        notices.append(Notice("background-column", finding, columns=names))
    if len(reasons) == len(table.names):
        raise InputError(" ".join(["No usable column remains.", *notices]))
    table = table.select([v for v, name in enumerate(table.names) if name not in reasons])
    return table, check.setting_aside(reasons, Aside.BACKGROUND).with_warnings(notices)


def _targets(given: object, table: Table, check: DataCheck) -> np.ndarray | None:
    """Environments by columns: whether the one acted on the other."""
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise InputError(
            "interventions must map environments to the columns acted on, as in {'drug': ['akt']}."
        )
    labels = table.roles.environments
    targeted = np.zeros((len(labels), len(table.names)), bool)
    known = [column.name for column in check.columns if column.name not in table.roles.named.values()]
    for value, names in given.items():
        label = spell(value) if isinstance(value, float) else str(value).strip()
        if label not in labels:
            kind = f"value of {table.roles.named['environment']!r},"
            raise InputError(f"In interventions: {unknown(kind, label, labels)}")
        listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        for name in (str(name) for name in listed if name is not None):
            if name not in known:
                raise InputError(f"In the interventions of {label!r}: {unknown('column', name, known)}")
            if name in table.index:
                targeted[labels.index(label), table.index[name]] = True
    return targeted if targeted.any() else None
