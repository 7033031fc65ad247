"""The pieces from which the generators build their columns."""

import numpy as np
import pandas as pd

CURVES = (
    lambda x: x,
    lambda x: np.tanh(2 * x),
    lambda x: np.sin(2 * x),
    np.abs,
    lambda x: np.minimum(x * x, 9),
)


def standardised(values):
    return (values - values.mean()) / values.std()


def categorical(codes):
    labels = [f"s{code}" for code in range(codes.max() + 1)]
    return pd.Categorical.from_codes(codes, labels).remove_unused_categories()


def coefficient(rng):
    return rng.choice([-1, 1]) * rng.uniform(0.25, 1)


def shuffled_frame(columns, rng):
    """Numbers are standardised too, so that neither order nor variance reveals the graph."""
    frame = {}
    for name in rng.permutation(sorted(columns)).tolist():
        values = columns[name]
        frame[name] = standardised(values) if values.dtype == float else values
    return pd.DataFrame(frame)
