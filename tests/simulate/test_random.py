from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sepset import Graph, InputError
from sepset.simulate import random_dag, sample

KINDS = ["linear", "nonlinear", "categorical", "mixed"]


def test_erdos_renyi_joins_each_forward_pair_independently():
    graphs = [random_dag(5, probability=0.3, seed=seed) for seed in range(1500)]
    pairs = Counter((g.nodes.index(a), g.nodes.index(b)) for g in graphs for a, b in g.directed)
    assert set(pairs) == {(i, j) for j in range(5) for i in range(j)}
    assert min(stats.binomtest(count, 1500, 0.3).pvalue for count in pairs.values()) > 1e-4
    assert np.var([len(graph.directed) for graph in graphs]) == pytest.approx(10 * 0.3 * 0.7, rel=0.15)


@pytest.mark.parametrize("kind", ["erdos-renyi", "scale-free"])
def test_degree_is_the_mean_number_of_edges_at_a_node(kind):
    for degree in (0, 1, 3, 4.5):
        graph = random_dag(2000, degree=degree, kind=kind)
        assert graph.is_dag
        assert 2 * len(graph.directed) / 2000 == pytest.approx(degree, rel=0.1)
    assert len(random_dag(7, probability=1, kind=kind).directed) == 21
    assert random_dag(1, kind=kind) == Graph(["X1"])


def test_only_scale_free_graphs_have_hubs():
    def largest_degree(kind):
        return max(degree for _, degree in random_dag(2000, degree=4, kind=kind).to_networkx().degree)

    assert largest_degree("erdos-renyi") < 20 < 50 < largest_degree("scale-free")


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_decides_the_table(kind):
    first, again, other = (sample(random_dag(8, seed=seed), 50, kind=kind, seed=seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


@pytest.mark.parametrize("kind", KINDS)
def test_types_fit_the_kind_and_nothing_else_reveals_the_graph(kind):
    graph = random_dag(300, degree=4)
    frame = sample(graph, 200, kind=kind)
    numbers = frame.select_dtypes("number")
    assert numbers.shape[1] + frame.select_dtypes("category").shape[1] == 300
    assert numbers.shape[1] == pytest.approx({"categorical": 0, "mixed": 150}.get(kind, 300), rel=0.2)
    np.testing.assert_allclose(numbers.std(ddof=0), 1)
    for rank in (list(frame).index, lambda name: int(name[1:])):
        assert np.mean([rank(a) < rank(b) for a, b in graph.directed]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_columns_are_dependent_just_where_the_graph_joins_them(kind):
    graph = Graph("abcde", [("a", "c"), ("b", "c"), ("c", "d")])
    for seed in range(3):
        frame = sample(graph, 20_000, kind=kind, seed=seed)
        bins = {
            name: c.cat.codes if c.dtype == "category" else pd.qcut(c, 5, labels=False)
            for name, c in frame.items()
        }
        for x, y in ("ac", "bc", "cd", "ab", "ae", "de"):
            p_value = stats.chi2_contingency(stats.contingency.crosstab(bins[x], bins[y]).count).pvalue
            assert (p_value > 1e-4) == nx.is_d_separator(graph.to_networkx(), x, y, set())


def test_a_chain_is_screened_off_by_its_middle():
    chain = Graph("abc", [("a", "b"), ("b", "c")])
    precision = np.linalg.inv(sample(chain, 50_000)[list("abc")].corr())
    assert abs(precision[0, 2]) < 0.03 < abs(precision[0, 1])
    for _, group in sample(chain, 50_000, kind="categorical").groupby("b", observed=True):
        assert stats.chi2_contingency(pd.crosstab(group["a"], group["c"])).pvalue > 1e-4


def test_only_nonlinear_effects_bend():
    def gain_from_a_curve(kind, seed):
        frame = sample(Graph("xy", [("x", "y")]), 20_000, kind=kind, seed=seed)
        errors = [np.polyfit(frame["x"], frame["y"], degree, full=True)[1][0] for degree in (1, 5)]
        return 1 - errors[1] / errors[0]

    assert all(gain_from_a_curve("linear", s) < 0.002 < gain_from_a_curve("nonlinear", s) for s in range(8))


def test_more_rows_come_from_the_same_parameters():
    small, large = (sample(random_dag(8, degree=3), rows).corr() for rows in (20_000, 30_000))
    np.testing.assert_allclose(small, large, atol=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: random_dag(0), "nodes must be"),
        (lambda: random_dag(5, degree=1, probability=0.5), "not both"),
        (lambda: random_dag(5, degree=5), "from 0 to 4"),
        (lambda: random_dag(5, probability=float("nan")), "from 0 to 1"),
        (lambda: random_dag(5, kind="scalefree"), "Did you mean 'scale-free'"),
        (lambda: random_dag(10**9), "limit"),
        (lambda: random_dag(50_000, probability=0.5), "limit"),
        (lambda: sample(random_dag(5), 10**12), "limit"),
        (lambda: sample(random_dag(5), 10, seed=-1), "seed must be"),
        (lambda: sample(random_dag(5), 10, kind="gaussian"), "Unknown kind"),
        (lambda: sample(Graph("ab", [], [("a", "b")]), 10), "Only a DAG"),
        (lambda: sample("alarm.bif", 10), "read_network"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
