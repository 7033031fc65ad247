"""A series or a panel, made ready for lagging: in order, on a grid, and with its cycles known."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.data.check.record import DataCheck
from sepset.data.table import Table
from sepset.design.background import Background, with_columns
from sepset.design.calendar import LEAST_CYCLES, background_of, by_wave, calendar_of, find_periods
from sepset.design.clock import Grid, label_of, on_grid
from sepset.design.lagging import ages, earlier_rows, shifted, units_of

LEAST_STEPS = 15  # that follow another, over all units
LONG_PANEL = 30  # waves, from which a unit's mean is nearly free of any one step's noise
_LEAST_CROSSINGS = 30  # steps times (1 - autocorrelation); no stationary simulated series had fewer
_MOST_SHARE_CROSSING = 0.25  # of the steps, lest a short series be flagged for its shortness


def place_in_time(
    times: np.ndarray,
    units: np.ndarray | None,
    labels: tuple[str, ...],
    columns: dict[str, list[str]],
    warnings: list[str],
) -> Grid:
    """Each row's step, for rows in any order. `labels` are the units'."""
    name, units = quoted(columns["time"]), np.zeros(len(times), np.int64) if units is None else units
    order = np.lexsort((times, units))
    times, units = times[order], units[order]
    follows = units[1:] == units[:-1]
    if len(repeated := np.flatnonzero(follows & (times[1:] == times[:-1]))):
        row = repeated[0]
        whose = f" for {columns['unit'][0]!r} {labels[units[row]]!r}" if labels else ""
        remedy = (
            "Give"
            if labels
            else "If the rows are of several units, name that column with unit= or --unit. Else give"
        )
        raise InputError(
            f"The time {label_of(times[row : row + 1])} is repeated in {name}{whose} (repeats in all: "
            f"{len(repeated):,}). {remedy} a second time column, such as the hour, or average the rows that "
            "share a time."
        )
    _refuse_few_steps(np.count_nonzero(follows), name)
    grid = on_grid(times, units, name)
    if len(strays := np.flatnonzero(grid.steps < 0)):
        warnings.append(
            f"Left out for a time in {name} that is off the grid of {grid.step}: {len(strays):,} of the "
            f"rows, such as {label_of(times[strays[:1]])}."
        )
    return grid._replace(steps=grid.steps[np.argsort(order)])


def _refuse_few_steps(count: int | np.integer, name: str) -> None:
    if count < LEAST_STEPS:
        raise InputError(
            f"Too few steps: only {count} rows follow an earlier one in {name}, and a search over time "
            f"needs {LEAST_STEPS}. Add steps or units, or leave time out."
        )


def as_series(
    table: Table, cycles: tuple[float, ...], roles: dict[str, Any], check: DataCheck, warnings: list[str]
) -> tuple[Table, dict[str, str]]:
    """The table in order, and the columns to set aside, each with the reason."""
    if table.roles.unit is not None and not np.ptp(table.roles.unit):
        table = table.with_roles(unit=None)
    assert table.roles.time is not None
    order = np.lexsort((table.roles.time, units_of(table)))
    table = _in_changes(table.take(order), roles.get("difference", ()), check)
    if table.gaps.all():  # a row with no values says no more than an absent one
        table = table.take(
            np.flatnonzero(np.any([table.present(v) for v in range(len(table.names))], axis=0))
        )
    _refuse_few_steps(np.count_nonzero(earlier_rows(table, 1) >= 0), "time")
    if "season" in roles:
        table = table.with_roles(periods=_given_periods(roles["season"], int(ages(table).max()) + 1))
    elif not by_wave(table):
        table = table.with_roles(periods=find_periods(table, cycles))

    calendar = "the same for all units in each wave" if by_wave(table) else "fixed by the calendar"
    tests = {calendar: calendar_of(table, table.roles.periods)}
    background = background_of(table, table.roles.periods)
    if table.roles.unit is not None:
        tests[f"constant within each {table.roles.named['unit']!r}"] = Background.of_groups(table.roles.unit)
    aside = {
        name: next(
            (reason for reason, part in tests.items() if part.explains(table, v)), "fixed by unit and time"
        )
        for name, v in table.index.items()
        if background.explains(table, v)
    }
    if wandering := [name for name in _wandering(table, background) if name not in aside]:
        warnings.append(
            f"These series wander, with no level to return to: {quoted(sorted(wandering), 10)}. "
            "Their links may be missed or false. To ask about their changes instead, name them in "
            "difference= or --difference."
        )
    return table, aside


def _in_changes(table: Table, given: Any, check: DataCheck) -> Table:
    """With these columns' changes since the last step in place of their values. True means every number."""
    if isinstance(given, bool):
        given = [name for name, v in table.index.items() if given and not table.levels[v]]
    names = sorted(
        set(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))
    )
    for name in names:
        if name not in (known := [column.name for column in check.columns]):
            raise InputError(f"In difference: {unknown('column', name, known)}")
        if name not in table.index or table.levels[table.index[name]]:
            raise InputError(
                f"Column {name!r} is not searched as a number, so it has no changes. Take it out of "
                "difference, or make it a number with types= or --type."
            )
    if not names:
        return table
    earlier = earlier_rows(table, 1)
    columns = [
        values - shifted(table, v, earlier) if table.names[v] in names else values
        for v, values in enumerate(table.columns)
    ]
    return with_columns(table, columns).with_roles(differenced=tuple(names)).take(np.flatnonzero(ages(table)))


def _given_periods(given: Any, steps: int) -> tuple[float, ...]:
    periods = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for period in periods:
        if not isinstance(period, numbers.Real) or not (period == 0 or float(period) >= 2):
            raise InputError(
                f"season must be 'auto', 0 for none, or periods of 2 steps or more, not {given!r}."
            )
        if LEAST_CYCLES * float(period) > steps:
            raise InputError(
                f"A season of {period} steps needs {LEAST_CYCLES} full cycles, and there are {steps:,}. "
                "Give a shorter one, or 0 for none."
            )
    return tuple(sorted({float(period) for period in periods if period}))


def _wandering(table: Table, background: Background) -> list[str]:
    steps = table.rows / len(np.unique(units_of(table)))
    if table.roles.unit is not None and steps < LONG_PANEL:
        return []
    earlier, names = earlier_rows(table, 1), []
    for v in np.flatnonzero(table.levels == 0).tolist():
        left = background.residual(table.columns[v])
        pairs = np.array([left, left[earlier]])[:, earlier >= 0]
        now, before = pairs[:, ~np.isnan(pairs).any(axis=0)]
        bar = min(_LEAST_CROSSINGS / steps, _MOST_SHARE_CROSSING)  # for 1 - autocorrelation
        if (now - before) @ (now - before) < bar * (now @ now + before @ before):
            names.append(table.names[v])
    return names
