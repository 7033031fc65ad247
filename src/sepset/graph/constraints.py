"""Knowledge by index, as the searches ask it."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.graph.knowledge import Knowledge


class Constraints:
    """`unused` columns are in the table but not in the search."""

    def __init__(self, knowledge: Knowledge, names: Sequence[str], unused: Collection[str] = ()) -> None:
        _refuse_unknown_names(knowledge, names, unused)
        index = {name: i for i, name in enumerate(names)}
        self._tier = np.full(len(names), np.nan)
        for number, members in enumerate(knowledge.tiers):
            self._tier[[index[name] for name in members if name in index]] = number
        self.required = sorted((index[a], index[b]) for a, b in knowledge.required)
        self._forbidden = {(index[a], index[b]) for a, b in knowledge.forbidden if a in index and b in index}
        self._forbidden.update((effect, cause) for cause, effect in self.required)

    @cached_property
    def allowed(self) -> np.ndarray:
        """`allows` for every pair. A blanket in a wide table cannot afford it."""
        allowed = ~(self._tier[:, None] > self._tier)
        np.fill_diagonal(allowed, False)
        allowed[tuple(np.array(list(self._forbidden), np.int64).reshape(-1, 2).T)] = False
        return allowed

    def allows(self, cause: int, effect: int) -> bool:
        return not self._tier[cause] > self._tier[effect] and (cause, effect) not in self._forbidden

    def keeps_apart(self, a: int, b: int) -> bool:
        return not self.allows(a, b) and not self.allows(b, a)

    def kept_apart(self) -> list[tuple[int, int]]:
        """The sorted pairs that are forbidden both ways."""
        return [(a, b) for a, b in np.argwhere(np.triu(~(self.allowed | self.allowed.T), 1)).tolist()]

    def open_pairs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which of these pairs the data decide: those neither required nor forbidden both ways."""
        size = len(self.allowed)
        required = [a * size + b for pair in self.required for a, b in (pair, pair[::-1])]
        return (self.allowed[x, y] | self.allowed[y, x]) & ~np.isin(x * size + y, required)

    def neighbors(self, variable: int) -> list[int]:
        """Those that a required arrow joins to the variable."""
        return [a if b == variable else b for a, b in self.required if variable in (a, b)]

    def spouses(self, variable: int, neighbors: Collection[int]) -> list[tuple[int, int]]:
        """(spouse, child) for each other required parent of a neighbour that can only be a child."""
        return [
            (spouse, child)
            for spouse, child in self.required
            if child in neighbors
            and spouse not in (variable, *neighbors)
            and not self.allows(child, variable)
        ]


def _refuse_unknown_names(knowledge: Knowledge, names: Sequence[str], unused: Collection[str]) -> None:
    groups = (*knowledge.tiers, *knowledge.forbidden, *knowledge.required)
    known = {*names, *unused}
    absent = [name for name in dict.fromkeys(n for group in groups for n in group) if name not in known]
    if len(absent) == 1:
        raise InputError(f"In the knowledge: {unknown('column', absent[0], names)}")
    if absent:
        raise InputError(
            f"The knowledge names columns that the table lacks: {quoted(absent, 30)}. "
            f"Use the table's names: {quoted(names, 12)}."
        )
    for a, b in knowledge.required:
        if left_out := [name for name in (a, b) if name in unused]:
            raise InputError(
                f"The knowledge requires {a!r} -> {b!r}, but {left_out[0]!r} is not in the search. "
                "Remove the arrow, or see `sepset check` for why the column is left out."
            )
