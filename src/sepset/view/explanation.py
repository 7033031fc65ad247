"""What a result says about one pair, in words."""

import math
from dataclasses import dataclass

from sepset._errors import format_p, listed, printable
from sepset.audit.claims import FIRM_SHARE, Claim
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import MIRRORED, EdgeFrequency, at_lag
from sepset.view.commands import flag, names_word, shell_line
from sepset.view.reasons import arrow_reason, pag_meaning, weak_reason

_REJECTED = 0.05  # a score has no alpha, and a pair with a p-value under this is not called separated


@dataclass(frozen=True)
class Explanation:
    """What a result says about one pair. `edge` is as in `result.graph`, and the text follows `claimed`.

    `p_value`, `given` and `rows` are of an absent edge's separating test, or an edge's weakest.
    """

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
    basis: str | None = None  # of an edge
    claimed: str | None = None  # as `edge`, in the claimed graph
    route: tuple[str, ...] = ()  # without an edge: the variables through which a and b are still linked

    def __str__(self) -> str:
        a, b = at_lag(self.a, self.lag), self.b
        lines = [f"{a} {self.claimed or self.edge} {b}" if self.edge else f"{a} and {b} are not joined."]
        if self.route:
            lines.append(f"They are linked indirectly, through {', then '.join(self.route)}.")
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
    tested, edge, claim = (
        result._evidence.test_of(x, y),
        result._marks.get((x, y)),
        result._claim_of.get((x, y)),
    )
    given = tuple(map(result._label, sorted(tested.given, key=result._rank.__getitem__)))
    p_value = None if math.isnan(tested.log_p) else math.exp(tested.log_p)
    rows = None if math.isnan(tested.rows) or result.check is None else int(tested.rows)
    untestable, overruled = p_value is None and rows is not None, not lag and (a, b) in result._overruled
    separating_set = None if edge or untestable or overruled else given
    rejected = not edge and p_value is not None and p_value < _REJECTED
    weak = result._weak.get((x, y)) if rejected else None
    dependent = weak is not None or (rejected and separating_set is not None and result.alpha is None)

    remarks = _edge_remarks(result, claim, p_value) if claim else []
    if overruled:
        remarks.append("You ruled this link out; the data would draw it.")
    elif weak is not None:
        remarks.append(f"This is a weak link. {weak_reason(result, weak)}")
    elif dependent:
        remarks.append("Any dependence left is too weak to pay for an edge in the score.")
    elif not edge and (x, y) in result._screened:
        remarks.append("The large-set screen removed the pair.")
    if tested.step == "flexible":
        remarks.append("The flexible test, which allows for curves, products and spread, decided this pair.")
    if not edge and (own := result._remarks.get((x, y)) or result._remarks.get((y, x))):
        remarks.append(own)
    remarks += [f"{refusal}." for refusal in result.refused if {*refusal[:2]} == {a, b} and not lag]

    # The refits had to draw a required arrow, so their shares say nothing of it.
    imposed = not lag and not result._required.isdisjoint([(a, b), (b, a)])
    return Explanation(
        a,
        b,
        edge,
        separating_set,
        given,
        p_value,
        rows,
        test={"screen": result.screen, "flexible": "flexible"}.get(tested.step) or result.test,
        remarks=tuple(remarks),
        frequency=None if result._shares is None or imposed else result.frequency(a, b, lag),
        lag=lag,
        dependent=dependent,
        pag=result.graph.is_pag,
        basis=claim.basis if claim else None,
        claimed=_read_from(a, claim) if claim else None,
    )


def _read_from(a: str, claim: Claim) -> str:
    return claim.kind if claim.cause == a else MIRRORED.get(claim.kind, claim.kind)


def _edge_remarks(result: GraphRecord, claim: Claim, p_value: float | None) -> list[str]:
    cause, effect = claim[:2]
    if claim.basis == "required":
        if p_value is not None and p_value < _REJECTED:
            return ["You required this arrow; the data alone would not draw the link."]
        return ["You required this arrow; the data show no such link."]
    if not claim.lag and (cause, effect) in result._required:
        remarks = ["The knowledge requires this arrow, and the data show the link."]
    else:
        remarks = ["The edge stays only because nothing could test it."] if p_value is None else []
        if result.graph.is_pag:
            remarks.append(pag_meaning(cause, effect, claim.kind, claim.basis in ("known", "firm")))
        remarks += _direction_remarks(result, claim)
    if not claim.lag and (effect, cause) in result._resisted:
        remarks.append(f"The data alone would put {effect} first, which the knowledge rules out.")
    if not claim.recurs:
        remarks.append("The link itself is unsteady: under half of the refits found it.")
    return remarks


def _direction_remarks(result: GraphRecord, claim: Claim) -> list[str]:
    cause, effect = claim[:2]
    x, y = result._pair(cause, effect, claim.lag)
    lean = result._marks[x, y]
    own = result._remarks.get((x, y)) or result._remarks.get((y, x))
    if claim.lag:
        return [own or f"It acts {result._step.later(claim.lag)}, and causes come before their effects."]
    if claim.basis == "presumed":
        confirm, deny = (_flag(name, cause, effect) for name in ("require", "forbid"))
        leaning = {"->": "lean the same way", "o->": "lean the same way"}
        leaning |= {"<-": "lean the other way", "<-o": "lean the other way"}
        return [
            "The direction is presumed: it rests on the columns' names, not on the data, which "
            f"{leaning.get(lean, 'leave it open')}. Confirm it with {confirm}, or deny it with {deny}."
        ]

    remarks = [own] if own else []
    if not own and (x, y) in result._reasons:
        rule, witness = result._reasons[x, y]
        reason = arrow_reason(cause, effect, rule, [*map(result._label, witness)])
        opening = "It points this way" if claim.kind == lean else f"The data put {cause} first"
        remarks.append(f"{opening} because {reason}.")
    if claim.basis == "undecided" and not own and not result.graph.is_pag:
        remarks.append("The direction is undecided: no collider, rule or knowledge settles it.")
    elif claim.basis == "tentative":
        remarks.append(
            f"This is tentative: under {FIRM_SHARE:.0%} of the refits agree, so do not rely on it."
        )
    elif claim.basis == "disputed":
        ways = f"{_flag('require', cause, effect)} or {_flag('require', effect, cause)}"
        remarks.append(f"This is disputed: the columns' names put {effect} first. Settle it with {ways}.")
    return remarks


def _flag(name: str, cause: str, effect: str) -> str:
    return shell_line(flag(name, names_word([cause, effect])))
