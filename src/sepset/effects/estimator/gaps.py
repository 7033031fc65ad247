"""Multiple imputation by chained regressions, each refitted under Bayesian-bootstrap weights (Rubin 1987)."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import MOST_INDICATORS, Category, Column, Number
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import Key, Sample, Term, term
from sepset.effects.estimator.screening import p_values, within_budget

_IMPUTATIONS, _IMPUTATIONS_IF_LONG, _LONG = 10, 4, 100_000
_BURN_IN = 3  # turns, where several columns have gaps
_MOST_LEVELS = 8  # that are predicted; rarer ones are drawn by their shares
_MOST_FEATURES, _CASES_PER_FEATURE = 60, 5
_DONORS = 0.1  # a residual is drawn from this share of the rows, whose fitted values are nearest
_UNEVEN = 0.1  # the share of the residuals' sizes that is foretold, from which donors go by those sizes
_SKEWED = 1.5  # from which a positive number is imputed in logarithms
_FARTHEST = 0.25  # past the seen values, as a share of their range: a curve may run away outside its rows
_TARGET = "imputed"


def imputed(sample: Sample, gaps: Mapping[int, np.ndarray], seed: int) -> list[dict[Key, Column]]:
    """Each version maps the columns with gaps to their completed selves."""
    rng, builder = np.random.default_rng([seed, 1]), Builder(seed)
    for v, gap in gaps.items():
        values = sample.columns[v].values.copy()
        values[gap] = values[_draw(sample.counts * ~gap, int(gap.sum()), rng)]
        sample = sample.with_columns({v: sample.columns[v].holding(values)})
    lines = {v: _predictors(sample, v, gap) for v, gap in gaps.items()}
    burn = _BURN_IN if len(gaps) > 1 else 0
    versions: list[dict[Key, Column]] = []
    for turn in range(burn + (_IMPUTATIONS_IF_LONG if len(sample) > _LONG else _IMPUTATIONS)):
        for v, gap in gaps.items():
            # Curves are sought once the other columns' first guesses have been replaced.
            chain = _Chain(replace(sample, fitted=~gap), lines[v], builder if turn or not burn else None, rng)
            values = sample.columns[v].values.copy()
            values[gap] = chain.categories(v) if isinstance(sample.columns[v], Category) else chain.numbers(v)
            sample = sample.with_columns({v: sample.columns[v].holding(values)})
        if turn >= burn:
            versions.append({v: sample.columns[v] for v in gaps})
    return versions


def _draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(weights), count, p=weights / weights.sum())


def _predictors(sample: Sample, v: int, gap: np.ndarray) -> list[Term]:
    others = {
        key: column
        for key, column in sample.columns.items()
        if isinstance(key, int) and key != v and column.width < MOST_INDICATORS
    }
    room = min(_MOST_FEATURES, (sample.counts @ ~gap) / _CASES_PER_FEATURE)
    ranked = list(others)
    if sum(column.width for column in others.values()) > room:
        found = p_values(replace(sample, columns={}, fitted=~gap), sample.columns[v].values, others)
        ranked.sort(key=found.__getitem__)
    return [term(key) for key in sorted(within_budget(ranked, others, room))]


class _Chain:
    """One column's turn. The sample's fitted rows are those where it is present."""

    def __init__(
        self, sample: Sample, lines: list[Term], builder: Builder | None, rng: np.random.Generator
    ) -> None:
        self.sample, self.lines, self.builder, self.rng = sample, lines, builder, rng
        self.gap = ~sample.fitted
        if sample.cluster is None or sample.groups:
            self.luck = rng.gamma(sample.counts) / sample.counts
        else:
            self.luck = rng.exponential(size=sample.cluster.max() + 1)[sample.cluster]

    def _model(self, name: str, target: np.ndarray, share: bool) -> Model:
        sample, terms = self.sample.with_columns({_TARGET: Column(target)}), self.lines
        if self.builder is not None:
            terms = list(self.builder.terms(name, sample, terms, _TARGET, share))
        return Model(replace(sample, weights=sample.weights * self.luck), terms, _TARGET, share)

    def numbers(self, v: int) -> np.ndarray:
        column = self.sample.columns[v]
        logged = isinstance(column, Number) and column.positive and column.skew > _SKEWED
        target = np.log(column.values) if logged else column.values
        fitted = self._model(str(v), target, False).fitted
        key, seen = self._likeness(v, fitted, target - fitted).round(9), np.flatnonzero(self.sample.fitted)
        seen = seen[np.argsort(key[seen], kind="stable")]
        reached = np.cumsum(self.sample.counts[seen])
        place = np.append(0, reached)[np.searchsorted(key[seen], key[self.gap])] / reached[-1]
        span = 1.0 if not self.lines else max(_DONORS, min(20 / reached[-1], 1))
        place = np.clip(place - span / 2, 0, 1 - span) + span * self.rng.random(len(place))
        donors = seen[np.minimum(np.searchsorted(reached, place * reached[-1]), len(seen) - 1)]
        drawn = fitted[self.gap] + (target - fitted)[donors]
        reach = _FARTHEST * np.ptp(target[seen])
        drawn = drawn.clip(target[seen].min() - reach, target[seen].max() + reach)
        return np.exp(drawn) if logged else drawn

    def _likeness(self, v: int, fitted: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """What a donor must be near in. A column with U-shaped effects is foretold only in its spread."""
        name = f"{v} spread"
        if self.builder is None or self.builder.decisions.get(name) is False:
            return fitted
        spread = self._model(name, abs(residuals), False)
        return spread.fitted if self.builder.decide(name, spread.explained > _UNEVEN) else fitted

    def categories(self, v: int) -> np.ndarray:
        codes, counts = self.sample.columns[v].values, self.sample.counts * self.sample.fitted
        tally = np.bincount(codes, counts)
        common = np.argsort(-tally, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(tally) - 1)]
        drawn = codes[_draw(counts * ~np.isin(codes, common), int(self.gap.sum()), self.rng)]
        fitted = [self._model(f"{v} at {level}", codes == level, True).fitted[self.gap] for level in common]
        chances = np.array(fitted).reshape(len(common), len(drawn)).clip(0, 1)
        reached = np.cumsum(chances, axis=0) / np.maximum(chances.sum(axis=0), 1)
        picked = np.count_nonzero(reached < self.rng.random(len(drawn)), axis=0)
        return np.where(picked < len(common), np.append(common, 0)[picked], drawn)
