import csv
import io
import itertools
import json
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pygraphviz
import pytest
from support import random_dag

from sepset import Graph, InputError, read_graph
from sepset.graph.formats.writing import GRAPH_EXTENSIONS, check_names, render_graph

NAMES = [
    '</script>', '<b>', 'a"b', 'größe', '温度', '😀', '=1+1', '+x', '-x', '@x', "'=x", "'x", "'",
    ' =x', 'a b', ' a', 'a ', 'a;b', 'a,b', 'a\\', 'a\\"b', 'a\\nb', '\\N', '007', '1.', '1e5',
    'NA', 'None', '', 'a\nb', 'a\r\nb', '\tx', 'a\x01', 'a\x00', 'a\u2028b', '%change', '&amp;',
    '&#60;', 'a:b', 'a:', '(a)', '[]', 'node', 'graph', 'from', 'node0', '-->', 'a -> b', '// a',
    '#a', '{a}', '} graph {', '<!DOCTYPE', 'charset=', '<graph>', "x" * 900, "ö" * 900,
]  # fmt: skip
CONTROLS = {"a\nb", "a\r\nb", "\tx", "a\x01", "a\0"}
TETRAD_REFUSES = (
    CONTROLS
    | {"a;b", "&amp;", "&#60;", "a,b", "(a)", "", "a\u2028b"}
    | {name for name in NAMES if " " in name}
)
REFUSED = {
    ".csv": {"a\0"},
    ".graphml": {"a\x01", "a\0"},
    ".gml": {"[]"},
    ".dagitty": CONTROLS | {"a\\", "graph", "node"},
    ".tetrad": TETRAD_REFUSES,
    ".txt": TETRAD_REFUSES,
}
MIXED = Graph(["a", "b", "c", "alone"], [("b", "a")], [("b", "c")])
VALUES = {("b", "a"): {"p_value": np.float64(1e-300), "frequency": None}, ("c", "b"): {"frequency": 0.5}}


def read_back(graph, extension, folder):
    graph.save(folder / f"graph{extension}")
    return read_graph(folder / f"graph{extension}")


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
def test_random_graphs_read_back_equal(extension, tmp_path):
    cycle = Graph("abc", [("a", "b"), ("b", "c"), ("c", "a")])
    dags = [random_dag(seed) for seed in range(10)]
    for graph in [Graph([]), Graph(["a"]), MIXED, cycle, *dags, *(dag.cpdag() for dag in dags)]:
        assert read_back(graph, extension, tmp_path) == graph


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
def test_awkward_names_read_back_or_are_refused_beforehand(extension, tmp_path):
    refused = REFUSED.get(extension, set())
    for name in refused:
        with pytest.raises(InputError, match="cannot hold the name"):
            check_names(["fine", name], extension)
        with pytest.raises(InputError, match="cannot hold the name"):
            Graph([name]).save(tmp_path / f"refused{extension}")
    assert not list(tmp_path.iterdir())
    held = [name for name in NAMES if name not in refused]
    chain = list(zip(held, held[1:] + held[:1]))
    for graph in (Graph(held), Graph(held, chain), Graph(held, [], chain)):
        assert read_back(graph, extension, tmp_path) == graph


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
def test_names_of_random_punctuation_are_never_altered(extension, tmp_path):
    rng = np.random.default_rng(0)
    alphabet = list("\"'\\ \n\r,;:=-<>&%#/*{}[]()a1é")
    held = []
    for name in dict.fromkeys("".join(rng.choice(alphabet, rng.integers(1, 5))) for _ in range(1500)):
        try:
            check_names([name], extension)
        except InputError:
            continue
        held.append(name)
    assert len(held) > 300
    graph = Graph(held, zip(held[::3], held[1::3]), zip(held[1::3], held[2::3]))
    assert read_back(graph, extension, tmp_path) == graph


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
def test_edge_values_leave_the_graph_unchanged(extension, tmp_path):
    path = tmp_path / f"graph{extension.upper()}"
    path.write_text(render_graph(MIXED, path.suffix, VALUES))
    assert read_graph(path) == MIXED


def test_other_readers_see_the_edge_values():
    for extension, parse in ((".graphml", nx.parse_graphml), (".gml", nx.parse_gml)):
        network = parse(render_graph(MIXED, extension, VALUES))
        assert network["b"]["a"] == {"type": "directed", "p_value": 1e-300}
        assert network["b"]["c"] == network["c"]["b"] == {"type": "undirected", "frequency": 0.5}
    dot = pygraphviz.AGraph(string=render_graph(MIXED, ".dot", VALUES))
    assert float(dot.get_edge("b", "a").attr["p_value"]) == 1e-300
    assert dot.get_edge("b", "c").attr["dir"] == "none"
    assert list(csv.reader(io.StringIO(render_graph(MIXED, ".csv", VALUES)))) == [
        ["from", "to", "type", "p_value", "frequency"],
        ["b", "a", "directed", "1e-300", ""],
        ["b", "c", "undirected", "", "0.5"],
        ["alone", "", "", "", ""],
    ]


@pytest.mark.parametrize("extension", [".graphml", ".gml"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_igraph_sees_our_names_and_we_read_what_it_saves(extension, tmp_path):
    igraph = pytest.importorskip("igraph")
    names = ["age", "weekly pay", "7", "alone"]
    graph = Graph(names, [names[:2]], [names[1:3]], lagged=[("7", "age", 2), ("age", "age", 1)])
    (tmp_path / f"ours{extension}").write_text(render_graph(graph, extension, {("7", "age", 2): {"size": 2}}))
    theirs = igraph.Graph.Read(str(tmp_path / f"ours{extension}"))
    assert theirs.vs["name"] == names
    for saved in ("theirs.graphml", "theirs.gml", "theirs.dot"):
        theirs.write(str(tmp_path / saved))
        assert read_graph(tmp_path / saved) == graph


def test_flags_and_signs_are_exported_and_a_tentative_arrow_is_dashed():
    graph = Graph("abc", [("a", "b"), ("b", "c")])
    values = {("a", "b"): {"firm": np.True_, "sign": "+"}, ("b", "c"): {"firm": False, "sign": '="x\\'}}
    assert nx.parse_graphml(render_graph(graph, ".graphml", values))["a"]["b"]["firm"] is True
    assert nx.parse_gml(render_graph(graph, ".gml", values))["a"]["b"]["sign"] == "+"
    rows = list(csv.DictReader(io.StringIO(render_graph(graph, ".csv", values))))
    assert [(row["firm"], row["sign"]) for row in rows] == [("True", "+"), ("False", "'=\"x\\")]
    assert 'a -> b [firm="true",sign="+"]' in render_graph(graph, ".dagitty", values)
    dot = pygraphviz.AGraph(string=render_graph(graph, ".dot", values))
    assert [edge.attr["style"] or None for edge in dot.edges()] == [None, "dashed"]


def test_no_cell_of_an_edge_list_is_a_formula():
    names = [name for name in NAMES if name != "a\0"]
    for graph in (Graph(names), Graph(names, itertools.pairwise(names))):
        cells = [
            cell for row in csv.reader(io.StringIO(render_graph(graph, ".csv"), newline="")) for cell in row
        ]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_graphviz_draws_names_as_typed():
    names = ["a\\", "\\N", "&amp;", "<b>", "%change", 'a\\"b', "<\\>"]
    dot = pygraphviz.AGraph(string=render_graph(Graph(names), ".dot"))
    drawn = ElementTree.fromstring(dot.draw(format="svg", prog="dot"))
    assert [label.text for label in drawn.findall(".//{*}text")] == names


def test_texts_follow_their_tools_conventions():
    assert render_graph(MIXED, ".dagitty") == "pdag {\na\nb\nc\nalone\nb -> a\nb -- c\n}\n"
    assert (
        render_graph(MIXED, ".txt") == "Graph Nodes:\na;b;c;alone\n\nGraph Edges:\n1. b --> a\n2. b --- c\n"
    )
    dag = Graph("ab", [("a", "b")])
    assert json.loads(render_graph(dag, ".json")) == {"nodes": ["a", "b"], "arcs": [["a", "b"]]}


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'\.bif'.*\.graphml"):
        MIXED.save(tmp_path / "graph.bif")


@pytest.mark.parametrize("extension", GRAPH_EXTENSIONS)
def test_damaged_files_never_crash_a_reader(extension, tmp_path):
    rng = np.random.default_rng(1)
    text, path = render_graph(MIXED, extension, VALUES), tmp_path / f"graph{extension}"
    refusals = 0
    for _ in range(150):
        start = rng.integers(len(text))
        path.write_text(text[:start] + rng.choice(list('"[]{}<>,; \n0')) + text[start + rng.integers(8) :])
        try:
            read_graph(path)
        except InputError as error:
            assert path.name in str(error)
            refusals += 1
    assert refusals > 10


@pytest.mark.parametrize("extension", [".json", ".csv", ".dot", ".graphml", ".gml", ".dagitty", ".tetrad"])
def test_latent_nodes_stay_latent(extension, tmp_path):
    graph = Graph(["x", "ability", "y", "alone"], [("ability", "x"), ("ability", "y")], latent=["ability"])
    graph.save(tmp_path / f"graph{extension}")
    read = read_graph(tmp_path / f"graph{extension}")
    assert (read, read.latent) == (graph, ("ability",))


@pytest.mark.parametrize("extension", [".graphml", ".gml"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_igraph_reads_the_basis_beside_a_subnormal_p_value(extension, tmp_path):
    igraph = pytest.importorskip("igraph")
    values = {("a", "b"): {"p_value": 1e-315, "basis": "presumed"}}
    (tmp_path / f"g{extension}").write_text(render_graph(Graph("ab", [("a", "b")]), extension, values))
    (edge,) = igraph.Graph.Read(str(tmp_path / f"g{extension}")).es
    assert (edge["p_value"], edge["basis"]) == (0, "presumed")
