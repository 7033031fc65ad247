import json
import math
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
