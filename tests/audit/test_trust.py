"""Firm arrows, the check of fit, and weak links."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import edges_of, sampled

import sepset
from sepset.audit.weak_links import correlation_for


@pytest.mark.parametrize("kind", ["linear", "nonlinear", "mixed", "categorical"])
def test_a_clean_table_gets_no_warning_and_no_floor(kind):
    result = sepset.discover(sampled(kind, 0, rows=3000)[0])
    assert (result.warnings, result.min_effect) == ([], 0)


def test_an_arrow_is_firm_if_most_refits_draw_it():
    result = sepset.discover(sampled("linear", 1, nodes=20, rows=150, degree=3)[0])
    repeated = {arrow for arrow in result.graph.directed if result.frequency(*arrow).forward >= 0.7}
    assert set() < repeated == set(result.firm.directed) < set(result.graph.directed)
    assert edges_of(result.firm) == edges_of(result.graph)
    for arrow in set(result.graph.directed) - repeated:
        assert "tentative" in str(result.explain(*arrow))
    assert "Linked, direction tentative" in str(result)


def test_a_wide_table_gets_no_refits_and_its_arrows_are_called_unchecked():
    result = sepset.discover(sampled("linear", 0, 210, 300)[0])
    assert result.firm is None
    assert "Unchecked" in str(result) and "bootstrap=20" in str(result)


def uneven_noise(rows=20_000):
    """a -> b -> c -> d, with a faint a -> d, and noise that swells in all of them together."""
    rng = np.random.default_rng(0)
    a, b, c, d = (rng.normal(size=(4, rows)) * rng.choice([0.5, 2], rows)).cumsum(0)
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d + 0.08 * a})


def test_without_the_flexible_stage_a_table_that_fits_badly_gets_a_floor_that_can_be_turned_off():
    floored, free = (
        sepset.discover(uneven_noise(), bootstrap=0, flexible=False, min_effect=r) for r in ("auto", 0)
    )
    assert (floored.min_effect, free.min_effect, free.warnings) == (0.1, 0, [])
    assert "min_effect=0" in floored.warnings[0]
    assert edges_of(free.graph) - edges_of(floored.graph) == {frozenset("ad")}
    assert ("a", "d") in [link.pair for link in floored.weak_links]
    assert "separated" not in str(floored.explain("a", "d")).lower()


def test_a_significant_effect_on_an_outcome_is_an_edge_or_a_weak_link():
    weak, known = 0, sepset.Knowledge(exogenous=["dose"], outcomes=["y"])
    for rng in map(np.random.default_rng, range(15)):
        table = pd.DataFrame(rng.normal(size=(400, 8))).assign(dose=rng.normal(size=400))
        table["y"] = 0.15 * table.dose + rng.normal(size=400)
        result = sepset.discover(table, knowledge=known, bootstrap=0)
        p_value = stats.pearsonr(table.dose, table.y).pvalue
        links = {link.pair: link for link in result.weak_links}
        if p_value < 0.009 and not result.graph.edges:
            assert links["dose", "y"].p_value == pytest.approx(p_value, rel=0.1)
            assert links["dose", "y"].strength == pytest.approx(table.dose.corr(table.y), abs=0.002)
            weak += 1
        assert p_value < 0.011 or ("dose", "y") not in links
    assert weak


@pytest.mark.parametrize("r", [0.01, 0.2, 0.9])
def test_a_p_value_turns_back_into_its_correlation(r):
    log_p = np.log(2) + stats.norm.logsf(np.arctanh(r) * np.sqrt(4997))
    assert correlation_for(log_p, 5000) == pytest.approx(r)


def test_a_lone_tier_is_called_idle():
    table = sampled("linear", 0)[0]
    result = sepset.discover(table, knowledge=sepset.Knowledge(tiers=[table.columns[:2]]), bootstrap=0)
    assert "tier" in result.warnings[0]
