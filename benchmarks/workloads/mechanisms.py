"""Tables whose mechanisms are not additive with even noise.

A name is FAMILY-VARIABLES-MEANDEGREE:ROWS, as in product-20-3:2000. The families are:

    product    products of causes, half of them with no main effect
    net        a small neural net for each column
    threshold  steps, hinges, saturation and bottlenecks
    amounts    log-normal amounts that multiply, left unlogged
    counts     Poisson counts, half of them with extra zeros
    spread     four causes in ten change only the size of the noise
    logistic   numbers, and labels with 2 to 4 levels drawn through a softmax
    faint      linear; a third of the arcs have a partial correlation of about 0.03 to 0.08, and all noise
               grows with the column's mean

Or it is real-TABLE:ROWS, as in real-white:2000: the values of a real table, redrawn along a known DAG.
A seed gives the same DAG at any number of rows. Columns are shuffled, and signed numbers standardised.
"""

import numpy as np
import pandas as pd

from workloads import real
from workloads.columns import standardised

_MOST_PARENTS, _MOST_REAL_PARENTS = 4, 3
_BENDS = [
    lambda x, at: (x > at).astype(float),
    np.maximum,
    np.minimum,
    lambda x, at: np.tanh(2 * (x - at)),
]


def make(name, seed=0):
    """A table, and the arcs (cause, effect) of the DAG that it was drawn from."""
    kind, rows = name.split(":")
    # The mechanisms come from one stream and the rows from another, so that more rows keep the mechanisms.
    plan, draw = (np.random.default_rng([seed, stream, *kind.encode()]) for stream in (0, 1))
    family, *sizes = kind.split("-")
    if family == "real":
        columns, arcs = _redrawn(sizes[0], int(rows), plan, draw)
    else:
        columns, arcs = _random(FAMILIES[family], *map(int, sizes), int(rows), plan, draw)
    return pd.DataFrame({key: columns[key] for key in plan.permutation(sorted(columns)).tolist()}), arcs


def _random(mechanism, size, degree, rows, plan, draw):
    names, columns, arcs = [f"X{i}" for i in plan.permutation(size)], {}, []
    for j, name in enumerate(names):
        drawn = np.flatnonzero(plan.random(j) < degree / (size - 1))
        parents = [names[i] for i in plan.permutation(drawn)[:_MOST_PARENTS]]
        arcs += [(parent, name) for parent in parents]
        columns[name] = mechanism(
            [columns[parent] for parent in parents], draw.standard_normal(rows), plan, draw
        )
    return columns, arcs


def _weight(plan, low=0.4, high=1.0):
    return plan.choice([-1, 1]) * plan.uniform(low, high)


def _product(causes, noise, plan, draw):
    causes, value = [np.clip(x, -3, 3) for x in causes], noise
    if len(causes) % 2:
        value = value + _weight(plan) * causes[-1]
    for a, b in zip(causes[::2], causes[1::2]):
        term = _weight(plan, 0.6) * standardised(a * b)
        has_main_effects = plan.integers(2)
        main_effects = _weight(plan) * a + _weight(plan) * b
        value = value + (term + main_effects if has_main_effects else term)
    return standardised(value)


def _net(causes, noise, plan, draw):
    if not causes:
        return standardised(noise)
    units = [np.tanh(sum(_weight(plan, 0.5, 1.5) * x for x in causes) + plan.normal()) for _ in range(4)]
    signal = standardised(sum(_weight(plan) * unit for unit in units))
    return standardised(signal + plan.uniform(0.5, 1) * noise)


def _threshold(causes, noise, plan, draw):
    terms = []
    for x in causes:
        weight, bend = _weight(plan, 0.5), _BENDS[plan.integers(4)]
        terms.append(weight * standardised(bend(x, plan.uniform(-0.8, 0.8))))
    if len(terms) > 1 and plan.random() < 0.5:  # the scarcer of two inputs decides
        terms[:2] = [standardised(np.minimum(terms[0], terms[1]))]
    return standardised(sum(terms) + 0.7 * noise)


def _amounts(causes, noise, plan, draw):
    log = standardised(noise + sum(_weight(plan) * standardised(np.log(x)) for x in causes))
    return np.exp(plan.uniform(0.6, 1.2) * log + plan.uniform(2, 8))


def _counts(causes, noise, plan, draw):
    push = sum((_weight(plan, 0.25, 0.6) * standardised(np.log1p(x)) for x in causes), 0.3 * noise)
    value = draw.poisson(np.exp(plan.uniform(0, 2) + np.minimum(push, 3)))
    share_zeroed = plan.integers(2) * plan.uniform(0.1, 0.4)
    return np.where(draw.random(len(noise)) > share_zeroed, value, 0)


def _spread(causes, noise, plan, draw):
    mean = 0
    for x in causes:
        if plan.random() < 0.4:
            noise = standardised(noise * np.exp(_weight(plan, 0.3, 0.6) * np.clip(x, -2, 2)))
        else:
            mean = mean + _weight(plan) * x
    return standardised(mean + noise)


def _logistic(causes, noise, plan, draw):
    def push():
        total = np.zeros(len(noise))
        for x in causes:
            weight = _weight(plan)
            values = plan.permutation(len(x.categories))[x.codes] if isinstance(x, pd.Categorical) else x
            total = total + weight * standardised(values)
        return total

    levels = plan.choice([0, 0, 0, 2, 2, 3, 4])
    if not levels:
        return standardised(push() + noise)
    odds = np.array([np.zeros(len(noise)), *(1.5 * push() + plan.uniform(-1, 1) for _ in range(levels - 1))])
    codes = (odds + draw.gumbel(size=odds.shape)).argmax(axis=0)
    return pd.Categorical.from_codes(codes, [f"s{i}" for i in plan.permutation(levels)])


def _faint(causes, noise, plan, draw):
    if not causes:
        return standardised(noise)
    faint = plan.random(len(causes)) < 1 / 3
    mean = sum(_weight(plan) * causes[i] for i in np.flatnonzero(~faint)) + np.zeros(len(noise))
    value = mean + standardised(noise * np.exp(0.5 * np.clip(mean, -2, 2)))
    for i in np.flatnonzero(faint):  # sized by what the other causes leave of this one
        others = np.column_stack([np.ones(len(noise)), *causes[:i], *causes[i + 1 :]])
        left = causes[i] - others @ np.linalg.lstsq(others, causes[i])[0]
        value += _weight(plan, 0.03, 0.08) * causes[i] / left.std()
    return standardised(value)


FAMILIES = {
    "product": _product,
    "net": _net,
    "threshold": _threshold,
    "amounts": _amounts,
    "counts": _counts,
    "spread": _spread,
    "logistic": _logistic,
    "faint": _faint,
}
REDRAWN = ("real-white", "real-boston")


class _RankModel:
    """Quadratic regressions between the ranks of a real table's columns."""

    def __init__(self, table):
        self.table = table

    def ranked(self, values, column):
        distinct, counts = np.unique(self.table[column], return_counts=True)
        return np.interp(values, distinct, (2 * counts.cumsum() - counts) / counts.sum() - 1)

    def terms(self, source, parents, rows):
        ranks = [np.ones(rows), *(self.ranked(source[parent], parent) for parent in parents)]
        return np.column_stack([a * b for i, a in enumerate(ranks) for b in ranks[i:]])

    def fit(self, column, parents):
        """The variance that is left, the slopes, and the fitted ranks."""
        x, y = self.terms(self.table, parents, len(self.table)), self.ranked(self.table[column], column)
        slopes = np.linalg.lstsq(x, y)[0]
        return np.var(y - x @ slopes), slopes, x @ slopes

    def needs_each(self, column, parents):
        left = self.fit(column, parents)[0]
        return all(left < 0.95 * self.fit(column, [p for p in parents if p != out])[0] for out in parents)


def _redrawn(name, rows, plan, draw):
    """In a random order, each column takes some useful parents, and copies a real row of like fitted rank."""
    table = real.make(name)[0].select_dtypes("number").dropna()
    model, columns, arcs = _RankModel(table), {}, []
    for column in plan.permutation(table.columns).tolist():
        parents = []
        for parent in plan.permutation(list(columns)).tolist():
            if len(parents) < _MOST_REAL_PARENTS and model.needs_each(column, [*parents, parent]):
                parents.append(parent)
        _, slopes, fitted = model.fit(column, parents)
        order = np.lexsort([plan.random(len(table)), fitted])
        if parents:
            place = np.searchsorted(fitted[order], model.terms(columns, parents, rows) @ slopes) / len(table)
            place = 1 - abs(1 - abs(place + 0.05 * draw.standard_normal(rows)))
        else:
            place = draw.random(rows)
        columns[column] = table[column].to_numpy()[order][
            np.minimum(place * len(table), len(table) - 1).astype(int)
        ]
        arcs += [(parent, column) for parent in parents]
    return columns, arcs
