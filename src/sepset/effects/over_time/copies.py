"""The lagged numbers that a response is fitted to."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepset.data.table import Table
from sepset.design.background import orthonormal, with_columns
from sepset.design.time.calendar import background_of, by_wave, calendar_terms, slow_terms, unit_terms
from sepset.design.time.lagging import earlier_rows, lagged, units_of
from sepset.design.time.short_panel import is_short_panel
from sepset.effects.over_time.system import Copies
from sepset.stats.regression import residuals, solve

_MOST_LEVELS = 12  # of a category that is only held fixed
_MOST_GROUPS, _LEAST_UNITS = 2000, 30
_LONGEST_ECHO = 200
# How much a wandering column's level must explain: about twice what it seems to in simulated random walks.
_LEVEL_BAR, _LEVEL_BAR_PER_TERM, _LEVEL_BAR_PER_EQUATION = 10, 4, 2


class Numbers(NamedTuple):
    """Some columns as numbers. A category has an indicator for each level but one, all under its name."""

    table: Table
    levels: list[int | None]  # per number: the level that it indicates

    def of(self, names: Collection[str]) -> np.ndarray:
        return np.flatnonzero([name in names for name in self.table.names])

    def at(self, name: str, level: float | None) -> np.ndarray:
        """The numbers where this column has this level, or is 1."""
        return np.array(
            [other == name and own in (None, level) for other, own in zip(self.table.names, self.levels)],
            np.float64,
        )


def as_numbers(table: Table, names: list[str], wanted: Mapping[str, Collection[int]]) -> Numbers:
    """The levels that are `wanted` always get an indicator, unless they are all that a column has."""
    owners: list[int] = []
    levels: list[int | None] = []
    columns = []
    for v in (table.index[name] for name in names):
        values = table.columns[v]
        if table.levels[v]:
            first = list(wanted.get(table.names[v], ()))
            counts = np.bincount(values + 1, minlength=table.levels[v] + 1)[1:]
            commonest = [
                i for i in np.argsort(-counts, kind="stable").tolist() if counts[i] and i not in first
            ]
            own = [*first, *commonest][:_MOST_LEVELS][:-1] or first
            columns += [np.where(values < 0, np.nan, values == level) for level in own]
            levels += own
        else:
            columns.append(values)
            levels.append(None)
        owners += [v] * (len(columns) - len(owners))
    plain = np.zeros(len(owners), np.int64)
    return Numbers(with_columns(table.select(owners), columns, levels=plain, labels=()), levels)


def complete_copies(table: Table, depths: np.ndarray) -> Table:
    """The lagged table, on the rows that have each column as far back as its depth."""
    wide = lagged(table, int(depths.max()))
    assert wide.lags is not None
    needed = np.flatnonzero(wide.lags <= np.resize(depths, len(wide.lags))).tolist()
    return wide.take(np.arange(wide.rows)[wide.complete_rows(needed)])


def copies_of(wide: Table, depths: np.ndarray) -> Copies:
    background = background_of(wide)
    left = [background.residual(np.nan_to_num(values)) for values in wide.columns]
    values = np.reshape(left, (-1, len(depths), wide.rows))[::-1]
    groups = np.flatnonzero(np.diff(units_of(wide), prepend=-1))
    short = is_short_panel(wide)
    if not short or len(groups) < _LEAST_UNITS:
        groups = np.arange(wide.rows)
    return Copies(
        values,
        usable=np.arange(len(values))[:, None] <= depths,
        groups=groups[:: len(groups) // _MOST_GROUPS + 1],
        echo=_echo(wide, len(values) - 1),
        spent=background.size,
        short=short,
    )


def with_changes(copies: Copies, wide: Table, wandering: np.ndarray) -> tuple[Copies, np.ndarray]:
    """With changes in place of each wandering number whose level explains nothing, and which those are."""
    if not len(wandering):
        return copies, wandering
    values, usable = copies.values.copy(), copies.usable.copy()
    values[:-1, wandering] -= values[1:, wandering]
    lags, causes = np.nonzero(usable[1:])
    x, y = values[lags + 1, causes], values[0, usable[-1] | usable[1]]
    left = residuals(y, x)
    inverse = solve(x @ x.T, np.eye(len(x)))
    slopes = inverse @ x @ y.T
    gains = np.vecdot(slopes, solve(left @ left.T / wide.rows, slopes.T).T) / inverse.diagonal()
    bar = _LEVEL_BAR + _LEVEL_BAR_PER_TERM * slow_terms(wide) + _LEVEL_BAR_PER_EQUATION * len(y)
    idle = causes[(lags == len(values) - 2) & np.isin(causes, wandering) & (gains < bar)]
    values = copies.values.copy()
    values[:-1, idle] -= values[1:, idle]
    usable[-1, idle] = False
    return replace(copies, values=values, usable=usable), idle


def in_levels(weights: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """The slopes of a system that has some numbers in changes, as slopes between their levels."""
    weights = weights.copy()
    weights[:, 1:, changed] -= weights[:, :-1, changed]
    weights[:, 1, changed, changed] += 1
    return weights


def _echo(wide: Table, lags: int) -> np.ndarray:
    basis = unit_terms(wide)
    if not by_wave(wide):
        basis = np.hstack([basis, orthonormal(calendar_terms(wide, lags))])
    echo = []
    for distance in range(_LONGEST_ECHO):
        earlier = earlier_rows(wide, distance)
        later = np.flatnonzero(earlier >= 0)
        echo.append(np.vdot(basis[later], basis[earlier[later]]))
    return np.trim_zeros(np.array(echo), "b")
