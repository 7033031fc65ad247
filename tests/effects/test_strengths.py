"""Strengths, against statsmodels and against the equations that made each table."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import sepset
from sepset.data.check.prepare import prepare
from sepset.data.timeline import Step
from sepset.effects import terms
from sepset.effects.strengths import Strength, edge_strengths
from sepset.view.sizes import size_sentence, size_short


def strengths(data, *edges, roles=None, targeted=None, **options):
    """By the cause's name. An edge is written "a -> b"."""
    table = replace(prepare(data, **options)[0], targeted=targeted).with_roles(**roles or {})
    indexed = [(table.index[a], table.index[b], kind) for a, kind, b in map(str.split, edges)]
    return {found.cause: found for found in edge_strengths(table, indexed)}


def numbers(found):
    return [found.size, found.standardised, found.partial_correlation]


def mixed(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    a, e = rng.normal(size=(2, rows))
    on, kind = rng.random(rows) < 0.5, rng.choice(["p", "q", "r"], rows, p=[0.2, 0.5, 0.3])
    b = 50 + 10 * (a + on + rng.normal(size=rows))
    y = 2 * a - 0.1 * b + 1.5 * on + 3 * (kind == "p") - (kind == "r") + e
    return pd.DataFrame({"a": a, "b": b, "on": np.where(on, "yes", "no"), "kind": kind, "y": y})


INTO_Y = ["a -> y", "b -> y", "on -> y", "kind -> y"]


def test_a_fit_with_gaps_equals_statsmodels():
    frame = mixed()
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.04)
    found, complete = strengths(frame, *INTO_Y), frame.dropna()
    fit = smf.ols("y ~ a + b + on + C(kind, Treatment('q'))", complete).fit()
    for name, term in {"a": "a", "b": "b", "on": "on[T.yes]"}.items():
        t = fit.tvalues[term]
        assert found[name].partial_correlation == pytest.approx(t / np.sqrt(t * t + fit.df_resid))
    b = found["b"]
    assert (b.sign, b.low, b.high) == ("-", *map(pytest.approx, frame.b.quantile([0.25, 0.75])))
    assert b.per_unit == pytest.approx(fit.params["b"])
    assert b.size == pytest.approx(fit.params["b"] * (b.high - b.low))
    assert b.standardised == pytest.approx(fit.params["b"] * complete.b.std() / complete.y.std())
    assert (found["on"].size, found["on"].high) == (pytest.approx(fit.params["on[T.yes]"]), "yes")
    p, r = fit.params.filter(like="kind")
    assert found["kind"].contrasts == pytest.approx({"q": 0, "p": p, "r": r})
    assert (found["kind"].sign, found["kind"].size) == ("", pytest.approx(p - r))


def test_only_a_curve_that_turns_loses_its_sign_and_a_line_beside_it_stays_a_line():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 5)), columns=[*"usely"])
    frame["y"] += frame.u**2 + 2 * np.tanh(2 * frame.s) - np.exp(frame.e / 1.5) + 0.2 * frame.l
    found = strengths(frame, *(f"{name} -> y" for name in "usel"))
    assert [found[name].sign for name in "usel"] == ["curved", "+", "-", "+"]
    assert [name for name in "usel" if found[name].per_unit] == ["l"]
    assert abs(found["u"].size) < 0.2 < found["u"].standardised


def test_a_child_is_measured_by_its_mean_or_by_a_share():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=3000)
    frame = pd.DataFrame({"x": x, "count": rng.binomial(4, 0.3 + 0.3 * x)})
    frame["word"], frame["many"] = np.array([*"aabcc"])[frame["count"]], frame["count"] > 1
    change = pd.get_dummies(frame, columns=["word"]).groupby("x").mean().diff().iloc[1]
    count, many, word = (strengths(frame, f"x -> {name}")["x"] for name in ("count", "many", "word"))
    assert (count.size, count.level, count.sign) == (pytest.approx(change["count"]), None, "+")
    assert (many.size, many.sign) == (pytest.approx(change["many"]), "+")
    assert (word.size, word.level, word.sign) == (pytest.approx(change["word_a"]), "a", "")


def test_absorbing_levels_equals_indicators(monkeypatch):
    rng = np.random.default_rng(0)
    frame = mixed(1500).assign(site=rng.integers(60, size=1500), day=rng.integers(50, size=1500))
    frame["y"] += np.sin(frame.site) + np.cos(frame.day)
    edges, types = [*INTO_Y, "site -> y", "day -> y"], {"site": "category", "day": "category"}
    absorbed = strengths(frame, *edges, types=types)
    monkeypatch.setattr("sepset.effects.family.MOST_INDICATORS", 100)
    for name, plain in strengths(frame, *edges, types=types).items():
        assert numbers(absorbed[name]) == pytest.approx(numbers(plain), rel=1e-5)
    assert len(absorbed["site"].contrasts) <= 8


def test_counting_combinations_equals_reading_rows(monkeypatch):
    frame = mixed(3000).assign(y=lambda f: np.where(f.y > -4, "up", "down"))
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.04)
    counted = strengths(frame, "on -> y", "kind -> y")
    monkeypatch.setattr("sepset.effects.family.counted_rows", terms.complete_rows)
    for name, plain in strengths(frame, "on -> y", "kind -> y").items():
        assert numbers(counted[name]) == pytest.approx(numbers(plain))


def test_counts_equal_repeated_rows_in_any_order():
    frame = mixed().assign(n=np.random.default_rng(0).integers(1, 4, 600), y=lambda f: f.y + f.a**2)
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n").sample(frac=1, random_state=0)
    counted = strengths(frame, *INTO_Y, counts="n")
    for name, plain in strengths(repeated, *INTO_Y).items():
        assert numbers(counted[name]) == pytest.approx(numbers(plain))


@pytest.mark.parametrize("role", ["environment", "unit"])
def test_rows_are_compared_within_their_groups(role):
    frame, group = mixed(), np.arange(600) % 6
    frame = frame.assign(a=frame.a + group, y=frame.y - 5 * group)
    fit = smf.ols("y ~ a + C(group)", frame.assign(group=group)).fit()
    assert strengths(frame, "a -> y", roles={role: group})["a"].per_unit == pytest.approx(fit.params["a"])


def test_an_experiment_that_sets_the_child_is_left_out():
    frame, group = mixed()[["a", "y"]], np.arange(600) % 2
    frame["y"] = np.where(group, np.random.default_rng(5).normal(size=600), frame.y)
    targeted = np.array([[False, False], np.array(prepare(frame)[0].names) == "y"])
    found = strengths(frame, "a -> y", roles={"environment": group}, targeted=targeted)
    assert found["a"].per_unit == pytest.approx(np.polyfit(frame.a[::2], frame.y[::2], 1)[0])


def test_a_correlation_matrix_gives_the_standardised_values_alone():
    frame = mixed()[["a", "b", "y"]]
    of_rows = strengths(frame, "a -> y", "b -> y")["b"]
    of_matrix = strengths(sepset.CorrelationMatrix(frame.corr(), 600), "a -> y", "b -> y")["b"]
    assert numbers(of_matrix) == [None, *map(pytest.approx, numbers(of_rows)[1:])]


def test_an_edge_that_is_not_an_arrow_has_no_units():
    frame = mixed()
    for kind in ("--", "o-o", "o->", "<->"):
        found = strengths(frame, f"a {kind} b")["a"]
        assert numbers(found) == [None, None, pytest.approx(frame.a.corr(frame.b))]
    ring = strengths(frame, "a -- b", "b -- on", "on -- y", "y -- a")
    assert all(0 < abs(found.partial_correlation) < 1 for found in ring.values())
    assert not strengths(frame, "on -> y", "on -> b", "b -- y")["on"].settled


def test_parents_that_the_rows_cannot_tell_apart_get_no_size():
    frame = mixed().assign(total=lambda f: f.a + f.b, late=lambda f: f.a.where(f.index > 300) ** 3)
    frame["early"] = frame.b.where(frame.index < 300) ** 2
    keep = {"keep_copies": True, "protect": ["total", "a", "b"]}
    found = strengths(frame, "a -> y", "b -> y", "total -> y", "on -> y", **keep)
    assert [name for name in found if found[name].size is not None] == ["on"]
    frame["part"] = np.where(frame.kind == "p", "p", frame.on)
    part = strengths(frame, "kind -> y", "part -> y", **keep)["part"]
    assert part.size is None and part.partial_correlation > 0.1
    assert strengths(frame, "early -> late", **keep)["early"].partial_correlation is None


def test_a_result_prints_and_saves_them(tmp_path):
    result = sepset.discover(mixed(), knowledge=sepset.Knowledge(outcomes=["y"]), bootstrap=0, n_jobs=1)
    result.save(tmp_path / "r.json")
    pd.testing.assert_frame_equal(sepset.load(tmp_path / "r.json").strengths(), result.strengths())
    for found in result._strengths:
        assert Strength(**json.loads(json.dumps(found._asdict()))) == found
        assert size_short(found) in str(result)


def test_survey_weights_give_the_weighted_fit():
    frame, weights = mixed()[["a", "y"]], np.random.default_rng(1).uniform(1, 30, 600)
    frame["y"] += frame.a * weights / 10
    fit = smf.wls("y ~ a", frame, weights=weights).fit()
    found = strengths(frame, "a -> y", roles={"weights": weights})["a"]
    assert found.per_unit == pytest.approx(fit.params["a"])


@pytest.mark.parametrize("stray", [1, 3, 9])
def test_a_level_with_a_handful_of_rows_sets_no_size(stray):
    frame = mixed()
    frame.loc[: stray - 1, ["kind", "on", "y"]] = "odd", "yes", -60
    found = strengths(frame, "kind -> y")["kind"]
    means = frame.groupby("kind").y.mean()
    assert (found.low, found.high, found.size) == ("r", "p", pytest.approx(means["p"] - means["r"]))
    assert "odd" not in found.contrasts
    frame["rare"] = frame.kind == "odd"
    rare = strengths(frame[["rare", "y"]], "rare -> y", protect=["rare"])["rare"]
    assert rare.size is None and rare.sign == "-"


@pytest.mark.parametrize("codes", [[2, 1, 3], [3, 1, 4, 2], [50, 10, 40, 20, 30], [4, 0, 6, 1, 5, 2, 3]])
def test_codes_in_no_order_are_not_amounts(codes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    step = pd.qcut(x + rng.normal(size=2000), len(codes), labels=False)
    frame = pd.DataFrame({"x": x, "code": np.array(codes)[step]})
    found = strengths(frame, "x -> code")["x"]
    assert found.sign == "" and found.level in (str(codes[0]), str(codes[-1]))
    assert f"the share with code = {found.level}" in size_short(found)
    assert strengths(frame, "code -> x")["code"].sign == ""


def test_a_size_on_logarithms_is_a_percentage():
    rng = np.random.default_rng(0)
    years, price = rng.uniform(0, 20, 3000), rng.lognormal(3, 0.5, 3000)
    sales = 1.05**years * price**-2 * rng.lognormal(0, 0.01, 3000)
    frame = pd.DataFrame({"years": years, "price": price, "sales": sales})
    found = strengths(frame, "years -> sales", "price -> sales", types={"price": "log", "sales": "log"})
    assert size_short(found["years"]) == "+5.0% per unit"
    labels = {name: name for name in frame}
    assert size_sentence(found["price"], Step(), labels) == "For each 10% more of price, sales is 17% lower."
