"""P3PC's screen on large sets, and the re-check of a pair against small ones."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sepset import ci
from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.search.by_tests.skeleton import Edges, frozen_level
from sepset.search.evidence import EvidenceLog, among
from sepset.search.plan import Plan


def with_screen(plan: Plan, own: Collection[str] = ()) -> Plan:
    """Counts have no rows to spare for large sets, and the model tests are costly and unreliable there."""
    suits = plan.test._screens or plan.test.name in own
    return replace(plan, screen=plan.screen or (plan.test if suits else ci.Block()))


def screen_pairs(asker: Asker, edges: Edges, plan: Plan) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Test each pair on up to c1 random sets that leave out c2 variables, the pair among them.

    Return which pairs were separated, and for each pair its last answer and left-out variables.
    """
    x, y = edges
    asker.tester.prepare_large_sets(asker.pool.local)
    rng = np.random.default_rng(plan.seed)
    removed = np.zeros(len(x), bool)
    answers, left_out = np.empty((len(x), 4)), np.empty((len(x), plan.c2 - 2), np.int64)
    for _ in range(plan.c1):
        asker.ledger.begin_pass("screen")
        asked = np.flatnonzero(~removed)
        left_out[asked] = _draw_others(rng, asker.tester.variables, x[asked], y[asked], plan.c2 - 2)
        replies = asker.all_but(x[asked], y[asked], Sets.of_rows(left_out[asked]))
        answers[asked], removed[asked] = replies.answers, asker.separated(replies)
    return removed, answers, left_out


def _draw_others(
    rng: np.random.Generator, variables: int, x: np.ndarray, y: np.ndarray, size: int
) -> np.ndarray:
    """For each pair, `size` distinct variables other than its own, uniformly."""
    taken = np.column_stack([x, y])
    for _ in range(size):
        drawn = rng.integers(variables - taken.shape[1], size=len(x))
        for skipped in np.sort(taken, axis=1).T:
            drawn += drawn >= skipped
        taken = np.column_stack([taken, drawn])
    return np.sort(taken[:, 2:], axis=1)


def seek_separators(
    asker: Asker, pairs: Edges, pools: Sets, log: EvidenceLog, step: str, plan: Plan, thorough: bool = True
) -> np.ndarray:
    """Which of these pairs a set of their neighbours separates. The likeliest sets go first.

    Those are the common neighbours, then all of the one end's, then all of the other's.
    If `thorough`, every subset of either follows.
    """
    x, y = pairs
    found = np.zeros(len(x), bool)
    deepest = int(min(log.variables, plan.max_depth))
    for turn in range(0 if thorough else 1, 3):
        asked = np.flatnonzero(~found)
        guesses = _likely_sets((x[asked], y[asked]), pools, turn)
        usable = np.flatnonzero((guesses.sizes() > 0) & (guesses.sizes() <= deepest))
        asked, sets = asked[usable], guesses.take(usable)
        asker.ledger.begin_pass(step)
        replies = asker.listed(x[asked], y[asked], sets)
        log.add(step, x[asked], y[asked], replies.answers, sets)
        found[asked] = asker.separated(replies)
    for size in range(1, deepest + 1 if thorough else 0):
        asked = np.flatnonzero(~found)
        kept, answered = frozen_level(asker, (x[asked], y[asked]), pools, size, log, plan)
        if not answered:
            break
        asker.ledger.passes += 1
        found[asked] = ~kept
    return found


def _likely_sets(pairs: Edges, pools: Sets, turn: int) -> Sets:
    """For each pair, by turn: the common neighbours, those of the end that has fewer, those of the other."""
    variables, (x, y) = len(pools.starts) - 1, pairs
    links = pools.owners() * variables + pools.members
    of_x, of_y = (pools.sizes()[a] - among(a * variables + b, links) for a, b in ((x, y), (y, x)))
    from_x = (of_x <= of_y) == (turn < 2)
    neighbors = pools.take(np.where(from_x, x, y))
    other = np.where(from_x, y, x)[neighbors.owners()]
    if turn == 0:
        return neighbors.where(among(other * variables + neighbors.members, links))
    return neighbors.where(neighbors.members != other)
