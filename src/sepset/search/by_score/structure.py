"""What the searches over experiments and series share: arrows that the rows' roles allow or require."""

from collections.abc import Sequence

import numpy as np

from sepset._errors import InputError
from sepset.ci.cost import Ledger
from sepset.data.rows.background import MOST_HELPERS
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score
from sepset.score.protocol import Score
from sepset.search.by_score.refine import best_dag, findings_of
from sepset.search.plan import Findings, IndexPair, Plan


class Structure(Constraints):
    """Constraints given as a matrix."""

    def __init__(self, allowed: np.ndarray, required: list[IndexPair], idle: list[str]) -> None:
        self.allowed, self.required, self.idle = allowed, required, idle

    @classmethod
    def of(cls, known: Constraints | None, size: int) -> "Structure":
        """A copy of the user's, on so many columns."""
        if known is None:
            return cls(~np.eye(size, dtype=bool), [], [])
        return cls(known.allowed.copy(), known.required, known.idle)

    def allows(self, cause: int, effect: int) -> bool:
        return bool(self.allowed[cause, effect])

    def with_helpers(self, count: int, children: Sequence[int], required: bool = True) -> "Structure":
        """With `count` more variables at the end, which nothing causes, as parents of `children`."""
        size = len(self.allowed)
        allowed = np.pad(self.allowed, (0, count))
        allowed[size:, children] = True
        arrows = [(helper, child) for helper in range(size, size + count) for child in children if required]
        return Structure(allowed, sorted([*self.required, *arrows]), self.idle)


def best_parents(plan: Plan, table: Table, pool: Pool, ledger: Ledger) -> tuple[Parents, Score]:
    """`refine`, with the plan's own test as the score."""
    score = bind_score(plan.test, table, plan.seed, pool.local, plan.min_effect)
    return best_dag(plan, score, pool, ledger).parents, score


def findings_for(plan: Plan, parents: Parents, score: Score, pool: Pool, ledger: Ledger) -> Findings:
    findings = findings_of(plan, parents, score.tester, pool, ledger)
    findings.score = score
    if score.tester.table.gaps.any():
        findings.notes.append("Missing cells are taken to be missing at random.")
    return findings


def helper_warnings(plan: Plan, count: int, what: str) -> list[str]:
    """`count` helpers stand for `what` in the categories. Refuses a score that cannot read them."""
    if count and plan.named_test and plan.test._reads == "category":
        raise InputError(f"The test {plan.test.name!r} cannot remove {what}. Use the test 'auto' or 'block'.")
    if count < MOST_HELPERS:
        return []
    return [f"The categories have too many levels to be wholly freed of {what}, so some edges may be false."]
