"""Which arrows are claimed, and on what basis."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import edges_of, sampled

import sepset
from sepset.audit.claims import Claim, with_presumptions
from sepset.audit.prior.earliness import Prior
from sepset.audit.prior.names import graded, label_head, words
from sepset.data.check.prepare import prepare


def discover(data, **options):
    return sepset.discover(data, n_jobs=1, **options)


def bases(result):
    return {(row.cause, row.effect): row.basis for row in result.strengths().itertuples()}


def pair(names, rows=400):
    """Two columns whose direction the data cannot tell."""
    first, noise = np.random.default_rng(0).normal(size=(2, rows))
    return pd.DataFrame(dict(zip(names, [first, first + noise])))


def collider(names, rows=600):
    """The first two cause the third, as the data show."""
    a, b, noise = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame(dict(zip(names, [a, b, a + b + noise])))


@pytest.mark.parametrize("names", [["age", "Revenue"], ["totalRevenue", "customer_age"]])
def test_an_undecided_edge_is_presumed_from_the_names_and_says_so(names):
    early, late = sorted(names, key=lambda name: "age" not in name)
    result = discover(pair(names))
    assert not result.graph.directed and not result.firm.directed
    assert result.claimed.directed == ((early, late),)
    assert bases(result) == {(early, late): "presumed"}
    assert result.strengths()["size"].notna().all()
    for text in (str(result), str(result.explain(late, early))):
        assert "names, not on the data" in text and "--require" in text and "--forbid" in text
    assert f"--forbid {early},{late}" in str(result.explain(early, late))
    assert discover(pair(names), presume=False).claimed == result.graph


def test_the_flags_confirm_and_deny_a_presumption():
    frame, arrow = pair(["age", "revenue"]), ("age", "revenue")
    assert bases(discover(frame, knowledge=sepset.Knowledge(required=[arrow]))) == {arrow: "known"}
    assert bases(discover(frame, knowledge=sepset.Knowledge(forbidden=[arrow]))) == {arrow[::-1]: "known"}


@pytest.mark.parametrize("bootstrap", ["auto", 0])
def test_an_arrow_that_the_names_oppose_is_disputed_and_never_turned(bootstrap):
    result = discover(collider(["revenue", "q7", "age"]), bootstrap=bootstrap)
    assert ("revenue", "age") in result.graph.directed
    assert bases(result)["revenue", "age"] == "disputed"
    for graph in filter(None, [result.claimed, result.firm]):
        assert not {("revenue", "age"), ("age", "revenue")} & set(graph.directed)
    assert "revenue -- age" in str(result) and "revenue -> age" not in str(result)


def test_the_graph_is_blind_to_names_and_names_that_say_nothing_change_nothing():
    frame = sampled("linear", 1, nodes=8, rows=200, degree=3)[0]
    plain = discover(frame)
    assert plain.claimed == plain.firm != plain.graph
    real = dict(zip(frame, ["sales", "age", "death", "sex", "price", "year", "income", "region"]))
    named = discover(frame.rename(columns=real))
    assert named.graph == sepset.Graph(
        real.values(), edges=[(real[a], real[b], k) for a, b, k in plain.graph.edges]
    )
    assert edges_of(named.claimed) == edges_of(named.graph) and "presumed" in set(bases(named).values())
    assert nx.is_directed_acyclic_graph(nx.DiGraph(named.claimed.directed))


def test_without_refits_unchecked_arrows_stay_claimed():
    result = discover(collider("abc"), bootstrap=0)
    assert result.firm is None and result.claimed == result.graph
    assert set(bases(result).values()) == {"unchecked"}


def test_columns_with_the_same_words_are_not_ordered_by_their_values():
    rng = np.random.default_rng(0)
    table = prepare(pd.DataFrame({"sensor_1": np.arange(600) % 2, "sensor_2": rng.lognormal(0, 2, 600)}))[0]
    prior = Prior(table)
    assert prior.earliness("sensor_1") - prior.earliness("sensor_2") > 1
    assert prior.lead("sensor_1", "sensor_2") == 0


def test_the_prior_ignores_units_and_the_order_of_rows():
    frame = collider(["age", "income", "sales"], rows=5000)
    other = frame.sample(frac=1, random_state=0)[["sales", "age", "income"]] * [-3, 1000, 0.01] + 7
    first, second = (Prior(prepare(each)[0]) for each in (frame, other))
    for name in frame:
        assert first.earliness(name) == pytest.approx(second.earliness(name))


def test_names_are_read_as_words():
    assert words("momAge_at2ndHIVTest") == ["mom", "age", "at", "nd", "hiv", "test"]
    assert not graded("x17") and not graded("V3_b") and graded("hhincome") and graded("educat")
    assert label_head("Cigarettes smoked per day in the past year") == "Cigarettes smoked"


def test_variable_labels_speak_for_names_that_say_nothing(tmp_path):
    frame, labels = (
        pair(["q17", "q2"]),
        {"q17": "Total sales in the past year", "q2": "Age of the respondent"},
    )
    frame.to_stata(tmp_path / "t.dta", write_index=False, variable_labels=labels)
    assert discover(tmp_path / "t.dta").claimed.directed == (("q2", "q17"),)
    assert not discover(frame).claimed.directed


def test_a_cycle_loses_its_weakest_presumption():
    claims = [
        Claim("c", "a", "->", "firm"),
        Claim("b", "a", "--", "tentative", presumable=True),
        Claim("b", "c", "--", "undecided", presumable=True),
    ]
    earliness = {"a": 5, "b": 2, "c": 1}
    found = with_presumptions(claims, lambda a, b: earliness[a] - earliness[b], pag=False)
    assert [claim[:4] for claim in found] == [claims[0][:4], ("a", "b", "->", "presumed"), claims[2][:4]]


def test_an_experiment_outranks_the_names():
    rng, site = np.random.default_rng(0), np.arange(1200) % 2
    revenue = rng.normal(size=1200) * (1 + 2 * site) + 2 * site
    frame = pd.DataFrame({"revenue": revenue, "age": revenue + rng.normal(size=1200), "arm": site})
    result = discover(frame, environment="arm", interventions={1: ["revenue"]})
    assert result.claimed.directed == (("revenue", "age"),)


def test_with_hidden_causes_a_presumption_leaves_room_for_one():
    result = discover(pair(["revenue", "age"]), hidden=True)
    assert (result.graph.edges[0][2], result.claimed.edges) == ("o-o", (("age", "revenue", "o->"),))


def test_a_required_arrow_that_the_data_do_not_show_is_no_finding(tmp_path):
    frame = collider("abc").assign(d=np.random.default_rng(5).normal(size=600))
    result = discover(frame, knowledge=sepset.Knowledge(required=[("a", "d"), ("a", "c")]))
    assert (bases(result)["a", "d"], bases(result)["a", "c"]) == ("required", "known")
    assert ("a", "d") in set(result.claimed.directed) - set(result.firm.directed)
    said = str(result.explain("d", "a"))
    assert "the data show no such link" in said and "100%" not in said
    assert str(result).index("b -> c") < str(result).index("Required by you") < str(result).index("a -> d")
    result.save(tmp_path / "edges.csv")
    assert sorted(pd.read_csv(tmp_path / "edges.csv").basis) == sorted(bases(result).values())


def test_knowledge_settles_a_direction_but_not_that_there_is_a_link():
    frame = sampled("linear", 1, nodes=12, rows=80, degree=3)[0]
    result = discover(frame, knowledge=sepset.Knowledge(tiers=[[name] for name in frame]))
    recurring = {arrow for arrow in result.graph.directed if result.frequency(*arrow).edge >= 0.5}
    assert result.claimed == result.graph
    assert set() < recurring == set(result.firm.directed) < set(result.graph.directed)
    assert "Unsteady" in str(result)


def test_claims_are_saved_and_a_file_with_false_ones_is_refused(tmp_path):
    result = discover(
        collider(["revenue", "q7", "age"]).assign(profit=lambda f: pair("ab", 600).b ** 3 + f.q7)
    )
    result.save(path := tmp_path / "r.json")
    opened = sepset.load(path)
    assert (opened.claimed, opened.firm, bases(opened)) == (result.claimed, result.firm, bases(result))
    assert str(opened) == str(result)
    saved = json.loads(path.read_text())
    saved["claims"][0]["basis"] = "certain"
    path.write_text(json.dumps(saved))
    with pytest.raises(sepset.InputError, match="damaged"):
        sepset.load(path)


@pytest.mark.parametrize("names", [["age", "revenue"], ["revenue", "age"]])
def test_a_graph_file_holds_the_data_s_graph_and_says_which_way_an_edge_is_claimed(names, tmp_path):
    result = discover(pair(names))
    result.save(tmp_path / "edges.csv")
    row = pd.read_csv(tmp_path / "edges.csv").iloc[0]
    assert sepset.read_graph(tmp_path / "edges.csv") == result.graph
    assert (row.basis, row.frequency_as_drawn, row.firm) == ("presumed", 1, False)
    assert row.claimed == ("forward" if row["from"] == "age" else "backward")


@pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")
def test_names_do_not_dispute_bands_that_were_cut_from_a_number():
    weight = np.random.default_rng(0).normal(7, 1.5, 600)
    result = discover(pd.DataFrame({"weight": weight, "lowbirthweight": weight < 5.5}))
    assert ("weight", "lowbirthweight") in result.claimed.directed
