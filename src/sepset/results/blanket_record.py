"""The record of a search for a Markov blanket."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sepset.results.record import RunRecord
from sepset.search.blanket.evidence import Evidence


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BlanketRecord(RunRecord):
    target: str
    members: tuple[str, ...]
    neighbors: tuple[str, ...] | None
    spouses: tuple[str, ...] | None
    shared_children: dict[str, tuple[str, ...]]
    undecided: tuple[str, ...]
    variables: tuple[str, ...]
    alpha: float
    frequencies: dict[str, float] | None
    _evidence: Evidence
    _remarks: Mapping[int, tuple[str, Sequence[int]]]  # why a column is in or out, and the witnesses

    @cached_property
    def strengths(self) -> dict[str, float]:
        """Each member's -ln p in the test that `explain` shows: infinite for an oracle, NaN if untested."""
        return {name: abs(self._evidence.log_p_of(self._index[name])) for name in self.members}

    def _role(self, name: str) -> str | None:
        if name not in self.members:
            return None
        if self.neighbors is None:
            return "member"
        return "neighbor" if name in self.neighbors else "spouse"

    def _test_of(self, name: str) -> str:
        """A column has a test of its own if the flexible one put it out, or if it was never scored."""
        if self._remarks.get(self._index[name], ("",))[0] == "flexible":
            return "flexible"
        scored = self.settings.get("scored_columns")
        if isinstance(scored, list) and name not in scored:
            return str(self.settings["selection_test"])
        return self.test

    @cached_property
    def _rank(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.variables)}
