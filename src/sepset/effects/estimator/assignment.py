"""The model of the cause. Whatever predicts the cause is adjusted for (Belloni and others 2014)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Column, Number
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, Sample, Term, term
from sepset.effects.estimator.selection import LEVEL
from sepset.stats.regression import chance

_RARE = 0.03  # of an arm's mean chance: a row with less has almost no like in that arm
_THIN = 0.1  # the share of such rows from which they are left out
_FEWEST_KEPT = 10  # cases in each arm
_FEWEST_AT_AN_END, _PAST_AN_END = 3, 0.7  # cases of the rarer arm, and how far on the log odds may go
_DETERMINED = 1 - 1e-7
_BALANCE, _HELPER = "balance", "helper"


class NoOverlap(Exception):
    """The cause does not vary among rows that are otherwise alike."""


@dataclass(frozen=True)
class Assignment:
    """What the outcome's model starts from.

    Attributes:
        terms: The cause's line, what predicts the cause, and the product that weights the rows alike.
        shares: Each row's share of the population that the answer is for.
        expected: Each row's fitted cause, and `scatter` is the standard deviation about it.
        explained: The share of the cause's variance, within any groups, that the other terms account for.
        unmatched: The share of the cases that have almost no like in one arm.
        kept: The share of the cases that are in `sample`.
    """

    sample: Sample
    terms: tuple[Term, ...]
    shares: np.ndarray
    expected: np.ndarray
    scatter: float
    explained: float
    unmatched: float = 0.0
    kept: float = 1.0


def assignment_of(
    builder: Builder, sample: Sample, lines: list[Term], binary: bool, whole: bool
) -> Assignment:
    """With `whole`, the cause was assigned to whole clusters, which are too few to model its chance."""
    if whole:
        return _plain(Model(sample, lines, CAUSE, False))
    model = builder.build("cause", sample, lines, CAUSE, binary)
    found = _plain(model)
    if not model.logistic:
        return _balanced(builder, found, model, binary)
    low, high = _chances(model, lines)
    population = sample.counts * sample.weights
    rare = (low < _RARE * np.average(low, weights=population)) | (
        high < _RARE * np.average(high, weights=population)
    )
    unmatched = float(np.average(rare, weights=sample.counts))
    arms = np.bincount(sample.columns[CAUSE].values > 0, sample.counts * (sample.fitted & ~rare), 2)
    if not builder.decide("thin", unmatched > _THIN and arms.min() >= _FEWEST_KEPT) or not arms.min():
        return _balanced(
            builder, replace(found, unmatched=unmatched if unmatched > _THIN else 0), model, binary
        )

    # The answer is then for the rows that could be in either arm (Li, Morgan and Zaslavsky 2018).
    sample = sample.take(np.flatnonzero(~rare), refit=True)
    model = builder.build("cause where matched", sample, lines, CAUSE, binary)
    low, high = _chances(model, lines)
    shares = sample.counts * sample.weights * low * high / np.maximum(low + high, 1e-300)
    found = replace(_plain(model), shares=shares / shares.sum(), unmatched=unmatched, kept=1 - unmatched)
    return _balanced(builder, found, model, binary)


def _plain(model: Model) -> Assignment:
    sample = model.sample
    linear = model
    if model.logistic and model.explained > 0.9:
        linear = Model(sample, model.terms, CAUSE, False)
    if linear.explained > _DETERMINED:
        raise NoOverlap
    total = model.weights * sample.counts
    left, explained = float(total @ linear.residual**2), linear.explained
    if sample.groups:
        within = model.scale(sample.columns[CAUSE].values[None].astype(float))
        explained = 1 - left / float(np.vdot(within, within))
    shares = sample.counts * sample.weights
    scatter = (left / total.sum()) ** 0.5
    return Assignment(
        sample, (term(CAUSE), *model.terms), shares / shares.sum(), model.fitted, scatter, explained
    )


def _evidence(model: Model) -> tuple[float, int]:
    """The chi-square that the fitted values vary, and its degrees of freedom."""
    total = model.weights * model.sample.counts
    mean = np.average(model.fitted, weights=total)
    noise = mean * (1 - mean) if model.logistic else model.noise
    return float(total @ (model.fitted - mean) ** 2) / noise, round(model.sample.cases - model.freedom - 1)


def _chances(model: Model, lines: list[Term]) -> tuple[np.ndarray, np.ndarray]:
    """Of each arm. They are shrunk, since many terms on few rows would set the arms apart by chance."""
    sample = model.sample
    high = _shrunk(model)
    if sample.fitted.all():
        return 1 - high, high
    everyone = replace(sample, fitted=np.ones(len(sample), bool))
    compared = _shrunk(Model(everyone.with_columns({_HELPER: Column(sample.fitted)}), lines, _HELPER, True))
    return compared * (1 - high), compared * high


def _shrunk(model: Model) -> np.ndarray:
    """By the factor of van Houwelingen and le Cessie (1990)."""
    statistic, freedom = _evidence(model)
    mean = np.average(model.fitted, weights=model.weights * model.sample.counts)
    centre = np.log(mean / (1 - mean))
    return chance(centre + max(1 - freedom / max(statistic, 1e-9), 0) * (model.link - centre))


def _balanced(builder: Builder, found: Assignment, model: Model, binary: bool) -> Assignment:
    """A regression favours rows whose cause varies most, so the effect may change with that variance."""
    sample = model.sample
    if sample.adoption() is not None or not (model.terms or sample.groups):
        return found
    if not binary:
        model = Model(
            sample.with_columns({_HELPER: Column(abs(model.residual))}), model.terms, _HELPER, False
        )
    statistic, freedom = _evidence(model)
    if not builder.decide("unbalanced", freedom > 0 and chdtrc(freedom, statistic) < LEVEL):
        return found
    values = _where_both_arms_are(model) if binary else model.link / found.scatter
    balance = Number(values.round(9), sample.counts)
    terms = (*found.terms, term(_BALANCE))
    # Units are too few to pay for the product, unless the outcome's model chooses it.
    if not sample.has_units:
        terms = (*terms, term(CAUSE) | term(_BALANCE))
    return replace(found, sample=sample.with_columns({_BALANCE: balance}), terms=terms)


def _where_both_arms_are(model: Model) -> np.ndarray:
    """The fitted link, held level soon after one arm runs out, or a lone row there would carry the answer."""
    sample = model.sample
    order = np.argsort(model.link, kind="stable")
    treated, counts = sample.columns[CAUSE].values[order] > 0, (sample.counts * sample.fitted)[order]
    low = model.link[order][np.argmax(np.cumsum(counts * treated) >= _FEWEST_AT_AN_END)]
    high = model.link[order][::-1][np.argmax(np.cumsum((counts * ~treated)[::-1]) >= _FEWEST_AT_AN_END)]
    return model.link.clip(low - _PAST_AN_END, high + _PAST_AN_END) if low < high else model.link
