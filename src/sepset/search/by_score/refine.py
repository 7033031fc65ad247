"""`refine`: the DAG with the best score, sought over orders among the pairs that the screen leaves."""

import dataclasses
from functools import reduce
from typing import NamedTuple

import numpy as np

from sepset import ci
from sepset._errors import quoted
from sepset.audit.cautions import unseen_pairs
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.tailored import Tailored, curved_columns
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents, colliders_of, cpdag_of
from sepset.parallel.pool import Pool
from sepset.score.block import most_parents
from sepset.search.by_score.climb import Climber, tolerance_for
from sepset.search.by_score.imputation import Filler
from sepset.search.by_score.scored_dag import ScoredDag, merged, order_of
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded, pair_keys
from sepset.search.plan import Findings, Plan

_MOST_SCREEN_CELLS = 20_000_000  # of indicators; the screen only proposes, so a sample of rows will do
_FILLING_ROUNDS, _DRAWS_PER_ROUND = 6, 8


class _Ascent(NamedTuple):
    """What every start shares."""

    tester: Tester
    constraints: Constraints | None
    screened: np.ndarray
    seed: int
    patience: int
    start: Parents | None = None


def search_refine(plan: Plan, table: Table, pool: Pool) -> tuple[Findings, list[Tester]]:
    ledger = Ledger()
    test, note = (plan.test, "you chose it") if plan.test else _choose_score(table, pool.local)
    tester = test._bind(table, Setup(plan.seed, fill_gaps=True), pool.local)
    # Starts are merged part by part, so a large graph, which has many parts, needs only a few.
    starts, patience = (8, 3) if tester.variables <= 150 else (4, 2) if tester.variables <= 400 else (2, 1)
    if plan.resample:  # its errors of search are small beside those of sampling
        starts, patience = 2, min(patience, 2)
    ascent = _Ascent(tester, plan.constraints, _screen(tester, pool, ledger), plan.seed, patience)
    if test.name == "g2" and table.gaps.any():
        ascent = _fill_gaps(ascent, pool, ledger)
    best = _best_of(starts, ascent, pool, ledger, "score")

    findings = _findings(best.parents, tester, pool, ledger)
    findings.resample_plan = dataclasses.replace(plan, test=test, resample=True)
    findings.notes.append(f"Score: {test.name} ({note}).")
    if table.gaps.any():
        findings.notes.append("Missing cells are taken to be missing at random.")
        findings.warnings += unseen_pairs(table)
    if plan.constraints is not None:
        free = _best_of(
            1, ascent._replace(constraints=None, patience=1, start=best.parents), pool, ledger, "knowledge"
        )
        if free.score < best.score - tester.variables * tolerance_for(tester):
            _note_disagreements(free.parents, plan.constraints, findings)
    most = most_parents(tester)
    if most < tester.variables - 1 and (
        full := [table.names[y] for y, causes in enumerate(best.parents) if len(causes) >= most]
    ):
        findings.warnings.append(
            f"{quoted(sorted(full), 10)} reached the limit of {most} parents, and may have more."
        )
    return findings, [tester]


def _choose_score(table: Table, pool: Pool) -> tuple[Settings, str]:
    if table.levels.all():
        return ci.G2(), "a Dirichlet score, since every column is a category"
    if len(curved := np.flatnonzero(curved_columns(table, pool))):
        names = quoted(sorted(table.names[v] for v in curved), 3)
        return Tailored(curved=tuple(curved.tolist())), f"with curves for {names}, where a line fits badly"
    if table.levels.any():
        return Tailored(), "the table has both numbers and categories, and no strong curve"
    return ci.FisherZ(), "every column is a number, and no relation is strongly curved"


def _screen(tester: Tester, pool: Pool, ledger: Ledger) -> np.ndarray:
    """The keys of the pairs that are dependent given all others; none, if that cannot be tested."""
    table, screener = tester.table, tester
    ledger.begin_pass("screen")
    if tester.settings.name == "g2":
        width = int(table.levels.sum())
        rows = min(table.rows, _MOST_SCREEN_CELLS // width)
        if rows < 2 * width:
            return np.empty(0, np.int64)
        sample = table.take(np.arange(rows) * table.rows // rows) if rows < table.rows else table
        screener = ci.Block()._bind(sample, tester.setup, pool.local)
    screener.prepare_large_sets(pool.local)
    if screener.large_set_obstacle():
        return np.empty(0, np.int64)
    sweep = Asker(screener, pool, ledger, min(0.01, 2 / tester.variables)).every_pair(given_all=True)
    size = tester.variables
    # In so dense a graph the screen saves little, and the pairs that it loses are what traps a search.
    return pair_keys(size, *(np.triu_indices(size, 1) if 10 * len(sweep.x) > size * size else sweep[:2]))


def _fill_gaps(ascent: _Ascent, pool: Pool, ledger: Ledger) -> _Ascent:
    """Counts on different rows cannot be compared, so alternate between a network and a completed table."""
    test, setup = ascent.tester.settings, ascent.tester.setup
    filler, parents = Filler(ascent.tester.table, ascent.seed), None
    for _ in range(_FILLING_ROUNDS):
        trial = ascent._replace(
            tester=test._bind(filler.completed(), setup, pool.local), patience=1, start=parents
        )
        parents = _best_of(2, trial, pool, ledger, "gaps").parents
        for _ in range(_DRAWS_PER_ROUND):
            filler.redraw(parents)
    return ascent._replace(tester=test._bind(filler.completed(), setup, pool.local))


def _best_of(starts: int, ascent: _Ascent, pool: Pool, ledger: Ledger, phase: str) -> ScoredDag:
    ledger.begin_pass(phase)
    dags, comparisons = zip(*pool.map(_climb, ascent, range(starts), "searching orders"))
    for size, count in enumerate(np.sum(comparisons, axis=0).tolist()):
        ledger.count(ascent.tester.settings.name, size, count)
    return reduce(lambda best, other: merged(best, other, tolerance_for(ascent.tester)), dags)


def _climb(ascent: _Ascent, number: int) -> tuple[ScoredDag, np.ndarray]:
    climber = Climber(ascent.tester, ascent.constraints, [ascent.seed, number])
    return climber.climb(ascent.screened, ascent.patience, ascent.start), climber.search.comparisons


def _findings(parents: Parents, tester: Tester, pool: Pool, ledger: Ledger) -> Findings:
    """Each arrow is tested given its head's other parents; each absent pair likewise, when asked about."""
    size, sets = tester.variables, Sets.of([sorted(causes) for causes in parents])
    effects = sets.owners()
    ledger.begin_pass("evidence")
    replies = Asker(tester, pool, ledger, 0.5).listed(sets.members, effects, sets, effects)
    log = EvidenceLog(size)
    log.add("parents", sets.members, effects, replies.answers, sets.take(effects))
    rank = np.argsort(order_of(parents, np.arange(size)))
    evidence = Evidence(log.weakest(), Unrecorded(PARENTS, size, None, tester, sets, rank))
    edges = [divmod(key, size) for key in evidence.records.keys.tolist()]
    return Findings(edges, colliders_of(parents), evidence, ledger, tester.settings)


def _note_disagreements(free: Parents, constraints: Constraints, findings: Findings) -> None:
    """Compare the knowledge with the better graph that the search finds without it."""
    graph, allowed = cpdag_of(free), constraints.allowed
    findings.unsupported = [(a, b) for a, b in constraints.required if b not in graph.adjacent[a]]
    findings.unexplained = {(a, b) for a, b in constraints.kept_apart() if b in graph.adjacent[a]}
    findings.resisted = [(a, b) for a, b in graph.arrows() if allowed[b, a] and not allowed[a, b]]
    if not (findings.unsupported or findings.unexplained or findings.resisted):
        # No one arrow is at fault, but every member of the better class breaks the knowledge somewhere.
        findings.resisted = [
            (a, b) for b, causes in enumerate(free) for a in sorted(causes) if not allowed[a, b]
        ]
