"""Each variable as a block of centred, orthonormal columns. A missing cell is 0 in all of them."""

from typing import NamedTuple

import numpy as np

from sepset._kernel import kernel
from sepset._memory import memory_order, require_memory
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.ranks import scaled_ranks

PRODUCT_SECONDS = 3e-11  # roughly, for each pair of features and each row
_CURVED_WIDTH = 4


class Coding(NamedTuple):
    """A category's features, as the values that they give each level."""

    values: np.ndarray  # features by levels
    shares: np.ndarray  # per level: of the cases that have the column
    skew: float  # that of its rarest indicator
    fitted: int = 0  # how many more degrees of freedom were spent in choosing its features


class Features(NamedTuple):
    """Variable v owns rows `starts[v]:starts[v + 1]` of `values`; a number's own column comes first."""

    values: np.ndarray  # features by table rows
    starts: np.ndarray
    skew: np.ndarray  # per variable: the size of a number's skewness, or its coding's
    codings: dict[int, Coding]


def level_counts(table: Table, v: int) -> np.ndarray:
    return np.bincount(table.columns[v] + 1, table.counts, table.levels[v] + 1)[1:].astype(np.float64)


def indicators(counts: np.ndarray, groups: np.ndarray | None = None) -> Coding:
    """Contrast each observed level, or group of levels, with all those before it: they are orthonormal."""
    groups = np.arange(len(counts)) if groups is None else groups
    sizes, total = np.bincount(groups, counts), max(counts.sum(), 1)
    later = np.flatnonzero(sizes)[1:, None]
    before, own = (np.cumsum(sizes) - sizes)[later], sizes[later]
    values = ((groups == later) * before - (groups < later) * own) * np.sqrt(
        total / (before * own * (before + own))
    )
    share = sizes[sizes > 0].min() / total if len(later) else 0.5
    return Coding(values, counts / total, (1 - 2 * share) / np.sqrt(share * (1 - share)))


def build_features(
    table: Table, curved: bool | np.ndarray, pool: Pool, codings: dict[int, Coding] | None = None
) -> Features:
    """`curved` says, for all numbers or for each, whether it has curves. `codings` default to indicators."""
    categories = np.flatnonzero(table.levels).tolist()
    if codings is None:
        codings = {v: indicators(level_counts(table, v)) for v in categories}
    widths = np.where(curved, _CURVED_WIDTH, np.ones_like(table.levels))
    widths[categories] = [len(codings[v].values) for v in categories]
    starts = np.concatenate([[0], np.cumsum(widths)])
    require_memory(8.0 * starts[-1] * table.rows, "Preparing this table", "Use fewer rows or columns.")
    features = Features(np.empty((starts[-1], table.rows)), starts, np.zeros(len(widths)), codings)
    seconds = widths * table.rows * np.where(curved, 1e-8, 2e-9)
    shared, order = (table, features, widths), memory_order(table.columns)
    parts = [order[part] for part in pool.split(seconds[order])]
    pool.map(_fill, shared, parts, "preparing columns", float(seconds.sum()))
    if widths.sum() == starts[-1]:
        return features
    kept = np.concatenate([np.arange(start, start + width) for start, width in zip(starts, widths)])
    for new, old in enumerate(kept):  # in place, as a copy would double the memory
        features.values[new] = features.values[old]
    return features._replace(
        values=features.values[: len(kept)], starts=np.concatenate([[0], np.cumsum(widths)])
    )


def _fill(shared: tuple[Table, Features, np.ndarray], variables: list[int]) -> None:
    """Write the blocks of these variables, and lower `widths` where a block has spare columns."""
    table, (values, starts, skew, codings), widths = shared
    weights = np.empty(0) if table.counts is None else table.counts.astype(np.float64)
    for v in variables:
        block = values[starts[v] : starts[v + 1]]
        if v in codings:
            skew[v], codes = codings[v].skew, table.columns[v].astype(np.intp)
            for row, coded in zip(block, codings[v].values):
                np.append(coded, 0).take(codes, out=row, mode="wrap")  # a gap's code, -1, reads the 0
            continue
        block[0] = table.columns[v]
        skew[v] = _standardise(block[0], weights, table.center[v], table.scale[v])
        if widths[v] > 1:
            present = table.present(v)[None] if table.gaps[v] else None
            curves = [curve[0] for curve in curves_of(block[:1], present, table.counts) if curve.any()]
            widths[v] = len(curves) + block[0].any()
            for row, curve in zip(block[1:], curves):
                row[:] = curve


@kernel
def _standardise(values: np.ndarray, weights: np.ndarray, center: float, scale: float) -> float:
    """Give the present values mean 0 and variance 1, and the rest 0. Return the size of their skewness."""
    count, total, squares, cubes = 0.0, 0.0, 0.0, 0.0
    for i in range(len(values)):
        values[i] = (values[i] - center) / scale
    for i in range(len(values)):
        value, weight = values[i], weights[i] if len(weights) else 1.0
        if value == value:
            count += weight
            total += weight * value
            squares += weight * value * value
    mean = total / max(count, 1)
    spread = squares - count * mean * mean
    stretch = np.sqrt(count / spread) if spread > 1e-12 * squares else 0.0
    for i in range(len(values)):
        value = values[i] = (values[i] - mean) * stretch if values[i] == values[i] else 0.0
        cubes += value * value * value * (weights[i] if len(weights) else 1.0)
    return abs(cubes) / max(count, 1)


def curves_of(
    lines: np.ndarray, present: np.ndarray | None, counts: np.ndarray | None = None
) -> list[np.ndarray]:
    """For standardised columns: three Legendre polynomials of their ranks, made orthonormal to them.

    A curve that adds nothing, as in a column of few values, is all 0.
    """
    u = scaled_ranks(lines if present is None else np.where(present, lines, np.nan), counts).astype(
        lines.dtype
    )
    ones = np.ones(lines.shape[1], lines.dtype) if present is None else present.astype(lines.dtype)

    def mean_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.vecdot(a if counts is None else a * counts, b)[..., None] / cases

    cases = np.maximum(np.sum(ones if counts is None else ones * counts, axis=-1, keepdims=True), 1)
    basis, least = [ones, lines], 1e-6 if lines.dtype == np.float64 else 1e-3
    for curve in (u, u * u, u * u * u):
        for earlier in basis:
            curve -= earlier * mean_product(earlier, curve)
        left = np.sqrt(mean_product(curve, curve))
        curve *= (left > least) / np.maximum(left, least)
        basis.append(curve)
    return basis[2:]


def require_matrix(size: int) -> None:
    require_memory(8.0 * size * size, f"A matrix of {size:,} columns", "Use fewer columns, or a blanket.")


def gram_matrix(values: np.ndarray, counts: np.ndarray | None, pool: Pool) -> np.ndarray:
    """The features' mean products, in tiles that do not depend on the number of threads."""
    size, rows = values.shape
    require_matrix(size)
    if counts is not None:
        values = values * np.sqrt(counts / counts.mean())
    gram = np.empty((size, size))
    step = 512 if size > 2048 else 128
    tiles = [slice(start, min(start + step, size)) for start in reversed(range(0, size, step))]
    pool.map(_fill_tile, (values, gram), tiles, "correlations", size * size * rows * PRODUCT_SECONDS)
    return gram


def _fill_tile(shared: tuple[np.ndarray, np.ndarray], tile: slice) -> None:
    values, gram = shared
    own, earlier = values[tile], slice(0, tile.start)
    gram[tile, tile] = np.dot(own, own.T) / values.shape[1]
    np.matmul(own, values[earlier].T, out=gram[tile, earlier])
    gram[tile, earlier] /= values.shape[1]
    for start in range(0, tile.start, 64):  # narrow strips keep the transposition in the cache
        gram[start : start + 64, tile] = gram[tile, start : start + 64].T
