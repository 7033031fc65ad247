import numpy as np
import pandas as pd
import pytest

import sepset


def wages():
    school, years, hours, noise = np.random.default_rng(0).normal(size=(4, 600))
    years = (10 + 4 * years).round().clip(0)
    return pd.DataFrame(
        {
            "school": school,
            "hours": (hours + 1).clip(0),
            "years": years,
            "wage": np.exp(0.3 * school + 0.05 * years + 0.3 * noise),
        }
    )


@pytest.mark.parametrize(
    "copy",
    [
        lambda t: np.log(t.wage).round(5),
        lambda t: np.log10(t.wage).astype("float32"),
        lambda t: np.log1p(t.years),
        lambda t: t.years**2 / 100,
        lambda t: np.log(t.hours.where(t.hours > 0)),
        lambda t: np.log(t.hours.where(t.hours > 0, 1)),
    ],
)
def test_a_logarithm_or_a_power_is_set_aside_wherever_it_stands(copy):
    table = wages().assign(again=copy)
    plain = sepset.discover(wages(), bootstrap=0).graph
    for frame in (table, table.iloc[::-1, ::-1]):
        result = sepset.discover(frame, bootstrap=0)
        assert result.graph == plain
        assert [(each.code, each.columns) for each in result.warnings] == [("copied-column", ("again",))]


def test_the_scale_that_is_asked_about_stays():
    found = sepset.effect(wages().assign(logged=lambda t: np.log(t.wage)), "school", "logged")
    assert found.leading.contrasts[0].per_unit == pytest.approx(0.3, abs=0.04)


def test_columns_that_only_rise_together_are_kept():
    steps = np.random.default_rng(0).gamma(2, size=(200, 3))
    assert len(sepset.check(pd.DataFrame(steps.cumsum(axis=0), columns=list("abc"))).used) == 3
