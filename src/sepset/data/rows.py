"""What a table's rows are: how much each counts, and which belong together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sepset.data.timeline import Timeline

_PER_ROW = ("counts", "weights", "cluster", "environment", "unit", "time", "origin")


@dataclass(frozen=True, eq=False)
class Rows:
    """Each array has a value per row, and is None where the rows have no such role."""

    counts: np.ndarray | None = None  # int64: how many cases the row stands for
    weights: np.ndarray | None = None  # float64, positive: survey weights. In a design, `counts` repeat them.
    cluster: np.ndarray | None = None  # int64 codes of rows that were sampled or treated together
    environment: np.ndarray | None = None  # int64 codes
    unit: np.ndarray | None = None  # int64 codes
    time: np.ndarray | None = None  # int64, in steps
    origin: np.ndarray | None = None  # the row's position in the user's data, if that is not its own
    worth: float = 1.0  # the share of an independent case that each case is worth
    named: Mapping[str, str] = field(default_factory=dict)  # each role's column, as in {"unit": "person"}
    environments: tuple[str, ...] = ()  # their labels, by code
    timeline: Timeline | None = None

    def take(self, rows: np.ndarray) -> Self:
        parts = {role: values[rows] for role in _PER_ROW if (values := getattr(self, role)) is not None}
        return replace(self, **parts)
