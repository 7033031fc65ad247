"""Fisher's z test of a partial correlation."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, NamedTuple

import numpy as np

from sepset._errors import InputError, quoted
from sepset._kernel import leaf, routine
from sepset.ci.loop import Fields, as_it_is, build_loop
from sepset.ci.requests import Request
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.block import Blocks, BlockTester, pillai_trace
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.clusters import design_effect
from sepset.stats.moments import VANISHED, Moments, Products, product
from sepset.stats.tails import log_two_sided_normal

_CLEAR = 1e-6  # far above rounding error


class _Factor(NamedTuple):
    """The Cholesky factor of the last question's Z, so that the next one redoes only what differs."""

    products: Products
    rows: int
    inverted: int  # for the precision matrix, how many variables there are beside x and y; else -1
    held: np.ndarray  # x, y, the number of valid levels, then Z
    lower: (
        np.ndarray
    )  # per level: its row of the factor, with the pivot's reciprocal on the diagonal; and a spare
    levels: np.ndarray  # per level: x's and y's loadings on it, then the xx, yy and xy left before it


@leaf
def _minus_r_squared(factor: _Factor, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    products, held, lower, levels = factor.products, factor.held, factor.lower, factor.levels
    df = factor.rows - 3.0 - (factor.inverted - k if factor.inverted >= 0 else k)
    if df <= 0:
        return np.nan, np.nan, np.nan, float(factor.rows)
    factored = 0
    while factored < min(k, held[2]) and held[3 + factored] == z[factored]:
        factored += 1
    same = factored
    if held[0] != x or held[1] != y:
        held[0], held[1], same = x, y, 0
        levels[0, 2], levels[0, 3] = product(products, x, x), product(products, y, y)
        levels[0, 4] = product(products, x, y)
    for i in range(same, k):
        new = held[3 + i] = z[i]
        # Whichever stays the same from question to question names the row, which then stays in the cache.
        row, column = (new, y) if i < factored else (y, new)
        variance, with_x, with_y = 1.0, product(products, x, new), product(products, row, column)
        for j in range(i if i >= factored else 0):
            loading = product(products, z[j], new)
            for t in range(j):
                loading -= lower[j, t] * lower[i, t]
            loading = lower[i, j] = loading * lower[j, j]
            variance -= loading * loading
        if i >= factored:
            lower[i, i] = 1 / math.sqrt(variance) if variance > VANISHED else 0.0
        for j in range(i):
            with_x -= lower[i, j] * levels[j, 0]
            with_y -= lower[i, j] * levels[j, 1]
        with_x = levels[i, 0] = with_x * lower[i, i]
        with_y = levels[i, 1] = with_y * lower[i, i]
        levels[i + 1, 2] = levels[i, 2] - with_x * with_x
        levels[i + 1, 3] = levels[i, 3] - with_y * with_y
        levels[i + 1, 4] = levels[i, 4] - with_x * with_y
    held[2] = k
    xx, yy, xy = levels[k, 2], levels[k, 3], levels[k, 4]
    return -xy * xy / (xx * yy) if min(xx, yy) > VANISHED else 0.0, 0.0, df, float(factor.rows)


@leaf
def _stays_stronger(factor: _Factor, x: int, y: int, z: np.ndarray, k: int, v: int, bar: float) -> bool:
    """It takes no root and no quotient, and leaves what is close to `_minus_r_squared`."""
    matrix, lower, levels = factor.products.matrix, factor.lower, factor.levels
    if not len(matrix):
        return False
    last, spare, new = np.uint64(k - 1), np.uint64(k), np.uint64(v)
    variance, with_x, with_y = 1.0, matrix[np.uint64(x), new], matrix[np.uint64(y), new]
    for j in range(last):
        loading = matrix[np.uint64(z[j]), new]
        for t in range(j):
            loading -= lower[j, t] * lower[spare, t]
        loading = lower[spare, j] = loading * lower[j, j]
        variance -= loading * loading
        with_x -= loading * levels[j, 0]
        with_y -= loading * levels[j, 1]
    xx = levels[last, 2] * variance - with_x * with_x
    yy = levels[last, 3] * variance - with_y * with_y
    xy = levels[last, 4] * variance - with_x * with_y
    return (min(variance, xx, yy) > _CLEAR) & (xy * xy > -bar * (1 + _CLEAR) * xx * yy)


@routine
def _to_log_p(fields: Fields) -> Fields:
    minus_r_squared, _, df, rows = fields
    if minus_r_squared != minus_r_squared:
        return fields
    statistic = math.sqrt(df) * math.atanh(min(math.sqrt(abs(minus_r_squared)), 1 - 1e-16))
    return log_two_sided_normal(statistic), statistic, df, rows


@routine
def _fisher_z_of_blocks(blocks: Blocks, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    r_squared, _, z_rank, rows = pillai_trace(blocks, x, y, z, k)
    df = (rows - z_rank - 3) / design_effect(blocks.clustering, x, y)
    return _to_log_p((-r_squared, np.nan, df, rows))


@dataclass(frozen=True)
class FisherZ(Settings):
    """For numbers whose relations are linear."""

    name: ClassVar[str] = "fisher-z"
    _screens: ClassVar[bool] = True
    _reads: ClassVar[str | None] = "number"

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        if table.levels.any():
            names = sorted(table.names[i] for i in np.flatnonzero(table.levels))
            raise InputError(
                f"The test 'fisher-z' needs numbers, but these columns are categories: {quoted(names, 8)}. "
                "Use the test 'block' or 'auto', or drop them."
            )
        moments = Moments(table, None, 0.0, setup.local, pool)
        if moments.has_gaps or table.clustering is not None:
            return _UnevenTester(self, table, setup, moments)
        return _FisherTester(self, table, setup, moments)


class _UnevenTester(BlockTester):
    """For a table in which some pairs have more evidence than others."""

    loop = staticmethod(build_loop(_fisher_z_of_blocks, as_it_is))


class _FisherTester(BlockTester):
    loop = staticmethod(build_loop(_minus_r_squared, _to_log_p, stays_below=_stays_stronger))

    def __init__(self, settings: Settings, table: Table, setup: Setup, moments: Moments) -> None:
        super().__init__(settings, table, setup, moments)
        self.seconds_per_test = 5e-8 + 1e-9 * table.rows * setup.local

    def correlation(self) -> np.ndarray | None:
        return self.moments.gram if len(self.moments.gram) else None

    def _matrix(self, all_but: bool) -> np.ndarray:
        return self.moments.precision(Pool()) if all_but else self.moments.gram

    def _largest_independent_r(self, log_alpha: float, size: int) -> float:
        df = self.table.sample_size - size - 3
        if log_alpha >= 0 or df <= 0:
            return -1.0
        return math.tanh(-NormalDist().inv_cdf(math.exp(log_alpha) / 2) / math.sqrt(df))

    def bar(self, request: Request) -> float:
        r = self._largest_independent_r(request.log_alpha, request.size)
        return -r * r if r > 0 else math.inf

    def dependent_in_rows(self, rows: slice, given_all: bool, log_alpha: float) -> np.ndarray | None:
        if self.setup.local:
            return None
        # A hair under the threshold: the test itself decides the pairs that are on it.
        r = self._largest_independent_r(log_alpha, self.variables - 2 if given_all else 0) * (1 - 1e-9)
        values = self._matrix(given_all)[rows, rows.start :]
        return (values >= r) | (values <= -r)

    def new_state(self, depth: int, all_but: bool) -> _Factor:  # type: ignore[override]
        products = self.moments.products(self._matrix(all_but))
        scratch = np.full(depth + 3, -1), np.empty((depth + 1, depth)), np.empty((depth + 1, 5))
        return _Factor(products, self.table.sample_size, self.variables - 2 if all_but else -1, *scratch)
