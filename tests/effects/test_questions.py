"""Means, ratios, groups, mediation, robustness, instruments, front doors and drivers."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.sandbox.regression.gmm import IV2SLS
from statsmodels.stats.contingency_tables import Table2x2
from support import run_command
from workloads import designs, further

import sepset
from sepset import InputError, Knowledge, SepsetWarning

pytestmark = pytest.mark.filterwarnings("error::sepset.SepsetWarning")


def drawn(name, seed=0):
    return further.QUESTIONS[name](np.random.default_rng(seed))


def chain(rows=2000):
    """z -> x -> m -> y, with z -> y and x -> y. `idle` is apart, and `late` follows y."""
    z, idle, *noise = np.random.default_rng(0).normal(size=(6, rows))
    x = z + noise[0]
    m = 0.8 * x + noise[1]
    y = 0.5 * z + 0.3 * x + 0.75 * m + noise[2]
    table = pd.DataFrame({"z": z, "x": x, "m": m, "y": y, "idle": idle, "late": y + noise[3]})
    return table, sepset.Graph(table.columns, [*map(tuple, ["zx", "xm", "my", "zy", "xy"]), ("y", "late")])


@pytest.mark.parametrize("name", [name for name in further.QUESTIONS if name != "weak_instrument"])
def test_each_part_is_near_its_truth(name):
    errors = []
    for seed in range(100, 103):
        table, options, truths = drawn(name, seed)
        found = sepset.effect(table, "x", "y", **options)
        parts = {part: further.part_of(found, part) for part in truths}
        errors.append(
            [(parts[k].estimate - truth) / (np.ptp(parts[k].interval) / 2) for k, truth in truths.items()]
        )
    assert abs(np.median(errors, axis=0)).max() < 1 and abs(np.array(errors)).max() < 2


def test_with_no_adjustment_the_ratios_are_those_of_the_two_by_two_table():
    table = drawn("ratios")[0]
    found = sepset.effect(table, "x", "y", adjust=[])
    peer = Table2x2(pd.crosstab(table.x, table.y).to_numpy()[::-1, ::-1])
    assert [mean.estimate for mean in found.means] == pytest.approx(
        list(table.groupby("x").y.mean()), abs=1e-3
    )
    assert [found.risk_ratio.estimate, *found.risk_ratio.interval] == pytest.approx(
        [peer.riskratio, *peer.riskratio_confint()], rel=5e-3
    )
    assert [found.odds_ratio.estimate, *found.odds_ratio.interval] == pytest.approx(
        [peer.oddsratio, *peer.oddsratio_confint()], rel=5e-3
    )
    ratio = found.risk_ratio.estimate
    assert found.e_value == pytest.approx(ratio + math.sqrt(ratio * (ratio - 1)))
    assert sepset.effect(table, "x", "y", adjust=[], values=(1, 0)).e_value == pytest.approx(found.e_value)


def test_the_robustness_value_is_cinelli_and_hazlett_s():
    table = chain()[0]
    fit = smf.ols("y ~ x + z", table).fit()
    f = abs(fit.tvalues["x"]) / fit.df_resid**0.5
    found = sepset.effect(table, "x", "y", adjust=["z"])
    assert found.robustness_value == pytest.approx((math.sqrt(f**4 + 4 * f**2) - f**2) / 2)
    assert f"{100 * found.robustness_value:.0f}% of what is left" in str(found) and "E-value" in str(found)


def test_the_test_of_groups_is_the_test_of_the_interaction():
    rng = np.random.default_rng(0)
    group, x = rng.choice(["a", "b", "c"], 900), rng.integers(2, size=900)
    table = pd.DataFrame({"group": group, "x": x, "y": x * (1 + 0.3 * (group == "c")) + rng.normal(size=900)})
    fit = smf.ols("y ~ x * group", table).fit(cov_type="HC3", use_t=True)
    found = sepset.effect(table, "x", "y", adjust=[], by="group")
    assert found.by["c"].estimate == pytest.approx(fit.params["x"] + fit.params["x:group[T.c]"])
    assert found.by["c"].rows == np.count_nonzero(group == "c")
    assert found.by_p_value == pytest.approx(fit.f_test("x:group[T.b] = x:group[T.c] = 0").pvalue, rel=0.1)


def test_by_the_cause_gives_the_effect_on_the_treated_and_by_a_number_gives_quarters():
    table = designs.make("varying")[0]
    treated = sepset.effect(table, "x", "y", adjust=["z0", "z1"], by="x").by
    for label, group in treated.items():
        assert group.estimate == pytest.approx(1 + table.z0[table.x == int(label)].mean(), abs=0.2)
    assert treated["1"].interval[0] > treated["0"].interval[1]
    quarters = sepset.effect(table, "x", "y", adjust=["z1"], by="z0").by
    assert [group.rows for group in quarters.values()] == [500] * 4
    truths = 1 + table.z0.groupby(pd.qcut(table.z0, 4), observed=True).mean()
    assert [group.estimate for group in quarters.values()] == pytest.approx(list(truths), abs=0.5)


def test_a_panel_s_years_can_be_the_groups():
    rng, state, year = (
        np.random.default_rng(0),
        np.repeat(np.arange(200), 12),
        np.tile(np.arange(2000, 2012), 200),
    )
    x = rng.normal(size=2400)
    table = pd.DataFrame(
        {"state": state, "year": year, "x": x, "y": x * (year > 2005) + rng.normal(size=2400)}
    )
    found = sepset.effect(table, "x", "y", adjust=[], by="year", unit="state", values=(0, 1))
    assert [group.estimate for group in found.by.values()] == pytest.approx([0, 0, 1, 1], abs=0.12)
    assert next(iter(found.by)) == "up to 2002"


def test_in_a_linear_chain_the_indirect_effect_is_the_product_of_slopes():
    table, graph = chain()
    found = sepset.effect(table, "x", "y", graph=graph, values=(0, 1), through="m")
    product = (
        smf.ols("m ~ x + z", table).fit().params["x"] * smf.ols("y ~ x + m + z", table).fit().params["m"]
    )
    assert found.indirect.estimate == pytest.approx(product, abs=0.02)
    assert found.direct.estimate + found.indirect.estimate == pytest.approx(found.estimate)
    result = sepset.discover(
        table, knowledge=Knowledge(exogenous=["z"]), bootstrap=0, flexible=False, n_jobs=1
    )
    assert result.effect("x", "y", values=(0, 1), through="m").indirect.estimate == pytest.approx(
        product, abs=0.02
    )


def test_an_earlier_mediator_does_not_confound_a_later_one():
    x, *noise = np.random.default_rng(0).normal(size=(4, 3000))
    early = x + noise[0]
    m = early + noise[1]
    table = pd.DataFrame({"x": x, "e": early, "m": m, "y": 0.5 * m + 2 * early + noise[2]})
    graph = further.graph(*map(tuple, ["xe", "em", "ey", "my"]))
    found = sepset.effect(table, "x", "y", graph=graph, values=(0, 1), through="m")
    assert [found.indirect.estimate, found.direct.estimate] == pytest.approx([0.5, 2], abs=0.08)
    both = sepset.effect(table, "x", "y", graph=graph, values=(0, 1), through=["e", "m"])
    assert both.direct.interval[0] < 0 < both.direct.interval[1]


def test_an_instrument_gives_two_stage_least_squares_and_is_named():
    table, options, _ = drawn("instrument")
    table = table.assign(w=table.w + np.random.default_rng(1).normal(size=len(table)) / 9, one=1.0)
    table["x"] += table.w
    peer = IV2SLS(table.y, table[["x", "z", "one"]], table[["w", "z", "one"]]).fit()
    found = sepset.effect(table.drop(columns="one"), "x", "y", **options)
    assert found.estimate == pytest.approx(peer.params["x"], abs=0.01)
    assert found.interval == pytest.approx(tuple(peer.conf_int().loc["x"]), abs=0.03)
    assert (found.cases[0].via, found.adjustment) == (("w",), ("z",)) and "w affects y only through x" in str(
        found
    )


def test_a_weak_instrument_gives_an_unbounded_interval():
    table, options, _ = drawn("weak_instrument")
    with pytest.warns(SepsetWarning, match="weak instrument"):
        found = sepset.effect(table, "x", "y", **options)
    assert found.interval == (-math.inf, math.inf) and "unbounded" in str(found)
    assert json.loads(found.to_json())["interval"] == [None, None]


@pytest.mark.parametrize(
    ("name", "leak"), [("instrument", "wy"), ("instrument", "uw"), ("front_door", "xy"), ("front_door", "um")]
)
@pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")
def test_an_instrument_or_a_door_that_leaks_is_not_used(name, leak):
    table, options, _ = drawn(name)
    graph = further.graph(*options["graph"].directed, tuple(leak), latent=["u"])
    assert sepset.effect(table, "x", "y", graph=graph).status == "not identifiable"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"through": "idle"}, "'idle' is none"),
        ({"through": "z"}, "'z' is none"),
        ({"through": "late"}, "'late' is none"),
        ({"through": "mm"}, "Did you mean 'm'"),
        ({"through": "m", "adjust": ["m"]}, "'m' is none"),
        ({"by": "m"}, "it follows 'x'"),
        ({"by": "x"}, "only if that is a category"),
        ({"by": "site"}, "group 'rare' of 'site' has too few rows"),
        ({"by": ["z", "site"]}, "one column"),
    ],
)
def test_bad_groups_and_mediators_are_refused(options, message):
    table, graph = chain(400)
    table["site"] = ["rare"] * 3 + ["common"] * 397
    with pytest.raises(InputError, match=message):
        sepset.effect(table, "x", "y", graph=graph, **options)


@pytest.fixture(scope="module")
def searched():
    table = chain()[0].drop(columns="late")
    table["plan"] = np.random.default_rng(1).choice(["a", "b", "c"], len(table), p=[0.5, 0.3, 0.2])
    table["y"] += 0.6 * (table.plan == "c")
    tiers = Knowledge([["z", "idle", "plan"], ["x"], ["m"]])
    return table, sepset.discover(table, knowledge=tiers, bootstrap=0, flexible=False, n_jobs=1)


def test_drivers_are_the_effects_ranked(searched):
    result = searched[1]
    found = result.drivers("y", n_jobs=1)
    assert list(found.cause) == ["z", "x", "m", "plan", "idle"]
    assert list(found.verdict) == ["driver"] * 4 + ["no effect shown"]
    rows, one = found.set_index("cause"), result.effect("x", "y")
    assert list(rows.loc["x", ["estimate", "low", "high"]]) == pytest.approx([one.estimate, *one.interval])
    assert rows.per_unit["z"] == pytest.approx(1.4, abs=0.1) and rows.end["plan"] == "c"
    assert rows.low["plan"] < result.effect("plan", "y").interval["c"][0]  # it is the best of two
    assert found.equals(result.drivers("y", n_jobs=2)) and type(found.head()) is pd.DataFrame
    assert "No effect shown: idle." in str(found) and "<svg" in found._repr_html_()


def test_naming_the_outcome_counts_as_knowledge():
    table = chain()[0][["m", "y"]]
    result = sepset.discover(table, bootstrap=0, flexible=False, n_jobs=1)
    assert result.effect("m", "y").status == "ambiguous"
    assert list(result.drivers("y").status) == ["identified"]
    told = sepset.discover(table, knowledge=Knowledge([["y"], ["m"]]), bootstrap=0, flexible=False, n_jobs=1)
    assert list(told.drivers("y").loc[0, ["status", "estimate"]]) == ["no path", 0]


def test_a_column_that_follows_the_outcome_is_set_apart_and_not_adjusted_for():
    a, b, u, v = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": a, "b": b, "y": a + b + u, "late": a + b + u + v})
    for knowledge in (None, Knowledge(outcomes=["y"])):
        result = sepset.discover(table, knowledge=knowledge, flexible=False, n_jobs=1)
        found = result.drivers("y", n_jobs=1).set_index("cause")
        assert (found.index[-1], found.verdict["late"]) == ("late", "cannot be told")
        assert list(found.per_unit[["a", "b"]]) == pytest.approx([1, 1], abs=0.07)


def test_drivers_need_one_level_of_a_known_outcome(searched):
    with pytest.raises(InputError, match="Name it with level="):
        searched[1].drivers("plan")
    with pytest.raises(InputError, match="Did you mean 'plan'"):
        searched[1].drivers("plans")


def test_the_command_ranks_a_raw_file(searched, tmp_path):
    searched[0].to_csv(tmp_path / "t.csv", index=False)
    flags = "--tier", "z", "--tier", "x", "--tier", "m", "--bootstrap", 0, "--no-flexible", "--n-jobs", 1
    found = json.loads(run_command("drivers", tmp_path / "t.csv", "y", *flags, "--json").stdout)
    assert [driver["cause"] for driver in found["drivers"]] == ["z", "x", "m", "plan", "idle"]


def test_a_cause_that_the_search_turns_round_is_still_ranked():
    """A rare event hangs on a balance, and the score would rather have the balance follow it."""
    rng = np.random.default_rng(0)
    student = rng.random(8000) < 0.3
    c = (rng.normal(size=8000) + 0.5 * student).clip(-1.6)
    table = pd.DataFrame({"a": student, "b": rng.normal(size=8000) - 3 * student, "c": c})
    table["y"] = rng.logistic(size=8000) < 2.7 * c - 0.6 * student - 6
    found = sepset.discover(table, knowledge=Knowledge(outcomes=["y"]), n_jobs=1).drivers("y", n_jobs=1)
    assert found.set_index("cause").verdict["c"] == "driver"


def test_bands_of_the_outcome_are_no_driver_and_are_not_adjusted_for():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1500))
    table = pd.DataFrame({"a": a, "b": b, "y": a + b + noise}).assign(low=lambda t: t.y < -0.5, big=a > 1)
    with pytest.warns(sepset.SepsetWarning, match="Derived categories"):
        result = sepset.discover(table, knowledge=Knowledge(outcomes=["y"]), n_jobs=1)
        found, of_a = result.drivers("y", n_jobs=1).set_index("cause"), result.effect("a", "y")
    assert list(found.verdict[["low", "big"]]) == ["cannot be told"] * 2
    assert list(found.per_unit[["a", "b"]]) == pytest.approx([1, 1], abs=0.08)
    assert "low" not in of_a.adjustment


def test_a_cause_that_does_the_same_at_both_quartiles_is_still_a_driver():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1500))
    table = pd.DataFrame({"a": a, "b": b, "y": a**2 + 0.3 * b + noise})
    found = sepset.discover(table, knowledge=Knowledge(outcomes=["y"]), n_jobs=1).drivers("y", n_jobs=1)
    first = found.iloc[0]
    assert (first.cause, first.verdict) == ("a", "driver")
    assert first.low < first.end**2 - first.start**2 < first.high


def test_rows_that_lack_both_ends_do_not_weaken_a_trial():
    rng = np.random.default_rng(0)
    x, far = rng.random(4000) < 0.75, rng.normal(size=4000)
    table = pd.DataFrame({"x": x * 1.0, "amount": x * rng.gamma(2, size=4000), "far": far})
    table["y"] = (rng.random(4000) < 0.35 + 0.45 * x) * 1.0
    table.loc[rng.logistic(size=4000) < far - 0.4, ["x", "amount", "y"]] = np.nan
    found = sepset.effect(table, "x", "y", adjust=[])
    seen = table.groupby("x").y.mean()
    assert found.estimate == pytest.approx(seen[1] - seen[0], abs=0.005)


def test_groups_may_answer_a_price_by_different_powers():
    rng = np.random.default_rng(0)
    market, loyal = rng.normal(size=20_000), rng.integers(2, size=20_000)
    price = np.exp(2 + 0.5 * market + 0.3 * rng.normal(size=20_000))
    sales = rng.poisson(np.exp(4 + 0.8 * market) * price ** (0.5 * loyal - 1))
    table = pd.DataFrame({"market": market, "loyal": loyal, "price": price, "sales": sales})
    found = sepset.effect(table, "price", "sales", adjust=["market"], by="loyal", values=(5, 10))
    for level, power in (("0", -1), ("1", -0.5)):
        assert found.by[level].estimate == pytest.approx(np.exp(4.32) * (10**power - 5**power), rel=0.05)
