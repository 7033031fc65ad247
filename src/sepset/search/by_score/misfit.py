"""Whether a fitted DAG suits its table: what it leaves of each column should be unrelated noise."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from sepset.data.table import Table
from sepset.stats.ranks import scaled_ranks
from sepset.stats.regression import residuals

FLOOR = 0.1  # on a table that does not fit, the weakest partial correlation that earns an edge
# Tuned on 39 real tables and 24 simulated ones.
_LEAST_VALUES, _MOST_GAPS, _LEAST_CORRELATION = 10, 0.2, 0.1
_MOST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 3000, 40, 100


def misfit(table: Table, parents: Sequence[set[int]], columns: Collection[str]) -> tuple[int, int] | None:
    """If the table fails: in how many columns the size of the noise follows another's, and of how many."""
    joined = {v for y, causes in enumerate(parents) for x in causes for v in (x, y)}
    present = sorted(v for name, v in table.index.items() if name in columns)
    numbers = [
        v for v in present if v in joined and not table.levels[v] and table.gaps[v] < _MOST_GAPS * table.cases
    ]
    if len(numbers) < 2 or not table.columns:
        return None
    table, numbers = table.sample(_MOST_ROWS), numbers[:: -(-len(numbers) // _MOST_COLUMNS)]
    inflation = 1 if table.clustering is None else 1 + table.clustering.max() ** 2
    terms = _terms(table, sorted({v for y in numbers for v in (y, *parents[y])}))
    sizes = [_noise_sizes(table, y, sorted(parents[y]), terms) for y in numbers if len(terms[y]) > 1]
    if len(sizes) < 2:
        return None
    ranks = scaled_ranks(np.array(sizes))
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    related = ranks @ ranks.T
    np.fill_diagonal(related, 0)
    bar = max(_LEAST_CORRELATION, math.sqrt((4 * math.log(len(sizes)) + 10) * inflation / table.sample_size))
    failing = int((abs(related).max(axis=1) > bar).sum())
    return (failing, len(sizes)) if 2 * failing >= len(sizes) else None


def _terms(table: Table, columns: list[int]) -> dict[int, np.ndarray]:
    """What each column adds to a regression. A number of few values gives just itself.

    A category of many levels is left out.
    """
    terms = {}
    for v in columns:
        values = table.columns[v]
        if table.levels[v]:
            if table.levels[v] <= _MOST_LEVELS:
                terms[v] = (values == np.arange(table.levels[v])[:, None]).astype(np.float64)
            continue
        line = (values[None] - table.center[v]) / table.scale[v]
        u, line = scaled_ranks(line)[0], np.where(np.isnan(line[0]), 0, line[0])
        many = len(set(u[:50].tolist())) >= _LEAST_VALUES or len(np.unique(u)) >= _LEAST_VALUES
        terms[v] = np.array([line, u, u * u, u * u * u] if many else [line])
    return terms


def _noise_sizes(table: Table, y: int, parents: list[int], terms: dict[int, np.ndarray]) -> np.ndarray:
    """The residuals' distances from their median; NaN where there is none."""
    rows = np.arange(table.rows)[table.complete_rows([y, *parents])]
    if table.targeted is not None:
        rows = rows[~table.targeted[table.roles.environment, y][rows]]
    both = np.concatenate(
        [terms[y][:1], np.ones((1, table.rows)), *(terms[v] for v in parents if v in terms)]
    )
    if wide := [table.columns[v][rows] for v in parents if v not in terms]:
        rows, both = _within_groups(
            rows, both[:, rows], np.unique(wide, axis=1, return_inverse=True)[1].ravel()
        )
    else:
        both = both[:, rows]
    sizes, values, design = np.full(table.rows, np.nan), both[0], both[1:]
    if len(values) > len(design):
        left = residuals(values[None], design)[0]
        sizes[rows] = abs(left - np.sort(left)[len(left) // 2]).round(9)
    return sizes


def _within_groups(rows: np.ndarray, values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that share a group, and their values less its mean, stretched to the spread that they had."""
    sizes = np.bincount(groups)[groups]
    left = values - np.array([np.bincount(groups, each)[groups] for each in values]) / sizes
    shared = sizes > 1
    return rows[shared], left[:, shared] / np.sqrt(1 - 1 / sizes[shared])
