"""Tables drawn from a known DAG: `table, arcs = make(name, seed)`.

A name is KIND:ROWS. KIND is a public network (`alarm:5000`), or a random DAG given as
FAMILY-VARIABLES-MEANDEGREE (`linear-100-4:5000`). The families are:

    linear     numbers, each a noisy sum of its parents
    additive   the same, with each parent through a curve
    mixed      numbers, and categories of three levels
    likert     answers typed as the integers 1 to 5
    worded     the same answers as labels whose order is not given
    binary     yes or no
    survey     numbers, and labelled answers with 2, 5 or 7 levels
"""

import re

import numpy as np
import pandas as pd

from workloads import networks
from workloads.columns import CURVES, categorical, coefficient, shuffled_frame, standardised

_LEVELS = {"likert": 5, "worded": 5, "binary": 2}
_SURVEY_LEVELS = (0, 2, 5, 7)  # 0 is a number
_ANSWER_FAMILIES = (*_LEVELS, "survey")
_RANDOM = re.compile(rf"(linear|additive|mixed|{'|'.join(_ANSWER_FAMILIES)})-(\d+)-(\d+)")


def can_make(name):
    """Whether the workload is a random graph, or a network that the data folder has."""
    kind = name.partition(":")[0]
    return bool(_RANDOM.fullmatch(kind) or networks.network_path(kind))


def make(name, seed=0):
    """A table, and the arcs (cause, effect) of the DAG that it was drawn from."""
    kind, rows = name.split(":")
    rng = np.random.default_rng(seed)
    if match := _RANDOM.fullmatch(kind):
        draw = _answers if match[1] in _ANSWER_FAMILIES else _measurements
        columns, arcs = draw(match[1], int(match[2]), int(match[3]), int(rows), rng)
    else:
        columns, arcs = networks.draw(kind, int(rows), rng)
    return shuffled_frame(columns, rng), arcs


def experiment(seed=0, batches=False, size=20, experiments=8, rows=500):
    """A linear system of mean degree 3, observed once and then with one variable set at a time.

    Returns a table with a column `env`, the arcs, and the columns that each environment acts on.
    With `batches`, every environment also shifts every variable by an amount of its own.
    """
    rng = np.random.default_rng(seed)
    shape, names = (size, size), [f"X{i}" for i in range(size)]
    joined = np.triu(rng.random(shape) < 3 / (size - 1), 1)
    weights = joined * rng.choice([-1, 1], shape) * rng.uniform(0.25, 1, shape)
    targets = {"control": []} | {f"e{j}": [names[j]] for j in rng.choice(size, experiments, replace=False)}
    parts = []
    for environment, acted_on in targets.items():
        values, shifts = rng.standard_normal((rows, size)), rng.standard_normal(size)
        if batches:
            values += shifts
        for j, name in enumerate(names):
            values[:, j] += rng.choice([-2, 2]) if name in acted_on else values[:, :j] @ weights[:j, j]
        parts.append(pd.DataFrame(values, columns=names).assign(env=environment))
    table = pd.concat(parts, ignore_index=True)
    arcs = [(names[a], names[b]) for a, b in zip(*weights.nonzero())]
    return table[rng.permutation(table.columns)], arcs, targets


def _parents(names, child, degree, rng):
    return [names[i] for i in np.flatnonzero(rng.random(child) < degree / (len(names) - 1))]


def _measurements(family, size, degree, rows, rng):
    names = [f"X{i}" for i in rng.permutation(size)]
    columns, arcs = {}, []
    for j, name in enumerate(names):
        signal = np.zeros(rows)
        for parent in _parents(names, j, degree, rng):
            arcs.append((parent, name))
            cause = columns[parent]
            if isinstance(cause, pd.Categorical):
                cause = standardised(rng.permutation(3)[cause.codes].astype(float))
            elif family == "additive":
                cause = standardised(CURVES[rng.integers(len(CURVES))](cause))
            signal += coefficient(rng) * cause
        value = signal + rng.standard_normal(rows)
        if family == "mixed" and rng.random() < 0.5:
            thirds = np.searchsorted(np.quantile(value, [0.33, 0.67]), value)
            value = categorical(rng.permutation(3)[thirds])
        elif family != "linear":
            value = standardised(value)
        columns[name] = value
    return columns, arcs


def _answers(family, size, degree, rows, rng):
    """Each answer cuts a noisy sum of its parents' answers at uneven thresholds."""
    names = [f"X{i}" for i in rng.permutation(size)]
    scores, columns, arcs = {}, {}, []
    for j, name in enumerate(names):
        value = rng.standard_normal(rows)
        for parent in _parents(names, j, degree, rng):
            arcs.append((parent, name))
            value += coefficient(rng) * scores[parent]
        levels = rng.choice(_SURVEY_LEVELS) if family == "survey" else _LEVELS[family]
        columns[name] = value
        if levels:
            cuts = [rng.uniform(0.1, 0.9)] if levels == 2 else rng.dirichlet([4] * levels).cumsum()[:-1]
            value, labels = np.searchsorted(np.quantile(value, cuts), value), rng.permutation(levels)
            columns[name] = value + 1 if family == "likert" else categorical(labels[value])
        scores[name] = standardised(value)
    return columns, arcs
