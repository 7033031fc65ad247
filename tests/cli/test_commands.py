"""`discover`, `explain` and `test`, as a user runs them."""

import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import ROOT, edges_of, heed_interrupts, run_command, shared
from typer.testing import CliRunner

import sepset
from sepset.cli.app import app

SHOP = ROOT / "examples" / "shop.csv"


def invoke(*arguments):
    """Run a command in this process, which is quicker, and return what it prints."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_example_gives_its_true_graph_and_only_json():
    done = run_command("discover", SHOP, "--json")
    saved = json.loads(done.stdout)
    assert (done.returncode, saved["format_version"]) == (0, 3)
    assert sepset.Graph(**saved["graph"]) == sepset.read_graph(SHOP.with_suffix(".truth.json")).cpdag()


def test_discover_then_explain_and_test(tmp_path):
    assert "units_sold -> returns" in invoke(
        "discover", SHOP, "--method", "pc-stable", "--test", "block", "-o", tmp_path / "r.json"
    )
    why = sepset.load(tmp_path / "r.json").explain("visitors", "returns")
    assert invoke("explain", tmp_path / "r.json", "visitors", "returns") == f"{why}\n"
    given = ",".join(why.separating_set)
    answer = json.loads(
        invoke("test", SHOP, "visitors", "returns", "--given", given, "--test", "block", "--json")
    )
    assert answer["p_value"] == pytest.approx(why.p_value)


def test_knowledge_flags():
    flags = "--tier", "season,weekend", "--tier", "temperature", "--forbid", "staff,weekend"
    printed = invoke("discover", SHOP, *flags, "--require", "discount -> returns")
    for arrow in ("season -> temperature", "weekend -> staff", "discount -> returns"):
        assert arrow in printed


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("discover", "absent.csv"), "absent.csv"),
        (("discover", SHOP, "--metod", "pc"), "--metod"),
        (("discover", SHOP, "--alpha", "small"), "--alpha"),
        (("discover", SHOP, "--test", "fisher-z"), "'season'"),
        (("discover", SHOP, "--forbid", "season"), "--forbid"),
        (("explain", SHOP, "a", "b"), "not a saved result"),
        (("test", SHOP, "visitors", "retruns"), "'returns'"),
    ],
)
def test_bad_input_is_one_line_and_status_two(arguments, named):
    done = run_command(*arguments)
    errors = [line for line in done.stderr.splitlines() if not line.startswith(("[", "Compiling"))]
    assert (done.returncode, done.stdout, len(errors)) == (2, "", 1)
    assert errors[0].startswith("error: ")
    assert named in errors[0]


def test_warnings_go_to_stderr_and_names_stay_text(tmp_path):
    frame = pd.read_csv(SHOP).rename(columns={"staff": "\x1b[2J[bold]staff"}).assign(shop="north")
    done = run_command("discover", "-", input=frame.to_csv(index=False))
    assert "\\x1b[2J[bold]staff" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert "warning: " in done.stderr
    assert "'shop'" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_long_work_shows_progress_and_ctrl_c_ends_it(tmp_path):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.normal(size=(2000, 60)) + rng.normal(size=(2000, 1))).add_prefix("v").to_csv(
        tmp_path / "t.csv", index=False
    )
    command = [
        sys.executable,
        "-m",
        "sepset",
        "discover",
        tmp_path / "t.csv",
        "--method=pc-stable",
        "--alpha=0.99",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heed_interrupts, **pipes) as process:
        try:
            assert any("subsets" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            output, rest = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in rest


REAL = {
    "messy/AirQualityUCI.xlsx": ["--missing=-200"],
    "messy/algerian_forest_fires.txt": [],
    "messy/asia_r_rownames.csv": [],
    "messy/oil_reservoirs.csv": [],
    "messy/sachs_excel_bom.csv": [],
    "messy/winequality-red_semicolon.csv": [],
    "real/abalone.mixed.maximum.3.txt": [],
    "real/cites.cov.txt": ["--correlation"],
    "real/lucas.csv": [],
}


@pytest.mark.parametrize("name", REAL)
def test_real_tables_give_a_graph(name):
    saved = json.loads(invoke("discover", shared("data", name), "--json", "--bootstrap", 0, *REAL[name]))
    assert len(edges_of(sepset.Graph(**saved["graph"]))) >= 3


def test_real_knowledge_files():
    real = shared("data", "real")
    for table, known in (
        ("auto-mpg.data.mixed.max.3.categories", "auto-mpg"),
        ("sachs.2005.continuous", "sachs.2005"),
    ):
        path = real / f"{known}.knowledge.txt"
        graph = json.loads(invoke("discover", real / f"{table}.txt", "--knowledge", path, "--json"))["graph"]
        knowledge = sepset.read_knowledge(path)
        tier = {name: number for number, names in enumerate(knowledge.tiers) for name in names}
        assert set(knowledge.required) <= set(map(tuple, graph["directed"]))
        assert all(tier.get(a, 0) <= tier.get(b, 0) for a, b in graph["directed"])
    with pytest.raises(sepset.InputError, match="'ShkW', 'ShlW', 'VisW', 'WhW', 'Len', 'Hei'"):
        invoke(
            "discover", real / "abalone.mixed.maximum.3.txt", "--knowledge", real / "abalone.knowledge.txt"
        )
