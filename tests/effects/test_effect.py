"""Effects, against statsmodels, known equations and two published studies."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from support import ROOT, run_command, shared

import sepset
from sepset import Graph, InputError, Knowledge, SepsetWarning
from sepset.data.check.prepare import prepare
from sepset.effects.answer import Beliefs, answer
from sepset.effects.question import Question

pytestmark = pytest.mark.filterwarnings("error::sepset.SepsetWarning")

GRAPH = Graph("zkxy", map(tuple, ["zx", "zy", "kx", "ky", "xy"]))
SHOP = ROOT / "examples" / "shop.csv"


def confounded(rows=800, seed=0, binary=False):
    """x raises y by 2, and z and k confound them."""
    rng = np.random.default_rng(seed)
    z, k = rng.normal(size=rows), rng.choice(["p", "q", "r"], rows)
    x = z + (k == "p") + rng.normal(size=rows) * (1 + binary)
    x = (x > 0).astype(int) if binary else x
    y = 2 * x + 3 * z - 2 * (k == "p") + rng.normal(size=rows) * (1 + abs(z) / 2)
    return pd.DataFrame({"z": z, "k": k, "x": x, "y": y})


def effect(frame, graph=GRAPH, **options):
    return sepset.effect(frame, "x", "y", graph=graph, **options)


def search(frame, **options):
    with warnings.catch_warnings(action="ignore"):
        return sepset.discover(frame, bootstrap=0, n_jobs=1, **options)


def numbers(found):
    return [found.estimate, *found.interval]


def test_a_line_and_its_interval_equal_statsmodels():
    frame = confounded()
    frame.loc[::9, "z"] = np.nan
    found, fit = effect(frame, values=(0, 1)), smf.ols("y ~ x + z + k", frame).fit(cov_type="HC3")
    assert numbers(found) == pytest.approx([fit.params["x"], *fit.conf_int().loc["x"]])
    assert (found.status, found.adjustment, found.cases[0].rows) == ("identified", ("z", "k"), fit.nobs)
    assert f"{fit.nobs:.0f} of 800 rows" in str(found)
    assert effect(frame).estimate == pytest.approx(found.per_unit * np.ptp(frame.x.quantile([0.25, 0.75])))


def test_a_spline_equals_statsmodels():
    frame = confounded().assign(y=lambda f: f.y + 2 * f.x**2)

    def spline(name):
        low, *inner, high = frame[name].quantile([0.05, 0.275, 0.5, 0.725, 0.95])
        return f"cr({name}, knots={inner}, lower_bound={low}, upper_bound={high}, constraints='center')"

    fit = smf.ols(f"y ~ {spline('x')} + {spline('z')} + k", frame).fit()
    low, high = fit.predict(pd.DataFrame({"x": [-1, 2.9], "z": 0.0, "k": "p"}))
    found = effect(frame, values=(-1, 2.9))
    assert (found.estimate, found.per_unit) == (pytest.approx(high - low), None)


def test_a_confounder_with_many_levels_equals_its_indicators():
    frame = confounded().assign(k=np.arange(800) % 80)
    frame = frame.assign(
        x=frame.x + np.sin(frame.k), y=frame.y + np.sin(frame.k), k=frame.k.map("s{}".format)
    )
    fit = smf.ols("y ~ x + z + k", frame).fit(cov_type="HC3")
    assert numbers(effect(frame, values=(0, 1))) == pytest.approx([fit.params["x"], *fit.conf_int().loc["x"]])


@pytest.mark.parametrize("learner", [None, "trees", LinearRegression()], ids=["default", "trees", "own"])
def test_an_effect_that_varies_is_averaged_over_all_rows(learner):
    rng = np.random.default_rng(0)
    z, k, noise = rng.normal(size=(3, 4000))
    x = rng.random(4000) < 1 / (1 + np.exp(1 - z))
    frame = pd.DataFrame({"z": z, "k": k, "x": x, "y": x * (1 + 2 * z) + z + abs(k) + noise})
    found = effect(frame, learner=learner, values=(False, True))
    assert found.interval[0] < 1 < found.interval[1] < found.interval[0] + 0.5
    assert smf.ols("y ~ x + z + k", frame).fit().params.iloc[1] > 1.5


def test_the_intervals_of_a_yes_no_cause_cover_and_are_not_padded():
    found = [effect(confounded(400, seed, binary=True)) for seed in range(25)]
    errors = [(each.estimate - 2) / (np.ptp(each.interval) / 3.92) for each in found]
    assert abs(np.mean(errors)) < 0.5 and 0.7 < np.std(errors) < 1.4


@pytest.mark.parametrize("binary", [False, True])
def test_units_order_and_counts_change_nothing(binary):
    frame = confounded(binary=binary).assign(n=np.arange(800) % 3 + 1)
    plain = numbers(effect(frame, counts="n"))
    repeated = frame.loc[frame.index.repeat(frame.n)].sample(frac=1, random_state=0).iloc[:, ::-1]
    scaled = repeated.assign(y=repeated.y * 1e6 + 1e9, z=repeated.z * 1e-7, x=repeated.x * 100)
    assert numbers(effect(scaled)) == pytest.approx([1e6 * number for number in plain], rel=1e-5)


def test_categories_give_shares_against_the_commonest_and_a_count_gives_its_mean():
    rng = np.random.default_rng(0)
    x = rng.choice(["a", "b", "c"], 900, p=[0.2, 0.5, 0.3])
    frame, graph = (
        pd.DataFrame({"x": x, "y": rng.binomial(2, 0.3 + 0.4 * (x == "c"))}),
        Graph("xy", [("x", "y")]),
    )
    means, shares = frame.groupby("x").y.mean(), pd.crosstab(frame.x, frame.y, normalize="index")
    assert effect(frame, graph).estimate == pytest.approx(dict(means[["a", "c"]] - means["b"]))
    assert effect(frame, graph, values=("c", "a")).estimate == pytest.approx(means["a"] - means["c"])
    one = effect(frame, graph, values=("b", "c"), level=2)
    assert one.estimate == pytest.approx(shares[2]["c"] - shares[2]["b"])
    assert f"raises the share of y = 2 by {100 * one.estimate:.0f} points" in str(one)
    each = effect(frame, graph, types={"y": "category"})
    assert each.estimate["a", "0"] == pytest.approx(shares[0]["a"] - shares[0]["b"])
    assert len(json.loads(each.to_json())["cases"][0]["contrasts"]) == 6


def test_a_log_column_is_set_in_its_own_units_and_the_sentence_says_logarithm():
    frame = confounded()
    logged = frame.assign(x=np.exp(frame.x), y=np.exp(frame.y))
    found = effect(logged, types={"x": "log", "y": "log"}, values=(1, np.e))
    assert numbers(found) == pytest.approx(numbers(effect(frame, values=(0, 1))))
    assert "to 2.72 instead of 1 raises the logarithm of y" in str(found)


@pytest.mark.parametrize("binary", [False, True])
def test_environments_are_held_fixed(binary):
    frame, graph = confounded(2000, binary=binary), Graph("zxy", map(tuple, ["zx", "zy", "xy"]))
    low, high = effect(frame, graph, environment="k", values=(0, 1)).interval
    assert low < 2 < high and effect(frame, graph, values=(0, 1)).interval[1] < low


def test_what_the_environment_fixes_is_neither_hidden_nor_a_cause():
    frame = confounded()
    assert effect(frame, environment="k").estimate == pytest.approx(effect(frame).estimate)
    with pytest.raises(InputError, match=r"'x' cannot be used.*constant within"):
        effect(frame.assign(x=frame.k == "p"), environment="k")


def test_experiments_on_the_outcome_are_left_out():
    frame, graph = confounded(), Graph("zxy", map(tuple, ["zx", "zy", "xy"]))
    frame.loc[frame.k == "r", "y"] = np.random.default_rng(1).normal(size=(frame.k == "r").sum())
    fit = smf.ols("y ~ x + z + k", frame[frame.k != "r"]).fit()
    found = effect(frame, graph, environment="k", interventions={"r": ["y"]})
    assert found.per_unit == pytest.approx(fit.params["x"])


def test_units_are_held_fixed_and_clustered():
    frame = confounded().assign(person=np.arange(800) % 200)
    frame = frame.assign(x=frame.x + np.sin(frame.person), y=frame.y + frame.x * np.cos(frame.person))
    clustered = {"groups": frame.person, "use_correction": False}
    fit = smf.ols("y ~ x + z + k + C(person)", frame).fit(cov_type="cluster", cov_kwds=clustered)
    found = effect(frame, unit="person", values=(0, 1))
    assert numbers(found) == pytest.approx([fit.params["x"], *fit.conf_int().loc["x"]], rel=1e-3)


def test_an_undecided_edge_gives_each_case_and_no_average():
    frame = confounded()
    found = effect(frame, Graph("zkxy", undirected=map(tuple, ["zx", "zy", "xy"])), values=(0, 1))
    slopes = [smf.ols(formula, frame).fit().params["x"] for formula in ("y ~ x", "y ~ x + z")]
    assert (found.status, found.estimate) == ("ambiguous", None)
    assert sorted(case.estimate for case in found.cases) == pytest.approx(sorted([0, *slopes]))
    assert found.interval == (0, max(case.interval[1] for case in found.cases))
    assert "If y -> x: no effect." in str(found) and "--require" in str(found)


def test_no_path_leads_with_a_missed_arrow_only_if_the_rows_show_one():
    frame, graph = confounded(), Graph("zkxy", GRAPH.directed[:-1])
    found = effect(frame, graph)
    assert (found.status, *numbers(found)) == ("no path", 0, 0, 0)
    assert found.if_missed.estimate == effect(frame).estimate and str(found).startswith("If the graph misses")
    assert str(effect(frame.assign(y=frame.y - 2 * frame.x), graph)).startswith("The graph has no path")
    assert sepset.effect(frame, "y", "z", graph=graph).if_missed is None
    forbidding = search(frame.assign(y=frame.y - 2 * frame.x), knowledge=Knowledge(forbidden=[("x", "y")]))
    assert forbidding.effect("x", "y").if_missed is None


def test_an_answer_names_the_tentative_arrows_that_it_rests_on():
    table = prepare(confounded())[0]

    def ask(cause, outcome, firm):
        question = Question(table, table.index[cause], table.index[outcome], None, None)
        return answer(question, Beliefs(GRAPH, firm), None, None, 0)

    firm = Graph("zkxy", GRAPH.directed[:-1], [("x", "y")])
    assert "tentative" not in str(ask("x", "y", GRAPH)) + str(ask("z", "x", firm)) + str(ask("y", "z", firm))
    for found in (ask("x", "y", firm), ask("y", "x", firm)):
        assert found.cases[0].tentative == (("x", "y"),) and "tentative arrow" in str(found)


def test_a_weak_link_joins_the_set_only_if_it_is_known_to_come_first():
    frame = confounded().assign(w=np.random.default_rng(3).normal(size=800))
    frame["y"] += 0.25 * frame.w
    for first in (["z", "k", "w"], ["z", "k"]):
        result = search(frame, knowledge=Knowledge([first, ["x"], ["y"]]), min_effect=0.25)
        assert not result.graph.children("w") and {"w", "y"} in [set(link.pair) for link in result.weak_links]
        assert result.effect("x", "y").adjustment == tuple(first)


def test_a_pag_trusts_a_lone_arrow_only_from_an_exogenous_cause():
    frame = confounded()[["x", "y"]]
    for knowledge, status in (
        (Knowledge([["x"], ["y"]]), "not identifiable"),
        (Knowledge(exogenous=["x"]), "identified"),
    ):
        assert search(frame, hidden=True, knowledge=knowledge).effect("x", "y").status == status


def test_no_share_is_said_to_move_by_over_100_points_without_a_warning():
    x, draw = np.random.default_rng(0).random((2, 800))
    frame = pd.DataFrame({"x": x / 50, "y": draw < x})
    result = search(frame, knowledge=Knowledge(outcomes=["y"]))
    found = result.effect("x", "y")
    assert found.cases[0].contrasts[0].per_unit > 10 and 0 < found.estimate < 1
    assert "per unit" not in f"{found} {result}"
    with warnings.catch_warnings(action="ignore"):
        assert "over 100 points" in result.effect("x", "y", values=(0, 0.03)).warnings[-1]


def test_a_hidden_confounder_gives_no_number():
    with pytest.warns(SepsetWarning, match="no column for 'z'"):
        lacking = effect(confounded().drop(columns="z"))
    unsure = effect(confounded(), Graph("xy", edges=[("x", "y", "o->")]))
    for found in (lacking, unsure):
        assert (found.status, found.estimate, found.interval, found.cases) == (
            "not identifiable",
            None,
            None,
            (),
        )
    assert "lacks 'z'" in str(lacking) and "x o-> y" in str(unsure)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"values": (0, 50)}, "set to 50, outside the data"),
        ({}, {"adjust": ["z"]}, "back-door path open"),
        ({}, {"adjust": ["z", "k"], "graph": Graph("zkxy", map(tuple, ["xz", "zy"]))}, "'z': a mediator"),
        ({"x": lambda f: f.z + f.x / 20}, {}, "little overlap"),
        ({"x": lambda f: f.z + f.x / 5 > 0}, {}, "hardly overlap"),
    ],
)
def test_doubts_are_warned_of(change, options, message):
    with pytest.warns(SepsetWarning, match=message):
        assert len(effect(confounded().assign(**change), **options).warnings) == 1


@pytest.mark.parametrize(
    ("cause", "outcome", "options", "message"),
    [
        ("x", "x", {}, "both 'x'"),
        ("x", "yy", {}, "Did you mean 'y'"),
        ("x", "y", {"adjust": ["w"]}, "Unknown column 'w'"),
        ("x", "y", {"adjust": "y"}, "cannot hold the cause or the outcome"),
        ("x", "y", {"values": 3}, "two values"),
        ("x", "y", {"values": (1, 1)}, "two different numbers"),
        ("x", "y", {"values": (1, "p")}, "two different numbers"),
        ("k", "y", {"values": ("p", "s")}, "Unknown level"),
        ("x", "y", {"level": 1}, "is a number"),
        ("x", "y", {"learner": "trees"}, "cause that is a category"),
        ("k", "y", {"learner": 3}, "scikit-learn"),
        ("x", "y", {"graph": [("x", "y")]}, "must be a sepset.Graph"),
        ("x", "y", {"graph": Graph("xy", lagged=[("x", "y", 1)])}, "over time"),
        ("is_p", "y", {"graph": Graph(["is_p", "y"]), "adjust": ["k"]}, "does not vary"),
    ],
)
def test_bad_questions_are_refused(cause, outcome, options, message):
    frame = confounded().assign(is_p=lambda f: f.k == "p")
    with pytest.raises(InputError, match=message):
        sepset.effect(frame, cause, outcome, **{"graph": GRAPH} | options)


def test_a_saved_result_needs_its_table_and_knows_another(tmp_path):
    frame = confounded(binary=True).assign(z=lambda f: f.z.mask(f.index < 30, -999))
    frame.loc[50, ["z", "y"]] = 1e4  # an odd row, which the search leaves out
    result = search(frame, missing=[-999], knowledge=Knowledge([["z", "k"], ["x"], ["y"]]))
    result.save(tmp_path / "r.json")
    saved, live = sepset.load(tmp_path / "r.json"), result.effect("x", "y")
    assert saved.effect("x", "y", data=frame) == live == effect(frame, tmp_path / "r.json")
    with pytest.raises(InputError, match="holds no rows"):
        saved.effect("x", "y")
    for other in (frame.drop(columns="z"), frame.assign(k=frame.y**2), frame.assign(y=frame.k + "s")):
        with pytest.raises(InputError, match="does not match"):
            saved.effect("x", "y", data=other)
    for other in (frame[100:], confounded(seed=1, binary=True)):
        with pytest.warns(SepsetWarning, match="does not match"):
            saved.effect("x", "y", data=other)


def test_two_published_studies():
    nhefs = pd.read_csv(shared("data", "real", "nhefs.csv"))
    found = search(nhefs, knowledge=Knowledge(["*", ["qsmk"], ["wt82_71"]])).effect("qsmk", "wt82_71")
    assert 3.2 < found.estimate < 3.6 and 2 < found.interval[0] < 3.44 < found.interval[1]
    roles = Knowledge(exogenous=["treat"], outcomes=["re78"])
    found = search(shared("data", "real", "nsw.csv"), knowledge=roles).effect("treat", "re78")
    assert 1400 < (found.if_missed or found).estimate < 2200


def test_the_command_agrees_with_the_equations_of_the_shop():
    question = ["effect", SHOP, "staff", "queue_minutes"]
    cases = json.loads(run_command(*question, "--bootstrap", 0, "--json").stdout)["cases"]
    (true,) = (case for case in cases if case["assumed"] == [["weekend", "staff"]])
    assert true["per_unit"] == pytest.approx(-0.5, abs=0.03)
    own = ["--graph", SHOP.with_suffix(".truth.json")]
    done = run_command(*question, *own, "--values", "14,16")
    assert done.stdout.startswith("Setting staff to 16 instead of 14 lowers queue_minutes by 1.0")
    assert not done.stderr
    refused = run_command(*question, *own, "--require", "weekend,staff")
    assert refused.returncode == 2 and refused.stderr.startswith("error: --require steers a search")
