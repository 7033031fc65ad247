"""What the flexible stage leaves on record: its evidence, its count of tests, and its changes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tests.flexible import Flexible
from sepset.ci.tests.flexible.inquiry import Question
from sepset.data.table import Table
from sepset.search.fit import Fit
from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.mending import STRONG, Mended
from sepset.search.flexible.moves import Mover
from sepset.search.flexible.scope import Mending, Pair

_SHOWN, _APART = math.log(0.001), math.log(0.05)  # log p-values
_MOST_RECHECKED = 40


def with_evidence(fit: Fit, movers: Sequence[Mover], scored: DagClass, graph: DagClass) -> Fit:
    """The flexible test's answer for each pair that it decided, or where the score's would mislead.

    The first mover made the search, and the last one sees all the rows.
    """
    separations = {pair: found for mover in movers for pair, found in mover.separations.items()}
    decided = {pair: separations[pair] for pair in sorted(scored.pairs - graph.pairs) if pair in separations}
    inquiry = movers[-1].inquiry
    edges = _edges_that_need_it(fit, scored, graph)
    decided |= {
        each.pair: (each, found) for each, found in zip(edges, inquiry.ask(edges)) if found.evidence >= 0
    }
    doubts = _seeming_links(fit, movers[0], scored, graph) if len(movers) == 1 else []
    for question, found in zip(doubts, inquiry.ask(doubts)):
        if found.log_p > _APART:
            decided[question.pair] = question, found
    if not decided:
        return fit
    x, y = zip(*decided)
    answers = np.array([(found.log_p, found.evidence, 1, found.rows) for _, found in decided.values()])
    sets = Sets.of([sorted(question.given.union(fit.design.helpers)) for question, _ in decided.values()])
    return replace(fit, evidence=fit.evidence.overruled("flexible", x, y, answers, sets))


def _edges_that_need_it(fit: Fit, scored: DagClass, graph: DagClass) -> list[Question]:
    """The new edges, and those with new parents or required, if the score's test does not show them."""
    edges = (
        Question(x, y, causes - {x})
        for y, causes in enumerate(graph.dag)
        for x in sorted(causes)
        if causes != scored.dag[y] or (x, y) in graph.limits.required
    )
    return [
        question
        for question in edges
        if question.pair not in scored.pairs or not fit.evidence.test_of(*question.pair).log_p < _SHOWN
    ]


def _seeming_links(fit: Fit, mover: Mover, scored: DagClass, graph: DagClass) -> list[Question]:
    """The pairs apart that the score's test would call weak links, where its model is in doubt."""
    if mover.inquiry.work > mover.most_work or fit.plan.targets:
        return []
    rest, size = fit.evidence.unrecorded, len(fit.design.source.names)
    x, y = np.triu_indices(size, 1)
    doubted = np.isin(rest.later(x, y), list(mover.doubted))
    x, y = x[doubted], y[doubted]
    log_p, questions = fit.evidence.log_p(x, y), []
    for at in np.argsort(log_p)[: np.count_nonzero(log_p < _APART - math.log(size))].tolist():
        pair = int(x[at]), int(y[at])
        if pair not in scored.pairs and pair not in graph.pairs:
            questions.append(graph.question_about(pair))
    return questions[:_MOST_RECHECKED]


def count_tests(ledger: Ledger, movers: Sequence[Mover]) -> None:
    ledger.begin_pass("flexible")
    sizes = Counter(len(question.given) for mover in movers for question in mover.inquiry.answers)
    for size, tests in sorted(sizes.items()):
        ledger.count(Flexible.name, size, tests)


def changes_between(scored: DagClass, mended: Mended, table: Table) -> Mending:
    def label(v: int) -> str:
        lag = 0 if table.lags is None else int(table.lags[v])
        return f"{table.names[v]} (lag {lag})" if lag else table.names[v]

    def named(pairs: frozenset[Pair]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted((min(label(a), label(b)), max(label(a), label(b))) for a, b in pairs))

    graph = mended.graph
    turned = {(min(arrow), max(arrow)) for arrow in set(scored.graph.arrows()) ^ set(graph.graph.arrows())}
    return Mending(
        mended.verdict,
        mended.finished,
        added=named(graph.pairs - scored.pairs),
        removed=named(scored.pairs - graph.pairs),
        turned=len(turned & scored.pairs & graph.pairs),
        least_added=0.0 if mended.verdict == "fits" else STRONG,
    )
