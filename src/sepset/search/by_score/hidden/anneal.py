"""Annealing over arrows and links: several short runs from one start, merged part by part."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from graphlib import CycleError
from typing import NamedTuple

import numpy as np

from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.mag import LinkedDag
from sepset.graph.marks import ARROWHEAD, TAIL
from sepset.parallel.pool import Pool, stop_flag
from sepset.score.gaussian import GaussianScore
from sepset.search.by_score.hidden.districts import MOST_MEMBERS, fitter_for
from sepset.search.by_score.hidden.moves import DRAWS, make_moves
from sepset.search.by_score.hidden.terms import MOST_FURTHER_FEATURES, Terms, terms_of
from sepset.search.by_score.hidden.working import CHILD, LINKED, NEEDED, PARENT, graph_of, working_of
from sepset.search.by_score.refit import FORBIDDEN, FREE, REQUIRED
from sepset.search.by_score.rules import rules_for
from sepset.search.fit import Fit
from sepset.search.pag_orientation import linkable

# Tuned on the benchmark's linear tables, at seeds 10 to 15. One long run does worse than several short ones.
_RUNS, _RESAMPLE_RUNS = 4, 1
_MOVES = 250  # per variable, in each run
_HOT, _COLD = 4.0, 0.7
_DODGED = 1.1  # times the usual charge; unskewed columns stay well below it
_STAGES = 10  # after each, the best graph takes what it can from the present one; the last is at zero heat


class _Task(NamedTuple):
    """What every run shares."""

    terms: Terms
    start: LinkedDag
    rules: np.ndarray
    seed: int
    tolerance: float


class _Scored(NamedTuple):
    graph: LinkedDag
    scores: np.ndarray  # per variable: an equal share of its district's


def anneal(start: LinkedDag, fit: Fit, score: GaussianScore, pool: Pool) -> LinkedDag:
    """The best graph met, by the fit's score."""
    plan, ledger = fit.plan, fit.ledger
    mended = plan.mending.added | plan.mending.removed if plan.mending else frozenset()
    terms = terms_of(score, start.parents, {v for pair in mended for v in pair})
    rules = _rules_of(score.tester.table, plan.constraints, start, terms.held)
    task = _Task(terms, start, rules, plan.seed, score.tolerance)
    runs = range(_RESAMPLE_RUNS if plan.resample else _RUNS)
    ledger.begin_pass("hidden causes")
    found, weighed = zip(*pool.map(_run, task, runs, "seeking hidden causes"))
    for size, count in enumerate(np.sum(weighed, axis=0).tolist()):
        ledger.count(score.tester.settings.name, size, count)
    best: _Scored = reduce(partial(_merged, task), found)
    return _simplified(task, best).graph


def _simplified(task: _Task, best: _Scored) -> _Scored:
    """Start again from the graph's MAG, if that has an edge whose charge the graph dodges.

    A pair of skewed variables pays more for an edge, which links by way of a third can dodge, at the cost of
    a false edge. The MAG joins the pair anyway, so here it pays no more than its ends do elsewhere.
    """
    marks = best.graph.mag()
    into = [{a for a in ends if marks[a][b] == ARROWHEAD} for b, ends in enumerate(marks)]
    parents = [{a for a in causes if marks[b][a] == TAIL} for b, causes in enumerate(into)]
    mag = LinkedDag(parents, [near - causes for near, causes in zip(into, parents)])
    inflation, least = task.terms.inflation.copy(), task.terms.inflation.min(axis=1)
    for b, near in enumerate(into):
        for a in near - best.graph.parents[b] - best.graph.links[b]:
            if b not in best.graph.parents[a]:
                inflation[a, b] = inflation[b, a] = max(least[a], least[b])
    if not (task.terms.inflation > _DODGED * inflation).any() or not _may_start(task, mag):
        return best
    again = task._replace(start=mag, terms=task.terms._replace(inflation=inflation))
    return _merged(task, best, _run(again, _RUNS, hottest=0.0)[0])


def _may_start(task: _Task, graph: LinkedDag) -> bool:
    """Whether the graph keeps the rules, and each of its districts is small enough to fit."""
    terms, rules = task.terms, task.rules
    for v, (causes, links) in enumerate(zip(graph.parents, graph.links)):
        district = graph.district(v)
        near = set(district).union(*(graph.parents[u] for u in district))
        further = sum(int(terms.widths[u, w]) - 1 for u in district for w in graph.parents[u])
        if len(district) > MOST_MEMBERS or len(near) > terms.most_parents + 1:
            return False
        if not terms.held[v] and further > MOST_FURTHER_FEATURES:
            return False
        if len(rules) and (
            any(rules[v, u] & PARENT for u in causes)
            or any(rules[v, u] & LINKED for u in links)
            or not causes.issuperset(np.flatnonzero(rules[v] & PARENT << NEEDED).tolist())
        ):
            return False
    return _is_valid(graph, rules)


def _rules_of(
    table: Table, constraints: Constraints | None, start: LinkedDag, held: np.ndarray
) -> np.ndarray:
    """`refine`'s rules for arrows, and those for links, as `Working.rules`."""
    arrows, derived, blind = rules_for(table, constraints)
    if held.any() and not len(arrows):
        arrows = np.full((len(held), len(held)), FREE, np.int8)
    may_link = linkable(constraints) if constraints else np.ones(arrows.shape, bool)
    for v in np.flatnonzero(held).tolist():
        arrows[v] = FORBIDDEN
        arrows[v, list(start.parents[v])] = REQUIRED
        may_link[v] = may_link[:, v] = False
    for _, coarse in derived:  # it has no noise, so nothing hidden drives it
        may_link[coarse] = may_link[:, coarse] = False
    for a, b in blind:
        may_link[a, b] = may_link[b, a] = False
    rules = np.where(may_link, np.int8(0), np.int8(LINKED))
    for bit, matrix in ((PARENT, arrows), (CHILD, arrows.T)):
        rules[matrix == FORBIDDEN] |= bit
        rules[matrix == REQUIRED] |= bit << NEEDED
    return rules


def _run(task: _Task, number: int, hottest: float = _HOT) -> tuple[_Scored, np.ndarray]:
    rng, size = np.random.default_rng([task.seed, 3, number]), len(task.start.parents)
    work = working_of(task.start, task.rules)
    fit, weighed = fitter_for(task.terms, work), np.zeros(work.bits.shape[1] + 1, np.int64)

    def after(heat: np.ndarray) -> _Scored:
        scores = np.empty(size)
        make_moves(fit, work, rng.random((len(heat), DRAWS)), heat, stop_flag(), scores, weighed)
        if stop_flag()[0]:
            raise KeyboardInterrupt
        return _Scored(graph_of(work), scores)

    stages = np.array_split(np.geomspace(_HOT, _COLD, _MOVES * size) * (hottest / _HOT), _STAGES)
    return reduce(partial(_merged, task), map(after, [np.empty(0), *stages[:-1], 0 * stages[-1]])), weighed


def _merged(task: _Task, first: _Scored, second: _Scored) -> _Scored:
    """The better graph, improved wherever the other does better on a part in which they differ."""
    overtaken = second.scores.sum() < first.scores.sum() - task.tolerance
    best, other = (second, first) if overtaken else (first, second)
    parts = _differing_parts(best.graph, other.graph)
    better = [part for part in parts if other.scores[part].sum() < best.scores[part].sum() - task.tolerance]
    return _taking(better, best, other, task.rules)


def _taking(parts: Sequence[list[int]], best: _Scored, other: _Scored, rules: np.ndarray) -> _Scored:
    """Take all the parts at once. If that closes a cycle or breaks the knowledge, take each half in turn."""
    if not parts:
        return best
    graph, scores = LinkedDag(list(best.graph.parents), best.graph.links), best.scores.copy()
    for v in (v for part in parts for v in part):
        graph.parents[v], graph.links[v] = other.graph.parents[v], other.graph.links[v]
        scores[v] = other.scores[v]
    if _is_valid(graph, rules):
        return _Scored(graph, scores)
    if half := len(parts) // 2:
        return _taking(parts[half:], _taking(parts[:half], best, other, rules), other, rules)
    return best


def _is_valid(graph: LinkedDag, rules: np.ndarray) -> bool:
    try:
        graph.order  # noqa: B018
    except CycleError:
        return False
    return not len(rules) or next(graph.wrongly_caused(lambda a, b: not rules[b, a] & PARENT), None) is None


def _differing_parts(first: LinkedDag, second: LinkedDag) -> Iterator[list[int]]:
    """The variables whose edges differ, with their districts, grouped where a differing arrow joins two."""
    differing = {
        v
        for v in range(len(first.parents))
        if first.parents[v] != second.parents[v] or first.links[v] != second.links[v]
    }
    ties = LinkedDag(first.parents, [ours | theirs for ours, theirs in zip(first.links, second.links)])
    for v in differing:
        for u in (first.parents[v] ^ second.parents[v]) & differing:
            ties.link(u, v)
    for v in sorted(differing):
        if v in differing:
            differing.difference_update(part := ties.district(v))
            yield part
