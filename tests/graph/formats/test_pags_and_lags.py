import itertools

import numpy as np
import pandas as pd
import pytest
from support import shared

from sepset import Graph, InputError, read_graph
from sepset.graph.formats.writing import GRAPH_EXTENSIONS, check_holds, render_graph

PAG = Graph("abcdef", [("a", "b")], edges=[("c", "b", "o->"), ("c", "d", "<->"), ("d", "e", "o-o")])
SERIES = Graph("abcd", [("a", "b")], [("b", "c")], lagged=[("a", "a", 1), ("b", "a", 1), ("a", "b", 12)])
HOLD_PAGS = {".json", ".csv", ".dot", ".gv", ".dagitty", ".tetrad", ".txt"}
HOLD_LAGS = {".json", ".csv", ".dot", ".gv", ".graphml", ".gml"}


def random_graph(seed, kinds, lags=0):
    rng = np.random.default_rng(seed)
    pairs = [rng.permutation(pair) for pair in itertools.combinations("abcdef", 2) if rng.random() < 0.5]
    arcs = [(*rng.choice(list("abcdef"), 2), rng.integers(1, 4)) for _ in range(lags)]
    return Graph("abcdef", edges=[(*pair, rng.choice(kinds)) for pair in pairs], lagged=arcs)


PAGS = [PAG, *(random_graph(seed, ["->", "o->", "o-o", "<->"]) for seed in range(8))]
PAGS += [random_graph(0, ["o-o"]), random_graph(0, ["->", "<->"])]
LAGGED = [SERIES, *(random_graph(seed, ["->", "--"], 20) for seed in range(8))]


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
@pytest.mark.parametrize(("graphs", "able"), [(PAGS, HOLD_PAGS), (LAGGED, HOLD_LAGS)], ids=["pags", "lags"])
def test_a_format_reads_them_back_or_refuses_beforehand(extension, graphs, able, tmp_path):
    path = tmp_path / f"graph{extension}"
    for graph in graphs:
        if extension in able:
            graph.save(path)
            assert read_graph(path) == graph
            continue
        with pytest.raises(InputError, match=r"cannot hold.*\.json"):
            check_holds(extension, pag=graph.is_pag, lagged=bool(graph.lagged))
        with pytest.raises(InputError, match="cannot hold"):
            graph.save(path)
        assert not path.exists()


@pytest.mark.parametrize("extension", [".json", ".csv", ".dot", ".dagitty"])
def test_a_pag_of_arrows_stays_a_pag(extension, tmp_path):
    Graph("abc", [("a", "b")], pag=True).save(tmp_path / f"graph{extension}")
    assert read_graph(tmp_path / f"graph{extension}").is_pag


def test_texts_use_their_tools_symbols():
    assert render_graph(PAG, ".txt").endswith("1. a --> b\n2. c <-> d\n3. c o-> b\n4. d o-o e\n")
    assert render_graph(PAG, ".dagitty").endswith("a -> b\nc <-> d\nc @-> b\nd @-@ e\n}\n")
    assert render_graph(PAG, ".dagitty").startswith("pag {")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", "pag { f a -> b <-@ c <-> {d} @-@ e }"),
        ("g.txt", "Graph Nodes:\na;b;c;d;e;f\nGraph Edges:\na --> b dd nl\nb <-o c\nd <-> c\ne o-o d"),
        ("g.csv", "from,to,type\nb,a,<--\nb,c,<-o\nc,d,Bidirected\ne,d,o-o\nf,,"),
        (
            "causal-learn.dot",
            "digraph { f; edge [dir=both]; a -> b [arrowtail=none]; b -> c [arrowhead=odot]; c -> d;"
            "d -> e [arrowhead=odot, arrowtail=odot] }",
        ),
    ],
)
def test_other_spellings_of_a_pag(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert read_graph(tmp_path / name) == PAG


def test_each_lag_keeps_its_own_values():
    text = render_graph(SERIES, ".csv", {("a", "b"): {"size": 0.5}, ("a", "b", 12): {"size": -2}})
    assert '"a","b","directed",0,0.5\n' in text
    assert '"a","b","directed",12,-2.0\n' in text
    assert '"b","a","directed",1,""\n' in text
    assert sorted(edge["lag"] for edge in SERIES.to_networkx()["a"]["b"].values()) == [0, 12]


@pytest.mark.parametrize("graph", [PAG, SERIES], ids=["a PAG", "lags"])
def test_what_cannot_hold_them_refuses(graph):
    calls = [graph.cpdag, graph.to_dag, graph.to_pgmpy, lambda: graph.to_adjacency("bnlearn")]
    for call in [*calls, graph.to_networkx if graph.is_pag else lambda: graph.to_adjacency("pcalg")]:
        with pytest.raises(InputError, match="cannot hold a PAG" if graph.is_pag else "cannot hold lags"):
            call()


@pytest.mark.parametrize(
    ("convention", "cells"),
    [("pcalg", [(2, 3), (2, 1), (2, 2), (1, 1)]), ("causal-learn", [(-1, 1), (2, 1), (1, 1), (2, 2)])],
)
def test_matrices_of_a_pag(convention, cells):
    matrix = PAG.to_adjacency(convention)
    assert [(matrix.loc[a, b], matrix.loc[b, a]) for a, b in ("ab", "cb", "cd", "de")] == cells
    for graph in PAGS:
        assert Graph.from_adjacency(graph.to_adjacency(convention), convention, pag=True) == graph


@pytest.mark.parametrize("convention", ["bnlearn", "pcalg", "causal-learn"])
def test_a_matrix_reads_back_by_its_labels_or_by_given_names(convention):
    graph = random_graph(1, ["->", "--"])
    matrix = graph.to_adjacency(convention)
    assert Graph.from_adjacency(matrix[::-1], convention) == graph
    assert Graph.from_adjacency(matrix.reset_index(drop=True), convention) == graph
    assert Graph.from_adjacency(matrix.to_numpy(float), convention, nodes=graph.nodes) == graph


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[0, 2], [1, 0]], {"convention": "pcalg"}, "pag=True"),
        ([[0, 2], [0, 0]], {"convention": "causal-learn"}, "one end only"),
        ([[0, 3], [1, 0]], {"convention": "pcalg", "pag": True}, "selection bias"),
        ([[0, 3], [3, 0]], {"convention": "pcalg", "pag": True}, "selection bias"),
        ([[0, 0.4], [0, 0]], {"convention": "bnlearn"}, "0.4"),
        ([[0, np.nan], [0, 0]], {"convention": "bnlearn"}, "nan"),
        ([[1, 0], [0, 0]], {"convention": "bnlearn"}, "to itself"),
        ([[0, 1, 0], [0, 0, 0]], {"convention": "bnlearn"}, "square"),
        ("matrix.txt", {"convention": "bnlearn"}, "loadtxt"),
        ([[0]], {"convention": "bnlearn", "nodes": ["a", "b"]}, "as many nodes"),
        (pd.DataFrame(0, [0, 1], ["a", "b"]), {"convention": "pcalg", "nodes": ["b", "a"]}, "another order"),
    ],
)
def test_bad_matrices_are_refused(matrix, options, message):
    with pytest.raises(InputError, match=message):
        Graph.from_adjacency(matrix, **options)


def test_published_pags():
    folder = shared("data", "pags")
    for path in [*folder.glob("case*.pag.txt"), folder / "small.tetrad-7.6.8.txt"]:
        listed = [line.split()[1:4] for line in path.read_text().split("Graph Edges:")[1].split("\n") if line]
        graph = read_graph(path)
        assert graph.is_pag
        assert graph == Graph(graph.nodes, edges=[(a, b, kind.replace("-->", "->")) for a, kind, b in listed])
    sizes = {path.name[:-12]: len(read_graph(path).edges) for path in folder.glob("*.dagitty.txt")}
    assert sizes == {"circles": 4, "collider": 2, "groups": 8}
    zhang = Graph.from_adjacency(np.loadtxt(folder / "zhang.amat-pag.txt"), "pcalg", nodes="ABCDE", pag=True)
    assert zhang == Graph("ABCDE", [("B", "E"), ("D", "E")], edges=[(name, "D", "o->") for name in "ABC"])
    for path in folder.glob("*.fci.txt"):
        matrix = np.loadtxt(path)
        graph = Graph.from_adjacency(matrix, "causal-learn")
        assert graph.is_pag
        np.testing.assert_array_equal(graph.to_adjacency("causal-learn"), matrix)
