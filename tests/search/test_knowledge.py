"""Every search obeys the knowledge, gains from it when it is true, and says when the data disagree."""

import itertools

import awkward
import networkx as nx
import numpy as np
import pytest
from support import edges_of, random_dag

import sepset
from sepset.graph.graph import find_cycle

BY_TESTS = ["pc", "pc-stable", "p3pc", "peel"]


def knowledge_of(dag, seed):
    """Random statements that are all true of this DAG."""
    rng = np.random.default_rng(seed)
    order = [name for name in nx.topological_sort(dag.to_networkx()) if rng.random() < 0.6]
    tiers = (
        [tier.tolist() for tier in np.array_split(order, 3)] if rng.random() < 0.6 and len(order) > 1 else []
    )
    absent = [pair for pair in itertools.permutations(dag.nodes, 2) if pair not in dag.directed]
    forbidden = [pair for pair in absent if rng.random() < 0.3]
    return sepset.Knowledge(tiers, forbidden, [pair for pair in dag.directed if rng.random() < 0.2])


def assert_obeys(graph, knowledge):
    tier = {name: number for number, names in enumerate(knowledge.tiers) for name in names}
    for a, b in (*graph.directed, *graph.undirected, *(pair[::-1] for pair in graph.undirected)):
        assert (a, b) not in knowledge.forbidden
        assert not (a in tier and b in tier and tier[a] > tier[b])
    assert set(knowledge.required) <= set(graph.directed)
    assert not find_cycle(graph.directed)


@pytest.mark.parametrize("method", BY_TESTS)
def test_true_knowledge_keeps_an_oracle_right_and_saves_tests(method):
    saved = 0
    for seed in range(150):
        dag = random_dag(seed, least=3)
        knowledge = knowledge_of(dag, seed)
        result = sepset.discover(dag, method, knowledge=knowledge)
        assert edges_of(result.graph) == edges_of(dag), seed
        assert set(dag.cpdag().directed) <= set(result.graph.directed) <= set(dag.directed), seed
        assert_obeys(result.graph, knowledge)
        assert result.warnings == [], seed
        saved += sepset.discover(dag, method).cost.tests - result.cost.tests
    assert saved > 0


@pytest.mark.parametrize("method", [*BY_TESTS, "refine"])
def test_any_knowledge_is_obeyed_without_a_cycle(method):
    for seed in range(60):
        dag = random_dag(seed, least=7, most=7)
        knowledge = knowledge_of(random_dag(seed + seed % 3, least=7, most=7), seed)  # mostly of another DAG
        kind = ("linear", "categorical", "mixed", None)[seed % (3 if method == "refine" else 4)]
        data = sepset.simulate.sample(dag, 300, kind=kind, seed=seed) if kind else dag
        result = sepset.discover(data, method, knowledge=knowledge, bootstrap=0)
        assert_obeys(result.graph, knowledge)
        for a, b in itertools.combinations(dag.nodes, 2):
            assert bool(result.explain(a, b).edge) == (frozenset((a, b)) in edges_of(result.graph))


@pytest.mark.parametrize("method", BY_TESTS)
def test_forbidding_round_a_triangle_drops_an_edge_and_says_so(method):
    triangle = sepset.Graph("abc", [("a", "b"), ("b", "c"), ("a", "c")])
    knowledge = sepset.Knowledge(forbidden=[("b", "a"), ("c", "b"), ("a", "c")])
    result = sepset.discover(triangle, method, knowledge=knowledge)
    assert len(result.graph.directed) == 2
    assert "disagree" in result.warnings[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("kind", ["numbers", "categories"])
@pytest.mark.parametrize("method", ["auto", "pc-stable", "p3pc"])
def test_awkward_knowledge(method, kind, seed):
    frame = awkward.base(kind, seed=seed)
    for case, (statements, behaviour) in awkward.KNOWLEDGE.items():
        if behaviour.startswith("refused"):
            with pytest.raises(sepset.InputError, match="Typo" if case == "unknown_name" else "requir"):
                sepset.discover(frame, method, knowledge=sepset.Knowledge(**statements))
            continue
        result = sepset.discover(frame, method, knowledge=sepset.Knowledge(**statements))
        assert_obeys(result.graph, result.knowledge)
        if behaviour.startswith("truth"):
            assert (result.graph, result.warnings) == (sepset.Graph("ABCDE", awkward.TRUTH), []), case
        elif case == "require_absent":
            assert "required-not-shown" in [notice.code for notice in result.warnings]
        else:  # a difference of direction is a remark on its edge, and no warning
            said = [str(result.explain(a, b)) for a, b in awkward.TRUTH]
            assert any("the knowledge rules out" in text for text in said), case
            assert "required-not-shown" not in [notice.code for notice in result.warnings]
