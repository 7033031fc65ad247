"""Constraints as a matrix, to which the roles of the rows can add arrows that they allow or require."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from sepset._memory import require_memory
from sepset.graph.constraints import Constraints

Arrow = tuple[int, int]


class Structure(Constraints):
    """Its `baseline` holds whatever the user knows, and is itself if the user knows nothing."""

    def __init__(self, allowed: np.ndarray, required: list[Arrow], baseline: "Structure | None") -> None:
        self.allowed, self.required, self.baseline = allowed, required, baseline or self
        self.exogenous, self.outcomes, self.idle = [], [], []
        self.helpers: list[int] = []

    @classmethod
    def of(cls, known: Constraints | None, size: int, lags: int = 0) -> "Structure":
        """The user's knowledge of so many columns, which come after their past copies.

        Only the present has causes. Knowledge holds at every lag, but for tiers and required arrows.
        """
        if isinstance(known, Structure):
            return known
        past = lags * size
        require_memory(3.0 * (past + size) ** 2, "Listing the possible arrows", "Choose fewer columns.")
        allowed = np.zeros((past + size, past + size), bool)
        allowed[:, past:] = ~np.eye(past + size, dtype=bool)[:, past:]
        free = cls(allowed, [], None)
        if known is None:
            return free
        allowed = allowed.copy()
        allowed[:, past:] = np.vstack([*[known.allowed_at_a_lag()] * lags, known.allowed])
        structure = cls(allowed, [(a + past, b + past) for a, b in known.required], free)
        structure.exogenous = [v + past for v in known.exogenous]
        structure.outcomes = [v + past for v in known.outcomes]
        return structure

    @classmethod
    def among(cls, constraints: Constraints, chosen: Sequence[int]) -> "Structure":
        """The constraints on some of the variables, which are numbered anew."""
        position = {v: i for i, v in enumerate(chosen)}
        allowed = np.array([[a != b and constraints.allows(a, b) for b in chosen] for a in chosen])
        required = [(position[a], position[b]) for a, b in constraints.required if {a, b} <= position.keys()]
        if not isinstance(constraints, Structure):
            return cls(allowed, required, cls.of(None, len(chosen)))
        baseline = None if constraints.baseline is constraints else cls.among(constraints.baseline, chosen)
        return cls(allowed, required, baseline)

    def allows(self, cause: int, effect: int) -> bool:
        return bool(self.allowed[cause, effect])

    def within(self, arrows: np.ndarray) -> "Structure":
        """Less the free arrows outside this mask. The baseline keeps those that the user forbids."""
        arrows = np.broadcast_to(arrows, self.allowed.shape).copy()
        for arrow in self.required:
            arrows[arrow] = True
        other = copy(self)
        other.allowed = self.allowed & arrows
        other.baseline = other if self.baseline is self else self.baseline.within(arrows | ~self.allowed)
        return other

    def with_helpers(self, count: int, children: Sequence[int], required: bool = True) -> "Structure":
        """With `count` more variables at the end, which nothing causes, as parents of `children`."""
        size, other = len(self.allowed), copy(self)
        added = range(size, size + count)
        other.helpers = [*self.helpers, *added]
        other.allowed = np.pad(self.allowed, (0, count))
        other.allowed[size:, children] = True
        if required:
            other.required = sorted([*self.required, *((h, child) for h in added for child in children)])
        if self.baseline is self:
            other.baseline = other
        else:
            other.baseline = self.baseline.with_helpers(count, children, required)
        return other
