"""Leaving variables out of a table, and the PAG that remains to be found."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.graph.graph import Graph
from sepset.graph.network import Network
from sepset.simulate.environments import ENVIRONMENT, node_names


def true_pag(source: Graph | Network, observed: Iterable[Any]) -> Graph:
    """The PAG that perfect tests would find among `observed`: names, or a table that `sample` drew."""
    from sepset.graph.pag import pag_of_dag

    dag = source.graph if isinstance(source, Network) else source
    if not (isinstance(dag, Graph) and dag.is_dag):
        raise InputError("true_pag takes a DAG without lags, or a network. Give the one that was sampled.")
    if hasattr(observed, "columns"):
        observed = [name for name in observed.columns if name != ENVIRONMENT or name in dag.nodes]
    seen = node_names(dag, observed, "observed")
    return pag_of_dag(dag, [name for name in dag.nodes if name not in seen])


def hidden_names(graph: Graph, hidden: Any, rng: np.random.Generator) -> set[str]:
    """A count is drawn from the common causes, since hiding any other node confounds nothing."""
    if isinstance(hidden, Iterable):
        names = node_names(graph, hidden, "hidden")
        if names and len(names) == len(graph.nodes):
            raise InputError("Every node is hidden. Leave some in the table.")
        return names
    count = whole_number("hidden", hidden, 0)
    forks = [name for name, children in Counter(a for a, _ in graph.directed).items() if children > 1]
    if count > len(forks):
        raise InputError(
            f"Cannot hide {count:,} common causes: the graph has {len(forks):,}. "
            "Hide fewer, name the nodes to hide, or use a denser graph."
        )
    return {forks[i] for i in rng.permutation(len(forks))[:count]}
