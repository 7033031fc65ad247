"""A series or a panel, made ready for lagging: in order, and with its switches, cycles and breaks known."""

import numbers
from collections.abc import Iterable

import numpy as np

from sepset._errors import InputError, unknown
from sepset.data.check.record import DataCheck
from sepset.data.table import Table
from sepset.design.background import Background, as_floats, with_columns
from sepset.design.time.breaks import next_break
from sepset.design.time.calendar import by_wave, calendar_of, with_units
from sepset.design.time.cycles import LEAST_CYCLES, next_cycle, plain_cycle, unforeseen_cycle
from sepset.design.time.lagging import (
    ages,
    earlier_rows,
    shifted,
    time_of,
    timeline_of,
    units_of,
    with_timeline,
)
from sepset.design.time.placing import refuse_few_steps
from sepset.design.time.surprises import surprises_of
from sepset.design.time.switches import find_switches
from sepset.design.time.unit_trends import has_unit_trends, own_cycle

_MOST_UNFORESEEN = 4  # periods that the clock does not suggest


def as_series(
    table: Table, season: object, difference: object, check: DataCheck
) -> tuple[Table, dict[str, str]]:
    """The table in order, and the columns to set aside, each with the reason. An option may be None."""
    if table.roles.unit is not None and not np.ptp(table.roles.unit):
        table = table.with_roles(unit=None)
    table = table.take(np.lexsort((time_of(table), units_of(table))))
    table = _differenced(table, _columns_to_difference(table, difference, check))
    if table.gaps.all():  # a row with no values says no more than an absent one
        present = [table.present(v) for v in range(len(table.names))]
        table = table.take(np.flatnonzero(np.any(present, axis=0)))
    refuse_few_steps(int(np.count_nonzero(earlier_rows(table, 1) >= 0)), [table.roles.named["time"]])
    if season is not None:
        periods = _given_periods(season, int(ages(table).max()) + 1)
        cycles = tuple(plain_cycle(period, table.rows) for period in periods)
        table = with_timeline(table, periods=periods, cycles=cycles)
    table = with_timeline(table, unit_cycle=own_cycle(table))
    table = with_timeline(table, unit_trends=has_unit_trends(table))
    if not by_wave(table):
        table = _with_calendar(with_timeline(table, switches=find_switches(table)), season is None)
    aside = _fixed_columns(table)
    return with_timeline(table, switches=timeline_of(table).switches - aside.keys()), aside


def _with_calendar(table: Table, seeks_periods: bool) -> Table:
    """Add the cycle that explains most, or else the clearest break, until there is neither."""
    most_periods = len(timeline_of(table).periods) + (_MOST_UNFORESEEN if seeks_periods else 0)
    while True:
        timeline, surprises = timeline_of(table), surprises_of(table)
        if (cycle := next_cycle(table, timeline.periods, surprises)) is not None:
            table = with_timeline(table, cycles=(*timeline.cycles, cycle))
        elif len(timeline.periods) < most_periods and (cycle := unforeseen_cycle(table, surprises)):
            periods = (*timeline.periods, cycle.period)
            table = with_timeline(table, periods=periods, cycles=(*timeline.cycles, cycle))
        elif (step := next_break(table, surprises)) is not None:
            table = with_timeline(table, breaks=tuple(sorted([*timeline.breaks, step])))
        else:
            return table


def _fixed_columns(table: Table) -> dict[str, str]:
    """The columns of which the background leaves nothing, with the reason."""
    calendar, reasons = calendar_of(table), {}
    background = with_units(calendar, table)
    for name, v in table.index.items():
        if not background.explains(table, v):
            continue
        if table.roles.unit is not None and Background.of_groups(table.roles.unit).explains(table, v):
            reasons[name] = f"constant within each {table.roles.named['unit']!r}"
        elif not calendar.explains(table, v):
            reasons[name] = "fixed by unit and time"
        elif not by_wave(table):
            reasons[name] = "fixed by the calendar"
        elif _changes_once(table, v):
            reasons[name] = (
                "the same for all units in each wave (every unit adopts it at once, leaving none to compare)"
            )
        else:
            reasons[name] = "the same for all units in each wave"
    return reasons


def _changes_once(table: Table, column: int) -> bool:
    values = as_floats(table, column)[np.argsort(time_of(table))]
    return np.count_nonzero(np.diff(values[~np.isnan(values)])) == 1


def _listed(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _columns_to_difference(table: Table, given: object, check: DataCheck) -> list[str]:
    if given is None or given is False:
        return []
    if given is True:
        return sorted(name for name, v in table.index.items() if not table.levels[v])
    names, known = sorted(set(map(str, _listed(given)))), [column.name for column in check.columns]
    for name in names:
        if name not in known:
            raise InputError(f"In difference: {unknown('column', name, known)}")
        if name not in table.index or table.levels[table.index[name]]:
            raise InputError(
                f"Column {name!r} is not searched as a number, so it has no changes. Take it out of "
                "difference, or make it a number with types= or --type."
            )
    return names


def _differenced(table: Table, names: list[str]) -> Table:
    """With these columns' changes since the last step in place of their values."""
    if not names:
        return table
    earlier = earlier_rows(table, 1)
    columns = [
        values - shifted(table, v, earlier) if table.names[v] in names else values
        for v, values in enumerate(table.columns)
    ]
    table = with_timeline(with_columns(table, columns), differenced=tuple(names))
    return table.take(np.flatnonzero(ages(table)))


def _given_periods(given: object, steps: int) -> tuple[float, ...]:
    periods = set()
    for period in _listed(given):
        if not isinstance(period, numbers.Real) or not (period == 0 or float(period) >= 2):
            raise InputError(
                f"season must be 'auto', 0 for none, or periods of 2 steps or more, not {given!r}."
            )
        if LEAST_CYCLES * float(period) > steps:
            raise InputError(
                f"A season of {period} steps needs {LEAST_CYCLES} full cycles, and there are {steps:,}. "
                "Give a shorter one, or 0 for none."
            )
        periods.add(float(period))
    return tuple(sorted(periods - {0}))
