"""Cycles and weeks that the clock does not suggest, and units that differ in more than their level."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from workloads import rough_series, series

import sepset

LINK = {("a", "b", 1)}
DAYS = pd.date_range("2021-01-01", periods=900)
STEPS = np.arange(500)
SUNDAY_TO_THURSDAY = DAYS[~DAYS.day_of_week.isin([4, 5])]


def linked(*shape):
    """Four columns, then any units, then steps. The first drives the second."""
    values = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(4, *shape[:-1], shape[-1] + 20)))
    values[1] += lfilter([0, 0.5], [1, -0.5], values[0])
    return values[..., 20:]


def discover(values, times, **options):
    frame = pd.DataFrame(dict(zip("abcd", values.reshape(4, -1))))
    frame["t"] = np.resize(times, len(frame))
    if values.ndim > 2:
        frame["u"], options["unit"] = np.arange(len(frame)) // len(times), "u"
    return sepset.discover(frame, time="t", n_jobs=1, bootstrap=0, **options)


def arrows(result):
    graph = result.graph
    return {(*edge[:2], 0) for edge in graph.edges} | {arc for arc in graph.lagged if arc[0] != arc[1]}


CYCLES = {
    "52 steps": (STEPS, 3 * np.sin(2 * np.pi * STEPS / 52)),
    "5 steps": (STEPS, 4.0 * (STEPS % 5 == 0)),
    "12.4": (STEPS, 3 * np.sin(2 * np.pi * STEPS / 12.42)),
    "1 month": (DAYS, 4.0 * (DAYS.day <= 3)),
    "5 weekdays": (SUNDAY_TO_THURSDAY, 4.0 * (SUNDAY_TO_THURSDAY.day_of_week == 6)),
}


@pytest.mark.parametrize("period", CYCLES)
def test_a_shared_cycle_of_any_period_joins_nothing(period):
    times, cycle = CYCLES[period]
    result = discover(linked(len(times)) + cycle, times)
    assert arrows(result) == LINK and not result.warnings
    assert period in result.reason


def test_no_period_is_sought_if_the_user_gives_the_seasons():
    assert "cycles" not in discover(linked(500) + CYCLES["52 steps"][1], STEPS, season=0).reason


def test_a_rota_is_a_cause_and_no_hidden_cycle():
    values = linked(500)
    values[0] = STEPS // 9 % 2
    values[1:3] += 3 * values[0]
    assert {arrow[:2] for arrow in arrows(discover(values, STEPS))} >= {("a", "b"), ("a", "c")}


def test_units_of_a_short_panel_may_grow_at_their_own_rates():
    rates = np.random.default_rng(1).normal(size=(200, 1))
    values = linked(200, 12) + 0.4 * rates * np.arange(12)
    result = discover(values, np.arange(12))
    assert arrows(result) == LINK and not result.warnings
    assert "slope" in result.reason


def test_a_short_panel_of_drifting_walks_gets_no_lines():
    drifts = np.random.default_rng(1).normal(size=(100, 1))
    assert "slope" not in discover((linked(100, 15) + drifts).cumsum(axis=2), np.arange(15)).reason


def test_units_may_have_seasons_of_their_own():
    weeks = 2 * np.random.default_rng(1).normal(size=(12, 7))
    result = discover(linked(12, 140) + weeks[:, np.arange(140) % 7], DAYS[:140])
    assert arrows(result) == LINK and "a cycle of 7 days for each 'u'" in result.reason
    path = result.effect("a", "b", horizon=3).over_time
    assert np.allclose(path.estimate, [0, 0.5, 0.75, 0.875], atol=0.15)


@pytest.mark.parametrize("waves_scale_too", [True, False])
def test_a_few_large_units_do_not_decide_a_short_panels_graph(waves_scale_too):
    rng = np.random.default_rng(1)
    sizes, waves = rng.lognormal(size=(100, 1)), 30 + 2 * rng.normal(size=12)
    values = linked(100, 12) * sizes + (waves * sizes if waves_scale_too else waves)
    assert arrows(discover(values, np.arange(12))) == LINK


def test_a_quarter_may_be_written_against_its_year():
    labels = [f"Q{step % 4 + 1}{1950 + step // 4}" for step in range(200)]
    assert "1 quarter" in discover(linked(200), labels).reason


def test_a_rough_series_is_told_once_that_it_fits_badly():
    frame = rough_series.make("bursty-10:1000", 0)[0]
    result = sepset.discover(frame, time="time", flexible=True, n_jobs=1, bootstrap=0)
    assert [notice.code for notice in result.warnings] == ["rough-series"]


def test_slow_series_that_drive_each_other_are_given_no_cycle():
    frame = series.make("sticky-10:1000", 5)[0]
    assert "cycles" not in sepset.discover(frame, time="time", n_jobs=1, bootstrap=0).reason
