import math

import numpy as np
import pytest
from scipy import stats

from sepset.stats.weighted_chi2 import log_gamma_tail, log_hbe_tail, log_lpb4_tail


def test_the_tails_match_their_check_values():
    weights = np.array([1.5, 1.5, 0.5, 0.5])
    assert math.exp(log_lpb4_tail(10.203, weights)) == pytest.approx(0.0499908, abs=1e-7)
    assert math.exp(log_hbe_tail(10.203, weights)) == pytest.approx(0.0509176, abs=1e-7)


@pytest.mark.parametrize("count", [1, 3, 4, 25])
@pytest.mark.parametrize("statistic", [0.5, 30, 900])
def test_equal_weights_give_a_chi_square(count, statistic):
    expected = pytest.approx(stats.chi2.logsf(statistic, count), rel=1e-4, abs=1e-9)
    assert log_lpb4_tail(3 * statistic, np.full(count, 3.0)) == expected
    assert log_gamma_tail(3 * statistic, 3.0 * count, 18.0 * count) == expected


@pytest.mark.parametrize("seed", range(10))
def test_lpb4_is_near_the_exact_tail(seed):
    # With each weight twice the sum is one of exponentials, whose tail has a closed form.
    halves = np.random.default_rng(seed).random(5) ** 2
    shares = [np.prod([w / (w - other) for other in halves if other != w]) for w in halves]
    for statistic in halves.sum() * np.array([2, 5, 10]):
        exact = shares @ np.exp(-statistic / (2 * halves))
        assert math.exp(log_lpb4_tail(statistic, np.repeat(halves, 2))) == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize("spread", [1e-9, 1e-3, 1, 30])
def test_the_tail_keeps_falling_long_after_p_underflows(spread):
    for seed in range(20):
        weights = np.random.default_rng(seed).random(25) ** spread
        tails = np.array([log_lpb4_tail(t * weights.sum(), weights) for t in (1, 3, 100, 1e4, 1e5)])
        assert np.isfinite(tails).all() and (np.diff(tails) < 0).all() and tails[-1] < -1000


def test_weights_that_are_rounding_error_are_dropped():
    assert log_lpb4_tail(1.0, np.array([-1e-20, 0.0])) == 0
    assert log_lpb4_tail(4.0, np.array([-1e-17, 0, 1e-17, 1])) == pytest.approx(stats.chi2.logsf(4, 1))
