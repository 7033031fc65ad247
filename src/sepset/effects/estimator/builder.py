"""How a model gets its terms: lines, then curves and products, then what its own fit and trees suggest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from sepset.effects.estimator.columns import Column, Number
from sepset.effects.estimator.guesses import Learners, tree_guess
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, OUTCOME, Key, Sample, Term, keys_of, term
from sepset.effects.estimator.selection import grow

# Terms are chosen on at most this many rows. One that both models miss there biases the answer by about
# 10 / this many standard deviations, which is under a standard error up to several million rows.
_MOST_ROWS = 20_000
_MOSTLY = 0.7  # where more of the rows than this are fitted, it is quicker to keep the rest than to copy
_CASES_PER_FEATURE = 20  # with fewer, fitted values are too much noise to be bent or multiplied


@dataclass
class Builder:
    """It remembers its choices by name, so that each imputed table gets the model that the first one got."""

    seed: int = 0
    learners: Learners | None = None
    choices: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    decisions: dict[str, bool] = field(default_factory=dict)

    def choose(self, name: str, sample: Sample, terms: Sequence[Term], target: Key, share: bool) -> Model:
        """The model of `target` on these terms, with the curves and products that it needs."""
        if name not in self.choices:
            model = grow(Model(self._for_choosing(sample, target, share), terms, target, share))
            self.choices[name] = model.terms
            if model.sample is sample:
                return model
        return Model(sample, self._recalled(name, sample), target, share)

    def terms(
        self, name: str, sample: Sample, terms: Sequence[Term], target: Key, share: bool
    ) -> tuple[Term, ...]:
        """Those of `choose`, with no fit if they are known."""
        if name not in self.choices:
            self.choose(name, sample, terms, target, share)
        return self._recalled(name, sample)

    def _recalled(self, name: str, sample: Sample) -> tuple[Term, ...]:
        """A learner may fail to give a later table the column that it gave the first."""
        return tuple(each for each in self.choices[name] if keys_of(each) <= sample.columns.keys())

    def build(self, name: str, sample: Sample, terms: Sequence[Term], target: Key, share: bool) -> Model:
        """As `choose`, with two columns more to draw on: the fit itself, and a learner's or trees' guess."""
        model = self.choose(name, sample, terms, target, share)
        final, index, guess = f"{name} in full", f"{name} index", f"{name} guess"
        if self.choices.get(final) == model.terms:
            return model
        keys = [key for key in sample.columns if isinstance(key, int) and term(key) in model.places]
        keys = [key for key in keys if key not in sample.plain and sample.columns[key].width]
        baseline = model.link
        if term(CAUSE) in model.places:
            baseline = model.predict(sample.setting(CAUSE, sample.columns[CAUSE].usual)).link
        derived: dict[Key, Column] = {}
        if len(keys) > 1 and not sample.groups and sample.cases > _CASES_PER_FEATURE * len(model.design):
            derived[index] = Number(_rounded(baseline), sample.counts)
        wanted = final not in self.choices or term(guess) in self.choices[final]
        if wanted and (guessed := self._guess(model, keys, baseline, final in self.choices)) is not None:
            derived[guess] = Number(_rounded(guessed), sample.counts)
        sample = sample.with_columns(derived)
        if final not in self.choices:
            self.choices[final] = self._extended(model, sample, derived.keys(), index)
        if (terms := self._recalled(final, sample)) != model.terms:
            model = model.on(sample, terms)
        if term(CAUSE) in model.places and len(sample) > _MOST_ROWS and self.decide(f"{name} is new"):
            model = grow(model, [CAUSE])  # every row has a say in the shape of the effect itself
            self.choices[final], self.decisions[f"{name} is new"] = model.terms, False
        return model

    def decide(self, name: str, verdict: bool = True) -> bool:
        """The verdict that was first given under this name."""
        return self.decisions.setdefault(name, verdict)

    def _guess(self, model: Model, keys: list[Key], baseline: np.ndarray, earned: bool) -> np.ndarray | None:
        if self.learners is not None:
            return self.learners.guess(model, keys)
        if model.sample.groups:
            return None
        training = self._rows_for_choosing(model.sample, model.target, model.share)
        return tree_guess(model, keys, baseline, training, self.seed, earned)

    def _extended(
        self, model: Model, sample: Sample, derived: Collection[Key], index: str
    ) -> tuple[Term, ...]:
        if not derived:
            return model.terms
        few = self._for_choosing(sample, model.target, model.share)
        start = model.link if few is sample else None
        terms = [*model.terms, *map(term, derived)]
        terms = list(grow(Model(few, terms, model.target, model.share, start), derived).terms)
        if sum(index in keys_of(each) for each in terms) == 1:  # its line alone adds nothing
            terms.remove(term(index))
        return tuple(terms)

    def _for_choosing(self, sample: Sample, target: Key, share: bool) -> Sample:
        if len(sample) <= _MOST_ROWS and sample.fitted.mean() > _MOSTLY:
            return sample
        return sample.take(self._rows_for_choosing(sample, target, share))

    def _rows_for_choosing(self, sample: Sample, target: Key, share: bool) -> np.ndarray:
        """All the fitted rows, or a draw that spares a rare arm or event, or takes whole groups."""
        rows = np.flatnonzero(sample.fitted)
        if len(rows) <= _MOST_ROWS:
            return rows
        rng = np.random.default_rng(self.seed)
        if sample.groups:
            luck = rng.random(sample.groups[0].max() + 1)[sample.groups[0][rows]]
            if sample.groups[0].max() < _MOST_ROWS / 10:  # large groups can bear to lose rows
                luck = rng.random(len(rows))
        else:
            luck = rng.random(len(rows))
            if share and target in (CAUSE, OUTCOME):
                ones = sample.columns[target].values[rows] > 0
                luck *= np.where(ones, ones.mean(), 1 - ones.mean())
        return np.sort(rows[np.argsort(luck, kind="stable")[:_MOST_ROWS]])


def _rounded(values: np.ndarray) -> np.ndarray:
    """Standardised, and without the rounding errors that would part rows that are alike."""
    return ((values - values.min()) / (np.ptp(values) or 1)).round(9)
