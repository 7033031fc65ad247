"""The flexible stage: a score's fit goes in, and one that is right whatever the mechanisms comes out."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from sepset._errors import InputError
from sepset.ci.requests import Sets
from sepset.ci.tests.flexible import Flexible
from sepset.ci.tests.flexible.block import MOST_BLOCK_ROWS
from sepset.ci.tests.flexible.inquiry import Inquiry, Question
from sepset.parallel.pool import Pool
from sepset.search.by_score.refine import with_dag
from sepset.search.by_score.refit import FORBIDDEN, REQUIRED
from sepset.search.by_score.rules import rules_for
from sepset.search.facts import Floored
from sepset.search.fit import Fit
from sepset.search.flexible.classes import DagClass, Limits
from sepset.search.flexible.mending import STRONG, Mended, bars_for, mend, mend_again
from sepset.search.flexible.moves import Mover
from sepset.search.flexible.scope import Mending, NoSparseGraph, NotMended, Scope

LEAST_ROWS = 100  # with fewer, the test's basis takes most of what the rows could show
# In cells of a basis: about four seconds. The ten workloads need up to 0.7 of it at 20,000 rows.
_MOST_WORK = 1e9
_SHARE_FOR_A_REFIT = 1 / 20
_USUAL_WIDTH = 30
_MOST_RECHECKED, _CLEARLY_APART = 60, math.log(0.05)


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
    if (table.cases if table.roles.weights is None else table.rows) < LEAST_ROWS:
        return fit.noting(NotMended("rows", LEAST_ROWS))
    inquiry = Inquiry(table, fit.design.helpers, pool)
    most_work = _most_work(inquiry) if plan.limits_work else math.inf
    if len(table.names) * inquiry.screen_work(_USUAL_WIDTH) > most_work / 2:
        return fit.noting(NotMended("columns", len(table.names)))
    floor = plan.min_effect if plan.may_set_floor else 0.0
    mover, start = Mover(inquiry, most_work, None), _class_of(fit)
    mended = mend(mover, start, bars_for(mover, _penalised(fit), plan.min_effect - floor), floor)
    graph, doubted = mended.graph, frozenset(mover.doubted)
    if graph.key == start.key:
        doubted = frozenset()  # so the refits are spared
    else:
        fit = _with_graph(fit, graph, pool)
    scope = Scope(
        floor, mended.verdict, graph.pairs, graph.pairs - start.pairs, start.pairs - graph.pairs, doubted
    )
    fit = _with_evidence(fit, mover, start, graph)
    fit = _with_verdict(replace(fit, plan=replace(plan, mending=scope)), mended, floor)
    _count(fit, inquiry)
    return fit.noting(_changes(fit, start, mended))


def with_floor_of_whole(fit: Fit, pool: Pool) -> Fit:
    """A refit's score starts with the floor that the whole table's had, even if mending then lifted it."""
    scope = fit.plan.mending
    if scope is None or not scope.floor:
        return fit
    return replace(fit, plan=replace(fit.plan, min_effect=scope.floor))


def _mend_refit(fit: Fit, scope: Scope, pool: Pool) -> Fit:
    if not scope.doubted:
        return fit
    inquiry, start = Inquiry(fit.design.table, fit.design.helpers, pool), _class_of(fit)
    most_work = _SHARE_FOR_A_REFIT * _most_work(inquiry) if fit.plan.limits_work else math.inf
    mover = Mover(inquiry, most_work, scope)
    graph = mend_again(
        mover, start, bars_for(mover, _penalised(fit), fit.plan.min_effect - scope.floor), scope
    )
    return fit if graph.key == start.key else _with_graph(fit, graph, pool)


def _most_work(inquiry: Inquiry) -> float:
    return _MOST_WORK * max(1, inquiry.cases.rows / MOST_BLOCK_ROWS)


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


def _with_evidence(fit: Fit, mover: Mover, start: DagClass, graph: DagClass) -> Fit:
    """The flexible test's answer for each pair that it decided, or where the score's would mislead."""
    inquiry = mover.inquiry
    changed = [y for y, causes in enumerate(graph.dag) if causes != start.dag[y] and y in mover.doubted]
    edges = [Question(x, y, graph.dag[y] - {x}) for y in changed for x in sorted(graph.dag[y])]
    decided = [
        question for question in edges if _pair(question) not in start.pairs or _looks_idle(fit, question)
    ]
    decided += [mover.separations[pair] for pair in sorted(start.pairs - graph.pairs)]
    doubts = _seeming_links(fit, mover, start, graph) if inquiry.work < mover.most_work else []
    decided += [
        question for question, found in zip(doubts, inquiry.ask(doubts)) if found.log_p > _CLEARLY_APART
    ]
    if not decided:
        return fit
    answers = np.array([(found.log_p, found.evidence, 1, found.rows) for found in inquiry.ask(decided)])
    x, y, given = zip(*decided)
    sets = Sets.of([sorted(members.union(fit.design.helpers)) for members in given])
    return replace(fit, evidence=fit.evidence.overruled("flexible", x, y, answers, sets))


def _pair(question: Question) -> tuple[int, int]:
    return min(question[:2]), max(question[:2])


def _looks_idle(fit: Fit, question: Question) -> bool:
    return not fit.evidence.test_of(question.cause, question.effect).log_p < math.log(0.001)


def _seeming_links(fit: Fit, mover: Mover, start: DagClass, graph: DagClass) -> list[Question]:
    """The pairs apart that the score's test would call weak links, where its model is in doubt."""
    rest, size = fit.evidence.unrecorded, len(fit.design.source.names)
    x, y = np.triu_indices(size, 1)
    doubted = np.isin(rest.later(x, y), list(mover.doubted))
    x, y = x[doubted], y[doubted]
    log_p, questions = fit.evidence.log_p(x, y), []
    for at in np.argsort(log_p)[: np.count_nonzero(log_p < math.log(0.05 / size))].tolist():
        pair = int(x[at]), int(y[at])
        if pair not in start.pairs and pair not in graph.pairs:
            questions.append(Question(*pair, graph.dag[int(rest.later(*pair))]))
    return questions[:_MOST_RECHECKED]


def _with_verdict(fit: Fit, mended: Mended, floor: float) -> Fit:
    """A floor is for tables that no sparse graph fits."""
    if mended.verdict == "stopped":
        return fit
    fit = replace(fit, facts=tuple(fact for fact in fit.facts if not isinstance(fact, Floored)))
    if mended.verdict == "dense":
        return fit.noting(NoSparseGraph(floor))
    return replace(fit, plan=replace(fit.plan, min_effect=fit.plan.min_effect - floor))


def _count(fit: Fit, inquiry: Inquiry) -> None:
    fit.ledger.begin_pass("flexible")
    for size, tests in sorted(Counter(len(question.given) for question in inquiry.answers).items()):
        fit.ledger.count(Flexible.name, size, tests)


def _changes(fit: Fit, start: DagClass, mended: Mended) -> Mending:
    table, graph = fit.design.table, mended.graph

    def label(v: int) -> str:
        lag = 0 if table.lags is None else int(table.lags[v])
        return f"{table.names[v]} (lag {lag})" if lag else table.names[v]

    def named(pairs: frozenset[tuple[int, int]]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted((min(label(a), label(b)), max(label(a), label(b))) for a, b in pairs))

    turned = {(min(arrow), max(arrow)) for arrow in start.key[0] ^ graph.key[0]} & start.pairs & graph.pairs
    return Mending(
        mended.verdict,
        mended.finished,
        added=named(graph.pairs - start.pairs),
        removed=named(start.pairs - graph.pairs),
        turned=len(turned),
        least_added=0.0 if mended.verdict == "fits" else STRONG,
    )
