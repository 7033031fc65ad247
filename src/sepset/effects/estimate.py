"""One case's numbers, given what to adjust for."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.effects import doubts
from sepset.effects.estimator.adoption import with_time_since
from sepset.effects.estimator.assignment import Assignment, NoOverlap, assignment_of
from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Category, Column, Dose
from sepset.effects.estimator.frames import Frame, frame_of
from sepset.effects.estimator.grouping import Grouping, grouping_of
from sepset.effects.estimator.guesses import Learners
from sepset.effects.estimator.instrument import Ratio, pulls_of, ratio_of
from sepset.effects.estimator.prepared import Prepared
from sepset.effects.estimator.sample import CAUSE, GROUP, OUTCOME, Sample, Term, term
from sepset.effects.groups import Groups
from sepset.effects.parts import Parts, Reading, contrast_of, read_fit
from sepset.effects.question import FEWEST_CASES, Question
from sepset.effects.record import Contrast
from sepset.effects.terms import numerals


class Estimate(NamedTuple):
    contrasts: tuple[Contrast, ...]
    given: tuple[int, ...]
    rows: int
    estimator: str
    imputed: int
    cluster: str | None
    notices: list[Notice]


@dataclass(frozen=True, eq=False)
class Estimator:
    """Answers one question on one table, for any set of columns."""

    question: Question
    rows: Prepared
    learners: Learners | None = None
    by: Groups | None = None

    @cached_property
    def grouping(self) -> Grouping:
        return grouping_of(self.rows, self.question.cause, self.question.outcome)

    def adjusted(
        self, needed: Collection[int], spare: Collection[int] = (), parts: Parts | None = None
    ) -> Estimate:
        """`spare` columns are safe to adjust for, and are given up where the rows cannot bear them."""
        parts = replace(parts or Parts(), by=self.by)
        if self.by is not None and not self.by.is_cause:
            needed = {*needed, self.by.column}
        frame = self._frame(needed, spare, [*parts.mediators, *parts.beside])
        found = []
        for high in self._common_highs(frame.samples[0]):
            with contextlib.suppress(NoOverlap):  # the other levels may still be compared
                found.append(self._compare(frame, high, parts))
        if not found and set(frame.given) - set(needed):
            return self.adjusted(needed, (), parts)
        if not found:
            raise doubts.no_overlap(self.question, frame)
        contrasts = tuple(contrast for each in found for contrast in each.contrasts)
        notices = [notice for each in found for notice in each.notices]
        if self.learners is not None and not frame.dense:
            notices.append(doubts.idle_learner())
        rows = found[0].rows if len(found) == 1 else int(frame.samples[0].cases)
        return found[0]._replace(contrasts=contrasts, notices=notices, rows=rows)

    def instrumented(self, instrument: int, given: Collection[int]) -> tuple[Estimate, float]:
        """And the instrument's strength."""
        question = self.question
        frame = self._frame(given, (), [instrument])
        self._refuse_few(frame.samples[0], None)
        scores = numerals(question.table, question.cause)
        ratios = [self._ratio(frame, instrument, scores, k) for k in range(len(question.levels))]
        contrasts = []
        for high in question.highs:
            step = float(high - question.low if scores is None else scores[high] - scores[question.low])
            for level, ratio in zip(question.levels, ratios):
                low, top = sorted(step * end for end in ratio.interval)
                per_unit = ratio.estimate if question.number or scores is not None else None
                at = question.shown(question.low), question.shown(high), level
                size, error = step * ratio.estimate, abs(step) * ratio.error
                contrasts.append(Contrast(*at, size, (low, top), per_unit, error))
        rows = int(frame.samples[0].cases)
        found = Estimate(tuple(contrasts), frame.given, rows, "instrument", frame.imputed, frame.cluster, [])
        return found, ratios[0].strength

    def _ratio(self, frame: Frame, instrument: int, scores: np.ndarray | None, target: int) -> Ratio:
        """`scores` are the cause's levels as numbers."""
        table, builder, pulls = self.question.table, Builder(self.rows.seed), []
        lines, levels = list(map(term, frame.dense)), numerals(table, instrument)
        try:
            for sample in frame.samples:
                values = sample.columns[self.question.cause].values
                sample = sample.with_columns({CAUSE: Column(values if scores is None else scores[values])})
                pulls.append(pulls_of(builder, self._aimed(sample, target), lines, instrument, levels))
            return ratio_of(pulls)
        except NoOverlap:
            raise InputError(
                f"The instrument {table.names[instrument]!r} does not vary among rows that are otherwise "
                "alike, so it cannot show the effect."
            ) from None

    def _common_highs(self, sample: Sample) -> list[Any]:
        """Gaps in the outcome may leave a level too few rows. If that is so of all, the first is refused."""
        highs, causes = self.question.highs, sample.columns[self.question.cause].values
        if len(highs) == 1:
            return highs
        return [
            high for high in highs if sample.counts @ (sample.fitted & (causes == high)) >= FEWEST_CASES
        ] or highs

    def _frame(self, needed: Collection[int], spare: Collection[int], carried: Sequence[int]) -> Frame:
        ends = self.question.cause, self.question.outcome
        return frame_of(self.rows, self.grouping, ends, needed, spare, carried)

    def _compare(self, frame: Frame, high: float, parts: Parts) -> Estimate:
        """A category's levels are compared two at a time: fitted on their own rows, and averaged over all."""
        question, builder = self.question, Builder(self.rows.seed, self.learners)
        values = (question.low, high) if question.number else (0.0, 1.0)
        readings: list[list[Reading]] = [[] for _ in question.levels]
        first: Assignment | None = None
        for sample in frame.samples:
            sample, lines, slopes = self._with_groups(self._with_cause(sample, high), frame)
            if first is None:
                self._refuse_few(sample, high)
            assigned = assignment_of(builder, sample, lines, not question.number, frame.whole)
            first = first or assigned
            for k, level in enumerate(question.levels):
                name, aimed = f"outcome {k}", replace(assigned, sample=self._aimed(assigned.sample, k))
                if question.number is None and not parts.mediators:
                    aimed = with_time_since(builder, aimed)
                model = builder.build(name, aimed.sample, [*aimed.terms, *slopes], OUTCOME, level is not None)
                readings[k].append(read_fit(builder, name, model, aimed, values, parts))
        assert first is not None
        step = high - question.low if question.number else None
        contrasts = tuple(
            contrast_of(
                question.shown(question.low), question.shown(high), level, each, step, first.kept, parts
            )
            for level, each in zip(question.levels, readings)
        )
        notices = doubts.about_fit(question, frame, first, readings[0][0], contrasts)
        estimator = "logistic regression" if readings[0][0].logistic else "least squares"
        rows = int(first.sample.cases)
        return Estimate(contrasts, frame.given, rows, estimator, frame.imputed, frame.cluster, notices)

    def _with_cause(self, sample: Sample, high: float) -> Sample:
        question = self.question
        values = sample.columns[question.cause].values
        if question.number:
            if not sample.fitted.any():
                return sample
            dose = Dose(values[sample.fitted], sample.counts[sample.fitted]).holding(values)
            return sample.with_columns({CAUSE: dose})
        sample = replace(sample, fitted=sample.fitted & ((values == question.low) | (values == high)))
        treated = (values == high).astype(float)
        return sample.with_columns({CAUSE: Dose(treated, sample.counts)})

    def _with_groups(self, sample: Sample, frame: Frame) -> tuple[Sample, list[Term], list[Term]]:
        """The lines of what is adjusted for, and the products that give each group an effect of its own."""
        lines = list(map(term, frame.dense))
        if self.by is None:
            return sample, lines, []
        column = self.by.column
        if column not in sample.columns:  # it fixes the cause, or does not vary
            raise doubts.idle_groups(self.question, column)
        values = sample.columns[column].values
        if column == self.grouping.period and self.by.cuts is not None:  # its numbers have become codes
            values = np.unique(self.rows.column(column).values)[values]
        codes = self.by.codes(values).astype(np.int64)
        sample = sample.with_columns({GROUP: Category(codes, sample.counts)})
        if self.by.is_cause:
            return sample, lines, []
        if self.by.cuts is None:
            return sample, lines, [term(CAUSE) | term(column)]
        return sample, [*lines, term(GROUP)], [term(CAUSE) | term(GROUP)]

    def _aimed(self, sample: Sample, target: int) -> Sample:
        values = self.question.target(sample.columns[self.question.outcome].values, target)
        return sample.with_columns({OUTCOME: Column(values)})

    def _refuse_few(self, sample: Sample, high: float | None) -> None:
        question, table = self.question, self.question.table
        counts, causes = sample.counts * sample.fitted, sample.columns[question.cause].values
        arms = {"": counts}
        if question.number is None and high is not None:
            name = table.names[question.cause]
            arms = {
                f" with {name!r} at {question.shown(code)!r}": counts * (causes == code)
                for code in (question.low, high)
            }
        for which, cases in arms.items():
            if cases.sum() < FEWEST_CASES:
                ends = [table.names[v] for v in (question.cause, question.outcome)]
                raise InputError(
                    f"Too few rows{which} have a value in each of {quoted(ends)}: {cases.sum():.0f}, where "
                    f"an effect needs {FEWEST_CASES}. Compare other values, or give more rows."
                )
        if self.by is None or self.by.is_cause:
            return
        groups = sample.columns[GROUP].values
        fewest = FEWEST_CASES if question.number is None else 2 * FEWEST_CASES
        for code in np.unique(groups):
            group = f"The group {self.by.labels[code]!r} of {table.names[self.by.column]!r}"
            for which, cases in arms.items():
                if (size := cases @ (groups == code)) < fewest:
                    raise InputError(
                        f"{group} has too few rows{which}: {size:.0f}, where an effect needs {fewest}. "
                        "Merge it with another group, or leave its rows out."
                    )
            if not np.ptp(causes[(groups == code) & sample.fitted]):
                raise InputError(
                    f"{group} has one value of {table.names[question.cause]!r}, so it cannot show an effect. "
                    "Merge it with another group, or leave its rows out."
                )
