"""Each score's step against the same score worked out plainly."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln
from support import sampled
from workloads import tables

import sepset
from sepset.ci.requests import Sets
from sepset.data.check.prepare import prepare
from sepset.graph.equivalence import chain_components, component_parents, cpdag_of
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score
from sepset.search.by_score.climb import Climber
from sepset.search.by_score.first_order import order_by_least_fill
from sepset.search.by_score.scored_dag import ScoredDag, merged

ROWS, NODES = 6400, 7  # at these rows every coefficient costs ln N


def plain_score(frame, y, parents):
    names = frame.columns[list(parents)].tolist()
    prior = 2 * math.log(NODES) * len(names)
    if (frame.dtypes == "category").all():

        def evidence(columns):
            """The mean of this joint table's log marginal likelihood and its charged log likelihood."""
            cells = (
                frame[columns].value_counts().reset_index(name="count")
                if columns
                else pd.DataFrame({"count": [ROWS]})
            )
            counts = cells["count"][cells["count"] > 0]
            shares = (frame[c].value_counts(normalize=True)[cells[c]].to_numpy() for c in columns)
            expected = 30 * math.prod(shares)
            bayes = (gammaln(expected + cells["count"]) - gammaln(expected)).sum()
            charge = 1.5 * (len(counts) + (counts == 1).sum()) / (1.001 - len(counts) / ROWS)
            return (bayes + (counts * np.log(counts)).sum() - charge) / 2

        return prior + 5 * len(names) - 2 * (evidence([*names, frame.columns[y]]) - evidence(names))

    def columns(names):
        return pd.get_dummies(frame[names], drop_first=True).to_numpy(float) if names else np.empty((ROWS, 0))

    effect, design = columns([frame.columns[y]]), np.column_stack([np.ones(ROWS), columns(names)])
    left = effect - design @ np.linalg.lstsq(design, effect, rcond=None)[0]
    volumes = [np.linalg.slogdet(np.atleast_2d(np.cov(values.T)))[1] for values in (left, effect)]
    return ROWS * (volumes[0] - volumes[1]) + math.log(ROWS) * effect.shape[1] * (design.shape[1] - 1) + prior


@pytest.fixture(params=["linear", "mixed", "categorical"])
def case(request):
    frame = sampled(request.param, 5, nodes=NODES, rows=ROWS, degree=3)[0]
    test = {"linear": sepset.ci.FisherZ(), "mixed": sepset.ci.Block(linear=True)}.get(
        request.param, sepset.ci.G2()
    )
    return frame, bind_score(test, prepare(frame, keep_order=True)[0], 0, Pool())


def total(score, variables, parents):
    """Against no parents, since a score may leave out a constant."""
    state = score.new_state(NODES)
    return (
        score.of_families(state, variables, parents)
        - score.of_families(state, variables, [()] * len(parents))
    ).sum()


def test_scores_match(case):
    frame, score = case
    rng = np.random.default_rng(0)
    for size in (0, 1, 1, 2, 3, 5):
        y, *parents = rng.choice(NODES, size + 1, replace=False).tolist()
        plain = plain_score(frame, y, parents) - plain_score(frame, y, [])
        assert total(score, [y], [parents]) == pytest.approx(plain, abs=0.2)


@pytest.mark.parametrize("full", [False, True])
def test_a_refit_takes_the_plain_greedy_path(case, full):
    frame, score = case
    climber = Climber(score, np.empty((0, 0), np.int8), [0])
    start = [set(range(y if full else 0)) for y in range(NODES)]
    climber.search.place[:] = np.arange(NODES)
    found = climber._run(Sets.of(start), None)
    for y, parents in enumerate(start):
        while True:
            best = min(
                [parents, *(parents ^ {x} for x in range(y))], key=lambda p, y=y: plain_score(frame, y, p)
            )
            if best == parents:
                break
            parents = best
        assert set(found.at(y)) == parents


def test_equivalent_dags_score_alike(case):
    _, score = case
    dag = [set(), {0}, {0, 1}, {2}, {2}, set(), {4, 5}]
    graph = cpdag_of(dag)
    families = {}
    for nodes in chain_components(graph):
        families |= component_parents(graph, nodes, nodes[-1:])
    twin = [families[y] for y in range(NODES)]
    assert twin != dag
    assert total(score, range(NODES), twin) == pytest.approx(total(score, range(NODES), dag), abs=0.05)


def test_merging_takes_the_better_of_each_part():
    first = ScoredDag([set(), {0}, set(), set()], np.array([0.0, -5.0, 0.0, 0.0]))
    second = ScoredDag([set(), set(), set(), {2}], np.array([0.0, 0.0, 0.0, -3.0]))
    assert merged(first, second, 1e-9).parents == [set(), {0}, set(), {2}]


def test_the_first_order_of_a_dense_graph_needs_few_more_edges_than_the_true_one():
    frame, arcs = tables.make("linear-40-6:20000", 0)
    correlation = np.corrcoef(frame.to_numpy().T)

    def edges(order):
        """Those of the DAG in which each variable is regressed on all before it."""
        weights = np.linalg.inv(np.linalg.cholesky(correlation[np.ix_(order, order)]))
        count = 0
        for y in range(1, len(order)):
            precision = weights[: y + 1].T @ weights[: y + 1]
            count += np.count_nonzero(
                len(frame) * precision[y, :y] ** 2 > 16 * precision[y, y] * precision.diagonal()[:y]
            )
        return count

    rng = np.random.default_rng(0)
    assert edges(order_by_least_fill(correlation, len(frame), rng)) < 1.3 * len(arcs)
    assert edges(rng.permutation(40)) > 2 * len(arcs)
