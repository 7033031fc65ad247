"""Knowledge by index, as the searches ask it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.graph.knowledge import Knowledge, is_wildcard, matching

_EXOGENOUS, _OUTCOME = -1, 1  # roles order the columns as tiers do, with all others at 0


class Constraints:
    """`unused` columns are in the table but not in the search.

    `idle` has a warning for each part of the knowledge that constrains nothing.
    """

    def __init__(self, knowledge: Knowledge, names: Sequence[str], unused: Collection[str] = ()) -> None:
        columns = {*names, *unused}
        _refuse_unknown_names(knowledge, names, columns)
        known = knowledge._resolved(names, unused)
        index = {name: i for i, name in enumerate(names)}

        @cache
        def matches(name: str) -> frozenset[int]:
            found = matching(name, names) if is_wildcard(name, columns) else index.keys() & {name}
            return frozenset(map(index.__getitem__, found))

        def positions(group: Iterable[str]) -> list[int]:
            return sorted(index[name] for name in group if name in index)

        self._tier = np.full(len(names), np.nan)
        for number, members in enumerate(known.tiers):
            self._tier[positions(members)] = number
        self.exogenous, self.outcomes = positions(known.exogenous), positions(known.outcomes)
        self._role = np.zeros(len(names), np.int8)
        self._role[self.exogenous], self._role[self.outcomes] = _EXOGENOUS, _OUTCOME
        self._forbidden: set[tuple[int, int]] = set()
        self._blocks = []  # causes and effects of a wildcard, whose pairs may be too many to list
        for a, b in known.forbidden:
            if a in index and b in index:
                self._forbidden.add((index[a], index[b]))
            elif matches(a) and matches(b):
                self._blocks.append((matches(a), matches(b)))
        self._against_required: set[tuple[int, int]] = set()
        self.required = sorted(self._required(a, b, index) for a, b in known.required)
        self._against_required.update((effect, cause) for cause, effect in self.required)
        self.idle = list(self._idle(knowledge))

    def _required(self, a: str, b: str, index: dict[str, int]) -> tuple[int, int]:
        if left_out := [name for name in (a, b) if name not in index]:
            raise InputError(
                f"The knowledge requires {a!r} -> {b!r}, but {left_out[0]!r} is not in the search. "
                "Remove the arrow, or see `sepset check` for why the column is left out."
            )
        if not self.allows(index[a], index[b]):
            raise InputError(f"The knowledge both requires and forbids {a!r} -> {b!r}. Remove one of them.")
        return index[a], index[b]

    def _idle(self, knowledge: Knowledge) -> Iterator[Notice]:
        tiered = np.flatnonzero(~np.isnan(self._tier)).tolist()
        # Tetrad's `1* a b` is a lone tier that is there for the arrows that it forbids.
        marked = len(tiered) > 1 and all(self.keeps_apart(a, b) for a, b in pairwise(tiered))
        if any(knowledge.tiers) and len(np.unique(self._tier[tiered])) < 2 and not marked:
            yield Notice(
                "idle-tiers",
                "The tiers constrain nothing: it takes two that hold searched columns, since a column in no "
                "tier is free.",
                'Add the tier "*" (--tier "*") for all other columns, before or after yours.',
            )
        for role, given, found in (
            ("exogenous columns", knowledge.exogenous, self.exogenous),
            ("outcomes", knowledge.outcomes, self.outcomes),
        ):
            if given and len(found) in (0, len(self._role)):
                reason = "every column is one" if found else "none of them is searched"
                finding = f"The {role} {quoted(given, 5)} constrain nothing: {reason}."
                yield Notice("idle-roles", finding, "Name fewer." if found else "", given)
        if knowledge.forbidden and not (self._forbidden or self._blocks):
            finding = "The forbidden arrows constrain nothing: each has an end that is not searched."
            yield Notice("idle-forbidden", finding)

    @cached_property
    def allowed(self) -> np.ndarray:
        """`allows` for every pair. A blanket in a wide table cannot afford it."""
        allowed = self.allowed_at_a_lag()
        allowed[self._tier[:, None] > self._tier] = False
        np.fill_diagonal(allowed, False)
        allowed[_cells(self._against_required)] = False
        return allowed

    def allowed_at_a_lag(self) -> np.ndarray:
        """Whether a column's past may cause another, or itself. Only roles and forbidden arrows bar that."""
        allowed = self._role[:, None] <= self._role
        for causes, effects in self._blocks:
            allowed[np.ix_(list(causes), list(effects))] = False
        np.fill_diagonal(allowed, True)
        allowed[_cells(self._forbidden)] = False
        return allowed

    def precedes(self, a: int, b: int) -> bool:
        """Whether tiers or roles put a strictly before b. A forbidden arrow does not."""
        return bool(self._tier[a] < self._tier[b] or self._role[a] < self._role[b])

    def allows(self, cause: int, effect: int) -> bool:
        return not (
            self.precedes(effect, cause)
            or (cause, effect) in self._forbidden
            or (cause, effect) in self._against_required
            or any(cause in causes and effect in effects for causes, effects in self._blocks)
        )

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


def _cells(pairs: Collection[tuple[int, int]]) -> tuple[np.ndarray, ...]:
    return tuple(np.array(list(pairs), np.int64).reshape(-1, 2).T)


def _refuse_unknown_names(knowledge: Knowledge, names: Sequence[str], columns: Collection[str]) -> None:
    absent = [
        name
        for name in knowledge._names()
        if name not in columns and not (is_wildcard(name, columns) and matching(name, columns))
    ]
    if len(absent) == 1:
        raise InputError(f"In the knowledge: {unknown('column', absent[0], names)}")
    if absent:
        raise InputError(
            f"The knowledge names columns that the table lacks: {quoted(absent, 30)}. "
            f"Use the table's names: {quoted(names, 12)}."
        )
