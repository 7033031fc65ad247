from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sepset import Graph, InputError
from sepset.simulate import random_dag, sample, true_pag

CHAIN = Graph("abc", [("a", "b"), ("b", "c")])


def test_hiding_drops_common_causes_from_the_same_table():
    dag = random_dag(15, degree=3)
    whole, part = sample(dag, 20), sample(dag, 20, hidden=3)
    hidden = whole.columns.difference(part.columns)
    children = Counter(cause for cause, _ in dag.directed)
    assert [children[name] > 1 for name in hidden] == [True] * 3
    pd.testing.assert_frame_equal(part, whole.drop(columns=hidden))
    pd.testing.assert_frame_equal(part, sample(dag, 20, hidden=hidden))


def test_the_true_pag_shows_the_hidden_cause():
    dag = Graph("abcdu", [("a", "b"), ("u", "b"), ("u", "c"), ("d", "c")])
    expected = Graph("abcd", edges=[("a", "b", "o->"), ("b", "c", "<->"), ("d", "c", "o->")])
    assert true_pag(dag, sample(dag, 5, hidden=1, environments=2)) == true_pag(dag, list("abcd")) == expected


@pytest.mark.parametrize("kind", ["linear", "categorical"])
def test_an_intervention_cuts_a_node_from_its_causes_and_not_from_its_effects(kind):
    table = sample(CHAIN, 4000, kind=kind, interventions={"drug": ["b"]})
    assert table["environment"].value_counts().to_dict() == {"control": 4000, "drug": 4000}
    for environment, rows in table.groupby("environment", observed=True):
        bins = rows[list("abc")].apply(lambda column: column if kind == "categorical" else pd.qcut(column, 3))
        a_b, b_c = (stats.chi2_contingency(pd.crosstab(bins[x], bins[y])).pvalue for x, y in ("ab", "bc"))
        assert (a_b < 1e-4, b_c < 1e-4) == (environment == "control", True)


def test_batches_join_independent_columns_until_they_are_centred():
    table = sample(Graph("abcdef"), 2000, environments=3, shift=2)
    numbers, pairs = table.drop(columns="environment"), np.triu_indices(6, 1)
    centred = numbers - table.groupby("environment", observed=True).transform("mean")
    assert np.abs(centred.corr().to_numpy()[pairs]).max() < 0.06
    assert np.abs(numbers.corr().to_numpy()[pairs]).max() > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_a_series_follows_just_the_arcs_of_its_graph(seed):
    graph = random_dag(6, lags=3, seed=seed)
    assert graph.directed == random_dag(6, seed=seed).directed
    table = sample(graph, 10_000, seed=seed).set_index("time")
    copies = pd.DataFrame(
        {(name, lag): table[name].shift(lag) for name in table for lag in range(4)}
    ).dropna()
    found = set()
    for position, effect in enumerate(graph.nodes):
        causes = [(name, lag) for name, lag in copies if lag or name in graph.nodes[:position]]
        precision = np.linalg.inv(copies[[(effect, 0), *causes]].cov())
        partial = precision[0, 1:] / np.sqrt(precision[0, 0] * precision.diagonal()[1:])
        found |= {(name, effect, lag) for (name, lag), r in zip(causes, partial) if abs(r) > 0.045}
    assert found == {*graph.lagged, *((a, b, 0) for a, b in graph.directed)}


def test_a_dense_system_does_not_grow():
    lagged = [(a, b, lag) for a in "abcde" for b in "abcde" for lag in (1, 2)]
    table = sample(Graph("abcde", lagged=lagged), 4000).drop(columns="time")
    np.testing.assert_allclose(table[:2000].std(), table[2000:].std(), rtol=0.3)


def test_the_units_of_a_panel_have_levels_of_their_own():
    table = sample(random_dag(3, lags=1), 50, units=40)
    assert list(table)[:2] == ["unit", "time"]
    assert len(table) == len(table[["unit", "time"]].drop_duplicates()) == 2000
    assert table.groupby("unit")["X1"].mean().std() > 0.4


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (CHAIN, {"hidden": 1}, "the graph has 0"),
        (CHAIN, {"hidden": True}, "whole number"),
        (CHAIN, {"hidden": ["z"]}, "Unknown node 'z'"),
        (CHAIN, {"hidden": list("abc")}, "Every node"),
        (CHAIN, {"interventions": ["a"]}, "each environment"),
        (CHAIN, {"interventions": {"low": ["z"]}}, "Unknown node 'z'"),
        (CHAIN, {"interventions": {"control": ["a"]}, "environments": 1}, "Rename the intervention"),
        (CHAIN, {"shift": 1}, "two or more"),
        (CHAIN, {"shift": 1, "environments": 2, "kind": "categorical"}, "only categories"),
        (CHAIN, {"environments": 10**9}, "limit"),
        (CHAIN, {"units": 0}, "units must be"),
        (CHAIN, {"units": 2, "kind": "mixed"}, "is linear"),
        (CHAIN, {"units": 2, "environments": 2}, "no environments"),
        (Graph(["time"], lagged=[("time", "time", 1)]), {}, "Rename that node"),
        (Graph("a", lagged=[("a", "a", 10**9)]), {}, "largest lag"),
        (Graph("ab", [("a", "b")], pag=True), {}, "Only a DAG"),
    ],
)
def test_bad_settings_are_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        sample(source, 10, **options)
