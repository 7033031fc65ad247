"""The typed table that every test reads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

GAP = -1  # the code of a missing cell in a category column


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns in search order. Names become indices here.

    A number column is float64 in the user's units, NaN where missing; it may be a read-only,
    strided view of the user's data. A category column holds int8 codes (int16 past 127 levels)
    from 0, and GAP where missing. No value is infinite. A column may be constant in a resample.
    """

    names: tuple[str, ...]
    columns: tuple[np.ndarray, ...]
    rows: int
    levels: np.ndarray  # int64 per column; 0 for a number
    gaps: np.ndarray  # int64 per column: how many cells are missing
    center: np.ndarray  # per column: a number's mean, else 0
    scale: np.ndarray  # per column: a number's standard deviation, else 1
    correlation: np.ndarray | None = None  # given in place of rows; `columns` is then empty

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def present(self, column: int) -> np.ndarray:
        """Which rows have a value in this column."""
        values = self.columns[column]
        return values != GAP if self.levels[column] else ~np.isnan(values)

    def complete_rows(self, columns: list[int]) -> np.ndarray | slice:
        """An index of the rows that have a value in every one of these columns."""
        masks = [self.present(column) for column in columns if self.gaps[column]]
        return np.flatnonzero(np.logical_and.reduce(masks)) if masks else slice(None)

    def take(self, rows: np.ndarray) -> "Table":
        """The same columns on some of the rows. `center` and `scale` are then approximate."""
        part = replace(self, columns=tuple(values[rows] for values in self.columns), rows=len(rows))
        gaps = [np.count_nonzero(~part.present(i)) if gap else 0 for i, gap in enumerate(self.gaps)]
        return replace(part, gaps=np.array(gaps, np.int64))
