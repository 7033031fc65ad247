"""What the user knows before the search: tiers, forbidden arrows and required arrows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.graph.graph import Pair, find_cycle, name_pair


@dataclass(frozen=True, init=False)
class Knowledge:
    """Background knowledge, by name. Contradictions are refused here.

    No arrow may point from a later tier to an earlier one; a variable in no tier is free.
    Forbidding (a, b) leaves b -> a possible, and forbidding both ways removes the edge.
    """

    tiers: tuple[tuple[str, ...], ...]
    forbidden: tuple[Pair, ...]
    required: tuple[Pair, ...]

    def __init__(
        self,
        tiers: Iterable[Iterable[Any]] | None = None,
        forbidden: Iterable[Iterable[Any]] | None = None,
        required: Iterable[Iterable[Any]] | None = None,
    ) -> None:
        object.__setattr__(self, "tiers", tuple(_tier(tier) for tier in tiers or ()))
        object.__setattr__(self, "forbidden", tuple(dict.fromkeys(map(name_pair, forbidden or ()))))
        object.__setattr__(self, "required", tuple(dict.fromkeys(map(name_pair, required or ()))))
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"The knowledge puts {name!r} in two tiers. Keep it in one.")
        if both := sorted(set(self.required) & set(self.forbidden)):
            a, b = both[0]
            raise InputError(f"The knowledge both requires and forbids {a!r} -> {b!r}. Remove one of them.")
        if cycle := find_cycle(self.required):
            path = " -> ".join(map(repr, cycle))
            raise InputError(f"The required arrows form a cycle: {path}. Remove one of them.")
        for a, b in self.required:
            if a in tier_of and b in tier_of and tier_of[a] > tier_of[b]:
                raise InputError(
                    f"The knowledge requires {a!r} -> {b!r}, but puts {a!r} in a later tier. "
                    "Remove the arrow or change the tiers."
                )

    def __bool__(self) -> bool:
        return bool(any(self.tiers) or self.forbidden or self.required)


def _tier(names: Any) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"Each tier is a list of names, as in tiers=[['a'], ['b', 'c']], not {names!r}.")
    return tuple(map(str, names))


@dataclass(frozen=True, eq=False)
class Constraints:
    """Knowledge by index."""

    allowed: np.ndarray  # allowed[a, b]: a -> b may be in the graph
    required: list[tuple[int, int]]

    @classmethod
    def of(cls, knowledge: Knowledge, names: Sequence[str], unused: Collection[str] = ()) -> "Constraints":
        """Index the knowledge. `unused` columns are in the table but not in the search."""
        refuse_unknown_names(knowledge, names, unused)
        index = {name: i for i, name in enumerate(names)}
        tier = np.full(len(names), np.nan)
        for number, members in enumerate(knowledge.tiers):
            tier[[index[name] for name in members if name in index]] = number
        allowed = ~(tier[:, None] > tier)
        np.fill_diagonal(allowed, False)
        for a, b in knowledge.forbidden:
            if a in index and b in index:
                allowed[index[a], index[b]] = False
        required = sorted((index[a], index[b]) for a, b in knowledge.required)
        for cause, effect in required:
            allowed[effect, cause] = False
        return cls(allowed, required)

    def open_pairs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which of these pairs the data decide: those neither required nor forbidden both ways."""
        size = len(self.allowed)
        required = [a * size + b for pair in self.required for a, b in (pair, pair[::-1])]
        return (self.allowed[x, y] | self.allowed[y, x]) & ~np.isin(x * size + y, required)

    def kept_apart(self) -> list[tuple[int, int]]:
        """The sorted pairs that are forbidden both ways."""
        return [(a, b) for a, b in np.argwhere(np.triu(~(self.allowed | self.allowed.T), 1)).tolist()]


def refuse_unknown_names(knowledge: Knowledge, names: Sequence[str], unused: Collection[str]) -> None:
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
