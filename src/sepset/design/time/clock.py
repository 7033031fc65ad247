"""From dates, hours or counters as people have them to whole steps on one grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError, quoted
from sepset.data.read.cells import split_labels, to_number
from sepset.data.read.levels import cell_texts, labels_of, levels_of
from sepset.data.read.stamps import stamps_of
from sepset.data.source import RawColumn, Words
from sepset.data.timeline import DAYS_PER_MONTH, Step

_SLACK = 0.1  # of a step: a logger's jitter, summer time and unequal months are all within it
_LEAST_REGULAR = 0.5  # the share of successive stamps that must be one step apart
_LEAST_WITH_ABSENCES, _LEAST_WHOLE = 0.25, 0.95  # or so many, if nearly all are whole steps apart
_SECOND, _DAY, _YEAR = 1e9, 86_400e9, 365.25
_DURATIONS = {
    "week": 7 * _DAY,
    "day": _DAY,
    "hour": 3600 * _SECOND,
    "minute": 60 * _SECOND,
    "second": _SECOND,
}
_LATEST_CHANGE, _LEAST_DAYS_BETWEEN_CHANGES = 4, 300  # the hour at which clocks go back
_LEAST_WORKING_DAYS = 4  # in a week whose other days are skipped
_PLAIN_PERIODS = (4.0, 7.0, 12.0, 24.0)
# A column of plain numbers may say what they count, by its name. Each has the periods that it suggests.
_COUNTED = {
    "year": (),
    "quarter": (4.0,),
    "month": (12.0,),
    "week": (_YEAR / 7,),
    "day": (7.0, _YEAR),
    "hour": (24.0, 168.0),
    "wave": (),
}


class Grid(NamedTuple):
    steps: np.ndarray  # int64 per row, from 0; -1 where a stamp misses the grid
    step: Step
    length: float  # of a step, in the times' own numbers, or in nanoseconds
    periods: tuple[float, ...]  # of the cycles that such a clock suggests, in steps


def times_of(raws: Sequence[RawColumn], names: Sequence[str], local: bool = False) -> np.ndarray:
    """Each row's time, as datetime64, timedelta64 or a number; NaT or NaN where it has none.

    With `local`, times in a zone are as its clock showed them.
    """
    if len(raws) == 1:
        return _one_column(raws[0], names[0], local)
    first = _one_column(raws[0], names[0])
    if len(raws) == 2 and first.dtype.kind == "M":
        second = _one_column(raws[1], names[1])
        if second.dtype.kind == "m":
            return first + second
        if second.dtype.kind == "f" and not ((second < 0) | (second > 24)).any():
            return first + np.round(second * _DURATIONS["hour"]).astype("m8[ns]")
    elif first.dtype.kind == "f" and (joined := _from_parts(first, raws, names)) is not None:
        return joined
    raise InputError(
        f"The columns {quoted(names)} do not make a time. Give one column, or in this order: a date and an "
        "hour; a year and a month, quarter or week; or a year, a month and a day."
    )


def _one_column(raw: RawColumn, name: str, local: bool = False) -> np.ndarray:
    if (stamps := stamps_of(raw, name, local)) is not None:
        return stamps
    if isinstance(raw, np.ndarray):
        return np.where(np.isfinite(raw), raw, np.nan).astype(np.float64)
    codes, labels = levels_of(raw, name)
    numbers = np.array([*map(to_number, labels), np.nan])
    if not np.isnan(numbers[:-1]).any():
        return numbers[codes]
    if isinstance(raw, Words) and raw.ordered:
        return np.where(codes < 0, np.nan, codes)
    raise InputError(
        f"Column {name!r} holds {labels[np.isnan(numbers).argmax()][:40]!r}, which is not a date, a time or "
        "a number, so it cannot order the rows. Write dates as in 2020-03-01, or number the steps."
    )


def _from_parts(years: np.ndarray, raws: Sequence[RawColumn], names: Sequence[str]) -> np.ndarray | None:
    """A year, a month and a day, with or without an hour; or any count and a count within it."""
    texts = [np.array(cell_texts(raw, name), object) for raw, name in zip(raws[:3], names)]
    mark = "-" if len(raws) > 2 else " "
    joined = np.array([mark.join(parts) if all(parts) else "" for parts in zip(*texts)])
    labels, codes = np.unique(joined, return_inverse=True)
    dates = split_labels(codes, labels.tolist(), declared=True)
    if len(raws) > 4 or (stamps := stamps_of(dates, "+".join(names[:3]))) is None:
        if len(raws) > 2 or (within := _one_column(raws[1], names[1])).dtype.kind != "f":
            return None
        return years * (np.nanmax(within) - np.nanmin(within) + 1) + within
    return stamps if len(raws) < 4 else times_of([dates, raws[3]], ["+".join(names[:3]), names[3]])


def label_of(time: np.ndarray) -> str:
    """An array of one time, as a user would type it."""
    return labels_of(time)[0]


def on_grid(times: np.ndarray, units: np.ndarray, names: Sequence[str]) -> Grid:
    """The rows are sorted by unit and then by time, and no two share both."""
    follows = units[1:] == units[:-1]
    ticks, measure = _ticks(times, follows)
    gaps = np.diff(ticks)
    step = _commonest(gaps[follows])
    regular = float(np.mean(abs(gaps[follows] / step - 1) <= _SLACK))
    named, periods = (
        _counted_step(step, names[-1]) if measure == "number" else _dated_step(step, measure, times)
    )
    whole = follows & (abs(gaps / step - np.round(gaps / step)) <= _SLACK) & (gaps > step / 2)
    if regular < (_LEAST_WITH_ABSENCES if whole[follows].mean() >= _LEAST_WHOLE else _LEAST_REGULAR):
        length = f"{step:.4g}" if measure == "number" else named.span()
        raise InputError(
            f"The times in {quoted(names)} are irregular: only {regular:.0%} of the steps between them have "
            f"the commonest length, {length}. Lags need a regular grid. Resample the table to a fixed step, "
            "or number the visits and pass that column as the time."
        )
    # A stray stamp is a whole number of steps from neither neighbour, or shares a step with the last.
    alone = ~(np.append(follows, False) | np.append(False, follows))
    kept = np.append(whole, False) | np.append(False, whole) | alone
    kept[1:] &= ~(follows & kept[:-1] & (gaps <= step / 2))
    ticks, opens = ticks[kept], np.append(True, np.diff(units[kept]) != 0)
    # Steps are counted from stamp to stamp, so that a rounded step does not drift.
    counted = np.cumsum(np.where(opens, 0, np.maximum(np.round(np.diff(ticks, prepend=0) / step), 1)))
    starts = np.round((ticks[opens] - ticks.min()) / step) - counted[opens]
    steps = np.full(len(times), -1, np.int64)
    steps[kept] = counted + starts[np.cumsum(opens) - 1]
    return Grid(steps, named, step, periods)


def _ticks(times: np.ndarray, follows: np.ndarray) -> tuple[np.ndarray, str]:
    """The times as plain numbers, and what those count."""
    if times.dtype.kind == "f":
        return times - times.min(), "number"
    nanoseconds = (times.astype("m8[us]" if times.dtype.kind == "m" else "M8[us]").view(np.int64)) * 1e3
    nanoseconds = (times - times.min()).astype(np.float64) if np.ptp(nanoseconds) < 2**62 else nanoseconds
    if times.dtype.kind == "M":
        days, months = times.astype("M8[D]"), times.astype("M8[M]")
        next_months = months + np.timedelta64(1, "M")
        from_start, to_end = days - months.astype("M8[D]"), next_months.astype("M8[D]") - days
        same_day = any(
            (abs(np.diff(part.view(np.int64))[follows]) <= 4).all() for part in (from_start, to_end)
        )
        apart = np.diff(days.view(np.int64))[follows]
        if same_day and np.diff(months.view(np.int64))[follows].all() and (apart % 28).any():
            return (months - months.min()).astype(np.float64), "month"
        week = _working_week(days)
        if (
            apart.all()
            and np.median(apart) == 1
            and _LEAST_WORKING_DAYS <= week.sum() < 7
            and (apart > 1).any()
        ):
            measure = "weekday" if week.sum() == 5 else "working day"
            return np.busday_count(days.min(), days, week.tolist()).astype(np.float64), measure
    return nanoseconds - nanoseconds.min(), "nanosecond"


def _working_week(times: np.ndarray) -> np.ndarray:
    """From Monday: the days of the week that occur."""
    return np.bincount((times.astype("M8[D]").view(np.int64) + 3) % 7, minlength=7) > 0


def _commonest(gaps: np.ndarray) -> float:
    """The mean of the fullest cluster of nearly equal gaps; the shortest, if several tie."""
    gaps = np.sort(gaps)
    ends = np.searchsorted(gaps, gaps * (1 + _SLACK) / (1 - _SLACK), side="right")
    first = int(np.argmax(ends - np.arange(len(gaps))))
    cluster = gaps[first : ends[first]]
    middle = float(cluster[len(cluster) // 2])
    return middle if np.mean(cluster == middle) > 0.9 else float(cluster.mean())


def _counted_step(step: float, name: str) -> tuple[Step, tuple[float, ...]]:
    """The step of plain numbers, and the periods that it suggests."""
    unit = name.strip().lower().removesuffix("s")
    if unit not in _COUNTED or step != round(step):
        return Step(), _PLAIN_PERIODS
    return Step(step, unit), tuple(period / step for period in _COUNTED[unit] if period >= 2 * step)


def _dated_step(step: float, measure: str, times: np.ndarray) -> tuple[Step, tuple[float, ...]]:
    """The step in the largest unit that suits it, and the periods that it suggests."""
    sizes: dict[str, float]
    if measure == "month":
        sizes, periods = {"year": 12, "quarter": 3, "month": 1}, [12.0]
    elif measure in ("weekday", "working day"):
        week = int(_working_week(times).sum())
        sizes, periods = {measure: 1}, [week, DAYS_PER_MONTH * week / 7, _YEAR * week / 7]
    else:
        sizes, periods = _DURATIONS, [_DAY, 7 * _DAY, _YEAR * _DAY]
        if abs(step / _DAY - 1) < _SLACK:
            periods.append(DAYS_PER_MONTH * _DAY)
    counts = {unit: step / size for unit, size in sizes.items()}
    if even := [unit for unit, count in counts.items() if round(count) and abs(count - round(count)) < 0.01]:
        unit = even[0]
        step = round(counts[unit]) * sizes[unit]
    else:
        unit = next((unit for unit, count in counts.items() if count > 1), list(sizes)[-1])
    named = Step(float(f"{step / sizes[unit]:.3g}"), unit)
    return named, tuple(period / step for period in periods if period >= 2 * step)


def doubled_by_autumn(times: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The rows in an hour that a local clock showed twice. They are sorted by unit, and then by time.

    Clocks go back by an hour, at night, once a year.
    """
    doubled = np.zeros(len(times), bool)
    repeats = np.flatnonzero((times[1:] == times[:-1]) & (units[1:] == units[:-1]))
    if times.dtype.kind != "M" or not len(repeats) or np.any(np.diff(repeats) == 1):
        return doubled
    hours = np.unique(times[repeats].astype("M8[h]"))
    at_night = (hours + np.timedelta64(1, "h") - hours.astype("M8[D]")).astype(
        np.int64
    ) % 24 <= _LATEST_CHANGE
    yearly = np.diff(hours) > np.timedelta64(_LEAST_DAYS_BETWEEN_CHANGES, "D")
    finer_than_days = len(np.unique(times - times.astype("M8[D]"))) > 1
    if at_night.all() and yearly.all() and finer_than_days:
        doubled[repeats] = doubled[repeats + 1] = True
    return doubled
