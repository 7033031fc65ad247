"""Testing what a graph implies, and finding the edits that would mend it."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sepset._errors import format_p, quoted
from sepset._notice import Notice
from sepset.audit.validation_diagram import Arrow, Diagram, held_fixed
from sepset.audit.validation_record import Action, Edit, ValidationRecord, Violation
from sepset.ci.tests.flexible.block import Cases
from sepset.ci.tests.flexible.inquiry import USUAL_WIDTH, Family, Inquiry, Question
from sepset.ci.tests.flexible.products import Dependence
from sepset.design.design import Design
from sepset.graph.graph import Graph
from sepset.parallel.pool import Pool

_SHOWN_P = 0.05  # an arrow whose own test has a higher p-value is unsupported
_SHOWN_PLAINLY = 6.63  # unless the plain chi-square, which rare events do not hold down, is past its 1% point
# Work is in cells of a basis. Past the first figure, about four seconds, a screen picks the pairs to test.
_MOST_WORK, _LEAST_WORK_ON_EDITS = 1e9, 6e7
_MOST_EDITS = 10
# A warning beside an effect must be rare on a true graph, and about something that could move the answer.
_WARNING_ALPHA, _WARNING_STRENGTH = 0.001, 0.05


class _Failure(NamedTuple):
    pair: Arrow
    question: Question
    answer: Dependence


class _Verdict(NamedTuple):
    failures: list[_Failure]  # the best evidence first
    tests: int
    untestable: int


def validation_of(
    graph: Graph, design: Design, alpha: float, notices: Sequence[Notice], pool: Pool
) -> ValidationRecord:
    cases = Cases.of(design)
    inquiry, diagram = Inquiry(cases, cases.blocks, pool), Diagram.of(graph, design)
    verdict = _judged(inquiry, list(diagram.independences()), alpha)
    idle = _unsupported(inquiry, diagram)
    edits, mended, left = _mended(inquiry, diagram, verdict, alpha)
    # An arrow may have seemed idle only because another was missing.
    edits += [_edit("remove", diagram, arrow) for arrow in _unsupported(inquiry, mended) if arrow in idle]
    unsupported = [_edit("remove", diagram, arrow) for arrow in idle]
    seen = {node.name for node in diagram.nodes} | held_fixed(design)
    return ValidationRecord(
        graph=graph,
        hidden=tuple(name for name in graph.nodes if name not in seen),
        violations=tuple(_violation(diagram, failure) for failure in verdict.failures),
        unsupported=tuple((a, b, lag) if lag else (a, b) for _, a, b, lag in unsupported),
        edits=tuple(edits),
        unmended=len(left.failures),
        tests=verdict.tests,
        untestable=verdict.untestable,
        alpha=alpha,
        rows=design.table.rows if design.table.roles.weights is not None else design.table.cases,
        warnings=(*notices, *_about_gaps(inquiry, diagram, verdict)),
    )


def violation_notices(graph: Graph, design: Design, among: Collection[str], pool: Pool) -> list[Notice]:
    """A notice if the data contradict an independence that has one of these columns at an end.

    The graph has no cycle, and the design's table has rows.
    """
    diagram = Diagram.of(graph, design)
    implied = [
        (pair, question)
        for pair, question in diagram.independences()
        if any(diagram.nodes[v].name in among for v in pair)
    ]
    if not implied:
        return []
    cases = Cases.of(design)
    failures = _judged(Inquiry(cases, cases.blocks[:1], pool), implied, _WARNING_ALPHA).failures
    failures = [failure for failure in failures if failure.answer.strength >= _WARNING_STRENGTH]
    if not failures:
        return []
    worst = _violation(diagram, failures[0])
    first, second = (repr(str(diagram.nodes[v])) for v in failures[0].pair)
    given = f" given {quoted(worst.given, 5)}" if worst.given else ""
    others = f", nor are {len(failures) - 1} more such pairs" if len(failures) > 2 else ""
    others = ", nor is one more such pair" if len(failures) == 2 else others
    finding = (
        f"The data contradict the graph where it bears on this answer: {first} and {second} should be "
        f"independent{given}, and are not (strength {worst.strength:.2f}, {format_p(worst.p_value)})"
        f"{others}. An arrow or a hidden cause may be missing."
    )
    remedy = "sepset.validate or `sepset validate` lists the edits that would mend the graph."
    values = {"strength": worst.strength, "p_value": worst.p_value, "violations": len(failures)}
    return [Notice("graph-contradicted", finding, remedy, worst.pair, values)]


def _about_gaps(inquiry: Inquiry, diagram: Diagram, verdict: _Verdict) -> Iterator[Notice]:
    gappy = [failure for failure in verdict.failures if failure.answer.rows < failure.answer.asked]
    if gappy and inquiry.cases.gaps_follow_values:
        pairs = [[diagram.nodes[v].name for v in failure.pair] for failure in gappy]
        yield Notice(
            "gaps-follow-values",
            "Which cells are missing depends on other columns, and each test uses complete rows. That alone "
            f"could make the violations at {quoted(map(' -- '.join, pairs), 5)}.",
            "Test the graph again without the columns that have most gaps, by marking them as latent.",
            dict.fromkeys(name for pair in pairs for name in pair),
        )


def _judged(inquiry: Inquiry, implied: Sequence[tuple[Arrow, Question]], alpha: float) -> _Verdict:
    """Each test has an equal share of `alpha` (Bonferroni)."""
    asked = _worth_asking(inquiry, implied)
    answers = inquiry.ask(question for _, question in asked)
    untestable = sum(math.isnan(answer.evidence) for answer in answers)
    tests = len(implied) - untestable
    log_bar = math.log(alpha / max(tests, 1))
    failures = [_Failure(*each, answer) for each, answer in zip(asked, answers) if answer.log_p < log_bar]
    failures.sort(key=lambda failure: -inquiry.on_all_rows(failure.answer))
    return _Verdict(failures, tests, untestable)


def _worth_asking(
    inquiry: Inquiry, implied: Sequence[tuple[Arrow, Question]]
) -> list[tuple[Arrow, Question]]:
    """All, unless they are very many: then those at which one fit for each family gives any hint."""
    if len(implied) * inquiry.fit_work(USUAL_WIDTH) < _MOST_WORK:
        return list(implied)
    hints = inquiry.hints([Family(question.effect, question.given) for _, question in implied])
    bar = math.log(len(implied))  # about half the evidence that makes a violation
    return [
        (pair, question)
        for (pair, question), hinted in zip(implied, hints)
        if math.isnan(hinted.bend) or hinted.evidence[question.cause] > bar
    ]


def _unsupported(inquiry: Inquiry, diagram: Diagram) -> list[Arrow]:
    arrows = dict(diagram.arrows())
    return [
        arrow
        for arrow, answer in zip(arrows, inquiry.ask(arrows.values()))
        if answer.log_p > math.log(_SHOWN_P) and answer.plain < _SHOWN_PLAINLY
    ]


def _mended(
    inquiry: Inquiry, diagram: Diagram, verdict: _Verdict, alpha: float
) -> tuple[list[Edit], Diagram, _Verdict]:
    """Take the worst violation, and make the edit for it that leaves fewest; and so on."""
    edits: list[Edit] = []
    most_work = max(3 * inquiry.work, inquiry.work + _LEAST_WORK_ON_EDITS)
    while verdict.failures and len(edits) < _MOST_EDITS and inquiry.work < most_work:
        tried = []
        for edit, edited in _edits_for(diagram, *verdict.failures[0].pair):
            after = _judged(inquiry, list(edited.independences()), alpha)
            if edit.action == "add" or len(after.failures) < len(verdict.failures):
                tried.append((edit, edited, after))
            if not after.failures:
                break
        edit, diagram, verdict = min(tried, key=lambda outcome: len(outcome[2].failures))
        edits.append(edit)
    return edits, diagram, verdict


def _edits_for(diagram: Diagram, a: int, b: int) -> Iterator[tuple[Edit, Diagram]]:
    """A reversal comes first, since it explains the dependence without a further arrow."""
    for cause, effect in diagram.arrows_between(a, b):
        if (edited := diagram.with_arrow(effect, cause)) is not None:
            yield _edit("reverse", diagram, (cause, effect)), edited
    for arrow in ((a, b), (b, a)):
        if (edited := diagram.with_arrow(*arrow)) is not None:
            yield _edit("add", diagram, arrow), edited


def _edit(action: Action, diagram: Diagram, arrow: Arrow) -> Edit:
    cause, effect = (diagram.nodes[v] for v in arrow)
    return Edit(action, cause.name, effect.name, cause.lag)


def _violation(diagram: Diagram, failure: _Failure) -> Violation:
    first, second = (diagram.nodes[v] for v in failure.pair)
    given = sorted(node for node, v in zip(diagram.nodes, diagram.columns) if v in failure.question.given)
    answer = failure.answer
    pair = first.name, second.name
    return Violation(
        pair, tuple(map(str, given)), math.exp(answer.log_p), answer.strength, answer.rows, first.lag
    )
