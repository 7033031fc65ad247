"""What both searches for hidden causes share: the marks that knowledge gives, and each mark's reason."""

from collections.abc import Iterable

import numpy as np

from sepset.design.design import Fact
from sepset.design.structure import Structure
from sepset.graph.constraints import Constraints
from sepset.graph.graph import ARROWHEAD, TAIL
from sepset.graph.pag import Known, edges_of
from sepset.graph.pag_rules import Rules
from sepset.search.facts import MarkReason
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair, Oriented


def linkable(constraints: Constraints) -> np.ndarray:
    """Which pairs may share a hidden cause. A forbidden arrow bars none; nothing causes the exogenous."""
    exogenous = np.isin(np.arange(len(constraints.allowed)), constraints.exogenous)
    may_link = np.asarray((exogenous[:, None] == exogenous) & ~np.eye(len(exogenous), dtype=bool))
    if isinstance(constraints, Structure):
        may_link[constraints.helpers] = may_link[:, constraints.helpers] = False
    return may_link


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


def orient_pag(fit: Fit, pag: Rules) -> Oriented:
    size = len(fit.design.source.names)
    edges = [(a, b, kind) for a, b, kind in edges_of(pag.marks) if max(a, b) < size]
    remarks: dict[IndexPair, tuple[Fact, ...]] = {}
    for a, b, _ in () if fit.plan.resample else edges:
        facts: list[Fact] = [
            MarkReason(u, v, pag.marks[u][v] == TAIL, *pag.reasons[u, v])
            for u, v in ((b, a), (a, b))
            if (u, v) in pag.reasons
        ]
        if own := fit.remarks.get((min(a, b), max(a, b))):
            facts.append(own)
        remarks[a, b] = tuple(facts)
    return Oriented(edges, pag=True, remarks=remarks, overruled=fit.resisted)
