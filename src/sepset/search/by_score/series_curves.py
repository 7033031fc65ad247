"""Curves in a series, sought in what lines leave. Two slow series always look curved against each other."""

import math

import numpy as np

from sepset.data.table import Table
from sepset.graph.equivalence import Parents
from sepset.parallel.pool import Pool
from sepset.search.by_score.series_fits import LaggedFits
from sepset.stats.features import build_features

_MOST_ROWS = 3000
_MARGIN = 10  # over the largest gain that chance gives; tuned on simulated series of 10 to 100 columns


def curved_causes(table: Table, parents: Parents, allowed: np.ndarray, pool: Pool) -> tuple[int, ...]:
    """For each present column, the copy whose curves best explain its residual, if any does."""
    table = table.sample(_MOST_ROWS)
    lines, (values, starts, *_) = LaggedFits.of(table, (), pool), build_features(table, True, pool)
    owners = np.repeat(np.arange(len(table.names)), np.diff(starts))
    is_curve = (table.levels[owners] == 0) & (np.arange(len(owners)) > starts[owners])
    effects, residuals = [], []
    for y in lines.present:
        fit = lines.fit(y, sorted(parents[y]))
        for each in () if fit is None else fit.residuals:
            left = np.zeros(table.rows)
            left[table.complete_rows([y, *parents[y]])] = each
            effects.append(y)
            residuals.append(left / max(float(np.linalg.norm(left)), 1e-3))
    gains = np.zeros((len(table.names), len(effects)))
    np.add.at(gains, owners[is_curve], (values @ np.reshape(residuals, (-1, table.rows)).T)[is_curve] ** 2)
    bar = 2 * math.log(len(table.names) * len(lines.present)) + _MARGIN
    gains *= table.roles.worth * allowed[:, effects]
    gains[lines.present.stop :] = 0  # helpers
    return tuple(np.unique(gains.argmax(axis=0)[gains.max(axis=0) > bar]).tolist())
