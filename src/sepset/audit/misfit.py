"""Whether a fitted DAG suits its table: what it leaves of each column should be unrelated noise."""

import math
from collections.abc import Sequence

import numpy as np

from sepset.data.table import Table

FLOOR = 0.1  # on a table that does not fit, the weakest partial correlation that earns an edge
# Tuned on 39 real tables and 24 simulated ones.
_LEAST_VALUES, _MOST_GAPS, _LEAST_CORRELATION = 10, 0.2, 0.1
_MOST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 3000, 100, 30


def misfit(table: Table, parents: Sequence[set[int]]) -> tuple[int, int] | None:
    """If the table fails: in how many columns the size of the noise follows another's, and of how many."""
    joined = {v for y, causes in enumerate(parents) for x in causes for v in (x, y)}
    present = range(len(parents)) if table.lags is None else np.flatnonzero(table.lags == 0).tolist()
    numbers = [
        v for v in present if v in joined and not table.levels[v] and table.gaps[v] < _MOST_GAPS * table.rows
    ]
    if len(numbers) < 2 or not table.columns:
        return None
    table = table.sample(_MOST_ROWS)
    terms: dict[int, np.ndarray] = {}
    sizes = []
    for y in numbers[:: -(-len(numbers) // _MOST_COLUMNS)]:
        for v in {y, *parents[y]} - terms.keys():
            terms[v] = _terms(table, v)
        if len(terms[y]) > 1:
            design = np.concatenate([np.ones((1, table.rows)), *(terms[v] for v in sorted(parents[y]))])
            sizes.append(_noise_ranks(design, terms[y][0], table.complete_rows([y, *parents[y]])))
    if len(sizes) < 2:
        return None
    related = np.array(sizes) @ np.array(sizes).T
    np.fill_diagonal(related, 0)
    bar = max(_LEAST_CORRELATION, math.sqrt((4 * math.log(len(sizes)) + 10) / table.rows))
    failing = int((abs(related).max(axis=1) > bar).sum())
    return (failing, len(sizes)) if 2 * failing >= len(sizes) else None


def _terms(table: Table, v: int) -> np.ndarray:
    """What a column adds to a regression. A number of few values gives just itself."""
    values = table.columns[v]
    if table.levels[v]:
        counts = np.bincount(values + 1, minlength=table.levels[v] + 1)[1:]
        return (values == np.argsort(-counts, kind="stable")[:_MOST_LEVELS, None]).astype(np.float64)
    line = np.nan_to_num((values - table.center[v]) / table.scale[v])
    u, distinct = _ranks(line)
    return np.array([line, u, u * u, u * u * u] if distinct >= _LEAST_VALUES else [line])


def _ranks(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Ranks from -1 to 1, and how many differ."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((2 * np.cumsum(counts) - counts) / len(values) - 1)[inverse], len(counts)


def _noise_ranks(design: np.ndarray, y: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    """The ranks of the residuals' distance from their median, centred and of length 1."""
    ranks, design, y = np.zeros(len(y)), design[:, rows], y[rows]
    if len(y) > len(design):
        products = design @ design.T
        left = y - np.linalg.solve(products + 1e-9 * len(y) * np.eye(len(design)), design @ y) @ design
        ranks[rows] = _ranks(abs(left - np.median(left)).round(9))[0]
    return ranks / max(float(np.linalg.norm(ranks)), 1e-9)
