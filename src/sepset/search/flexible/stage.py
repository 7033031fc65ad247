"""The flexible stage: a score's fit goes in, and one that is right whatever the mechanisms comes out."""

import math
from dataclasses import replace

import numpy as np

from sepset._errors import InputError
from sepset.ci.tests.flexible.block import Cases
from sepset.ci.tests.flexible.inquiry import USUAL_WIDTH, Inquiry, Question
from sepset.parallel.pool import Pool
from sepset.search.by_score.floor import searched_with_floor
from sepset.search.by_score.refine import with_dag
from sepset.search.by_score.refit import FORBIDDEN, REQUIRED
from sepset.search.by_score.rules import rules_for
from sepset.search.facts import Floored
from sepset.search.fit import Fit
from sepset.search.flexible.classes import DagClass, Limits
from sepset.search.flexible.faint import starting_floor, with_faint_links
from sepset.search.flexible.mending import Mended, bars_for, first_look, mend, mend_again
from sepset.search.flexible.moves import Bars, Mover
from sepset.search.flexible.scope import NoSparseGraph, NotMended, Pair, Scope
from sepset.search.flexible.telling import changes_between, count_tests, with_evidence

# With fewer rows, the test's basis takes most of what they could show.
_LEAST_ROWS, _LEAST_ROWS_PER_COLUMN = 100, 2
# In cells of a basis, from about one second to six. Set so that the ten workloads of mechanisms finish.
_LEAST_WORK, _WORK_PER_CELL, _MOST_WORK = 3e8, 4000, 1.6e9
_WORK_PER_REFIT = 2.5e7


def mend_fit(fit: Fit, pool: Pool) -> Fit:
    plan, table = fit.plan, fit.design.table
    if table.correlation is not None:
        if not plan.limits_work:
            raise InputError("flexible=True needs rows, not a correlation matrix. Leave it out.")
        return fit
    if plan.resample:
        return fit if plan.mending is None else _mend_refit(fit, plan.mending, pool)
    if plan.limits_work and plan.test._reads == "category":
        return fit  # a full table for each family assumes no shape either
    rows = table.cases if table.roles.weights is None else table.rows
    least_rows = max(_LEAST_ROWS, _LEAST_ROWS_PER_COLUMN * len(table.names) if plan.limits_work else 0)
    if rows < least_rows:
        return fit.noting(NotMended("rows", least_rows))
    most_work = min(max(_WORK_PER_CELL * rows * len(table.names), _LEAST_WORK), _MOST_WORK)
    mover = _mover_for(fit, most_work, None, pool)
    if len(table.names) * mover.inquiry.screen_work(USUAL_WIDTH) > mover.most_work / 2:
        return fit.noting(NotMended("columns", len(table.names)))
    return _mend_whole(fit, mover, pool)


def with_floor_of_whole(fit: Fit, pool: Pool) -> Fit:
    """A refit's score starts with the floor that the whole table's had, even if mending then lifted it."""
    scope = fit.plan.mending
    return fit if scope is None else replace(fit, plan=replace(fit.plan, min_effect=scope.score_floor))


def _mend_whole(scored: Fit, mover: Mover, pool: Pool) -> Fit:
    plan, cases = scored.plan, mover.inquiry.cases
    floor = plan.min_effect if plan.may_set_floor else 0.0
    least = plan.min_effect - floor  # the user's
    bars, fit, first = bars_for(mover.inquiry, _penalised(scored), least), scored, _class_of(scored)
    mended, start, faint = first_look(mover, first, bars, floor), first, 0.0
    if mended is None:
        faint = 0.0 if floor else starting_floor(mover, first, scored.evidence, bars)
        if faint > least:
            fit = searched_with_floor(scored, faint, pool)
            start = _class_of(fit)
        mended = mend(mover, start, bars, floor, sparse_edges=first.edges if faint > least else 0)
    movers = [mover]
    sees_all_rows = len(cases.blocks) == 1
    if (mended.verdict == "fits" and not sees_all_rows) or (mended.verdict != "fits" and faint > least):
        movers.append(Mover(Inquiry(cases, cases.blocks, pool), math.inf, None))
        all_rows = bars_for(movers[1].inquiry, _penalised(scored), least)
        mended = with_faint_links(mended, first, mover, movers[1], all_rows)

    graph, unchanged = mended.graph, mended.graph.key == start.key
    # Where the whole table's work ran out, a refit's smaller share would only be wasted.
    spares_refits = unchanged or not (mended.finished or mended.verdict == "fits")
    scope = Scope(
        score_floor=fit.plan.min_effect,
        floor=floor,
        least=least,
        verdict=mended.verdict,
        kept=graph.pairs,
        added=graph.pairs - start.pairs,
        removed=first.pairs - graph.pairs,
        addable=_addable(mover, start, graph),
        doubted=frozenset() if spares_refits else frozenset(mover.doubted),
    )
    fit = fit if unchanged else _with_graph(fit, graph, pool)
    fit = _with_knowledge_heard(replace(fit, plan=replace(plan, mending=scope)), mover, graph, bars)
    fit = with_evidence(fit, movers, first, graph)
    count_tests(fit.ledger, movers)
    return _with_verdict(fit, mended, floor).noting(changes_between(first, mended, fit.design.table))


def _addable(mover: Mover, start: DagClass, graph: DagClass) -> frozenset[Pair]:
    moved = mover.moved | (graph.pairs ^ start.pairs)
    ends = {v for pair in moved for v in pair}
    beside = {pair for pair in graph.pairs if ends.issuperset(pair)}
    return frozenset(moved | beside | graph.across(graph.pairs - start.pairs))


def _mend_refit(fit: Fit, scope: Scope, pool: Pool) -> Fit:
    if not scope.doubted:
        return fit
    mover, start = _mover_for(fit, _WORK_PER_REFIT, scope, pool), _class_of(fit)
    graph = mend_again(mover, start, bars_for(mover.inquiry, _penalised(fit), scope.least), scope)
    return fit if graph.key == start.key else _with_graph(fit, graph, pool)


def _mover_for(fit: Fit, most_work: float, scope: Scope | None, pool: Pool) -> Mover:
    """The search asks the first block of rows alone."""
    cases = Cases.of(fit.design)
    inquiry = Inquiry(cases, cases.blocks[:1], pool, glances=True)
    return Mover(inquiry, most_work if fit.plan.limits_work else math.inf, scope)


def _penalised(fit: Fit) -> int:
    table = fit.design.table
    return max(len(table.names), table.penalised_as)


def _class_of(fit: Fit) -> DagClass:
    """Every question is given the helpers, so they have no edges here."""
    assert fit.dag is not None
    table, helpers = fit.design.table, list(fit.design.helpers)
    rules = rules_for(table, fit.plan.constraints).matrix.T
    allowed = rules != FORBIDDEN if len(rules) else ~np.eye(len(fit.dag), dtype=bool)
    allowed[helpers] = False
    required = frozenset((a, b) for a, b in np.argwhere(rules == REQUIRED).tolist() if a not in helpers)
    # Indicators that sum to one are one category, and the score has joined them as well as a DAG can.
    for group in table.one_hot:
        members = [table.index[name] for name in group if name in table.index]
        allowed[np.ix_(members, members)] = False
        required |= {(a, b) for b in members for a in fit.dag[b].intersection(members)}
    for arrow in required:
        allowed[arrow] = True
    return DagClass(
        [causes.difference(helpers) for causes in fit.dag], Limits(allowed, required, table.targeted)
    )


def _with_graph(fit: Fit, graph: DagClass, pool: Pool) -> Fit:
    """What the score held against the knowledge stands only where the graph is as the score left it."""
    assert fit.dag is not None
    helpers = set(fit.design.helpers)
    fit = with_dag(fit, [set(causes) | (old & helpers) for causes, old in zip(graph.dag, fit.dag)], pool)
    return replace(fit, resisted=[(a, b) for a, b in fit.resisted if (min(a, b), max(a, b)) in graph.pairs])


def _with_knowledge_heard(fit: Fit, mover: Mover, graph: DagClass, bars: Bars) -> Fit:
    """The data disagree with the knowledge about a link only if the flexible test does too."""
    arrows = [Question(a, b, graph.dag[b] - {a}) for a, b in fit.unsupported if a in graph.dag[b]]
    shown = [each[:2] for each, found in zip(arrows, mover.inquiry.ask(arrows)) if found.evidence > bars.low]
    apart = [
        graph.question_about(pair) for pair in sorted(fit.unexplained) if mover.doubted.intersection(pair)
    ]
    for question, found in zip(apart, mover.inquiry.ask(apart)):
        if mover.support(found) < bars.low:
            fit = replace(fit, unexplained=fit.unexplained - {question.pair})
    return replace(fit, unsupported=[arrow for arrow in fit.unsupported if arrow not in shown])


def _with_verdict(fit: Fit, mended: Mended, floor: float) -> Fit:
    """A floor is for tables that no sparse graph fits."""
    if mended.verdict == "stopped":
        return fit
    fit = replace(fit, facts=tuple(fact for fact in fit.facts if not isinstance(fact, Floored)))
    if mended.verdict == "dense":
        return fit.noting(NoSparseGraph(floor, fit.plan.hidden))
    return replace(fit, plan=replace(fit.plan, min_effect=fit.plan.min_effect - floor))
