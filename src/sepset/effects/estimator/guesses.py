"""One more column for a model: a prediction, made out of fold, by trees or by the user's learner."""

from typing import Any

import numpy as np

from sepset._errors import InputError, unknown
from sepset.ci.tests.learners import Learner, check_learner
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import Key, Sample, cells, term
from sepset.stats.regression import residuals

_FOLDS = 5
_FEWEST_CASES = 300  # for the trees
_MOST_FEATURES = 24  # for the trees: those that the fit leans on most
_MOST_TRAINED = 50_000  # cases, for a learner, which takes no counts
_LEAST_CHANCE = 0.005


def tree_guess(
    model: Model, keys: list[Key], baseline: np.ndarray, training: np.ndarray, seed: int, earned: bool
) -> np.ndarray | None:
    """A rival to `baseline`, the fit's part in `keys`. None unless it earns a place, or has `earned` one."""
    sample = model.sample
    if len(keys) < 2 or sample.cases < _FEWEST_CASES:
        return None
    from sepset.effects.estimator.trees import binned, boost

    features = _leading(model, keys, baseline)
    bins, weights = binned(features, sample.counts, training), model.root**2
    target = baseline + model.residual / model.slope
    folds, guess = _folds(sample, keys, seed), np.zeros(len(sample))
    for fold in range(_FOLDS):
        held, rest = folds == fold, training[folds[training] != fold]
        if not len(rest):
            return None
        guess[held] = boost(bins[rest], target[rest], weights[rest], sample.counts[rest], bins[held])
        seen = training[folds[training] <= fold]
        rivals = np.array([np.ones(len(seen)), baseline[seen]])
        news = residuals(guess[seen], rivals, weights[seen]) * (model.root * model.scaled)[seen]
        # The bar rises with each fold, so trees that find nothing are soon given up.
        if not earned and news.sum() <= 0.5 * (fold - 0.5) * np.sqrt(news @ (news / sample.counts[seen])):
            return None
    return guess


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
