"""PC's search for the skeleton (Spirtes and Glymour 1991), and PC-stable (Colombo and Maathuis 2014)."""

from collections.abc import Callable
from itertools import count

import numpy as np

from sepset.ci.asker import Asker
from sepset.ci.requests import CACHED, COMPUTED, NO_POOL, Replies, Sets
from sepset.search.evidence import EvidenceLog
from sepset.search.plan import Plan

Edges = tuple[np.ndarray, np.ndarray]  # x and y, with x < y
Level = Callable[..., tuple[np.ndarray, bool]]


def possible_parents(variables: int, edges: Edges, plan: Plan) -> Sets:
    """Each variable's neighbours that could be its parents, since one end's parents separate a pair."""
    x, y = edges
    if plan.constraints is None:
        return Sets.neighbors(variables, x, y)
    causes, effects = np.concatenate([x, y]), np.concatenate([y, x])
    allowed = plan.constraints.allowed[causes, effects]
    required = np.array(plan.constraints.required, np.int64).reshape(-1, 2).T
    return Sets.grouped(
        variables, np.append(effects[allowed], required[1]), np.append(causes[allowed], required[0])
    )


def thin(
    asker: Asker, edges: Edges, log: EvidenceLog, plan: Plan, level: Level, first_size: int = 1
) -> Edges:
    """Remove the edges that some subset of one end's neighbours separates, smallest subsets first."""
    for size in count(first_size):
        if size > plan.max_depth:
            break
        pools = possible_parents(log.variables, edges, plan)
        asker.ledger.phase = "subsets"
        kept, answered = level(asker, edges, pools, size, log, plan)
        edges = edges[0][kept], edges[1][kept]
        if not answered:  # no subset is left, or none was testable
            break
        asker.ledger.passes += 1
    return edges


def frozen_level(
    asker: Asker, edges: Edges, pools: Sets, size: int, log: EvidenceLog, plan: Plan
) -> tuple[np.ndarray, bool]:
    """Every pair sees the neighbours that the level began with, so all can be asked at once."""
    kept, answered = np.ones(len(edges[0]), bool), False
    enough = pools.sizes() >= size
    for second, (x, y) in enumerate((edges, edges[::-1])):
        asked = np.flatnonzero(kept & enough[x])
        asked = asked[np.argsort(x[asked], kind="stable")]  # pairs with one pool go together
        x, y = x[asked], y[asked]
        replies = asker.first_separating(x, y, pools, x, size, y if second and not plan.textbook else NO_POOL)
        log.add_replies(asker.ledger.phase, x, y, replies)
        kept[asked] = ~asker.separated(replies)
        answered |= _any_answer(replies)
    return kept, answered


def level_in_turn(
    asker: Asker, edges: Edges, pools: Sets, size: int, log: EvidenceLog, plan: Plan
) -> tuple[np.ndarray, bool]:
    """Each pair sees the removals made before it."""
    kept, answered = np.ones(len(edges[0]), bool), False
    neighbors = [pools.at(v) for v in range(log.variables)]
    ends = list(zip(edges[0].tolist(), edges[1].tolist()))
    turns = sorted((x, y, edge) for edge, pair in enumerate(ends) for x, y in (pair, pair[::-1]))
    for x, y, edge in turns:
        if not kept[edge] or len(neighbors[x]) - (y in neighbors[x]) < size:
            continue
        tried = 1 if x > y and not plan.textbook else NO_POOL
        replies = asker.first_separating([x], [y], Sets.of([neighbors[x], neighbors[y]]), 0, size, tried)
        log.add_replies("subsets", np.array([x]), np.array([y]), replies)
        answered |= _any_answer(replies)
        if asker.separated(replies)[0]:
            kept[edge] = False
            neighbors[x] = [v for v in neighbors[x] if v != y]
            neighbors[y] = [v for v in neighbors[y] if v != x]
    return kept, answered


def _any_answer(replies: Replies) -> bool:
    totals = replies.counts.sum(axis=0)
    return bool(totals[COMPUTED] or totals[CACHED])
