"""The report as a reader meets it, in headless Chromium."""

import itertools

import numpy as np
import pytest
from support import random_dag

import sepset
from sepset.results import shown_pairs as pairs
from sepset.search import evidence
from sepset.simulate import random_dag as sized_dag
from sepset.simulate import sample

EVERY_PAIR = """async () => {
    const explain = await explainer;
    return names.map((_, a) => names.map((_, b) => (a === b ? null : explain(a, b))));
}"""


def shows(page, explanation):
    from playwright.sync_api import expect

    expect(page.locator("#explanation p")).to_have_text(str(explanation).split("\n  "))


def column(page, table, number):
    return page.locator(f"#{table} tbody tr:not([hidden]) td:nth-child({number})").all_text_contents()


def test_names_appear_as_typed_and_a_picked_pair_is_explained(open_report, odd_result):
    page, names = open_report(odd_result), sorted(odd_result.graph.nodes)
    assert sorted(page.locator("#whole .node[data-variable] text").all_text_contents()) == names
    assert sorted(page.locator("#first option").all_text_contents()) == names
    assert sorted(column(page, "check", 1)) == names
    for a, b in [("</script>", "größe"), ('a"b', "<b>bold</b>"), ("{a} $title", "R&amp;D")]:
        page.select_option("#first", label=a)
        page.select_option("#second", label=b)
        shows(page, odd_result.explain(a, b))


def test_clicks_in_the_picture_and_the_table_pick_pairs(open_report, odd_result):
    page = open_report(odd_result)
    for name in ("<!--", "=1+1"):
        page.locator("#whole .node", has_text=name).click()
    shows(page, odd_result.explain("<!--", "=1+1"))
    page.locator("#edges tbody tr").last.click()
    shows(page, odd_result.explain(column(page, "edges", 1)[-1], column(page, "edges", 3)[-1]))


def test_a_large_report_opens_on_one_variable_and_its_table_sorts_filters_and_unfolds(open_report):
    result = sepset.discover(sample(sized_dag(120, degree=3, seed=1), 500), "pc-stable", n_jobs=1)
    page, edges = open_report(result), [*result.graph.directed, *result.graph.undirected]
    assert page.locator("#near").is_visible()
    assert not page.locator("#whole").is_visible()
    centre = edges[0][0]
    page.select_option("#centre", label=centre)
    near = {name for edge in edges if centre in edge for name in edge}
    assert set(page.locator("#near .node text").all_text_contents()) == near

    assert len(column(page, "edges", 1)) < len(edges)
    page.click("#edges .more button")
    page.click("#edges th:last-child button")
    page.click("#edges th:last-child button")
    shown = [
        result.explain(*edge).p_value for edge in zip(column(page, "edges", 1), column(page, "edges", 3))
    ]
    assert shown == sorted((result.explain(*edge).p_value for edge in edges), reverse=True)
    page.fill("#edges input", centre)
    assert len(column(page, "edges", 1)) == sum(centre in a or centre in b for a, b in edges)


def assert_every_pair_agrees(page, result):
    said, names = page.evaluate(EVERY_PAIR), result.graph.nodes
    as_drawn = pairs.special_explanations(result)
    for (i, a), (j, b) in itertools.permutations(enumerate(names), 2):
        assert said[i][j] == str(result.explain(b, a) if (b, a) in as_drawn else result.explain(a, b))


@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel", "refine"])
def test_every_pair_is_explained_as_the_result_explains_it(open_report, method):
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
    for module in (evidence, pairs):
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


def test_a_blanket_explains_every_column(open_report, odd_blanket):
    page = open_report(odd_blanket)
    assert page.locator("h1").text_content() == "What matters for </script>"
    assert column(page, "members", 1)[:2] == list(odd_blanket.members)
    for name in odd_blanket.variables[1:]:
        page.select_option("#first", label=name)
        shows(page, odd_blanket.explain(name))
    page.locator("#whole .node", has_text='a"b').click()
    shows(page, odd_blanket.explain('a"b'))


def test_results_with_next_to_nothing_in_them(open_report, odd_table):
    apart = odd_table.iloc[:, [0, 8]]
    assert "None was found" in open_report(sepset.discover(apart, "pc-stable")).inner_text("#edges")
    assert "None was found" in open_report(sepset.markov_blanket(apart, "<!--", "iamb")).inner_text(
        "#members"
    )
    assert open_report(sepset.discover(sepset.Graph(["alone"]))).locator("#whole .node").count() == 1
