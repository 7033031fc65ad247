"""Adjacency matrices. Their conventions all differ, so one is always named, and never guessed."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from sepset._errors import InputError, unknown
from sepset.graph.marks import selection_bias
from sepset.graph.named import NamedGraph

Codes = dict[str, tuple[int, int]]  # A[i, j] and A[j, i] for each kind of edge from i to j

_CAUSAL_LEARN = {"->": (-1, 1), "--": (-1, -1), "<->": (1, 1), "o->": (2, 1), "o-o": (2, 2), "--o": (-1, 2)}
_PLAIN: dict[str, Codes] = {
    "bnlearn": {"->": (1, 0), "--": (1, 1)},
    "pcalg": {"->": (0, 1), "--": (1, 1)},  # amat.cpdag
    "causal-learn": _CAUSAL_LEARN,
}
_PAG: dict[str, Codes] = {
    "pcalg": {"->": (2, 3), "--": (3, 3), "<->": (2, 2), "o->": (2, 1), "o-o": (1, 1), "--o": (1, 3)},
    "causal-learn": _CAUSAL_LEARN,
}


def _codes(convention: str, pag: bool) -> Codes:
    if convention not in _PLAIN:
        raise unknown("convention", convention, _PLAIN)
    if pag and convention not in _PAG:
        raise InputError(f"{convention}'s matrix cannot hold a PAG. Choose 'pcalg' or 'causal-learn'.")
    return (_PAG if pag else _PLAIN)[convention]


def to_adjacency(graph: NamedGraph, convention: str) -> pd.DataFrame:
    codes = _codes(convention, graph.is_pag)
    graph._refuse_unheld("An adjacency matrix", pag=True)
    matrix = np.zeros((len(graph.nodes),) * 2, int)
    for a, b, kind in graph.edges:
        i, j = graph._positions((a, b))
        matrix[i, j], matrix[j, i] = codes[kind]
    return pd.DataFrame(matrix, index=list(graph.nodes), columns=list(graph.nodes))


def from_adjacency(matrix: Any, convention: str, nodes: Iterable[Any] | None, pag: bool) -> NamedGraph:
    kinds = {cells: kind for kind, cells in _codes(convention, pag).items()}
    cells, names = _square(matrix, nodes)
    edges = []
    for i, j in np.argwhere(np.triu((cells != 0) | (cells.T != 0))).tolist():
        if (cells[i, j], cells[j, i]) not in kinds:
            i, j = j, i
        a, b, kind = names[i], names[j], kinds.get((cells[i, j], cells[j, i]))
        if kind == "--o":
            raise InputError(selection_bias(a, b, kind))
        if kind is None:
            one_end = (pag or convention == "causal-learn") and not (cells[i, j] and cells[j, i])
            hint = ", and give pag=True for an amat.pag" if convention == "pcalg" and not pag else ""
            raise InputError(
                f"The cells for {b!r} and {a!r} hold {cells[j, i]:g} and {cells[i, j]:g}, which is "
                f"{'a mark at one end only' if one_end else 'no edge'} in {convention}'s convention. "
                f"Check the matrix and the convention{hint}."
            )
        edges.append((a, b, kind))
    return NamedGraph(names, edges=edges, pag=pag)


def _square(matrix: Any, nodes: Iterable[Any] | None) -> tuple[np.ndarray, list[str]]:
    """The cells, with the rows in the order of the columns, and their names."""
    try:
        cells = np.asarray(matrix, float)
    except (TypeError, ValueError):
        cells = np.empty(0)
    if cells.ndim != 2 or len(cells) != cells.shape[1]:
        raise InputError(
            "An adjacency matrix is a square array or frame of numbers. "
            "Load a file with numpy.loadtxt(path), or pandas.read_csv(path, index_col=0) if it has names."
        )
    labels = [str(label) for label in getattr(matrix, "columns", range(len(cells)))]
    names = labels if nodes is None else [str(name) for name in nodes]
    if len(names) != len(cells):
        raise InputError(f"The matrix has {len(cells):,} columns, so give as many nodes, not {len(names):,}.")
    if names != labels and set(names) == set(labels) and hasattr(matrix, "columns"):
        raise InputError("The frame has these nodes as its columns, in another order. Leave out nodes.")
    if isinstance(matrix, pd.DataFrame):
        row_of = {str(label): row for row, label in enumerate(matrix.index)}
        if row_of.keys() == set(labels):
            cells = cells[[row_of[label] for label in labels]]
    return cells, names
