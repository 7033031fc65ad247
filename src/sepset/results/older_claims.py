"""The claims of a result in format 1 or 2, which saved only what they follow from. None is presumed."""

import math

from sepset.audit.claims import RECURRING_SHARE, Basis, Claim, open_kind
from sepset.results.graph_record import GraphRecord

_UNSHOWN_P = 0.05  # the data do not show a required arrow whose own test has a larger p-value


def older_claims(result: GraphRecord) -> tuple[Claim, ...]:
    graph, firm, line = result.graph, result._saved_firm, open_kind(result.graph.is_pag)
    kept = {frozenset(edge[:2]): edge for edge in (firm or graph).edges}
    required = result._required

    def recurs(a: str, b: str, lag: int) -> bool:
        return result._shares is None or result.frequency(a, b, lag).edge >= RECURRING_SHARE

    claims = []
    for a, b, drawn in graph.edges:
        (cause, effect, kind), pair = kept[frozenset((a, b))], result._pair(a, b, 0)
        # An experiment's arrow has that rule too, with a remark beside it.
        by_knowledge = result._reasons.get(pair, ("",))[0] == "knowledge" and pair not in result._remarks
        basis: Basis = "unchecked" if firm is None else "firm"
        if drawn == line:
            basis = "undecided"
        elif kind == line:
            cause, effect, basis = a, b, "tentative"
        elif (a, b) in required and result._evidence.test_of(*pair).log_p > math.log(_UNSHOWN_P):
            basis = "required"
        elif result.check is None or by_knowledge or (a, b) in required:
            basis = "known"
        claims.append(Claim(cause, effect, kind, basis, recurs(a, b, 0)))
    claims += [Claim(a, b, "->", "known", recurs(a, b, lag), lag) for a, b, lag in graph.lagged]
    return tuple(claims)
