"""The response of a series, or of a panel's units, to a change in one column."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError
from sepset.data.table import Table
from sepset.design.background import VANISHED
from sepset.design.time.calendar import background_of
from sepset.design.time.lagging import timeline_of
from sepset.design.time.short_panel import is_short_panel
from sepset.design.time.steps import lag_range
from sepset.design.time.wandering import may_wander
from sepset.effects.over_time.asked import Asked
from sepset.effects.over_time.copies import (
    Numbers,
    as_numbers,
    complete_copies,
    copies_of,
    in_levels,
    with_changes,
)
from sepset.effects.over_time.record import Size
from sepset.effects.over_time.scope import ancestors_by_nearness, earlier_sets, longest_lag
from sepset.effects.over_time.system import fit_system, responses
from sepset.graph.graph import Graph

# Columns that the graph calls idle are fitted too while they are cheap, since it may have missed a weak link.
_MOST_WITH_IDLE, _ROWS_PER_IDLE_SLOPE = 12, 10
_MOST_COLUMNS, _ROWS_PER_SLOPE = 40, 3
_UNKNOWN_LAGS = 3  # for a graph that has only the same-time edges
_TAIL = 0.025
_EXPLODED = 1000  # times the path's size
_FIRST_STRETCH, _MOST_STEPS = 32, 2048  # in which a response must settle
_SETTLED, _LEAST_SETTLED = 0.01, 0.9  # its last movement, of its size; and the share of draws


class Response(NamedTuple):
    path: list[Size]
    long_run: Size | None
    rows: int
    given: tuple[str, ...]


class _Fitted(NamedTuple):
    numbers: Numbers
    depths: np.ndarray  # per number: its largest lag
    wandering: np.ndarray
    wide: Table


def response_of(
    table: Table, asked: Asked, graph: Graph, undecided: list[str], horizon: int, push: bool, seed: int
) -> Response:
    """Where the graph allows several cases, the estimates are the first one's, and the intervals span all."""
    cause, outcome = table.names[asked.cause], table.names[asked.outcome]
    numbers, depths, wandering, wide = _affordable(table, asked, graph)
    copies = copies_of(wide, depths)
    for name in (cause, outcome):
        if copies.values[0, numbers.of([name])].std() <= VANISHED * wide.scale[wide.index[name]]:
            raise InputError(
                f"{name!r} hardly changes on the rows that have a full past, so they show no effect. Add "
                "earlier steps, or give fewer lags."
            )
    copies, changed = with_changes(copies, wide, wandering)
    if table.levels[asked.cause]:
        shock = numbers.at(cause, asked.high) - numbers.at(cause, asked.low)
    else:
        shock = numbers.at(cause, None) * (asked.high - asked.low)
    reading, moved = numbers.at(outcome, asked.level), numbers.of([cause])
    switches = numbers.of(timeline_of(table).switches)

    paths, limits = [], []
    for earlier in earlier_sets(graph, cause, undecided):
        order = [switches, np.setdiff1d(numbers.of(earlier), switches), np.setdiff1d(moved, switches)]
        order.append(np.setdiff1d(np.arange(len(depths)), np.concatenate(order)))
        with np.errstate(over="ignore", invalid="ignore"):  # some draws may explode
            weights = in_levels(fit_system(copies, order, np.random.default_rng(seed)), changed)
            if not push:
                weights[..., moved] = 0
            later = np.zeros_like(shock) if push else shock
            steps = (values[:, 0] @ reading for values in responses(weights, shock[None], later[None]))
            paths.append(np.array(list(islice(steps, horizon + 1))))
            limits.append(_limit(steps, paths[-1]))
    known = [limit for limit in limits if limit is not None]
    return Response(
        [_size(cases) for cases in np.stack(paths, axis=1)],
        _size(np.array(known)) if len(known) == len(limits) else None,
        wide.rows,
        tuple(name for name in dict.fromkeys(numbers.table.names) if name not in (cause, outcome)),
    )


def _affordable(table: Table, asked: Asked, graph: Graph) -> _Fitted:
    """As many columns as the rows can bear, the nearest causes of the two first."""
    cause, outcome = table.names[asked.cause], table.names[asked.outcome]
    near = [name for name in ancestors_by_nearness(graph, [cause, outcome]) if name in table.index]
    wandering = [] if is_short_panel(table) else may_wander(table)
    switches = timeline_of(table).switches
    least_lags = 1 if graph.lagged else min(lag_range(table, None)[0], _UNKNOWN_LAGS)
    wanted = {cause: [int(asked.high), int(asked.low)], outcome: [asked.level or 0]}

    def fitted(names: list[str], rows_per_slope: int) -> _Fitted | None:
        numbers = as_numbers(table, names, wanted)
        lags = max(longest_lag(graph, set(near) - switches, near), least_lags)
        deepest = lags + any(name in wandering for name in names)
        depths = np.array(
            [
                longest_lag(graph, [name], names) if name in switches else deepest
                for name in numbers.table.names
            ]
        )
        wide = complete_copies(numbers.table, depths)
        if not wide.rows or wide.rows - background_of(wide).size < rows_per_slope * (depths + 1).sum():
            return None
        return _Fitted(numbers, depths, numbers.of(wandering), wide)

    every = [*near, *(name for name in table.index if name in graph.nodes and name not in near)]
    cheap = len(every) <= _MOST_WITH_IDLE and not table.gaps.any()
    if cheap and (found := fitted(every, _ROWS_PER_IDLE_SLOPE)):
        return found
    for count in range(min(len(near), _MOST_COLUMNS), 1, -1):
        if found := fitted(near[:count], _ROWS_PER_SLOPE):
            return found
    raise InputError(
        f"Too few rows have {cause!r}, {outcome!r} and their past for an effect over time. Add steps or "
        "units, fill the gaps, or give fewer lags."
    )


def _limit(steps: Iterator[np.ndarray], path: np.ndarray) -> np.ndarray | None:
    """Each draw's limit, if the estimate and nearly all draws settle."""
    stretch, scale = _FIRST_STRETCH, np.nanmedian(abs(path).max(axis=0))
    while stretch <= _MOST_STEPS:
        values = np.array(list(islice(steps, stretch)))
        settled = np.ptp(values, axis=0) <= _SETTLED * np.maximum(abs(values[-1]), scale)
        if np.all(settled | ~(abs(values[-1]) < _EXPLODED * scale)):
            break
        stretch *= 2
    if not settled[0] or settled.mean() < _LEAST_SETTLED:
        return None
    return np.where(settled, values[-1], np.nan)


def _size(cases: np.ndarray) -> Size:
    """From cases by draws. If too many draws have no value, nothing bounds the interval."""
    draws = np.where(np.isfinite(cases[:, 1:]), cases[:, 1:], np.nan)
    if np.isnan(draws).mean(axis=1).max() > _TAIL:
        return Size(float(cases[0, 0]), np.nan, np.nan)
    low, high = np.nanquantile(draws, [_TAIL, 1 - _TAIL], axis=1)
    return Size(float(cases[0, 0]), float(low.min()), float(high.max()))
