"""Faint links. On many rows misfit makes a web of them, which is cheaper to avoid than to undo.

So the score is searched again with a floor, and each link that this drops is then tested on all the rows.
"""

import math
from dataclasses import replace

from sepset.ci.tests.flexible.inquiry import Question
from sepset.search.evidence import Evidence
from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.mending import Mended
from sepset.search.flexible.moves import Bars, Mover, OutOfWorkError

_LEAST_HINT = 12  # on the first block. Chance gives it to about one pair in 1,000.
_MOST_CANDIDATES = 100
# The strength of most false edges, and how many of a sample of such edges must be false for a web of them.
# Tuned on the thresholds of benchmarks/workloads/mechanisms.py, at 20,000 rows.
_FAINT, _SAMPLED, _LEAST_FALSE = 0.07, 8, 3


def starting_floor(mover: Mover, scored: DagClass, evidence: Evidence, bars: Bars) -> float:
    """The floor under which the score's links are best left out at first. It may be 0."""
    inquiry = mover.inquiry
    rows = inquiry.cases.rows * inquiry.cases.even_worth
    edges = [
        Question(x, y, scored.dag[y] - {x}) for y in sorted(mover.doubted) for x in sorted(scored.dag[y])
    ]
    faint = [each for each in edges if evidence.test_of(*each.pair).log_p > -rows * _FAINT**2 / 2]
    if len(faint) >= _SAMPLED:
        answers = inquiry.ask(faint[:: len(faint) // _SAMPLED][:_SAMPLED])
        if sum(mover.separates(answer, bars) for answer in answers) >= _LEAST_FALSE:
            return _FAINT
    if not edges or inquiry.rows == inquiry.cases.rows:
        return 0.0
    return math.sqrt(bars.high / (inquiry.rows * inquiry.cases.even_worth))  # the least that one block shows


def with_faint_links(
    mended: Mended, scored: DagClass, first_block: Mover, every_block: Mover, bars: Bars
) -> Mended:
    """Try each edge of the score's that the first block did not keep, and each pair that it hints at."""
    graph = mended.graph
    candidates = [graph.question_about(pair) for pair in sorted(scored.pairs - graph.pairs)]
    if mended.verdict == "fits":
        try:
            candidates += first_block.unmet(graph, _LEAST_HINT)
        except OutOfWorkError:
            mended = replace(mended, finished=False)
    candidates = list(dict.fromkeys(candidates))
    if len(candidates) > _MOST_CANDIDATES and first_block.most_work < math.inf:
        candidates, mended = candidates[:_MOST_CANDIDATES], replace(mended, finished=False)
    shown = set()
    for question, answer in zip(candidates, every_block.inquiry.ask(candidates)):
        if every_block.joins(answer, bars):
            shown.add(question.pair)
        else:
            every_block.separations[question.pair] = question, answer
    if not shown:
        return mended
    every_block.only_adds(frozenset(shown))
    every_block.most_work = 2 * every_block.inquiry.work + first_block.most_work
    thicker, settled = every_block.settle(graph, bars)
    first_block.doubted.update(*shown)
    return Mended(thicker, mended.verdict, mended.finished and settled)
