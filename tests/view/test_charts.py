"""Plots of estimates, in a page and in a file."""

import math
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

import sepset
from sepset.view.chart import Estimate, Intervals, Response, Row, scale_for
from sepset.view.chart_words import Units, interval_words, signed
from sepset.view.plot import Plot
from sepset.view.sheet import Listing, Sheet

both_widths = pytest.mark.parametrize("width", ["desktop", "phone"])
NAMES = ["</script><b>x</b>", "$a$ and $\\frac{b$", "R&amp;D", "日本", "<!--", "${kind}"]
BOX = 'e => ["left", "right", "top", "bottom"].map((side) => e.getBoundingClientRect()[side])'


def charts_named(name):
    estimates = [Estimate(1, 0, 2), Estimate(2, 1, 3)]
    return [
        Intervals(name, name, [Row(name, estimates[0], name)], name),
        Response(name, name, name, [0, 1], estimates, (name, 2), note=name),
    ]


def centres(page, selector, upright=False):
    boxes = np.array(page.locator(selector).evaluate_all(f"all => all.map({BOX})"))
    return boxes[:, 2:].mean(axis=1) if upright else boxes[:, :2].mean(axis=1)


def tick_values(page, selector):
    return [float(label.replace("−", "-")) for label in page.locator(selector).all_text_contents()]


@both_widths
def test_names_stay_text_in_a_page(open_report, tmp_path):
    charts = [chart for name in NAMES for chart in charts_named(name)]
    listings = [Listing(name, name, [name, name], [[name, name]]) for name in NAMES]
    sheet = Sheet("Kind", NAMES[0], [*NAMES, "x" * 300], charts, None, listings, NAMES)
    sheet.save(tmp_path / "sheet.html")
    page = open_report(tmp_path / "sheet.html")
    assert page.title() == page.inner_text("h1") == NAMES[0]
    for where in (".estimate .name", ".estimate .label small", ".level-key", "td.name", ".warnings li"):
        assert page.locator(where).all_text_contents() == NAMES
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert not re.search("</?script|<b>x|<!--", sheet.cell())


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_a_picture_file():
    for name in NAMES:
        svg = ElementTree.fromstring(Plot(charts_named(name))._repr_svg_())
        assert [text.text for text in svg.iterfind(".//{*}text")].count(name) == 10


@both_widths
def test_dots_and_intervals_lie_where_the_axis_says(open_report, tmp_path):
    estimates = [Estimate(4.7, 3.5, 6), Estimate(-2.5, -4, -1), Estimate(0.5, -1, 2)]
    rows = [Row(f"cause {i}", estimate) for i, estimate in enumerate(estimates)]
    charts = [Intervals("Title", "axis", rows), Response("Title", "axis", "days", [0, 2, 4], estimates)]
    Sheet("Kind", "Title", ["Lead."], charts).save(tmp_path / "sheet.html")
    page, values = open_report(tmp_path / "sheet.html"), [estimate.value for estimate in estimates]

    value_at = np.poly1d(np.polyfit(centres(page, ".axis text"), tick_values(page, ".axis text"), 1))
    assert value_at(centres(page, ".estimate circle")) == pytest.approx(values, abs=0.1)
    ends = np.array(page.locator(".estimate .interval").evaluate_all(f"all => all.map({BOX})"))[:, :2]
    assert value_at(ends) == pytest.approx(np.array(estimates)[:, 1:], abs=0.1)

    heights, times = ".response text[text-anchor=end]", ".response text[text-anchor=middle]"
    value_at = np.poly1d(np.polyfit(centres(page, heights, upright=True), tick_values(page, heights), 1))
    assert value_at(centres(page, ".response circle", upright=True)) == pytest.approx(values, abs=0.1)
    time_at = np.poly1d(np.polyfit(centres(page, times), tick_values(page, times), 1))
    assert time_at(centres(page, ".response circle")) == pytest.approx([0, 2, 4], abs=0.05)


@pytest.mark.parametrize("size", [1e-12, 0.003, 1, 4e4, 7e15])
def test_an_axis_holds_zero_and_every_estimate_and_cuts_off_a_vast_interval(size):
    usual = [Estimate(size * value, size * (value - 1), size * (value + 1)) for value in (2, 3, 5)]
    scale = scale_for([*usual, Estimate(size, -1000 * size, math.inf), Estimate(size, math.nan, math.nan)])
    assert -30 * size < scale.low < 0 and 6 * size < scale.high < 30 * size
    assert 0 in scale.ticks and 2 <= len(set(scale.ticks.values())) == len(scale.ticks) <= 7


def test_estimates_with_nothing_to_span_are_still_drawn():
    for estimate in (Estimate(0, 0, 0), Estimate(0, -math.inf, math.inf), Estimate(*[math.nan] * 3)):
        charts = [
            Intervals("T", "axis", [Row("a", estimate)]),
            Response("T", "axis", "days", [0], [estimate]),
        ]
        sheet = Sheet("Kind", "Title", ["Lead."], charts)
        assert not re.search(r"\bnan\b|\binf\b", sheet.cell() + sheet.draw()._repr_svg_())


def test_shares_are_in_points_and_logarithms_in_percent():
    share = Units("y", "yes").of(0.123, (0.1, 0.146))
    assert (signed(share), interval_words(share)) == ("+12", "10 to 15")
    halved = Units("y", logged=True).of(math.log(0.5), (math.log(0.25), 0))
    assert (signed(halved), interval_words(halved)) == ("−50", "−75 to 0")
    assert interval_words(Estimate(1000.2, 1000.1, 1000.3)) == "1,000.1 to 1,000.3"


def test_a_plot_is_written_by_extension_and_the_same_each_time(tmp_path):
    sheet = Sheet("Kind", "Title", ["Lead."], charts_named("price"))
    for extension, start in ((".png", b"\x89PNG"), (".pdf", b"%PDF"), (".svg", b"<?xml")):
        sheet.save(tmp_path / f"plot{extension}")
        assert (tmp_path / f"plot{extension}").read_bytes().startswith(start)
    assert (tmp_path / "plot.svg").read_text(encoding="utf-8") == sheet.draw()._repr_svg_()
    with pytest.raises(sepset.InputError, match=r"\.html, \.svg"):
        sheet.save(tmp_path / "plot.jpg")
    with pytest.raises(sepset.InputError, match="no estimate to plot"):
        Sheet("Kind", "Title", ["Lead."]).save(tmp_path / "plot.svg")
