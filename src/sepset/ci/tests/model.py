"""What the model-based tests share: a question's rows and columns, its random draws, and their warnings."""

import math
from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from sepset._memory import require_memory
from sepset._notice import Notice
from sepset.ci.requests import Answer, untestable
from sepset.ci.tester import Settings, Setup, Tester, refuse_correlations, require_plain_rows
from sepset.ci.tests.bounded_cache import CACHE_BYTES, BoundedCache, bounded_cache
from sepset.data.table import Table
from sepset.parallel.pool import Pool

Value = TypeVar("Value")
Given = tuple[int, ...]

VANISHED = 1e-10  # a share of a variable's variance that is only rounding error


class Sample:
    """The rows that are complete for one question. Arrays are columns by rows, and centred."""

    def __init__(self, table: Table, variables: Given, seed: int, cache: BoundedCache) -> None:
        self.table, self._seed, self._cache = table, seed, cache
        self._with_gaps = tuple(sorted(v for v in variables if table.gaps[v]))
        self._index = self.shared("rows", lambda: table.complete_rows(list(self._with_gaps)))
        self.rows = table.rows if isinstance(self._index, slice) else len(self._index)

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What `compute` gives, shared with every question on the same rows."""
        return self._cache((key, self._with_gaps), compute)

    def rng(self, purpose: str) -> np.random.Generator:
        """Fresh draws. No column's position enters them, so the table's other columns change no answer."""
        return np.random.default_rng([self._seed, *purpose.encode()])

    def values(self, variable: int) -> np.ndarray:
        return self.table.columns[variable][self._index]

    def columns(self, variable: int) -> np.ndarray:
        """A number, or a category's indicators, with a total variance of 1. A constant has no columns."""
        encode = _indicators if self.table.levels[variable] else _standardised
        return self.shared(("columns", variable), lambda: encode(self.values(variable)))

    def stacked(self, variables: Given) -> np.ndarray:
        return np.concatenate([np.empty((0, self.rows)), *map(self.columns, variables)])

    def determines(self, z: Given, variable: int) -> bool:
        """Whether the variable is constant, or an exact linear function of z."""
        own = self.columns(variable)
        if not len(own) or not z:
            return not len(own)

        def explained() -> float:
            basis = self.shared(("span", z), lambda: whitened(self.stacked(z)))
            return float(np.square(own @ basis.T).sum()) / self.rows**2

        return self.shared(("explained", variable, z), explained) > 1 - VANISHED


def whitened(columns: np.ndarray) -> np.ndarray:
    """Uncorrelated columns of variance 1 with the same span, less the directions that have vanished."""
    variances, directions = np.linalg.eigh(columns @ columns.T / columns.shape[1])
    kept = variances > VANISHED
    return (directions[:, kept] / np.sqrt(variances[kept])).T @ columns


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """The lower triangular W for which W'W is the inverse of this positive definite matrix."""
    root = np.linalg.cholesky(matrix)
    _invert_triangle(root)
    return root


def _invert_triangle(lower: np.ndarray) -> None:
    """In place, by halves: NumPy's inverse would spend most of its time on the zeros."""
    half = len(lower) // 2
    if half < 20:
        lower[:] = np.tril(np.linalg.inv(lower))
        return
    _invert_triangle(lower[:half, :half])
    _invert_triangle(lower[half:, half:])
    lower[half:, :half] = -(lower[half:, half:] @ lower[half:, :half] @ lower[:half, :half])


def centred(columns: np.ndarray) -> np.ndarray:
    return columns - columns.mean(axis=1, keepdims=True, dtype=np.float64)


def products(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column of x times each column of y."""
    return (x[:, None] * y).reshape(-1, x.shape[1])


def _standardised(values: np.ndarray) -> np.ndarray:
    if values.min() == values.max():
        return np.empty((0, len(values)))
    column = values / np.abs(values).max()  # squares of the user's units could overflow
    column -= column.mean()
    column /= math.sqrt(column @ column / len(column))
    # Random features would see a change of sign, so the values choose the sign.
    skew = (column * column) @ column / len(column)
    return column[None] * np.sign(skew if abs(skew) > 1e-6 else column[np.argmax(np.abs(column) > 0.1)])


def _indicators(codes: np.ndarray) -> np.ndarray:
    observed = np.flatnonzero(np.bincount(codes))
    columns = (codes == observed[int(len(observed) <= 2) :, None]).astype(np.float64)
    columns -= columns.mean(axis=1, keepdims=True)
    columns /= math.sqrt(np.vdot(columns, columns) / len(codes))
    return columns


class ModelTester(Tester):
    """Settles the questions that need no model, and passes the rest to `compare`."""

    spare_rows = 10  # that a question needs beyond the columns of its set
    # Where benchmarks/calibration.py finds the test unreliable.
    trusted_rows: int
    trusted_set: int
    large_set_fault = "can find dependence where there is none, so edges may be false"

    def __init__(self, settings: Settings, table: Table, setup: Setup, pool: Pool) -> None:
        refuse_correlations(table, settings.name)
        require_plain_rows(table, settings.name)
        super().__init__(settings, table, setup)
        self.cache, self._threads = bounded_cache(), pool.width
        self._widths = np.where(table.levels > 2, table.levels, 1)
        self._reserved = 0

    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        """Test x against y. Neither is a linear function of z, and no member of z is constant."""
        raise NotImplementedError

    def working_columns(self, width: int) -> int:
        """How many columns of floats one thread holds at most, for variables that are `width` wide in all."""
        raise NotImplementedError

    def answer(self, x: int, y: int, z: Given) -> Answer:
        sample = Sample(self.table, (x, y, *z), self.setup.seed, self.cache)
        if sample.rows < self.spare_rows:
            return untestable(sample.rows)
        self.reserve(int(self._widths[[x, y, *z]].sum()))
        z = tuple(v for v in z if len(sample.columns(v)))
        if sample.rows < self.spare_rows + sum(len(sample.columns(v)) for v in z):
            return untestable(sample.rows)
        if sample.determines(z, x) or sample.determines(z, y):
            return Answer(0.0, 0.0, math.nan, sample.rows)
        return self.compare(sample, x, y, z)

    def reserve(self, width: int) -> None:
        """Refuse a question that will not fit, while every thread works on one like it."""
        size = 8 * self.table.rows * self.working_columns(width) * self._threads
        if size > 1.5 * self._reserved:  # asked seldom: running threads already hold part of what it counts
            job = f"The test {self.settings.name!r} on {self.table.rows:,} rows"
            remedy = "Use fewer rows or levels, fewer threads (n_jobs), or the test 'block'."
            require_memory(size + min(size, CACHE_BYTES), job, remedy)
            self._reserved = size

    def large_set_obstacle(self) -> str | None:
        table, needed = self.table, 2 * int(self._widths.sum())
        rows = Sample(table, tuple(range(self.variables)), 0, self.cache).rows
        if rows < needed:
            kind = "rows" if rows == table.rows else "complete rows"
            return f"{rows:,} {kind} are too few for {self.variables:,} columns (it takes {needed:,})"
        return None

    def cautions(self, largest_set: int) -> list[Notice]:
        name, notes = self.settings.name, []
        rows = self.table.rows - int(self.table.gaps.max())
        if rows < self.trusted_rows:
            subject = "this table has" if rows == self.table.rows else "one column has values in only"
            finding = (
                f"The test {name!r} is unreliable on fewer than {self.trusted_rows:,} rows, and {subject} "
                f"{rows:,}."
            )
            values = {"rows": rows, "needed": self.trusted_rows}
            notes.append(Notice("few-rows-for-test", finding, "Add rows if you can.", values=values))
        if largest_set > self.trusted_set:
            finding = (
                f"The test {name!r} was given as many as {largest_set:,} variables. Given more than "
                f"{self.trusted_set} it {self.large_set_fault}."
            )
            remedy = "Condition on fewer: 'p3pc' and the blankets take max_depth."
            values = {"largest_set": largest_set, "trusted_set": self.trusted_set}
            notes.append(Notice("large-sets-for-test", finding, remedy, values=values))
        return notes
