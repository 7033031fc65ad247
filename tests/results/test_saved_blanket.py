import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import random_dag

import sepset

SAMPLE = Path(__file__).with_name("saved") / "v1-blanket.json"


def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(500, 5)), columns=[*"ABCD", "E\x1b[2J"]).assign(flat=0)
    table["C"] += table.A + table.B
    table["D"] += table.C
    return table


@pytest.mark.parametrize("method", ["iamb", "inter-iamb", "pcmb", "ipc-mb"])
def test_saving_and_pickling_lose_nothing(method, tmp_path):
    knowledge = sepset.Knowledge(required=[("A", "E\x1b[2J")])
    for blanket in (
        sepset.markov_blanket(frame(), "A", method, bootstrap=3, knowledge=knowledge),
        sepset.markov_blankets(random_dag(3, 8), method)["v2"],
    ):
        blanket.save(tmp_path / "b.json")
        for copy in (sepset.load(tmp_path / "b.json"), pickle.loads(pickle.dumps(blanket))):
            assert (copy.to_json(), str(copy)) == (blanket.to_json(), str(blanket))
            assert (copy.cost, copy.check, copy.knowledge) == (blanket.cost, blanket.check, blanket.knowledge)
            for name in set(blanket.variables) - {blanket.target}:
                assert copy.explain(name) == blanket.explain(name)
                assert "\x1b" not in f"{copy.explain(name)}{copy}{copy!r}"


def test_format_version_1_still_loads():
    blanket = sepset.load(SAMPLE)
    assert (blanket.target, blanket.neighbors, blanket.shared_children) == ("A", ("C",), {"B": ("C",)})
    assert blanket.frequencies["C"] == 1 and blanket.strengths["B"] > blanket.strengths["C"] > 10
    why = blanket.explain("D")
    assert (why.separating_set, why.rows) == (("C",), 500) and why.p_value > blanket.alpha


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.pop("members"),
        lambda saved: saved["members"].append("stranger"),
        lambda saved: saved["evidence"].update(log_p=""),
        lambda saved: saved["evidence"].update(set_members="/////w=="),
        lambda saved: saved["evidence"].update(remarks=[[0, "{x.__class__}", []]]),
        lambda saved: saved.update(frequencies={}),
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    saved = json.loads(SAMPLE.read_text())
    damage(saved)
    (tmp_path / "b.json").write_text(json.dumps(saved))
    with pytest.raises(sepset.InputError, match="damaged"):
        sepset.load(tmp_path / "b.json")


@pytest.mark.parametrize(
    ("name", "message"), [("A", "is the target"), ("flat", "constant"), ("b", "mean 'B'")]
)
def test_explain_refuses_what_was_not_tested(name, message):
    with pytest.raises(sepset.InputError, match=message):
        sepset.load(SAMPLE).explain(name)
