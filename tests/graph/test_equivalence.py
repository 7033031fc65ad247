"""CPDAGs, Meek's rules and DAG extensions, against every DAG of the class found by brute force."""

import warnings
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from support import random_dag

from sepset import Graph, InputError
from sepset.graph.equivalence import (
    chain_components,
    component_parents,
    cpdag_of,
    skeleton_of,
    topological_order,
)
from sepset.graph.meek import RULES, apply_rules
from sepset.graph.pdag import Pdag


def colliders(arrows, edges):
    joined = set(map(frozenset, edges))
    pairs = permutations(arrows, 2)
    return {(a, c, b) for (a, c), (b, d) in pairs if c == d and frozenset((a, b)) not in joined}


def extensions(graph):
    """Every DAG with the graph's edges and colliders: each comes from some order of the nodes."""
    edges = graph.directed + graph.undirected
    ranks = (dict(zip(order, range(len(order)))) for order in permutations(graph.nodes))
    dags = {frozenset((a, b) if rank[a] < rank[b] else (b, a) for a, b in edges) for rank in ranks}
    wanted = colliders(graph.directed, edges)
    return [dag for dag in dags if colliders(dag, edges) == wanted]


def test_a_cpdag_keeps_just_the_arrows_that_the_whole_class_shares():
    for seed in range(150):
        dag = random_dag(seed, 3, 6)
        common = frozenset.intersection(*extensions(dag))
        assert dag.cpdag() == Graph(dag.nodes, common, set(dag.directed) - common)


def test_meeks_rules_find_every_arrow_that_true_knowledge_implies():
    used = set()
    for seed in range(300):
        dag, rng = random_dag(seed, 4, 5), np.random.default_rng(seed)
        members = extensions(dag)
        known = [(a, b) for a, b in dag.directed if rng.random() < 0.3]
        graph = skeleton_of(dag._parents())
        for a, b in {*known, *((a, c) for a, c, _ in colliders(dag.directed, dag.directed))}:
            graph.direct(dag.nodes.index(a), dag.nodes.index(b))
        apply_rules(graph, lambda a, b, rule, witness: used.add(rule) or True)
        common = frozenset.intersection(*(member for member in members if member >= set(known)))
        assert set(dag._redirected(graph).directed) == common
    assert used == set(RULES)


def test_a_rule_can_be_refused_and_never_reasons_from_an_unexplained_gap():
    def arrows(**options):
        graph = Pdag(3, [(0, 1), (1, 2)])
        graph.direct(0, 1)
        apply_rules(graph, **options)
        return graph.arrows()

    assert arrows() == [(0, 1), (1, 2)]
    assert arrows(accept=lambda *_: False) == arrows(unexplained={(0, 2)}) == [(0, 1)]


def test_a_component_can_be_directed_to_start_with_any_clique():
    for seed in range(60):
        dag = random_dag(seed, 3, 6)
        members, graph = extensions(dag), cpdag_of(dag._parents())
        components = list(chain_components(graph))
        assert sorted(node for component in components for node in component) == list(range(len(dag.nodes)))
        for first in [(), *(ends for line in graph.lines() for ends in (line, line[::-1]))]:
            parents = {}
            for component in components:
                parents |= component_parents(graph, component, [node for node in first if node in component])
            assert {(dag.nodes[a], dag.nodes[b]) for b in parents for a in parents[b]} in members
            assert not first or parents[first[1]] == graph.parents[first[1]] | {first[0]}


def test_order_and_reach_agree_with_networkx():
    for seed in range(40):
        dag = random_dag(seed)
        network = nx.convert_node_labels_to_integers(dag.to_networkx())
        order, graph = topological_order(dag._parents()), skeleton_of(dag._parents())
        assert sorted(order) == list(network)
        for a, b in network.edges:
            assert order.index(a) < order.index(b)
            graph.direct(a, b)
        assert all(graph.reaches(a, b) == nx.has_path(network, a, b) for a, b in permutations(network, 2))


def test_to_dag_finds_a_member_whenever_one_exists_and_warns_otherwise():
    outcomes = set()
    for seed in range(200):
        dag, rng = random_dag(seed, 3, 6), np.random.default_rng(seed)
        kept = {arrow for arrow in dag.directed if rng.random() < 0.4}
        for graph in (dag.cpdag(), Graph(dag.nodes, kept, set(dag.directed) - kept)):
            members = [member for member in extensions(graph) if member >= set(graph.directed)]
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                chosen = graph.to_dag()
            assert nx.is_directed_acyclic_graph(chosen)
            assert tuple(chosen) == graph.nodes
            flagged = [
                [(a, b) for a, b, flag in chosen.edges(data="arbitrary") if flag is f] for f in (False, True)
            ]
            assert Graph(graph.nodes, *flagged) == graph
            assert (frozenset(chosen.edges) in members) == bool(members) == (not caught)
            outcomes.add(bool(members))
    assert outcomes == {True, False}


def test_a_cycle_has_neither_a_cpdag_nor_a_dag():
    cycle = Graph("abc", [("a", "b"), ("b", "c"), ("c", "a")])
    for method in (cycle.cpdag, cycle.to_dag):
        with pytest.raises(InputError, match="cycle"):
            method()
