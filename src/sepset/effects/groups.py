"""The groups of rows that an effect is given for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sepset._errors import InputError
from sepset.data.table import Table
from sepset.effects.terms import quantiles

_MOST_VALUES = 8  # a number with more is cut at its quartiles
_MOST_GROUPS = 40


@dataclass(frozen=True, eq=False)
class Groups:
    """A category's levels, or bands of a number, which end at `cuts`."""

    column: int
    labels: tuple[str, ...]
    cuts: np.ndarray | None = None
    is_cause: bool = False

    def codes(self, values: np.ndarray) -> np.ndarray:
        return values if self.cuts is None else np.searchsorted(self.cuts, values)


def groups_of(table: Table, column: int, cause: int) -> Groups:
    name = table.names[column]
    if table.levels[column] > _MOST_GROUPS:
        raise InputError(
            f"by takes a column with at most {_MOST_GROUPS} levels, and {name!r} has "
            f"{table.levels[column]:,}. Merge some of them."
        )
    if table.levels[column]:
        return Groups(column, tuple(map(str, table.labels[column])), is_cause=column == cause)
    if column == cause:
        raise InputError("by can name the cause only if that is a category. Name another column.")
    rows = table.complete_rows([column])
    values = table.columns[column][rows]
    distinct = np.unique(values)
    if len(distinct) <= _MOST_VALUES:
        return Groups(column, _spelt(table, name, distinct), (distinct[1:] + distinct[:-1]) / 2)
    counts = None if table.counts is None else table.counts[rows]
    cuts = distinct[
        np.searchsorted(distinct, quantiles(values, counts, np.array([0.25, 0.5, 0.75])), "right") - 1
    ]
    cuts = np.unique(np.minimum(cuts, distinct[-2]))
    ends = _spelt(table, name, cuts)
    middle = (f"over {low}, up to {high}" for low, high in pairwise(ends))
    return Groups(column, (f"up to {ends[0]}", *middle, f"over {ends[-1]}"), cuts)


def _spelt(table: Table, name: str, values: np.ndarray) -> tuple[str, ...]:
    """With the fewest digits, from three, that tell them apart."""
    shown = np.exp(values) if name in table.logged else values
    for digits in range(3, 18):
        words = tuple(
            np.format_float_positional(
                value, max(digits, len(f"{abs(value):.0f}")), fractional=False, trim="-"
            )
            for value in shown
        )
        if len(set(words)) == len(words):
            break
    return words
