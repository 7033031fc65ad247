"""The second moments that the Fisher-z test, the block test and their scores read."""

import threading
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset._memory import require_memory
from sepset._slow import warn_if_slow
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.features import PRODUCT_SECONDS, Features, build_features, gram_matrix, require_matrix
from sepset.stats.overlap import rows_together
from sepset.stats.shape import is_short_and_wide

VANISHED = 1e-11  # a variance below this, of an original 1, is rounding error
_NOTHING = np.empty((0, 0))
_CACHED_PRODUCTS = 1 << 16
_USUAL_ROUNDS, _STEP_SECONDS = 15, 5e-10  # of filling gaps, roughly


class Products(NamedTuple):
    """Where a kernel finds the mean product of two features."""

    matrix: np.ndarray  # all of them; empty in a local search, which works them out from `values`
    values: np.ndarray
    ridge: float
    cache_keys: np.ndarray
    cache: np.ndarray


@routine
def dot(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """Row i of a times row j of b. Four running sums let the additions overlap."""
    s0 = s1 = s2 = s3 = 0.0
    length = a.shape[1]
    for quad in range(length >> 2):
        t = 4 * quad
        s0 += a[i, t] * b[j, t]
        s1 += a[i, t + 1] * b[j, t + 1]
        s2 += a[i, t + 2] * b[j, t + 2]
        s3 += a[i, t + 3] * b[j, t + 3]
    for t in range(length & ~3, length):
        s0 += a[i, t] * b[j, t]
    return (s0 + s1) + (s2 + s3)


@leaf
def product(products: Products, i: int, j: int) -> float:
    if len(products.matrix):
        return products.matrix[np.uint64(i), np.uint64(j)]
    return _local_product(products.values, products.cache_keys, products.cache, i, j) + products.ridge * (
        i == j
    )


@routine
def _local_product(values: np.ndarray, keys: np.ndarray, cache: np.ndarray, i: int, j: int) -> float:
    key = min(i, j) * len(values) + max(i, j)
    slot = (key * 0x9E3779B1 >> 16) & (len(keys) - 1)
    if keys[slot] != key:
        keys[slot], cache[slot] = key, dot(values, i, values, j) / values.shape[1]
    return cache[slot]


class Moments:
    """A table's features and their covariance. What only large sets need is computed on first use."""

    def __init__(
        self, table: Table, features: Features | None, ridge: float, local: bool, pool: Pool
    ) -> None:
        """`features` default to each number by itself."""
        self.table, self.ridge = table, ridge
        local = local and table.counts is None
        self.has_gaps = bool(table.gaps.any())
        self.present = np.empty((0, table.rows), bool)
        self._lock = threading.RLock()
        self._covariance: np.ndarray | None = None
        self._precision: np.ndarray | None = None
        plain = features is None and not local and table.targeted is None
        checked = table.still_checked if plain else None
        if checked is not None or table.correlation is not None:
            skew = np.zeros(len(table.names)) if checked is None else checked.skew
            self.features = Features(_NOTHING, np.arange(len(skew) + 1), skew, {})
            self.gram = np.array(table.known_correlation, order="C")
        else:
            self.features = features or build_features(table, False, pool)
            if not local:
                _warn_if_slow(table, len(self.features.values), pool)
            self.gram = _NOTHING if local else gram_matrix(self.features.values, table.counts, pool)
        self.gram[np.diag_indices_from(self.gram)] += ridge
        if self.has_gaps:
            self.present = np.array([table.present(v) for v in range(len(table.names))])
        elif not local and table.targeted is None:
            self.features = self.features._replace(values=_NOTHING)  # the matrix says it all

    @property
    def starts(self) -> np.ndarray:
        return self.features.starts

    def products(self, matrix: np.ndarray) -> Products:
        slots = 0 if len(matrix) else _CACHED_PRODUCTS
        return Products(matrix, self.features.values, self.ridge, np.full(slots, -1), np.empty(slots))

    def covariance(self, pool: Pool) -> np.ndarray:
        """The covariance of all features, estimated from every row even if none is complete."""
        with self._lock:
            if self._covariance is None:
                self._covariance = self.gram
                if self.has_gaps and is_short_and_wide(self.table):
                    # So few rows could not predict a gap from so many columns: it counts as the mean.
                    require_memory(8 * self.gram.nbytes, "Allowing for the gaps", "Use method='pc-stable'.")
                    spread = np.sqrt(np.maximum(np.diag(self.gram), VANISHED))
                    self._covariance = self.gram / np.outer(spread, spread)
                elif self.has_gaps:
                    from sepset.stats.gap_filling import covariance_despite_gaps, fill_unknown

                    require_memory(24 * self.gram.nbytes, "Filling the gaps", "Use method='pc-stable'.")
                    self._covariance = covariance_despite_gaps(
                        self.features, self.present, self.table.roles, self.gram, pool
                    )
                    owners = np.repeat(np.arange(len(self.present)), np.diff(self.starts))
                    fill_unknown(self._covariance, self.overlap[1][np.ix_(owners, owners)])
                    self._covariance[np.diag_indices_from(self.gram)] += self.ridge
            return self._covariance

    def precision(self, pool: Pool) -> np.ndarray:
        """The covariance's inverse, scaled to a unit diagonal."""
        with self._lock:
            if self._precision is None:
                require_memory(4 * self.gram.nbytes, "Testing large sets", "Use method='pc-stable'.")
                inverse = _inverse(self.covariance(pool))
                spread = np.sqrt(np.diag(inverse))
                inverse /= spread
                inverse /= spread[:, None]
                self._precision = inverse
            return self._precision

    def covariance_on(self, rows: np.ndarray) -> np.ndarray:
        """The features' covariance over some of the rows."""
        counts = None if self.table.counts is None else self.table.counts[rows]
        values = self.features.values[:, rows]
        gram = gram_matrix(values, counts, Pool())
        if self.has_gaps:
            from sepset.stats.gap_filling import covariance_despite_gaps

            return covariance_despite_gaps(
                self.features._replace(values=values),
                self.present[:, rows],
                self.table.roles.take(rows),
                gram,
                Pool(),
            )
        mean = np.average(values, axis=1, weights=counts)
        return gram - np.outer(mean, mean)

    @cached_property
    def overlap(self) -> tuple[np.ndarray, np.ndarray]:
        return rows_together(self.table)

    def rows_together(self) -> np.ndarray:
        """For each pair of variables, the sample that has both; empty for a table without gaps."""
        return self.overlap[0] * self.table.roles.worth if self.has_gaps else _NOTHING

    @cached_property
    def fitted(self) -> np.ndarray:
        """Per variable: the degrees of freedom spent in choosing its features, beyond their number."""
        fitted = np.zeros(len(self.table.names), np.int64)
        for v, coding in self.features.codings.items():
            fitted[v] = coding.fitted
        return fitted


def _warn_if_slow(table: Table, features: int, pool: Pool) -> None:
    """The products of all pairs of features take a pass, and filling gaps takes many."""
    require_matrix(features)  # a refusal needs no warning before it
    seconds = features**2 * table.rows * PRODUCT_SECONDS / pool.width
    remedy = "Use fewer columns, or ask for one column's blanket."
    if table.gaps.any() and not is_short_and_wide(table):
        inversion = 4 * features**3 * PRODUCT_SECONDS
        gaps_per_row = features * table.gaps.mean() / table.cases
        by_rows = table.rows * gaps_per_row**3 * _STEP_SECONDS / pool.width
        seconds += _USUAL_ROUNDS * (4 * seconds + inversion + by_rows)
        remedy = "Use fewer columns, above all those with many gaps, or ask for one column's blanket."
    warn_if_slow(seconds, f"Relating {len(table.names):,} columns of {table.rows:,} rows", remedy)


def _inverse(covariance: np.ndarray) -> np.ndarray:
    """Invert with the least ridge that copes with any exact linear relation."""
    from scipy.linalg import lapack

    from sepset.parallel.pool import single_threaded_blas

    with single_threaded_blas:  # again, since the import may have loaded SciPy's own BLAS
        for ridge in (0, 1e-8, 1e-6, 1e-4, 1e-2, 1):
            shifted = covariance.copy()
            shifted[np.diag_indices_from(shifted)] += ridge
            factor, failed = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True)
            if not failed and np.diag(factor).min() > 1e-5:
                break
        half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    return np.ascontiguousarray(half + np.tril(half, -1).T)
