"""Sizes and next steps that a reader could not use."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset._figures import setting
from sepset.effects.strength import Strength
from sepset.view.next_step import next_step
from sepset.view.sizes import size_short


def test_years_have_no_comma():
    assert (setting(1990.0, 1986.0), setting(1990.0, 700.0)) == ("1990", "1,990")


@pytest.mark.parametrize(("size", "high", "level"), [(0.0, "a", None), (3.5e-18, "b", "jet")])
def test_a_size_of_rounding_alone_is_not_shown(size, high, level):
    strength = Strength("model", "type", size=size, low="a", high=high, level=level, partial_correlation=0.9)
    assert size_short(strength) == "partial r 0.90"


@pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")
def test_the_next_step_is_not_the_effect_of_a_number_on_its_own_bands():
    u, v, noise = np.random.default_rng(0).normal(size=(3, 1000))
    y = u + v + noise
    result = sepset.discover(pd.DataFrame({"u": u, "v": v, "y": y, "low": y < 0}), n_jobs=1)
    assert "result.effect(" in (step := next_step(result, None)) and "low" not in step
