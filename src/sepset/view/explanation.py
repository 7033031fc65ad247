"""What a result says about one pair, in words."""

import math
from dataclasses import dataclass

from sepset._errors import format_p, listed, printable
from sepset.audit.claims import FIRM_SHARE
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import MIRRORED, EdgeFrequency, at_lag
from sepset.view.reasons import arrow_reason, pag_meaning

_REJECTED = 0.05  # a score has no alpha, and a pair with a p-value under this is not called separated


@dataclass(frozen=True)
class Explanation:
    """`p_value`, `given` and `rows` are of an absent edge's separating test, or an edge's weakest."""

    a: str
    b: str
    edge: str | None  # its kind as read from a to b, such as "->", "<-" or "--"; None if they are not joined
    separating_set: tuple[str, ...] | None  # None if joined, untestable, or kept apart by knowledge alone
    given: tuple[str, ...]
    p_value: float | None  # None if the pair was untestable
    rows: int | None
    test: str
    remarks: tuple[str, ...]
    frequency: EdgeFrequency | None
    lag: int = 0  # how many steps before b the value of a is taken
    dependent: bool = False  # there is no edge, though this test finds a dependence
    pag: bool = False

    def __str__(self) -> str:
        a, b = at_lag(self.a, self.lag), self.b
        lines = [f"{a} {self.edge} {b}" if self.edge else f"{a} and {b} are not joined."]
        given = listed(self.given) or "nothing"
        if self.test == "oracle":
            figures = "d-separated" if self.p_value else "d-connected"
        elif self.p_value is not None:
            figures = f"{format_p(self.p_value)} ({self.test}, {self.rows:,} rows)"
        else:
            figures = "p-value not saved" if self.rows is None else f"untestable with {self.rows:,} rows"
        verb = "Tested" if self.dependent else "Weakest test" if self.separating_set is None else "Separated"
        lines.append(f"{verb} given {given}: {figures}.")
        lines += self.remarks
        if share := self.frequency:
            ways = f"{a} -> {b}", f"{b} -> {a}", "undecided"
            if self.pag:
                ways = f"an arrowhead at {b} alone", f"at {a} alone", "at both or neither"
            each = ", ".join(f"{way} in {part:.0%}" for way, part in zip(ways, share[1:]))
            lines.append(f"Joined in {share.edge:.0%} of resamples{'' if self.lag else f': {each}'}.")
        return "\n  ".join(map(printable, lines))


def explain(result: GraphRecord, a: str, b: str, lag: int = 0) -> Explanation:
    """Why a, taken `lag` steps earlier, and b are joined or not, and why an edge points as it does."""
    x, y = result._pair(a, b, lag)
    tested, edge = result._evidence.test_of(x, y), result._marks.get((x, y))
    given = tuple(map(result._label, sorted(tested.given, key=result._rank.__getitem__)))
    p_value = None if math.isnan(tested.log_p) else math.exp(tested.log_p)
    rows = None if math.isnan(tested.rows) or result.check is None else int(tested.rows)
    test = result.screen if tested.step == "screen" and result.screen else result.test
    untestable, overruled = p_value is None and rows is not None, not lag and (a, b) in result._overruled
    separating_set = None if edge or untestable or overruled else given
    weak = not edge and p_value is not None and p_value < _REJECTED and (x, y) in result._weak
    dependent = weak or (
        separating_set is not None and result.alpha is None and p_value is not None and p_value < _REJECTED
    )
    remarks = _edge_remarks(result, x, y, edge, p_value) if edge else []
    if overruled:
        remarks.append("The data would join them, but the knowledge rules that out.")
    elif weak:
        remarks.append("This is a weak link: the two are dependent, but too weakly to earn an edge.")
    elif dependent:
        remarks.append("Any dependence left is too weak to pay for an edge in the score.")
    elif not edge and (x, y) in result._screened:
        remarks.append("The large-set screen removed the pair.")
    if not edge and (own := result._remarks.get((x, y)) or result._remarks.get((y, x))):
        remarks.append(own)
    remarks += [f"{refusal}." for refusal in result.refused if {*refusal[:2]} == {a, b} and not lag]
    frequency = None if result._shares is None else result.frequency(a, b, lag)
    fields = separating_set, given, p_value, rows, test, tuple(remarks), frequency
    return Explanation(a, b, edge, *fields, lag, dependent, result.graph.is_pag)


def _edge_remarks(result: GraphRecord, x: int, y: int, edge: str, p_value: float | None) -> list[str]:
    kind = next((kind for kind, mirrored in MIRRORED.items() if mirrored == edge), edge)
    arrow = x, y = (x, y) if kind == edge else (y, x)
    cause, effect = result._label(x), result._label(y)
    if (cause, effect) in result._knowledge_by_name.required:
        return ["The knowledge requires this arrow."]
    remarks = ["The edge stays only because nothing could test it."] if p_value is None else []
    standing = result._claim_of[x, y].basis
    if result.graph.is_pag:
        remarks.append(pag_meaning(cause, effect, kind, standing in ("known", "firm")))
    if own := result._remarks.get(arrow) or result._remarks.get((y, x)):
        remarks.append(own)
    elif result._lags[x]:
        remarks.append("It points this way because causes come before their effects.")
    elif kind == "--":
        remarks.append("The direction is undecided: no collider, rule or knowledge settles it.")
    elif arrow in result._reasons:
        rule, witness = result._reasons[arrow]
        reason = arrow_reason(cause, effect, rule, [*map(result._label, witness)])
        remarks.append(f"It points this way because {reason}.")
    if not result._lags[x] and standing == "tentative":
        remarks.append(
            f"This is {standing}: under {FIRM_SHARE:.0%} of the refits agree, so do not rely on it."
        )
    return remarks
