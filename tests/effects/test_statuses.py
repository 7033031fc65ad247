"""What is adjusted for, and which status an answer gets, on learnt graphs and on the user's own."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import ROOT, run_command, shared
from workloads import designs

import sepset
from sepset import Graph, InputError, Knowledge, SepsetWarning
from sepset.data.reading import Reading
from sepset.effects.answer import answer
from sepset.effects.beliefs import Beliefs
from sepset.effects.planning import Asked
from sepset.run.effect_answer import Effect
from sepset.run.study import open_study

pytestmark = pytest.mark.filterwarnings("error::sepset.SepsetWarning")

GRAPH = Graph("zxy", map(tuple, ["zx", "zy", "xy"]))
SHOP = ROOT / "examples" / "shop.csv"


def confounded(rows=800, seed=0, slope=2):
    z, idle, u, v = np.random.default_rng(seed).normal(size=(4, rows))
    return pd.DataFrame({"z": z, "idle": idle, "x": z + u, "y": slope * (z + u) + 3 * z + v})


def search(frame, **options):
    with warnings.catch_warnings(action="ignore"):
        return sepset.discover(frame, **{"bootstrap": 0, "flexible": False, "n_jobs": 1} | options)


def believing(frame, **edges):
    """The effect of x on y, where the search drew these arrows, each named by its ends, on this basis."""
    graph = Graph(frame.columns, map(tuple, edges))
    claimed = [(a, b, "--" if basis == "tentative" else "->") for (a, b), basis in edges.items()]
    bases = {pair: basis for (a, b), basis in edges.items() for pair in ((a, b), (b, a))}
    beliefs = Beliefs(graph, Graph(frame.columns, edges=claimed), bases)
    return Effect(**vars(answer(open_study(frame, Reading()).whole, beliefs, Asked("x", "y", (0, 1)))))


def slope(formula, frame):
    return smf.ols(formula, frame).fit().params["x"]


def test_every_column_that_cannot_follow_is_adjusted_for():
    frame = confounded().assign(w=lambda f: f.y + f.idle**3)
    found = believing(frame, zx="firm", zy="firm", xy="firm", yw="tentative")
    assert (found.status, found.adjustment) == ("identified", ("z", "idle"))
    assert found.estimate == pytest.approx(slope("y ~ x + z + idle", frame))


def test_weak_confounders_that_the_search_misses_are_still_adjusted_for():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(1000, 30))
    x, y = 0.08 * z.sum(axis=1) + rng.normal(size=(2, 1000))
    frame = pd.DataFrame(z).add_prefix("z").assign(x=x, y=y)
    found = search(frame, knowledge=Knowledge(["*", ["x"], ["y"]])).effect("x", "y", values=(0, 1))
    assert len(found.adjustment) == 30 and found.estimate < slope("y ~ x", frame) - 0.1
    assert found.estimate == pytest.approx(slope(f"y ~ x + {' + '.join(found.adjustment)}", frame), abs=0.01)


def test_more_columns_than_the_rows_can_bear_are_screened():
    rng = np.random.default_rng(0)
    frame = confounded(300).join(pd.DataFrame(rng.normal(size=(300, 200))).add_prefix("noise"))
    found = believing(frame, xy="firm")
    assert (
        "z" in found.adjustment and len(found.adjustment) < 30 and found.interval[0] < 2 < found.interval[1]
    )


def test_a_tentative_arrow_into_the_cause_gives_both_cases():
    frame = confounded()
    found = believing(frame, zx="tentative", zy="firm", xy="firm")
    assert (found.status, found.estimate, found.adjustment) == ("ambiguous", None, None)
    slopes = [slope(formula, frame) for formula in ("y ~ x + z + idle", "y ~ x + idle")]
    assert [case.estimate for case in found.cases] == pytest.approx(slopes, abs=0.01)
    assert found.interval == (found.cases[0].interval[0], found.cases[1].interval[1])
    assert str(found).startswith("If z -> x, setting") and "--require z,x or --require x,z" in str(found)


def test_cases_that_agree_are_one_answer():
    frame = confounded().assign(y=lambda f: f.y - 3 * f.z)
    found = believing(frame, zx="tentative", zy="firm", xy="firm")
    assert (found.status, len(found.cases), found.estimate) == ("identified", 2, found.cases[0].estimate)
    assert all(
        found.interval[0] <= case.interval[0] and case.interval[1] <= found.interval[1]
        for case in found.cases
    )


@pytest.mark.parametrize(
    ("basis", "lead"), [("tentative", "If x comes first,"), ("presumed", "If x comes first after all")]
)
def test_an_unsure_arrow_from_the_outcome_gives_no_zero(basis, lead):
    frame = confounded()
    found = believing(frame, zx="firm", zy="firm", yx=basis)
    assert (found.status, found.estimate, found.interval[0]) == ("ambiguous", None, 0)
    assert found.leading.estimate == pytest.approx(slope("y ~ x + z + idle", frame))
    assert str(found).startswith(lead) and "--require x,y" in str(found)


def test_only_knowledge_gives_an_interval_of_zero_width():
    frame = confounded()
    firm = believing(frame, zx="firm", yx="firm")
    assert (firm.status, firm.estimate, firm.interval) == ("no path", 0, None)
    known = search(frame, knowledge=Knowledge([["y"], ["x"]])).effect("x", "y")
    assert (known.status, known.estimate, known.interval) == ("no path", 0, (0, 0))


def test_an_effect_too_weak_for_an_edge_is_measured():
    frame = confounded(slope=0.08)
    found = believing(frame, zx="firm", zy="firm")
    assert (found.status, found.if_missed) == ("no path", found.cases[0])
    assert found.estimate == pytest.approx(slope("y ~ x + z + idle", frame))
    assert found.interval[0] < 0.08 < found.interval[1]


def test_an_answer_says_when_it_rests_on_a_presumption():
    frame = confounded()
    assert "presumes x -> y" in str(believing(frame, zx="firm", zy="firm", xy="presumed"))
    assert "presume" not in str(believing(frame, zx="firm", zy="firm", xy="firm"))


def test_a_trial_is_not_adjusted_for_a_mediator_that_the_search_missed():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=400)
    m = 0.1 * x + rng.normal(size=400)
    frame = pd.DataFrame({"x": x, "m": m, "y": 3 * m + 0.1 * rng.normal(size=400)})
    found = search(frame, knowledge=Knowledge(exogenous=["x"], outcomes=["y"])).effect("x", "y")
    assert found.adjustment == () and found.interval[0] < 0.3 < found.interval[1]


def test_an_undecided_edge_in_the_user_s_graph_gives_each_case():
    frame = confounded()
    found = sepset.effect(frame, "x", "y", graph=Graph("zxy", undirected=GRAPH.directed), values=(0, 1))
    assert (found.status, found.estimate) == ("ambiguous", None)
    slopes = [0, slope("y ~ x", frame), slope("y ~ x + z", frame)]
    assert sorted(case.estimate for case in found.cases) == pytest.approx(sorted(slopes))


def test_the_user_s_graph_can_rule_an_effect_out_but_the_data_may_object():
    frame, graph = confounded(), Graph("zxy", GRAPH.directed[:-1])
    with pytest.warns(SepsetWarning, match="contradict the graph"):
        found = sepset.effect(frame, "x", "y", graph=graph)
    assert (found.status, found.estimate, found.interval) == ("no path", 0, (0, 0))
    assert found.if_missed.estimate == sepset.effect(frame, "x", "y", graph=GRAPH).estimate
    assert str(found).startswith("If the graph misses")
    assert str(sepset.effect(confounded(slope=0), "x", "y", graph=graph)).startswith("Your graph has no path")


def test_a_hidden_or_latent_confounder_gives_no_number():
    with pytest.warns(SepsetWarning, match="no column for 'z'"):
        lacking = sepset.effect(confounded().drop(columns="z"), "x", "y", graph=GRAPH)
    latent = sepset.effect(confounded(), "x", "y", graph=Graph("zxy", GRAPH.directed, latent=["z"]))
    unsure = sepset.effect(confounded(), "x", "y", graph=Graph("xy", edges=[("x", "y", "o->")]))
    for found in (lacking, latent, unsure):
        assert (found.status, found.estimate, found.interval, found.cases) == (
            "not identifiable",
            None,
            None,
            (),
        )


def test_a_pag_trusts_a_lone_arrow_only_from_an_exogenous_cause():
    frame = confounded()[["x", "y"]]
    statuses = {"not identifiable": Knowledge([["x"], ["y"]]), "identified": Knowledge(exogenous=["x"])}
    for status, knowledge in statuses.items():
        assert search(frame, hidden=True, knowledge=knowledge).effect("x", "y").status == status


@pytest.mark.parametrize(
    ("adjust", "graph", "message"),
    [
        ([], GRAPH, "back-door path open"),
        (["z"], Graph("zxy", map(tuple, ["xz", "zy", "xy"])), "'z': a mediator"),
    ],
)
def test_the_graph_objects_to_a_bad_set(adjust, graph, message):
    with pytest.warns(SepsetWarning, match=message):
        sepset.effect(confounded(), "x", "y", graph=graph, adjust=adjust)


def test_a_saved_result_needs_its_table_and_knows_another(tmp_path):
    frame = confounded().assign(z=lambda f: f.z.mask(f.index < 30, -999))
    frame.loc[50, ["idle", "y"]] = 1e4  # an odd row, which the search leaves out
    result = search(frame, missing=[-999], knowledge=Knowledge([["z", "idle"], ["x"], ["y"]]))
    result.save(tmp_path / "r.json")
    saved = sepset.load(tmp_path / "r.json")
    with warnings.catch_warnings(action="ignore"):
        live = result.effect("x", "y")
        assert (
            saved.effect("x", "y", data=frame)
            == live
            == sepset.effect(frame, "x", "y", graph=tmp_path / "r.json")
        )
    with pytest.raises(InputError, match="holds no rows"):
        saved.effect("x", "y")
    for other in (frame.drop(columns="z"), frame.assign(y=(frame.y > 0).map("s{}".format))):
        with pytest.raises(InputError, match="does not match"):
            saved.effect("x", "y", data=other)
    for other in (frame[100:], confounded(seed=1)):
        with pytest.warns(SepsetWarning, match="does not match"):
            saved.effect("x", "y", data=other)


def test_a_subgroup_s_rows_and_a_weight_named_after_the_search():
    rng = np.random.default_rng(0)
    senior, offer = rng.integers(0, 2, (2, 4000))
    frame = pd.DataFrame(
        {"senior": senior, "x": offer, "y": senior + offer * (1 + senior) + rng.normal(size=4000)}
    )
    frame["w"] = rng.uniform(1, 2, 4000) * np.where(senior, 9, 1)
    result = search(frame, knowledge=Knowledge(outcomes=["y"]))
    with warnings.catch_warnings(action="ignore"):
        assert result.effect("x", "y", data=frame[frame.senior == 1]).estimate == pytest.approx(2, abs=0.12)
        weighted = result.effect("x", "y", weights="w")
        assert weighted.estimate == pytest.approx(result.effect("x", "y", weights="w", data=frame).estimate)
    assert weighted.estimate == pytest.approx(1.9, abs=0.12)


def test_a_series_gives_its_effect_over_time_live_or_saved(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 600))
    y[1:] += 0.8 * x[:-1]
    frame = pd.DataFrame({"t": np.arange(600), "x": x, "y": y})
    result = search(frame, time="t", lags=2, season=0)
    result.save(tmp_path / "r.json")
    live = result.effect("x", "y", horizon=2)
    assert list(live.over_time.estimate) == pytest.approx([0, 0.8, 0.8], abs=0.2)
    assert sepset.load(tmp_path / "r.json").effect("x", "y", horizon=2, data=frame).estimate == live.estimate
    assert len(json.loads(live.to_json())["over_time"]["path"]) == 3
    with pytest.raises(InputError, match="over time cannot take adjust"):
        result.effect("x", "y", adjust=[])


def test_rows_that_repeat_or_wander_are_warned_of_as_in_a_search():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).cumsum(0), columns=["x", "y"])
    for frame in (pd.concat([confounded()] * 4), walks):
        with pytest.warns(SepsetWarning):
            found = sepset.effect(frame, "x", "y", adjust=[])
        assert {notice.code for notice in found.warnings} & {notice.code for notice in search(frame).warnings}


def test_two_published_studies():
    nhefs = search(shared("data", "real", "nhefs.csv"), knowledge=Knowledge(["*", ["qsmk"], ["wt82_71"]]))
    assert 3.2 < nhefs.effect("qsmk", "wt82_71").estimate < 3.7
    nsw = search(
        shared("data", "real", "nsw.csv"), knowledge=Knowledge(exogenous=["treat"], outcomes=["re78"])
    )
    assert 1400 < nsw.effect("treat", "re78").estimate < 2200


def test_the_command_agrees_with_the_equations_of_the_shop(tmp_path):
    question = ["effect", SHOP, "staff", "queue_minutes", "--graph", SHOP.with_suffix(".truth.json")]
    done = run_command(*question, "--by", "weekend", "--json", "-o", tmp_path / "page.html")
    found = json.loads(done.stdout)
    assert found["per_unit"] == pytest.approx(-0.5, abs=0.03) and set(found["by"]) == {"no", "yes"}
    assert not found["warnings"] and "queue_minutes" in (tmp_path / "page.html").read_text(encoding="utf-8")
    refused = run_command(*question, "--require", "weekend,staff")
    assert refused.returncode == 2 and refused.stderr.startswith("error: --require steers a search")


@pytest.mark.parametrize("seed", [0, 1])
def test_an_arrow_that_confounding_turned_round_does_not_rule_the_effect_out(seed):
    table, _, truth = designs.make("thresholds", seed)
    result = sepset.discover(table, n_jobs=1)
    assert ("y", "x") in result.claimed.directed
    found = result.effect("x", "y", values=(0, 1))
    assert found.status == "ambiguous"
    assert found.leading.estimate == pytest.approx(truth, abs=0.1)
    assert result.drivers("y", n_jobs=1).set_index("cause").verdict["x"] == "driver"


def test_a_true_effect_of_the_outcome_still_gets_0_and_the_other_case():
    a, b, u, v = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": a, "b": b, "y": a + b + u, "x": a + b + u + v})
    found = sepset.effect(table, "x", "y", values=(0, 1))
    assert (found.status, found.estimate, found.interval) == ("no path", 0, None)
    assert found.if_missed.estimate == pytest.approx(0.5, abs=0.05)
    assert "If x comes first after all" in str(found)
