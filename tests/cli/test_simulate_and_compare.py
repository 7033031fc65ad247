import json

import pandas as pd
import pytest
from support import run_command
from typer.testing import CliRunner

from sepset import Graph, InputError, read_graph
from sepset.cli.app import app
from sepset.simulate import random_dag, sample, true_pag

COIN = "variable coin { type discrete [3] { =1+1, -1, None }; } probability ( coin ) { table .3 .3 .4; }"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_the_files_hold_what_python_would_draw():
    assert run("simulate -o t.csv --nodes 6 --degree 3 --scale-free --kind mixed --rows 50 --seed 4") == ""
    graph = random_dag(6, degree=3, kind="scale-free", seed=4)
    assert read_graph("t.truth.json") == graph
    expected = sample(graph, 50, kind="mixed", seed=4)
    pd.testing.assert_frame_equal(pd.read_csv("t.csv").astype(expected.dtypes), expected)


@pytest.mark.parametrize(
    ("flags", "lags", "options"),
    [
        ("--hidden 1", 0, {"hidden": 1}),
        ("--hide X1,X2", 0, {"hidden": ["X1", "X2"]}),
        ("--intervention low=X1,X2 --shift 1", 0, {"interventions": {"low": ["X1", "X2"]}, "shift": 1}),
        ("--lags 2 --units 3", 2, {"units": 3}),
    ],
)
def test_hidden_nodes_experiments_and_panels_have_flags(flags, lags, options):
    run(f"simulate -o t.csv --rows 20 {flags}")
    graph = random_dag(10, lags=lags)
    expected = sample(graph, 20, **options)
    assert read_graph("t.truth.json") == (true_pag(graph, expected) if "hidden" in options else graph)
    pd.testing.assert_frame_equal(pd.read_csv("t.csv").astype(expected.dtypes), expected)


def test_a_given_graph_or_network_is_drawn_from(tmp_path):
    graph = Graph(["a b", "c"], [("a b", "c")])
    graph.save("g.dot")
    run("simulate -o t.csv --graph g.dot")
    assert read_graph("t.truth.json") == graph
    assert set(pd.read_csv("t.csv")) == set(graph.nodes)
    (tmp_path / "coin.bif").write_text(COIN)
    run("simulate -o t.csv --network coin.bif")
    assert set((tmp_path / "t.csv").read_text().split()) == {"coin", "'=1+1", "-1", "None"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o t.xlsx", "NAME.csv"),
        ("-o absent/t.csv", "folder does not exist"),
        ("-o t.csv --graph g.csv --nodes 3", "Choose one source"),
        ("-o g.csv --graph g.csv", "replace the input"),
        ("-o t.csv --graph g.csv", "spreadsheet"),
        ("-o t.csv --nodes 0", "nodes must be"),
        ("-o t.csv --graph g.csv --lags 2", "Choose one source"),
        ("-o t.csv --hidden 1 --hide X1", "not both"),
        ("-o t.csv --intervention X1", "low=X1,X2"),
    ],
)
def test_a_refused_simulation_writes_nothing(line, message, tmp_path):
    Graph(["=1+1", "b"]).save("g.csv")
    with pytest.raises(InputError, match=message):
        run(f"simulate {line}")
    assert [path.name for path in tmp_path.iterdir()] == ["g.csv"]


def test_compare_prints_text_or_json():
    Graph("abc", [], [("a", "b")]).save("found.gml")
    Graph("abc", [("a", "b"), ("b", "c")]).save("true.txt")
    assert "distance: 1 (1 missing" in run("compare found.gml true.txt")
    assert "true graph:\n  b -- c" in run("compare found.gml true.txt")
    assert "distance: 2" in run("compare found.gml true.txt --as-given")
    assert json.loads(run("compare found.gml true.txt --json"))["edge_recall"] == 0.5


def test_a_bad_file_is_one_line_and_exit_code_2(tmp_path):
    (tmp_path / "bad.bif").write_text(COIN.replace(".4", ".9"))
    finished = run_command("compare", "bad.bif", "bad.bif")
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (2, "", 1)
    assert "'bad.bif', line 1" in finished.stderr
