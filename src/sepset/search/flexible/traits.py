"""Groups of columns that a graph joins densely, and that one hidden factor would explain as well."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sepset.graph.equivalence import skeleton_of
from sepset.parallel.pool import Pool
from sepset.search.fit import Fit
from sepset.search.flexible.scope import OneTrait
from sepset.stats.ranks import scaled_ranks

# Tuned on simulated questionnaires, and to stay silent on every workload of benchmarks/accuracy.py.
_LEAST_ITEMS = 5
_LEAST_LOADING, _MOST_LOADING = 0.35, 0.95  # a column with a higher loading could itself be the cause
# As a root mean square error of approximation (Steiger 1990). Answers on a short scale get the benefit of
# the doubt, since real questionnaires fit one factor only roughly.
_MOST_MISFIT, _MOST_MISFIT_OF_ANSWERS, _MOST_ANSWERS = 0.03, 0.1, 11
_MOST_ROWS, _MOST_COLUMNS, _MOST_SEEDS = 3000, 300, 60


def with_traits(fit: Fit, pool: Pool) -> Fit:
    assert fit.dag is not None
    table, size = fit.design.table, len(fit.design.source.names)
    near = skeleton_of([{v for v in causes if v < size} for causes in fit.dag[:size]]).adjacent
    in_triangles = [v for v in range(size) if any(near[v] & near[other] for other in near[v])]
    values = {v: found for v in in_triangles[:_MOST_COLUMNS] if (found := _level_values(fit, v)) is not None}
    if len(values) < _LEAST_ITEMS or not table.columns:
        return fit
    columns, sample = list(values), table.sample(_MOST_ROWS)
    amounts = np.array(
        [
            values[v][sample.columns[v]] if table.levels[v] else sample.columns[v] - table.center[v]
            for v in columns
        ]
    )
    ranks, present = scaled_ranks(amounts), (~np.isnan(amounts)).astype(np.float64)
    products = ranks @ ranks.T / np.maximum(present @ present.T, 1)
    spreads = np.sqrt(products.diagonal()) + 1e-9
    joined = np.array([[b in near[a] for b in columns] for a in columns])
    answers = np.array([len(np.unique(row[~np.isnan(row)])) <= _MOST_ANSWERS for row in amounts])
    related, rows = products / np.outer(spreads, spreads), min(sample.rows, table.sample_size)
    groups = _groups(related, joined, np.where(answers, _MOST_MISFIT_OF_ANSWERS, _MOST_MISFIT), rows)
    return fit.noting(
        *(OneTrait(tuple(sorted(table.names[columns[at]] for at in group))) for group in groups)
    )


def _level_values(fit: Fit, v: int) -> np.ndarray | None:
    """A category's number for each level, and NaN for a gap. None if its levels have no order."""
    levels = fit.design.table.levels[v]
    if levels <= 2:
        return np.array([-1, 1, np.nan])
    assert fit.score is not None
    values = fit.score.modelling(v)[1]
    return None if values is None else np.append(values, np.nan)


def _groups(related: np.ndarray, joined: np.ndarray, tolerance: np.ndarray, rows: int) -> Iterator[list[int]]:
    triangles = [
        [a, b, c]
        for a in range(len(joined))
        for b, c in combinations((np.flatnonzero(joined[a, a:]) + a).tolist(), 2)
        if joined[b, c]
    ]
    triangles.sort(key=lambda t: -related[t[0], t[1]] * related[t[1], t[2]] * related[t[0], t[2]])
    free = np.ones(len(joined), bool)
    for _ in range(_MOST_SEEDS):
        group = next((triangle for triangle in triangles if free[triangle].all()), None)
        if group is None:
            return
        triangles.remove(group)
        while True:
            offered = [
                v for v in np.flatnonzero(free & (joined[group].sum(axis=0) >= 2)).tolist() if v not in group
            ]
            offered.sort(key=lambda v: -abs(related[v, group]).sum())
            larger = ([*group, v] for v in offered)
            fitting = (
                each for each in larger if _misfit(related[np.ix_(each, each)], rows) <= tolerance[each].min()
            )
            if (grown := next(fitting, None)) is None:
                break
            group = grown
        if len(group) >= _LEAST_ITEMS:
            free[group] = False
            yield group


def _misfit(related: np.ndarray, rows: int) -> float:
    """How badly one factor fits these correlations. Infinite unless every column is a fair item of it."""
    size = len(related)
    between = related - np.diag(related.diagonal())
    # Under one factor r_ij r_ik = loading_i² r_jk, which gives a start that is nearly the answer.
    squares = np.square(between).sum(axis=1)
    shared = np.vecdot(between @ between, between) / (squares.sum() - 2 * squares + 1e-12)
    if shared.min() < (_LEAST_LOADING / 2) ** 2:
        return math.inf
    loadings = np.copysign(np.sqrt(shared), related[shared.argmax()])
    for _ in range(3):  # least squares, for each loading given the others
        loadings = (loadings + between @ loadings / (loadings @ loadings - loadings**2 + 1e-12)) / 2
    if abs(loadings).min() < _LEAST_LOADING or abs(loadings).max() > _MOST_LOADING:
        return math.inf
    left = (between - np.outer(loadings, loadings)) / np.sqrt(np.outer(1 - loadings**2, 1 - loadings**2))
    discrepancy = np.square(np.triu(left, 1)).sum()
    return math.sqrt(max(discrepancy / (size * (size - 3) / 2) - 1 / rows, 0))
