"""The report says how sure it is, and no more, on the example shop and on tables with a known truth."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import sepset

SHOP = ROOT / "examples" / "shop.csv"
both_widths = pytest.mark.parametrize("width", ["desktop", "phone"])


@pytest.fixture(scope="module")
def steered_shop():
    """One arrow is required that the shop does not have, and one of its real links is forbidden."""
    knowledge = sepset.Knowledge(
        required=[("discount", "complaints")],
        forbidden=[("units_sold", "returns"), ("returns", "units_sold")],
        outcomes=["complaints"],
    )
    return sepset.discover(SHOP, knowledge=knowledge, bootstrap=4, n_jobs=1)


@pytest.fixture(scope="module")
def presumed_result():
    """Three separate pairs, whose directions the data cannot give and the names can."""
    age, sex, region, *noise = np.random.default_rng(0).normal(size=(6, 500))
    columns = {"age": age, "income": age + noise[0], "sex": sex, "score": sex + noise[1]}
    columns |= {"region": region, "sales": region + noise[2]}
    return sepset.discover(pd.DataFrame(columns), bootstrap=4, n_jobs=1)


def choose(page, a, b=None):
    page.select_option("#first", label=a)
    page.select_option("#second", **{"label": b} if b else {"value": ""})
    return page.inner_text("#about")


def lit(page):
    return set(page.locator("#whole .edge.near title").all_text_contents())


def knowledge_in(page):
    return sepset.Knowledge.from_dict(json.loads(page.text_content("#knowledge-file")))


@both_widths
def test_a_pair_with_no_link_is_told_by_its_route(open_report, shop_result):
    page = open_report(shop_result)
    assert "visitors affects complaints through queue_minutes." in choose(page, "complaints", "visitors")
    assert lit(page) == {"visitors → queue_minutes", "queue_minutes → complaints"}
    assert "visitors drives both returns and complaints." in choose(page, "returns", "complaints")
    assert len(lit(page)) == 4
    # These two meet only head to head, at units_sold.
    assert "No link was found" in choose(page, "discount", "advertising")
    assert not lit(page)


@both_widths
def test_a_required_arrow_is_no_finding_and_a_forbidden_link_is_not_called_faint(open_report, steered_shop):
    page = open_report(steered_shop)
    assert "discount" not in page.inner_text(".answer .lead")
    said = choose(page, "discount", "complaints")
    assert "You required this; the data show no such link" in said and "repeats" not in said
    said = choose(page, "returns", "units_sold")
    assert "You ruled this out; the data would draw it" in said and "faint" not in said
    assert not any("units_sold" in title and "returns" in title for title in lit(page))


@both_widths
def test_a_link_that_acts_only_at_a_lag_cannot_be_confirmed_as_one_at_the_same_time(
    open_report, series_result
):
    graph, page = series_result.graph, open_report(series_result)
    joined = [{a, b} for a, b, _ in graph.edges]
    a, b, _ = next(arc for arc in graph.lagged if arc[0] != arc[1] and {*arc[:2]} not in joined)
    choose(page, a, b)
    assert (
        page.locator("#marks [data-mark=forbidden]").count()
        and not page.locator("#marks [data-mark=required]").count()
    )


@both_widths
def test_hidden_edges_are_counted_around_one_variable(open_report, shop_result):
    page = open_report(shop_result)
    page.click("[data-show=near]")
    choose(page, "visitors")
    page.locator("#weaker input").evaluate("slider => { slider.value = slider.max; slider.oninput(); }")
    assert "3 weaker arrows into it are hidden" in page.inner_text("#near")
    assert "No arrow leads" not in page.inner_text("#near")


@both_widths
def test_marks_are_worded_as_their_rule_and_outlast_a_reload(open_report, shop_result):
    page = open_report(shop_result)
    for name in ("season", "temperature"):
        choose(page, name)
        page.click("#marks [data-mark=exogenous]")
    assert "caused only by each other" in page.inner_text("#marks")
    assert "Nothing here causes" not in page.inner_text("body")
    page.reload()
    assert knowledge_in(page).exogenous == ("season", "temperature")
    assert page.get_attribute("#marks [data-mark=exogenous]", "aria-pressed") == "true"
    page.get_by_role("button", name="Remove: season").press("Enter")
    assert knowledge_in(page).exogenous == ("temperature",)
    assert page.evaluate("document.activeElement.id") == "known"


def test_a_new_run_at_the_same_address_starts_without_the_old_marks(
    open_report, shop_result, steered_shop, tmp_path
):
    shop_result.save(tmp_path / "r.html")
    page = open_report(tmp_path / "r.html")
    choose(page, "season")
    page.click("#marks [data-mark=exogenous]")
    steered_shop.save(tmp_path / "r.html")
    page.reload()
    assert knowledge_in(page) == steered_shop.knowledge


@both_widths
def test_presumptions_are_confirmed_or_denied_together(open_report, presumed_result):
    page, arrows = open_report(presumed_result), {("age", "income"), ("sex", "score"), ("region", "sales")}
    assert set(presumed_result.claimed.directed) == arrows
    assert "rests on the columns' names" in choose(page, "age", "income")
    page.locator("#presumed li", has_text="region").get_by_role("button", name="Deny").click()
    page.get_by_role("button", name="Confirm all").click()
    assert set(knowledge_in(page).required) == arrows - {("region", "sales")}
    assert knowledge_in(page).forbidden == (("region", "sales"),)
    page.get_by_role("button", name="Deny all").click()
    assert set(knowledge_in(page).forbidden) == arrows and not knowledge_in(page).required


def test_known_firm_and_presumed_arrows_differ_without_colour(open_report, shop_result):
    page = open_report(shop_result)
    shape = """group => [group.querySelector("path").getAttribute("stroke-dasharray"),
        ...[...group.querySelectorAll("polygon")].map((end) => end.getAttribute("fill") !== "none")].join()"""
    shapes = {}
    for edge in shop_result.strengths().itertuples():
        if edge.basis in ("known", "firm", "presumed"):
            drawn = page.locator("#whole .edge").filter(has=page.get_by_text(f"{edge.cause} → {edge.effect}"))
            shapes.setdefault(edge.basis, set()).add(drawn.evaluate(shape))
    assert [len(own) for own in shapes.values()] == [1, 1, 1]
    assert len(set.union(*shapes.values())) == 3


@both_widths
def test_the_suggested_command_has_the_options_of_a_run_from_python(open_report, odd_table):
    table = odd_table.iloc[:, :4].set_axis(["a", "b", "c", "left out"], axis=1)
    page = open_report(sepset.discover(table, drop=["left out"], missing=["-99"], bootstrap=0, n_jobs=1))
    words = shlex.split(page.text_content("#next-command"))
    assert words[words.index("--drop") + 1] == "left out" and "--missing=-99" in words


@both_widths
def test_a_near_miss_of_a_blanket_is_told_as_a_weak_link(open_report):
    strong, faint, unrelated, noise = np.random.default_rng(0).normal(size=(4, 1000))
    noise -= faint * (noise @ faint) / (faint @ faint)  # so that its p-value is near 0.004, whatever the draw
    columns = {"strong": strong, "faint": faint, "unrelated": unrelated, "y": strong + 0.092 * faint + noise}
    blanket = sepset.markov_blanket(pd.DataFrame(columns), "y", "iamb", alpha=0.001, n_jobs=1)
    assert blanket.members == ("strong",)
    page = open_report(blanket)
    assert "Weakly linked, and left out: faint." in page.inner_text(".lead")
    page.select_option("#first", label="faint")
    assert "near miss" in page.inner_text("#about")
    page.select_option("#first", label="unrelated")
    assert "not found to add anything" in page.inner_text("#about")


@both_widths
def test_a_strong_pair_that_has_no_edge_is_not_called_faint(open_report, shaky_result):
    page, strongest = open_report(shaky_result), shaky_result.weak_links[0]
    assert strongest.strength > 0.3
    said = choose(page, *strongest.pair)
    assert "min_effect" in said and "faint" not in said
