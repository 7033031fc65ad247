"""The report as a reader meets it, in headless Chromium, on a desktop and on a phone."""

import json
import re
import shlex
import subprocess
import sys

import pytest

import sepset
from sepset.cli.output import OutputOptions
from sepset.simulate import random_dag, sample
from sepset.view.explanation import explain

both_widths = pytest.mark.parametrize("width", ["desktop", "phone"])

IN_VIEW = """element => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return left >= 0 && right <= innerWidth && element.contains(found);
}"""
LINES_OF_THE_FIRST_WORD = """cells => Math.max(...cells.map(({ firstChild: name }) => {
    const word = new Range();
    word.setStart(name, 0);
    word.setEnd(name, name.data.indexOf(" "));
    return word.getClientRects().length;
}))"""
BESIDE_THE_MIDDLE = """(path, distance) => {
    path.scrollIntoView({ block: "center", inline: "center" });
    const [a, b] = [0.5, 0.51].map(
        (share) => path.getPointAtLength(share * path.getTotalLength()).matrixTransform(path.getScreenCTM()));
    const step = distance / Math.hypot(b.x - a.x, b.y - a.y);
    return [a.x - (b.y - a.y) * step, a.y + (b.x - a.x) * step];
}"""


@pytest.fixture(scope="module")
def large_result():
    return sepset.discover(sample(random_dag(120, degree=3, seed=1), 500), "pc-stable", n_jobs=1)


def shows(page, *explanations):
    from playwright.sync_api import expect

    lines = [line for explanation in explanations for line in str(explanation).split("\n  ")]
    expect(page.locator("#explanation p")).to_have_text(lines)


def column(page, table, number):
    return page.locator(f"#{table} tbody tr:visible td:nth-child({number})").all_text_contents()


def box(page, name):
    return page.locator("#whole .node").filter(has=page.get_by_text(name, exact=True))


def chosen(page):
    return page.text_content("#about h3")


def under_headings(page, holder, heading, entry):
    """{heading: the names listed under it}"""
    listed = {}
    for is_heading, words in page.locator(f"{holder} :is({heading}, {entry})").evaluate_all(
        "(all, heading) => all.map((e) => [e.matches(heading), "
        "[...e.childNodes].find((node) => node.nodeType === Node.TEXT_NODE).data])",
        heading,
    ):
        if is_heading:
            names = listed.setdefault(words, set())
        else:
            names.add(words)
    return listed


def test_names_appear_as_typed_and_a_picked_pair_is_explained(open_report, odd_result):
    page, names = open_report(odd_result), sorted(odd_result.graph.nodes)
    assert sorted(page.locator("#whole .node[data-variable] text").all_text_contents()) == names
    assert sorted(page.locator("#first option").all_text_contents()) == names
    assert sorted(column(page, "check", 1)) == names
    for a, b in [("</script>", "größe"), ('a"b', "<b>bold</b>"), ("{a} $title", "R&amp;D")]:
        page.select_option("#first", label=a)
        page.select_option("#second", label=b)
        shows(page, explain(odd_result, a, b))
    page.locator("#edges tbody tr").last.click()
    shows(page, explain(odd_result, column(page, "edges", 1)[-1], column(page, "edges", 3)[-1]))


@both_widths
def test_a_click_on_a_variable_brings_its_causes_and_effects_into_view_in_both_views(open_report, odd_result):
    page = open_report(odd_result)
    box(page, "=1+1").click()
    box(page, "größe").click()
    expected = {"Likely causes": {"</script>", 'a"b'}, "Likely effects": {"<b>bold</b>"}}
    assert under_headings(page, "#about", "h4", "button") == expected
    assert page.locator("#about button").evaluate_all(f"all => all.map({IN_VIEW})") == [True] * 3
    assert set(page.locator("#whole .node.near text").all_text_contents()) == {"größe"}.union(
        *expected.values()
    )

    page.click("[data-show=near]")
    assert page.text_content("#near .centre") == "größe"
    assert under_headings(page, "#near", "p", ".node") == expected
    assert page.locator("#near .node").evaluate_all(f"all => all.map({IN_VIEW})") == [True] * 3
    page.locator("#near .node", has_text="bold").click()
    page.click("[data-show=whole]")
    assert page.text_content("#whole .picked text") == chosen(page) == "<b>bold</b>"


@both_widths
def test_all_the_links_of_a_hub_are_in_view(open_report, shaky_result):
    page = open_report(shaky_result)
    box(page, chosen(page)).click()
    in_view = page.locator("#about button").evaluate_all(f"all => all.map({IN_VIEW})")
    assert len(in_view) > 4 and all(in_view)


@both_widths
def test_back_and_forward_walk_through_the_variables_and_a_link_opens_one(open_report, odd_result):
    page, visited = open_report(odd_result), ["R&amp;D", "</script>", "{a} $title"]
    first = chosen(page)
    for name in visited:
        box(page, name).click()
    for name in [*visited[-2::-1], first]:
        page.go_back()
        assert chosen(page) == name
    for name in visited:
        page.go_forward()
        assert chosen(page) == name
    page.click("[data-show=near]")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    assert page.text_content("#near .centre") == chosen(page) == visited[-1]
    assert page.locator("#near .centre").evaluate(IN_VIEW)
    page.goto(link.split("#")[0] + "#variable=absent&and=%&view=constructor")
    assert chosen(page) == first


@both_widths
def test_one_variable_is_readable_and_no_column_of_a_table_is_out_of_reach(open_report, large_result):
    page = open_report(large_result)
    assert page.is_visible("#near") and not page.is_visible("#whole")
    centre = page.text_content("#near .centre")
    pairs = [
        *(edge[:2] for edge in large_result.graph.edges),
        *(link.pair for link in large_result.weak_links),
    ]
    near = {name for pair in pairs if centre in pair for name in pair} - {centre}
    assert set(page.locator("#near .node").all_text_contents()) == near
    heights = page.locator("#near :is(.node, .centre, p)").evaluate_all(
        "all => all.map((e) => { const text = new Range(); text.selectNodeContents(e); "
        "return text.getClientRects()[0].height; })"
    )
    assert min(heights) >= 13

    page.click("#edges .reveal")
    cells = page.locator("tr:visible :is(th, td):not(:empty, .facts *)").evaluate_all(
        "all => all.map((e) => e.getBoundingClientRect()).map((box) => [box.width, box.right])"
    )
    screen = page.viewport_size["width"]
    assert all(across > 0 and right <= screen for across, right in cells)
    assert page.evaluate("document.documentElement.scrollWidth") <= screen


@both_widths
def test_a_filtered_table_says_what_it_leaves_out_also_in_print(open_report, large_result):
    page = open_report(large_result)
    pairs = [
        *(edge[:2] for edge in large_result.graph.edges),
        *(link.pair for link in large_result.weak_links),
    ]
    assert page.inner_text("#edges .more span:visible") == f"12 of {len(pairs)} shown."
    page.press("#edges .more button", "Enter")
    assert len(column(page, "edges", 1)) == len(pairs)
    assert page.evaluate("document.activeElement.textContent") == "Show fewer"
    page.keyboard.press("Enter")
    assert len(column(page, "edges", 1)) == 12

    exact, partial = sum("X1" in pair for pair in pairs), sum("11" in a + " " + b for a, b in pairs)
    assert 0 < exact < sum("X1" in a + b for a, b in pairs)
    for typed, rows, words in [
        ("x1", exact, "the name"),
        ("11", partial, "in a name"),
        ("?", 0, "no row has"),
    ]:
        page.emulate_media(media="screen")
        page.fill("#edges input", typed)
        page.emulate_media(media="print")
        assert len(column(page, "edges", 1)) == rows
        said = page.inner_text("#edges .more span:visible")
        assert re.match(f"{rows} of {len(pairs)} shown: .*{words}", said)


@both_widths
def test_a_print_has_every_link_and_breaks_no_name(open_report, width):
    dag = random_dag(16, degree=5, seed=1)
    table = sample(dag, 800).rename(columns=lambda name: f"Condensate recovery {name}")
    result = sepset.discover(table, "pc-stable", n_jobs=1)
    page = open_report(result)
    assert len(column(page, "edges", 1)) == 12
    page.emulate_media(media="print")
    assert len(column(page, "edges", 1)) == len(result.graph.edges) + len(result.weak_links)
    assert page.locator("#edges td.name").evaluate_all(LINES_OF_THE_FIRST_WORD) == 1


def test_a_table_sorts_by_a_column_that_details_reveals(open_report, odd_result):
    page = open_report(odd_result)
    assert not page.is_visible("#edges th:last-child")
    page.click("#edges .reveal")
    page.click("#edges th:last-child button")
    page.click("#edges th:last-child button")
    shown = [
        odd_result.explain(*edge).p_value for edge in zip(column(page, "edges", 1), column(page, "edges", 3))
    ]
    assert shown == sorted(
        (odd_result.explain(a, b).p_value for a, b, _ in odd_result.graph.edges), reverse=True
    )


@both_widths
def test_names_that_share_their_start_can_be_told_apart(open_report, odd_table):
    start, end = (
        "How satisfied were you with the service that you had on your last visit " * 2,
        " overall" * 20,
    )
    parts = ["(price)", "(staff)", "(queue)", "(range)"]
    table = odd_table.iloc[:, :4].set_axis([start + part + end for part in parts], axis=1)
    page = open_report(sepset.discover(table, "pc-stable", n_jobs=1))
    page.click("[data-show=near]")
    for where in ("#whole .node text", "#first option", "#near :is(.node, .centre)", "#findings .name"):
        shown = "".join(page.locator(where).all_text_contents())
        assert all(part in shown for part in parts), where
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@both_widths
def test_the_keyboard_reaches_boxes_and_arrows_and_a_tap_near_an_arrow_finds_it(
    open_report, odd_result, width
):
    page = open_report(odd_result)
    page.focus("[data-show=near]")
    reached = []
    while "größe" not in reached and len(reached) < 10:
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.querySelector('text').textContent"))
    page.keyboard.press("Enter")
    assert chosen(page) == "größe"
    page.locator("#about button", has_text="bold").press("Enter")
    shows(page, explain(odd_result, "größe", "<b>bold</b>"))
    assert page.evaluate("document.activeElement.id") == "about"

    for a, b in odd_result.graph.directed:
        line = page.locator("#whole .edge").filter(has=page.get_by_text(f"{a} → {b}")).locator("path").first
        (page.touchscreen.tap if width == "phone" else page.mouse.click)(
            *line.evaluate(BESIDE_THE_MIDDLE, 10)
        )
        shows(page, explain(odd_result, a, b))


def test_weak_edges_can_be_hidden(open_report, shaky_result):
    page, sizes = open_report(shaky_result), shaky_result.strengths().partial_correlation.abs()
    least = round(sizes.median(), 2)
    page.locator("#weaker input").fill(f"{least:g}")
    assert page.locator("#whole .edge:visible").count() == (sizes >= least).sum() < len(sizes)
    assert page.inner_text("#hidden-edges").startswith(
        f"{(sizes < least).sum()} of {len(sizes)} edges hidden"
    )


def test_plain_words_come_first_and_the_details_define_their_terms(open_report, odd_result):
    page = open_report(odd_result)
    page.select_option("#first", label="</script>")
    page.select_option("#second", label="größe")
    assert not re.search("collider|meek|block|weakest test|p = ", page.inner_text("body"), re.I)
    page.click("#details summary")
    shows(page, explain(odd_result, "</script>", "größe"))
    assert {"Collider", "Weakest test"} <= set(page.locator("#terms dt").all_inner_texts())


def mark(page, words, a, b=None):
    page.select_option("#first", label=a)
    page.select_option("#second", **{"label": b} if b else {"value": ""})
    row = page.locator("#marks div", has_text=f"{a} → {b}") if b else page.locator("#marks")
    row.get_by_role("button", name=words).click()


@both_widths
def test_marks_become_a_knowledge_file_and_a_command(open_report, odd_table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = sepset.Knowledge([["R&amp;D"], "*"], forbidden=[("<!--", "=1+1")])
    dropped, file = "it's $(touch made) `x`", "odd; table.csv"
    typed = ["discover", file, "--drop", dropped, "--tier", "R&amp;D", "--tier=*", "--forbid", "<!--,=1+1"]
    monkeypatch.setattr(sys, "argv", ["sepset", *typed, "--delimiter", ",", "-o", "next.json"])
    OutputOptions(["r.html"]).write(sepset.discover(odd_table, knowledge=own, bootstrap=0), searched=True)

    page = open_report(tmp_path / "r.html")
    mark(page, "It is an outcome", "</script>")
    mark(page, "It comes first", "</script>")
    mark(page, "It is an outcome", "{a} $title")
    mark(page, "Confirm", 'a"b', "größe")
    mark(page, "Confirm", "größe", "\\N \\G\\")
    mark(page, "Forbid", "<b>bold</b>", "größe")
    for a, b, why in [
        ("größe", "</script>", "comes first"),
        ("{a} $title", "größe", "leaves an outcome"),
        ("\\N \\G\\", 'a"b', "loop"),
        ("größe", "R&amp;D", "tiers"),
    ]:
        mark(page, "Confirm", a, b)
        assert re.match(f"Not marked.*{why}", page.inner_text("#marked"))
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(download.value.suggested_filename)
    marked = own | sepset.Knowledge(
        forbidden=[("<b>bold</b>", "größe")],
        required=[('a"b', "größe"), ("größe", "\\N \\G\\")],
        exogenous=["</script>"],
        outcomes=["{a} $title"],
    )
    assert sepset.read_knowledge("knowledge.json") == marked

    # A real shell splits the command, and the command line then runs it.
    from typer.testing import CliRunner

    from sepset.cli.app import app

    echo = f"{shlex.quote(sys.executable)} -S -c 'import json, sys; print(json.dumps(sys.argv[1:]))' "
    words = json.loads(subprocess.check_output(echo + page.text_content("#next-command"), shell=True))
    assert words[:5] == ["sepset", "discover", file, "--drop", dropped]
    odd_table.assign(**{dropped: 1}).to_csv(file, index=False)
    done = CliRunner().invoke(app, words[1:])
    assert done.exit_code == 0, done.output
    assert sepset.load("next.json").knowledge == marked
    assert ("größe", "\\N \\G\\") in sepset.load("next.json").graph.directed
    assert not (tmp_path / "made").exists()


def test_a_pair_in_a_series_shows_each_of_its_lags(open_report, series_result):
    page = open_report(series_result)
    assert "1 day" in page.inner_text("#findings")
    a, b, lag = next(arc for arc in series_result.graph.lagged if arc[0] != arc[1])
    page.select_option("#first", label=a)
    page.select_option("#second", label=b)
    page.wait_for_selector("#details:not([hidden])")
    assert re.search(f"{a} (raises|lowers) {b}, {lag} days? later", page.inner_text("#about"))
    said = page.locator("#explanation p").all_text_contents()
    assert set(str(series_result.explain(a, b, lag)).split("\n  ")) <= set(said)


@both_widths
def test_a_blanket_explains_every_column(open_report, odd_blanket):
    page = open_report(odd_blanket)
    assert page.locator("h1").text_content() == "What matters for </script>"
    assert column(page, "members", 1)[:2] == list(odd_blanket.members)
    for name in odd_blanket.variables[1:]:
        page.select_option("#first", label=name)
        shows(page, odd_blanket.explain(name))
    box(page, "</script>").click()
    box(page, 'a"b').click()
    shows(page, odd_blanket.explain('a"b'))
    assert page.locator("#about h3").evaluate(IN_VIEW)


def test_results_with_next_to_nothing_in_them(open_report, odd_table):
    apart = odd_table.iloc[:, [0, 8]]
    assert "No two columns" in open_report(sepset.discover(apart, "pc-stable")).inner_text(".lead")
    assert "none was found" in open_report(sepset.markov_blanket(apart, "<!--", "iamb")).inner_text(".lead")
    assert open_report(sepset.discover(sepset.Graph(["alone"]))).locator("#whole .node").count() == 1
