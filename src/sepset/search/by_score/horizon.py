"""The pairs that a search looks among, where it can neither screen the pairs nor afford to score them all."""

import numpy as np

from sepset.parallel.pool import Pool
from sepset.score.protocol import Association, Score

# Tuned on random graphs and chains of 300 to 2,500 variables, with 100 to 500 rows.
_NEAREST = 40
_CELLS_AT_ONCE = 1 << 22


def nearest_pairs(score: Score, rules: np.ndarray, pool: Pool) -> np.ndarray:
    """The keys, each way round, of each variable with those on which it depends most, given nothing."""
    association, size = score.association(pool), score.variables
    step = max(_CELLS_AT_ONCE * size // int(association.starts[-1]) ** 2, 1)
    tiles = [slice(first, min(first + step, size)) for first in range(0, size, step)]
    partners = np.concatenate(pool.map(_nearest, (association, score.rows, rules), tiles, "nearest columns"))
    x, y = np.repeat(np.arange(size), partners.shape[1]), partners.ravel()
    return np.unique(np.concatenate([x * size + y, y * size + x]))


def _nearest(shared: tuple[Association, int, np.ndarray], tile: slice) -> np.ndarray:
    association, rows, rules = shared
    starts, widths = association.starts, np.diff(association.starts)
    squares = np.square(association.correlations(slice(starts[tile.start], starts[tile.stop])))
    by_row = _block_sums(squares, starts[tile.start : tile.stop + 1] - starts[tile.start])
    traces = _block_sums(by_row.T, starts).T
    # The root of a chi-square has about the same spread for any degrees of freedom.
    evidence = np.sqrt(rows * traces) - np.outer(np.sqrt(widths[tile]), np.sqrt(widths)).astype(np.float32)
    np.fill_diagonal(evidence[:, tile], -np.inf)
    if len(rules):
        evidence[(rules[tile] | rules[:, tile].T) == 0] = -np.inf
    count = min(_NEAREST, len(widths))
    return np.argpartition(evidence, -count, axis=1)[:, -count:].copy()


def _block_sums(matrix: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sum of each block of rows. A block may be empty."""
    widths = np.diff(starts)
    sums = np.zeros((len(widths), matrix.shape[1]), np.float32)
    for offset in range(widths.max()):
        blocks = np.flatnonzero(widths > offset)
        sums[blocks] += matrix[starts[blocks] + offset]
    return sums
