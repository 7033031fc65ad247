import gzip
import json

import pytest
from support import shared

from sepset import Graph, InputError, SepsetWarning, read_graph
from sepset.graph.formats import source

EXPECTED = Graph("abcd", [("a", "b")], [("b", "c")])
SAVED = {"nodes": list("abcd"), "directed": [["a", "b"]], "undirected": [["c", "b"]]}
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
TETRAD = "Graph Nodes:\na;b;c;d\n\nGraph Edges:\n"

SPELLINGS = [
    ("r.json", json.dumps({"format_version": 1, "graph": SAVED, "cost": {}})),
    ("r.csv", '"","from","to"\n"1","a","b"\n"2","b","c"\n"3","c","b"\n"4","d",""\n'),
    ("gephi.csv", "Source;Target;Type;Weight\na;b;Directed;0,5\n;;;\nb;c;Undirected;1\nd;;;\n"),
    ("typed.csv", "\nto , from, edge\nb , a, ->\nb, c, --\n, d\n"),
    ("g.dot", 'digraph { d [label="D"]; b -> a [dir=back]; b -> c [arrowhead=none]; a -> d [style=invis] }'),
    ("g.gv", "graph G { a -- b [dir=forward]; subgraph s { b -- c } graph [rankdir=LR]; d }"),
    (
        "causal-learn.dot",
        "digraph { 0 [label=a]; 1 [label=b]; 2 [label=c]; 3 [label=d]; edge [dir=both, arrowtail=none];"
        "0 -> 1 [arrowhead=normal]; 1 -> 2 [arrowhead=none] }",
    ),
    ("g.txt", "pdag { a -> b ; b -- c ; d }"),
    ("igraph.dot", "digraph { 0 [name=a]; 1 [name=b label=B]; 2 [name=c]; 3 [name=d]; 0 -> 1 -> 2 -> 1 }"),
    ("other.json", json.dumps({**SAVED, "edges": 2})),
    ("bootstrap.txt", f"{TETRAD}1. a ... d [no edge]:0.8;[a --> d]:0.2\n2. a --> b [edge]:1\n3. c --- b"),
    (
        "g.dagitty",
        'pdag study {\nbb="0,0,1,1"\ngraph [x=1]\nd [exposure,pos="1,-2"]\nc--b<-{"a"} [beta=-.5]\n}',
    ),
    (
        "g.txt",
        f"Parameters\nalpha: 0.01\n\n{TETRAD}1. b <-- a dd nl\n\n2. b --- c\n\nGraph Attributes:\nBIC: 1",
    ),
    ("g.tetrad", "Graph Nodes:\na,b,c,(d)\nGraph Edges:\na --> b [a --> b]:0.9;[no edge]:0.1\nb --- c"),
]


@pytest.mark.parametrize(("name", "text"), SPELLINGS, ids=[name for name, _ in SPELLINGS])
def test_other_tools_spellings(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert read_graph(tmp_path / name) == EXPECTED
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert read_graph(tmp_path / f"{name}.gz") == EXPECTED


REFUSALS = [
    ("g.png", "x", "extension names no graph format"),
    ("g.dot", " \n", "empty"),
    ("g.json", '{\n"nodes": [,', "line 2: It is not valid JSON"),
    ("g.json", "[" * 100_000, "nested too deeply"),
    ("g.json", '{"nodes": ["a"], "links": []}', "holds no graph"),
    ("g.json", '{"nodes": ["a", "b"], "arcs": ["ab"]}', "list of pairs"),
    ("g.json", '{"nodes": ["age"], "arcs": [["age", "b"]]}', "Unknown node 'b'"),
    ("g.json", '{"format_version": 1, "kind": "blanket"}', "Markov blanket, which has no graph"),
    ("g.json", json.dumps({"format_version": 99, "graph": SAVED}), "Upgrade"),
    ("g.csv", "age,height\n1,2\n", "header 'from,to'"),
    ("g.csv", "from,to\na,b\na,b,c\n", "line 3: Expected 2 cells"),
    ("g.csv", "from,to,type\na,b,=>\n", "line 2: Unknown type of edge"),
    ("g.csv", "from,to,type\na,,directed\n", "line 2: An edge lacks"),
    ("g.csv", 'from,to\na,"b\nc,d\n', "Check its quotes"),
    ("g.csv", "from,to\na,a\n", "to itself"),
    ("g.dot", "digraph { a -> }", "not valid DOT"),
    ("g.dot", "digraph { a -> b [dir=both] }", "'a' <-> 'b' allows for a hidden cause"),
    ("g.dot", "digraph { a -> b } digraph { c -> d }", "several graphs"),
    ("g.dot", 'digraph { "%a" -> b }', "starts with %"),
    ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "undefined target"),
    ("g.graphml", GRAPHML.format("<graph/><graph/>"), "several graphs"),
    ("g.graphml", GRAPHML.format("<graph>"), "line 1"),
    ("g.txt", "a -> b", "Tetrad's .* or DAGitty's"),
    ("g.txt", "dag {\na @-> b }", "line 2: The edge 'a' @-> 'b'"),
    ("g.txt", "dag {\na -> b\n", "line 2: Expected a name, but found the end"),
    ("g.txt", "dag { a -> b -> a }", "joined twice"),
    ("g.txt", "dag { a } dag { b }", "Expected the end of the file"),
    ("g.txt", 'dag {\n"a -> b\n}', "line 2: Expected a name, but found '\"a -> b'"),
    ("g.txt", "mag { a -> b }", "MAG"),
    ("g.txt", "pag {\na --@ b }", "line 2: .*'a' --@ 'b' means selection bias"),
    ("g.txt", "pag { a -- b }", "'a' -- 'b' means selection bias"),
    ("g.txt", f"{TETRAD}1. a o-> b\n2. b --- c", "'b' -- 'c' means selection bias"),
    ("g.txt", "0 1\n0 0\n", "matrix.*from_adjacency"),
    ("g.csv", "from,to,lag\na,b,1.5\n", "line 2: A lag is a whole number"),
    ("g.csv", "from,to,type,lag\na,b,undirected,1\n", "has a lag"),
    ("g.json", '{"nodes": ["a"], "lagged": [["a", "a", 0]]}', "lag must be a whole number of at least 1"),
    ("g.json", '{"nodes": ["a", "b"], "edges": [["a", "b"]]}', "two names and a kind"),
    ("g.txt", f"{TETRAD}1. a o-- b", "line 5: .*'a' o-- 'b' means selection bias"),
    ("g.txt", f"{TETRAD}1. a --> z", "line 5: Unknown node 'z'"),
    ("g.txt", f"{TETRAD}1. a => b", "line 5: Expected an edge"),
    ("g.txt", TETRAD * 2, "line 5: A second graph"),
    ("g.txt", "Graph Nodes:\na;b", "'Graph Edges:'"),
    ("g.txt.gz", TETRAD, "not a whole gzip file"),
]


@pytest.mark.parametrize(("name", "text", "reason"), REFUSALS, ids=[reason for *_, reason in REFUSALS])
def test_refusals_name_the_file_and_the_reason(name, text, reason, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{reason}"):
        read_graph(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_xml_entities_are_never_expanded(encoding, tmp_path):
    (tmp_path / "secret").write_text("secret")
    for entity in ('"expanded"', f'SYSTEM "{(tmp_path / "secret").as_uri()}"'):
        body = GRAPHML.format('<graph edgedefault="directed"><node id="&e;"/></graph>')
        (tmp_path / "g.graphml").write_text(f"<!DOCTYPE graphml [<!ENTITY e {entity}>]>{body}", encoding)
        with pytest.raises(InputError, match=r"DOCTYPE|not UTF-8"):
            read_graph(tmp_path / "g.graphml")


def test_names_that_look_like_a_typo_draw_a_warning(tmp_path):
    (tmp_path / "g.csv").write_text("from,to\nage,pay\nAge,rent\n")
    with pytest.warns(SepsetWarning, match="separate nodes 'age', 'Age'"):
        assert read_graph(tmp_path / "g.csv").nodes == ("age", "pay", "Age", "rent")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("strength,direction", ["a,b,1,0.9", "b,a,1,0.1", "a,c,0,0", "c,a,0,0", "b,c,0,0", "c,b,0,0"]),
        ("weight", ["a,b,0.3", "b,a,0.0", "a,c,0.0", "c,a,0.0", "b,c,0.2", "c,b,0.0"]),
    ],
)
def test_scores_of_candidate_edges_are_not_taken_for_a_graph(header, rows, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("\n".join([f"from,to,{header}", *rows]))
    with pytest.raises(InputError, match=r"scores\.csv.*scores every pair"):
        read_graph(path)
    path.write_text("\n".join([f"from,to,{header}", *rows[:3]]))
    with pytest.warns(SepsetWarning, match="Keep only the rows that are edges"):
        read_graph(path)


@pytest.mark.filterwarnings("error")
def test_edges_with_their_scores_are_read_in_silence(tmp_path):
    (tmp_path / "g.csv").write_text("from,to,strength\na,b,0\nb,c,1e-5\nc,b,1e-5\nd,,\n")
    assert read_graph(tmp_path / "g.csv") == EXPECTED


def test_absent_and_oversized_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.dot.*Check the path"):
        read_graph(tmp_path / "absent.dot")
    monkeypatch.setattr(source, "MOST_CHARACTERS", 1000)
    (tmp_path / "g.json.gz").write_bytes(gzip.compress(b" " * 2000))
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        read_graph(tmp_path / "g.json.gz")


def test_files_that_other_tools_wrote():
    folder = shared("data", "formats")
    asia = read_graph(shared("data", "structures", "asia.json"))
    assert [read_graph(path) for path in folder.glob("asia.*")] == [asia] * 4
    for path in (
        folder / "Shrier_2008.txt",
        folder / "lucas.dagitty-web.txt",
        folder / "linear_1.tetrad-output.txt",
        shared("data", "real", "sachs.2005.ground.truth.graph.txt"),
    ):
        graph, text = read_graph(path), path.read_text().replace("-->", "->")
        assert (len(graph.directed), len(graph.undirected)) == (text.count("->"), text.count("---"))
        assert all(f"{a} -> {b}\n" in f"{text}\n" for a, b in graph.directed)
    m_bias = read_graph(folder / "M-bias.txt")
    assert m_bias.adjustment_set("E", "D") == ()


def test_gaussian_networks_have_their_published_structures():
    paths = list(shared("data", "networks").glob("*.json"))
    assert paths
    for path in paths:
        assert read_graph(path) == read_graph(shared("data", "structures", path.name))
    assert read_graph(shared("data", "real", "lucas.truth.json")).is_dag


def test_dagitty_marks_latent_nodes_and_abbreviates_them(tmp_path):
    text = 'dag { U1 [pos="u",exposure] ability [latent] U1 -> y [u] U1 <-> y y <-> U1 ability -> y }'
    (tmp_path / "g.dagitty").write_text(text)
    graph = read_graph(tmp_path / "g.dagitty")
    assert (graph.latent, graph.children("U2"), graph.is_dag) == (("ability", "U2"), ("U1", "y"), True)
    with pytest.raises(InputError, match="the graph marks 'U2' as latent"):
        graph.adjustment_set("U1", "y")


@pytest.mark.parametrize(
    "text",
    ["Graph Nodes:\nX;Y;[S]\nGraph Edges:\n1. X --> S\n2. Y --> S", "dag { S [selected] X -> S <- Y }"],
)
def test_a_selection_node_is_read_with_a_warning(tmp_path, text):
    (tmp_path / "g.txt").write_text(text)
    with pytest.warns(SepsetWarning.with_code("selection-nodes"), match="selected on 'S'"):
        assert read_graph(tmp_path / "g.txt") == Graph("XYS", [("X", "S"), ("Y", "S")])
