"""What the terminal and `explain` say, and the commands that they suggest."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.cli.app import main
from sepset.view import commands


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["sepset", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert not stopped.value.code, err
        return out

    return run


def chain(rows=500):
    """a -> c <- b, and c -> d -> e."""
    a, b, c, d, e = np.random.default_rng(0).normal(size=(5, rows))
    c = c + a + b
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": c + d, "e": c + d + e})


def test_the_terminal_leads_with_findings_and_its_next_step_runs(run, tmp_path):
    path = tmp_path / "my table.csv"
    chain().rename(columns={"c": "unit price"}).assign(note="x").to_csv(path, index=False, sep="|")
    search = ["discover", path, "--delimiter", "|", "--drop", "note", "--n-jobs", 1]
    out = run(*search, "-o", tmp_path / "r.json")
    assert out.startswith("Firm") and "Method:" not in out and "Cost:" not in out
    assert out.count("Next, ") == 1
    suggested = out.splitlines()[-1].partition(": sepset ")[2]
    assert "--drop note" in suggested and "r.json" not in suggested and "'" not in suggested
    assert "interval" in run(*shlex.split(suggested))
    assert "Method: refine" in run(*search, "--verbose")


def test_a_suggested_search_has_the_options_of_the_run(run, tmp_path):
    frame = chain().assign(site=np.arange(500) % 3, **{"x, y": 1.5})
    frame.loc[::9, "a"], frame["e"] = -99, np.exp(frame.e / 4)
    frame.to_csv(tmp_path / "t.csv", index=False)
    options = {
        "missing": {"a": [-99], "b": []},
        "drop": ["x, y"],
        "types": {"e": "log"},
        "environment": "site",
    }
    options |= {"bootstrap": 0, "flexible": False, "presume": False, "min_effect": 0.05, "seed": 3}
    result = sepset.discover(frame, n_jobs=1, **options)
    words = commands.search_words(result, str(tmp_path / "t.csv"))
    again = json.loads(run(*shlex.split(commands.shell_line(words)), "--json", "--n-jobs", 1))
    own = json.loads(result.to_json())
    assert again["settings"]["given"].keys() == options.keys() and "b=" in words
    assert (again["graph"], again["check"]) == (own["graph"], own["check"])


WORDS = ["a b", "*", "it's", "a&b|c", "größe", "C:\\data\\t.csv", "$HOME `x`", 'say "x"', "50%", "end\\", ""]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs sh")
def test_sh_reads_each_word_back():
    line = commands.shell_line(["printf", "%s\\n", *WORDS])
    assert subprocess.run(["sh", "-c", line], capture_output=True, text=True).stdout.splitlines() == WORDS
    assert commands.shell_line(["a b", "*", "a&b"]) == '"a b" "*" "a&b"'  # cmd keeps single quotes


def test_a_pair_without_an_edge_is_told_its_route():
    result = sepset.discover(chain(), bootstrap=0, n_jobs=1)
    assert result.explain("a", "e").route == ("c", "d") and "through c, then d" in str(
        result.explain("a", "e")
    )
    assert result.explain("e", "a").route == ("d", "c")
    assert result.explain("a", "b").route == result.explain("a", "c").route == ()


def test_knowledge_against_the_data_is_told_on_its_pair():
    known = sepset.Knowledge(forbidden=[("d", "e"), ("e", "d"), ("a", "c")])
    result = sepset.discover(chain(), knowledge=known, bootstrap=0, n_jobs=1)
    assert "You ruled this link out; the data would draw it" in str(result.explain("e", "d"))
    assert "The data alone would put a first" in str(result.explain("a", "c"))


def test_a_strong_weak_link_is_not_called_faint():
    rng = np.random.default_rng(0)
    town = rng.integers(25, size=600)
    trade = np.where(rng.random(600) < 0.3, town % 20, rng.integers(20, size=600))
    frame = pd.DataFrame(
        {"u": [f"t{v}" for v in town], "v": [f"s{v}" for v in trade], "w": rng.normal(size=600)}
    )
    result = sepset.discover(frame, bootstrap=0, n_jobs=1, flexible=False)
    assert result.weak_links[0].strength > 0.25
    said = str(result.explain("u", "v"))
    assert "u has 25 levels" in said and "faint" not in said


def test_a_column_that_just_misses_a_blanket_is_a_weak_link():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 12))).add_prefix("x")
    centred = frame - frame.mean()
    noise = rng.normal(size=1000)
    noise -= centred @ np.linalg.lstsq(centred, noise)[0]
    frame["y"] = frame.x0 + 0.087 * frame.x1 + noise
    blanket = sepset.markov_blanket(frame, "y", n_jobs=1)
    assert blanket.members == ("x0",)
    assert [name for name in frame.columns[:-1] if blanket.explain(name).weak] == ["x1"]
    assert "Near misses, which may be weak links: x1" in str(blanket)


def test_a_saved_result_opens_and_explains_without_numba():
    folder = Path(__file__).with_name("saved")
    code = (
        "import sys; sys.modules['numba'] = None; import sepset\n"
        "for path in sys.argv[1:]:\n"
        "    found = sepset.load(path); str(found); found.to_json(); found._repr_html_()\n"
        "    found.explain(*(found.graph.nodes[:2] if hasattr(found, 'graph') else found.members[:1]))"
    )
    subprocess.run([sys.executable, "-c", code, *map(str, folder.glob("*.json"))], check=True)
