"""`refine`: the DAG with the best score, sought over orders among the pairs that the screen leaves."""

from dataclasses import replace

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Settings
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.design.structure import Structure
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents, colliders_of, cpdag_of, topological_order
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score, choose_score
from sepset.score.protocol import Score
from sepset.search.by_score.climb import Dag
from sepset.search.by_score.rules import Rules, rules_for
from sepset.search.by_score.scored_dag import ScoredDag
from sepset.search.by_score.starts import REFIT, Ascent, best_of, effort_for, screen, with_gaps_filled
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded
from sepset.search.facts import CategoriesModelled, ParentLimit, ScoreChosen
from sepset.search.fit import Fit, as_rows
from sepset.search.plan import Plan


def search_by_score(fit: Fit, pool: Pool) -> Fit:
    plan, table = fit.plan, fit.design.table
    named = plan.named_test and plan.test != Tailored()
    test, start = (plan.test, None) if named else chosen_test(table, plan.constraints, plan.seed, pool)
    plan = replace(plan, test=test, named_test=True)
    score = bind_score(test, table, plan.seed, pool.local, plan.min_effect)
    rules = rules_for(table, plan.constraints)
    ascent = _ascent(plan, score, rules, start, pool, fit.ledger)
    best = best_of(ascent, pool, fit.ledger, "score")
    fit = replace(fit, plan=plan, testers=(score.tester,), score=score, blind=rules.blind)
    fit = with_dag(fit, [set(causes) for causes in best.parents], pool)
    determined = {coarse for _, coarse in rules.derived}
    derived = [(x, y) for y, causes in enumerate(best.parents) for x in causes if {x, y} & determined]
    fit = replace(fit, derived=derived)
    if plan.resample:
        return fit
    fit = _with_disagreements(fit, ascent, best, pool)
    fit = fit.noting(_score_chosen(test, named, table), categories_modelled(score))
    most = score.most_parents
    full = [table.names[y] for y, causes in enumerate(best.parents) if len(causes) >= most]
    if full and most < score.variables - 1:
        return fit.noting(ParentLimit(most, tuple(sorted(full))))
    return fit


def chosen_test(
    table: Table, constraints: Constraints | None, seed: int, pool: Pool
) -> tuple[Settings, Dag | None]:
    """The test whose score suits the table, and any DAG that was found in choosing it."""
    test = choose_score(table, pool.local)
    if not table.levels.all():
        return test, None
    from sepset.search.by_score.contest import scaling_wins  # its kernels are for categories alone

    scaled, start = scaling_wins(table, constraints, seed, pool)
    return Tailored(curved=()) if scaled else test, start


def with_dag(fit: Fit, parents: Parents, pool: Pool) -> Fit:
    """The fit with this DAG, and the evidence for it.

    Each arrow is tested given its head's other parents; each absent pair likewise, when it is asked about.
    """
    tester = fit.testers[0]
    size, sets = tester.variables, Sets.of([sorted(causes) for causes in parents])
    effects = sets.owners()
    fit.ledger.begin_pass("evidence")
    replies = Asker(tester, pool, fit.ledger, 0.5).listed(sets.members, effects, sets, effects)
    log = EvidenceLog(size)
    log.add("parents", sets.members, effects, replies.answers, sets.take(effects))
    rank = np.argsort(topological_order(parents))
    evidence = Evidence(log.weakest(), Unrecorded(PARENTS, size, None, tester, sets, rank))
    return replace(
        fit,
        dag=parents,
        edges=[divmod(key, size) for key in evidence.records.keys.tolist()],
        colliders=as_rows(colliders_of(parents)),
        derived=[(x, y) for x, y in fit.derived if x in parents[y]],
        evidence=evidence,
    )


def categories_modelled(score: Score) -> CategoriesModelled:
    table, ways, orders = score.tester.table, {}, {}
    for name, v in sorted(table.index.items()):
        if not table.levels[v]:
            continue
        ways[name], values = score.modelling(v)
        if values is not None and table.labels and len(values) > 2:
            order = np.argsort(values, kind="stable").tolist()
            order = order if order[0] < order[-1] else order[::-1]
            orders[name] = tuple(table.labels[v][level] for level in order)
    return CategoriesModelled(ways, orders)


def _score_chosen(test: Settings, named: bool, table: Table) -> ScoreChosen:
    curved = (test.curved or ()) if isinstance(test, Tailored) else ()
    return ScoreChosen(
        test.name,
        named,
        curved=tuple(sorted({table.names[v] for v in curved})),
        numbers=not table.levels.all(),
        categories=bool(table.levels.any()),
        gaps=bool(table.gaps.any()),
    )


def _ascent(plan: Plan, score: Score, rules: Rules, start: Dag | None, pool: Pool, ledger: Ledger) -> Ascent:
    movable = int(rules.matrix.any(axis=1).sum()) if len(rules.matrix) else score.variables
    effort = REFIT if plan.resample else effort_for(movable)
    ascent = Ascent(score, rules.matrix, screen(score, rules.matrix, pool, ledger), plan.seed, effort, start)
    if score.allows_gaps or not score.tester.table.gaps.any():
        return ascent

    def score_of(filled: Table) -> Score:
        return bind_score(score.tester.settings, filled, plan.seed, pool.local, plan.min_effect)

    return with_gaps_filled(ascent, pool, ledger, score_of)


def _with_disagreements(fit: Fit, ascent: Ascent, best: ScoredDag, pool: Pool) -> Fit:
    """Compare the knowledge with any better graph that the search finds without it."""
    constraints = fit.plan.constraints
    baseline = constraints.baseline if isinstance(constraints, Structure) else None
    if constraints is None or baseline is constraints:
        return fit
    rules = rules_for(fit.design.table, baseline).matrix
    unbound = ascent._replace(rules=rules, effort=REFIT, start=best.parents)
    if ascent.screened.horizon is not None:  # it holds no pair that the knowledge keeps apart
        unbound = unbound._replace(screened=screen(ascent.score, rules, pool, fit.ledger))
    free = best_of(unbound, pool, fit.ledger, "knowledge")
    if free.score >= best.score - ascent.score.variables * ascent.score.tolerance:
        return fit
    graph, allowed = cpdag_of([set(causes) for causes in free.parents]), constraints.allowed
    unsupported = [(a, b) for a, b in constraints.required if b not in graph.adjacent[a]]
    unexplained = {(a, b) for a, b in constraints.kept_apart() if b in graph.adjacent[a]}
    resisted = [(a, b) for a, b in graph.arrows() if allowed[b, a] and not allowed[a, b]]
    if not (unsupported or unexplained or resisted):
        # No one arrow is at fault, but every member of the better class breaks the knowledge somewhere.
        arrows = ((a, b) for b, causes in enumerate(free.parents) for a in sorted(causes))
        resisted = [arrow for arrow in arrows if not allowed[arrow]]
    return replace(fit, unsupported=unsupported, unexplained=unexplained, resisted=resisted)
