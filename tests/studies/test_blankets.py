import math

import networkx as nx
import pandas as pd
import pytest
from support import random_dag, shared

import sepset
from sepset.studies.blankets.measure import accuracy, blanket_in
from sepset.studies.blankets.study import reproduce


@pytest.mark.parametrize("seed", range(20))
def test_a_blanket_is_the_neighbourhood_in_the_moral_graph(seed):
    dag = random_dag(seed)
    moral = nx.moral_graph(dag.to_networkx())
    for name in dag.nodes:
        assert blanket_in(dag, name) == blanket_in(dag.cpdag(), name) == set(moral[name])


def test_accuracy():
    assert accuracy(["a", "x"], set("abcd")) == (0.5, 0.25, math.hypot(0.5, 0.75))
    assert accuracy([], {"a"}) == (1, 0, 1)


def test_a_quick_run_on_alarm_agrees_with_an_independent_implementation(tmp_path):
    run = reproduce(shared("data", "networks"), tmp_path, True, 0, -1)
    table = pd.read_csv(tmp_path / "alarm.csv", index_col=["method", "rows"])
    # Its means over ten other samples: distance, tests, and the size of a conditioning set.
    known = {
        ("IAMB", 500): (0.43, 98, 0.92),
        ("IAMB", 20_000): (0.29, 173, 2.21),
        ("PCMB", 5_000): (0.10, 2666, 1.06),
        ("IPC-MB", 500): (0.33, 488, 0.77),
        ("IPC-MB", 5_000): (0.09, 826, 1.06),
    }
    for case, (distance, tests, size) in known.items():
        assert table.loc[case, "distance"] == pytest.approx(distance, abs=0.07)
        assert list(table.loc[case, ["tests", "mean_set_size"]]) == pytest.approx([tests, size], rel=0.2)
    assert table.loc[("refine", 500), "distance"] < table.loc[("IPC-MB", 500), "distance"]
    assert [verdict.verdict for verdict in run.verdicts[:3]] == ["holds", "holds", "does not hold"]
    assert set(pd.read_csv(tmp_path / "other-networks.csv")["network"]) == {"child", "win95pts"}


def test_without_networks_the_rest_runs(tmp_path):
    with pytest.warns(sepset.SepsetWarning, match="bnlearn") as caught:
        run = reproduce(None, tmp_path, True, 0, 1)
    ours = [each.message for each in caught if issubclass(each.category, sepset.SepsetWarning)]
    assert [each.args[0].code for each in ours] == ["network-skipped"]
    verdicts = {claim: verdict for claim, verdict, _ in run.verdicts}
    assert run.verdicts[0].verdict == "not tested"
    assert verdicts["IAMB and IPC-MB take fewer tests than PC"] == "holds"
    assert {path.name for path in tmp_path.glob("*.svg")} == {"growth.svg", "networks.svg"}

    means = pd.read_csv(tmp_path / "growth.csv", index_col=["method", "nodes"])
    sizes = pd.read_csv(tmp_path / "growth-set-sizes.csv", index_col=["method", "nodes"])
    totals = sizes.groupby(["method", "nodes"])[["tests", "share"]].sum().loc[means.index]
    assert list(totals["tests"]) == pytest.approx(list(means["tests"]))
    assert list(totals["share"]) == pytest.approx([1] * len(means))
    # IAMB's first round tests every other variable, given nothing.
    marginal = sizes[sizes["set_size"] == 0].loc["IAMB", "tests"]
    assert list(marginal) == pytest.approx([19, 39, 79], abs=0.5)
    assert means["recall"].min() > 0.5
