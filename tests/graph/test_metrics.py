import json
import math
import re
from types import SimpleNamespace

import numpy as np
import pytest
from support import random_dag

from sepset import Graph, InputError, compare
from sepset.simulate import Network

CHAIN = Graph("abc", [("a", "b"), ("b", "c")])


def test_each_kind_of_error_is_counted_once():
    true = Graph("abcde", [("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")])
    found = Graph("abcde", [("a", "c"), ("c", "b"), ("a", "e")], [("c", "d"), ("a", "b")])
    result = compare(found, true)
    assert (result.shd, result.missing, result.extra, result.wrongly_directed) == (5, 1, 2, 2)
    assert (result.edge_precision, result.edge_recall) == (3 / 5, 3 / 4)
    assert (result.arrow_precision, result.arrow_recall) == (1 / 3, 1 / 4)
    assert "distance: 5 (1 missing, 2 extra, 2 wrongly directed)" in str(result)


def test_the_edges_that_differ_are_named():
    before = Graph("abcd", [("a", "b"), ("b", "c")], [("c", "d"), ("a", "d")])
    after = Graph("dcba", [("b", "a"), ("a", "c")], [("d", "c"), ("a", "d")])
    result = compare(before, after)
    assert set(result.differences) == {
        (("a", "b"), 0, "->", "<-"),
        (("b", "c"), 0, "->", None),
        (("a", "c"), 0, None, "->"),
    }
    listed = (
        "true graph:\n  a -> c\nOnly in the found graph:\n  b -> c\nChanged:\n  a -> b   (true graph: a <- b)"
    )
    assert str(result).endswith(listed)
    assert {"pair": ["b", "c"], "lag": 0, "found": "->", "true": None} in result.to_dict()["differences"]


def test_a_long_listing_is_cut_short_only_in_print():
    star = Graph(range(100), undirected=[(0, node) for node in range(1, 100)])
    result = compare(star, Graph(range(100)))
    assert len(result.differences) == 99
    assert str(result).count(" -- ") + int(re.search(r"and (\d+) more", str(result))[1]) == 99


def test_pags_are_compared_mark_by_mark():
    rng = np.random.default_rng(0)
    for seed in range(30):
        found, true = (
            Graph(
                dag.nodes,
                edges=[(*e, rng.choice(["->", "o->", "o-o", "<->"])) for e in dag.directed],
                pag=True,
            )
            for dag in (random_dag(seed, 7, 7), random_dag(seed + 50, 7, 7))
        )
        ours, theirs = (graph.to_adjacency("pcalg").to_numpy() for graph in (found, true))
        result = compare(found, true)
        assert result.wrong_marks == (ours != theirs).sum()
        assert result.shd == np.triu((ours != theirs) | (ours != theirs).T).sum()
        if (ours == 2).any():
            assert result.arrow_precision == pytest.approx((theirs[ours == 2] == 2).mean())


def test_beside_a_pag_a_dag_has_its_other_nodes_hidden():
    dag = Graph("abcdu", [("a", "b"), ("u", "b"), ("u", "c"), ("d", "c")])
    pag = Graph("abcd", edges=[("a", "b", "o->"), ("b", "c", "<->"), ("d", "c", "o->")])
    assert compare(pag, dag).shd == 0
    assert "'u' hidden" in str(compare(pag, dag))
    assert compare(CHAIN.cpdag(), Graph("abc", edges=[("a", "b", "o-o"), ("b", "c", "o-o")])).shd == 0


def test_each_lagged_arc_is_an_edge_and_the_past_directs_the_present():
    def series(directed=(), undirected=(), lagged=(("a", "a", 1), ("b", "a", 2))):
        return Graph("abcd", directed, undirected, lagged=lagged)

    true = series([("a", "b"), ("c", "d")])
    assert compare(series([("a", "b")], [("c", "d")]), true).shd == 0
    assert compare(series([("b", "a")], [("c", "d")]), true).wrongly_directed == 1
    result = compare(series([("a", "b")], [("c", "d")], [("a", "a", 1), ("a", "b", 2)]), true)
    assert (result.missing, result.extra, result.wrong_marks, result.arrow_recall) == (1, 1, 4, 2 / 3)
    assert "b -> a (lag 2)" in str(result)


def test_dags_can_be_compared_as_given():
    assert compare(Graph("abc", [("c", "b"), ("b", "a")]), CHAIN, as_given=True).wrongly_directed == 2


def test_distance_is_the_number_of_pairs_whose_matrix_entries_differ():
    for seed in range(50):
        found, true = random_dag(seed, 7, 7), random_dag(seed + 50, 7, 7)
        differ = (found.cpdag().to_adjacency("bnlearn") != true.cpdag().to_adjacency("bnlearn")).to_numpy()
        assert compare(found, true).shd == compare(true, found).shd == np.triu(differ | differ.T).sum()
        assert compare(true, true).shd == compare(true.cpdag(), true).shd == 0


def test_equivalent_dags_and_networks_are_at_distance_zero():
    assert compare(Graph("abc", [("c", "b"), ("b", "a")]), Network(CHAIN, {}, {}, {})).shd == 0


def test_a_result_is_taken_as_it_is_even_when_fully_directed(tmp_path):
    graph = {"nodes": CHAIN.nodes, "directed": CHAIN.directed, "undirected": []}
    (tmp_path / "result.json").write_text(json.dumps({"format_version": 1, "graph": graph}))
    CHAIN.save(tmp_path / "true.json")
    for result in (SimpleNamespace(graph=CHAIN), tmp_path / "result.json"):
        assert compare(result, str(tmp_path / "true.json")).wrongly_directed == 2
        assert compare(result, result).shd == 0


def test_a_cyclic_reference_is_compared_as_it_stands():
    result = compare(SimpleNamespace(graph=CHAIN), Graph("abc", [("a", "b"), ("b", "c"), ("c", "a")]))
    assert (result.shd, result.missing, result.arrow_precision) == (1, 1, 1)
    assert "has a cycle" in str(result)


def test_absent_nodes_count_as_isolated_but_other_names_are_refused():
    part = Graph("ab", [], [("a", "b")])
    assert (compare(part, CHAIN).missing, compare(CHAIN, part).extra) == (1, 1)
    assert "Absent from the found graph" in str(compare(part, CHAIN))
    with pytest.raises(InputError, match=r"names do not match.*'C'.*'c'"):
        compare(Graph("abC"), CHAIN)
    with pytest.raises(InputError, match="not a DiGraph"):
        compare(CHAIN.to_networkx(), CHAIN)


def test_a_share_of_nothing_is_undefined():
    result = compare(Graph("abc"), CHAIN)
    assert math.isnan(result.edge_precision)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["edge_precision"] is None
    assert "nan" not in str(result)


def test_of_two_runs_neither_is_called_true():
    runs = [SimpleNamespace(graph=graph) for graph in (CHAIN, Graph("abc", [("b", "a"), ("a", "c")]))]
    text = str(compare(*runs))
    assert "3 (1 only in the first, 1 only in the second, 1 directed differently)" in text
    assert "Only in the second graph:\n  a -> c" in text
    assert not re.search("true|found|missing|wrong|precision", text)
