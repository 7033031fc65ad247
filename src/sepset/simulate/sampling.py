"""Tables drawn from a DAG or a network."""

import numpy as np
import pandas as pd

from sepset._errors import InputError, unknown, whole_number
from sepset.graph.equivalence import topological_order
from sepset.graph.graph import Graph
from sepset.graph.network import Network
from sepset.simulate.mechanisms import MECHANISMS, Column
from sepset.simulate.networks import draw_from_table

MOST_ROWS = 20_000_000
MOST_CELLS = 500_000_000


def sample(source: Graph | Network, rows: int, *, kind: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Draw independent rows from a network's own tables, or from a DAG with random parameters.

    For a DAG, `kind` is "linear" (the default), "nonlinear", "categorical" or "mixed".
    Columns are shuffled and numbers standardised, so neither order nor variance reveals the graph.
    """
    rows, seed = whole_number("rows", rows, 2), whole_number("seed", seed, 0)
    graph = _dag(source, kind)
    if rows > MOST_ROWS or rows * len(graph.nodes) > MOST_CELLS:
        raise InputError(
            f"The table would pass the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Lower rows."
        )
    # Streams apart from random_dag's, which is often given the same seed.
    shuffling, *streams = np.random.default_rng(seed).spawn(len(graph.nodes) + 1)
    parents = graph._parents()
    drawn: dict[str, Column] = {}
    for node in topological_order(parents):
        name = graph.nodes[node]
        if isinstance(source, Network):
            drawn[name] = draw_from_table(source, name, drawn, rows, streams[node])
        else:
            causes = [drawn[graph.nodes[parent]] for parent in sorted(parents[node])]
            drawn[name] = MECHANISMS[kind or "linear"](causes, rows, streams[node])
    names = [graph.nodes[node] for node in shuffling.permutation(len(graph.nodes))]
    return pd.DataFrame({name: drawn[name] for name in names})


def _dag(source: Graph | Network, kind: str | None) -> Graph:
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
    if not source.is_dag:
        raise InputError("Only a DAG can be sampled. Direct every edge, and remove any cycle.")
    return source
