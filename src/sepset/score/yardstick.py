"""One measure for DAGs of categories that different scores found.

Each family counts as the better of its full table and an additive logit model with one slope per parent.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from sepset.data.table import Table
from sepset.score.gaussian import GaussianScore
from sepset.score.protocol import Score

_MOST_LEVELS, _MOST_CELLS = 300, 4_000_000
_MOST_STEPS, _LEAST_GAIN = 12, 0.5

Dag = Sequence[Collection[int]]


def additive_is_better(tables: Score, by_tables: Dag, additive: GaussianScore, by_additive: Dag) -> bool:
    """Whether the DAG found with one number per level beats that found with tables. There are no gaps."""
    differing = [y for y, parents in enumerate(by_tables) if set(parents) != set(by_additive[y])]
    state, totals = tables.new_state(max(tables.most_parents, *map(len, [*by_tables, *by_additive]))), []
    alone = tables.of_families(state, differing, [()] * len(differing))
    for dag in (by_tables, by_additive):
        full = tables.of_families(state, differing, [dag[y] for y in differing]) - alone
        totals.append(
            sum(
                min(score, _logit_score(tables.tester.table, additive, y, sorted(dag[y])))
                for y, score in zip(differing, full.tolist())
            )
        )
    return totals[1] < totals[0] - tables.tolerance


def _logit_score(table: Table, additive: GaussianScore, y: int, parents: list[int]) -> float:
    """For log P(level) = its intercept + its value x a sum of slopes, less the score without parents."""
    values: list[Any] = [additive.level_values(v) for v in (y, *parents)]
    if not parents or table.levels[y] > _MOST_LEVELS or any(each is None for each in values):
        return np.inf
    keys = np.zeros(table.rows, np.int64)
    for x in parents:
        keys = keys * 0x9E3779B1 + table.columns[x] + 1  # it may overflow, and is then a hash
    _, rows, cells = np.unique(keys, return_index=True, return_inverse=True)
    if len(rows) * (table.levels[y] + len(parents)) > _MOST_CELLS:
        return np.inf
    tallies = np.bincount(
        cells * table.levels[y] + table.columns[y], table.counts, len(rows) * table.levels[y]
    )
    counts = tallies.reshape(len(rows), -1) * table.roles.worth
    design = np.column_stack(
        [np.take(coded, table.columns[x][rows]) for x, coded in zip(parents, values[1:])]
    )
    seen = counts.any(axis=0)
    gain = _logit_gain(counts[:, seen], design, np.asarray(values[0])[seen])
    return sum(additive.charge(y, x) for x in parents) - gain


def _logit_gain(counts: np.ndarray, design: np.ndarray, scores: np.ndarray) -> float:
    """By Newton's method. `counts` is cells of the parents by levels, and `design` cells by parents."""
    totals, levels = counts.sum(axis=1), len(scores)
    weights = np.concatenate([np.log(counts.sum(axis=0)), np.zeros(design.shape[1])])
    step = np.zeros_like(weights)
    best = start = -np.inf
    for _ in range(_MOST_STEPS):
        trial = weights + step
        logits = trial[:levels] + np.outer(design @ trial[levels:], scores)
        logits -= logits.max(axis=1, keepdims=True)
        shares = np.exp(logits)
        sums = shares.sum(axis=1)
        fit = 2 * float(np.vdot(counts, logits) - totals @ np.log(sums))
        if fit < best:
            step = step / 2
            continue
        weights, gained, best, start = trial, fit - best, fit, start if start > -np.inf else fit
        if gained < _LEAST_GAIN:
            break
        shares /= sums[:, None]
        expected = shares * totals[:, None]
        spread = expected * (scores - (shares @ scores)[:, None])
        mixed = spread.T @ design
        hessian = np.block(
            [
                [np.diag(expected.sum(axis=0)) - expected.T @ shares, mixed],
                [mixed.T, (design.T * (spread @ scores)) @ design],
            ]
        )
        slope = np.concatenate([(counts - expected).sum(axis=0), (counts - expected) @ scores @ design])
        step = np.linalg.solve(hessian + 1e-3 * np.eye(len(hessian)), slope)
    return best - start
