"""Every method against the blanket read off the DAG."""

import itertools

import networkx as nx
import numpy as np
import pytest
from support import random_dag

import sepset

METHODS = ["iamb", "inter-iamb", "pcmb", "ipc-mb"]
COUNTER_EXAMPLES = ["TA BA AY BY TC YC", "TA BA AY BY", "AT AY", "TC YC"]


def assert_exact(dag, blanket):
    target, arrows = blanket.target, set(dag.directed)
    children = {b for a, b in arrows if a == target}
    neighbors = children | {a for a, b in arrows if b == target}
    spouses = {a for a, b in arrows if b in children} - neighbors - {target}
    assert sorted(blanket.members) == sorted(neighbors | spouses), (dag.directed, target)
    if "iamb" in blanket.method:
        assert blanket.neighbors is blanket.spouses is None
        return
    assert (set(blanket.neighbors), set(blanket.spouses)) == (neighbors, spouses)
    assert set(blanket.shared_children) == spouses
    for spouse, shared in blanket.shared_children.items():
        assert shared and set(shared) <= {child for child in children if (spouse, child) in arrows}


@pytest.mark.parametrize("method", METHODS)
def test_a_thousand_random_dags(method):
    for first in range(0, 1000, 10):  # ten at a time, side by side in one graph, to share the overhead
        parts = [(f"{seed}:", random_dag(seed, most=8)) for seed in range(first, first + 10)]
        dag = sepset.Graph(
            [prefix + name for prefix, part in parts for name in part.nodes],
            [(prefix + a, prefix + b) for prefix, part in parts for a, b in part.directed],
        )
        blankets = sepset.markov_blankets(dag, method, n_jobs=1)
        assert tuple(blankets) == dag.nodes
        for blanket in blankets.values():
            assert_exact(dag, blanket)
            assert not blanket.warnings


@pytest.mark.parametrize("method", METHODS)
def test_the_textbook_on_random_dags(method):
    for dag in map(random_dag, range(20)):
        for blanket in sepset.markov_blankets(dag, method, textbook=True, n_jobs=1).values():
            assert_exact(dag, blanket)


@pytest.mark.parametrize("textbook", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("edges", COUNTER_EXAMPLES)
def test_counter_examples_to_the_uncorrected_methods(edges, method, textbook):
    nodes = sorted(set(edges) - {" "})
    for order in (nodes, nodes[::-1]):
        dag = sepset.Graph(order, map(tuple, edges.split()))
        for target in nodes:
            assert_exact(dag, sepset.markov_blanket(dag, target, method, textbook=textbook))


@pytest.mark.parametrize("method", METHODS)
def test_many_targets_in_several_groups(method):
    rng = np.random.default_rng(0)
    names = [f"v{i}" for i in range(90)]
    dag = sepset.Graph(names, [pair for pair in itertools.combinations(names, 2) if rng.random() < 0.015])
    for targets in (None, names[::-2], names[5:8]):
        blankets = sepset.markov_blankets(dag, method, targets=targets)
        assert list(blankets) == (targets or names)
        for blanket in blankets.values():
            assert_exact(dag, blanket)


@pytest.mark.parametrize("method", METHODS)
def test_every_explanation_is_true_of_the_dag(method):
    for seed in range(25):
        dag = random_dag(seed)
        graph = nx.DiGraph(dag.directed)
        graph.add_nodes_from(dag.nodes)
        for target, blanket in sepset.markov_blankets(dag, method).items():
            for name in set(dag.nodes) - {target}:
                why, inside = blanket.explain(name), name in blanket.members
                assert nx.is_d_separator(graph, target, name, set(why.given)) != inside
                assert why.separating_set == (None if inside else why.given)
                assert (why.p_value, why.rows) == (0.0 if inside else 1.0, None)


def random_knowledge(dag, rng):
    """Knowledge that is true of the DAG."""
    graph = nx.DiGraph(dag.directed)
    graph.add_nodes_from(dag.nodes)
    order = [name for name in nx.topological_sort(graph) if rng.random() < 0.7]
    absent = [pair for pair in itertools.permutations(dag.nodes, 2) if pair not in dag.directed]
    return sepset.Knowledge(
        [order[:2], order[2:4], order[4:]],
        [pair for pair in absent if rng.random() < 0.5],
        [pair for pair in dag.directed if rng.random() < 0.3],
    )


@pytest.mark.parametrize("method", METHODS)
def test_correct_knowledge_changes_nothing(method):
    for seed in range(60):
        dag = random_dag(seed)
        knowledge = random_knowledge(dag, np.random.default_rng(seed))
        for blanket in sepset.markov_blankets(dag, method, knowledge=knowledge).values():
            assert_exact(dag, blanket)
            assert not any("disagree" in warning for warning in blanket.warnings)


@pytest.mark.parametrize("method", METHODS)
def test_false_knowledge_is_obeyed_and_reported(method):
    for seed in range(60):
        dag, other = random_dag(seed, 6, 6), random_dag(seed + 1000, 6, 6)
        knowledge = random_knowledge(other, np.random.default_rng(seed))
        tier = {name: i for i, names in enumerate(knowledge.tiers) for name in names}
        banned = {*knowledge.forbidden, *((b, a) for a, b in knowledge.required)}
        banned |= {(a, b) for a in tier for b in tier if tier[a] > tier[b]}
        plain = sepset.markov_blankets(dag, method)
        for target, blanket in sepset.markov_blankets(dag, method, knowledge=knowledge).items():
            required = {name for pair in knowledge.required if target in pair for name in pair} - {target}
            assert required <= set(blanket.members if blanket.neighbors is None else blanket.neighbors)
            assert not any({(target, x), (x, target)} <= banned for x in blanket.neighbors or ())
            for spouse, children in blanket.shared_children.items():
                assert not any({(target, x), (spouse, x)} & banned for x in children)
            if set(blanket.members) != set(plain[target].members):
                assert any("disagree" in warning for warning in blanket.warnings)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_max_depth_bounds_every_set(method, depth):
    for seed in range(10):
        for blanket in sepset.markov_blankets(random_dag(seed), method, max_depth=depth).values():
            assert max(blanket.cost.by_size, default=0) <= depth


@pytest.mark.parametrize("method", METHODS)
def test_a_blanket_cut_short_by_max_depth_says_so(method):
    dag = sepset.Graph("TCY", [("T", "C"), ("Y", "C")])
    with pytest.warns(sepset.SepsetWarning, match="max_depth"):
        assert sepset.markov_blanket(dag, "T", method, max_depth=0).members == ("C",)


@pytest.mark.parametrize(
    ("method", "by_size", "distinct", "passes"),
    [
        # Grow: C and Y, then Y given C. Shrink: C given Y, Y given C.
        ("iamb", {0: 2, 1: 3}, 4, 4),
        # T: 2 marginal tests. C: 2 marginal, 2 given the other parent. Then Y given C.
        ("ipc-mb", {0: 4, 1: 3}, 6, 4),
    ],
)
def test_textbook_counts_on_a_collider(method, by_size, distinct, passes):
    cost = sepset.markov_blanket(
        sepset.Graph("TCY", [("T", "C"), ("Y", "C")]), "T", method, textbook=True
    ).cost
    assert (cost.by_size, cost.distinct_tests, cost.data_passes) == (by_size, distinct, passes)
