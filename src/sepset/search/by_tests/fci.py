"""FCI (Spirtes, Meek and Richardson 1995; Zhang 2008), behind a screen on all other variables.

Two variables are dependent given all others exactly when an edge or a path of colliders joins them.
So the screen removes no true edge, and what it leaves around a variable holds a set that separates
it from any non-neighbour.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sepset._errors import quoted
from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.data.table import Table
from sepset.graph.graph import ARROWHEAD, CIRCLE, TAIL, find_cycle
from sepset.graph.pag import Known, edges_of, is_legal, oriented
from sepset.graph.pag_rules import Rules
from sepset.parallel.pool import Pool
from sepset.search.by_tests.pc import search_pc
from sepset.search.by_tests.screen import with_screen
from sepset.search.colliders import find_colliders
from sepset.search.evidence import STEPS, Evidence, EvidenceLog, among, pair_keys
from sepset.search.method import TEST_OPTIONS, Method
from sepset.search.pag_orientation import PagFindings, known_marks, linkable, orient_pag
from sepset.search.plan import Findings, Plan

# Without a max_depth, an edge skips a size of subsets that would take longer than this, by the test's own
# estimate, unless they are few. An oracle then tries all subsets of up to 20 variables.
_MOST_SECONDS, _FEW_SUBSETS = 0.1, 300


def search_fci(plan: Plan, table: Table, pool: Pool) -> PagFindings:
    plan = plan if plan.textbook else with_screen(plan)
    # This is P3PC with one large set, which leaves out only the pair. Knowledge waits for the marks: a
    # forbidden pair may share a hidden cause, and a separating set may need more than possible parents.
    findings = search_pc(replace(plan, c1=1, c2=2, constraints=None), table, pool)
    findings.plan = plan
    _search_beyond_neighbors(findings, pool)
    pag = _marked(findings, {})
    if not plan.resample and not is_legal(pag.marks):
        findings.warnings.append(
            "No causal graph has this PAG: FCI's tests contradict each other, so some marks are wrong. "
            "hidden=True or --hidden, without a test, an alpha or a method, always gives a legal PAG."
        )
    result = PagFindings.of(findings, pag if plan.constraints is None else _obey(findings, pag))
    _open_cycles(result)
    return result


FCI = Method("fci", search_fci, orient_pag, ("hidden", *TEST_OPTIONS, "screen"), needs=("hidden",))


def _search_beyond_neighbors(findings: Findings, pool: Pool) -> None:
    """With hidden causes, the only sets that separate a pair may hold variables joined to neither."""
    plan, tester, ledger = findings.plan, findings.testers[0], findings.ledger
    size, asker = tester.variables, Asker(tester, pool, ledger, plan.alpha)
    x, y = np.array(findings.edges, np.int64).reshape(-1, 2).T
    neighbors, pools = Sets.neighbors(size, x, y), _possible_d_sep(findings)
    kept, skipped, suspect = np.ones(len(x), bool), np.zeros(len(x), bool), np.ones(len(x), bool)
    if plan.screen and not findings.testers[-1].large_set_obstacle():
        pools = _cut_to_blankets(pools, findings, pool)
        suspect[:] = [_has_detour(*edge, neighbors, pools) for edge in findings.edges]
    spare = pools.sizes() - 1  # each pool holds the other end
    smaller = np.where(spare[x] <= spare[y], x, y)
    sets = Sets(
        np.append(pools.starts, pools.starts[-1] + neighbors.starts[1:]),
        np.append(pools.members, neighbors.members),
    )
    limited = not plan.textbook and plan.max_depth == math.inf
    most = max(_FEW_SUBSETS, _MOST_SECONDS / tester.seconds_per_test) if limited else math.inf
    log = _log_of(findings.evidence)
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
    if (doubted := np.flatnonzero(kept & skipped)).size:
        names = tester.table.names
        findings.warnings.append(
            "There were too many sets to try them all, so these edges may be spare: "
            f"{quoted((f'{names[x[i]]} -- {names[y[i]]}' for i in doubted), 10)}. "
            "With max_depth or --max-depth, every set up to that size is tried."
        )
    findings.edges = list(zip(x[kept].tolist(), y[kept].tolist()))
    findings.evidence = Evidence(log.weakest(), findings.evidence.unrecorded)
    findings.colliders = find_colliders(findings)


def _possible_d_sep(findings: Findings) -> Sets:
    """For each variable, the ends of the paths on which every inner node is a collider or in a triangle."""
    near: list[set[int]] = [set() for _ in range(findings.testers[0].variables)]
    for a, b in findings.edges:
        near[a].add(b)
        near[b].add(a)
    heads = {(end, z) for x, z, y in findings.colliders.tolist() for end in (x, y)}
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


def _cut_to_blankets(pools: Sets, findings: Findings, pool: Pool) -> Sets:
    """Keep of each pool those that depend on its owner given all others."""
    screener, size = findings.testers[-1], findings.testers[0].variables
    keys = pair_keys(size, pools.owners(), pools.members)
    # The screen has yet to see the pairs that are independent given nothing, which have no record.
    unseen = np.unique(keys[findings.evidence.locate(pools.owners(), pools.members) < 0])
    asker = Asker(screener, pool, findings.ledger, findings.plan.alpha)
    findings.ledger.begin_pass("screen")
    apart = asker.separated(asker.all_but(*np.divmod(unseen, size), Sets.of([()]), 0))
    return pools.where(~among(keys, np.append(unseen[apart], pair_keys(size, *findings.screened))))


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


def _marked(findings: Findings, known: Known) -> Rules:
    def is_collider(start: int, b: int, c: int) -> bool:
        return b not in findings.evidence.test_of(start, c).given

    size, colliders = findings.testers[0].variables, findings.colliders.tolist()
    return oriented(size, findings.edges, colliders, is_collider, known, findings.unexplained)


def _obey(findings: Findings, free: Rules) -> Rules:
    """The marks under the knowledge. Where the `free` ones differ, say so."""
    constraints, names = findings.plan.constraints, findings.testers[0].table.names
    assert constraints is not None
    possible = constraints.allowed | constraints.allowed.T | linkable(constraints)
    findings.unexplained = {pair for pair in findings.edges if not possible[pair]}
    findings.unsupported = [(a, b) for a, b in constraints.required if b not in free.marks[a]]
    imposed = [(min(pair), max(pair)) for pair in findings.unsupported]
    findings.edges = [pair for pair in findings.edges if possible[pair]] + imposed
    findings.colliders = find_colliders(findings)
    known = known_marks(findings.edges, constraints)
    if clashes := [
        f"{names[a]} {kind} {names[b]}"
        for a, b, kind in edges_of(free.marks)
        if possible[a, b]
        and any({free.marks[u][v], known.get((u, v))} == {TAIL, ARROWHEAD} for u, v in ((a, b), (b, a)))
    ]:
        findings.warnings.append(
            f"The data disagree with the knowledge: they would draw {quoted(clashes, 10)}. "
            "The graph follows the knowledge."
        )
    return _marked(findings, known)


def _open_cycles(findings: PagFindings) -> None:
    """Wrong tests can lead the rules round a cycle. Its tails become circles again."""
    marks, reasons = findings.pag.marks, findings.pag.reasons
    while cycle := find_cycle((str(a), str(b)) for a, b, kind in edges_of(marks) if kind == "->"):
        for a, b in [(a, b) for a, b in pairwise(map(int, cycle)) if reasons[b, a][0] != "knowledge"]:
            marks[b][a] = CIRCLE
            del reasons[b, a]
            findings.remarks[min(a, b), max(a, b)] = (
                "The rules call for an arrow, but it would close a cycle."
            )
