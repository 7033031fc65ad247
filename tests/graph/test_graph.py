import itertools
import json
import pickle

import pytest

from sepset import Graph, InputError
from sepset.graph.graph import find_cycle


def test_edges_follow_the_order_of_the_nodes_and_repeats_collapse():
    graph = Graph(["c", "b", 1], [("b", 1), ("c", "b"), ["c", "b"]], [(1, "c"), ("c", "1")])
    assert graph.nodes == ("c", "b", "1")
    assert graph.directed == (("c", "b"), ("b", "1"))
    assert graph.undirected == (("c", "1"),)


def test_equality_ignores_order_but_not_direction_or_isolated_nodes():
    graph = Graph("abc", [("a", "b")], [("b", "c")])
    assert len({graph, Graph("cba", [("a", "b")], [("c", "b")]), pickle.loads(pickle.dumps(graph))}) == 1
    assert graph != Graph("abc", [("b", "a")], [("b", "c")])
    assert graph != Graph("abc", [("a", "b"), ("b", "c")])
    assert graph != Graph("abcd", [("a", "b")], [("b", "c")])


def test_a_cycle_is_allowed_and_is_reported_along_its_arrows():
    arrows = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]
    cycle = find_cycle(arrows)
    assert set(itertools.pairwise(cycle)) == set(arrows[:3])
    assert not Graph("abcd", arrows).is_dag
    assert not Graph("ab", [], [("a", "b")]).is_dag
    assert Graph("abcd", arrows[1:]).is_dag


def test_circles_make_a_pag_and_lags_count_in_equality():
    pag = Graph("abc", edges=[("c", "b", "<->"), ("a", "b", "o->")])
    assert pag.is_pag
    assert pag.edges == (("b", "c", "<->"), ("a", "b", "o->"))
    assert pag != Graph("abc", edges=[("c", "b", "<->"), ("b", "a", "o->")])
    series = Graph("ab", [("a", "b")], lagged=[("b", "a", 2), ("a", "a", 1), ("b", "a", 2)])
    assert str(series) == "a -> b\na -> a (lag 1)\nb -> a (lag 2)"
    assert series != Graph("ab", [("a", "b")], lagged=[("b", "a", 1), ("a", "a", 1)])
    for graph in (pag, series, Graph("ab", [("a", "b")], pag=True)):
        assert not graph.is_dag
        again = Graph._from_dict(json.loads(json.dumps(graph._to_dict())))
        assert (again, again.is_pag) == (graph, graph.is_pag)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edges": [("a", "b", "o-o"), ("b", "c", "--")]}, "selection bias"),
        ({"undirected": [("a", "b")], "pag": True}, "selection bias"),
        ({"edges": [("a", "b", "=>")]}, "kind of edge"),
        ({"edges": [("a", "b")]}, "three parts"),
        ({"lagged": [("a", "b", 0)]}, "at least 1"),
        ({"lagged": [("a", "z", 1)]}, "Unknown node"),
    ],
)
def test_bad_marks_and_lags_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Graph("abc", **options)


def test_printing_escapes_control_characters():
    assert str(Graph(["a\x1b[2J", "b", "c"], [("a\x1b[2J", "b")], [("b", "c")])) == "a\\x1b[2J -> b\nb -- c"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, "1"],), "repeat: '1'"),
        (("ab", [("a", "a")]), "to itself"),
        (("ab", [("a", "b"), ("b", "a")]), "joined twice"),
        (("ab", [("a", "b")], [("b", "a")]), "joined twice"),
        ((["age", "pay"], [("Age", "pay")]), "Did you mean 'age'"),
        (("ab", ["ab"]), "not a pair"),
        (("abc", [("a", "b", "c")]), "not a pair"),
    ],
)
def test_bad_graphs_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph(*arguments)
