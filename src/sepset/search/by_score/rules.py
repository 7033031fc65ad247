"""Which arrows a search by score may draw, and which it must: by the knowledge, and by the table itself."""

from typing import NamedTuple

import numpy as np

from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.graph import find_cycle
from sepset.search.by_score.refit import FORBIDDEN, FREE, REQUIRED
from sepset.search.oriented import IndexPair
from sepset.stats.overlap import rows_together


class Rules(NamedTuple):
    matrix: np.ndarray  # as `Search.rules`
    derived: list[IndexPair]  # a column, and a category that it determines, and so is the one parent of
    blind: set[IndexPair]  # sorted pairs of which the rows can show nothing


def rules_for(table: Table, constraints: Constraints | None) -> Rules:
    size, index = len(table.names), table.index
    determined = [(index[a], index[b]) for a, b in table.determined if a in index and b in index]
    blind = rows_together(table)[1] if table.gaps.any() else np.zeros((0, 0), bool)
    if constraints is None and not determined and not blind.any():
        return Rules(np.empty((0, 0), np.int8), [], set())
    allowed = ~np.eye(size, dtype=bool) if constraints is None else constraints.allowed
    matrix = np.where(allowed.T, np.int8(FREE), np.int8(FORBIDDEN)).copy(order="C")
    matrix[np.nonzero(blind)] = FORBIDDEN
    required, derived = list(constraints.required if constraints else ()), []
    for cause, effect in required:
        matrix[effect, cause] = REQUIRED
    for fine, coarse in determined:  # the knowledge has the last word
        arrows = [(str(a), str(b)) for a, b in (*required, (fine, coarse))]
        if (
            matrix[coarse, fine]
            and all(b != coarse or a == fine for a, b in required)
            and not find_cycle(arrows)
        ):
            matrix[coarse], matrix[fine, coarse] = FORBIDDEN, FORBIDDEN
            matrix[coarse, fine] = REQUIRED
            required.append((fine, coarse))
            derived.append((fine, coarse))
    return Rules(matrix, derived, {(a, b) for a, b in np.argwhere(np.triu(blind)).tolist()})
