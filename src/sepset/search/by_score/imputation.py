"""Filling the gaps of a table of categories from a network, for stochastic structural EM (Friedman 1998)."""

import dataclasses

import numpy as np

from sepset.data.table import Table
from sepset.search.by_score.climb import Dag

_MOST_PARTS = 64


class Filler:
    """Holds one completion of the table, and redraws it. The cells are taken to be missing at random."""

    def __init__(self, table: Table, seed: int) -> None:
        table = table if table.counts is None else _split(table)
        self._table, self._rng = table, np.random.default_rng([seed, 2])
        order = table.row_order
        self._gaps = [order[~table.present(v)[order]] for v in range(len(table.names))]
        self._codes = [np.maximum(column, 0) for column in table.columns]
        for v, rows in enumerate(self._gaps):
            if 0 < len(rows) < table.rows:
                self._codes[v][rows] = self._rng.choice(
                    table.columns[v][order[table.present(v)[order]]], len(rows)
                )

    def completed(self) -> Table:
        columns = tuple(column.copy() for column in self._codes)
        return dataclasses.replace(self._table, columns=columns, gaps=np.zeros_like(self._table.gaps))

    def redraw(self, parents: Dag) -> None:
        """Fit the network to the present completion, then draw each gap given its Markov blanket."""
        families = [(*sorted(causes), y) for y, causes in enumerate(parents)]
        tables = [self._log_probabilities(family) for family in families]
        appears_in: list[list[int]] = [[] for _ in families]
        for y, family in enumerate(families):
            for v in family:
                appears_in[v].append(y)
        for v, rows in enumerate(self._gaps):
            options = np.arange(self._table.levels[v])[:, None]
            weights = self._rng.gumbel(size=(len(options), len(rows)))  # its argmax is a draw
            for y in appears_in[v]:
                weights += tables[y][tuple(options if u == v else self._codes[u][rows] for u in families[y])]
            self._codes[v][rows] = weights.argmax(axis=0)

    def _log_probabilities(self, family: tuple[int, ...]) -> np.ndarray:
        shape = self._table.levels[list(family)]
        cells = np.ravel_multi_index([self._codes[v] for v in family], shape)
        counts = np.bincount(cells, self._table.counts, shape.prod()).reshape(shape)
        counts = counts * self._table.roles.worth + 0.1 / shape[-1]
        return np.log(counts / counts.sum(axis=-1, keepdims=True))


def _split(table: Table) -> Table:
    """Cut each counted row that has gaps into parts, so that its cases need not all be filled alike."""
    assert table.counts is not None
    parts = np.minimum(np.ceil(table.counts * table.roles.worth), _MOST_PARTS).astype(np.int64)
    parts[table.complete_rows(list(range(len(table.names))))] = 1
    rows = np.repeat(np.arange(table.rows), parts)
    within = np.arange(len(rows)) - (np.cumsum(parts) - parts)[rows]
    return table.take(rows).recounted((table.counts[rows] + within) // parts[rows])
