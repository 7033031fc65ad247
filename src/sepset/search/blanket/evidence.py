"""The test that decided each column, kept in arrays so that a table may be very wide."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sepset.ci.requests import Sets


class Tested(NamedTuple):
    log_p: float  # NaN if nothing was testable
    rows: int
    given: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Evidence:
    """One variable's test against each column y, given set `which[y]` less y itself."""

    log_p: np.ndarray
    rows: np.ndarray
    which: np.ndarray
    sets: Sets  # may be shared with other variables' evidence
    later: dict[int, Tested] = field(default_factory=dict)  # these supersede the arrays

    @classmethod
    def blank(cls, variables: int) -> "Evidence":
        rows, which = np.zeros((2, variables), np.int32)
        return cls(np.full(variables, np.nan), rows, which, Sets.of([()]))

    def test_of(self, y: int) -> Tested:
        if y in self.later:
            return self.later[y]
        which = self.which.item(y)
        given = self.sets.at(which) if which else []
        if y in given:
            given.remove(y)
        return Tested(self.log_p.item(y), self.rows.item(y), tuple(given))

    def log_p_of(self, y: int) -> float:
        return self.later[y].log_p if y in self.later else self.log_p.item(y)


def joined(parts: list[Sets]) -> Sets:
    sizes = np.concatenate([[0], *(part.sizes() for part in parts)])
    return Sets(np.cumsum(sizes), np.concatenate([part.members for part in parts]))
