"""`refine`: the DAG with the best score, sought over orders among the pairs that the screen leaves."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sepset._errors import quoted
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Settings, Tester
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents, colliders_of, cpdag_of, topological_order
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score, choose_score
from sepset.score.protocol import Score
from sepset.search.by_score.climb import Dag
from sepset.search.by_score.modelling import about_approximation, about_categories
from sepset.search.by_score.rules import Rules, rules_for
from sepset.search.by_score.scored_dag import ScoredDag
from sepset.search.by_score.starts import REFIT, Ascent, best_of, effort_for, screen, with_gaps_filled
from sepset.search.evidence import PARENTS, Evidence, EvidenceLog, Unrecorded
from sepset.search.method import Method
from sepset.search.orientation import orient
from sepset.search.plan import Findings, Plan

Binder = Callable[..., Score]  # as `bind_score`


def search_refine(plan: Plan, table: Table, pool: Pool, bind: Binder = bind_score) -> Findings:
    """Constraints may have a `baseline`: those of them that hold whatever the user knows."""
    if "columns_searched" in plan.given:
        table = replace(table, penalised_as=plan.given["columns_searched"])
    test, note, start = suited_test(plan, table, pool)
    plan, ledger = replace(plan, test=test, named_test=True), Ledger()
    score = bind(test, table, plan.seed, pool.local, plan.min_effect)
    rules = rules_for(table, plan.constraints)
    ascent, best = _ascend(plan, score, rules, pool, ledger, bind, start)
    findings = findings_of(plan, [set(causes) for causes in best.parents], score.tester, pool, ledger)
    findings.score, findings.blind = score, rules.blind
    derived = {coarse for _, coarse in rules.derived}
    findings.derived = [(x, y) for y, causes in enumerate(best.parents) for x in causes if {x, y} & derived]
    if plan.resample:
        return findings
    said, findings.column_notes = about_categories(score)
    findings.notes += [f"Score: {test.name} ({note}).", *said]
    if "min_effect" in plan.method.honours:
        findings.notes += about_approximation(score)
    findings.notes += ["Missing cells are taken to be missing at random."] * bool(table.gaps.any())
    baseline = getattr(plan.constraints, "baseline", None)
    if plan.constraints is not None and baseline is not plan.constraints:
        unbound = ascent._replace(rules=rules_for(table, baseline).matrix, effort=REFIT, start=best.parents)
        free = best_of(unbound, pool, ledger, "knowledge")
        if free.score < best.score - score.variables * score.tolerance:
            _note_disagreements([set(causes) for causes in free.parents], plan.constraints, findings)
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


def suited_test(plan: Plan, table: Table, pool: Pool) -> tuple[Settings, str, Dag | None]:
    """The test whose score suits the table, why, and any DAG that was found in choosing it."""
    if plan.named_test and plan.test != Tailored():
        return plan.test, "you chose it", None
    return chosen_test(table, plan.constraints, plan.seed, pool)


def chosen_test(
    table: Table, constraints: Constraints | None, seed: int, pool: Pool
) -> tuple[Settings, str, Dag | None]:
    test, note = choose_score(table, pool.local)
    if not table.levels.all():
        return test, note, None
    from sepset.search.by_score.contest import scaling_wins

    scaled, start = scaling_wins(table, constraints, seed, pool)
    if scaled:
        return Tailored(curved=()), "every column is a category, and they add up", start
    return test, note, start


def best_dag(plan: Plan, score: Score, pool: Pool, ledger: Ledger, bind: Binder = bind_score) -> ScoredDag:
    """The best DAG that obeys the plan's constraints. `bind` makes the score anew if gaps must be filled."""
    best = _ascend(plan, score, rules_for(score.tester.table, plan.constraints), pool, ledger, bind)[1]
    return best._replace(parents=[set(causes) for causes in best.parents])


def _ascend(
    plan: Plan, score: Score, rules: Rules, pool: Pool, ledger: Ledger, bind: Binder, start: Dag | None = None
) -> tuple[Ascent, ScoredDag]:
    movable = int(rules.matrix.any(axis=1).sum()) if len(rules.matrix) else score.variables
    effort = REFIT if plan.resample else effort_for(movable)
    ascent = Ascent(score, rules.matrix, screen(score, rules.matrix, pool, ledger), plan.seed, effort, start)
    if score.tester.table.gaps.any() and not score.allows_gaps:
        test = score.tester.settings
        ascent = with_gaps_filled(
            ascent, pool, ledger, lambda table: bind(test, table, plan.seed, pool.local, plan.min_effect)
        )
    return ascent, best_of(ascent, pool, ledger, "score")


def findings_of(plan: Plan, parents: Parents, tester: Tester, pool: Pool, ledger: Ledger) -> Findings:
    """Each arrow is tested given its head's other parents; each absent pair likewise, when asked about."""
    size, sets = tester.variables, Sets.of([sorted(causes) for causes in parents])
    effects = sets.owners()
    ledger.begin_pass("evidence")
    replies = Asker(tester, pool, ledger, 0.5).listed(sets.members, effects, sets, effects)
    log = EvidenceLog(size)
    log.add("parents", sets.members, effects, replies.answers, sets.take(effects))
    rank = np.argsort(topological_order(parents))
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
