"""The sentences that open a report and a notebook's cell."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.view.findings import graph_findings, sentence
from sepset.view.scene import Link, Scene
from sepset.view.style import LINKS, SIGNS, shortened
from sepset.view.wording import WORDINGS


def words(markup):
    markup = re.sub(r"<(style|svg).*?</\1>", "", markup, flags=re.S)
    return html.unescape(re.sub(r"<.*?>", "", re.sub(r"</(h\d|p|li)>|<small>", "\n", markup)))


def test_the_outcome_leads_with_the_signs_and_sizes_of_its_equation():
    rain, price, noise, other, more = np.random.default_rng(0).normal(size=(5, 4000))
    visits = 2 * rain + other
    sales = 3 * visits - 5 * price + noise
    table = pd.DataFrame({"rain": rain, "price": price, "visits": visits, "sales": sales, "more": more})
    knowledge = sepset.Knowledge(exogenous=["rain"], outcomes=["sal*"])
    said = words(sepset.discover(table, knowledge=knowledge, bootstrap=5, n_jobs=1)._repr_html_())
    assert said.startswith("sales appears to be driven by visits and price. Behind those: rain.")
    for cause, verb, slope, way in (("visits", "raises", 3, "higher"), ("price", "lowers", 5, "lower")):
        pattern = rf"{cause} {verb} sales.\nFor each unit of {cause}, sales is (\S+) {way}"
        assert float(re.search(pattern, said)[1]) == pytest.approx(slope, rel=0.05)
    assert "direct effects" in said
    assert said.index("Elsewhere") < said.index("rain raises visits")


def test_only_firm_arrows_are_called_causes(shaky_result, odd_table):
    called = re.findall(r"(X\d+) (?:raises|lowers|affects) (X\d+)", words(shaky_result._repr_html_()))
    assert called and set(called) <= set(shaky_result.firm.directed) < set(shaky_result.graph.directed)
    unchecked = sepset.discover(odd_table, "pc-stable")
    assert "has confirmed none as a cause" in words(unchecked._repr_html_())
    assert unchecked.graph.directed
    assert not re.search("raises|lowers|affects|Likely cause", words(unchecked._repr_html_()))
    assert "cause" not in unchecked._repr_svg_() + unchecked.graph._repr_svg_()


@pytest.mark.parametrize("style", WORDINGS)
def test_every_kind_of_link_has_a_look_and_claims_no_more_than_it_may(style):
    assert style in LINKS
    for sign in SIGNS:
        link = Link("a", "b", style, sign=sign, lag=2 if style == "lagged" else 0)
        said = sentence(link, str)
        assert said in words(graph_findings(Scene({"a": "plain", "b": "plain"}, [link]), []))
        claims = re.search("raises|lowers|affects|effect on|causes b", said)
        assert bool(claims) == (WORDINGS[style].is_cause or style == "not-caused")


def test_known_firm_and_presumed_arrows_differ_in_shape():
    assert (
        len({LINKS[style] for style in ("known", "firm", "presumed", "undecided", "shaky", "required")}) == 6
    )


def test_a_pag_is_told_by_kind_and_no_arrow_of_it_is_called_direct():
    dag = sepset.Graph("abcdeu", [("a", "b"), ("u", "b"), ("u", "c"), ("d", "c"), ("b", "e")])
    said = words(sepset.discover(dag, hidden=True, drop=["u"])._repr_html_())
    assert "b affects e, perhaps through other things." in said
    assert "a causes b, or something unmeasured drives both. b does not cause a." in said
    assert "Something unmeasured drives both b and c. Neither causes the other." in said
    assert not re.search(r"\bdirect\b", said, re.I)


def test_a_notebook_shows_findings_picture_and_warnings_as_text(odd_table):
    table = odd_table.assign(**{"<i>same</i>": 1})
    with pytest.warns(sepset.SepsetWarning):
        found = sepset.discover(table, bootstrap=4, n_jobs=1), sepset.markov_blanket(table, "</script>")
    for subject in found:
        cell = subject._repr_html_()
        assert subject.warnings and all(warning in words(cell) for warning in subject.warnings)
        assert "größe" in words(cell) and cell.count("<svg width") == 1
        assert not re.search("</?script|<i>same|<b>bold|<!--", cell)
        assert all(
            rule.startswith(".sepset") for rule in re.findall(r"([^\n>]*) \{", cell.split("</style>")[0])
        )


def test_shortened_names_stay_distinct():
    rng = np.random.default_rng(0)
    pieces = ["a" * 100, "b" * 45, "c", "d", "\n", "\\n"]
    names = {"".join(rng.choice(pieces, rng.integers(1, 6))) for _ in range(300)}
    for most in (32, 90):
        labels = shortened(names, most).values()
        assert len(set(labels)) == len(names) and max(map(len, labels)) <= most + 8
