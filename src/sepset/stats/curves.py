"""Which number columns need curves."""

import math

import numpy as np

from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.features import build_features, curves_of, require_matrix
from sepset.stats.levels import pooled_codings
from sepset.stats.regression import residuals

# Tuned on random additive and linear tables, and two real ones that are mildly curved.
_LEAST_ROWS, _MOST_ROWS, _MOST_CELLS = 1000, 2000, 400_000
_LEAST_SHARE = 0.05  # of a column's variance, that another's curves must explain: significance is not enough
_TILE = 32


def curved_columns(table: Table, pool: Pool) -> np.ndarray:
    """Which number columns are in a pair where curves explain a sizeable share, and more than a line does."""
    curved = np.zeros(len(table.names), bool)
    if table.levels.all() or table.correlation is not None:
        return curved
    require_matrix(len(curved))  # it comes next, so do not spend a pass over every pair first
    table = table.sample(min(max(_MOST_CELLS // len(curved), _LEAST_ROWS), _MOST_ROWS))
    values, starts, _, _ = build_features(table, False, pool, pooled_codings(table))
    owners, numbers = np.repeat(np.arange(len(curved)), np.diff(starts)), np.flatnonzero(table.levels == 0)
    # Far above what the best of all pairs reaches by chance.
    least_statistic = (4 * math.log(len(curved)) + 20) / table.roles.worth
    shared = table, values.astype(np.float32), starts, owners, least_statistic
    tiles = [numbers[first : first + _TILE] for first in range(0, len(numbers), _TILE)]
    seconds = values.size * (len(curved) * 1e-10 + 3e-8)
    for found in pool.map(_curved_in_tile, shared, tiles, "looking for curves", seconds):
        curved[found] = True
    return curved & (table.levels == 0)


def _curved_in_tile(
    shared: tuple[Table, np.ndarray, np.ndarray, np.ndarray, float], causes: np.ndarray
) -> np.ndarray:
    table, values, starts, owners, least_statistic = shared
    present = np.array([table.present(v) for v in causes.tolist()]) if table.gaps[causes].any() else None
    lines, seen = values[starts[causes]], np.maximum(table.rows - table.gaps, 1)
    blocks = np.array([lines, *curves_of(lines, present)])
    products = (blocks.reshape(-1, table.rows) @ values.T).reshape(*blocks.shape[:2], -1)
    shares = products**2 / np.outer(seen[causes], seen[owners]).astype(np.float32)
    floor = max(_LEAST_SHARE, least_statistic / table.rows)
    curved: set[int] = set()
    for at, effect in np.argwhere(shares[1:].sum(axis=0) > np.maximum(floor, shares[0])).tolist():
        if not curved.issuperset(pair := [int(causes[at]), int(owners[effect])]):
            rows = table.complete_rows(pair)
            if isinstance(rows, slice) or _still_curved(
                blocks[:, at, rows], values[effect, rows], least_statistic
            ):
                curved.update(pair)
    return np.array(sorted(curved), np.int64)


def _still_curved(block: np.ndarray, effect: np.ndarray, least_statistic: float) -> bool:
    """Look again on a pair's complete rows, since a pattern of gaps can pass for a curve."""
    if len(effect) < least_statistic:
        return False
    centred, effect = block - block.mean(axis=1, keepdims=True, dtype=np.float64), effect - effect.mean()
    total = float(effect @ effect)
    after_line, after_curves = (np.square(residuals(effect, terms)).sum() for terms in (centred[:1], centred))
    floor = max(_LEAST_SHARE, least_statistic / len(effect))
    return bool(after_line - after_curves > max(floor * total, total - after_line))
