"""The page explains any pair as `result.explain` does."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from support import random_dag

import sepset
from sepset.results import packed_evidence as saving
from sepset.simulate import random_dag as sized_dag
from sepset.simulate import sample
from sepset.view import explanation
from sepset.view import shown_pairs as pairs

EVERY_PAIR = """async () => {
    const explain = await explainer;
    return names.map((_, a) => names.map((_, b) => (a === b ? null : explain(a, b))));
}"""


def assert_every_pair_agrees(page, result):
    said, names = page.evaluate(EVERY_PAIR), result.graph.nodes
    as_drawn = set(pairs.special_pairs(result))
    for (i, a), (j, b) in itertools.permutations(enumerate(names), 2):
        assert said[i][j] == str(pairs.explain(result, *((b, a) if (b, a) in as_drawn else (a, b))))


@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel", "refine"])
def test_every_pair_is_explained_as_the_result_explains_it(open_report, monkeypatch, method):
    monkeypatch.setattr(pairs, "_MOST_ASKED_SINGLY", 0)  # as in a wide table
    dag = sized_dag(18, degree=3, seed=2)
    table = sample(dag, 1200, seed=2)
    table.iloc[:150, 3] = np.nan
    edge = dag.directed[0]
    knowledge = sepset.Knowledge(forbidden=[edge, edge[::-1]], required=[dag.directed[-1]])
    result = sepset.discover(table, method, knowledge=knowledge, bootstrap=3, n_jobs=1)
    assert_every_pair_agrees(open_report(result), result)


@pytest.mark.parametrize("method", ["p3pc", "peel"])
def test_every_pair_of_an_oracle(open_report, method):
    result = sepset.discover(random_dag(3, least=9), method, n_jobs=1)
    assert_every_pair_agrees(open_report(result), result)


def test_every_pair_when_the_table_is_too_wide_to_save_every_p_value(open_report, monkeypatch, tmp_path):
    for module in (saving, pairs):
        monkeypatch.setattr(module, "MOST_VARIABLES_SAVED_IN_FULL", 5)
    result = sepset.discover(sample(sized_dag(12, seed=4), 300), "pc-stable", n_jobs=1)
    result.save(tmp_path / "r.json")
    saved = sepset.load(tmp_path / "r.json")
    assert any(
        "not saved" in str(saved.explain(*pair)) for pair in itertools.combinations(saved.graph.nodes, 2)
    )
    assert_every_pair_agrees(open_report(result), saved)


def test_p_values_are_printed_as_python_prints_them(open_report, odd_result):
    rng = np.random.default_rng(0)
    edges = [1, 0.9995, 0.99949, 0.1, 0.001, 1e-4, 9.996e-5, 1e-5, 1e-300]
    p = np.concatenate([edges, np.arange(1, 2000) / 2000, 10 ** -rng.uniform(0, 300, 500)])
    printed = open_report(odd_result).evaluate(
        "codes => codes.map(threeDigits)", pairs._three_digits(p).tolist()
    )
    assert printed == [f"{value:.3g}" for value in p]


@pytest.mark.parametrize("kind", ["shaky", "pag", "series"])
def test_every_pair_beside_weak_links_hidden_causes_and_lags(open_report, request, kind):
    result = request.getfixturevalue(f"{kind}_result")
    assert_every_pair_agrees(open_report(result), result)


@pytest.mark.parametrize("most_asked_singly", [0, 1000])
def test_the_page_follows_a_change_of_wording(open_report, monkeypatch, shaky_result, most_asked_singly):
    explain = explanation.explain

    def reworded(self, a, b, lag=0):
        said = explain(self, a, b, lag)
        return replace(said, remarks=(*said.remarks, f"The p-value is over {int(said.p_value * 4) / 4}."))

    monkeypatch.setattr(pairs, "explain", reworded)
    monkeypatch.setattr(pairs, "_MOST_ASKED_SINGLY", most_asked_singly)
    assert_every_pair_agrees(open_report(shaky_result), shaky_result)
