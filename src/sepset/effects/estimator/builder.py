"""How a model gets its terms: lines, then curves and products, then what its own fit and trees suggest."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from sepset.effects.estimator.columns import Number, rounded
from sepset.effects.estimator.guesses import Learners, Rivals
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.multiplying import scale_terms, with_scale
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
        """As `choose`, with more columns to draw on: the fit itself, and other models' guesses."""
        if target == OUTCOME and not share:
            sample, terms = self._with_scale(name, sample, terms)
        model = self.choose(name, sample, terms, target, share)
        final, index = f"{name} in full", f"{name} index"
        if self.choices.get(final) == model.terms:
            return model
        keys: list[Key] = [
            key for key in sample.columns if isinstance(key, int) and term(key) in model.places
        ]
        keys = [key for key in keys if key not in sample.plain and sample.columns[key].width]
        baseline = model.link
        if term(CAUSE) in model.places:
            baseline = model.predict(sample.setting(CAUSE, sample.columns[CAUSE].usual)).link
        guesses = self._guesses(name, model, keys, baseline, self.choices.get(final))
        if len(keys) > 1 and not sample.groups and sample.cases > _CASES_PER_FEATURE * len(model.design):
            guesses[index] = baseline
        sample = sample.with_columns(
            {key: Number(rounded(each), sample.counts) for key, each in guesses.items()}
        )
        is_new = final not in self.choices
        if is_new:
            self.choices[final] = self._extended(model, sample, guesses.keys(), index)
        if (terms := self._recalled(final, sample)) != model.terms:
            model = model.on(sample, terms)
        if is_new and term(CAUSE) in model.places and len(sample) > _MOST_ROWS:
            model = grow(model, [CAUSE])  # every row has a say in the shape of the effect itself
            self.choices[final] = model.terms
        return model

    def decide(self, name: str, verdict: bool) -> bool:
        """The verdict that was first given under this name."""
        return self.decisions.setdefault(name, verdict)

    def _with_scale(self, name: str, sample: Sample, terms: Sequence[Term]) -> tuple[Sample, Sequence[Term]]:
        """Where the causes of the outcome multiply, the effect is in proportion to what the others make."""
        key = f"{name} scale"
        alone = len(terms) + len(sample.groups) < 2
        if alone or sample.columns[OUTCOME].values.min() < 0 or self.choices.get(key) == ():
            return sample, terms
        lines = Model(sample, terms, OUTCOME, False)
        if sample.cases < _CASES_PER_FEATURE * len(lines.design) or (scaled := with_scale(lines)) is None:
            return sample, terms
        if key not in self.choices:
            self.choices[key] = scale_terms(lines, scaled)
        return (scaled, [*terms, *self.choices[key]]) if self.choices[key] else (sample, terms)

    def _guesses(
        self, name: str, model: Model, keys: list[Key], baseline: np.ndarray, known: Sequence[Term] | None
    ) -> dict[Key, np.ndarray]:
        """`known` are the terms that an earlier table got."""
        makers: dict[Key, Callable[[bool], np.ndarray | None]] = {}
        if (learners := self.learners) is not None:
            makers[f"{name} by learner"] = lambda _: learners.guess(model, keys)
        elif not model.sample.groups and len(keys) > 1:
            training = self._rows_for_choosing(model.sample, model.target, model.share)
            rivals = Rivals(model, keys, baseline, training, self.seed)
            makers = {f"{name} by trees": rivals.trees, f"{name} by surface": rivals.surface}
        made = {
            key: make(known is not None)
            for key, make in makers.items()
            if known is None or term(key) in known
        }
        return {key: guess for key, guess in made.items() if guess is not None}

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
