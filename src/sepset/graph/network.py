"""A discrete Bayesian network: a DAG with a table of probabilities for each node."""

from dataclasses import dataclass, field

import numpy as np

from sepset.graph.graph import Graph


@dataclass(frozen=True, eq=False)
class Network:
    """`tables[name]` has one axis for each of `parents[name]`, then one for the node's own `levels`.

    It sums to 1 along that last axis.
    """

    graph: Graph
    levels: dict[str, tuple[str, ...]] = field(repr=False)
    parents: dict[str, tuple[str, ...]] = field(repr=False)
    tables: dict[str, np.ndarray] = field(repr=False)
