"""All that one fit gives: the effect, the means, their ratios, groups, mediation and robustness."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sepset.effects.estimator.assignment import Assignment
from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.errors import Errors, Quantity, p_value_of_equality, pooled
from sepset.effects.estimator.mediation import Holding, indirect_effect
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, GROUP, SINCE
from sepset.effects.groups import Groups
from sepset.effects.record import Contrast, Group, Part, Setting

_LOG_RATIO_PER_SD = 0.91  # VanderWeele and Ding's conversion of a standardised difference
_MOST_LOG = 700  # whose exponential is still a float


@dataclass(frozen=True)
class Parts:
    """What is asked beside the effect. With `front_door`, the mediators carry the whole answer."""

    by: Groups | None = None
    mediators: tuple[int, ...] = ()
    beside: tuple[int, ...] = ()  # other effects of the cause that come before the outcome
    front_door: bool = False
    brief: bool = False  # only the effect itself is wanted


@dataclass(frozen=True)
class Reading:
    """Of one fit, on one completed table."""

    quantities: dict[str, Quantity]
    groups: dict[int, tuple[Quantity, int]]  # by code: the effect, and the cases
    logistic: bool
    builds_up: bool  # whether the effect changes with the time since adoption
    straight: bool  # whether the cause enters by its line alone
    residual_size: float  # the root of the residuals' sum of squares
    deviation: float  # the outcome's standard deviation


def read_fit(
    builder: Builder, name: str, model: Model, assigned: Assignment, values: tuple[float, float], parts: Parts
) -> Reading:
    sample, shares, errors = model.sample, assigned.shares, Errors(model)
    untreated = sample.setting(SINCE, 0.0) if SINCE in sample.columns else sample
    low, high = (
        model.predict(untreated.setting(CAUSE, values[0])),
        model.predict(sample.setting(CAUSE, values[1])),
    )

    def difference(among: np.ndarray) -> Quantity:
        return errors.average(among, [(-1, low), (1, high)], float(among @ (high.mean - low.mean)))

    found = {"effect": difference(shares)}
    a, b = float(shares @ low.mean), float(shares @ high.mean)
    if not (parts.brief or parts.front_door):
        found |= {
            "low": errors.average(shares, [(1, low)], a),
            "high": errors.average(shares, [(1, high)], b),
        }
        if model.share and min(a, b) > 0 and max(a, b) < 1:
            found["risk"] = errors.average(shares, [(-1 / a, low), (1 / b, high)], math.log(b / a))
            rates = [(-1 / (a - a * a), low), (1 / (b - b * b), high)]
            found["odds"] = errors.average(shares, rates, math.log(b / (1 - b) * (1 - a) / a))
    if parts.mediators:
        held = _as_it_occurs(assigned) if parts.front_door else [(values[1], 1.0)]
        through = indirect_effect(builder, name, model, shares, values, parts.mediators, parts.beside, held)
        if parts.front_door:
            found["effect"] = through
        else:
            found |= {"indirect": through, "direct": found["effect"].plus(through, -1)}

    groups = {}
    if parts.by is not None:
        codes = sample.columns[GROUP].values
        # The treated are a population of their own, which the weights for overlap would change.
        own = parts.by.is_cause and SINCE not in sample.columns
        population = sample.counts * sample.weights if own else shares
        for code in np.unique(codes[sample.fitted & (population > 0)]).tolist():
            among = population * (codes == code)
            groups[code] = (
                difference(among / among.sum()),
                int(sample.counts @ ((codes == code) & sample.fitted)),
            )
    straight = all(kind == "line" for each in model.terms for key, kind in each if key == CAUSE)
    size = float(np.sqrt((model.weights * sample.counts) @ model.residual**2))
    return Reading(
        found,
        groups,
        model.logistic,
        SINCE in sample.columns,
        straight,
        size,
        math.sqrt(model.spread / sample.cases),
    )


def _as_it_occurs(assigned: Assignment) -> Holding:
    """Two values for each row, which stand for the cause's distribution among rows like it."""
    expected = assigned.expected
    if np.isin(assigned.sample.columns[CAUSE].values, (0, 1)).all():
        return [(0.0, 1 - expected), (1.0, expected)]
    return [(expected - assigned.scatter, 0.5), (expected + assigned.scatter, 0.5)]


def contrast_of(
    low: Setting,
    high: Setting,
    level: str | None,
    readings: Sequence[Reading],
    step: float | None,
    kept: float,
    parts: Parts,
) -> Contrast:
    """From a reading of each imputed table. `step` is how far a cause that is a number moves."""
    names = [name for name in readings[0].quantities if all(name in each.quantities for each in readings)]
    numbers = {name: pooled([each.quantities[name] for each in readings]) for name in names}
    plain = {name: Part(each.value, each.interval) for name, each in numbers.items()}
    effect, first = numbers["effect"], readings[0]
    per_unit = effect.value / step if step and first.straight else None
    interval = effect.interval
    if level is not None and abs(effect.value) <= 1:
        interval = max(interval[0], -1.0), min(interval[1], 1.0)
    found = Contrast(low, high, level, effect.value, interval, per_unit, effect.error, kept)
    if "low" not in plain:
        return found

    means = plain["low"], plain["high"]
    if level is not None:
        means = _as_share(means[0]), _as_share(means[1])
    log_ratio = _LOG_RATIO_PER_SD * effect.value / (first.deviation or math.inf)
    if "risk" in plain:
        log_ratio = plain["risk"].estimate
        found = found._replace(risk_ratio=_exponential(plain["risk"]), odds_ratio=_exponential(plain["odds"]))
    # Cinelli and Hazlett's f is the classical t over the root of its degrees of freedom.
    f = abs(effect.value) / max(first.quantities["effect"].reach * first.residual_size, 1e-300)
    ratio = math.exp(min(abs(log_ratio), _MOST_LOG / 2))
    found = found._replace(
        means=means,
        direct=plain.get("direct"),
        indirect=plain.get("indirect"),
        robustness_value=2 * f / (f + math.hypot(f, 2)),
        e_value=ratio + math.sqrt(ratio * (ratio - 1)),
    )
    return found if parts.by is None else _with_groups(found, readings, parts.by)


def _with_groups(contrast: Contrast, readings: Sequence[Reading], by: Groups) -> Contrast:
    codes = [code for code in readings[0].groups if all(code in each.groups for each in readings)]
    tables = [[each.groups[code][0] for code in codes] for each in readings]
    groups = {
        by.labels[code]: Group((each := pooled(alike)).value, each.interval, readings[0].groups[code][1])
        for code, alike in zip(codes, zip(*tables))
    }
    same = np.ptp([group.estimate for group in groups.values()]) <= 1e-6 * contrast.error
    return contrast._replace(by=groups, by_p_value=1.0 if same else p_value_of_equality(tables))


def _as_share(part: Part) -> Part:
    return Part(part.estimate, (max(part.interval[0], 0.0), min(part.interval[1], 1.0)))


def _exponential(part: Part) -> Part:
    estimate, low, high = (math.exp(min(value, _MOST_LOG)) for value in (part.estimate, *part.interval))
    return Part(estimate, (low, high))
