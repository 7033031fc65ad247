"""Series as people have them: shared backgrounds, switches, wandering columns and wild rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from support import edges_of
from workloads import rough_series
from workloads.series import errors_of

import sepset
from sepset import InputError


def discover(data, **options):
    return sepset.discover(data, **{"time": "t", "n_jobs": 1, "bootstrap": 0} | options)


def drifts(count, rows, seed=0):
    """Unrelated series, each of which follows its own last value."""
    return lfilter([1], [1, -0.4], np.random.default_rng(seed).normal(size=(count, rows)))


def later(values, lag):
    return np.append(np.zeros(lag), values[:-lag])


def arrows(result):
    """Between different columns, with their lags."""
    graph = result.graph
    return {(*edge[:2], 0) for edge in graph.edges} | {arc for arc in graph.lagged if arc[0] != arc[1]}


def codes(result):
    return [notice.code for notice in result.warnings]


DAYS = pd.date_range("2021-01-01", periods=1200)
HOURS = pd.date_range("2023-02-01", periods=24 * 100, freq="h", tz="Europe/Berlin")
MONTHS = np.arange(300)
AT_WORK = (HOURS.hour >= 8) & (HOURS.hour < 18)
BACKGROUNDS = {
    "a year's cycle in twenty months": (DAYS[:600], 4 * np.sin(np.arange(600) / 58)),
    "growth": (MONTHS, 2 * np.exp(MONTHS / 100)),
    "a season that grows": (MONTHS, np.exp(MONTHS / 120) * np.sin(MONTHS * np.pi / 6)),
    "office hours across summer time": (HOURS, 4.0 * AT_WORK),
    "office hours on weekdays": (HOURS, 4.0 * (AT_WORK & (HOURS.day_of_week < 5))),
    "the same as text with offsets": (HOURS.astype(str), 4.0 * AT_WORK),
    "a shift": (DAYS, 4.0 * (DAYS >= "2022-06-01")),
    "three shutdowns": (DAYS, -5.0 * (np.arange(1200) // 60 % 7 == 3)),
    "holidays": (DAYS, -6.0 * (np.random.default_rng(5).random(1200) < 0.03)),
}


@pytest.mark.parametrize("name", BACKGROUNDS)
def test_a_shared_background_joins_nothing_and_hides_no_link(name):
    times, background = BACKGROUNDS[name]
    a, b, c, d = drifts(4, len(times))
    frame = pd.DataFrame({"t": times, "a": a + background, "b": b + background, "c": c})
    frame["d"] = d + lfilter([0, 0.6], [1, -0.4], c)
    result = discover(frame)
    assert arrows(result) == {("c", "d", 1)}
    assert not result.warnings


def test_the_reason_dates_the_breaks_and_a_clean_series_has_none():
    a, b = drifts(2, 1200)
    closed = (DAYS >= "2022-03-15") & (DAYS < "2022-07-01")
    result = discover(pd.DataFrame({"t": DAYS, "a": a - 5 * closed, "b": b - 4 * closed}))
    assert "breaks at 2022-03-15, 2022-07-01." in result.reason
    assert "break" not in discover(pd.DataFrame({"t": DAYS, "a": a, "b": a + b})).reason


def test_categories_are_freed_of_a_season_and_a_shift():
    a, b, c = drifts(3, 1200) + 2 * np.sin(np.arange(1200) / 58)
    shift = 1.5 * (np.arange(1200) > 700)
    frame = pd.DataFrame(
        {"t": DAYS, "a": a + shift > 0.5, "b": pd.cut(b + shift, 3, labels=list("xyz")), "c": c}
    )
    assert not arrows(discover(frame))
    assert edges_of(discover(frame, time=False, flexible=False).graph)


@pytest.mark.parametrize("step", ["h", "15min"])
def test_local_stamps_whose_autumn_hour_repeats_are_taken(step):
    stamps = pd.date_range("2023-10-20", periods=1200, freq=step, tz="Europe/Berlin").tz_localize(None)
    a, b = drifts(2, 1200)
    frame = pd.DataFrame({"t": stamps, "a": a, "b": b + lfilter([0, 0, 0.6], [1, -0.4], a)})
    result = discover(frame.sample(frac=1, random_state=0))
    assert arrows(result) == {("a", "b", 2)} and not result.warnings
    assert f"The {2 * stamps.duplicated().sum()} rows in the hour that comes twice" in result.reason
    with pytest.raises(InputError, match="is repeated"):
        discover(frame.assign(t=stamps + pd.Timedelta(hours=12)))


@pytest.mark.parametrize("lag", [0, 2])
def test_a_law_is_a_cause_at_its_own_lag_and_has_none(lag):
    y, z = drifts(2, 400)
    on = np.arange(400) > 230
    frame = pd.DataFrame({"t": range(400), "law": np.where(on, "after", "before"), "z": z})
    frame["y"] = y + lfilter([0] * lag + [4], [1, -0.4], on)
    result = discover(frame)
    assert arrows(result) == {("law", "y", lag)} and not result.graph.undirected
    assert "break" not in result.reason


def test_a_rare_event_is_no_switch_and_keeps_its_cause():
    x, z = drifts(2, 1500)
    frame = pd.DataFrame({"t": range(1500), "x": x, "alarm": later(x + 0.3 * z, 1) > 2.7})
    assert 0 < np.count_nonzero(np.diff(frame.alarm)) <= 1500 / 50
    assert ("x", "alarm", 1) in arrows(discover(frame))


def test_a_cause_that_comes_in_spikes_is_kept():
    rng = np.random.default_rng(0)
    offers = (rng.random(600) < 0.04) * rng.uniform(5, 10, 600)
    frame = pd.DataFrame(
        {"t": range(600), "offers": offers, "sales": rng.normal(size=600) + later(offers, 1)}
    )
    assert arrows(discover(frame)) == {("offers", "sales", 1)}


def test_a_walk_that_drives_a_walk_is_found_in_their_changes():
    x, y, z = np.random.default_rng(0).normal(size=(3, 500))
    frame = pd.DataFrame({"x": x, "y": y + 0.5 * later(x, 1), "z": z}).cumsum().assign(t=DAYS[:500])
    result = discover(frame)
    assert result.graph.lagged == (("x", "y", 1),) and not result.graph.edges
    assert "Changes are used for 'x', 'y', 'z'" in result.reason and not result.warnings
    assert result.strengths()["per_unit"][0] == pytest.approx(0.5, abs=0.1)


def test_a_column_that_is_tied_to_a_walk_stays_in_levels():
    x, y = np.random.default_rng(0).normal(size=(2, 800))
    frame = pd.DataFrame(
        {"t": range(800), "x": x.cumsum(), "y": lfilter([1], [1, -0.5], y + later(x.cumsum(), 1))}
    )
    result = discover(frame)
    assert arrows(result) == {("x", "y", 1)} and "Changes" not in result.reason


def test_a_rough_series_keeps_its_main_links_and_lists_the_rest():
    frame, _ = rough_series.make("bursty-10:1000", 0)
    result, whole = discover(frame, time="time"), discover(frame, time="time", min_effect=0)
    assert codes(result) == ["rough-series"] and not whole.warnings
    dropped = arrows(whole) - arrows(result)
    assert dropped and dropped <= {(*link.pair, link.lag) for link in result.weak_links}


def test_units_with_their_own_trends_are_not_joined_by_them():
    unit, wave = np.divmod(np.arange(1600), 40)
    growth = np.random.default_rng(1).normal(size=40)[unit] * wave / 8
    a, b = drifts(2, 1600)
    frame = pd.DataFrame({"t": wave, "u": unit, "a": a + growth, "b": b + growth})
    result = discover(frame, unit="u")
    assert not arrows(result) and "the level and slope of each 'u'" in result.reason
    assert "slope" not in discover(frame.assign(a=a, b=b), unit="u").reason


@pytest.mark.parametrize("name", ["shutdown-6:730", "mixed-10:1000", "absent-6:300x8", "dropout-6:300x8"])
def test_the_rough_workloads(name):
    frame, arcs = rough_series.make(name, 7)
    graph = discover(frame, time="time", unit="unit" if "unit" in frame else None).graph
    assert errors_of(graph, arcs) <= 3


def test_a_notice_about_a_pair_names_its_lag():
    a, b = drifts(2, 480)
    frame = pd.DataFrame({"t": pd.date_range("1980", periods=480, freq="MS"), "a": a, "b": b + later(a, 1)})
    result = discover(frame[frame.t.dt.month.isin([6, 7, 8])])
    (notice,) = (notice for notice in result.warnings if notice.code == "untestable-pairs")
    assert ("a", "b", 1) in arrows(result) and "'a -- a'" not in notice and "lag" in notice


def walks():
    steps = np.random.default_rng(0).normal(size=(500, 5))
    steps[:, 1] += 0.7 * steps[:, 0]
    steps[1:, 2] += 0.7 * steps[:-1, 1]
    return pd.DataFrame(steps.cumsum(axis=0), columns=list("abcde")).assign(day=DAYS[:500])


@pytest.mark.parametrize("indexed", [False, True])
def test_a_dated_table_is_searched_as_a_series_with_no_option(indexed):
    frame = walks().set_index("day").rename_axis(None) if indexed else walks()
    result = discover(frame, time=None)
    assert edges_of(result.graph) == {frozenset("ab")} and not result.graph.lagged
    assert codes(result) == ["read-as-series"] and not any(link.lag for link in result.weak_links)
    named = discover(frame, time=result.warnings[0].columns[0])
    assert ("b", "c", 1) in named.graph.lagged


def test_a_dated_table_is_left_alone_on_request_or_if_it_is_no_series():
    frame = walks()
    assert len(discover(frame, time=False, flexible=False).graph.edges) > 3
    irregular = frame.assign(day=DAYS[0] + pd.to_timedelta(np.arange(500) ** 2, "h"))
    assert "neighbouring-rows-alike" in codes(discover(irregular, time=None, flexible=False))
    independent = frame.assign(**frame[list("abcde")].diff().drop(columns="c")).drop(columns="c")
    assert "Time:" not in discover(independent, time=None, flexible=False).reason


def test_categories_with_no_background_draw_no_warning_from_a_test_of_counts():
    rng = np.random.default_rng(0)
    a, b, flips = rng.random((3, 1000)) < [[0.5], [0.5], [0.1]]
    frame = pd.DataFrame({"t": range(1000), "a": a, "b": b, "c": np.roll((a & b) ^ flips, 1)})
    result = discover(frame, test="g2")
    assert arrows(result) == {("a", "c", 1), ("b", "c", 1)} and not result.warnings
