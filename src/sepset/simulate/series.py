"""Series and panels: a stable linear system with causes at the same time and in the past."""

import numpy as np

from sepset._errors import InputError
from sepset.graph.graph import Graph
from sepset.simulate.mechanisms import Column, standardised

TIME, UNIT = "time", "unit"  # the columns
WEIGHTS = (0.25, 0.6)  # lower than for independent rows, since effects add up over time
MOST_PERSISTENCE = 0.9  # the share of a shock that may be left after each further step
WARM_UP = 100  # steps for each lag, after which the start is forgotten
MOST_STATES = 2000  # nodes times the largest lag; stability takes the eigenvalues of such a matrix


def draw_series(graph: Graph, steps: int, units: int | None, rng: np.random.Generator) -> dict[str, Column]:
    """Unit after unit. In a panel, each has a level of its own in every column."""
    size, lags = len(graph.nodes), max((lag for *_, lag in graph.lagged), default=1)
    if not 0 < size * lags <= MOST_STATES:
        raise InputError(f"In a series, the nodes times the largest lag must be from 1 to {MOST_STATES:,}.")
    weights = _stable_weights(graph, lags, rng)
    spread = np.linalg.inv(np.eye(size) - weights[0])  # of a shock, over the same-time arrows
    from_past = np.vstack(list(weights[1:]))
    levels = np.zeros((1, size)) if units is None else rng.standard_normal((units, size))
    past = np.zeros((len(levels), lags * size))  # the latest step first
    values = np.empty((len(levels), steps, size))
    for step in range(-WARM_UP * lags, steps):
        now = (past @ from_past + levels + rng.standard_normal(levels.shape)) @ spread
        past = np.hstack([now, past[:, :-size]])
        if step >= 0:
            values[:, step] = now
    return {name: standardised(values[..., node].ravel()) for node, name in enumerate(graph.nodes)}


def _stable_weights(graph: Graph, lags: int, rng: np.random.Generator) -> np.ndarray:
    """[lag, cause, effect]. A loop that would grow is damped, and the others are left alone."""
    from scipy.sparse.csgraph import connected_components

    weights = np.zeros((lags + 1, len(graph.nodes), len(graph.nodes)))
    for cause, effect, lag in (*((a, b, 0) for a, b in graph.directed), *graph.lagged):
        sign = 1 if cause == effect else rng.choice((-1, 1))
        weights[lag, graph._index[cause], graph._index[effect]] = sign * rng.uniform(*WEIGHTS)
    count, loop_of = connected_components(weights.any(axis=0), connection="strong")
    for loop in range(count):
        members = np.flatnonzero(loop_of == loop)
        inside = np.ix_(np.arange(lags + 1), members, members)
        if (persistence := _persistence(weights[inside])) > MOST_PERSISTENCE:
            # Scaling lag k by c^k scales every root by c.
            weights[inside] *= (MOST_PERSISTENCE / persistence) ** np.arange(lags + 1)[:, None, None]
    return weights


def _persistence(weights: np.ndarray) -> float:
    """The spectral radius of the system's companion matrix."""
    size = weights.shape[1]
    companion = np.eye((len(weights) - 1) * size, k=size)
    companion[:, :size] = np.vstack(list(weights[1:])) @ np.linalg.inv(np.eye(size) - weights[0])
    return float(np.abs(np.linalg.eigvals(companion)).max())
