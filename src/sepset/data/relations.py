"""Exact and near-exact linear relations among number columns."""

from collections.abc import Sequence

import numpy as np

from sepset.data.table import Table


def relation_warnings(
    table: Table, among: Sequence[int] | np.ndarray | None = None, correlation: np.ndarray | None = None
) -> list[str]:
    return []
