"""`refine` with hidden causes: its DAG, annealed over arrows and links, and then the PAG."""

import copy
from dataclasses import replace

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.design.structure import Structure
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents
from sepset.graph.mag import LinkedDag
from sepset.graph.pag import pag_of_mag, pairs_of, unshielded_colliders
from sepset.parallel.pool import Pool
from sepset.score.gaussian import GaussianScore
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded
from sepset.search.facts import HiddenNotSought, Implied
from sepset.search.fit import Fit, as_rows
from sepset.search.oriented import IndexPair
from sepset.search.pag_orientation import known_marks, linkable


def relax_for_links(fit: Fit, pool: Pool) -> Fit:
    """A DAG has no links, so between a pair that may only be linked, an arrow stands in for one."""
    constraints = fit.plan.constraints
    if constraints is None or (isinstance(constraints, Structure) and constraints.baseline is constraints):
        return fit
    relaxed, allowed = copy.copy(constraints), constraints.allowed
    relaxed.allowed = allowed | (linkable(constraints) & ~allowed.T)
    return replace(fit, plan=replace(fit.plan, constraints=relaxed))


def seek_hidden_causes(fit: Fit, pool: Pool) -> Fit:
    assert fit.dag is not None
    constraints, unexplained = fit.design.constraints, set(fit.unexplained)
    graph = _obeying(fit.dag, constraints, unexplained)
    fit = replace(fit, plan=replace(fit.plan, constraints=constraints))
    if isinstance(fit.score, GaussianScore):
        from sepset.search.by_score.hidden.anneal import anneal  # only this needs its kernels

        graph = anneal(graph, fit, fit.score, pool)
    else:
        fit = fit.noting(HiddenNotSought())
    mag = graph.mag()
    edges = pairs_of(mag)
    unexplained -= set(edges)  # what a DAG held against the knowledge, a hidden cause may have settled
    fit = replace(
        fit,
        edges=edges,
        colliders=as_rows(list(unshielded_colliders(mag))),
        pag=pag_of_mag(mag, known_marks(edges, constraints), unexplained | set(fit.blind)),
        unexplained=unexplained,
        resisted=[(a, b) for a, b in fit.resisted if not graph.links[a] | graph.links[b]],
    )
    if fit.plan.resample:
        return fit
    implied = [
        (a, b) for a, b in edges if a not in graph.parents[b] | graph.links[b] and b not in graph.parents[a]
    ]
    remarks = {**fit.remarks, **dict.fromkeys(implied, Implied())}
    return replace(fit, evidence=_evidence(graph, fit, pool), remarks=remarks)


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


def _evidence(graph: LinkedDag, fit: Fit, pool: Pool) -> Evidence:
    """Each pair is tested given a set that separates it in the graph, or that would but for its edge."""
    tester, log = fit.testers[0], EvidenceLog(len(graph.parents))
    close = list(graph.close_pairs())
    x, y = np.array([pair[:2] for pair in close], np.int64).reshape(-1, 2).T
    sets = Sets.of([sorted(blanket) for *_, blanket in close])
    fit.ledger.begin_pass("evidence")
    log.add("parents", x, y, Asker(tester, pool, fit.ledger, 0.5).listed(x, y, sets).answers, sets)
    earlier = Sets.of([sorted(blanket) for blanket in graph.earlier_blankets])
    rest = Unrecorded(PARENTS, log.variables, None, tester, earlier, np.argsort(graph.order))
    return Evidence(log.weakest(), rest)
