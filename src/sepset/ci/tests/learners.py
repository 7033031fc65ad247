"""A user's scikit-learn learner: checked, seeded, and held to one thread. Only this imports scikit-learn."""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sepset._errors import InputError
from sepset.parallel.pool import single_threaded_blas


def check_learner(learner: Any, needs_probabilities: bool) -> None:
    from sklearn.base import clone, is_classifier, is_regressor

    try:
        clone(learner)
        usable = is_classifier(learner) or is_regressor(learner)
    except (TypeError, AttributeError, RuntimeError):
        usable = False
    if not usable:
        raise InputError(
            "learner must be a scikit-learn regressor or classifier, such as RandomForestRegressor(), "
            f"not {learner!r}."
        )
    if needs_probabilities and is_classifier(learner) and not hasattr(learner, "predict_proba"):
        raise InputError(
            f"The learner {type(learner).__name__} gives no probabilities. Use a regressor, "
            "or wrap it in CalibratedClassifierCV."
        )


class Learner:
    """Fits a fresh copy each time, so threads can share it. Inputs are rows by columns."""

    def __init__(self, estimator: Any, seed: int) -> None:
        from sklearn.base import clone, is_classifier

        self._clone, self.classifies = clone, is_classifier(estimator)
        self._template = clone(estimator)
        _settle(self._template, int(np.random.default_rng(seed).integers(2**31)))
        self._openmp = ThreadpoolController().select(user_api="openmp")

    def predict(self, inputs: np.ndarray, target: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        return self._fit(inputs, target, lambda model: np.ravel(model.predict(unseen)))

    def probabilities(
        self, inputs: np.ndarray, codes: np.ndarray, unseen: np.ndarray, classes: int
    ) -> np.ndarray:
        """Rows by classes. A class that the training rows lack has probability 0."""
        seen, labels = np.unique(codes, return_inverse=True)
        shares = np.zeros((len(unseen), classes))
        shares[:, seen] = self._fit(inputs, labels, lambda m: m.predict_proba(unseen)) if len(seen) > 1 else 1
        return shares

    def _fit(self, inputs: np.ndarray, target: np.ndarray, use: Callable[[Any], np.ndarray]) -> np.ndarray:
        name = type(self._template).__name__
        # The learner may have loaded a BLAS since the run began, and OpenMP's limit is per thread.
        with single_threaded_blas, self._openmp.limit(limits=1):
            try:
                model = self._clone(self._template)
                model.fit(inputs.copy(), target.copy())  # a learner may be set to overwrite them
                predictions = np.asarray(use(model), np.float64)
            except (ValueError, TypeError) as error:
                raise InputError(
                    f"The learner {name} failed on {len(inputs):,} rows of standardised columns: "
                    f"{' '.join(str(error).split())}"
                ) from error
        if not np.isfinite(predictions).all():
            raise InputError(f"The learner {name} predicted values that are not finite. Use another.")
        return predictions


def _settle(estimator: Any, seed: int) -> None:
    """Give one thread to the estimator and everything inside it, and a seed to whatever has none."""
    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, type):
            continue
        if getattr(part, "random_state", 0) is None:
            part.random_state = seed
        # To scikit-learn None is already one thread; to other libraries it is all of them.
        one_thread = (None, 1) if type(part).__module__.startswith("sklearn.") else (1,)
        if getattr(part, "n_jobs", 1) not in one_thread:
            part.n_jobs = 1
