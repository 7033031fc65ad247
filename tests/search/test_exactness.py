"""The searches against the oracle, the published counts and a peer's skeletons."""

import statistics

import numpy as np
import pytest
from support import edges_of, random_dag, shared

import sepset

# PC-stable's tests, the paper's share for P3PC, and the fewer of MARVEL's and GAS's tests.
NETWORKS = {
    "child": (4_890, 0.361, 238),
    "alarm": (12_649, 0.143, 842),
    "mildew": (37_662, 0.055, 828),
    "ecoli70": (59_601, 0.285, 1_301),
    "insurance": (88_011, 0.073, 575),
    "water": (506_617, 0.021, 1_348),
    "barley": (1_450_690, 0.006, 1_789),
    "magic-niab": (1_985_701, 0.008, 6_883),
    "mehra": (3_801_513, None, 1_093),
    "magic-irri": (9_792_021, 0.005, 40_299),
}


@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel"])
def test_oracle_gives_the_exact_cpdag(method):
    for seed in range(1000):
        dag = random_dag(seed, least=1, most=10)
        textbook = method != "peel" and seed % 4 == 0
        assert sepset.discover(dag, method, textbook=textbook, seed=seed).graph == dag.cpdag(), seed


@pytest.mark.parametrize(("c1", "c2"), [(1, 2), (5, 3), (2, 7)])
def test_p3pc_is_exact_for_any_screen(c1, c2):
    for seed in range(50):
        dag = random_dag(seed, least=8, most=10)
        result = sepset.discover(dag, "p3pc", c1=c1, c2=c2)
        assert result.graph == dag.cpdag()
        for pair in result.screened:
            assert len(result.explain(*pair).separating_set) == len(dag.nodes) - c2


@pytest.mark.parametrize("name", NETWORKS)
def test_counts_on_the_papers_networks(name):
    dag = sepset.read_graph(shared("data", "structures", f"{name}.json"))
    pc_tests, share, peers = NETWORKS[name]
    assert sepset.discover(dag, "pc-stable", textbook=True).cost.tests == pc_tests
    assert sepset.discover(dag, "peel").cost.distinct_tests < peers
    if share is not None:
        counts = [sepset.discover(dag, "p3pc", textbook=True, seed=seed).cost.tests for seed in range(21)]
        assert statistics.median(counts) / pc_tests == pytest.approx(share, abs=0.01)


def test_peel_is_exact_on_the_public_structures():
    dags = [sepset.read_graph(path) for path in sorted(shared("data", "structures").glob("*.json"))]
    for dag in (dag for dag in dags if len(dag.nodes) <= 250):
        assert sepset.discover(dag, "peel").graph == dag.cpdag()


@pytest.mark.parametrize(
    "case", ["alarm.chi2", "asia.chi2", "child.chi2", "discrete.g2", "linear.fisher-z", "sachs.chi2"]
)
def test_skeletons_equal_causal_learns(case):
    name, test = case.split(".")
    expected = np.loadtxt(shared("data", "causal-learn", f"{case}.expected.txt"))
    graph = sepset.discover(
        shared("data", "causal-learn", f"{name}.txt.gz"), "pc-stable", test, alpha=0.05
    ).graph
    assert edges_of(graph) == {frozenset((graph.nodes[i], graph.nodes[j])) for i, j in np.argwhere(expected)}


def test_counts_on_a_chain():
    chain = sepset.Graph("abc", [("a", "b"), ("b", "c")])
    # Level 0: three pairs. Level 1: each pair given the third, and the two edges again from their far end.
    assert sepset.discover(chain, "pc-stable").cost.by_size == {0: 3, 1: 3}
    assert sepset.discover(chain, "pc-stable", textbook=True).cost.by_size == {0: 6, 1: 5}
    assert len(sepset.discover(chain, "pc-stable", max_depth=0).graph.undirected) == 3
