"""One question's estimates, given what to adjust for."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from sepset._errors import InputError, quoted
from sepset.effects.effect import Contrast
from sepset.effects.least_squares import CURVE_GAIN, Fit
from sepset.effects.question import FEWEST_CASES, Question
from sepset.effects.terms import (
    MOST_INDICATORS,
    Number,
    Rows,
    baseline,
    complete_rows,
    indicators,
    other_levels,
)
from sepset.effects.wording import listed

_MOST_EXPLAINED = 0.95  # of the cause's variance, by what is adjusted for
_FEWEST_TO_CROSS_FIT = 20  # cases at each level: four for each fold
_CASES_PER_SPLINE = 12  # three for each coefficient, or the AIC would favour splines on noise
_WHOLE_SHARE = 1.005  # what still prints as 100 points
_NORMAL_FREEDOM = 100  # from here on, Student's quantile is within about 1% of the normal one


class Estimate(NamedTuple):
    contrasts: tuple[Contrast, ...]
    rows: int
    estimator: str
    warnings: list[str]


def estimate(question: Question, given: list[int], between: list[int], learner: Any, seed: int) -> Estimate:
    """Least squares; but for a category as the cause, AIPW wherever the rows allow it.

    The effect passes through the columns `between`, so experiments that set one of them are left out.
    """
    table = question.table
    rows = complete_rows(table, [question.cause, question.outcome, *given], between)
    fewest = _fewest_cases(question, rows)
    targets, unit = question.targets(rows.values[question.outcome])
    model = _Model(question, rows, given)
    fit, curved = model.best_fit(targets)
    warnings = _overlap(model, fit, curved, given)

    contrasts, clusters = model.contrasts(curved), rows.strata[-1] if table.roles.unit is not None else None
    sizes = contrasts @ fit.coefficients[: contrasts.shape[1]]
    errors = np.array([fit.errors(contrast, clusters) for contrast in contrasts])
    estimator = "least squares with splines" if curved else "least squares"
    if not question.number and (given or rows.strata):
        crowded = any(codes.max() >= MOST_INDICATORS for codes in model.groups)
        if fewest >= _FEWEST_TO_CROSS_FIT and clusters is None and not crowded:
            from sepset.effects.aipw import cross_fit

            sizes, errors, cautions = cross_fit(question, rows, given, learner, seed)
            estimator, warnings = "AIPW", cautions or warnings
        elif learner is not None:
            raise InputError(
                f"A learner needs {_FEWEST_TO_CROSS_FIT} rows at each level of the cause, no unit=, and "
                f"nothing with over {MOST_INDICATORS} levels to adjust for. Leave it out."
            )

    halves = _quantile(fit.freedom if clusters is None else clusters.max()) * errors.ravel() * unit
    step = question.highs[0] - question.low if question.number and not curved else None
    numbers = zip(question.comparisons(), (sizes.ravel() * unit).tolist(), halves.tolist())
    found = tuple(
        Contrast(*at, size, (size - half, size + half), step and size / step) for at, size, half in numbers
    )
    if any(each.level is not None and abs(each.estimate) > _WHOLE_SHARE for each in found):
        warnings.append(
            f"The fit moves a share of {table.names[question.outcome]!r} by over 100 points, which cannot "
            "be, so it overshoots. Compare values of the cause that are closer or commoner."
        )
    return Estimate(found, rows.cases, estimator, warnings)


def _fewest_cases(question: Question, rows: Rows) -> int:
    """At any level that is compared, or else in all. Too few are refused."""
    table, fewest, which = question.table, rows.cases, ""
    if not question.number:
        tally = rows.tally(question.cause, table.levels[question.cause])
        code = min([question.low, *question.highs], key=tally.__getitem__)
        fewest, which = int(tally[code]), f" with {table.names[question.cause]!r} at {question.shown(code)!r}"
    if fewest < FEWEST_CASES:
        names = quoted((table.names[v] for v in rows.values), 8)
        raise InputError(
            f"Too few rows{which} have a value in each of {names}: {fewest}, where an effect needs "
            f"{FEWEST_CASES}. Compare other values, or adjust for columns with fewer gaps."
        )
    return fewest


def _overlap(model: "_Model", fit: Fit, curved: bool, given: list[int]) -> list[str]:
    """Warn where comparable rows hardly differ in the cause, and refuse where they do not at all."""
    table = model.question.table
    name, roles = (
        table.names[model.question.cause],
        {"environment": table.roles.environment, "unit": table.roles.unit},
    )
    held = [repr(table.names[v]) for v in given] + [
        f"the {role}" for role in roles if roles[role] is not None
    ]
    if not all(map(fit.determines, model.contrasts(curved))):
        raise InputError(
            f"The {model.rows.cases:,} usable rows cannot show the effect of {name!r}: it does not vary"
            f"{f' among rows alike in {listed(held)}' * bool(held)}, so there is no overlap to compare."
        )
    if (explained := model.explained(curved)) <= _MOST_EXPLAINED:
        return []
    return [
        f"{explained:.1%} of the variation in {name!r} is explained by {listed(held)}. With so little "
        "overlap between comparable rows, the estimate rests on the shape of the fit."
    ]


def _quantile(freedom: float) -> float:
    if freedom >= _NORMAL_FREEDOM:
        return NormalDist().inv_cdf(0.975)
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), 0.975))


class _Model:
    """The regression on the cause, whose features come first, and on the adjustment set."""

    def __init__(self, question: Question, rows: Rows, given: list[int]) -> None:
        self.question, self.rows = question, rows
        table = question.table
        self.numbers = {v: Number(table, v) for v in (question.cause, *given) if not table.levels[v]}
        self.dense = [v for v in given if table.levels[v] <= MOST_INDICATORS]
        self.groups = [*rows.strata, *(rows.values[v] for v in given if v not in self.dense)]

    def best_fit(self, targets: np.ndarray) -> tuple[Fit, bool]:
        """With lines, or with a spline for every number; and whether it is the second."""
        lines = self._fit(targets, False)
        if self.numbers and lines.freedom > _CASES_PER_SPLINE * len(self.numbers):
            splines = self._fit(targets, True)
            if splines.aic < lines.aic - CURVE_GAIN:
                return splines, True
        return lines, False

    def _fit(self, targets: np.ndarray, curved: bool) -> Fit:
        question, groups = self.question, self.groups
        if not question.number and question.table.levels[question.cause] > len(question.highs) + 1:
            # The levels that are not compared still need means of their own.
            codes = self.rows.values[question.cause]
            groups = [*groups, np.where(np.isin(codes, question.highs), question.low, codes)]
        return Fit(targets, [self._own(curved), *self._held(curved)], groups, self.rows.weights)

    def contrasts(self, curved: bool) -> np.ndarray:
        """For each of the highs, the cause's features there less those at the low."""
        question = self.question
        if not question.number:
            return np.eye(len(question.highs))
        low, high = question.number.design(np.array([question.low, *question.highs]), curved).T
        return (high - low)[None]

    def explained(self, curved: bool) -> float:
        fit = Fit(self._own(False), self._held(curved), self.groups, self.rows.weights)
        return 1 - fit.left / fit.spread

    def _own(self, curved: bool) -> np.ndarray:
        question, values = self.question, self.rows.values[self.question.cause]
        if question.number:
            return question.number.design(values, curved)
        return indicators(values, np.array(question.highs))

    def _held(self, curved: bool) -> list[np.ndarray]:
        blocks = []
        for v in self.dense:
            if v in self.numbers:
                blocks.append(self.numbers[v].design(self.rows.values[v], curved))
            else:
                tally = self.rows.tally(v, self.question.table.levels[v])
                blocks.append(indicators(self.rows.values[v], other_levels(tally, baseline(tally))))
        return blocks
