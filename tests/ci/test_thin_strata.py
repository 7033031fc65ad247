"""The default test of categories holds its level where the published G² does not."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import xlogy

import sepset


def freedom(counts, test):
    x, y = np.nonzero(counts)
    frame = pd.DataFrame({"x": x, "y": y}).astype(str).assign(n=counts[x, y])
    return sepset.ci_test(frame, "x", "y", test=test, counts="n", types={"x": "category", "y": "category"}).df


@pytest.mark.parametrize("cases", [30, 60, 150, 600, 3000])
def test_the_expected_freedom_is_the_mean_over_tables_with_the_same_margins(cases):
    counts = np.random.default_rng(0).multinomial(cases, np.full(16, 1 / 16)).reshape(4, 4)
    mean = 0.0
    for row in counts.sum(axis=1):
        for column in counts.sum(axis=0):
            n = np.arange(min(row, column) + 1)
            mean += (
                2
                * np.exp(stats.hypergeom.logpmf(n, cases, row, column))
                @ xlogy(n, n * cases / (row * column))
            )
    assert freedom(counts, sepset.ci.G2(df="expected")) == pytest.approx(mean, rel=0.005)
    assert freedom(counts, sepset.ci.G2()) == 9


def rejections(test, rows, link):
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(30):
        codes = rng.integers(5, size=(rows, 4))
        codes[:, 1] = np.where(rng.random(rows) < link, codes[:, 0], codes[:, 1])
        frame = pd.DataFrame(np.array(list("abcde"))[codes], columns=["x", "y", "u", "v"])
        rejected += sepset.ci_test(frame, "x", "y", ["u", "v"], test).p_value < 0.05
    return rejected


@pytest.mark.parametrize("rows", [300, 1000])
def test_thin_strata_give_few_false_alarms_and_still_show_a_link(rows):
    assert rejections(sepset.ci.G2(df="expected"), rows, link=0) <= 4
    assert rejections(sepset.ci.G2(df="expected"), rows, link=0.4) >= 27
    assert rejections("g2", rows, link=0) > 15
