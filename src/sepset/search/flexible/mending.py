"""From a score's DAG to one that the flexible test accepts, if a sparse one does."""

import math
from dataclasses import dataclass
from itertools import islice

from sepset.ci.tests.flexible.inquiry import Family, Inquiry
from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.kicks import kicks
from sepset.search.flexible.moves import Bars, Mover, OutOfWorkError
from sepset.search.flexible.scope import Scope, Verdict

# Tuned on the ten workloads of benchmarks/workloads/mechanisms.py and on five real tables with known graphs.
_LOW, _HIGH = 0.6, 1.2  # times the score's own penalty. The gap between them protects what it got right.
STRONG = 0.2  # the strength of the links that are inserted even where no sparse graph fits
_MOST_GROWTH, _MOST_GROWTH_ON_THE_WAY = 1.35, 1.5
_FEW_EDGES, _SPARSE_EDGES_PER_COLUMN = 8, 1.5  # a graph this thin is sparse, however much it grew
_MOST_EDGES_PER_COLUMN = 3  # with more, a table that fits the score badly has no sparse graph
# Among many sets, one may separate a true edge by chance. So kicks need rows, and a stricter test after.
_LEAST_ROWS_FOR_KICKS, _HIGH_AFTER_A_KICK = 800, 0.9
_MOST_KICKS, _SPARE_EDGES = 20, 3
_LEAST_SUSPECTS, _SUSPECTS_PER_CHANGE = 6, 2  # the more the score got wrong, the more edges are tried


@dataclass(frozen=True)
class Mended:
    graph: DagClass
    verdict: Verdict
    finished: bool = True


def bars_for(inquiry: Inquiry, columns: int, least: float) -> Bars:
    """`least` is the strength under which the user wants no edge."""
    penalty = math.log(inquiry.rows * inquiry.cases.even_worth) + 2 * math.log(columns)
    return Bars(_LOW * penalty, least, _HIGH * penalty, least)


def first_look(mover: Mover, graph: DagClass, bars: Bars, floor: float) -> Mended | None:
    """The outcome, if one fit for each family settles it.

    Where a family is linear with even noise, the score has judged its edges better than the test could.
    """
    if floor:
        mover.doubted.update(range(len(graph.dag)))
        return None
    effects = [y for y, causes in enumerate(graph.dag) if causes]
    try:
        for y, hints in zip(effects, mover.hints([Family(y, graph.dag[y]) for y in effects])):
            if hints.bend > bars.low:
                mover.doubted.update([y, *graph.graph.undirected[y]])
        if mover.doubted:
            return None
        answers = mover.ask(mover.unmet(graph, mover.hint_bar(bars)))
    except OutOfWorkError:
        return Mended(graph, "stopped", finished=False)
    return None if any(mover.joins(answer, bars) for answer in answers) else Mended(graph, "fits")


def mend(mover: Mover, start: DagClass, bars: Bars, floor: float, sparse_edges: int = 0) -> Mended:
    """`floor` is the score's, if that fits badly. It stays unless a sparse graph fits.

    A graph of up to `sparse_edges` counts as sparse, however much it grew.
    """
    strong, settled = _strong_pass(mover, start, bars, floor)
    too_many = _MOST_EDGES_PER_COLUMN * len(start.dag) if floor else math.inf
    if strong.edges > too_many:
        return Mended(strong, "dense", settled)
    if not settled:
        return Mended(strong, "stopped", finished=False)
    try:
        unmet = mover.unmet(strong, 2 * mover.hint_bar(bars))
    except OutOfWorkError:
        return Mended(strong, "stopped", finished=False)
    if len(unmet) > max(strong.edges + _SPARE_EDGES, sparse_edges, _FEW_EDGES):
        return Mended(strong, "dense")
    grown = max(_MOST_GROWTH_ON_THE_WAY * strong.edges, strong.edges + _FEW_EDGES, sparse_edges)
    most_edges = min(grown + _SPARE_EDGES, too_many)
    free, settled = mover.settle(strong, bars, most_edges)
    if not settled:
        return Mended(strong, "dense") if free.edges > most_edges else Mended(strong, "stopped", False)
    free, finished = thinned(mover, free, bars, len(free.pairs ^ start.pairs))
    joined = {v for pair in free.pairs for v in pair}
    if free.edges > max(
        _MOST_GROWTH * strong.edges + 1, _SPARSE_EDGES_PER_COLUMN * len(joined), sparse_edges
    ):
        return Mended(strong, "dense", finished)
    return Mended(free, "fits", finished)


def mend_again(mover: Mover, start: DagClass, bars: Bars, scope: Scope) -> DagClass:
    """A refit takes the pass that the whole table ended with."""
    if scope.verdict != "fits":
        return _strong_pass(mover, start, bars, scope.floor)[0]
    graph, settled = mover.settle(start, bars)
    return thinned(mover, graph, bars, len(graph.pairs ^ start.pairs))[0] if settled else graph


def _strong_pass(mover: Mover, start: DagClass, bars: Bars, floor: float) -> tuple[DagClass, bool]:
    bars = bars._replace(weakest=max(bars.weakest, floor), strongest=max(bars.strongest, STRONG))
    return mover.settle_roughly(start, bars) if floor else mover.settle(start, bars)


def thinned(mover: Mover, graph: DagClass, bars: Bars, changes: int) -> tuple[DagClass, bool]:
    """Kick the graph, and keep what settles with fewer edges. Also says whether the work sufficed."""
    if mover.inquiry.rows < _LEAST_ROWS_FOR_KICKS:
        return graph, True
    tries, suspects = _MOST_KICKS, _LEAST_SUSPECTS + _SUSPECTS_PER_CHANGE * changes
    bars = bars._replace(high=bars.high * _HIGH_AFTER_A_KICK / _HIGH)
    try:
        while tries:
            for kicked in islice(kicks(mover, graph, bars, suspects), tries):
                tries -= 1
                separations = dict(mover.separations)
                found, settled = mover.settle(kicked, bars, graph.edges + _SPARE_EDGES)
                if settled and found.edges < graph.edges:
                    graph = found
                    break
                mover.separations = separations
            else:
                break
    except OutOfWorkError:
        return graph, False
    return graph, True
