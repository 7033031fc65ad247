"""One more column for a model: a prediction, made out of fold, by trees or by the user's learner."""

from typing import Any

import numpy as np

from sepset._errors import InputError, unknown
from sepset.ci.tests.learners import Learner, check_learner
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import Key, Sample, cells, keys_of, term
from sepset.effects.estimator.smooth import surface
from sepset.stats.regression import residuals

_FOLDS = 5
_FEWEST_CASES = 300  # for the trees
_PLAIN_FROM = 5000  # rows, on which whatever trees could find would also show as some curve or product
_MOST_FEATURES = 24  # for the trees: those that the fit leans on most
_MOST_TRAINED = 50_000  # cases, for a learner, which takes no counts
_LEAST_CHANCE = 0.005
_TREE_BARS = (-0.5, 0, 0.5, 1, 1.5)  # the t statistic that a guess must pass after each fold
_FEW_NUMBERS, _MOST_SMOOTHED = 3, 6  # columns


class Rivals:
    """Predictions that may find what a model missed. `baseline` is the model's own part in `keys`.

    Each is None unless it earns a place, or is known to have `earned` one.
    """

    def __init__(
        self, model: Model, keys: list[Key], baseline: np.ndarray, training: np.ndarray, seed: int
    ) -> None:
        self.model, self.keys, self.baseline, self.training = model, keys, baseline, training
        self.weights, self.target = model.root**2, baseline + model.residual / model.slope
        self.folds = _folds(model.sample, keys, seed)
        sizes = np.bincount(self.folds[training], minlength=_FOLDS)
        self.possible = len(keys) > 1 and model.sample.cases >= _FEWEST_CASES and sizes.all()
        self.straight = all(
            each == term(key) for each in model.terms for key in keys_of(each).intersection(keys)
        )

    def trees(self, earned: bool) -> np.ndarray | None:
        if not self.possible or (not earned and self.straight and len(self.training) >= _PLAIN_FROM):
            return None
        from sepset.effects.estimator.trees import binned, boost

        counts, training, folds = self.model.sample.counts, self.training, self.folds
        bins = binned(_leading(self.model, self.keys, self.baseline), counts, training)
        guess = np.zeros(len(counts))
        for fold in range(_FOLDS):
            held, rest = folds == fold, training[folds[training] != fold]
            guess[held] = boost(bins[rest], self.target[rest], self.weights[rest], counts[rest], bins[held])
            # The bar rises with each fold, so trees that find nothing are soon given up.
            if not earned and self._news(guess, training[folds[training] <= fold]) <= _TREE_BARS[fold]:
                return None
        return guess

    def surface(self, earned: bool) -> np.ndarray | None:
        model, numbers = self.model, self._tangled()
        if not self.possible or len(numbers) < 2:
            return None
        # The lines alone stand for the other columns: the fit's curves have already seen each row's noise.
        sample, baseline = model.sample, self.baseline
        lines = np.vstack([np.ones(len(sample)), *(sample.features(term(key)) for key in self.keys)])
        line = baseline - residuals(baseline, lines, self.weights)
        places = [sample.features(term(key, sample.columns[key].factors[-1])) for key in numbers]
        scores = np.vstack([*places, (line - line.mean()) / (line.std() or 1)])
        guess = surface(scores, self.target, self.weights, self.folds, self.training)
        return guess if earned or self._news(guess, self.training) > _TREE_BARS[-1] else None

    def _tangled(self) -> list[Key]:
        """The numbers that interact or bend. One that bends alone may hide a surface in the few others."""
        columns, terms = self.model.sample.columns, self.model.terms
        numbers = [key for key in self.keys if columns[key].bends]
        products = [keys_of(each).intersection(self.keys) for each in terms]
        crossed = [key for keys in products if len(keys) > 1 for key in sorted(keys) if key in numbers]
        bent = [key for key in numbers if any(term(key, kind) in terms for kind in columns[key].bends)]
        found = list(dict.fromkeys([*crossed, *bent]))
        return numbers if len(found) == 1 and len(numbers) <= _FEW_NUMBERS else found[:_MOST_SMOOTHED]

    def _news(self, guess: np.ndarray, rows: np.ndarray) -> float:
        """The robust t statistic of the guess, against the model's residuals on these rows."""
        model, known = self.model, np.array([np.ones(len(rows)), self.baseline[rows]])
        news = residuals(guess[rows], known, self.weights[rows]) * (model.root * model.scaled)[rows]
        return float(news.sum() / max(np.sqrt(news @ (news / model.sample.counts[rows])), 1e-300))


def _leading(model: Model, keys: list[Key], baseline: np.ndarray) -> np.ndarray:
    features = np.concatenate([model.sample.features(term(key)) for key in keys])
    if len(features) <= _MOST_FEATURES:
        return features
    weights = model.root**2
    strength = abs(features @ (weights * (baseline - np.average(baseline, weights=weights))))
    return features[np.sort(np.argsort(-strength, kind="stable")[:_MOST_FEATURES])]


def _folds(sample: Sample, keys: list[Key], seed: int) -> np.ndarray:
    """Rows that are alike share a fold, or a guess would differ with the target that it predicts."""
    alike = sample.cluster
    if alike is None or alike.max() < 2 * _FOLDS:
        alike = cells((sample.columns[key].values for key in keys), len(sample))
    return np.random.default_rng(seed).permutation(alike.max() + 1)[alike] % _FOLDS


class Learners:
    """The user's models. A classifier predicts what is yes or no, and a regressor what is a number."""

    def __init__(self, learner: Any, seed: int) -> None:
        if isinstance(learner, str):
            if learner != "trees":
                raise unknown("learner", learner, ["trees"])
            from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

            small = {"max_iter": 60, "max_depth": 3, "early_stopping": False}
            learner = HistGradientBoostingRegressor(**small), HistGradientBoostingClassifier(**small)
        self.seed = seed
        self._by_kind: dict[bool, _Scorer] = {}  # by whether it classifies
        for each in learner if isinstance(learner, tuple | list) and learner else [learner]:
            check_learner(each, needs_probabilities=False)
            ready = _Scorer(each, seed)
            if self._by_kind.setdefault(ready.classifies, ready) is not ready:
                raise InputError("learner takes a regressor, a classifier, or one of each.")

    def guess(self, model: Model, keys: list[Key]) -> np.ndarray | None:
        """Of the model's target from these columns. A lone learner serves both kinds of target."""
        if not keys:
            return None
        sample, rng = model.sample, np.random.default_rng(self.seed)
        learner = self._by_kind.get(model.share) or self._by_kind[not model.share]
        inputs = np.concatenate([sample.features(term(key)) for key in keys]).T
        counts = sample.counts * sample.fitted
        if sample.cases > _MOST_TRAINED:
            drawn = rng.choice(len(sample), _MOST_TRAINED, p=counts / sample.cases)
        else:  # shuffled, since a learner may have folds of its own that do not shuffle
            drawn = rng.permutation(np.repeat(np.arange(len(sample)), counts.astype(np.int64)))
        target = sample.columns[model.target].values.astype(float)
        if learner.classifies:
            target = (target > target[drawn].mean()).astype(int)
        elif not model.share:
            target = (target - target[drawn].mean()) / (target[drawn].std() or 1)

        folds, guess = _folds(sample, keys, self.seed), np.zeros(len(sample))
        if folds.max() < _FOLDS - 1:  # so few distinct rows that the products describe them all
            return None
        for fold in range(_FOLDS):
            rest = drawn[folds[drawn] != fold]
            if len(np.unique(target[rest])) < 2:
                return None
            guess[folds == fold] = learner.score(inputs[rest], target[rest], inputs[folds == fold])
        if model.logistic and guess.min() >= 0 and guess.max() <= 1:
            guess = guess.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
            return np.log(guess / (1 - guess))
        return guess


class _Scorer(Learner):
    def score(self, inputs: np.ndarray, target: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        """Anything that rises with the target will do, since the regression scales it."""

        def use(fitted: Any) -> np.ndarray:
            if self.classifies and hasattr(fitted, "predict_proba"):
                return fitted.predict_proba(unseen)[:, 1]
            if self.classifies and hasattr(fitted, "decision_function"):
                return fitted.decision_function(unseen)
            return np.ravel(fitted.predict(unseen))

        return self._fit(inputs, target, use)
