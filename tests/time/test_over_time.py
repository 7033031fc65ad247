"""Effects over time: responses in series and panels, and policies that units adopt."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from workloads import rough_series

import sepset
from sepset import Graph, InputError

OWN = [("x", "x", 1), ("y", "y", 1)]
DELAYED = Graph(["x", "y"], lagged=[("x", "y", 1), *OWN])


def codes(effect):
    return [notice.code for notice in effect.warnings]


def delayed(rows=3000, units=1, carry=0.5, seed=0):
    """y = carry y[t-1] + 0.6 x[t-1], and x = 0.4 x[t-1]; each with noise, and in a panel with levels."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(2, units, rows + 30))
    if units > 1:
        noise += rng.normal(size=(units, 1))
    x = lfilter([1], [1, -0.4], noise[0])
    y = lfilter([1], [1, -carry], noise[1] + 0.6 * np.roll(x, 1))
    unit, time = np.divmod(np.arange(units * rows), rows)
    frame = pd.DataFrame({"t": time, "x": x[:, 30:].ravel(), "y": y[:, 30:].ravel()})
    return frame.assign(u=unit) if units > 1 else frame


def response(cause_path, carry=0.5):
    return lfilter([0, 0.6], [1, -carry], cause_path)


def test_a_lasting_change_and_a_push_follow_the_true_paths():
    frame = delayed().assign(t=pd.date_range("2015", periods=3000))
    result = sepset.discover(frame, time="t", bootstrap=0, n_jobs=1)
    lasting, push = result.effect("x", "y", horizon=8), result.effect("x", "y", horizon=8, push=True)
    assert lasting.over_time.horizon.tolist() == list(range(9))
    np.testing.assert_allclose(lasting.over_time.estimate, response(np.ones(9)), atol=0.08)
    np.testing.assert_allclose(push.over_time.estimate, response(0.4 ** np.arange(9)), atol=0.06)
    assert lasting.long_run.estimate == pytest.approx(1.2, abs=0.08)
    assert lasting.estimate == lasting.over_time.estimate.iloc[-1] and lasting.status == "identified"
    assert "8 days later" in str(lasting) and "dies out" in str(push) and not lasting.warnings
    scaled = result.effect("x", "y", horizon=8, values=(5, 3))
    np.testing.assert_allclose(scaled.over_time.estimate, -2 * lasting.over_time.estimate)
    assert result.effect("y", "x", horizon=3).status == "no path"


def test_a_short_panels_response_is_free_of_nickells_bias():
    found = sepset.effect(delayed(6, units=3000), "x", "y", graph=DELAYED, time="t", unit="u", horizon=6)
    np.testing.assert_allclose(found.over_time.estimate, response(np.ones(7)), atol=0.08)


def test_a_lasting_change_passes_from_walk_to_walk():
    frame = delayed()
    frame[["x", "y"]] = frame[["x", "y"]].cumsum()
    found = sepset.effect(frame, "x", "y", time="t", horizon=8)
    np.testing.assert_allclose(found.over_time.estimate, response(np.ones(9)), atol=0.1)
    assert found.long_run.estimate == pytest.approx(1.2, abs=0.1)


def test_a_stock_that_a_flow_fills_has_no_long_run():
    found = sepset.effect(delayed(800, carry=1), "x", "y", graph=DELAYED, time="t", horizon=5)
    np.testing.assert_allclose(found.over_time.estimate, 0.6 * np.arange(6), rtol=0.15, atol=0.1)
    assert found.long_run is None and codes(found) == ["no-long-run"] and "no long run" in str(found)


def test_intervals_cover_the_truth_beside_a_trend():
    covered = []
    for seed in range(20):
        frame = delayed(200, seed=seed)
        frame[["x", "y"]] += 3 * np.sin(frame[["t"]].to_numpy() / 50)
        path = sepset.effect(frame, "x", "y", graph=DELAYED, time="t", horizon=6).over_time
        truth = response(np.ones(7))
        covered.append((path.low <= truth) & (truth <= path.high))
    assert 0.85 <= np.mean(covered) < 1


def test_an_undecided_edge_widens_the_interval_to_both_orders():
    x, y = np.random.default_rng(0).normal(size=(2, 1000))
    frame = pd.DataFrame({"t": range(1000), "x": x, "y": 0.8 * x + y})
    found = sepset.effect(frame, "x", "y", time="t", horizon=2)
    assert found.status == "ambiguous" and codes(found) == ["order-within-step"]
    first = found.over_time.iloc[0]
    assert first.low <= 0 and first.high > 0.8 and first.estimate == pytest.approx(0.8, abs=0.1)


def test_categories_may_be_the_cause_and_the_outcome():
    rng = np.random.default_rng(0)
    offer = rng.choice(["none", "small", "large"], 4000)
    chance = pd.Series(offer).map({"none": 0.2, "small": 0.3, "large": 0.7}).shift(fill_value=0.2)
    frame = pd.DataFrame(
        {"t": range(4000), "x": offer, "y": np.where(rng.random(4000) < chance, "yes", "no")}
    )
    found = sepset.effect(
        frame, "x", "y", graph=DELAYED, time="t", horizon=2, values=("small", "large"), level="yes"
    )
    np.testing.assert_allclose(found.over_time.estimate, [0, 0.4, 0.4], atol=0.06)
    with pytest.raises(InputError, match="compares two levels of 'x'"):
        sepset.effect(frame, "x", "y", graph=DELAYED, time="t")


def test_a_law_in_one_series_is_told_from_the_trend():
    time = np.arange(400)
    noise = np.random.default_rng(0).normal(size=400)
    y = lfilter([1], [1, -0.5], noise - 3 * (time >= 250)) + time / 30
    found = sepset.effect(pd.DataFrame({"t": time, "law": time >= 250, "y": y}), "law", "y", time="t")
    assert found.long_run.interval[0] < -6 < found.long_run.interval[1] < -3
    with pytest.raises(InputError, match="'law' hardly changes"):
        sepset.effect(pd.DataFrame({"t": time, "law": time > 0, "y": y}), "law", "y", time="t")


def policy_effect(frame, **options):
    return sepset.effect(frame, "policy", "y", time="time", unit="unit", **options)


def test_a_policy_agrees_with_imputation_by_dummies():
    frame, _ = rough_series.rollout(0, absent=0.2)
    off = (frame.policy == 0).to_numpy()
    dummies = pd.get_dummies(frame[["unit", "time"]].astype(str)).to_numpy(float)
    gaps = frame.y - dummies @ np.linalg.lstsq(dummies[off], frame.y[off])[0]
    since = frame.time - frame.time.where(~off).groupby(frame.unit).transform("min")
    used = ~off & frame.unit.isin(frame.unit[off])
    found = policy_effect(frame.sample(frac=1, random_state=0), horizon=4)
    assert found.estimate == pytest.approx(gaps[used].mean(), abs=1e-6)
    np.testing.assert_allclose(found.over_time.estimate, gaps[used].groupby(since).mean().iloc[:5], atol=1e-6)
    assert policy_effect(frame, values=(1, 0)).estimate == pytest.approx(-found.estimate)
    worded = policy_effect(frame.assign(policy=np.where(off, "waiting", "adopted")))
    assert worded.estimate == pytest.approx(found.estimate) and "adopted rather than waiting" in str(worded)


@pytest.mark.parametrize("treated", [0.6, 0.1], ids=["jackknife", "placebos"])
def test_a_policys_interval_covers_the_effect_on_the_adopters(treated):
    errors, covered = [], []
    for seed in range(15):
        frame, truth = rough_series.rollout(seed, units=20, treated=treated)
        found = policy_effect(frame, horizon=0)
        errors.append(found.estimate - truth["all"])
        covered.append(found.interval[0] <= truth["all"] <= found.interval[1])
    assert sum(covered) >= 13 and abs(np.mean(errors)) < 3 * np.std(errors) / np.sqrt(15)
    assert ("few-adopters" in codes(found)) == (treated < 0.5)


def test_an_earlier_trend_draws_a_warning():
    assert codes(policy_effect(rough_series.rollout(1, units=200, drift=0.3)[0])) == ["earlier-trend"]
    assert not policy_effect(rough_series.rollout(1, units=200)[0]).warnings


def test_rows_with_nothing_to_compare_and_rows_after_a_repeal_are_not_used():
    frame, _ = rough_series.rollout(2, treated=1.0)
    last = frame.time[frame.policy == 0].max()
    spoiled = frame.assign(y=frame.y + 1000 * (frame.time > last))
    found = policy_effect(spoiled, horizon=11)
    assert found.estimate == pytest.approx(policy_effect(frame).estimate)
    assert "horizon-not-reached" in codes(found) and found.course.uncompared == (frame.time > last).sum()

    frame, _ = rough_series.rollout(2)
    repealed = (frame.unit == 0) & (frame.time == 11)
    spoiled = frame.assign(policy=frame.policy * ~repealed, y=frame.y + 1000 * repealed)
    assert policy_effect(spoiled).estimate == pytest.approx(policy_effect(frame[~repealed]).estimate)


def test_questions_with_no_answer_get_a_clear_message():
    frame, _ = rough_series.rollout(0)
    at_once = frame.assign(policy=frame.time >= 6)
    for units in (50, 3):
        with pytest.raises(InputError, match=r"adopts .* at once"):
            policy_effect(at_once[at_once.unit < units])
    with pytest.raises(InputError, match="horizon needs time"):
        sepset.effect(frame, "policy", "y", horizon=3)
    for options, message in [
        ({"push": True}, "no single push"),
        ({"horizon": -1}, "horizon"),
        ({"horizon": 10**9}, "at most 2,000"),
        ({"level": "high"}, "'y' is a number"),
        ({"values": (0, 2)}, "'policy'"),
    ]:
        with pytest.raises(InputError, match=message):
            policy_effect(frame, **options)


def policy_panel(seed, adopters, units=40, noise=1.0):
    """The effect is 1, from the seventh of twelve waves. `noise` is the adopters' own."""
    rng = np.random.default_rng(seed)
    unit, time = np.divmod(np.arange(units * 12), 12)
    policy = (unit < adopters) & (time >= 6)
    y = lfilter([1], [1, -0.5], rng.normal(size=(units, 12))).ravel() * np.where(unit < adopters, noise, 1)
    return pd.DataFrame({"unit": unit, "time": time, "policy": policy, "y": y + policy})


@pytest.mark.parametrize(("adopters", "noise"), [(38, 1), (3, 3)])
def test_a_policys_interval_covers_with_few_controls_or_few_noisy_adopters(adopters, noise):
    intervals = [
        policy_effect(policy_panel(seed, adopters, noise=noise), horizon=0).interval for seed in range(40)
    ]
    assert np.mean([low <= 1 <= high for low, high in intervals]) >= 0.85


def test_counts_that_grow_by_the_same_percentage_are_compared_so():
    frame, rng = policy_panel(0, 20), np.random.default_rng(0)
    sizes = rng.normal(size=40) + (np.arange(40) < 20)
    without = np.exp(4 + sizes[frame.unit] + 0.1 * frame.time)
    found = policy_effect(frame.assign(y=rng.poisson(without * (1 - 0.2 * frame.policy))))
    assert found.estimate == pytest.approx(-0.2 * without[frame.policy].mean(), rel=0.2)
    assert "same percentage" in str(found) and not found.warnings
    assert "in parallel" in str(policy_effect(frame.assign(y=frame.y + 20 + sizes[frame.unit] + frame.time)))


def test_a_policy_takes_weights_and_columns_to_adjust_for():
    frame, rng = policy_panel(0, 20), np.random.default_rng(1)
    frame["x"] = rng.normal(size=len(frame)) + 0.3 * frame.time * (frame.unit < 20)
    frame["y"] += frame.x
    frame["w"] = rng.uniform(1, 9, len(frame))
    design = np.column_stack([np.eye(40)[frame.unit], np.eye(12)[frame.time], frame.x])
    root = np.sqrt(frame.w * ~frame.policy).to_numpy()
    gaps = frame.y - design @ np.linalg.lstsq(design * root[:, None], frame.y * root)[0]
    found = policy_effect(frame, adjust="x", weights="w")
    assert found.estimate == pytest.approx(np.average(gaps, weights=frame.w * frame.policy), abs=1e-5)
    assert "weighted by w" in str(found) and "adjusted for x" in str(found)
    for option in ("adjust", "weights"):
        with pytest.raises(InputError, match=f"cannot take {option}, unless"):
            sepset.effect(frame, "x", "y", time="time", unit="unit", **{option: "w"})


def test_an_unchecked_arrow_does_not_put_the_outcome_first():
    rng = np.random.default_rng(0)
    x = lfilter([1], [1, -0.6], rng.normal(size=400))
    frame = pd.DataFrame({"t": range(400), "x": x, "y": x + rng.normal(size=400)})
    result = sepset.discover(frame, time="t", n_jobs=1, bootstrap=0)
    assert result.graph.directed == (("x", "y"),)
    assert result.effect("x", "y", horizon=0).status == "identified"
    assert result.effect("y", "x", horizon=0).status == "ambiguous"
    known = sepset.discover(frame, time="t", n_jobs=1, knowledge=sepset.Knowledge(tiers=[["x"], ["y"]]))
    assert known.effect("y", "x", horizon=0).status == "no path"
