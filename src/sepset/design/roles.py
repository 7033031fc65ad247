"""Reading a table whose rows have roles: an environment, a unit, a time."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.data.check.choices import read_choices
from sepset.data.check.counts import counted_rows
from sepset.data.check.missing import without_missing
from sepset.data.check.prepare import load, prepare
from sepset.data.check.record import DataCheck
from sepset.data.read.levels import levels_of
from sepset.data.source import Source, spell
from sepset.data.table import Table
from sepset.design.background import Background
from sepset.design.clock import times_of
from sepset.design.series import as_series, place_in_time

_NOTES = {"environment": "each row's environment", "unit": "each row's unit", "time": "each row's time"}
_NEEDS = {"interventions": "environment", "lags": "time", "season": "time", "difference": "time"}
_LEAST_FREE_ROWS = 4  # beyond one for each group


def prepare_with_roles(data: Any, *, roles: dict[str, Any], **options: Any) -> tuple[Table, DataCheck]:
    """As `prepare`. `roles` holds the row options that were given. A series comes back in order."""
    columns = _role_columns(roles, options.get("counts"))
    notes = {name: _NOTES[role] for role, names in columns.items() for name in names}
    source = load(with_index(data, roles))
    if not isinstance(source, Source):
        raise InputError(f"A correlation matrix has no rows, so leave out {next(iter(roles))}.")
    if options.get("counts") is not None:
        source, _ = counted_rows(source, options["counts"])
    values: dict[str, Any]
    source, values, labels, warnings = _read_roles(source, columns, options.get("missing"))
    group = next((role for role in ("environment", "unit") if role in columns), "")
    words: dict[str, Any] = {"named": {role: names[0] for role, names in columns.items()}}
    if "time" in columns:
        grid = place_in_time(values["time"], values.get("unit"), labels, columns, warnings)
        values["time"], words["step"] = grid.steps, grid.step
        source, values = _on_rows(grid.steps >= 0, source, values)
    plain, check = prepare(source, roles=notes, **options)
    table = plain.with_roles(**values, **words)

    if "time" in columns:
        table, aside = as_series(table, grid.cycles, roles, check, warnings)
    else:
        _refuse_small_groups(table, group, labels)
        background = Background.of_groups(values[group], table.counts)
        fixed = [name for name, v in table.index.items() if background.explains(table, v)]
        aside = dict.fromkeys(fixed, f"constant within each {columns[group][0]!r}")
    table, check = _set_aside(table, check, aside, warnings)
    if group == "environment":
        targeted = _targets(roles.get("interventions"), labels, table, check)
        table = replace(table, targeted=targeted).with_roles(environments=labels)
    return table, check


def _role_columns(roles: dict[str, Any], counts: Any) -> dict[str, list[str]]:
    for option, needed in _NEEDS.items():
        if option in roles and needed not in roles:
            raise InputError(f"{option} needs {needed}. Name that column with {needed}= or --{needed}.")
    if counts is not None and "time" in roles:
        raise InputError("The options counts and time do not work together. Leave one of them out.")
    columns = {}
    for role in (role for role in _NOTES if role in roles):
        given = roles[role]
        names = list(given) if role == "time" and isinstance(given, list | tuple) and given else [given]
        if not all(isinstance(name, str | numbers.Integral) for name in names):
            raise InputError(f"{role} must be the name of a column, not a {type(given).__name__}.")
        columns[role] = list(map(str, names))
    named = [name for names in (*columns.values(), [] if counts is None else [str(counts)]) for name in names]
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(f"Column {twice[0]!r} is given two roles. Give each role its own column.")
    return columns


def with_index(data: Any, roles: dict[str, Any]) -> Any:
    """A pandas frame often keeps its dates or units in its index."""
    names = [name for names in _role_columns(roles, None).values() for name in names]
    levels = getattr(getattr(data, "index", None), "names", ())
    wanted = [level for level in levels if level is not None and str(level) in names and level not in data]
    return data.reset_index(wanted) if wanted else data


def _read_roles(
    source: Source, columns: dict[str, list[str]], missing: Any
) -> tuple[Source, dict[str, np.ndarray], tuple[str, ...], list[str]]:
    """The rows that have every role, the roles' values, the groups' labels, and any warnings."""
    clean = without_missing(source, read_choices(list(source.names), missing=missing))
    values, known, warnings = {"origin": np.arange(source.rows)}, np.ones(source.rows, bool), []
    labels: tuple[str, ...] = ()
    for role, names in columns.items():
        raws = list(map(clean.column, names))
        if role == "time":
            values[role] = times_of(raws, names)
            present = values[role] == values[role]
        else:
            values[role], labels = levels_of(raws[0], names[0])
            present = values[role] >= 0
        known &= present
        if not known.any():
            raise InputError(f"No row has its {role}: {quoted(names)} is empty. Choose another column.")
        if absent := np.count_nonzero(~present):
            warnings.append(f"Left out for having no {role} in {quoted(names)}: {absent:,} of the rows.")
    return *_on_rows(known, source, values), labels, warnings


def _on_rows(
    kept: np.ndarray, source: Source, values: dict[str, np.ndarray]
) -> tuple[Source, dict[str, np.ndarray]]:
    if kept.all():
        return source, values
    return source.take(np.flatnonzero(kept)), {role: column[kept] for role, column in values.items()}


def _refuse_small_groups(table: Table, role: str, labels: tuple[str, ...]) -> None:
    sizes, column = np.bincount(getattr(table.roles, role), table.counts), table.roles.named[role]
    if table.cases - np.count_nonzero(sizes) < _LEAST_FREE_ROWS:
        raise InputError(
            f"Hardly any value of {column!r} has more than one row, so nothing is left to compare within "
            f"each {role}. Choose a column that groups the rows, or leave {role} out."
        )
    if role == "environment" and len(lone := np.flatnonzero(sizes == 1)):
        raise InputError(
            f"An environment needs at least two rows, and in {column!r} these have only one row: "
            f"{quoted((labels[code] for code in lone), 5)}. Correct the label, merge it with another, or "
            "drop the row."
        )


def _set_aside(
    table: Table, check: DataCheck, reasons: dict[str, str], warnings: list[str]
) -> tuple[Table, DataCheck]:
    for reason in dict.fromkeys(reasons.values()):
        names = quoted((name for name in check.used if reasons.get(name) == reason), 30)
        warnings.append(f"Set aside as {reason}, so that its effects cannot be told from that: {names}.")
    if len(reasons) == len(table.names):
        raise InputError(" ".join(["No usable column remains.", *warnings]))
    columns = tuple(
        c._replace(used=False, note=reasons[c.name]) if c.name in reasons else c for c in check.columns
    )
    table = table.select([v for v, name in enumerate(table.names) if name not in reasons])
    return table, replace(check, columns=columns, warnings=(*check.warnings, *warnings))


def _targets(given: Any, labels: tuple[str, ...], table: Table, check: DataCheck) -> np.ndarray | None:
    """Environments by columns: whether the one acted on the other."""
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise InputError(
            "interventions must map environments to the columns acted on, as in {'drug': ['akt']}."
        )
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
