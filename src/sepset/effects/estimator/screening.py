"""Which of many columns are related to what a fit leaves."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from sepset.effects.estimator.columns import MOST_INDICATORS, Category, Column
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import Key, Sample, term

_TARGET = "screened"


def p_values(sample: Sample, target: np.ndarray, others: Mapping[int, Column]) -> dict[int, float]:
    """For each of the others: whether it goes with the target, given the lines of the sample's columns."""
    terms = [term(key) for key, column in sample.columns.items() if column.width < MOST_INDICATORS]
    model = Model(sample.with_columns({_TARGET: Column(target)}), terms, _TARGET, share=False)
    return {v: _p_value(model, column) for v, column in others.items()}


def relatedness(sample: Sample, end: Column, others: dict[int, Column]) -> dict[int, float]:
    """A category is judged by its three commonest levels."""
    if not isinstance(end, Category):
        return p_values(sample, end.values, others)
    tally = np.bincount(end.values, sample.counts)
    levels = np.argsort(-tally, kind="stable")[: max(min(end.width, 3), 1)]
    found = [p_values(sample, end.values == level, others) for level in levels]
    return {v: min(len(found) * min(each[v] for each in found), 1) for v in others}


def _p_value(model: Model, column: Column) -> float:
    if not column.width:
        return 1.0
    if isinstance(column, Category):
        sizes = np.bincount(column.values, model.root**2)
        sums = np.bincount(column.values, model.root * model.scaled)
        gain = float(np.sum(sums[sizes > 0] ** 2 / sizes[sizes > 0]))
        return float(chdtrc(max(np.count_nonzero(sizes) - 1, 1), gain / model.noise))
    line = model.scale(column.features("score"))[0]
    size = float(line @ line)
    line -= (model.axes @ line) @ model.axes
    return float(chdtrc(1, (line @ model.scaled) ** 2 / max(line @ line, 1e-6 * size, 1e-300) / model.noise))


def within_budget(
    ranked: list[int], columns: Mapping[int, Column] | Mapping[Key, Column], room: float
) -> list[int]:
    """The first of the ranked columns whose features fit."""
    kept = []
    for v in ranked:
        if columns[v].width <= room:
            kept.append(v)
            room -= columns[v].width
    return kept
