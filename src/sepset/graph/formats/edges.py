"""Edges as files list them: one at a time, each with its kind, its lag and any values that go with it."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.graph.formats.source import Malformed, excerpt
from sepset.graph.marks import ARROWHEAD, CIRCLE, MARKS, TAIL, Edge, selection_bias
from sepset.graph.named import NamedGraph

PAG, LAGS = "a PAG", "lags"  # what a format may hold, beside arrows and undirected edges
KIND_NAMES = {kind: kind for kind in MARKS} | {"->": "directed", "--": "undirected"}

Value = float | bool | str
EdgeValues = Mapping[Any, Mapping[str, Value | None]]  # by (a, b), or by (a, b, lag) for a lagged arc
Listed = tuple[str, str, str, int]  # an edge and its lag

_MARK_OF = {"-": TAIL, "<": ARROWHEAD, ">": ARROWHEAD, "o": CIRCLE, "@": CIRCLE}
_KIND_OF = {marks: kind for kind, marks in MARKS.items()}


def edges_of(graph: NamedGraph, values: EdgeValues) -> Iterator[tuple[str, str, str, dict[str, Value]]]:
    """Each edge with its values, which may be listed under its ends in either order.

    In a graph with lags, every edge has its `lag` among them.
    """
    same_time = {"lag": 0} if graph.lagged else {}
    for a, b, kind in graph.edges:
        yield a, b, kind, {**same_time, **_plain(values.get((a, b)) or values.get((b, a)) or {})}
    for a, b, lag in graph.lagged:
        yield a, b, "->", {"lag": lag, **_plain(values.get((a, b, lag)) or {})}


def _plain(values: Mapping[str, Any]) -> dict[str, Value]:
    """Python's own types, without what is missing."""
    plain: dict[str, Value] = {}
    for key, value in values.items():
        if isinstance(value, str):
            plain[key] = str(value)
        elif isinstance(value, bool | np.bool_):
            plain[key] = bool(value)
        elif value is not None and key != "lag" and not math.isnan(value):
            # igraph refuses a whole file for one subnormal number, such as a p-value of 1e-315.
            plain[key] = float(value) if abs(value) >= sys.float_info.min else 0.0
    return plain


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def drawn_edge(a: str, symbol: str, b: str, line: int | None = None) -> Edge:
    """The edge whose marks are the symbol's first and last characters, as in `<--` or `@->`."""
    marks = _MARK_OF[symbol[0]], _MARK_OF[symbol[-1]]
    if marks in _KIND_OF:
        return a, b, _KIND_OF[marks]
    if marks[::-1] in _KIND_OF:
        return b, a, _KIND_OF[marks[::-1]]
    raise Malformed(selection_bias(a, b, symbol), line)


def selection_notices(names: list[str]) -> list[Notice]:
    """What to say of the nodes that a file marks as selection variables."""
    finding = (
        f"The graph file says that rows were selected on {quoted(names, 5)}. sepset assumes that there is no "
        "selection, so effects and separations in this graph hold for all cases, and not for those selected."
    )
    remedy = "For those selected, add it to what is given."
    return [Notice("selection-nodes", finding, remedy, names)] if names else []


def lag_of(cell: Any, line: int | None = None) -> int:
    try:
        lag = float(cell or 0)
    except (TypeError, ValueError, OverflowError):
        lag = -1.0
    if math.isnan(lag):  # igraph's missing number
        return 0
    if lag < 0 or not lag.is_integer():
        raise Malformed(f"A lag is a whole number of steps, 0 or more, not {excerpt(str(cell))}.", line)
    return int(lag)


def graph_of(
    nodes: Iterable[str], listed: list[Listed], is_pag: bool = False, latent: Iterable[str] = ()
) -> NamedGraph:
    """a -> b with b -> a is a - b, as bnlearn, pcalg and pgmpy mean it in a list of arrows."""
    arrows = {(a, b) for a, b, kind, lag in listed if kind == "->" and not lag}
    edges, lagged = [], []
    for a, b, kind, lag in listed:
        if not lag:
            edges.append((a, b, "--" if kind == "->" and (b, a) in arrows else kind))
        elif kind == "->":
            lagged.append((a, b, lag))
        else:
            raise Malformed(f"The edge {a!r} {kind} {b!r} has a lag. Make it an arrow from the earlier end.")
    return NamedGraph(nodes, edges=edges, lagged=lagged, pag=is_pag, latent=latent)
