"""Each row's step in time, for rows in any order."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.data.timeline import Timeline
from sepset.design.time.clock import doubled_by_autumn, label_of, on_grid

LEAST_STEPS = 15  # that follow another, over all units


class Placed(NamedTuple):
    steps: np.ndarray  # -1 for a row that is left out
    timeline: Timeline
    notices: list[Notice]


def place_in_time(
    times: np.ndarray,
    local: np.ndarray,
    units: np.ndarray | None,
    labels: Sequence[str],
    columns: Mapping[str, Sequence[str]],
) -> Placed:
    """`local` has the times by the local clock, `labels` the units', and `columns` each role's names."""
    units = np.zeros(len(times), np.int64) if units is None else units
    order = np.lexsort((times, units))
    # Nothing but the order of the rows could tell the two of a doubled hour apart, so neither is used.
    doubled = doubled_by_autumn(times[order], units[order])
    steps, order = np.full(len(times), -1), order[~doubled]
    times, local, units = times[order], local[order], units[order]
    _refuse_repeats(times, units, labels, columns)
    refuse_few_steps(int(np.count_nonzero(units[1:] == units[:-1])), columns["time"])
    grid = on_grid(times, units, columns["time"])
    steps[order] = grid.steps

    placed = np.flatnonzero(grid.steps >= 0)
    distinct, firsts = np.unique(grid.steps[placed], return_index=True)
    ahead = (local - times)[placed[firsts]].astype(np.float64) / grid.length
    timeline = Timeline(
        grid.step, distinct, local[placed[firsts]], ahead - ahead.min(), grid.periods, int(doubled.sum())
    )
    notices = []
    if len(strays := np.flatnonzero(grid.steps < 0)):
        finding = (
            f"Left out for a time in {quoted(columns['time'])} that is off the grid of the others: "
            f"{len(strays):,} of the rows, such as {label_of(local[strays[:1]])}."
        )
        remedy = "Round those times, or resample the table."
        notices.append(Notice("times-off-grid", finding, remedy, columns["time"], {"rows": len(strays)}))
    return Placed(steps, timeline, notices)


def refuse_few_steps(count: int, names: Sequence[str]) -> None:
    if count < LEAST_STEPS:
        raise InputError(
            f"Too few steps: only {count} rows follow an earlier one in {quoted(names)}, and a search over "
            f"time needs {LEAST_STEPS}. Add steps or units, or leave time out."
        )


def _refuse_repeats(
    times: np.ndarray, units: np.ndarray, labels: Sequence[str], columns: Mapping[str, Sequence[str]]
) -> None:
    repeated = np.flatnonzero((units[1:] == units[:-1]) & (times[1:] == times[:-1]))
    if not len(repeated):
        return
    row = repeated[0]
    if labels:
        whose, remedy = f" for {columns['unit'][0]!r} {labels[units[row]]!r}", "Give"
    else:
        whose, remedy = (
            "",
            "If the rows are of several units, name that column with unit= or --unit. Else give",
        )
    raise InputError(
        f"The time {label_of(times[row : row + 1])} is repeated in {quoted(columns['time'])}{whose} (repeats "
        f"in all: {len(repeated):,}). {remedy} a second time column, such as the hour, or average the rows "
        "that share a time."
    )
