"""A category's effect by augmented inverse probability weights, cross-fitted (Chernozhukov and others 2018).

Least squares would weight rows by how uncertain the cause is, which misleads when the effect varies.
"""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from sepset._errors import InputError, unknown
from sepset.ci.tests.learners import Learner, check_learner
from sepset.effects.question import Question
from sepset.effects.terms import Number, Rows, indicators
from sepset.parallel.pool import single_threaded_blas

FOLDS = 5
_LEAST_CHANCE = 0.01
_MOST_CLIPPED = 0.05


def cross_fit(
    question: Question, rows: Rows, given: list[int], learner: Any, seed: int
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The estimates and their standard errors, as highs by targets, and any warning."""
    models = Models(learner, seed)
    rows = _distinct(rows)
    assert rows.weights is not None
    weights, codes = rows.weights, rows.values[question.cause]
    compared = [question.low, *question.highs]
    classes = np.full(len(codes), len(compared))  # the levels that are not compared share a class
    for i, code in enumerate(compared):
        classes[codes == code] = i
    targets = question.targets(rows.values[question.outcome])[0].T
    design = _design(question, rows, given, curved=learner is None)
    # A rare level's chance is small everywhere, which is no want of overlap.
    least = np.minimum(_LEAST_CHANCE, np.bincount(classes, weights)[: len(compared)] / rows.cases / 10)

    sums, squares = np.zeros((2, len(compared) - 1, targets.shape[1]))
    clipped = 0.0
    with single_threaded_blas:
        for own in _deal(weights, classes, seed):
            held, rest = own > 0, weights - own
            unseen = design[held]
            chances = models.chances(design, classes, rest, unseen)[:, : len(compared)]
            clipped += own[held] @ (chances < least).any(axis=1)
            terms = []
            for i, chance in enumerate(np.maximum(chances, least).T):
                guess = models.means(design, targets, rest * (classes == i), unseen)
                terms.append(guess + ((classes[held] == i) / chance)[:, None] * (targets[held] - guess))
            differences = np.array(terms[1:]) - terms[0]
            sums += own[held] @ differences
            squares += own[held] @ differences**2
    means = sums / rows.cases
    errors = np.sqrt(np.maximum(squares / rows.cases - means**2, 0) / (rows.cases - 1))
    warning = (
        f"The groups of {question.table.names[question.cause]!r} hardly overlap: given what is adjusted for, "
        f"{clipped / rows.cases:.0%} of the rows had almost no chance of being in one of them. The estimate "
        "is partly a guess, and its interval too narrow. Keep only the rows that could be in either group."
    )
    return means, errors, [warning] if clipped > _MOST_CLIPPED * rows.cases else []


def _distinct(rows: Rows) -> Rows:
    """Each distinct row once, with its count, sorted so that the table's own order leaves no trace."""
    keys = [*rows.values.values(), *rows.strata]
    order = np.lexsort(keys)
    differs = np.logical_or.reduce([key[order][1:] != key[order][:-1] for key in keys])
    starts = np.flatnonzero(np.append(True, differs))
    counts = np.add.reduceat(np.ones(len(order)) if rows.weights is None else rows.weights[order], starts)
    kept = order[starts]
    return Rows(
        {v: values[kept] for v, values in rows.values.items()}, counts, [s[kept] for s in rows.strata]
    )


def _deal(counts: np.ndarray, classes: np.ndarray, seed: int) -> np.ndarray:
    """How many of each row's cases fall to each fold, when they are shuffled and dealt a class at a time."""
    order = np.lexsort([np.random.default_rng(seed).random(len(counts)), classes])
    ends = np.empty(len(counts))
    ends[order] = np.cumsum(counts[order])
    shifts = np.arange(FOLDS)[:, None]
    return (ends + shifts) // FOLDS - (ends - counts + shifts) // FOLDS


def _design(question: Question, rows: Rows, given: list[int], curved: bool) -> np.ndarray:
    """Rows by standardised features."""
    table = question.table
    blocks = [Number(table, v).design(rows.values[v], curved) for v in given if not table.levels[v]]
    for codes in (*(rows.values[v] for v in given if table.levels[v]), *rows.strata):
        blocks.append(indicators(codes, np.unique(codes)))
    design = np.concatenate(blocks).T
    design -= np.average(design, 0, rows.weights)
    return design / np.maximum(np.sqrt(np.average(design**2, 0, rows.weights)), 1e-12)


class Models:
    """The outcome's mean at a level, and each level's chance. A learner replaces the one of its kind."""

    def __init__(self, learner: Any, seed: int) -> None:
        if isinstance(learner, str):
            if learner != "trees":
                raise unknown("learner", learner, ["trees"])
            small = {"max_iter": 60, "max_depth": 3, "early_stopping": False}
            learner = HistGradientBoostingRegressor(**small), HistGradientBoostingClassifier(**small)
        self.learners: dict[bool, Learner] = {}  # by whether it classifies
        for model in learner if isinstance(learner, tuple | list) else [learner] * (learner is not None):
            check_learner(model, needs_probabilities=True)
            ready = Learner(model, seed)
            if self.learners.setdefault(ready.classifies, ready) is not ready:
                raise InputError("learner takes a regressor, a classifier, or one of each.")

    def means(
        self, design: np.ndarray, targets: np.ndarray, counts: np.ndarray, unseen: np.ndarray
    ) -> np.ndarray:
        if learner := self.learners.get(False):
            rows = _repeated(counts)
            return np.array([learner.predict(design[rows], target[rows], unseen) for target in targets.T]).T
        rows = np.flatnonzero(counts)
        return Ridge().fit(design[rows], targets[rows], counts[rows]).predict(unseen).reshape(len(unseen), -1)

    def chances(
        self, design: np.ndarray, classes: np.ndarray, counts: np.ndarray, unseen: np.ndarray
    ) -> np.ndarray:
        if learner := self.learners.get(True):
            rows = _repeated(counts)
            return learner.probabilities(design[rows], classes[rows], unseen, classes.max() + 1)
        rows = np.flatnonzero(counts)
        model = LogisticRegression(max_iter=2000).fit(design[rows], classes[rows], counts[rows])
        return model.predict_proba(unseen)


def _repeated(counts: np.ndarray) -> np.ndarray:
    """Each row as often as it counts, since not every learner takes weights."""
    return np.repeat(np.arange(len(counts)), counts.astype(np.int64))
