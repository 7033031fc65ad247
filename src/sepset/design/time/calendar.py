"""A trend, cycles and breaks, which would otherwise be hidden causes of every column that has them."""

from functools import partial

import numpy as np

from sepset.data.table import Table
from sepset.data.timeline import Cycle
from sepset.design.background import Background, group_means
from sepset.design.time.lagging import time_of, timeline_of, units_of

_LEAST_UNITS_PER_WAVE = 5  # with fewer, the waves' means would take much of what the units have to say
_DEGREE = 3
_TERMS_PER_BREAK = 3  # since its date was chosen to fit
_LEAST_TREND_TERMS, _MOST_TREND_TERMS = 4, 40  # between them, the cube root of the number of steps


def by_wave(table: Table) -> bool:
    """Whether each wave's mean stands for the calendar."""
    waves = len(np.unique(time_of(table)))
    return table.roles.unit is not None and table.rows >= _LEAST_UNITS_PER_WAVE * waves


def calendar_of(table: Table) -> Background:
    """What all units share at each time. In a lagged table, a break is allowed for at every lag."""
    if by_wave(table):
        return Background.of_groups(np.unique(time_of(table), return_inverse=True)[1])
    return Background.of_terms(calendar_terms(table, 0 if table.lags is None else int(table.lags.max())))


def background_of(table: Table) -> Background:
    """The calendar, and each unit's level or line."""
    return with_units(calendar_of(table), table)


def with_units(calendar: Background, table: Table) -> Background:
    if table.roles.unit is None:
        return calendar
    # The units' own cycles add up to one that the calendar has too.
    shared = max(timeline_of(table).unit_cycle - 1, 0)
    whole = unit_background(table) + calendar
    return Background(whole.fits, whole.size - shared)


def unit_background(table: Table) -> Background:
    """Each unit's level, or its level at each phase of its own cycle; and any line of its own."""
    units, timeline = units_of(table), timeline_of(table)
    lines = Background([partial(group_lines, units, time_of(table))], 2 * len(np.unique(units)))
    if not timeline.unit_cycle:
        return lines if timeline.unit_trends else Background.of_groups(units)
    levels = Background.of_groups(units * timeline.unit_cycle + _unit_phases(table))
    if not timeline.unit_trends:
        return levels
    return Background([*levels.fits, *lines.fits], levels.size + lines.size // 2)


def _unit_phases(table: Table) -> np.ndarray:
    timeline = timeline_of(table)
    return np.round(timeline.local_steps(time_of(table))).astype(np.int64) % max(timeline.unit_cycle, 1)


def calendar_terms(table: Table, lags: int) -> np.ndarray:
    """Rows by terms: the trend, the cycles, and the breaks as they show in copies up to this lag."""
    time, timeline = time_of(table), timeline_of(table)
    breaks = [time[:, None] >= at + np.arange(lags + 1) for at in timeline.breaks]
    return np.hstack([_trend(time), *(cycle_terms(table, cycle) for cycle in timeline.cycles), *breaks])


def unit_terms(table: Table) -> np.ndarray:
    """Rows by terms, orthonormal within each unit: its level at each phase, and any slope."""
    units = table.roles.unit
    if units is None:
        return np.zeros((table.rows, 0))
    phases = _unit_phases(table)
    terms = [1.0 * (phases == phase) for phase in range(phases.max() + 1)]
    if timeline_of(table).unit_trends:
        terms.append(time_of(table) - group_means(units, None, time_of(table)))
    return np.column_stack([each / np.sqrt(np.bincount(units, each**2) + 1e-300)[units] for each in terms])


def cycle_terms(table: Table, cycle: Cycle) -> np.ndarray:
    """Rows by harmonics. They go by the local clock, as people do."""
    time, timeline = time_of(table), timeline_of(table)
    if timeline.is_month(cycle.period):
        days = timeline.stamps_at(time).astype("M8[D]")
        month = days.astype("M8[M]")
        first, following = month.astype("M8[D]"), (month + np.timedelta64(1, "M")).astype("M8[D]")
        phase = (days - first) / (following - first)
    else:
        phase = timeline.local_steps(time) % cycle.period / cycle.period
    angles = 2 * np.pi * np.outer(phase, np.arange(1, cycle.harmonics + 1))
    terms = np.hstack([np.cos(angles), np.sin(angles)])
    return np.hstack([terms * _centred(time)[:, None] ** power for power in range(cycle.power + 1)])


def slow_terms(table: Table) -> int:
    """How many terms follow a series' slow swings, and so make a random walk seem to return."""
    if by_wave(table):
        return 2 if timeline_of(table).unit_trends else 1
    return _trend_size(len(np.unique(time_of(table)))) + _TERMS_PER_BREAK * len(timeline_of(table).breaks)


def _centred(time: np.ndarray) -> np.ndarray:
    return (time - time.mean()) / (time.std() or 1)


def group_lines(groups: np.ndarray, places: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, its group's straight line through the values, at the row's place."""
    mean = partial(group_means, groups, None)
    along = places - mean(np.where(np.isnan(values), np.nan, places))
    spread = mean(np.where(np.isnan(values), np.nan, along**2))
    return mean(values) + along * mean(along * values) / np.maximum(spread, 1e-9)


def _trend_size(steps: int) -> int:
    return min(max(round(steps ** (1 / 3)), _LEAST_TREND_TERMS), _MOST_TREND_TERMS)


def _trend(time: np.ndarray) -> np.ndarray:
    """A cubic B-spline, whose knots share out the steps that have rows."""
    from scipy.interpolate import BSpline

    steps = np.unique(time)
    if len(steps) < 2:
        return np.ones((len(time), 1))
    knots = np.quantile(steps, np.linspace(0, 1, _trend_size(len(steps)) - _DEGREE + 1))
    return BSpline.design_matrix(time.astype(np.float64), np.pad(knots, _DEGREE, "edge"), _DEGREE).toarray()
