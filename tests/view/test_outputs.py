"""`save`, `-o` and `sepset export`."""

import os
import re
import tempfile

import pandas as pd
import pytest
from support import random_dag, run_command

import sepset
from sepset.cli.export import export
from sepset.cli.output import OutputOptions
from sepset.data.read.files import read_source


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("extension", [".json", ".JSON", ".csv", ".dot", ".graphml", ".gml"])
def test_a_results_graph_reads_back_equal(odd_result, extension):
    odd_result.save(f"r{extension}")
    assert sepset.read_graph(f"r{extension}") == odd_result.graph


def test_an_edge_list_carries_how_sure_and_how_large_each_edge_is(shaky_result):
    shaky_result.save("r.csv")
    edges = pd.read_csv("r.csv").dropna(subset="to").rename(columns={"from": "a", "to": "b"})
    strengths = {frozenset(row[:2]): row for row in shaky_result.strengths().itertuples(index=False)}
    assert len(edges) == len(shaky_result.graph.edges)
    for edge in edges.itertuples():
        said, strength = shaky_result.explain(edge.a, edge.b), strengths[frozenset((edge.a, edge.b))]
        assert edge.p_value == pytest.approx(said.p_value, rel=1e-12, abs=0)
        assert edge.frequency == said.frequency.edge
        drawn = said.frequency.forward if edge.type == "directed" else said.frequency.undirected
        assert edge.frequency_as_drawn == drawn
        assert edge.firm == ((edge.a, edge.b) in shaky_result.firm.directed)
        assert edge.sign.removeprefix("'") == strength.sign
        assert edge.size == pytest.approx(strength.size, nan_ok=True)


def test_pags_and_series_are_exported_whole_or_refused_before_the_search(pag_result, series_result):
    for result, kind, refused in ((pag_result, "a PAG", "r.gml"), (series_result, "lag", "r.tetrad")):
        result.save("r.csv")
        assert sepset.read_graph("r.csv") == result.graph
        assert pd.read_csv("r.csv").dropna(subset="to").partial_correlation.notna().all()
        shape = {"pag": result.graph.is_pag, "lagged": bool(result.graph.lagged)}
        OutputOptions(["r.json", "r.csv", "r.html", "r.svg"]).check_graph(**shape)
        with pytest.raises(sepset.InputError, match=f"cannot hold.*{kind}"):
            OutputOptions(["r.html", refused]).check_graph(**shape)


def test_a_report_escapes_names_and_holds_no_rows_or_addresses(odd_result, odd_blanket, odd_table, tmp_path):
    for result in (odd_result, odd_blanket):
        result.save("r.html")
        page = (tmp_path / "r.html").read_text(encoding="utf-8")
        assert page.count("</script>") == page.count("<script") == 2
        assert "<b>bold" not in page and "<!--" not in page
        assert "default-src 'none'" in page
        assert set(re.findall(r"https?://([^/]+)", page)) == {"www.w3.org"}  # namespaces, never fetched
        assert not any(repr(abs(value))[:7] in page for value in odd_table.iloc[0].tolist())


def test_exporting_a_saved_result_equals_saving_the_live_one(odd_result, odd_blanket, tmp_path):
    for result in (odd_result, odd_blanket):
        result.save("r.json")
        export("r.json", ["again.html", "again.svg", "again.json"])
        for extension in (".html", ".svg", ".json"):
            result.save(f"live{extension}")
            assert (tmp_path / f"again{extension}").read_bytes() == (
                tmp_path / f"live{extension}"
            ).read_bytes()


def test_export_converts_plain_graphs(tmp_path):
    dag = random_dag(1, least=6)
    dag.save("g.json")
    export("g.json", ["g.tetrad"])
    export("g.tetrad", ["g.dagitty", "g.svg"], around=["v0"])
    assert sepset.read_graph("g.dagitty") == dag
    assert "within 1 edge of" in (tmp_path / "g.svg").read_text(encoding="utf-8")
    with pytest.raises(sepset.InputError, match="needs a saved result"):
        export("g.json", ["g.html"])
    with pytest.raises(sepset.InputError, match="Say what to write"):
        export("g.json")


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"outputs": ["r.htm"]}, "graph", r"names no format.*\.html, \.svg.*\.dagitty"),
        ({"outputs": ["report"]}, "graph", "names no format"),
        ({"outputs": ["absent/r.svg"]}, "graph", "folder does not exist"),
        ({"outputs": ["folder.svg"]}, "graph", "is a folder"),
        ({"outputs": ["r.svg", "folder.svg/../R.svg"]}, "graph", "twice"),
        ({"outputs": ["./table.csv"]}, "graph", "replace the input"),
        ({"outputs": ["link.csv"]}, "graph", "replace the input"),
        ({"outputs": ["knowledge.txt"]}, "graph", "replace the input"),
        ({"outputs": ["r.dot"]}, "blanket", "a blanket is not one"),
        ({"outputs": ["r.svg"], "around": ["a"]}, "blanket", "leave out --around"),
        ({"outputs": ["r.csv"], "around": ["a"]}, "graph", "add a picture"),
        ({"outputs": ["r.svg"], "steps": 2}, "graph", "give --around too"),
        ({"outputs": ["r.svg"], "min_strength": 2}, "graph", "from 0 to 1"),
        ({"outputs": ["r.csv"], "min_strength": 0.2}, "graph", "add a picture"),
        ({"outputs": ["r.svg"], "min_strength": 0.2}, "blanket", "leave out --min-strength"),
    ],
)
def test_bad_outputs_are_refused_before_any_work(tmp_path, options, kind, message):
    (tmp_path / "table.csv").touch()
    (tmp_path / "knowledge.txt").touch()
    (tmp_path / "folder.svg").mkdir()
    os.link("table.csv", "link.csv")
    with pytest.raises(sepset.InputError, match=message):
        OutputOptions(**options).check("table.csv", kind, "knowledge.txt")


def test_the_header_rules_out_formats_and_centres(tmp_path):
    (tmp_path / "t.csv").write_text("a b,c,d\n1,2,3\n4,5,7\n")
    table, chosen = read_source("t.csv"), dict.fromkeys(("types", "columns", "drop", "missing"))
    with pytest.raises(sepset.InputError, match="cannot hold the name 'a b'"):
        OutputOptions(["r.json", "r.tetrad"]).check_header(table, chosen)
    with pytest.raises(sepset.InputError, match="Did you mean 'c'"):
        OutputOptions(["r.tetrad", "r.svg"], ["C"]).check_header(table, chosen | {"drop": ["a b"]})
    OutputOptions(["r.tetrad", "r.svg"], ["c"]).check_header(table, chosen | {"drop": ["a b"]})


def test_a_late_failure_loses_neither_the_other_outputs_nor_the_search(odd_result, tmp_path, capsys):
    with pytest.raises(sepset.InputError, match=r"Cannot write 'r.tetrad'.*sepset export") as refusal:
        OutputOptions(["r.tetrad", "r.svg"]).deliver(odd_result)
    (kept,) = tmp_path.glob("sepset-*.json")
    assert str(kept) in str(refusal.value)
    assert sepset.load(kept).graph == odd_result.graph
    assert {path.name for path in tmp_path.iterdir()} == {kept.name, "r.svg"}
    assert capsys.readouterr().out.split("Next,")[0] == str(odd_result).split("Next,")[0]


def test_one_command_goes_from_a_table_to_a_report(odd_table, tmp_path):
    odd_table.to_csv("odd <1>.csv", index=False)
    outputs = ["-o", "r.html", "-o", "r.svg", "-o", "r.json", "--around", "größe"]
    done = run_command("discover", "odd <1>.csv", "--method", "pc-stable", *outputs)
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<h1>What drives what in odd &lt;1&gt;.csv</h1>" in page
    assert "--method pc-stable -o r.html" in page
    assert (tmp_path / "r.svg").read_text(encoding="utf-8") == sepset.load("r.json").draw(
        "größe"
    )._repr_svg_()


def test_a_table_on_standard_input_is_not_replaced(odd_table):
    odd_table.to_csv("t.csv", index=False)
    with open("t.csv") as table:
        done = run_command("discover", "-", "-o", "t.csv", stdin=table)
    assert done.returncode == 2
    assert "replace the input" in done.stderr
