"""What both searches for hidden causes share: the marks that knowledge gives, and each mark's reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from sepset.graph.constraints import Constraints
from sepset.graph.graph import ARROWHEAD, TAIL
from sepset.graph.pag import Known, edges_of
from sepset.graph.pag_rules import Rules
from sepset.search.plan import Findings, IndexPair, Oriented, Plan

# Why the mark at b is a tail or an arrowhead, on its edge to a; c and d are the witnesses.
_REASONS = {
    "knowledge": "the knowledge leaves no other choice",
    "collider": "{a} and {c} are not joined, and {b} is not among the variables that separate them "
    "(a collider)",
    "rule 1": "{c} points into {b} and is not joined to {a}, so anything else would make a collider at {b} "
    "that the data do not show (Zhang's rule 1)",
    "rule 2": "a tail would contradict the arrowheads from {a} through {c} to {b} (Zhang's rule 2)",
    "rule 3": "{c} and {d} point into {b}, and {a} is no collider between them (Zhang's rule 3)",
    "rule 4": "a path of colliders from {c} to {b} allows no other mark (Zhang's rule 4)",
    "rule 4 beyond": "a path of colliders from {c} to {a} allows no other mark (Zhang's rule 4)",
    "rule 8": "arrows lead from {b} to {a} through {c} (Zhang's rule 8)",
    "rule 9": "an arrowhead at {b} would force arrows from it through {c} to {a} (Zhang's rule 9)",
    "rule 10": "an arrowhead at {b} would force arrows from it through {c} or {d} to {a} (Zhang's rule 10)",
}


@dataclass
class PagFindings(Findings):
    pag: Rules = field(kw_only=True)
    remarks: dict[IndexPair, str] = field(default_factory=dict, kw_only=True)  # by sorted pair

    @classmethod
    def of(cls, findings: Findings, pag: Rules) -> "PagFindings":
        return cls(**vars(findings), pag=pag)


def linkable(constraints: Constraints) -> np.ndarray:
    """Which pairs may share a hidden cause. A forbidden arrow bars none; nothing causes the exogenous."""
    exogenous = np.isin(np.arange(len(constraints.allowed)), constraints.exogenous)
    return np.asarray((exogenous[:, None] == exogenous) & ~np.eye(len(exogenous), dtype=bool))


def known_marks(edges: Iterable[IndexPair], constraints: Constraints | None) -> Known:
    if constraints is None:
        return {}
    allowed, may_link, required = constraints.allowed, linkable(constraints), set(constraints.required)
    known = {}
    for a, b in (ends for pair in edges for ends in (pair, pair[::-1])):
        if not allowed[b, a]:
            known[a, b] = ARROWHEAD
        elif (b, a) in required or not (allowed[a, b] or may_link[a, b]):
            known[a, b] = TAIL
    return known


def orient_pag(findings: PagFindings, plan: Plan) -> Oriented:
    pag, names, remarks = findings.pag, findings.testers[0].table.names, {}
    edges = edges_of(pag.marks)

    def reason(a: int, b: int) -> str:
        rule, witness = pag.reasons.get((a, b), ("", ()))
        if rule not in _REASONS:  # a circle, or the arrowhead opposite a tail
            return ""
        # It names the mark and claims no cause, since the refits have yet to say whether the mark is firm.
        mark = "a tail" if pag.marks[a][b] == TAIL else "an arrowhead"
        named = {role: names[v] for role, v in zip("abcd", (a, b, *witness))}
        return f"It has {mark} at {{b}} because {_REASONS[rule]}.".format(**named)

    for a, b, _ in () if plan.resample else edges:
        own = findings.remarks.get((min(a, b), max(a, b)))
        if said := " ".join(filter(None, [reason(b, a), reason(a, b), own])):
            remarks[a, b] = said
    return Oriented(edges, pag=True, remarks=remarks, overruled=findings.resisted)
