"""`refine`: the DAG with the best score, sought over orders among the pairs that the screen leaves."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from sepset._errors import quoted
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Tester
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents, colliders_of, cpdag_of
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score, choose_score
from sepset.score.protocol import Score
from sepset.search.by_score.climb import Climber
from sepset.search.by_score.imputation import Filler
from sepset.search.by_score.scored_dag import ScoredDag, merged, order_of
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded, pair_keys
from sepset.search.method import Method
from sepset.search.orientation import orient
from sepset.search.plan import Findings, Plan

# Tuned on random graphs of 20 to 1,000 variables. Starts are merged part by part, so a large graph,
# which has many parts, needs only a few.
_EFFORTS = ((150, 8, 3), (400, 4, 2), (math.inf, 2, 1))  # up to this many variables: starts, and patience
_RESAMPLE_EFFORT = 2  # its errors of search are small beside those of sampling
_SCREEN_ALPHA, _FALSE_CANDIDATES = 0.01, 2  # the second is per variable
_DENSE_SHARE = 0.1  # of variables squared; past it the screen saves little, and its losses trap a search
_FILLING_ROUNDS, _DRAWS_PER_ROUND = 6, 8


Binder = Callable[..., Score]  # as `bind_score`


class _Ascent(NamedTuple):
    """What every start shares."""

    score: Score
    constraints: Constraints | None
    screened: np.ndarray
    seed: int
    patience: int
    start: Parents | None = None


def search_refine(plan: Plan, table: Table, pool: Pool, bind: Binder = bind_score) -> Findings:
    ledger = Ledger()
    test, note = (plan.test, "you chose it") if plan.named_test else choose_score(table, pool.local)
    plan = replace(plan, test=test, named_test=True)
    score = bind(test, table, plan.seed, pool.local, plan.min_effect)
    ascent, best = _ascend(plan, score, pool, ledger, bind)
    findings = findings_of(plan, best.parents, score.tester, pool, ledger)
    findings.score = score
    findings.notes.append(f"Score: {test.name} ({note}).")
    if table.gaps.any():
        findings.notes.append("Missing cells are taken to be missing at random.")
    if plan.constraints is not None and not plan.resample:
        free = _best_of(
            1, ascent._replace(constraints=None, patience=1, start=best.parents), pool, ledger, "knowledge"
        )
        if free.score < best.score - score.variables * score.tolerance:
            _note_disagreements(free.parents, plan.constraints, findings)
    most = score.most_parents
    if most < score.variables - 1 and (
        full := [table.names[y] for y, causes in enumerate(best.parents) if len(causes) >= most]
    ):
        findings.warnings.append(
            f"{quoted(sorted(full), 10)} reached the limit of {most} parents, and may have more."
        )
    return findings


REFINE = Method(
    "refine",
    search_refine,
    orient,
    ["min_effect"],
    merit="it makes the fewest errors on tables",
    weighs_score=True,
)


def best_dag(plan: Plan, score: Score, pool: Pool, ledger: Ledger, bind: Binder = bind_score) -> ScoredDag:
    """The best DAG that obeys the plan's constraints. `bind` makes the score anew if gaps must be filled."""
    return _ascend(plan, score, pool, ledger, bind)[1]


def _ascend(plan: Plan, score: Score, pool: Pool, ledger: Ledger, bind: Binder) -> tuple[_Ascent, ScoredDag]:
    starts, patience = next(effort for most, *effort in _EFFORTS if score.variables <= most)
    if plan.resample:
        starts, patience = _RESAMPLE_EFFORT, min(patience, _RESAMPLE_EFFORT)
    ascent = _Ascent(score, plan.constraints, _screen(score, pool, ledger), plan.seed, patience)
    if score.tester.table.gaps.any() and not score.allows_gaps:
        ascent = _fill_gaps(ascent, pool, ledger, partial(bind, min_effect=plan.min_effect))
    return ascent, _best_of(starts, ascent, pool, ledger, "score")


def _screen(score: Score, pool: Pool, ledger: Ledger) -> np.ndarray:
    """The keys of the pairs that are dependent given all others; none, if that cannot be tested."""
    ledger.begin_pass("screen")
    screener, size = score.screener(pool.local), score.variables
    if screener is None or screener.large_set_obstacle():
        return np.empty(0, np.int64)
    screener.prepare_large_sets(pool.local)
    sweep = Asker(screener, pool, ledger, min(_SCREEN_ALPHA, _FALSE_CANDIDATES / size)).every_pair(
        given_all=True
    )
    return pair_keys(
        size, *(np.triu_indices(size, 1) if len(sweep.x) > _DENSE_SHARE * size**2 else sweep[:2])
    )


def _fill_gaps(ascent: _Ascent, pool: Pool, ledger: Ledger, bind: Binder) -> _Ascent:
    """Counts on different rows cannot be compared, so alternate between a network and a completed table."""
    test = ascent.score.tester.settings
    filler, parents = Filler(ascent.score.tester.table, ascent.seed), None
    for _ in range(_FILLING_ROUNDS):
        trial = ascent._replace(
            score=bind(test, filler.completed(), ascent.seed, pool.local), patience=1, start=parents
        )
        parents = _best_of(2, trial, pool, ledger, "gaps").parents
        for _ in range(_DRAWS_PER_ROUND):
            filler.redraw(parents)
    return ascent._replace(score=bind(test, filler.completed(), ascent.seed, pool.local))


def _best_of(starts: int, ascent: _Ascent, pool: Pool, ledger: Ledger, phase: str) -> ScoredDag:
    ledger.begin_pass(phase)
    dags, comparisons = zip(*pool.map(_climb, ascent, range(starts), "searching orders"))
    for size, count in enumerate(np.sum(comparisons, axis=0).tolist()):
        ledger.count(ascent.score.tester.settings.name, size, count)
    return reduce(lambda best, other: merged(best, other, ascent.score.tolerance), dags)


def _climb(ascent: _Ascent, number: int) -> tuple[ScoredDag, np.ndarray]:
    climber = Climber(ascent.score, ascent.constraints, [ascent.seed, number])
    return climber.climb(ascent.screened, ascent.patience, ascent.start), climber.search.comparisons


def findings_of(plan: Plan, parents: Parents, tester: Tester, pool: Pool, ledger: Ledger) -> Findings:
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
    return Findings(plan, [tester], edges, colliders_of(parents), evidence, ledger, parents)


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
