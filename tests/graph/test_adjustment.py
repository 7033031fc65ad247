"""Separation and adjustment, against listings of the equivalence class and exact linear models."""

import itertools

import networkx
import numpy as np
import pytest
from support import random_dag

from sepset import Graph, InputError, SepsetWarning
from sepset.graph.adjustment import find_routes, missed_route
from sepset.graph.pag import pag_of_dag
from sepset.graph.walk import reach


def colliders(nodes, arrows):
    joined = set(map(frozenset, arrows))
    causes = {v: sorted(a for a, b in arrows if b == v) for v in nodes}
    pairs = ((v, pair) for v in nodes for pair in itertools.combinations(causes[v], 2))
    return {(v, pair) for v, pair in pairs if frozenset(pair) not in joined}


def members(dag):
    """Every DAG with these edges and colliders, as sets of arrows."""
    cpdag, wanted = dag.cpdag(), colliders(dag.nodes, dag.directed)
    ways = itertools.product(*(((a, b), (b, a)) for a, b in cpdag.undirected))
    candidates = (frozenset((*cpdag.directed, *way)) for way in ways)
    return [m for m in candidates if colliders(dag.nodes, m) == wanted and Graph(dag.nodes, m).is_dag]


class Linear:
    """A linear model's exact covariance, and its regressions."""

    def __init__(self, dag, seed):
        rng, self.at = np.random.default_rng(seed), {name: i for i, name in enumerate(dag.nodes)}
        weights = np.zeros((len(self.at),) * 2)
        for a, b in dag.directed:
            weights[self.at[a], self.at[b]] = rng.uniform(0.4, 1.2) * rng.choice([-1, 1])
        self.totals = np.linalg.inv(np.eye(len(self.at)) - weights)
        self.covariance = self.totals.T * rng.uniform(0.5, 2, len(self.at)) @ self.totals

    def slope(self, x, y, given):
        columns = [self.at[v] for v in (x, *given)]
        block = self.covariance[np.ix_(columns, columns)]
        return np.linalg.solve(block, self.covariance[columns, self.at[y]])[0]

    def by_route(self, route, x, y):
        return self.slope(x, y, route.adjustment) if route.between else 0.0

    def in_dag(self, arrows, x, y):
        causes = [a for a, b in arrows if b == x]
        return 0.0 if y in causes else self.slope(x, y, causes)


@pytest.mark.parametrize("known", [0, 2], ids=["CPDAG", "MPDAG"])
def test_the_cases_are_the_effects_of_every_dag_in_the_class(known):
    ambiguous = 0
    for seed in range(60):
        dag = random_dag(seed, 4, 7)
        lines = set(map(frozenset, dag.cpdag().undirected))
        if len(lines) > 9:
            continue
        told = {arrow for arrow in dag.directed if frozenset(arrow) in lines}
        dags = [m for m in members(dag) if m >= set(sorted(told)[seed % 2 :: 2][:known])]
        agreed, model = frozenset.intersection(*dags), Linear(dag, seed)
        graph = Graph(dag.nodes, agreed, dags[0] - agreed)
        for x, y in itertools.permutations(dag.nodes, 2):
            routes = find_routes(graph, x, y)
            found = [model.by_route(route, x, y) for route in routes]
            for arrows in dags:
                (mine,) = (size for route, size in zip(routes, found) if arrows >= set(route.assumed))
                assert mine == pytest.approx(model.in_dag(arrows, x, y), abs=1e-8), (seed, x, y)
            assert all(any(arrows >= set(route.assumed) for arrows in dags) for route in routes)
            assert len(set(np.round(found, 8))) == len(found), "an effect is listed twice"
            ambiguous += len(found) > 1
    assert ambiguous > 50


def test_wherever_a_pag_answers_its_regression_is_the_true_effect():
    answered = refused = 0
    for seed in range(150):
        dag = random_dag(seed, 7, 10)
        dag = Graph(dag.nodes, dag.directed[:: 1 + len(dag.directed) // 16])
        pag, model = pag_of_dag(dag, dag.nodes[:2]), Linear(dag, seed)
        for x, y in itertools.permutations(pag.nodes, 2):
            (route,) = find_routes(pag, x, y)
            if not route.obstacle:
                assert model.by_route(route, x, y) == pytest.approx(
                    model.totals[model.at[x], model.at[y]], abs=1e-8
                )
            answered += bool(route.between and not route.obstacle)
            refused += bool(route.obstacle)
    assert answered > 50 and refused > 50


def test_a_dag_with_unmeasured_nodes_answers_exactly_when_some_set_would_do():
    refused = 0
    for seed in range(40):
        dag = random_dag(seed, 5, 7)
        hidden, seen, model = dag.nodes[:2], dag.nodes[2:], Linear(dag, seed)
        for x, y in itertools.permutations(seen, 2):
            (route,), truth = find_routes(dag, x, y, hidden), model.totals[model.at[x], model.at[y]]
            rest = set(seen) - {x, y}
            if route.obstacle:
                sets = (s for size in range(len(rest) + 1) for s in itertools.combinations(rest, size))
                assert all(abs(model.slope(x, y, given) - truth) > 1e-8 for given in sets)
                refused += 1
            else:
                assert route.adjustment <= rest
                assert model.by_route(route, x, y) == pytest.approx(truth, abs=1e-8)
    assert refused > 5


def test_separation_agrees_with_networkx_in_a_dag_its_cpdag_and_its_pag():
    for seed in range(40):
        dag, rng = random_dag(seed, 5, 8), np.random.default_rng(seed)
        network, pag = networkx.DiGraph(dag.to_networkx()), pag_of_dag(dag, dag.nodes[:1])
        for _ in range(12):
            a, b, *rest = rng.permutation(pag.nodes).tolist()
            given = rest[: rng.integers(4)]
            truth = networkx.is_d_separator(network, a, b, set(given))
            assert [graph.d_separated(a, b, given) for graph in (dag, dag.cpdag(), pag)] == [truth] * 3
        assert set(dag.ancestors(a)) == networkx.ancestors(network, a)
        assert set(dag.descendants(a)) == networkx.descendants(network, a)
        assert set(dag.parents(a)) == set(network.predecessors(a))
        assert set(dag.children(a)) == set(network.successors(a))


def test_the_set_holds_confounders_and_the_parents_of_both_ends_but_no_mediator():
    graph = Graph("izxmyw", map(tuple, ["ix", "zx", "zy", "xm", "my", "wm"]))
    assert graph.adjustment_set("x", "y") == ("i", "z", "w")


def test_an_edge_left_undecided_by_a_conflict_is_split_and_never_guessed():
    graph = Graph("abcd", [("a", "b"), ("d", "c")], [("b", "c")])
    found = {route.assumed: bool(route.between) for route in find_routes(graph, "a", "c")}
    assert found == {(("b", "c"),): True, (("c", "b"),): False}


def test_a_missed_arrow_never_closes_a_cycle():
    graph = Graph("abcd", [("a", "b"), ("b", "c")])
    assert missed_route(graph, "c", "a") is None
    assert missed_route(graph, "d", "c").adjustment == {"b"}


def test_a_graph_that_no_dag_fits_says_so():
    ring = Graph("abcd", undirected=map(tuple, ["ab", "bc", "cd", "da"]))
    with pytest.warns(SepsetWarning, match="No DAG"):
        ring.d_separated("a", "c", "b")
    with pytest.raises(InputError, match="No DAG fits"):
        ring.adjustment_set("a", "c")


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (Graph("xy", undirected=[("x", "y")]), "depends on the direction of 'x' -- 'y'"),
        (Graph("xy", [("y", "x")]), "No path"),
        (Graph("xy", edges=[("x", "y", "o->")]), "x o-> y may hide"),
        (Graph("xyz", map(tuple, ["xy", "yz", "zx"])), "cycle"),
        (Graph("xy", lagged=[("x", "y", 1)]), "over time"),
        (Graph("xz"), "Unknown variable 'y'"),
        (Graph("xyabcdefgh", undirected=itertools.combinations("xyabcdefgh", 2)), "Too many undecided"),
    ],
)
def test_no_set_is_given_where_there_is_not_just_one(graph, message):
    with pytest.raises(InputError, match=message):
        graph.adjustment_set("x", "y")


def test_a_latent_confounder_gives_way_to_the_measured_node_that_blocks_it():
    graph = Graph("uxsy", map(tuple, ["ux", "us", "sy", "xy"]), latent="u")
    assert graph.adjustment_set("x", "y") == ("s",)
    assert graph.cpdag().latent == ("u",)


def test_the_walk_from_both_ends_agrees_with_the_plain_one():
    for seed in range(20):
        core = random_dag(seed, 5, 9)._core
        for a, b in itertools.permutations(range(len(core.children)), 2):
            assert core.reaches(a, b) == (b in reach(core.children, [a]))
