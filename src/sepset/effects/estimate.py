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

_MOST_EXPLAINED = 0.95  # of the cause's variance, by what is adjusted for
_FEWEST_TO_CROSS_FIT = 20  # cases at each level: four for each fold
_NORMAL_FREEDOM = 100  # from here on, Student's quantile is within about 1% of the normal one


class Estimate(NamedTuple):
    contrasts: tuple[Contrast, ...]
    rows: int
    estimator: str
    warnings: list[str]


def estimate(question: Question, given: list[int], between: list[int], learner: Any, seed: int) -> Estimate:
    """Least squares; but for a category as the cause, AIPW wherever the rows allow it."""
    table, name = question.table, question.table.names[question.cause]
    rows = complete_rows(table, [question.cause, question.outcome, *given], between)
    fewest = _fewest_cases(question, rows)
    targets, unit = question.targets(rows.values[question.outcome])
    model = _Model(question, rows, given)
    fit, curved = model.fit(targets, False), False
    if model.numbers and fit.freedom > 3 * 4 * len(model.numbers):  # or the AIC is not to be trusted
        splines = model.fit(targets, True)
        if splines.aic < fit.aic - CURVE_GAIN:
            fit, curved = splines, True
    contrasts = model.contrasts(curved)
    held = ", ".join(filter(None, [quoted((table.names[v] for v in given), 8), *["its group"][: len(rows.strata)]]))
    if not all(map(fit.determines, contrasts)):
        raise InputError(
            f"In the {rows.cases:,} usable rows, {name!r} does not vary once {held or 'the rest'} is held fixed, "
            "so they cannot show its effect. Use more rows, or a table in which it varies by itself."
        )
    warnings = []
    if (explained := model.explained(curved)) > _MOST_EXPLAINED:
        warnings.append(
            f"{explained:.1%} of the variation in {name!r} is explained by {held}, so its values hardly overlap "
            "between comparable rows, and the estimate rests on the shape of the fit."
        )

    clusters = rows.strata[-1] if table.unit is not None else None
    sizes = contrasts @ fit.coefficients[: contrasts.shape[1]]
    errors = np.array([fit.errors(contrast, clusters) for contrast in contrasts])
    freedom = fit.freedom if clusters is None else int(clusters.max())
    estimator = "least squares with splines" if curved else "least squares"
    if not question.number and (given or rows.strata):
        crowded = any(codes.max() >= MOST_INDICATORS for codes in model.groups)
        if fewest >= _FEWEST_TO_CROSS_FIT and clusters is None and not crowded:
            from sepset.effects.aipw import cross_fit

            sizes, errors, cautions = cross_fit(question, rows, given, learner, seed)
            estimator, warnings = "AIPW", cautions or warnings
        elif learner is not None:
            raise InputError(
                f"A learner needs {_FEWEST_TO_CROSS_FIT} rows at each level of {name!r}, no unit=, and nothing "
                f"with over {MOST_INDICATORS} levels to adjust for. Leave it out, to use least squares."
            )

    reach = _quantile(freedom) * errors.ravel() * unit
    step = question.highs[0] - question.low if question.number and not curved else None
    found = (
        Contrast(*comparison, size, (size - half, size + half), step and size / step)
        for comparison, size, half in zip(question.comparisons(), (sizes.ravel() * unit).tolist(), reach.tolist())
    )
    return Estimate(tuple(found), rows.cases, estimator, warnings)


def _fewest_cases(question: Question, rows: Rows) -> int:
    """At any level that is compared, or else in all. Too few are refused."""
    table, fewest, which = question.table, rows.cases, ""
    if not question.number:
        tally = rows.tally(question.cause, table.levels[question.cause])
        code = min([question.low, *question.highs], key=tally.__getitem__)
        fewest, which = int(tally[code]), f" with {table.names[question.cause]!r} at {question.shown(code)!r}"
    if fewest < FEWEST_CASES:
        raise InputError(
            f"Only {fewest} rows{which} have a value in each of {quoted((table.names[v] for v in rows.values), 8)}, "
            f"and an effect needs {FEWEST_CASES}. Compare other values, or adjust for columns with fewer gaps."
        )
    return fewest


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

    def fit(self, targets: np.ndarray, curved: bool) -> Fit:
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
