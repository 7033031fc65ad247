"""The test that decided each column, kept in arrays so that a table may be very wide."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sepset._saved import pack, unpack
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

    def test_of(self, y: int) -> Tested:
        if y in self.later:
            return self.later[y]
        which = self.which.item(y)
        given = tuple([v for v in self.sets.at(which) if v != y]) if which else ()
        return Tested(self.log_p.item(y), self.rows.item(y), given)

    def log_p_of(self, y: int) -> float:
        return self.later[y].log_p if y in self.later else float(self.log_p[y])

    def to_dict(self) -> dict[str, Any]:
        log_p, rows, which = self.log_p.copy(), self.rows.copy(), self.which.copy()
        for number, (y, tested) in enumerate(self.later.items(), len(self.sets.starts) - 1):
            log_p[y], rows[y], which[y] = tested.log_p, tested.rows, number
        used = np.union1d(which, [0])
        sets = joined([self.sets, Sets.of([tested.given for tested in self.later.values()])]).take(used)
        arrays = log_p, rows, np.searchsorted(used, which), *sets
        return {name: pack(values, dtype) for (name, dtype), values in zip(_PACKED.items(), arrays)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any], variables: int) -> "Evidence":
        log_p, rows, which, starts, members = (unpack(saved[name], dtype) for name, dtype in _PACKED.items())
        if not (
            len(log_p) == len(rows) == len(which) == variables
            and not (log_p > 0).any()
            and np.all((which >= 0) & (which < len(starts) - 1))
            and np.all((members >= 0) & (members < variables))
            and np.all(np.diff(starts, prepend=0) >= 0)
            and starts[-1] == len(members)
        ):
            raise ValueError("its evidence is not for its variables")
        return cls(log_p, rows, which, Sets(starts, members))


_PACKED = {"log_p": "<f8", "rows": "<i4", "set": "<i4", "set_starts": "<i4", "set_members": "<i4"}


def joined(parts: list[Sets]) -> Sets:
    sizes = np.concatenate([[0], *(part.sizes() for part in parts)])
    return Sets(np.cumsum(sizes), np.concatenate([part.members for part in parts]))
