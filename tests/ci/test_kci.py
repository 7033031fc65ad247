from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import stats

import sepset
from sepset.ci import KCI
from sepset.ci.tests.kci import MAX_ROWS
from sepset.data.check.prepare import prepare


def plain_kci(x, y, z, width):
    """The published formulas, on whole matrices."""
    rows = len(x)
    x, y, z = ((v - v.mean(axis=0)) / v.std(axis=0, ddof=1) for v in (x, y, z))
    centre = np.eye(rows) - 1 / rows

    def kernel(v):
        return centre @ np.exp(-np.square(v[:, None] - v).sum(axis=2) / (2 * width**2)) @ centre

    if z.size:
        maker = 1e-3 * np.linalg.inv(kernel(z) + 1e-3 * np.eye(rows))
        product = (maker @ kernel(np.hstack([x, z / 2])) @ maker) * (maker @ kernel(y) @ maker)
        statistic, mean, variance = product.sum(), product.trace(), 2 * np.square(product).sum()
    else:
        a, b = kernel(x), kernel(y)
        statistic, mean = (a * b).sum(), a.trace() * b.trace() / rows
        variance = 2 * np.square(a).sum() * np.square(b).sum() / rows**2
    return statistic, stats.gamma.sf(statistic, mean**2 / variance, scale=variance / mean)


@pytest.mark.parametrize(
    ("rows", "given", "setting", "width"),
    [
        (40, 0, None, 0.8),
        (300, 0, None, 0.5),
        (40, 1, None, 1.2),
        (300, 1, None, 0.7),
        (300, 1, 3, 3),
        (300, 4, None, 1.4),
        (530, 3, 0.9, 0.9),
    ],
)
def test_thin_and_triangular_factors_give_the_plain_answer(rows, given, setting, width):
    values = np.random.default_rng(rows + given).standard_normal((rows, 2 + given))
    values[:, :2] += np.sin(values[:, 2:].sum(axis=1, keepdims=True))
    table = pd.DataFrame(values).rename(columns={0: "x", 1: "y"})
    x, y = (table[[name]].to_numpy() for name in prepare(table)[0].names if name in ("x", "y"))
    result = sepset.ci_test(table, "x", "y", table.columns[2:], KCI(setting))
    expected = plain_kci(x, y, values[:, 2:], width)
    assert (result.statistic, result.p_value) == pytest.approx(expected, rel=1e-4)


def test_too_many_rows_are_refused_in_favour_of_rcot():
    table = pd.DataFrame(np.random.default_rng(0).random((MAX_ROWS + 1, 6)), columns=list("abcdef"))
    for run in (
        lambda: sepset.ci_test(table, "a", "b", test="kci"),
        lambda: sepset.discover(table, "p3pc", screen="kci"),
        lambda: sepset.markov_blanket(table, "a", test="kci"),
    ):
        with pytest.raises(sepset.InputError, match=r"at most 5,000 rows.*'rcot'"):
            run()


def test_memory_is_counted_for_every_thread(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e9))
    table = pd.DataFrame(np.random.default_rng(0).random((2000, 2)), columns=["a", "b"])
    assert sepset.discover(table, "pc-stable", "kci", n_jobs=2).cost.tests == 1
    with pytest.raises(sepset.InputError, match="fewer threads"):
        sepset.discover(table, "pc-stable", "kci", n_jobs=16)
