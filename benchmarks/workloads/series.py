"""Clean series and panels with known graphs.

A name is FAMILY-VARIABLES:STEPS (linear-30:1000) or, for a panel, FAMILY-VARIABLES:UNITSxWAVES
(linear-10:500x6). Each variable depends on its own last value, and has on average one other cause 1 to 3
steps back (1 in a panel) and 0.75 at the same time. Each unit has its own levels, which are correlated.

    linear    own weights from 0.2 to 0.7        sticky   own weights from 0.85 to 0.98
    curved    causes act through curves          skewed   linear, with noise that is not Gaussian
    seasonal  linear, plus a shared trend and a shared cycle of 12 steps
    gappy     linear, less 10% of the rows and 2% of the cells
    walk      running sums of linear, so every column wanders; the arcs are those of the changes

Columns are shuffled and standardised, so neither order nor variance reveals the graph.
"""

import re
from itertools import combinations

import numpy as np
import pandas as pd

WORKLOADS = (
    "linear-10:200",
    "linear-10:1000",
    "linear-30:1000",
    "linear-100:1000",
    "sticky-10:1000",
    "skewed-10:1000",
    "curved-10:1000",
    "seasonal-10:1000",
    "gappy-10:1000",
    "linear-10:500x6",
    "linear-10:500x4",
    "gappy-10:1000x8",
    "linear-10:30x40",
)
FAMILIES = ("linear", "sticky", "curved", "skewed", "seasonal", "gappy", "walk")
CURVES = (lambda x: x, lambda x: 2 * np.tanh(x), lambda x: 1.5 * np.sin(x), lambda x: np.minimum(abs(x), 4))
WARM_UP = 300


def parse(name, families):
    """The family, and the numbers of variables, units and steps."""
    pattern = rf"({'|'.join(families)})-(\d+):(?:(\d+)x)?(\d+)"
    family, size, units, steps = re.fullmatch(pattern, name).groups()
    return family, int(size), int(units or 1), int(steps)


def make(name, seed=0):
    """A table with `time` (and `unit`), and the arcs (cause, effect, lag) of the system behind it."""
    family, size, units, steps = parse(name, FAMILIES)
    rng = np.random.default_rng(seed)
    weights = _weights(size, 1 if units > 1 else 3, family, rng)
    values = _run(weights, units, steps, family, rng)
    values /= values.std((0, 1))
    if family == "seasonal":
        t = np.arange(steps)[:, None]
        values += rng.uniform(-4, 4, size) * t / steps
        values += rng.uniform(0.5, 1.5, size) * np.sin(2 * np.pi * t / 12 + rng.uniform(0, 1, size))
    names = [f"X{i}" for i in rng.permutation(size)]
    table = pd.DataFrame(values.reshape(-1, size), columns=names)
    table = ((table - table.mean()) / table.std())[sorted(names)]
    if family == "gappy":
        table = table.mask(rng.random(table.shape) < 0.02)
    table.insert(0, "time", np.tile(np.arange(steps), units))
    if units > 1:
        table.insert(0, "unit", np.repeat(np.arange(units), steps))
    if family == "gappy":
        table = table[rng.random(len(table)) > 0.1].reset_index(drop=True)
    return table, arcs_of(weights, names)


def arcs_of(weights, names):
    return [(names[i], names[j], int(lag)) for lag, i, j in np.argwhere(weights)]


def signed(rng, low, high):
    return rng.choice([-1, 1]) * rng.uniform(low, high)


def own_weights(rng, size, sticky):
    """Each variable's weight on its own last value, and the largest root that the system may have."""
    if sticky:
        return np.diag(rng.uniform(0.85, 0.98, size)), 0.99
    return np.diag(rng.uniform(0.2, 0.7, size)), 0.95


def radius(weights):
    """The largest root of the system weights[lag, cause, effect]. It is stable below 1."""
    lags, size = len(weights) - 1, weights.shape[1]
    companion = np.eye(lags * size, k=-size)
    companion[:size] = np.linalg.solve(np.eye(size) - weights[0].T, np.hstack([w.T for w in weights[1:]]))
    return np.abs(np.linalg.eigvals(companion)).max()


def unit_levels(rng, units, size):
    return 0.5 * (rng.standard_normal((units, 1, size)) + rng.standard_normal((units, 1, 1)))


def _weights(size, lags, family, rng):
    """weights[lag, cause, effect]. A delayed cause that would close an unstable loop is left out."""
    weights = np.zeros((lags + 1, size, size))
    for i, j in np.argwhere(np.triu(rng.random((size, size)) < 1.5 / (size - 1), 1)):
        weights[0, i, j] = signed(rng, 0.25, 0.6)
    weights[1], bound = own_weights(rng, size, family == "sticky")
    for _ in range(size):
        i, j = rng.choice(size, 2, replace=False)
        lag = rng.integers(1, lags + 1)
        before = weights[lag, i, j]
        weights[lag, i, j] = signed(rng, 0.15, 0.4)
        reach = np.linalg.matrix_power(weights.any(0).astype(float), size) > 0
        loop = np.flatnonzero(reach[i] & reach[:, i])
        if radius(weights[:, loop][:, :, loop]) > bound:
            weights[lag, i, j] = before
    return weights


def _run(weights, units, steps, family, rng):
    size, lags = weights.shape[1], len(weights) - 1
    shape = units, WARM_UP + steps, size
    x = rng.exponential(1, shape) - 1 if family == "skewed" else rng.standard_normal(shape)
    x *= rng.uniform(0.7, 1.4, size)
    if units > 1:
        x += unit_levels(rng, units, size)
    terms = []
    for j, lag, i in np.argwhere(weights.transpose(2, 0, 1)):
        curve = CURVES[rng.integers(4) if family == "curved" and i != j else 0]
        terms.append((lag, i, j, weights[lag, i, j], curve))
    for t in range(lags, shape[1]):
        for lag, i, j, weight, curve in terms:
            x[:, t, j] += weight * curve(x[:, t - lag, i])
    return x[:, WARM_UP:].cumsum(1) if family == "walk" else x[:, WARM_UP:]


def errors(arcs, found, undecided=()):
    """Count the mistakes of `found`, arcs (cause, effect, lag), and `undecided`, same-time pairs.

    A delayed arc is missed or false. A same-time pair is missed, false, or turned: its mark differs from the
    one that all equivalent systems share. A column's own past is counted apart, and not in the total.
    """
    true, got = _marks(*_equivalence_class(arcs)), _marks(found, undecided)
    own = {link for link in true.keys() ^ got.keys() if link[0] == link[1]}
    counts = {
        "missed": len(true.keys() - got.keys() - own),
        "false": len(got.keys() - true.keys() - own),
        "turned": sum(true[link] != got[link] for link in true.keys() & got.keys()),
    }
    return {"total": sum(counts.values()), **counts, "own": len(own)}


def errors_of(graph, arcs):
    """The total of `errors` for a Graph."""
    found = [*graph.lagged, *((a, b, 0) for a, b in graph.directed)]
    return errors(arcs, found, graph.undirected)["total"]


def _marks(arcs, undecided):
    marks = {(a, b, lag) if lag else (*sorted((a, b)), 0): b for a, b, lag in arcs}
    return marks | {(*sorted(pair), 0): None for pair in undecided}


def _equivalence_class(arcs):
    """Direct same-time arcs by colliders, delayed causes included, then by Meek's first three rules."""
    arrows = {((a, lag), (b, 0)) for a, b, lag in arcs}
    joined = arrows | {(b, a) for a, b in arrows}

    def into(node, among):
        return [a for a, b in among if b == node]

    def in_collider(a, b):
        return any(c != a and (c, a) not in joined for c in into(b, arrows))

    def forced(a, b):
        beside = [c for c in into(b, sure) if (a, c) in joined and not {(a, c), (c, a)} & sure]
        return (
            any((c, b) not in joined for c in into(a, sure))
            or any((a, c) in sure for c in into(b, sure))
            or any(pair not in joined for pair in combinations(beside, 2))
        )

    sure = {(a, b) for a, b in arrows if a[1] or in_collider(a, b)}
    while more := {arrow for arrow in arrows - sure if forced(*arrow)}:
        sure |= more
    return [(a, b, lag) for (a, lag), (b, _) in sure], [(a, b) for (a, _), (b, _) in arrows - sure]
