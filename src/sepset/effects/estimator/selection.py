"""Forward selection of curves and products, by score tests that allow for uneven and clustered noise."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, Key, Term, keys_of, term

LEVEL = 0.01  # a family of optional terms enters wrongly this often
# A curve in the cause that is missed biases the answer at once; one in a covariate must be missed twice.
_CAUSE_LEVEL = 0.02
_BENT_LEVEL = 0.1  # once it is known to bend, a finer curve costs little width
_ROUNDS = 4
_CASES_PER_FEATURE, _CASES_PER_ADDED = 10, 40
_MOST_COLUMNS = 60  # that may bend or enter products: those most related to the target
_MOST_PRODUCTS = 16  # of each family, that pass the rough screen to the exact test
_MOST_WIDTH, _MOST_PARENT_WIDTH, _MOST_DEGREE = 64, 8, 3
_MOST_ADDED = 40  # features, in one round
_BATCH_CELLS = 200_000
_CHARGE = 4  # for each feature, in ranking terms that pass: the simpler of two rivals goes first
_NEW = 1e-6  # the least share of a block's sum of squares that counts as a new direction


class Candidate(NamedTuple):
    term: Term
    bar: float  # the p-value that admits it


class Score(NamedTuple):
    statistic: float
    axes: np.ndarray  # what the term adds to the model's

    @property
    def p_value(self) -> float:
        return float(chdtrc(len(self.axes), self.statistic)) if len(self.axes) else 1.0


def grow(model: Model, involving: Collection[Key] | None = None) -> Model:
    """Add terms until none passes. With `involving`, only terms in one of those columns are tried."""
    # Where columns nearly determine one another, every term passes, and more only make the fit unsteady.
    widest = len(model.design) + max(_MOST_ADDED, model.sample.cases / _CASES_PER_ADDED)
    for _ in range(_ROUNDS):
        if len(model.design) >= widest or not (found := admitted(model, _candidates(model, involving))):
            break
        model = model.on(model.sample, [*model.terms, *found])
    return model


def admitted(model: Model, candidates: Sequence[Candidate]) -> list[Term]:
    """Those that pass, best first, each tested again beside the ones before it."""
    waiting = [found for some in _in_batches(model, candidates) for found in _promising(model, some)]
    left, room, found = model.scaled, min(_MOST_ADDED, model.freedom / 2), []
    while waiting and room > 0:
        scores = [_score(model, block, size, left, each.bar) for each, block, size in waiting]
        passing = [i for i, score in enumerate(scores) if score.p_value < waiting[i][0].bar]
        if not passing:
            break
        best = max(passing, key=lambda i: scores[i].statistic - _CHARGE * len(scores[i].axes))
        axes = scores[best].axes
        found.append(waiting[best][0].term)
        left, room = left - (axes @ left) @ axes, room - len(axes)
        waiting = [waiting[i] for i in passing if i != best]
        waiting = [(each, block - (block @ axes.T) @ axes, size) for each, block, size in waiting]
    return found


def _in_batches(
    model: Model, candidates: Sequence[Candidate]
) -> Iterator[list[tuple[Candidate, np.ndarray]]]:
    """With their features, as many at a time as stay in the processor's cache."""
    batch, cells = [], 0
    for each in candidates:
        batch.append((each, model.sample.features(each.term)))
        cells += batch[-1][1].size
        if cells > _BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch


def _promising(
    model: Model, batch: list[tuple[Candidate, np.ndarray]]
) -> Iterator[tuple[Candidate, np.ndarray, float]]:
    """Those that pass the plain test, each with what the model leaves of it and its sum of squares before."""
    stack = model.scale(np.concatenate([block for _, block in batch]))
    known = np.dot(stack, model.axes.T)
    sums = np.dot(stack, model.scaled) - known @ np.dot(model.axes, model.scaled)
    end = 0
    for each, block in batch:
        own = slice(end, end + len(block))
        end = own.stop
        products = np.dot(stack[own], stack[own].T)
        size = float(products.trace())
        half = _root(products - known[own] @ known[own].T, size)
        if _may_pass(model, half @ sums[own], each.bar):
            yield each, stack[own] - known[own] @ model.axes, size


def _root(products: np.ndarray, size: float) -> np.ndarray:
    """What makes features with these sums of products orthonormal, less the directions that are not new."""
    variances, vectors = np.linalg.eigh(products)
    new = variances > _NEW * size
    return vectors.T[new] / np.sqrt(variances[new])[:, None]


def _may_pass(model: Model, scores: np.ndarray, bar: float) -> bool:
    """By the plain score test. A robust variance could only lower it."""
    if not len(scores) or model.freedom < _CASES_PER_FEATURE * len(scores):
        return False
    return bool(chdtrc(len(scores), scores @ scores / model.noise) < bar)


def _score(model: Model, block: np.ndarray, size: float, left: np.ndarray, bar: float) -> Score:
    """The score test, divided by the mean of its robust variances (Rao and Scott 1981)."""
    half = _root(np.dot(block, block.T), size)
    scores = half @ np.dot(block, left)
    if not _may_pass(model, scores, bar):
        return Score(0.0, block[:0])
    axes, sample = half @ block, model.sample
    if sample.cluster is None:
        robust = np.einsum("ij,ij->j", axes, axes) @ (left * left / sample.counts)
    else:
        robust = sum(np.sum(np.bincount(sample.cluster, axis * left) ** 2) for axis in axes)
    return Score(float(scores @ scores) / max(robust / len(axes), model.noise), axes)


def _candidates(model: Model, involving: Collection[Key] | None) -> list[Candidate]:
    columns = model.sample.columns
    keys = _free_columns(model)
    wanted = set(keys) if involving is None else set(involving).intersection(keys)
    bends = [term(key, kind) for key in keys if key in wanted for kind in columns[key].bends]
    bends = [each for each in bends if each not in model.places and _is_due(model, each)]
    own = [each for each in bends if CAUSE in keys_of(each)]
    level = _BENT_LEVEL if term(CAUSE, "curve") in model.places else _CAUSE_LEVEL
    found = [Candidate(each, level / len(own)) for each in own]
    found += [Candidate(each, LEVEL / len(bends)) for each in bends if each not in own]

    factors = [term(key, kind) for key in keys for kind in columns[key].factors]
    parents = [
        each
        for each, place in model.places.items()
        if len(each) < _MOST_DEGREE
        and place.stop - place.start <= _MOST_PARENT_WIDTH
        and keys_of(each) <= set(keys)
        and each not in (*factors, *(term(key) for key in keys_of(each)))
    ]
    if involving is None:
        return found + _products(model, [*factors, *parents], factors)
    near = [each for each in (*factors, *parents) if keys_of(each) & wanted]
    return found + _products(model, near, [*factors, *parents])


def _is_due(model: Model, bend: Term) -> bool:
    """The finest curve is slow to test, so it is tried only where the fine one was needed."""
    ((key, kind),) = bend
    return kind != "finest curve" or term(key, "fine curve") in model.places


def _free_columns(model: Model) -> list[Key]:
    """The columns whose lines are in the model, and that may take more."""
    sample = model.sample
    keys = [key for key in sample.columns if term(key) in model.places and key not in sample.plain]
    keys = [key for key in keys if model.places[term(key)].stop > model.places[term(key)].start]
    if len(keys) <= _MOST_COLUMNS:
        return keys
    evidence = model.coefficients**2 / model.inverse.diagonal()
    strength = {key: evidence[model.places[term(key)]].max() for key in keys} | {CAUSE: np.inf}
    return sorted(keys, key=lambda key: -strength[key])[:_MOST_COLUMNS]


def _products(model: Model, lefts: list[Term], rights: list[Term]) -> list[Candidate]:
    """The likeliest products, screened all at once. Those with the cause are a family of their own."""
    if not lefts or not rights:
        return []
    a, b = ([model.sample.features(each) for each in side] for side in (lefts, rights))
    widths = np.outer([len(block) for block in a], [len(block) for block in b])
    owners = [np.repeat(np.eye(len(side)), [len(block) for block in side], axis=1) for side in (a, b)]
    first, second = np.concatenate(a), np.concatenate(b)
    sums = np.dot(first * (model.root * model.scaled), second.T)
    variances = np.dot((first * model.root) ** 2, (second * second).T)
    gains = owners[0] @ (sums**2 / np.maximum(variances * model.noise, 1e-300)) @ owners[1].T
    promise = np.sqrt(gains) - np.sqrt(widths)

    families: dict[bool, dict[Term, float]] = {True: {}, False: {}}
    right_keys = [keys_of(each) for each in rights]
    for i, left in enumerate(lefts):
        keys = keys_of(left)
        for j in np.flatnonzero((widths[i] > 0) & (widths[i] <= _MOST_WIDTH)).tolist():
            product = left | rights[j]
            if (
                keys.isdisjoint(right_keys[j])
                and len(product) <= _MOST_DEGREE
                and product not in model.places
            ):
                families[CAUSE in keys or CAUSE in right_keys[j]][product] = promise[i, j]
    return [
        Candidate(product, LEVEL / len(family))
        for family in families.values()
        for product in sorted(family, key=family.__getitem__, reverse=True)[:_MOST_PRODUCTS]
    ]
