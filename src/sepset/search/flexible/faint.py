"""On a table of several blocks: the links that only all its rows can show."""

from dataclasses import replace

from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.mending import Mended
from sepset.search.flexible.moves import Bars, Mover, OutOfWorkError

_LEAST_HINT = 12  # on the first block. Chance gives it to about one pair in 1,000.
_MOST_CANDIDATES = 100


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
    candidates = list(dict.fromkeys(candidates))[:_MOST_CANDIDATES]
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
