"""How a column follows from its parents, for a DAG that comes with no parameters.

Each parent adds an effect of variance about 1, times a weight that is never near 0.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

Column: TypeAlias = np.ndarray | pd.Categorical

WEIGHTS = (0.3, 1.0)
LEVELS = ("a", "b", "c", "d")  # a category has two to four
CATEGORY_GAIN = 1.5  # a category shows less of its parents than a number does, so they push harder

# The last two are even, so a correlation barely sees them.
CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda x: np.tanh(1.5 * x),
    lambda x: np.sin(1.5 * x),
    lambda x: np.logaddexp(0, 3 * x),
    lambda x: np.sqrt(0.25 + x * x),
    lambda x: np.exp(-x * x),
)


def linear(parents: Sequence[Column], rows: int, rng: np.random.Generator) -> Column:
    value = _noise(rng).standard_normal(rows)
    for parent in parents:
        value += rng.choice((-1, 1)) * rng.uniform(*WEIGHTS) * _effect(parent, rng)
    return standardised(value)


def nonlinear(parents: Sequence[Column], rows: int, rng: np.random.Generator) -> Column:
    bent = [standardised(CURVES[rng.integers(len(CURVES))](np.asarray(parent))) for parent in parents]
    return linear(bent, rows, rng)


def categorical(parents: Sequence[Column], rows: int, rng: np.random.Generator) -> Column:
    """A multinomial logit: unlike a full table, it stays small however many parents there are."""
    size = int(rng.integers(2, len(LEVELS) + 1))
    utility = _noise(rng).gumbel(size=(rows, size))
    for parent in parents:
        utility += CATEGORY_GAIN * rng.uniform(*WEIGHTS) * np.outer(_effect(parent, rng), _scores(size, rng))
    return pd.Categorical.from_codes(utility.argmax(axis=1), list(LEVELS[:size]))


def mixed(parents: Sequence[Column], rows: int, rng: np.random.Generator) -> Column:
    return (linear if rng.random() < 0.5 else categorical)(parents, rows, rng)


def _noise(rng: np.random.Generator) -> np.random.Generator:
    """A stream of its own, so that the parameters do not depend on the number of rows."""
    return rng.spawn(1)[0]


def _effect(parent: Column, rng: np.random.Generator) -> np.ndarray:
    if isinstance(parent, np.ndarray):
        return parent
    return _scores(len(parent.categories), rng)[parent.codes]


def _scores(size: int, rng: np.random.Generator) -> np.ndarray:
    """Evenly spaced numbers for a category's levels, shuffled so that the levels have no order."""
    return standardised(rng.permutation(size).astype(float))


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


MECHANISMS = {"linear": linear, "nonlinear": nonlinear, "categorical": categorical, "mixed": mixed}
