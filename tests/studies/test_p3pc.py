import math
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import ROOT, run_command, shared

from sepset.studies.p3pc import oracle, sampled
from sepset.studies.run import open_run


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    """The folder and output of a quick run, on the published networks where they are at hand."""
    out, networks = tmp_path_factory.mktemp("p3pc"), ROOT.parent / "shared/data/structures"
    done = run_command(
        "reproduce", "p3pc", "--quick", "--out", out, *(["--networks", networks] if networks.exists() else [])
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("warning:") == (not networks.exists())
    return out, done.stdout


def test_table_1_is_the_papers(quick):
    shared("data", "structures")
    table = pd.read_csv(quick[0] / "table1.csv", index_col="network")
    assert list(table.index) == list(oracle.TABLE_1)
    assert list(table["pc_tests"][["child", "alarm", "magic-irri"]]) == [4_890, 12_649, 9_792_021]
    steady = table.drop("mehra")
    assert list(steady["ratio"]) == pytest.approx(list(steady["paper_ratio"]), abs=0.005)
    assert table.loc["mehra", "ratio_5th"] < 0.137 < table.loc["mehra", "ratio_95th"]


def test_random_dags_show_the_gain_and_obey_the_counting_rules(quick):
    runs = pd.read_csv(quick[0] / "figure1-runs.csv")
    pairs = runs["nodes"].map(lambda n: math.comb(n, 2))
    # A true edge passes its marginal test from both ends, and in P3PC the screen's four tests before that.
    assert (runs["pc_tests"] >= pairs + runs["edges"]).all()
    assert (runs["p3pc_tests"] >= pairs + 5 * runs["edges"]).all()
    ratios = runs.groupby("edges_per_node")["ratio"].median()
    assert ratios[2] < 0.5 < 0.9 < ratios[0.5]


def test_statements_and_errata(quick):
    blocking = pd.read_csv(quick[0] / "statement1.csv", index_col="length")
    assert list(blocking["share_open"] > 0) == [True] * 6 + [False] * 3
    assert list(blocking["fewest_non_colliders"]) == list(blocking["fewest_by_formula"])
    verdicts = pd.read_csv(quick[0] / "verdicts.csv")
    statements = verdicts[verdicts["claim"].str.startswith("Statement")]
    assert list(statements["verdict"] == "holds") == [True, True, False, True, False, True]
    assert "1.102 against 0.848" in quick[1]


def test_every_figure_is_svg_and_the_summary_is_whole(quick):
    out, printed = quick
    for name in ("figure1", "statements", "constants", "sampled", "screens"):
        assert ElementTree.parse(out / f"{name}.svg").find(".//{*}text") is not None
    assert all(claim in printed for claim in pd.read_csv(out / "verdicts.csv")["claim"])
    assert str(out) in printed
    screens = pd.read_csv(out / "screens.csv")
    assert set(screens["screen"]) == {"none", "block", "rcit", "ccit", "kci"}
    assert not screens["screens_skipped"].any()


def test_a_ratio_unlike_the_papers_fails_its_claim():
    row = {"network": "child", "paper_ratio": 0.361, "ratio": 0.5, "ratio_5th": 0.45, "ratio_95th": 0.55}
    table = pd.DataFrame([row | {"peel_tests": 9, "p3pc_tests": 5}])
    assert {verdict.verdict for verdict in oracle.network_verdicts(table)} == {"does not hold"}


def test_a_skipped_screen_does_not_pass_for_p3pc(tmp_path):
    with open_run("p3pc", tmp_path, 0, 1) as run:
        sampled.on_tables(run, 12, (20, 200), 1)
    table = pd.read_csv(tmp_path / "sampled.csv")
    refused = (table["method"] == "peel") & (table["kind"] == "mixed")
    starved = (table["method"].str.startswith("P3PC") | refused) & (table["rows"] == 20)
    assert list(table["screens_skipped"] > 0) == list(starved) == list(table["tests"].isna())
    assert all("screen was skipped: 2 of 4" in verdict.evidence for verdict in run.verdicts)
    assert "screen was skipped" in (tmp_path / "sampled.svg").read_text(encoding="utf-8")
