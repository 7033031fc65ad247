"""True effects in the random tables of `tables`: `table, arcs, questions = make(name, seed)`.

A question's truth is the change in the outcome's mean, or in the share of its `level`, when the cause is set
to `high` instead of `low`. A number is set to its quartiles, and a category to s0 and s1. The `kind` is
"path" if arrows lead from the cause to the outcome. It is "none" if they do not, but the two have an ancestor
in common, themselves included.
"""

import re
from typing import NamedTuple

import numpy as np

from workloads import tables
from workloads.columns import CURVES, coefficient

_DRAWS = 100_000
_LEVELS = np.array(["s0", "s1", "s2"])


class Question(NamedTuple):
    kind: str
    cause: str
    outcome: str
    low: float | str
    high: float | str
    level: str | None
    truth: float


def make(name, seed=0, paths=20, nones=10):
    table, arcs = tables.make(name, seed)
    system, rng = System(name, seed), np.random.default_rng([seed, 1])
    above = {v: {v} for v in system.equations}
    for cause, effect in arcs:  # they come in causal order
        above[effect] |= above[cause]
    pairs = [(x, y) for x in sorted(above) for y in sorted(above) if x != y and above[x] & above[y]]
    questions = []
    for kind, count in (("path", paths), ("none", nones)):
        pool = [(x, y) for x, y in pairs if (x in above[y]) == (kind == "path")]
        for i in rng.permutation(len(pool))[:count]:
            x, y = pool[i]
            low, high = ("s0", "s1") if table[x].dtype == "category" else table[x].quantile([0.25, 0.75])
            level = "s1" if table[y].dtype == "category" else None
            truth = system.effect(x, y, low, high, level) if kind == "path" else 0.0
            questions.append(Question(kind, x, y, low, high, level, truth))
    return table, arcs, questions


class System:
    """The equations behind one table. It draws as `tables` does, and keeps every constant."""

    def __init__(self, name, seed):
        family, *numbers = re.fullmatch(r"(linear|additive|mixed)-(\d+)-(\d+):(\d+)", name).groups()
        (size, degree, rows), rng = map(int, numbers), np.random.default_rng(seed)
        names = [f"X{i}" for i in rng.permutation(size)]
        self.equations, self.units, columns = {}, {}, {}
        for j, child in enumerate(names):
            terms = []
            for parent in (names[i] for i in np.flatnonzero(rng.random(j) < degree / (size - 1))):
                curve = _same
                if parent not in self.units:
                    curve = _standardising(rng.permutation(3).take, columns[parent])
                elif family == "additive":
                    curve = _standardising(CURVES[rng.integers(len(CURVES))], columns[parent])
                terms.append((parent, coefficient(rng), curve))
            value = sum(weight * curve(columns[v]) for v, weight, curve in terms) + rng.standard_normal(rows)
            is_category = family == "mixed" and rng.random() < 0.5
            if is_category:
                finish = _cutting(rng.permutation(3), np.quantile(value, [0.33, 0.67]))
            else:
                finish = _same if family == "linear" else _standardising(_same, value)
            self.equations[child], columns[child] = (terms, finish), finish(value)
            if not is_category:
                self.units[child] = columns[child].mean(), columns[child].std()
        self.noise = dict(zip(names, np.random.default_rng([seed, 2]).standard_normal((size, _DRAWS))))

    def effect(self, cause, outcome, low, high, level=None):
        """Both worlds share their noise, so the error is small, and nil in a linear system."""
        after, before = (self._outcome(outcome, cause, value) for value in (high, low))
        if level is None:
            return float(np.mean(after - before))
        return float(np.mean(after == level) - np.mean(before == level))

    def _outcome(self, outcome, cause, value):
        """In the table's units, with the cause set."""
        held = self.units[cause][0] + self.units[cause][1] * value if cause in self.units else int(value[1:])
        columns = {cause: np.full(_DRAWS, held)}

        def drawn(name):
            if name not in columns:
                terms, finish = self.equations[name]
                signal = sum(weight * curve(drawn(v)) for v, weight, curve in terms)
                columns[name] = finish(signal + self.noise[name])
            return columns[name]

        if outcome not in self.units:
            return _LEVELS[drawn(outcome)]
        return (drawn(outcome) - self.units[outcome][0]) / self.units[outcome][1]


def _same(values):
    return values


def _standardising(curve, sample):
    mean, spread = curve(sample).mean(), curve(sample).std()
    return lambda values: (curve(values) - mean) / spread


def _cutting(labels, cuts):
    return lambda values: labels[np.searchsorted(cuts, values)]
