"""The first screen of a report, and the pages of effects, drivers and validations."""

import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import sepset
from sepset.cli.app import app
from sepset.simulate import random_dag, sample

both_widths = pytest.mark.parametrize("width", ["desktop", "phone"])
PRICE, VISITS, SALES, SHOP, IDLE = "<b>$p$</b>", "</script>", "R&amp;D", "<!--", "{a} $title"


@pytest.fixture(scope="module")
def trade():
    """A unit of price lowers sales by 2 directly, and by 3 through visits. Shop "<i>" doubles the first."""
    rng = np.random.default_rng(0)
    price, other, noise, idle = rng.normal(size=(4, 1000))
    shop, visits = rng.choice(["<i>", "&"], 1000), other - price
    sales = 3 * visits - price * np.where(shop == "<i>", 8 / 3, 4 / 3) + noise
    return pd.DataFrame({PRICE: price, VISITS: visits, SALES: sales, SHOP: shop, IDLE: idle})


@pytest.fixture(scope="module")
def trade_result(trade):
    knowledge = sepset.Knowledge(exogenous=[PRICE, SHOP], outcomes=[SALES])
    return sepset.discover(trade, knowledge=knowledge, bootstrap=4, n_jobs=1)


def plotted(page):
    labels = page.locator(".estimate .name").all_text_contents()
    values = page.locator(".estimate .value b").all_text_contents()
    return {label: float(value.replace("−", "-")) for label, value in zip(labels, values, strict=True)}


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.fixture
def open_sheet(open_report):
    def opened(answer):
        assert not re.search("</?script|<b>\\$|<i>|<!--", answer._repr_html_())
        page = open_report(answer)
        assert fits(page)
        return page

    return opened


@both_widths
def test_a_report_opens_on_the_total_effects_beside_what_surrounds_the_outcome(
    open_report, trade_result, width
):
    page, quartiles = open_report(trade_result), 1.349  # of a standard normal, so far apart
    assert plotted(page)[PRICE] == pytest.approx(-5 * quartiles, rel=0.12)
    assert plotted(page)[VISITS] == pytest.approx(3 * quartiles * 2**0.5, rel=0.12)
    assert re.search(r"−[45]\.\d per unit", page.inner_text(".chart"))
    assert {PRICE, VISITS, SALES} <= set(page.locator(".answer .node text").all_text_contents())

    chart, picture = (page.locator(f".answer {part}").bounding_box() for part in (".chart", ".drawing"))
    assert chart["y"] + chart["height"] <= page.viewport_size["height"] and fits(page)
    if width == "desktop":
        assert picture["x"] >= chart["x"] + chart["width"]
        assert picture["y"] + picture["height"] <= page.viewport_size["height"]
    page.locator(".answer .node", has_text="script").click()
    assert page.text_content("#about h3") == VISITS


@both_widths
def test_without_an_outcome_a_report_opens_on_the_picture(open_report, odd_result):
    page = open_report(odd_result)
    assert page.locator("#whole").bounding_box()["y"] < 0.6 * page.viewport_size["height"]


def test_a_saved_result_keeps_the_plot_of_its_report(trade_result, tmp_path):
    trade_result.save(tmp_path / "live.html")
    trade_result.save(tmp_path / "r.json")
    sepset.load(tmp_path / "r.json").save(tmp_path / "saved.html")
    assert 'class="estimate"' in (tmp_path / "saved.html").read_text(encoding="utf-8")
    assert (tmp_path / "saved.html").read_bytes() == (tmp_path / "live.html").read_bytes()


def test_a_wide_table_ranks_the_nearest_columns_and_says_so(open_report):
    dag = random_dag(40, degree=1.2, seed=1)
    outcome = max(dag.nodes, key=lambda name: sum(effect == name for _, effect in dag.directed))
    knowledge = sepset.Knowledge(outcomes=[outcome])
    page = open_report(sepset.discover(sample(dag, 400), "pc-stable", knowledge=knowledge, n_jobs=1))
    assert {cause for cause, effect in dag.directed if effect == outcome} <= plotted(page).keys()
    assert "nearest to it" in page.inner_text(".chart")


@both_widths
def test_drivers_have_a_page(open_sheet, trade_result):
    drivers = trade_result.drivers(SALES)
    page = open_sheet(drivers)
    assert list(plotted(page))[:2] == [PRICE, VISITS]
    assert plotted(page)[PRICE] == pytest.approx(drivers.estimate[0], abs=0.06)


@both_widths
def test_an_effect_is_plotted_by_group_and_by_route(open_sheet, trade):
    graph = sepset.Graph(trade.columns, [(PRICE, VISITS), (PRICE, SALES), (VISITS, SALES), (SHOP, SALES)])
    page = open_sheet(sepset.effect(trade, PRICE, SALES, graph=graph, values=(0, 1), by=SHOP))
    assert plotted(page) == pytest.approx({"All rows": -5, "<i>": -5.67, "&": -4.33}, abs=0.45)
    page = open_sheet(sepset.effect(trade, PRICE, SALES, graph=graph, values=(0, 1), through=VISITS))
    assert plotted(page) == pytest.approx({"Total": -5, "Direct": -2, "Indirect": -3}, abs=0.45)


@both_widths
def test_an_effect_over_time_has_a_point_and_a_row_for_each_step(open_sheet):
    ads, sales = np.random.default_rng(0).normal(size=(2, 800))
    for day in range(1, 800):
        sales[day] += 0.5 * sales[day - 1] + ads[day - 1]
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=800), PRICE: ads, SALES: sales})
    graph = sepset.Graph([PRICE, SALES], lagged=[(PRICE, SALES, 1), (SALES, SALES, 1)])
    page = open_sheet(sepset.effect(table, PRICE, SALES, graph=graph, time="day", horizon=3))
    assert page.locator(".response circle").count() == 4 and "days after" in page.inner_text(".chart")
    steps = [float(cell.replace("−", "-")) for cell in page.locator("td:nth-child(2)").all_text_contents()]
    assert steps == pytest.approx([0, 1, 1.5, 1.75], abs=0.25)


@both_widths
def test_a_validation_marks_the_missing_arrow_and_the_needless_one(open_sheet, trade):
    graph = sepset.Graph(trade.columns, [(PRICE, SALES), (VISITS, SALES), (SHOP, SALES), (IDLE, SALES)])
    page = open_sheet(sepset.validate(trade, graph))
    broken = page.locator(".edge:has(path[stroke-dasharray]) title").all_text_contents()
    assert {frozenset(re.split(" [—→] ", title)) for title in broken} == {
        frozenset([PRICE, VISITS]),
        frozenset([IDLE, SALES]),
    }


def test_the_commands_write_pages_and_plots(trade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trade[[PRICE, VISITS, SALES]].set_axis(["a", "b", "c"], axis=1).to_csv("t.csv", index=False)
    sepset.Graph("abc", [("a", "b"), ("b", "c")]).save("g.json")
    for name, *words in (
        ["effect", "t.csv", "a", "c", "--graph", "g.json"],
        ["drivers", "t.csv", "c", "--bootstrap", "0"],
        ["validate", "t.csv", "g.json"],
    ):
        CliRunner().invoke(
            app, [name, *words, "-o", f"{name}.html", "-o", f"{name}.svg"], catch_exceptions=False
        )
        assert "<svg" in (tmp_path / f"{name}.html").read_text(encoding="utf-8")
        assert "</svg>" in (tmp_path / f"{name}.svg").read_text(encoding="utf-8")
