import numpy as np
import pytest

from sepset.stats.regression import LeastSquares, Logistic, chance, residuals

sm = pytest.importorskip("statsmodels.api")


@pytest.fixture
def drawn():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3, 600)) * [[1], [1e4], [1e-3]]
    signal = features[0] + 1e-4 * features[1]
    return rng, features, signal, rng.uniform(0.05, 1, 600)


def test_weighted_least_squares_within_groups_is_that_with_indicators(drawn):
    rng, features, signal, weights = drawn
    groups = rng.integers(150, size=600), rng.integers(5, size=600)
    target = signal + np.sin(groups[0]) + rng.normal(size=600)
    indicators = [(codes == np.unique(codes)[1:, None]) for codes in groups]
    peer = sm.WLS(target, sm.add_constant(np.vstack([features, *indicators]).T), weights).fit()
    fit = LeastSquares(target[None], [features], groups, weights)
    assert fit.coefficients[:, 0] == pytest.approx(peer.params[1:4], rel=1e-5)
    assert fit.leave(target[None])[0] == pytest.approx(peer.resid, abs=1e-5)


def test_errors_are_hc3(drawn):
    rng, features, signal, _ = drawn
    target = signal + features[0] * rng.normal(size=600)
    peer = sm.OLS(target, sm.add_constant(features.T)).fit(cov_type="HC3")
    fit = LeastSquares(target[None], [features])
    assert fit.errors(np.array([1.0]))[0] == pytest.approx(peer.bse[1])
    assert fit.predict(features)[0] == pytest.approx(peer.fittedvalues)


def test_a_repeated_or_empty_feature_changes_no_residual(drawn):
    rng, features, signal, weights = drawn
    target = signal + rng.normal(size=600)
    padded = np.vstack([features, 3 * features[:1], np.zeros(600)])
    peer = sm.WLS(target, features.T, weights).fit()
    assert residuals(target, padded, weights) == pytest.approx(peer.resid, abs=1e-6)


@pytest.mark.parametrize("guided", [False, True])
def test_logistic_is_maximum_likelihood_but_for_a_slight_ridge(drawn, guided):
    rng, features, signal, weights = drawn
    target = (rng.random(600) < chance(signal - 1)).astype(float)
    binomial = sm.families.Binomial()
    peer = sm.GLM(target, sm.add_constant(features.T), binomial, freq_weights=10 * weights).fit()
    fit = Logistic(target, [features], 10 * weights, signal if guided else None)
    assert fit.coefficients[1:] == pytest.approx(peer.params[1:], rel=2e-3)
    assert chance(fit.predict(features)) == pytest.approx(peer.fittedvalues, abs=1e-3)


def test_logistic_stays_finite_where_a_feature_separates(drawn):
    _, features, signal, _ = drawn
    fit = Logistic((signal > 0).astype(float), [features])
    assert abs(fit.logit).max() < 100
    assert np.mean((fit.logit > 0) == (signal > 0)) > 0.98
