"""A blanket's closing test has the score's model, so it would put back what the flexible stage took out."""

import math
from collections.abc import Mapping

from sepset.ci.tests.flexible.block import Cases
from sepset.ci.tests.flexible.inquiry import Inquiry, Question
from sepset.parallel.pool import Pool
from sepset.search.blanket.evidence import Tested
from sepset.search.blanket.findings import Findings
from sepset.search.fit import Fit

_APART = math.log(0.05)
_MOST_ASKED = 200


def drop_seeming_members(graph: Fit, findings: Mapping[int, Findings], pool: Pool) -> None:
    """Drop each column that was put back, if the flexible test separates it by the graph's own members."""
    if graph.plan.mending is None:
        return
    questions = []
    for target, found in findings.items():
        put_back = found.remarked("dependent", "restored")
        given = frozenset(found.members).difference(put_back, graph.design.helpers)
        questions += [Question(y, target, given) for y in put_back if y not in graph.design.helpers]
    if not 0 < len(questions) <= _MOST_ASKED:
        return
    cases = Cases.of(graph.design)
    for (y, target, given), answer in zip(questions, Inquiry(cases, cases.blocks, pool).ask(questions)):
        if answer.log_p > _APART:
            found = findings[target]
            found.members.remove(y)
            found.evidence.later[y] = Tested(answer.log_p, answer.rows, tuple(sorted(given)))
            found.remarks[y] = "flexible", []
