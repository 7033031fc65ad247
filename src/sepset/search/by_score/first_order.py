"""A good first order for a dense linear graph. From a random one, most of a search goes on huge families.

A variable without children has only its parents as neighbours given all others, and they are all joined
to each other. So the last place goes to the variable whose neighbours lack the fewest links, as in the
minimum-fill ordering of sparse matrices. It is then summed out, and the rest are ordered likewise.
"""

import numpy as np

# Tuned on random graphs of 50 to 100 variables, of mean degree 4 to 12.
_LEAST_Z = 3.3  # of a link
_JITTER = 3  # missing links; it makes starts differ
_RIDGE = 1e-6


def order_by_least_fill(correlation: np.ndarray, rows: int, rng: np.random.Generator) -> np.ndarray:
    """The variables, causes first."""
    precision = np.linalg.inv(correlation + _RIDGE * np.eye(len(correlation)))
    left, order = np.arange(len(correlation)), []
    while len(left):
        diagonal = precision.diagonal()
        linked = (rows * precision**2 > _LEAST_Z**2 * np.outer(diagonal, diagonal)).astype(np.float32)
        missing = linked.sum(axis=1) ** 2 - np.vecdot(linked @ linked, linked)
        last = int(np.argmin(missing + _JITTER * rng.random(len(left))))
        order.append(left[last])
        rest = np.arange(len(left)) != last
        column = precision[rest, last]
        precision, left = precision[rest][:, rest] - np.outer(column, column / diagonal[last]), left[rest]
    return np.array(order[::-1])
