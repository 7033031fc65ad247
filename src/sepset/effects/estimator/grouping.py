"""Columns that describe the study and not its cases: what the cause was assigned to, and a panel's time."""

from typing import NamedTuple

import numpy as np

from sepset.effects.estimator.columns import Category
from sepset.effects.estimator.prepared import FEWEST_CLUSTERS, Prepared

_CASES_PER_CLUSTER = 3
_MOST_RUNS = 3  # of the cause along a number: with so few, it follows thresholds in that number
_CASES_PER_PERIOD = 5


class Grouping(NamedTuple):
    fixing: tuple[int, ...]  # labels with one value of the cause in each level, the coarsest first
    period: int | None


def grouping_of(rows: Prepared, cause: int, outcome: int) -> Grouping:
    labels = {v: codes for v, codes in rows.labels.items() if v not in (cause, outcome)}
    fixing = [v for v, codes in labels.items() if _fixes(rows, v, codes, cause)]
    fixing.sort(key=lambda v: labels[v].max())
    return Grouping(tuple(fixing), _period(rows, {v: labels[v] for v in labels if v not in fixing}))


def is_constant_within(codes: np.ndarray, values: np.ndarray) -> bool:
    some = np.empty(codes.max() + 1, values.dtype)
    some[codes] = values
    return bool((some[codes] == values).all())


def _fixes(rows: Prepared, v: int, codes: np.ndarray, cause: int) -> bool:
    seen = ~rows.missing(cause)
    codes, values, counts = codes[seen], rows.column(cause).values[seen], rows.counts[seen]
    sizes = np.bincount(codes, counts)
    levels = np.count_nonzero(sizes)
    if not FEWEST_CLUSTERS <= levels <= counts.sum() / _CASES_PER_CLUSTER:
        return False
    if not is_constant_within(codes, values):
        return False
    each = np.zeros(len(sizes))
    each[codes] = values
    each = each[sizes > 0]
    if isinstance(rows.column(cause), Category) and levels < 2 * len(np.unique(each)):
        return False  # it is the cause under other names
    distinct, tally = np.unique(each, return_counts=True)
    unusual = values != distinct[tally.argmax()]
    if counts[unusual] @ (sizes[codes[unusual]] > 1) < counts[unusual].sum() / 2:
        return False  # a rare cause, which falls on lone rows by chance
    return isinstance(rows.column(v), Category) or int(np.count_nonzero(np.diff(each))) >= _MOST_RUNS


def _period(rows: Prepared, labels: dict[int, np.ndarray]) -> int | None:
    """The column with the fewest values, of those that tell each unit's rows apart."""
    if rows.unit is None or rows.counts.max() > 1:
        return None
    few = [v for v, codes in labels.items() if codes.max() < len(rows) / _CASES_PER_PERIOD]
    for v in sorted(few, key=lambda v: labels[v].max()):
        if len(np.unique(rows.unit * (labels[v].max() + 1) + labels[v])) == len(rows):
            return v
    return None
