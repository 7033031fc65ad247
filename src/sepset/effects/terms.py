"""A column as a regression sees it: a line or a curve for a number, and indicators for a category."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepset.data.table import Table

_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # Harrell's quantiles for five knots
_SHARES = np.array([0, 0.25, 0.75, 1, 0.01, *_KNOTS, 0.99])
MOST_INDICATORS = 40  # a category with more levels is absorbed by group means, whose cost ignores the levels


class Rows(NamedTuple):
    """The rows that are complete in some columns."""

    values: dict[int, np.ndarray]
    weights: np.ndarray | None  # how many cases each row stands for
    strata: list[np.ndarray]  # each row's environment and unit, where the table has them

    @property
    def cases(self) -> int:
        return len(next(iter(self.values.values()))) if self.weights is None else int(self.weights.sum())

    def tally(self, column: int, levels: int) -> np.ndarray:
        """The cases at each level of a category."""
        return np.bincount(self.values[column], self.weights, levels)


def complete_rows(table: Table, columns: list[int], untouched: Sequence[int] = ()) -> Rows:
    """Less those of any experiment that sets a column in `untouched`, which then ignores its causes."""
    index = table.complete_rows(columns)
    if table.targeted is not None and table.roles.environment is not None:
        index = np.arange(table.rows)[index]
        acting = np.flatnonzero(table.targeted[:, list(untouched)].any(axis=1))
        index = index[~np.isin(table.roles.environment[index], acting)]
    roles = [role for role in (table.roles.environment, table.roles.unit) if role is not None]
    return Rows(
        {v: table.columns[v][index] for v in columns},
        None if table.counts is None else table.counts[index].astype(float),
        [np.unique(role[index], return_inverse=True)[1] for role in roles],
    )


def counted_rows(table: Table, columns: list[int], untouched: Sequence[int]) -> Rows:
    """`complete_rows`, but a long table of categories becomes one counted row for each combination."""
    sizes = [int(table.levels[v]) + 1 for v in columns]  # with the gaps as a level
    cells = math.prod(sizes)
    if (
        1 in sizes
        or cells > table.rows // 2
        or table.roles.weights is not None
        or table.roles.unit is not None
        or table.roles.environment is not None
    ):
        return complete_rows(table, columns, untouched)
    cell: np.ndarray = np.zeros(table.rows, np.int16 if cells < 2**15 else np.int64)
    for v, size in zip(columns, sizes):
        cell *= size
        cell += table.columns[v]
        cell += 1
    counts = np.bincount(cell, table.counts, cells).reshape(sizes)[(slice(1, None),) * len(sizes)]
    seen = np.nonzero(counts)
    return Rows(dict(zip(columns, seen)), counts[seen].astype(float), [])


class Number:
    """A number column's quantiles, and its design: a line, or a natural cubic spline that starts with it."""

    def __init__(self, table: Table, column: int) -> None:
        self.center, self.scale = float(table.center[column]), float(table.scale[column]) or 1.0
        index = table.complete_rows([column])
        values = table.columns[column][index]
        found = quantiles(values, None if table.counts is None else table.counts[index], _SHARES)
        self.edges = found[4:, None]  # of bins that are narrow in the tails, where curves part from lines
        least, lower, upper, most, first, *knots, last = found.tolist()
        self.usual = first, last
        self.knots = sorted(set(knots))  # a curve needs three
        # In a column that is mostly one value, the quartiles coincide.
        spans = (lower, upper), (knots[0], knots[-1]), self.usual
        self.low, self.high = next((span for span in spans if span[0] < span[1]), (least, most))

    def design(self, values: np.ndarray, curved: bool = False) -> np.ndarray:
        """Features by rows."""
        line = (values - self.center) / self.scale
        if not curved or len(self.knots) < 3:
            return line[None]
        knots = ((np.array(self.knots) - self.center) / self.scale)[:, None]
        # Past the last knot the cubes cancel to a line, which is added apart so that no digit is lost.
        inside = np.maximum(np.minimum(line, knots[-1]) - knots[:-1], 0)
        reach = knots[-1] - knots[:-1]
        ramps = inside * inside * inside / reach + 3 * reach * np.maximum(line - knots[-1], 0)
        return np.vstack([line, (ramps[:-1] - ramps[-1]) / reach[0] ** 2])


def quantiles(values: np.ndarray, counts: np.ndarray | None, shares: np.ndarray) -> np.ndarray:
    """As `np.quantile` would give for the values repeated by their counts."""
    if not len(values):
        return np.zeros(len(shares))
    place = shares * ((len(values) if counts is None else counts.sum()) - 1)
    ranks = np.array([np.floor(place), np.ceil(place)], np.int64)
    if counts is None:
        below, above = np.sort(values)[ranks]
    else:
        order = np.argsort(values)
        below, above = values[order[np.searchsorted(np.cumsum(counts[order]), ranks, "right")]]
    return below + (above - below) * (place - ranks[0])


def baseline(tally: np.ndarray) -> int:
    """The level that the others are set against: the first of two, or else the commonest."""
    return 0 if len(tally) == 2 and tally[0] else int(tally.argmax())


def other_levels(tally: np.ndarray, base: int) -> np.ndarray:
    seen = np.flatnonzero(tally)
    return seen[seen != base]


def indicators(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Features by rows."""
    return (codes == levels[:, None]).astype(float)


def numerals(table: Table, column: int) -> np.ndarray | None:
    """The levels' values, for a count or a rating that was typed as a category only for having few."""
    if table.levels[column] < 3 or table.names[column] in table.coded:
        return None
    try:
        values = np.array([float(label) for label in table.labels[column]])
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
