"""Each variable as a block of centred, orthonormal columns. A missing cell is 0 in all of them."""

from typing import NamedTuple

import numpy as np

from sepset._kernel import kernel
from sepset._memory import require_memory
from sepset.data.table import Table
from sepset.parallel.pool import Pool

_CURVED_WIDTH = 4


class Features(NamedTuple):
    """Variable v owns rows `starts[v]:starts[v + 1]` of `values`; a number's own column comes first."""

    values: np.ndarray  # features by table rows
    starts: np.ndarray
    skew: np.ndarray  # per variable: the size of a number's skewness, or of its rarest level's indicator's


def block_widths(table: Table, curved: bool | np.ndarray) -> np.ndarray:
    """The widest that each block can be."""
    return np.where(table.levels > 0, table.levels - 1, np.where(curved, _CURVED_WIDTH, 1))


def build_features(table: Table, curved: bool | np.ndarray, pool: Pool) -> Features:
    """`curved` says, for all number columns or for each, whether its block has curves."""
    widths = block_widths(table, curved)
    starts = np.concatenate([[0], np.cumsum(widths)])
    require_memory(8.0 * starts[-1] * table.rows, "Preparing this table", "Use fewer rows or columns.")
    features = Features(np.empty((starts[-1], table.rows)), starts, np.zeros(len(widths)))
    seconds = widths * table.rows * np.where(curved, 3e-8, 2e-9)
    shared = table, features, widths
    pool.map(_fill, shared, pool.split(seconds), "preparing columns", float(seconds.sum()))
    if widths.sum() == starts[-1]:
        return features
    kept = np.concatenate([np.arange(start, start + width) for start, width in zip(starts, widths)])
    for new, old in enumerate(kept):  # in place, as a copy would double the memory
        features.values[new] = features.values[old]
    return Features(features.values[: len(kept)], np.concatenate([[0], np.cumsum(widths)]), features.skew)


def _fill(shared: tuple[Table, Features, np.ndarray], variables: slice) -> None:
    """Write the blocks of these variables, and lower `widths` where a block has spare columns."""
    table, (values, starts, skew), widths = shared
    for v in range(variables.start, variables.stop):
        block = values[starts[v] : starts[v + 1]]
        if table.levels[v]:
            widths[v], skew[v] = _indicators(table.columns[v], block)
            continue
        block[0] = table.columns[v]
        skew[v] = _standardise(block[0], table.center[v], table.scale[v])
        if widths[v] > 1:
            widths[v] = _add_curves(block, table.columns[v], table.complete_rows([v]))


@kernel
def _standardise(values: np.ndarray, center: float, scale: float) -> float:
    """Give the present values mean 0 and variance 1, and the rest 0. Return the size of their skewness."""
    count, total, squares, cubes = 0, 0.0, 0.0, 0.0
    for i in range(len(values)):
        value = values[i] = (values[i] - center) / scale
        if value == value:
            count += 1
            total += value
            squares += value * value
    mean = total / max(count, 1)
    spread = squares - count * mean * mean
    stretch = np.sqrt(count / spread) if spread > 1e-12 * squares else 0.0
    for i in range(len(values)):
        value = values[i] = (values[i] - mean) * stretch if values[i] == values[i] else 0.0
        cubes += value * value * value
    return abs(cubes) / max(count, 1)


def _indicators(codes: np.ndarray, block: np.ndarray) -> tuple[int, float]:
    """Contrast each observed level with all those before it: indicators, already orthonormal."""
    counts = np.bincount(codes + 1, minlength=len(block) + 2)[1:]
    observed = np.flatnonzero(counts)
    for row, level in enumerate(observed[1:]):
        before, own = float(counts[:level].sum()), float(counts[level])
        unit = np.sqrt(counts.sum() / (before * own * (before + own)))
        contrast = np.zeros(len(counts) + 1)  # a gap's code, -1, reads the last entry
        contrast[:level], contrast[level] = -own * unit, before * unit
        np.take(contrast, codes, out=block[row], mode="wrap")
    if len(observed) < 2:
        return 0, 0.0
    share = counts[observed].min() / counts.sum()
    return len(observed) - 1, (1 - 2 * share) / np.sqrt(share * (1 - share))


def _add_curves(block: np.ndarray, values: np.ndarray, present: np.ndarray | slice) -> int:
    """Follow the number with Legendre polynomials of its rank. Return the block's width."""
    _, inverse, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return 0
    u = ((2 * np.cumsum(counts) - counts) / len(inverse) - 1)[inverse]
    basis = [block[0, present]]
    for curve in (u, (3 * u * u - 1) / 2, (5 * u * u - 3) * u / 2):
        rest = curve - curve.mean()
        spread = np.sqrt(rest @ rest / len(u))
        for earlier in basis:
            rest -= earlier * (earlier @ rest / len(u))
        left = np.sqrt(rest @ rest / len(u))
        if left > 1e-6 * spread and len(basis) < len(counts) - 1:
            block[len(basis)] = 0
            block[len(basis), present] = rest / left
            basis.append(block[len(basis), present])
    return len(basis)


def gram_matrix(values: np.ndarray, pool: Pool) -> np.ndarray:
    """The features' mean products, in tiles that do not depend on the number of threads."""
    size, rows = values.shape
    require_memory(8.0 * size * size, f"A matrix of {size:,} columns", "Use fewer columns, or a blanket.")
    gram = np.empty((size, size))
    step = 512 if size > 2048 else 128
    tiles = [slice(start, min(start + step, size)) for start in reversed(range(0, size, step))]
    pool.map(_fill_tile, (values, gram), tiles, "correlations", size * size * rows * 3e-11)
    return gram


def _fill_tile(shared: tuple[np.ndarray, np.ndarray], tile: slice) -> None:
    values, gram = shared
    own, earlier = values[tile], slice(0, tile.start)
    gram[tile, tile] = own @ own.T / values.shape[1]
    np.matmul(own, values[earlier].T, out=gram[tile, earlier])
    gram[tile, earlier] /= values.shape[1]
    for start in range(0, tile.start, 64):  # narrow strips keep the transposition in the cache
        gram[start : start + 64, tile] = gram[tile, start : start + 64].T
