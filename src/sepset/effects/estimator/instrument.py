"""An effect by an instrument: its pull on the outcome over its pull on the cause."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepset.effects.estimator.assignment import NoOverlap
from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Category, Column
from sepset.effects.estimator.errors import Errors, Quantity, covariance_of, pooled
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, OUTCOME, Sample, Term, term

_INSTRUMENT = "instrument"


class Ratio(NamedTuple):
    """Per unit of the cause."""

    estimate: float
    interval: tuple[float, float]
    error: float
    strength: float  # the robust F statistic of the instrument's pull on the cause


def pulls_of(
    builder: Builder, sample: Sample, lines: list[Term], instrument: int, scores: np.ndarray | None
) -> tuple[Quantity, Quantity]:
    """The instrument's slopes in the cause and the outcome. `scores` are a category's levels as numbers."""
    sample = sample.with_columns({_INSTRUMENT: Column(_as_number(sample, lines, instrument, scores))})
    terms = builder.terms("instrument", sample, lines, _INSTRUMENT, False)
    if Model(sample, terms, _INSTRUMENT, False).explained > 1 - 1e-7:
        raise NoOverlap
    sample = replace(sample, plain=sample.plain | {_INSTRUMENT})
    terms = builder.terms("outcome", sample, [term(_INSTRUMENT), *terms], OUTCOME, False)
    found = []
    for target in (CAUSE, OUTCOME):
        model = Model(sample, terms, target, False)
        found.append(Errors(model).quantity(float(model.coefficients[0]), model.inverse[0] @ model.design))
    return found[0], found[1]


def _as_number(sample: Sample, lines: list[Term], instrument: int, scores: np.ndarray | None) -> np.ndarray:
    """A category of several levels, such as a judge, stands for the mean cause of its other cases."""
    column = sample.columns[instrument]
    if scores is not None:
        return scores[column.values]
    if not isinstance(column, Category) or column.width < 2:
        return column.features("line")[0]
    model = Model(sample, lines, CAUSE, False)
    total = model.weights * sample.counts
    others = np.bincount(column.values, total)[column.values] - model.weights
    sums = np.bincount(column.values, total * model.residual)[column.values] - model.weights * model.residual
    return sums / np.maximum(others, 1e-9)


def ratio_of(tables: Sequence[tuple[Quantity, Quantity]]) -> Ratio:
    """With the interval of Anderson and Rubin (1949), which holds however weak the instrument is."""
    first, second = (pooled(alike) for alike in zip(*tables))
    (xx, xy), (_, yy) = covariance_of(tables).tolist()
    if not first.value:
        raise NoOverlap
    estimate, bar = second.value / first.value, second.critical**2
    # The slopes b that a test accepts are those with square * b² - 2 * middle * b + constant <= 0.
    square, middle = first.value**2 - bar * xx, first.value * second.value - bar * xy
    constant = second.value**2 - bar * yy
    interval = -math.inf, math.inf
    if square > 0:
        half = math.sqrt(max(middle**2 - square * constant, 0))
        interval = (middle - half) / square, (middle + half) / square
    error = math.sqrt(max(yy - 2 * estimate * xy + estimate**2 * xx, 0)) / abs(first.value)
    return Ratio(estimate, interval, error, first.value**2 / max(xx, 1e-300))
