"""The model of a short panel, against a known truth and against plain formulas."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.design.time.panel_model import _batches, _expected, fit_panel

SLOPES = np.array([[0.5, 0.3], [0.0, 0.4]])
NOISE = np.array([[1.0, 0.4], [0.4, 0.8]])


def panel(units, waves, absent, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.multivariate_normal([0, 0], NOISE, (units, waves + 20))
    values += 0.5 * (rng.normal(size=(units, 1, 2)) + rng.normal(size=(units, 1, 1)))
    for wave in range(1, waves + 20):
        values[:, wave] += values[:, wave - 1] @ SLOPES
    values = values[:, 20:]
    values[rng.random((units, waves)) < absent] = np.nan
    return values


@pytest.mark.parametrize("absent", [0, 0.4])
def test_slopes_and_noise_are_recovered_despite_levels_and_absent_visits(absent):
    model = fit_panel(panel(6000, 6, absent), 1)
    np.testing.assert_allclose(model.slopes, SLOPES, atol=0.05)
    np.testing.assert_allclose(model.noise, NOISE, atol=0.05)


@pytest.mark.parametrize("condense", [False, True])
def test_batches_give_the_conditional_moments_of_each_row(condense):
    rng = np.random.default_rng(0)
    covariance = np.cov(rng.normal(size=(5, 12)))
    seen = np.where(rng.random((400, 5)) < [1, 0.3, 0.1, 0, 0.2], np.nan, rng.normal(size=(400, 5)))
    expected = np.zeros((5, 5))
    for row in seen.copy():
        gap = np.isnan(row)
        weights = np.linalg.solve(covariance[np.ix_(~gap, ~gap)], covariance[np.ix_(~gap, gap)])
        row[gap] = row[~gap] @ weights
        expected += np.outer(row, row)
        expected[np.ix_(gap, gap)] += covariance[np.ix_(gap, gap)] - covariance[np.ix_(gap, ~gap)] @ weights
    filled, doubt = _expected(*_batches(seen, condense), np.linalg.inv(covariance))
    assert (len(filled) < len(seen)) == condense
    np.testing.assert_allclose(filled.T @ filled + doubt, expected, atol=1e-8)


def test_units_that_enter_at_different_times_and_any_order_of_rows_give_one_graph():
    unit, wave = np.divmod(np.arange(600 * 6), 6)
    wave += np.random.default_rng(0).integers(0, 50, 600)[unit]
    values = panel(600, 6, 0.2).reshape(-1, 2) + 3 * np.sin(wave / 5)[:, None]
    frame = pd.DataFrame(values, columns=["x", "y"]).assign(u=unit, t=wave).dropna()
    one, other = (
        sepset.discover(rows, time="t", unit="u", bootstrap=0, n_jobs=1)
        for rows in (frame, frame.iloc[::-1, ::-1])
    )
    assert set(one.graph.lagged) == {("x", "x", 1), ("x", "y", 1), ("y", "y", 1)} and not one.warnings
    assert one.explain("y", "x", lag=1).p_value == pytest.approx(other.explain("y", "x", lag=1).p_value)


def test_a_panel_that_lacks_most_of_its_visits_is_still_on_a_grid():
    unit, wave = np.divmod(np.arange(1500 * 8), 8)
    frame = (
        pd.DataFrame(panel(1500, 8, 0.7).reshape(-1, 2), columns=["x", "y"]).assign(u=unit, t=wave).dropna()
    )
    result = sepset.discover(frame, time="t", unit="u", bootstrap=0, n_jobs=1)
    own = result.strengths().query("cause == 'x' and effect == 'x'")
    assert own["per_unit"].tolist() == pytest.approx([0.5], abs=0.15) and not result.warnings


def test_many_units_do_not_turn_a_long_panels_small_bias_into_arrows():
    unit, wave = np.divmod(np.arange(1500 * 32), 32)
    frame = pd.DataFrame(panel(1500, 32, 0).reshape(-1, 2), columns=["x", "y"]).assign(u=unit, t=wave)
    result = sepset.discover(frame, time="t", unit="u", bootstrap=0, n_jobs=1)
    assert {lag for _, _, lag in result.graph.lagged} == {1} and not result.warnings
