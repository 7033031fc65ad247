"""The best DAG for a score: from several starts, among the pairs that the screen leaves."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.parallel.pool import Pool
from sepset.score.protocol import Score
from sepset.search.by_score.climb import Climber, Dag, Screened
from sepset.search.by_score.first_order import order_by_least_fill
from sepset.search.by_score.horizon import nearest_pairs
from sepset.search.by_score.imputation import Filler
from sepset.search.by_score.scored_dag import ScoredDag, merged

# Tuned on random graphs of 20 to 1,000 variables, and the published networks.
_SCREEN_ALPHA, _FALSE_CANDIDATES = 0.01, 2  # the second is per variable
_DENSE_SHARE = 0.2  # of the pairs; past it the screen saves little, and its losses trap a search
_MOST_WITHOUT_HORIZON = 100  # features
_GUIDED_STARTS, _GUIDED_SIZES = 2, range(30, 300)  # a smaller search is instant; a larger order is slow
_AGREEING_STARTS, _NEAR = 2, 1  # so many, within so many penalties of the best, end a search
_FILLING_ROUNDS, _DRAWS_PER_ROUND = 6, 8


class Effort(NamedTuple):
    most_starts: int
    patience: int  # rounds without gain that end a start
    most_rounds: float = math.inf


# By the number of variables. Starts are merged part by part, so a large graph needs only a few.
_EFFORTS = ((150, Effort(8, 3)), (400, Effort(4, 2)), (math.inf, Effort(2, 1)))
QUICK = Effort(1, 1)
REFIT = Effort(2, 1)  # its errors of search are small beside those of sampling
# So they are on few rows, where every round finds one more gain by chance.
_WITHIN_HORIZON, _FEW_ROUNDS = Effort(2, 2), 6


def effort_for(variables: int) -> Effort:
    return next(effort for most, effort in _EFFORTS if variables <= most)


class Ascent(NamedTuple):
    """What every start shares."""

    score: Score
    rules: np.ndarray
    screened: Screened
    seed: int
    effort: Effort
    start: Dag | None = None  # of the first start


def screen(score: Score, rules: np.ndarray, pool: Pool, ledger: Ledger) -> Screened:
    """The pairs that are dependent given all others or, if that is not testable, a horizon for the search."""
    ledger.begin_pass("screen")
    screener, size = score.screener(pool.local), score.variables
    if screener is None or screener.large_set_obstacle():
        if score.single or score.tester.width <= _MOST_WITHOUT_HORIZON:
            return Screened(np.empty(0, np.int64))
        ledger.count(score.tester.settings.name, 0, math.comb(size, 2))
        return Screened(np.empty(0, np.int64), nearest_pairs(score, rules, pool.local))
    screener.prepare_large_sets(pool.local)
    sweep = Asker(screener, pool, ledger, min(_SCREEN_ALPHA, _FALSE_CANDIDATES / size)).every_pair(
        given_all=True
    )
    x, y = sweep[:2]
    possible = np.triu(rules | rules.T) if len(rules) else None
    if possible is not None:
        x, y = x[possible[x, y] > 0], y[possible[x, y] > 0]
    if len(x) > _DENSE_SHARE * (math.comb(size, 2) if possible is None else np.count_nonzero(possible)):
        x, y = np.triu_indices(size, 1) if possible is None else np.nonzero(possible)
    return Screened(np.concatenate([x * size + y, y * size + x]))


def best_of(ascent: Ascent, pool: Pool, ledger: Ledger, phase: str) -> ScoredDag:
    """Add starts until one reaches the best so far by itself, and does not improve on it.

    A wide pool runs starts that may prove needless. They are not counted, so any pool gives the same.
    """
    ledger.begin_pass(phase)
    if ascent.screened.horizon is not None:
        ascent = ascent._replace(effort=min(ascent.effort, _WITHIN_HORIZON)._replace(most_rounds=_FEW_ROUNDS))
    score, numbers, best = ascent.score, range(ascent.effort.most_starts), None
    agreeing = 0
    for first in numbers[:: pool.width]:
        for dag, comparisons in pool.map(
            _climb, ascent, numbers[first : first + pool.width], "searching orders"
        ):
            for size in np.flatnonzero(comparisons).tolist():
                ledger.count(score.tester.settings.name, size, int(comparisons[size]))
            before, best = best.score if best else math.inf, merged(best or dag, dag, score.tolerance)
            if best.score < before - score.variables * score.tolerance:
                agreeing = 0
            agreeing += dag.score < best.score + _NEAR * score.penalty
            if agreeing >= _AGREEING_STARTS:
                return best
    assert best is not None
    return best


def _climb(ascent: Ascent, number: int) -> tuple[ScoredDag, np.ndarray]:
    climber = Climber(ascent.score, ascent.rules, [ascent.seed, number])
    start, score, size = None if number else ascent.start, ascent.score, ascent.score.variables
    is_dense = len(ascent.screened.lasting) == size * (size - 1) and not len(ascent.rules)
    if is_dense and score.single and start is None and number < _GUIDED_STARTS and size in _GUIDED_SIZES:
        correlation = score.association(Pool()).correlations(slice(None))
        climber.arrange(order_by_least_fill(correlation, score.rows, climber.rng))
    return climber.climb(
        ascent.screened, ascent.effort.patience, start, ascent.effort.most_rounds
    ), climber.search.comparisons


def with_gaps_filled(ascent: Ascent, pool: Pool, ledger: Ledger, bind: Callable[..., Score]) -> Ascent:
    """Counts on different rows cannot be compared, so alternate between a network and a completed table."""
    filler, parents = Filler(ascent.score.tester.table, ascent.seed), ascent.start
    for _ in range(_FILLING_ROUNDS):
        trial = ascent._replace(
            score=bind(filler.completed()), effort=REFIT if ascent.effort > REFIT else QUICK, start=parents
        )
        parents = best_of(trial, pool, ledger, "gaps").parents
        for _ in range(_DRAWS_PER_ROUND):
            filler.redraw(parents)
    return ascent._replace(score=bind(filler.completed()), start=parents)
