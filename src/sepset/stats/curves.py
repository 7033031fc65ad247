"""Which columns need curves, and which levels are too rare to stand alone."""

import math
from dataclasses import replace

import numpy as np

from sepset.data.table import GAP, Table
from sepset.parallel.pool import Pool
from sepset.stats.features import build_features

_MOST_ROWS = 2000
_LEAST_SHARE = 0.05  # of a column's variance, that another's curves must explain: significance is not enough
_TILE = 128


def pooled(table: Table) -> Table:
    """Two rare levels that meet by chance look like a perfect relation to a Gaussian score."""
    columns = list(table.columns)
    for v in np.flatnonzero(table.levels > 2).tolist():
        counts = np.bincount(columns[v] + 1)[1:]
        rare = counts < min(math.sqrt(table.rows), np.max(counts, initial=0) / 2)
        if rare.sum() > 1:
            recoded = np.append(np.where(rare, rare.argmax(), np.arange(len(rare))), GAP)
            columns[v] = recoded.astype(columns[v].dtype)[columns[v]]
    return replace(table, columns=tuple(columns))


def curved_columns(table: Table, pool: Pool) -> np.ndarray:
    """Which number columns are in a pair where curves explain a sizeable share, and more than a line does."""
    curved = np.zeros(len(table.names), bool)
    if table.levels.all() or table.correlation is not None:
        return curved
    if table.rows > _MOST_ROWS:
        table = table.take(np.sort(np.random.default_rng(0).choice(table.rows, _MOST_ROWS, replace=False)))
    values, starts, _ = build_features(pooled(table), True, pool)
    owners = np.repeat(np.arange(len(curved)), np.diff(starts))
    is_curve = (table.levels[owners] == 0) & (np.arange(len(owners)) > starts[owners])
    present = (table.rows - table.gaps)[owners].astype(np.float32)
    values = values.astype(np.float32) / np.sqrt(present)[:, None]
    # Far above what the best of all pairs reaches by chance.
    least_statistic = 4 * math.log(len(curved)) + 20
    floor = max(_LEAST_SHARE, least_statistic / table.rows)
    shared = values, values[~is_curve], starts, np.flatnonzero(table.levels == 0), floor
    tiles = [slice(first, first + _TILE) for first in range(0, len(shared[3]), _TILE)]
    for causes, effects in pool.map(
        _curved_pairs, shared, tiles, "looking for curves", values.size * len(curved) * 3e-11
    ):
        for cause, effect in zip(causes.tolist(), np.flatnonzero(~is_curve)[effects].tolist()):
            pair = [cause, int(owners[effect])]
            rows = table.complete_rows(pair)
            if not curved[pair].all() and (
                isinstance(rows, slice)
                or _still_curved(
                    values[starts[cause] : starts[cause + 1], rows], values[effect, rows], least_statistic
                )
            ):
                curved[pair] = True
    return curved & (table.levels == 0)


def _still_curved(block: np.ndarray, effect: np.ndarray, least_statistic: float) -> bool:
    """Look again on a pair's complete rows, since a pattern of gaps can pass for a curve."""
    if len(effect) < least_statistic:
        return False
    basis = np.linalg.qr(np.column_stack([np.ones(len(effect)), block.T]))[0]
    gains, total = (effect @ basis)[1:] ** 2, effect.var() * len(effect)
    floor = max(_LEAST_SHARE, least_statistic / len(effect))
    return bool(gains[1:].sum() > max(floor * total, gains[0]))


def _curved_pairs(
    shared: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float], tile: slice
) -> tuple[np.ndarray, np.ndarray]:
    values, plain, starts, numbers, floor = shared
    causes = numbers[tile][np.diff(starts)[numbers[tile]] > 1]
    if not len(causes):
        return causes, causes
    first = starts[causes[0]]
    shares = (values[first : starts[causes[-1] + 1]] @ plain.T) ** 2
    by_line = shares[starts[causes] - first]
    by_curves = np.array([shares[starts[v] - first + 1 : starts[v + 1] - first].sum(axis=0) for v in causes])
    rows, effects = np.nonzero(by_curves > np.maximum(floor, by_line))
    return causes[rows], effects
