"""Pairs without an edge whose own test still finds a dependence."""

import math
from collections.abc import Collection

import numpy as np

from sepset.search.evidence import Evidence, among

_ALPHA, _ALPHA_AT_OUTCOME = 0.05, 0.01  # the first is shared among the columns
_PAIRS_AT_ONCE = 1 << 19


def weak_pairs(
    evidence: Evidence, closed: np.ndarray, present: np.ndarray, outcomes: Collection[int]
) -> list[tuple[int, int, float, float]]:
    """Each one's ends, log p and strength, strongest first. One end is `present`; no key is `closed`."""
    size, found = len(present), []
    is_outcome = np.isin(np.arange(size), list(outcomes))
    step = max(1, _PAIRS_AT_ONCE // size)
    for first in range(0, size, step):
        x, y = np.nonzero(np.arange(first, min(first + step, size))[:, None] < np.arange(size))
        x += first
        asked = (present[x] | present[y]) & ~among(x * size + y, closed)
        x, y = x[asked], y[asked]
        log_p = evidence.log_p(x, y)
        bar = np.where(is_outcome[x] | is_outcome[y], max(_ALPHA_AT_OUTCOME, _ALPHA / size), _ALPHA / size)
        for i in np.flatnonzero(log_p < np.log(bar)).tolist():
            a, b = int(x[i]), int(y[i])
            tested = evidence.test_of(a, b)
            found.append((a, b, tested.log_p, correlation_for(tested.log_p, tested.rows - len(tested.given))))
    return sorted(found, key=lambda link: -link[3])


def correlation_for(log_p: float, rows: float) -> float:
    """The partial correlation that has this p-value on so many rows."""
    z = math.sqrt(-2 * log_p)
    for _ in range(50 if math.isfinite(z) else 0):  # Newton's method on the normal's log tail
        ratio = math.erfc(z / math.sqrt(2)) * math.exp(z * z / 2) if z < 30 else math.sqrt(2 / math.pi) / z
        z += (math.log(ratio) - z * z / 2 - log_p) * ratio / math.sqrt(2 / math.pi)
    return math.tanh(z / math.sqrt(max(rows - 3, 1)))


def weakest_visible(columns: int, rows: int) -> float:
    """The partial correlation that these rows would usually show, as a weak link at least."""
    return correlation_for(math.log(_ALPHA / columns), rows)
