"""What `markov_blanket` returns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, listed, printable
from sepset.results.finding import Finding
from sepset.results.membership import REMARKS, Membership
from sepset.search.blanket.evidence import Evidence

if TYPE_CHECKING:
    from sepset.view.picture import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Blanket(Finding):
    """A target's Markov blanket, with how it was found and the evidence for every column."""

    target: str
    members: tuple[str, ...]  # strongest first, as are the next two
    neighbors: tuple[str, ...] | None  # direct causes and effects; None for IAMB, which cannot tell
    spouses: tuple[str, ...] | None  # the other causes of its effects; None for IAMB
    shared_children: dict[str, tuple[str, ...]]  # per spouse: the neighbours that it and the target cause
    undecided: tuple[str, ...]  # columns, in or out, for which a question had too few rows
    variables: tuple[str, ...]  # every column searched, the target included, in the table's order
    alpha: float
    frequencies: dict[str, float] | None  # every member, and every other column that some resample chose
    _evidence: Evidence
    _remarks: dict[int, tuple[str, list[int]]]

    @cached_property
    def strengths(self) -> dict[str, float]:
        """Each member's -ln p in the test that `explain` shows: infinite for an oracle, NaN if untested."""
        return {name: abs(self._evidence.log_p_of(self._index[name])) for name in self.members}

    def explain(self, name: Any) -> Membership:
        """Why a column is in the blanket, or is not."""
        name = str(name)
        if name == self.target:
            raise InputError(f"{name!r} is the target. Name another column.")
        y = self._position(name)
        tested, role = self._evidence.test_of(y), self._role(name)
        given = tuple(sorted((self._variables[v] for v in tested.given), key=self._rank.__getitem__))
        separated = role is None and tested.log_p > math.log(self.alpha)
        remarks = []
        if y in self._remarks:
            why, witness = self._remarks[y]
            remarks.append(REMARKS[why].format(target=self.target, x=witness and self._variables[witness[0]]))
        if name in self.undecided:
            remarks.append("It is undecided: a question that could have moved it had too few rows.")
        elif role is None and not separated and not remarks:
            remarks.append("The search stopped before it could be admitted.")
        return Membership(
            target=self.target,
            name=name,
            role=role,
            separating_set=given if separated else None,
            given=given,
            p_value=None if math.isnan(tested.log_p) else math.exp(tested.log_p),
            rows=None if self.check is None else tested.rows,
            test=self._test_of(name),
            remarks=tuple(remarks),
            frequency=None if self.frequencies is None else self.frequencies.get(name, 0.0),
        )

    def _test_of(self, name: str) -> str:
        """In a wide table, the columns that were never scored have a test of their own."""
        scored = self.settings.get("scored_columns")
        return self.test if scored is None or name in scored else str(self.settings["selection_test"])

    def _role(self, name: str) -> str | None:
        if name not in self.members:
            return None
        return "member" if self.neighbors is None else "neighbor" if name in self.neighbors else "spouse"

    @cached_property
    def _rank(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.variables)}

    def draw(self) -> "Picture":
        """The target, its neighbours and its spouses, to show or to `save`."""
        from sepset.results.outputs import draw

        return draw(self)

    def __repr__(self) -> str:
        return f"<Blanket of {self.target!r} by {self.method}: {printable(listed(self.members)) or 'empty'}>"

    def __str__(self) -> str:
        size = f"{len(self.members):,} of {len(self.variables) - 1:,} other variables"
        lines = [f"Markov blanket of {self.target}: {size}.", "", *self._table()]
        if self.members:
            lines.append("")
        shares = self.frequencies or {}
        if near := [f"{name} {p:.2f}" for name, p in shares.items() if p >= 0.2 and name not in self.members]:
            lines.append(f"Not members, but chosen in many resamples: {listed(tuple(near))}.")
        if self.undecided:
            lines.append(f"Undecided for lack of rows: {listed(self.undecided)}.")
        return "\n".join(map(printable, [*lines, self.reason, f"Cost: {self.cost}."]))

    def _table(self) -> list[str]:
        columns = [["Member", *map(printable, self.members)]]
        if self.neighbors is not None:
            via = {
                name: f"spouse (through {listed(xs, 3) or 'an unknown child'})"
                for name, xs in self.shared_children.items()
            }
            columns.append(["Role", *(printable(via.get(name, "neighbour")) for name in self.members)])
        if self.check is not None:
            strengths = ("untested" if math.isnan(s) else f"{s:,.1f}" for s in self.strengths.values())
            columns.append([cell.rjust(16) for cell in ("Strength (-ln p)", *strengths)])
        if self.frequencies is not None:
            columns.append(["Frequency", *(f"{self.frequencies[name]:9.2f}" for name in self.members)])
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        return ["  ".join(row).rstrip() for row in zip(*padded)] if self.members else []
