"""Blankets by score, the closing test of every method, and hubs."""

import json
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import sampled

import sepset
from sepset.search.blanket.by_score import MOST_NARROW_COLUMNS

METHODS = ["refine", "ipc-mb", "pcmb", "iamb", "inter-iamb"]


def noise(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def wide(rows=600):
    """P -> T -> C <- S, C -> G and T -> U by a curve, among columns of noise."""
    frame = noise(rows, [*"PTCSGU", *map(str, range(MOST_NARROW_COLUMNS))])
    frame["T"] += frame.P
    frame["C"] += frame["T"] + frame.S
    frame["G"] += frame.C
    frame["U"] += abs(frame["T"]) * 2
    return frame


def hub(children, rows=3000):
    frame = noise(rows, ["hub", *(f"c{i}" for i in range(children))])
    return frame.add(0.5 * frame.hub, axis=0).assign(hub=frame.hub)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "refine"),
        ({"bootstrap": "auto", "knowledge": sepset.Knowledge(exogenous=["A"])}, "refine"),
        ({"alpha": 0.01}, "ipc-mb"),
        ({"max_depth": 2}, "ipc-mb"),
        ({"textbook": True}, "ipc-mb"),
        ({"test": "fisher-z"}, "ipc-mb"),
    ],
)
def test_auto_is_refine_unless_an_option_calls_for_tests(options, method):
    blanket = sepset.markov_blanket(noise(100, "ABC"), "A", **options)
    assert (blanket.method, blanket.frequencies) == (method, None)


def test_refine_refuses_what_only_tests_honour():
    dag = sepset.Graph("AB", [("A", "B")])
    assert sepset.markov_blanket(dag, "A").method == "ipc-mb"
    for data, options in ((dag, {}), (noise(100, "AB"), {"alpha": 0.01})):
        with pytest.raises(sepset.InputError, match="ipc-mb"):
            sepset.markov_blanket(data, "A", "refine", **options)


@pytest.mark.parametrize("kind", ["linear", "categorical", "mixed", "nonlinear"])
def test_a_narrow_table_gives_at_least_the_blanket_of_its_graph(kind):
    frame = sampled(kind, 1, nodes=12, rows=500)[0]
    graph = sepset.discover(frame, min_effect=0, bootstrap=0).graph
    moral = nx.moral_graph(nx.DiGraph(graph.directed))
    moral.add_nodes_from(graph.nodes)
    moral.add_edges_from(graph.undirected)
    for target, blanket in sepset.markov_blankets(frame).items():
        assert set(moral[target]) <= set(blanket.members)
        assert sorted(blanket.members) == sorted(blanket.neighbors + blanket.spouses)
        for spouse, children in blanket.shared_children.items():
            assert children and all({(target, x), (spouse, x)} <= set(graph.directed) for x in children)


@pytest.mark.parametrize("method", METHODS)
def test_no_outsider_depends_on_the_target_given_the_blanket(method):
    frame = sampled("linear", 3, nodes=20, rows=150, degree=5)[0]
    for target, blanket in sepset.markov_blankets(frame, method, n_jobs=1).items():
        for name in set(frame) - {target, *blanket.members}:
            precision = np.linalg.inv(frame[[target, name, *blanket.members]].corr())
            r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
            assert np.arctanh(abs(r)) * np.sqrt(150 - len(blanket.members) - 3) < 3.481  # p = 0.01 / 20


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "known", [{"tiers": [["age", "rich"], ["y"]]}, {"tiers": ["*", ["y"]]}, {"outcomes": ["y"]}]
)
def test_true_knowledge_keeps_a_cause_whose_paths_cancel(method, known):
    frame = noise(1000, ["age", "rich", "y"])
    frame["y"] += frame.rich
    frame["rich"] += 0.8 * frame.age
    blanket = sepset.markov_blanket(frame, "y", method, knowledge=sepset.Knowledge(**known))
    assert set(blanket.members) == {"age", "rich"} and not blanket.spouses


@pytest.mark.parametrize("method", ["refine", "ipc-mb", "pcmb"])
def test_a_dependent_column_stays_though_it_cannot_be_a_neighbour(method, tmp_path):
    frame = noise(500, "ABT")
    frame["T"] += frame.A
    known = sepset.Knowledge(forbidden=[("A", "T"), ("T", "A"), ("A", "B"), ("B", "A")])
    with pytest.warns(sepset.SepsetWarning, match="disagree.*'A'.*drop it"):
        sepset.markov_blanket(frame, "T", method, knowledge=known).save(tmp_path / "b.json")
    blanket = sepset.load(tmp_path / "b.json")
    assert (blanket.members, blanket.neighbors, blanket.shared_children) == (("A",), (), {"A": ()})
    assert "unknown child" in str(blanket) and "no neighbour" in str(blanket.explain("A"))
    blanket.save(tmp_path / "b.html")


def test_a_wide_table_is_scored_around_the_target(tmp_path):
    frame = wide()
    blanket = sepset.markov_blanket(frame, "T", n_jobs=1)
    assert (set(blanket.neighbors), blanket.shared_children) == (set("PCU"), {"S": ("C",)})
    assert len(blanket.settings["scored_columns"]) < 30 and not blanket.warnings
    blanket.save(tmp_path / "b.json")
    loaded = sepset.load(tmp_path / "b.json")
    for name in set(frame) - {"T", *blanket.members}:
        why = loaded.explain(name)
        assert why == blanket.explain(name) and set(why.separating_set) == set(blanket.members)
    assert {loaded.explain(name).test for name in frame if name != "T"} == {"tailored", "fisher-z"}


def test_a_wide_table_obeys_knowledge():
    known = sepset.Knowledge(exogenous=["S"], outcomes=["T"], required=[("7", "T")])
    with pytest.warns(sepset.SepsetWarning, match="do not support the required '7'"):
        blanket = sepset.markov_blanket(wide().drop(columns="U"), "T", knowledge=known)
    assert set("PCS7") <= set(blanket.neighbors) and not blanket.spouses


def test_a_wide_table_gives_the_same_in_any_order_on_any_threads():
    def found(frame, n_jobs):
        blankets = sepset.markov_blankets(frame, targets=["T", "C"], bootstrap=2, n_jobs=n_jobs)
        saved = [json.loads(blanket.to_json()) for blanket in blankets.values()]
        return [(s["members"], s["frequencies"], s["cost"]["by_phase"]) for s in saved]

    frame = wide(300)
    assert found(frame, 1) == found(frame.iloc[:, ::-1], 3)


def test_counts_stand_for_repeated_rows():
    frame = sampled("categorical", 0, nodes=5, rows=2000)[0]
    tally = frame.groupby(list(frame), observed=True).size().reset_index(name="n")
    for method in ("refine", "ipc-mb"):
        whole, short = (
            sepset.markov_blankets(frame, method),
            sepset.markov_blankets(tally, method, counts="n"),
        )
        assert all(short[name].strengths == pytest.approx(whole[name].strengths) for name in frame)


def test_a_hub_in_a_wide_table_is_bounded():
    frame = hub(2 * MOST_NARROW_COLUMNS, rows=1000)
    blanket = sepset.markov_blanket(frame, "c0")
    assert blanket.members == ("hub",) and len(blanket.settings["scored_columns"]) < 100


def test_the_default_is_not_stopped_by_a_hub():
    blankets = sepset.markov_blankets(hub(40), targets=["hub", "c0"])
    assert (len(blankets["hub"].members), blankets["c0"].members) == (40, ("hub",))


@pytest.mark.parametrize("method", ["ipc-mb", "pcmb"])
def test_a_search_over_subsets_warns_of_a_hub_before_it_stalls(method):
    with warnings.catch_warnings():
        warnings.simplefilter("error", sepset.SepsetWarning)
        with pytest.raises(sepset.SepsetWarning, match=r"'hub' looks like a hub.*'refine'"):
            sepset.markov_blanket(hub(40), "c0", method)
        assert sepset.markov_blanket(hub(40), "c0", method, max_depth=2).members == ("hub",)
        assert sepset.markov_blanket(hub(12), "c0", method).members == ("hub",)
