"""A short panel, freed of its units' levels without Nickell's (1981) bias.

Subtracting a unit's mean ties its past to its present noise. So the full autoregression y = A x + level + e
is fitted by maximum likelihood, with random levels that may depend on each unit's first values (Bhargava and
Sargan 1983).
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from sepset.data.table import Table
from sepset.design.background import indicators_of, with_columns
from sepset.design.calendar import calendar_of

T = TypeVar("T", bound=Table)

_RUNS_PER_PAST_COPY = 3
_LEAST_COMPLETE = 0.2  # of the rows
_MOST_ROUNDS, _SETTLED = 300, 1e-5
_RIDGE = 1e-8
_MOST_LEVELS = 30


def corrected(wide: T, periods: Sequence[float]) -> T | None:
    """Rows that have the fitted model's covariance, or None if the lagged table cannot support the fit.

    The past is as it was, less each run's mean. The present is what it predicts, plus rescaled residuals.
    A category becomes a number.
    """
    assert wide.lags is not None
    complete = np.arange(wide.rows)[wide.complete_rows(list(range(len(wide.names))))]
    if len(complete) < _LEAST_COMPLETE * wide.rows:
        return None
    past = int(np.count_nonzero(wide.lags))
    wide = wide.take(complete)
    assert wide.roles.unit is not None and wide.roles.time is not None
    opens = np.append(True, (np.diff(wide.roles.unit) != 0) | (np.diff(wide.roles.time) != 1))
    runs, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    lengths, free = np.bincount(runs), wide.rows - len(firsts)
    if np.count_nonzero(lengths > 1) < _RUNS_PER_PAST_COPY * (past + 1):
        return None

    wide, calendar = _as_numbers(wide), calendar_of(wide, periods)
    values = np.column_stack([calendar.residual(values) for values in wide.columns]) / wide.scale
    means = np.add.reduceat(values, firsts) / lengths[:, None]
    x, y = np.hsplit(values - means[runs], [past])
    slopes, noise = _fit(x, y, means, values[firsts, :past], lengths)
    left = y - x @ _solve(x.T @ x, x.T @ y)
    left *= (-1) ** runs[:, None]  # else their tie to the past, which varies along a run, passes for a curve
    left -= x @ _solve(x.T @ x, x.T @ left)
    y = x @ slopes + left @ np.linalg.solve(_root(left.T @ left / free), _root(noise))

    kept = np.flatnonzero(lengths[runs] > 1)
    length = lengths.mean()
    cases = free * (length - 1) / (length + 1)  # a rule of thumb, from simulated panels of 4 to 12 waves
    columns = list(np.ascontiguousarray((np.hstack([x, y]) * wide.scale + wide.center)[kept].T))
    return with_columns(wide.take(kept), columns).with_roles(worth=cases / len(kept))


def _as_numbers(wide: T) -> T:
    """Each category with one number per level: 0 and 1, or those most correlated with all else."""
    if not wide.levels.any():
        return wide
    blocks = [
        indicators_of(wide, v, _MOST_LEVELS) if wide.levels[v] else [(values - values.mean()) / wide.scale[v]]
        for v, values in enumerate(wide.columns)
    ]
    owners = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    features = np.array([values for block in blocks for values in block])
    columns = [values.astype(np.float64) for values in wide.columns]
    for name, v in wide.index.items():
        if wide.levels[v] > 2 and blocks[v]:
            shared = features[owners == v] @ features[owners != v].T
            axis = np.linalg.eigh(shared @ shared.T)[1][:, -1]
            scores = np.zeros(wide.levels[v])
            scores[wide.columns[v]] = axis @ np.array(blocks[v])
            scores *= 1 if scores[-1] >= scores[0] else -1
            for copy in (u for u, other in enumerate(wide.names) if other == name):
                columns[copy] = scores[wide.columns[copy]]
    return with_columns(wide, columns, levels=np.zeros_like(wide.levels), labels=((),) * len(columns))


def _fit(
    x: np.ndarray, y: np.ndarray, means: np.ndarray, first: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes of y on x, and the noise's covariance. x and y are within runs; the rest are per run."""
    past, free = x.shape[1], len(x) - len(lengths)
    xx, xy, yy = x.T @ x, x.T @ y, y.T @ y
    first = np.column_stack([first, np.ones(len(first))])
    design, outcome = np.hstack([means[:, :past], first]), means[:, past:]
    sizes = np.unique(lengths)
    grams = np.array([design[lengths == size].T @ design[lengths == size] for size in sizes])
    targets = np.array([design[lengths == size].T @ outcome[lengths == size] for size in sizes])
    slopes = _solve(xx, xy)
    fit = np.vstack([slopes, np.linalg.lstsq(first, outcome - means[:, :past] @ slopes, None)[0]])
    for _ in range(_MOST_ROUNDS):
        noise = (yy - slopes.T @ xy - xy.T @ slopes + slopes.T @ xx @ slopes) / free
        left = outcome - design @ fit
        between = left.T @ left / (len(left) - first.shape[1]) - noise * (1 / lengths).mean()
        whiten = np.linalg.inv(_root(noise))
        spreads, axes = np.linalg.eigh(whiten @ between @ whiten)
        axes, parts = whiten @ axes, []
        for axis, spread in zip(axes.T, np.maximum(spreads, 0)):  # along these axes the equations come apart
            weights = sizes / (1 + sizes * spread)
            gram, target = np.tensordot(weights, grams, 1), weights @ (targets @ axis)
            gram[:past, :past] += xx
            target[:past] += xy @ axis
            parts.append(_solve(gram, target))
        fit = np.linalg.solve(axes.T, np.array(parts)).T
        before, slopes = slopes, fit[:past]
        if abs(slopes - before).max() < _SETTLED:
            break
    return slopes, noise


def _solve(gram: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.linalg.solve(gram + _RIDGE * gram.diagonal().mean() * np.eye(len(gram)), target)


def _root(covariance: np.ndarray) -> np.ndarray:
    """The symmetric one, which does not depend on the order of the columns."""
    variances, axes = np.linalg.eigh(covariance)
    return axes * np.sqrt(np.maximum(variances, _RIDGE * variances.max())) @ axes.T
