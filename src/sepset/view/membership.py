"""What a blanket says about one column, in words."""

import math
from dataclasses import dataclass

from sepset._errors import InputError, format_p, listed, printable
from sepset.results.blanket_record import BlanketRecord

NEAR_MISS = 0.01  # the p-value under which a graph calls a pair at an outcome a weak link

# What the deciding test alone does not say about column y. Where there is an x, it is a neighbour.
REMARKS = {
    "collider": "Without {x} that set separates it from {target}, so both are causes of {x}.",
    "no-collider": "Adding {x} to that set leaves them independent, so it does not share that child.",
    "shielded": "It seemed to share the child {x}, but the neighbours together leave it independent.",
    "too-deep": "max_depth ruled out the test of whether it shares the child {x}.",
    "restored": "Columns outside the blanket had explained it away, but the blanket does not, so it is back.",
    "dependent": "The search had left it out, but it depends on {target} given the blanket, so it is back. "
    "Its link may not be direct.",
    "no-spouse": "The knowledge rules out its sharing the child {x}, but it depends on {target} given the "
    "blanket, so it is a neighbour.",
    "apart": "The knowledge says that it is no neighbour, but it depends on {target} given the blanket, so "
    "it stays. No shared child was found.",
    "flexible": "It seems to matter under the score's model, but not once curves, products and spread are "
    "allowed for.",
    "co-parent": "In the best graph, it and {target} are both causes of {x}.",
    "sparse": "The score left it out, and the counts are too sparse to test it given the whole blanket.",
    "reversed": "The data would turn its arrow the other way, but the knowledge rules that out.",
    "required": "The knowledge requires it.",
    "unsupported": "The data would leave it out, but the knowledge requires it.",
    "forbidden": "The data would make it a neighbour, but the knowledge rules that out.",
    "forbidden-collider": "The data would make it another cause of {x}, but the knowledge rules that out.",
    "not-neighbor": "The knowledge says that it is no neighbour, so it can only be a spouse.",
}
_ROLES = {"neighbor": ", as a neighbour (a direct cause or effect)", "spouse": ", as a spouse", "member": ""}


@dataclass(frozen=True)
class Membership:
    """`p_value`, `given` and `rows` describe the test that decided the column's place."""

    target: str
    name: str
    role: str | None  # "neighbor", "spouse", "member" where the method cannot tell which, or None if out
    separating_set: tuple[str, ...] | None  # None for a member, and where no test separated the two
    given: tuple[str, ...]
    p_value: float | None  # None if nothing was testable
    rows: int | None  # None for an oracle
    test: str
    remarks: tuple[str, ...]
    frequency: float | None
    weak: bool = False  # it is out, but only just: its test still finds some dependence

    def __str__(self) -> str:
        place = f"in the blanket of {self.target}"
        lines = [
            f"{self.name} is {place}{_ROLES[self.role]}." if self.role else f"{self.name} is not {place}."
        ]
        if self.rows is None:
            figures = "d-separated" if self.p_value else "d-connected"
        elif self.p_value is None:
            figures = f"untestable with {self.rows:,} rows"
        else:
            figures = f"{format_p(self.p_value)} ({self.test}, {self.rows:,} rows)"
        verb = "Tested" if self.separating_set is None or self.weak else "Separated"
        lines += [f"{verb} given {listed(self.given) or 'nothing'}: {figures}.", *self.remarks]
        if self.frequency is not None:
            lines.append(f"In the blanket in {self.frequency:.0%} of resamples.")
        return "\n  ".join(map(printable, lines))


def membership(blanket: BlanketRecord, name: str) -> Membership:
    """Why a column is in the blanket, or is not."""
    if name == blanket.target:
        raise InputError(f"{name!r} is the target. Name another column.")
    y = blanket._position(name)
    tested, role = blanket._evidence.test_of(y), blanket._role(name)
    given = tuple(sorted((blanket._variables[v] for v in tested.given), key=blanket._rank.__getitem__))
    separated = role is None and tested.log_p > math.log(blanket.alpha)
    remarks = []
    if y in blanket._remarks:
        why, witness = blanket._remarks[y]
        remarks.append(
            REMARKS[why].format(target=blanket.target, x=witness and blanket._variables[witness[0]])
        )
    weak = separated and blanket.check is not None and tested.log_p < math.log(NEAR_MISS)
    if weak:
        remarks.append(
            f"It is a near miss, and may be a weak link: it adds a little to what the others say about "
            f"{blanket.target}, but not enough to earn a place among so many columns."
        )
    if name in blanket.undecided:
        remarks.append("It is undecided: a question that could have moved it had too few rows.")
    elif role is None and not separated and not remarks:
        remarks.append("The search stopped before it could be admitted.")
    return Membership(
        target=blanket.target,
        name=name,
        role=role,
        separating_set=given if separated else None,
        given=given,
        p_value=None if math.isnan(tested.log_p) else math.exp(tested.log_p),
        rows=None if blanket.check is None else tested.rows,
        test=blanket._test_of(name),
        remarks=tuple(remarks),
        frequency=None if blanket.frequencies is None else blanket.frequencies.get(name, 0.0),
        weak=weak,
    )
