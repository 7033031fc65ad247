"""How much less the cases say of a pair of columns where both are alike within clusters of rows."""

import numpy as np

from sepset._kernel import leaf
from sepset.data.table import Table


def clustering_of(table: Table) -> np.ndarray:
    """The table's `clustering` as a kernel takes it: empty where there are no clusters."""
    return np.empty(0) if table.clustering is None else np.array(table.clustering, np.float64)


@leaf
def design_effect(clustering: np.ndarray, x: int, y: int) -> float:
    return 1 + clustering[x] * clustering[y] if len(clustering) else 1.0
