"""FCI (Spirtes, Meek and Richardson 1995; Zhang 2008), behind a screen on all other variables.

Two variables are dependent given all others exactly when an edge or a path of colliders joins them.
So the screen removes no true edge, and what it leaves around a variable holds a set that separates
it from any non-neighbour.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.graph.constraints import Constraints
from sepset.graph.graph import ARROWHEAD, CIRCLE, TAIL, find_cycle
from sepset.graph.pag import Known, edges_of, is_legal, oriented
from sepset.graph.pag_rules import Rules
from sepset.parallel.pool import Pool
from sepset.search.by_tests.pc import search_pc
from sepset.search.by_tests.screen import with_screen
from sepset.search.colliders import find_colliders
from sepset.search.evidence import STEPS, Evidence, EvidenceLog, among, pair_keys
from sepset.search.facts import IllegalPag, SetsSkipped, WouldCloseCycle
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair
from sepset.search.pag_orientation import known_marks, linkable

# Without a max_depth, an edge skips a size of subsets that would take longer than this, by the test's own
# estimate, unless they are few. An oracle then tries all subsets of up to 20 variables.
_MOST_SECONDS, _FEW_SUBSETS = 0.1, 300


def search_fci(fit: Fit, pool: Pool) -> Fit:
    plan = fit.plan if fit.plan.textbook else with_screen(fit.plan)
    # This is P3PC with one large set, which leaves out only the pair. Knowledge waits for the marks: a
    # forbidden pair may share a hidden cause, and a separating set may need more than possible parents.
    fit = search_pc(replace(fit, plan=replace(plan, c1=1, c2=2, constraints=None)), pool)
    fit = _search_beyond_neighbors(replace(fit, plan=plan), pool)
    pag = _marked(fit, {})
    if not plan.resample and not is_legal(pag.marks):
        fit = fit.noting(IllegalPag())
    if plan.constraints is not None:
        fit = _obeying(fit, plan.constraints, pag)
        pag = _marked(fit, known_marks(fit.edges, plan.constraints))
    opened = _open_cycles(pag)
    return replace(fit, pag=pag, remarks=dict.fromkeys(opened, WouldCloseCycle()))


def _search_beyond_neighbors(fit: Fit, pool: Pool) -> Fit:
    """With hidden causes, the only sets that separate a pair may hold variables joined to neither."""
    plan, tester, ledger = fit.plan, fit.testers[0], fit.ledger
    size, asker = tester.variables, Asker(tester, pool, ledger, plan.alpha)
    x, y = np.array(fit.edges, np.int64).reshape(-1, 2).T
    neighbors, pools = Sets.neighbors(size, x, y), _possible_d_sep(fit)
    kept, skipped, suspect = np.ones(len(x), bool), np.zeros(len(x), bool), np.ones(len(x), bool)
    if plan.screen and not fit.testers[-1].large_set_obstacle():
        pools = _cut_to_blankets(pools, fit, pool)
        suspect[:] = [_has_detour(*edge, neighbors, pools) for edge in fit.edges]
    spare = pools.sizes() - 1  # each pool holds the other end
    smaller = np.where(spare[x] <= spare[y], x, y)
    sets = Sets(
        np.append(pools.starts, pools.starts[-1] + neighbors.starts[1:]),
        np.append(pools.members, neighbors.members),
    )
    limited = not plan.textbook and plan.max_depth == math.inf
    most = max(_FEW_SUBSETS, _MOST_SECONDS / tester.seconds_per_test) if limited else math.inf
    log = _log_of(fit.evidence)
    for depth in range(1, int(min(spare.max(), plan.max_depth)) + 1):
        affordable = np.array([math.comb(max(count, 0), depth) <= most for count in spare.tolist()])
        ledger.begin_pass("possible-d-sep")
        for end in (x, y) if plan.textbook else (smaller,):  # either end's pool is enough
            wanted = kept & suspect & (spare[end] >= depth) & (pools.sizes() > neighbors.sizes())[end]
            skipped |= wanted & ~affordable[end]
            asked = np.flatnonzero(wanted & affordable[end])
            near, far = end[asked], (x + y - end)[asked]
            replies = asker.first_separating(near, far, sets, near, depth, size + near)
            log.add_replies("subsets", near, far, replies)
            kept[asked] = ~asker.separated(replies)
    if doubted := tuple(zip(x[kept & skipped].tolist(), y[kept & skipped].tolist())):
        fit = fit.noting(SetsSkipped(doubted))
    edges = list(zip(x[kept].tolist(), y[kept].tolist()))
    fit = replace(fit, edges=edges, evidence=Evidence(log.weakest(), fit.evidence.unrecorded))
    return replace(fit, colliders=find_colliders(fit))


def _possible_d_sep(fit: Fit) -> Sets:
    """For each variable, the ends of the paths on which every inner node is a collider or in a triangle."""
    near: list[set[int]] = [set() for _ in range(fit.testers[0].variables)]
    for a, b in fit.edges:
        near[a].add(b)
        near[b].add(a)
    heads = {(end, z) for x, z, y in fit.colliders.tolist() for end in (x, y)}
    onward = {
        (a, b): {(b, c) for c in near[b] - {a} if c in near[a] or {(a, b), (c, b)} <= heads}
        for a, around in enumerate(near)
        for b in around
    }
    pools = []
    for x, around in enumerate(near):
        steps = fresh = {(x, b) for b in around}
        while fresh := {later for step in fresh for later in onward[step] if later[1] != x} - steps:
            steps |= fresh
        pools.append(sorted({b for _, b in steps}))
    return Sets.of(pools)


def _cut_to_blankets(pools: Sets, fit: Fit, pool: Pool) -> Sets:
    """Keep of each pool those that depend on its owner given all others."""
    screener, size = fit.testers[-1], fit.testers[0].variables
    keys = pair_keys(size, pools.owners(), pools.members)
    # The screen has yet to see the pairs that are independent given nothing, which have no record.
    unseen = np.unique(keys[fit.evidence.locate(pools.owners(), pools.members) < 0])
    asker = Asker(screener, pool, fit.ledger, fit.plan.alpha)
    fit.ledger.begin_pass("screen")
    apart = asker.separated(asker.all_but(*np.divmod(unseen, size), Sets.of([()]), 0))
    return pools.where(~among(keys, np.append(unseen[apart], pair_keys(size, *fit.screened))))


def _has_detour(x: int, y: int, neighbors: Sets, pools: Sets) -> bool:
    """A false edge passed the screen by a path of colliders, and such a path lies in both ends' pools."""
    unmet, reached = set(pools.at(x)) & set(pools.at(y)), [x]
    for v in reached:
        reached += (fresh := unmet.intersection(neighbors.at(v)))
        unmet -= fresh
    return not set(reached[1:]).isdisjoint(neighbors.at(y))


def _log_of(evidence: Evidence) -> EvidenceLog:
    log = EvidenceLog(evidence.unrecorded.variables)
    for number, step in enumerate(STEPS):
        keys, log_p, rows, _, sets = evidence.records.take(np.flatnonzero(evidence.records.steps == number))
        log.add(step, *np.divmod(keys, log.variables), np.column_stack([log_p, log_p, log_p, rows]), sets)
    return log


def _marked(fit: Fit, known: Known) -> Rules:
    def is_collider(start: int, b: int, c: int) -> bool:
        return b not in fit.evidence.test_of(start, c).given

    size, colliders = fit.testers[0].variables, fit.colliders.tolist()
    return oriented(size, fit.edges, colliders, is_collider, known, fit.unexplained)


def _obeying(fit: Fit, constraints: Constraints, free: Rules) -> Fit:
    """The skeleton under the knowledge, and where the `free` marks differ from it."""
    possible = constraints.allowed | constraints.allowed.T | linkable(constraints)
    unsupported = [(a, b) for a, b in constraints.required if b not in free.marks[a]]
    imposed = [(min(pair), max(pair)) for pair in unsupported]
    fit = replace(
        fit,
        edges=[pair for pair in fit.edges if possible[pair]] + imposed,
        unexplained={pair for pair in fit.edges if not possible[pair]},
        unsupported=unsupported,
    )
    known = known_marks(fit.edges, constraints)
    resisted = [
        (a, b)
        for a, b, _ in edges_of(free.marks)
        if possible[a, b]
        and any({free.marks[u][v], known.get((u, v))} == {TAIL, ARROWHEAD} for u, v in ((a, b), (b, a)))
    ]
    return replace(fit, colliders=find_colliders(fit), resisted=resisted)


def _open_cycles(pag: Rules) -> list[IndexPair]:
    """Wrong tests can lead the rules round a cycle. Its tails become circles again. Return those pairs."""
    marks, reasons, opened = pag.marks, pag.reasons, []
    while cycle := find_cycle((str(a), str(b)) for a, b, kind in edges_of(marks) if kind == "->"):
        for a, b in [(a, b) for a, b in pairwise(map(int, cycle)) if reasons[b, a][0] != "knowledge"]:
            marks[b][a] = CIRCLE
            del reasons[b, a]
            opened.append((min(a, b), max(a, b)))
    return opened
