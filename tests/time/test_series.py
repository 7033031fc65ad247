"""Searches of clean series and panels, through `discover`."""

import numpy as np
import pandas as pd
import pytest
from support import edges_of, run_command, shared
from workloads import series as workloads

import sepset
from sepset import InputError, Knowledge, simulate


def discover(data, **options):
    return sepset.discover(data, **{"n_jobs": 1, "bootstrap": 0} | options)


def series(steps=600, units=1, lag=2, link=lambda x: 0.5 * x):
    """a acts on b after `lag` steps, and b on c at once. Each follows its own last value."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(steps + 50, units, 4))
    x += (units > 1) * 0.5 * (rng.normal(size=(units, 4)) + rng.normal(size=(units, 1)))
    for t in range(lag, len(x)):
        x[t] += 0.5 * x[t - 1]
        x[t, :, 1] += link(x[t - lag, :, 0])
        x[t, :, 2] += 0.6 * x[t, :, 1]
    time, unit = np.divmod(np.arange(steps * units), units)
    frame = pd.DataFrame(x[50:].reshape(-1, 4), columns=list("abcd")).assign(t=time)
    return frame.assign(u=unit) if units > 1 else frame


def truth(lag=2):
    return sepset.Graph(list("abcd"), [("b", "c")], lagged=[("a", "b", lag), *((v, v, 1) for v in "abcd")])


def test_a_series_is_found_explained_and_saved(tmp_path):
    result = discover(series(), time="t", bootstrap="auto")
    assert result.graph == result.firm == truth()
    assert not result.warnings
    assert result.explain("a", "b", lag=2).edge == "->"
    assert set(result.explain("a", "c", lag=2).separating_set) == {"b", "c[t-1]"}
    result.save(tmp_path / "r.json")
    assert str(sepset.load(tmp_path / "r.json").explain("a", "b", lag=2)) == str(
        result.explain("a", "b", lag=2)
    )


def test_trends_cycles_gaps_and_order_change_nothing():
    frame = series()
    frame[list("abcd")] += (2 * np.sin(frame.t * np.pi / 6) + frame.t / 100).to_numpy()[:, None]
    frame = frame.assign(t=pd.date_range("1960-01-01", periods=600, freq="MS")).sample(
        frac=0.9, random_state=0
    )
    result = discover(frame, time="t")
    assert result.graph == truth()
    assert "1 month" in result.reason and "cycles of 12" in result.reason
    assert discover(frame, time="t", season=0).graph != truth()
    other = discover(frame.sort_values("a").iloc[:, ::-1], time="t", n_jobs=2)
    assert other.explain("a", "d").p_value == pytest.approx(result.explain("a", "d").p_value)


def test_the_largest_lag_grows_while_it_has_arrows():
    result = discover(series(lag=6), time="t")
    assert result.graph == truth(6) and "lags up to 12" in result.reason
    assert "arrows at lag 6" in discover(series(120, lag=6, link=lambda x: x), time="t").warnings[0]
    with pytest.raises(InputError, match="Too few steps for lags=30"):
        discover(series(40), time="t", lags=30)


def test_a_curve_is_found_in_what_lines_leave():
    frame = series(1000, link=np.abs)
    assert ("a", "b", 2) not in discover(frame, time="t", test="fisher-z").graph.lagged
    assert discover(frame, time="t").graph == truth()


@pytest.mark.parametrize("shape", [(600, 1), (6, 500)], ids=["series", "short panel"])
def test_strengths_quote_values_that_the_cause_takes(shape):
    frame = series(*shape, lag=1).assign(a=lambda f: f.a + 1000)
    result = discover(frame, time="t", unit="u" if "u" in frame else None)
    (arrow,) = result.strengths().query("cause == 'a' and effect == 'b'").itertuples()
    assert frame.a.quantile(0.2) < arrow.low < 1000 < arrow.high < frame.a.quantile(0.8)


def test_a_category_in_a_series_is_freed_of_its_cycle():
    frame = series(1000, link=np.sign)
    cycle = 2 * np.sin(frame.t * 2 * np.pi / 7)
    frame = frame.assign(
        d=frame.d + cycle > 0, c=frame.c + cycle, e=np.roll(cycle, 1) + frame.d[::-1].to_numpy() > 0
    )
    result = discover(frame, time="t")
    assert {arc for arc in result.graph.lagged if arc[0] != arc[1]} == {("a", "b", 2)}
    assert edges_of(result.graph) == {frozenset("bc")}


def test_knowledge_holds_at_every_lag_but_tiers_do_not():
    frame = series()
    assert discover(frame, time="t", knowledge=Knowledge(tiers=[["b"], "*"])).graph == truth()
    for knowledge in (Knowledge(forbidden=[("a", "b")]), Knowledge(exogenous=["b"])):
        lagged = discover(frame, time="t", knowledge=knowledge).graph.lagged
        assert ("b", "b", 1) in lagged and not [arc for arc in lagged if arc[:2] == ("a", "b")]


def test_a_short_panel_is_free_of_nickells_bias():
    result = discover(series(5, units=3000, lag=1), time="t", unit="u", bootstrap=5)
    assert result.graph == truth(1) and not result.warnings
    sizes = result.strengths().query("cause == effect")["per_unit"]
    assert sizes.to_numpy() == pytest.approx(0.5, abs=0.05)  # subtracting means gives about 0.1


def test_a_short_panel_may_have_a_category():
    frame = series(5, units=2000, lag=1)
    result = discover(frame.assign(d=frame.d > 0), time="t", unit="u")
    assert result.graph.lagged == truth(1).lagged and not result.warnings


def test_other_panels_say_what_they_could_not_do():
    assert discover(series(200, units=3), time="t", unit="u").graph == truth()
    assert "lags up to 1," in discover(series(6, units=20, lag=1), time="t", unit="u").reason
    assert "pooled" in discover(series(2, units=200, lag=1), time="t", unit="u").warnings[0]
    assert "mean was subtracted" in discover(series(10, units=8, lag=1), time="t", unit="u").warnings[0]


def test_a_simulated_series_is_recovered():
    dag = simulate.random_dag(8, lags=2, seed=0)
    assert set(discover(simulate.sample(dag, 3000, seed=0), time="time").graph.lagged) == set(dag.lagged)


@pytest.mark.parametrize(
    "options",
    [
        {"time": "t", "environment": "u"},
        {"time": "t", "hidden": True},
        {"time": "t", "alpha": 0.01},
        {"lags": 2},
        {"lags": 2, "method": "refine"},
        {"interventions": {0: ["a"]}},
    ],
)
def test_options_that_would_go_unheeded_are_refused(options):
    with pytest.raises(InputError):
        discover(series(20, units=5), **options)


@pytest.mark.parametrize("name", ["sticky-10:1000", "gappy-10:1000x8"])
def test_the_clean_workloads(name):
    frame, arcs = workloads.make(name, 3)
    graph = discover(frame, time="time", unit="unit" if "unit" in frame else None).graph
    assert workloads.errors_of(graph, arcs) <= 3


def test_a_workbook_with_a_date_and_an_hour_runs_from_one_command():
    path = shared("data", "messy", "AirQualityUCI.xlsx")
    options = "--time Date --time Time --lags 1 --missing=-200 --columns T,RH --bootstrap 0"
    done = run_command("discover", path, *options.split())
    assert "T[t-1] -> T" in done.stdout and "1 hour" in done.stdout
