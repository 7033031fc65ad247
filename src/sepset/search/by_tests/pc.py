"""PC, PC-stable and P3PC: from the complete graph to a skeleton and its colliders."""

import math
from dataclasses import replace

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.requests import LOG_P, Sets
from sepset.ci.tester import Tester
from sepset.parallel.pool import Pool
from sepset.search.by_tests.screen import screen_pairs, seek_separators, with_screen
from sepset.search.by_tests.skeleton import Edges, Level, frozen_level, level_in_turn, possible_parents, thin
from sepset.search.colliders import find_colliders
from sepset.search.evidence import NOTHING, Evidence, EvidenceLog, Unrecorded, among, pair_keys
from sepset.search.facts import NoLargeSets, Rechecked, WeakScreen
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair
from sepset.search.plan import Plan

_PLENTY_OF_ROWS = 20  # per column
_CLEAR_P = 0.1


def search_pc(fit: Fit, pool: Pool, level: Level = frozen_level) -> Fit:
    plan, ledger = fit.plan, fit.ledger
    fit = replace(fit, testers=plan.testers(fit.design.table, pool))
    tester, log = fit.testers[0], EvidenceLog(len(fit.design.table.names))
    # Only the re-check and the audit of knowledge ask a question twice.
    cache = not plan.textbook and (plan.screen is not None or plan.constraints is not None)
    asker = Asker(tester, pool, ledger, plan.alpha, cache)
    ledger.begin_pass("marginal")
    sweep = asker.every_pair(given_all=False)
    log.add_sweep("marginal", sweep)
    dependent = edges = sweep.x, sweep.y
    if plan.constraints is not None:
        edges = _where(edges, plan.constraints.open_pairs(*edges))

    if plan.screen is not None:
        fit, edges = _p3pc(fit, asker, edges, log)
    else:
        if plan.textbook:  # as published, a dependent pair is tested again from its other end
            asker.listed(edges[1], edges[0], Sets.of([()]), 0)
        edges = thin(asker, edges, log, plan, level)
    fit = replace(fit, edges=_listed(edges))
    if plan.constraints is not None:
        fit = _with_knowledge(fit, asker, dependent, edges, log)
    fit = replace(fit, evidence=Evidence(log.weakest(), Unrecorded.of_sweep(sweep, tester, NOTHING)))
    return replace(fit, colliders=find_colliders(fit))


def search_pc_in_turn(fit: Fit, pool: Pool) -> Fit:
    return search_pc(fit, pool, level_in_turn)


def search_p3pc(fit: Fit, pool: Pool) -> Fit:
    return search_pc(replace(fit, plan=with_screen(fit.plan)), pool)


def _p3pc(fit: Fit, asker: Asker, edges: Edges, log: EvidenceLog) -> tuple[Fit, Edges]:
    """The fit with what the screen did, and the edges that are left."""
    plan, screener = fit.plan, Asker(fit.testers[1], asker.pool, fit.ledger, fit.plan.alpha)
    removed = np.zeros(len(edges[0]), bool)
    if log.variables <= plan.c2:
        fit = fit.noting(NoLargeSets(plan.c2))
    elif obstacle := screener.tester.large_set_obstacle():
        fit = fit.noting(WeakScreen(obstacle, skipped=True))
    else:
        removed, answers, left_out = screen_pairs(screener, edges, plan)
    kept = thin(asker, _where(edges, ~removed), log, plan, frozen_level, 0 if plan.textbook else 1)
    if not removed.any():
        return fit, kept

    groups = screener.tester.groups
    indicator = np.bincount(groups)[groups] > 1  # given all others, such a column is a constant
    doubted = removed & (
        _in_doubt(answers[:, LOG_P], screener.tester, plan) | indicator[edges[0]] | indicator[edges[1]]
    )
    trusted = removed & ~doubted
    log.add("screen", *_where(edges, trusted), answers[trusted], Sets.of_rows(left_out[trusted]))
    pools = possible_parents(log.variables, kept, plan)
    restored = np.zeros_like(removed)
    if doubted.any():
        restored[doubted] = ~seek_separators(asker, _where(edges, doubted), pools, log, "re-check", plan)
    fit = replace(fit, screened=np.array(_where(edges, removed & ~restored)))
    if not restored.any():
        return fit, kept
    size = log.variables
    joined = restored | among(pair_keys(size, *edges), pair_keys(size, *kept))
    fit = fit.noting(Rechecked(int(restored.sum()), int(removed.sum())))
    return fit, thin(asker, _where(edges, joined), log, plan, frozen_level)


def _in_doubt(log_p: np.ndarray, screener: Tester, plan: Plan) -> np.ndarray:
    """Which of the screen's verdicts must be confirmed on small sets.

    With plenty of rows a clear verdict is better than a small set's, unless the small-set test
    is another one, which may see what the screen cannot.
    """
    if plan.textbook or screener.settings.name == "oracle":
        return np.zeros(len(log_p), bool)
    if plan.screen == plan.test and screener.table.rows >= _PLENTY_OF_ROWS * screener.width:
        return log_p < math.log(max(_CLEAR_P, 2 * plan.alpha))
    return np.ones(len(log_p), bool)


def _with_knowledge(fit: Fit, asker: Asker, dependent: Edges, edges: Edges, log: EvidenceLog) -> Fit:
    """Test what knowledge settled: orientation needs their sets, and users must hear of a clash."""
    plan = fit.plan
    assert plan.constraints is not None
    settled = _where(dependent, ~plan.constraints.open_pairs(*dependent))
    allowed = plan.constraints.allowed
    required = allowed[settled] | allowed[settled[::-1]]
    pools = possible_parents(log.variables, edges, plan)
    apart, joined = _where(settled, ~required), _where(settled, required)
    separable = seek_separators(asker, apart, pools, log, "knowledge", plan)
    unexplained = set(_listed(_where(apart, ~separable)))
    separable = seek_separators(asker, joined, pools, log, "knowledge", plan, thorough=False)
    supported = set(_listed(_where(joined, ~separable)))
    unsupported = [(a, b) for a, b in plan.constraints.required if (min(a, b), max(a, b)) not in supported]
    imposed = [(min(pair), max(pair)) for pair in plan.constraints.required]
    return replace(fit, edges=[*fit.edges, *imposed], unexplained=unexplained, unsupported=unsupported)


def _where(edges: Edges, chosen: np.ndarray) -> Edges:
    return edges[0][chosen], edges[1][chosen]


def _listed(edges: Edges) -> list[IndexPair]:
    return list(zip(edges[0].tolist(), edges[1].tolist()))
