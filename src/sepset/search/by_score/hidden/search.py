"""`refine` with hidden causes: its DAG, annealed over arrows and links, and then the PAG."""

import copy
from dataclasses import replace

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents
from sepset.graph.mag import LinkedDag
from sepset.graph.pag import pag_of_mag, pairs_of, unshielded_colliders
from sepset.parallel.pool import Pool
from sepset.search.by_score.refine import search_refine
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded
from sepset.search.method import Method
from sepset.search.pag_orientation import PagFindings, known_marks, linkable, orient_pag
from sepset.search.plan import Findings, IndexPair, Plan

_IMPLIED = "This edge follows from those around it, which no set of columns can block. It may be faint."


def search_hidden(plan: Plan, table: Table, pool: Pool) -> PagFindings:
    constraints = plan.constraints
    findings = search_refine(replace(plan, constraints=constraints and _relaxed(constraints)), table, pool)
    findings.plan = plan = replace(findings.plan, constraints=constraints)
    assert findings.dag is not None
    graph = _obeying(findings.dag, constraints, findings.unexplained)
    if findings.score.linear() is None:
        findings.notes.append(
            "On this score, hidden causes are allowed for but not sought: this is the PAG of the best DAG."
        )
    else:
        from sepset.search.by_score.hidden.anneal import anneal

        graph = anneal(graph, findings, pool)
    mag = graph.mag()
    findings.edges, findings.colliders = pairs_of(mag), list(unshielded_colliders(mag))
    # What a DAG held against the knowledge, a hidden cause may have settled.
    findings.unexplained -= set(findings.edges)
    findings.resisted = [(a, b) for a, b in findings.resisted if not graph.links[a] | graph.links[b]]
    known, unsure = known_marks(findings.edges, constraints), findings.unexplained | findings.blind
    result = PagFindings.of(findings, pag_of_mag(mag, known, unsure))
    if not plan.resample:
        result.evidence = _evidence(graph, findings, pool)
        for a, b in result.edges:
            if a not in graph.parents[b] | graph.links[b] and b not in graph.parents[a]:
                result.remarks[a, b] = _IMPLIED
    return result


HIDDEN_REFINE = Method(
    "refine",
    search_hidden,
    orient_pag,
    ("hidden", "min_effect"),
    needs=("hidden",),
    merit="it makes the fewest errors on tables with hidden causes",
    weighs_score=True,
)


def _relaxed(constraints: Constraints) -> Constraints:
    """A DAG has no links, so between a pair that may only be linked, an arrow stands in for one."""
    relaxed, allowed = copy.copy(constraints), constraints.allowed
    relaxed.allowed = allowed | (linkable(constraints) & ~allowed.T)
    return relaxed


def _obeying(dag: Parents, constraints: Constraints | None, unmet: set[IndexPair]) -> LinkedDag:
    """The DAG with a link for each stand-in. One that would put a forbidden arrow in the MAG is `unmet`."""
    if constraints is None:
        return LinkedDag(dag)
    allowed = constraints.allowed
    graph = LinkedDag([{a for a in causes if allowed[a, b]} for b, causes in enumerate(dag)])
    for b, causes in enumerate(dag):
        for a in sorted(causes - graph.parents[b]):
            graph.link(a, b)
    for b in graph.wrongly_caused(constraints.allows):
        for a in [a for a in graph.links[b] if graph.ancestry[b] >> a & 1]:
            graph.links[a].remove(b)
            graph.links[b].remove(a)
            unmet.add((min(a, b), max(a, b)))
    return graph


def _evidence(graph: LinkedDag, findings: Findings, pool: Pool) -> Evidence:
    """Each pair is tested given a set that separates it in the graph, or that would but for its edge."""
    tester, log = findings.testers[0], EvidenceLog(len(graph.parents))
    close = list(graph.close_pairs())
    x, y = np.array([pair[:2] for pair in close], np.int64).reshape(-1, 2).T
    sets = Sets.of([sorted(blanket) for *_, blanket in close])
    findings.ledger.begin_pass("evidence")
    log.add("parents", x, y, Asker(tester, pool, findings.ledger, 0.5).listed(x, y, sets).answers, sets)
    earlier = Sets.of([sorted(blanket) for blanket in graph.earlier_blankets])
    rest = Unrecorded(PARENTS, log.variables, None, tester, earlier, np.argsort(graph.order))
    return Evidence(log.weakest(), rest)
