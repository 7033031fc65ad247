import numpy as np
import pandas as pd
import pytest

import sepset


def dated(pattern, frequency, strength):
    rng, steps = np.random.default_rng(0), np.arange(420)
    season = strength * np.array(pattern)[steps % len(pattern)]
    table = pd.DataFrame({name: season + rng.normal(size=len(steps)) for name in "abc"})
    table["d"] = table.a + rng.normal(size=len(steps))
    return table.assign(date=pd.date_range("1900-01-01", periods=len(steps), freq=frequency))


@pytest.mark.parametrize(
    ("pattern", "frequency"),
    [([0, 0, 0, 0, 0, 1, -1], "D"), ([1, 0, 0, 0, 0], "B"), ([0, 0, 0, 1], "QS"), ([0] * 11 + [2], "MS")],
)
def test_a_season_that_leaves_each_row_unlike_the_last_is_found_with_no_option(pattern, frequency):
    result = sepset.discover(dated(pattern, frequency, 3), bootstrap=0)
    assert [{a, b} for a, b, _ in result.graph.edges] == [{"a", "d"}]


def test_dated_rows_with_no_season_are_not_read_as_a_series():
    result = sepset.discover(dated([0], "D", 0), bootstrap=0)
    assert [notice.code for notice in result.warnings] == ["date-column"]
