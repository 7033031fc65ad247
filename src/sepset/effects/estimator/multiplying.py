"""Counts, costs and sales often multiply their causes, so an effect is in proportion to all the rest."""

import numpy as np

from sepset.effects.estimator.columns import Category, Dose, Number, rounded
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, Sample, Term, keys_of, term
from sepset.effects.estimator.selection import LEVEL, Candidate, admitted
from sepset.stats.regression import Logistic, chance

SCALE = "scale"  # each row's mean with the cause held at one value
_SKEWED = 0.5  # the outcome, from which this is tried
_CEILING = 100  # times the largest outcome
_LEAST_LEVEL = 1e-3  # of the outcome's mean, for a group whose outcomes are all 0
_GAIN = 7  # the chi-square, past its degrees of freedom, from which terms in the scale are added


def with_scale(lines: Model) -> Sample | None:
    """For a skewed amount: the sample with its `SCALE`, and with the factor by which the cause multiplies it.

    A logistic fit to small shares is Poisson regression, but for a ceiling that keeps it from running away.
    """
    sample, total = lines.sample, lines.root**2
    values = sample.columns[lines.target].values
    if not lines.spread or sample.adoption() is not None:
        return None
    mean, deviation = np.average(values, weights=total), np.sqrt(lines.spread / sample.cases)
    if np.average(((values - mean) / deviation) ** 3, weights=total) < _SKEWED:
        return None
    terms = [*lines.terms, *_logarithms(lines)]
    if term(CAUSE, "log") in terms:
        terms += [term(CAUSE, "log") | group for group in _groups(lines)]
    blocks = [sample.features(each) for each in terms]
    levels = [_log_level(codes, values / mean, total) for codes in sample.groups]
    ceiling = _CEILING * values.max()
    fit = Logistic(values / ceiling, [*map(lines.within, blocks), *levels], total * ceiling / mean)
    slopes = dict(zip(terms, np.split(fit.coefficients[1:], np.cumsum([len(each) for each in blocks]))))
    shift = sum(slopes[each] @ block for each, block in zip(terms, blocks) if CAUSE in keys_of(each))
    scale = chance(fit.logit - shift + np.average(shift, weights=total))
    cause = sample.columns[CAUSE]
    assert isinstance(cause, Dose)
    powers = _powers(lines, slopes)
    return sample.with_columns(
        {SCALE: Number(rounded(scale), sample.counts), CAUSE: cause.multiplying(powers)}
    )


def scale_terms(lines: Model, scaled: Sample) -> tuple[Term, ...]:
    """Those that earn a place. A line in the cause is kept where it will do, since it has a size per unit."""
    scale, factor = term(SCALE), term(CAUSE, "factor")
    if scaled.columns[CAUSE].bends and _earn(lines.on(scaled, [*lines.terms, scale]), factor, factor | scale):
        own = [each | group for each in (scale, factor, factor | scale) for group in _groups(lines)]
        return scale, factor, factor | scale, *own
    if _earn(lines.on(scaled, lines.terms), scale, term(CAUSE) | scale):
        return scale, term(CAUSE) | scale
    return ()


def _powers(lines: Model, slopes: dict[Term, np.ndarray]) -> dict[str, np.ndarray]:
    """The cause's coefficients. With groups, those of the two that differ most, as the rest lie between."""
    powers = {kind: slopes[term(CAUSE, kind)] for kind in ("line", "log") if term(CAUSE, kind) in slopes}
    for group in _groups(lines):
        codes = lines.sample.features(group)
        by_row = {kind: power + slopes[term(CAUSE, kind) | group] @ codes for kind, power in powers.items()}
        cause = lines.sample.columns[CAUSE]
        steepness = sum(power * cause.features(kind).std() for kind, power in by_row.items())
        powers = {kind: power[[np.argmin(steepness), np.argmax(steepness)]] for kind, power in by_row.items()}
    return powers


def _groups(lines: Model) -> list[Term]:
    """The category, if any, whose levels are each to have an effect of their own."""
    found = [each - term(CAUSE) for each in lines.terms if term(CAUSE) < each]
    return [each for each in found if isinstance(lines.sample.columns[min(keys_of(each), key=str)], Category)]


def _earn(model: Model, *terms: Term) -> bool:
    """A robust test has little power against a long tail, so it is kept for rows that are not independent."""
    if model.sample.cluster is not None:
        return bool(admitted(model, [Candidate(each, LEVEL / len(terms)) for each in terms]))
    fuller = model.on(model.sample, [*model.terms, *terms])
    return (model.noise / fuller.noise - 1) * model.freedom > _GAIN


def _logarithms(lines: Model) -> list[Term]:
    """Of the positive numbers, which then enter as powers, as a price does."""
    return [
        term(key, "log")
        for key, column in lines.sample.columns.items()
        if term(key) in lines.places and isinstance(column, Number) and column.positive and column.bends
    ]


def _log_level(codes: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One feature that stands for a multiplier in each group."""
    means = np.bincount(codes, weights * values) / np.maximum(np.bincount(codes, weights), 1e-300)
    return np.log(np.maximum(means, _LEAST_LEVEL))[None, codes]
