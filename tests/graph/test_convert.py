import sys

import numpy as np
import pandas as pd
import pytest

from sepset import Graph, InputError

GRAPH = Graph(["a", "b", "c", "alone"], [("b", "a")], [("b", "c")])


def test_networkx_gets_an_undirected_edge_both_ways():
    network = GRAPH.to_networkx()
    assert tuple(network) == GRAPH.nodes
    expected = {("b", "a", "directed"), ("b", "c", "undirected"), ("c", "b", "undirected")}
    assert set(network.edges(data="type")) == expected


@pytest.mark.parametrize(
    ("convention", "entries"),
    [
        ("bnlearn", {("b", "a"): 1, ("b", "c"): 1, ("c", "b"): 1}),
        ("pcalg", {("a", "b"): 1, ("b", "c"): 1, ("c", "b"): 1}),
        ("causal-learn", {("b", "a"): -1, ("a", "b"): 1, ("b", "c"): -1, ("c", "b"): -1}),
    ],
)
def test_adjacency_conventions(convention, entries):
    matrix = GRAPH.to_adjacency(convention)
    assert tuple(matrix.index) == tuple(matrix.columns) == GRAPH.nodes
    assert {pair: entry for pair, entry in matrix.stack().items() if entry} == entries


def test_an_unknown_convention_is_refused():
    with pytest.raises(InputError, match="'bnlearn', 'pcalg', 'causal-learn'"):
        GRAPH.to_adjacency("rows")


def test_causal_learn_reads_our_tetrad_text_as_our_matrix(tmp_path):
    reader = pytest.importorskip("causallearn.utils.TXT2GeneralGraph")
    GRAPH.save(tmp_path / "graph.txt")
    theirs = reader.txt2generalgraph(tmp_path / "graph.txt").graph
    np.testing.assert_array_equal(theirs, GRAPH.to_adjacency("causal-learn"))


def test_an_absent_pgmpy_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "pgmpy.base", None)
    with pytest.raises(ImportError, match="pip install pgmpy"):
        GRAPH.to_pgmpy()


def test_pgmpy_accepts_the_graph():
    pytest.importorskip("pgmpy")
    converted = GRAPH.to_pgmpy()
    assert set(converted.nodes) == set(GRAPH.nodes)
    assert converted.directed_edges == {("b", "a")}
    assert converted.has_undirected_edge("c", "b")
    assert len(converted.to_dag().edges) == 2


def test_dowhy_adjusts_for_the_common_cause_in_our_dag():
    dowhy = pytest.importorskip("dowhy")
    rng = np.random.default_rng(0)
    z, u, noise = rng.standard_normal((3, 5000))
    x = z + u + rng.standard_normal(5000)
    frame = pd.DataFrame({"z": z, "u": u, "x": x, "y": 2 * x + 3 * z + noise, "w": u + rng.random(5000)})
    dag = Graph(frame, [("z", "x"), ("u", "x"), ("z", "y"), ("x", "y")], [("u", "w")]).to_dag()
    model = dowhy.CausalModel(frame, treatment="x", outcome="y", graph=dag)
    assert model.identify_effect().get_backdoor_variables() == ["z"]


def test_latent_nodes_are_latent_for_pgmpy_and_dowhy():
    dowhy, _ = pytest.importorskip("dowhy"), pytest.importorskip("pgmpy")
    graph = Graph("uxsy", map(tuple, ["ux", "us", "sy", "xy"]), latent="u")
    assert graph.to_pgmpy().latents == {"u"}
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("xsy"))
    model = dowhy.CausalModel(frame, treatment="x", outcome="y", graph=graph.to_dag())
    assert model.identify_effect().get_backdoor_variables() == ["s"]
