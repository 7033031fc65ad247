"""What the searches over experiments and series share: arrows that the rows' roles allow or require."""

from collections.abc import Sequence

import numpy as np

from sepset._errors import InputError
from sepset.design.background import MOST_HELPERS
from sepset.graph.constraints import Constraints
from sepset.search.plan import IndexPair, Plan


class Structure(Constraints):
    """Constraints given as a matrix. Its `baseline` holds whatever the user knows, and may be itself."""

    def __init__(self, allowed: np.ndarray, required: list[IndexPair], baseline: "Structure | None") -> None:
        self.allowed, self.required, self.baseline = allowed, required, baseline or self
        self.idle: list[str] = []

    @classmethod
    def of(cls, known: Constraints | None, size: int, lags: int = 0) -> "Structure":
        """The user's knowledge of so many columns, which come after their past copies.

        Only the present has causes. Knowledge holds at every lag, but for tiers and required arrows.
        """
        past = lags * size
        allowed = np.zeros((past + size, past + size), bool)
        allowed[:, past:] = ~np.eye(past + size, dtype=bool)[:, past:]
        free = cls(allowed, [], None)
        if known is None:
            return free
        allowed = allowed.copy()
        allowed[:, past:] = np.vstack([*[known.allowed_at_a_lag()] * lags, known.allowed])
        structure = cls(allowed, [(a + past, b + past) for a, b in known.required], free)
        structure.idle = known.idle
        return structure

    def allows(self, cause: int, effect: int) -> bool:
        return bool(self.allowed[cause, effect])

    def within(self, arrows: np.ndarray) -> "Structure":
        """Less the free arrows outside this mask. The baseline keeps those that the user forbids."""
        arrows = np.broadcast_to(arrows, self.allowed.shape).copy()
        for arrow in self.required:
            arrows[arrow] = True
        baseline = None if self.baseline is self else self.baseline.within(arrows | ~self.allowed)
        return self._like(self.allowed & arrows, self.required, baseline)

    def with_helpers(self, count: int, children: Sequence[int], required: bool = True) -> "Structure":
        """With `count` more variables at the end, which nothing causes, as parents of `children`."""
        size = len(self.allowed)
        allowed = np.pad(self.allowed, (0, count))
        allowed[size:, children] = True
        arrows = [(helper, child) for helper in range(size, size + count) for child in children if required]
        baseline = None if self.baseline is self else self.baseline.with_helpers(count, children, required)
        return self._like(allowed, sorted([*self.required, *arrows]), baseline)

    def _like(
        self, allowed: np.ndarray, required: list[IndexPair], baseline: "Structure | None"
    ) -> "Structure":
        other = Structure(allowed, required, baseline)
        other.idle = self.idle
        return other


def helper_warnings(plan: Plan, count: int, what: str) -> list[str]:
    """`count` helpers stand for `what` in the categories. Refuses a score that cannot read them."""
    if count and plan.named_test and plan.test._reads == "category":
        raise InputError(f"The test {plan.test.name!r} cannot remove {what}. Use the test 'auto' or 'block'.")
    if count < MOST_HELPERS:
        return []
    return [f"The categories have too many levels to be wholly freed of {what}, so some edges may be false."]
