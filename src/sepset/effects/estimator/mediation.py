"""The part of an effect that passes through some columns, by nested regressions.

The outcome is fitted on the cause and the mediators. With the cause held fixed, its prediction varies only
with the mediators. The cause's effect on that prediction is the indirect effect, whatever their kind.
"""

from collections.abc import Sequence

import numpy as np

from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Category, Column
from sepset.effects.estimator.errors import Errors, Quantity
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, OUTCOME, term

_CARRIED = "carried"

Holding = Sequence[tuple[np.ndarray | float, np.ndarray | float]]  # values of the cause, each with its weight


def indirect_effect(
    builder: Builder,
    name: str,
    total: Model,
    shares: np.ndarray,
    values: tuple[float, float],
    mediators: Sequence[int],
    beside: Sequence[int],
    held: Holding,
) -> Quantity:
    """`beside` are other effects of the cause, which may confound the mediators with the outcome."""
    sample, terms = total.sample, list(total.terms)
    for v in mediators:  # as for the cause, whatever predicts a mediator is adjusted for
        column = sample.columns[v]
        if column.width == 1:
            chosen = builder.terms(f"{name} and {v}", sample, total.terms, v, isinstance(column, Category))
            terms += [each for each in chosen if each not in terms]
    carriers = list(terms)
    terms += [*map(term, (*beside, *mediators)), *(term(CAUSE) | term(v) for v in mediators)]
    outcome = builder.choose(f"{name} given mediators", sample, terms, OUTCOME, total.share)

    steady = sample
    for v in beside:
        steady = steady.setting(v, sample.columns[v].usual)
    predictions = [(weight, outcome.predict(steady.setting(CAUSE, value))) for value, weight in held]
    carried = np.sum([weight * each.mean for weight, each in predictions], axis=0)
    sample = sample.with_columns({_CARRIED: Column(carried)})
    second = builder.choose(f"{name} carried", sample, carriers, _CARRIED, False)
    low, high = (second.predict(sample.setting(CAUSE, value)) for value in values)
    errors, rates = Errors(second), [(-1.0, low), (1.0, high)]
    found = errors.average(shares, rates, float(shares @ (high.mean - low.mean)))

    # The second fit is linear in `carried`, so the first fit's error passes through with these weights.
    passing = errors.pulls(shares, rates) * second.weights * sample.counts
    errors = Errors(outcome)
    pulls = np.sum([errors.pulls(passing * weight, [(1.0, each)]) for weight, each in predictions], axis=0)
    return found.plus(errors.quantity(0.0, pulls))
