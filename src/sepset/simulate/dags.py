"""Random DAGs."""

import numbers
from collections.abc import Iterator

import numpy as np

from sepset._errors import InputError, unknown, whole_number
from sepset.graph.graph import Arc, Graph

MOST_NODES = 100_000
MOST_EDGES = 2_000_000


def random_dag(
    nodes: int,
    *,
    degree: float | None = None,
    probability: float | None = None,
    kind: str = "erdos-renyi",
    lags: int = 0,
    seed: int = 0,
) -> Graph:
    """A DAG over X1, X2, ..., whose `nodes` are in causal order and whose names say nothing of it.

    Give the mean number of edges at a node (`degree`, by default 2), or the share of pairs that are
    joined (`probability`). In an "erdos-renyi" DAG each pair is joined independently. In a
    "scale-free" one each node prefers parents that have many edges already. With `lags`, each node also
    follows its own last value, and on average one other node, up to that many steps back.
    """
    nodes, seed = whole_number("nodes", nodes, 1), whole_number("seed", seed, 0)
    lags = whole_number("lags", lags, 0)
    if kind not in _KINDS:
        raise unknown("kind of graph", kind, _KINDS)
    if nodes * max(lags, 1) > MOST_NODES:
        raise InputError(
            f"{'nodes times lags' if lags else 'nodes'} is past the limit of {MOST_NODES:,}. Ask for fewer."
        )
    density = _density(nodes, degree, probability)
    if density * nodes * (nodes - 1) / 2 > MOST_EDGES:
        raise InputError(f"The graph would pass the limit of {MOST_EDGES:,} edges. Lower the degree.")
    rng = np.random.default_rng(seed)
    names = [f"X{number + 1}" for number in rng.permutation(nodes)]
    parents = _KINDS[kind](nodes, density, rng)
    arrows = [(names[cause], name) for name, causes in zip(names, parents) for cause in causes]
    return Graph(names, arrows, lagged=_lagged_arcs(names, lags, rng) if lags else ())


def _lagged_arcs(names: list[str], lags: int, rng: np.random.Generator) -> Iterator[Arc]:
    for name in names:
        yield name, name, 1
        if len(names) > 1:
            cause, effect = rng.choice(len(names), 2, replace=False)
            yield names[cause], names[effect], int(rng.integers(lags)) + 1


def _density(nodes: int, degree: float | None, probability: float | None) -> float:
    """The expected share of pairs that are joined."""
    if degree is not None and probability is not None:
        raise InputError("Give degree or probability, not both.")
    if probability is not None:
        return within("probability", probability, 1)
    if degree is None:
        degree = min(2, nodes - 1)
    return within(f"With {nodes:,} nodes, degree", degree, nodes - 1) / max(nodes - 1, 1)


def within(option: str, value: float, most: int) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) <= most:
        raise InputError(f"{option} must be a number from 0 to {most:,}, not {value!r}.")
    return float(value)


def _erdos_renyi(nodes: int, density: float, rng: np.random.Generator) -> Iterator[list[int]]:
    """A binomial count and a uniform choice equal a coin for each pair, in time linear in the edges."""
    for node in range(nodes):
        yield rng.choice(node, rng.binomial(node, density), replace=False).tolist()


def _scale_free(nodes: int, density: float, rng: np.random.Generator) -> Iterator[list[int]]:
    """Preferential attachment (Barabási and Albert 1999), with the edges spread evenly over the nodes."""
    edges_left = round(density * nodes * (nodes - 1) / 2)
    tickets: list[int] = []  # a node holds one, and one more for each edge
    for node in range(nodes):
        wanted = min(node, -(-edges_left // (nodes - node)))
        parents = set(range(node)) if wanted == node else set()
        while len(parents) < wanted:
            parents.update(tickets[i] for i in rng.integers(len(tickets), size=wanted - len(parents)))
        edges_left -= wanted
        tickets += sorted(parents) + [node] * (wanted + 1)
        yield sorted(parents)


_KINDS = {"erdos-renyi": _erdos_renyi, "scale-free": _scale_free}
