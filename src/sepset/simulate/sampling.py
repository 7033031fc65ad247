"""Tables drawn from a DAG or a network."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sepset._errors import InputError, unknown, whole_number
from sepset.graph.equivalence import topological_order
from sepset.graph.graph import Graph, find_cycle
from sepset.graph.network import Network
from sepset.simulate.environments import ENVIRONMENT, Environments
from sepset.simulate.hiding import hidden_names
from sepset.simulate.mechanisms import MECHANISMS, Column
from sepset.simulate.networks import draw_from_table
from sepset.simulate.series import TIME, UNIT, draw_series

MOST_ROWS = 20_000_000
MOST_CELLS = 500_000_000


def sample(
    source: Graph | Network,
    rows: int,
    *,
    kind: str | None = None,
    hidden: int | Iterable[Any] = 0,
    interventions: Mapping[Any, Iterable[Any]] | None = None,
    environments: int | None = None,
    shift: float = 0,
    units: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Draw rows from a network's own tables, or from a DAG with random parameters.

    Columns are shuffled and numbers standardised, so neither order nor variance reveals the graph.

    kind: for a DAG, "linear" (the default), "nonlinear", "categorical" or "mixed".
    hidden: nodes to leave out, or how many common causes to leave out at random. See `true_pag`.
    interventions: {environment: the nodes that it sets}. Each environment gets `rows` rows.
    environments: how many more there are, which set nothing; by default one beside any interventions.
    shift: the standard deviation of an amount that each environment adds to each number.
    units: draw a panel of so many series. A graph with lags gives a series, whose steps are the `rows`.
    """
    rows, seed = whole_number("rows", rows, 2), whole_number("seed", seed, 0)
    graph = _graph(source, kind)
    design = Environments(graph, rows, interventions, environments, shift)
    copies = max(design.count, 1 if units is None else whole_number("units", units, 1))
    if rows * copies > MOST_ROWS or rows * copies * len(graph.nodes) > MOST_CELLS:
        raise InputError(
            f"The table would pass the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Lower rows."
        )
    # Streams apart from random_dag's, which is often given the same seed.
    shuffling, *streams, hiding, running = np.random.default_rng(seed).spawn(len(graph.nodes) + 3)
    left_out = hidden_names(graph, hidden, hiding)
    labels: dict[str, Column]
    if graph.lagged or units is not None:
        if left_out or design.count or kind not in (None, "linear") or isinstance(source, Network):
            raise InputError(
                "A series or a panel is linear, with no hidden nodes and no environments. "
                "Leave out those options, or the lags and units."
            )
        drawn = draw_series(graph, rows, units, running)
        labels = {} if units is None else {UNIT: np.repeat(np.arange(1, units + 1), rows)}
        labels[TIME] = np.tile(np.arange(1, rows + 1), copies)
    else:
        drawn = _draw(source, graph, rows * copies, kind or "linear", design, streams)
        labels = {ENVIRONMENT: design.labels()} if design.count else {}
    if taken := [name for name in labels if name in graph.nodes]:
        raise InputError(f"The table needs the name {taken[0]!r} for a column of its own. Rename that node.")
    names = [graph.nodes[node] for node in shuffling.permutation(len(graph.nodes))]
    return pd.DataFrame(labels | {name: drawn[name] for name in names if name not in left_out})


def _draw(
    source: Graph | Network,
    graph: Graph,
    rows: int,
    kind: str,
    design: Environments,
    streams: list[np.random.Generator],
) -> dict[str, Column]:
    parents = graph._parents()
    drawn: dict[str, Column] = {}
    for node in topological_order(parents):
        name, rng = graph.nodes[node], streams[node]
        if isinstance(source, Network):
            column = draw_from_table(source, name, drawn, rows, rng)
        else:
            column = MECHANISMS[kind](
                [drawn[graph.nodes[cause]] for cause in sorted(parents[node])], rows, rng
            )
        drawn[name] = design.act_on(name, column, rng)
    if design.shift and not any(isinstance(column, np.ndarray) for column in drawn.values()):
        raise InputError("shift moves numbers, and this table has only categories. Leave it out.")
    return drawn


def _graph(source: Graph | Network, kind: str | None) -> Graph:
    if kind is not None and kind not in MECHANISMS:
        raise unknown("kind of data", kind, MECHANISMS)
    if isinstance(source, Network):
        if kind not in (None, "categorical"):
            raise InputError(
                f"A network's own tables give categories, not {kind} data. "
                "Leave out the kind, or give only the network's graph."
            )
        return source.graph
    if not isinstance(source, Graph):
        raise InputError(
            f"Cannot sample a {type(source).__name__}. Give a sepset.Graph, or what read_network returns."
        )
    if source.is_pag or source.undirected or find_cycle(source.directed):
        raise InputError("Only a DAG can be sampled. Direct every edge, and remove any cycle.")
    return source
