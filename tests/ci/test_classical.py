"""Fisher-z, G², χ² and the block test against plain computations of the same thing."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from support import sampled, with_gaps

import sepset
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Setup
from sepset.ci.tests import contingency
from sepset.data.check.prepare import prepare
from sepset.parallel.pool import Pool
from sepset.stats import layout


def residuals(block, given):
    design = np.column_stack([np.ones(len(block)), given])
    return block - design @ np.linalg.lstsq(design, block, rcond=None)[0]


def plain_fisher_z(frame, x, y, z):
    frame = frame[[x, y, *z]].dropna()
    r = np.corrcoef(residuals(frame[[x, y]].to_numpy(), frame[z].to_numpy()).T)[0, 1]
    return math.log(2) + stats.norm.logsf(math.sqrt(len(frame) - len(z) - 3) * abs(math.atanh(r)))


def plain_counts(frame, x, y, z, pearson=False):
    frame = frame[[x, y, *z]].dropna().astype(str)
    statistic = df = 0
    for _, stratum in frame.groupby(z) if z else [(None, frame)]:
        if stratum[x].nunique() > 1 and stratum[y].nunique() > 1:
            cells = stats.contingency.crosstab(stratum[x].to_numpy(str), stratum[y].to_numpy(str)).count
            outcome = stats.chi2_contingency(cells, correction=False, lambda_=1 if pearson else 0)
            statistic, df = statistic + outcome.statistic, df + outcome.dof
    return statistic, df, len(frame)


def plain_block(frame, x, y, z):
    def block(name):
        if frame[name].dtype == "category":
            return pd.get_dummies(frame[name], drop_first=True).to_numpy(float)
        u = 2 * (frame[name].rank() - 0.5) / len(frame) - 1
        return np.column_stack([frame[name], u, u**2, u**3])

    given = np.column_stack([np.empty((len(frame), 0)), *map(block, z)])
    a, b = (np.linalg.qr(residuals(block(name), given))[0] for name in (x, y))
    return (len(frame) - 1 - given.shape[1]) * ((a.T @ b) ** 2).sum(), a.shape[1] * b.shape[1]


def questions(frame, sizes):
    rng = np.random.default_rng(0)
    for size in sizes:
        x, y, *z = rng.choice(frame.columns, size + 2, replace=False).tolist()
        yield x, y, z


def bound(frame, test, **setup):
    table = prepare(frame, keep_order=True, keep_copies=True)[0]
    return Asker(test._bind(table, Setup(**setup), Pool()), Pool(), Ledger(), 0.01)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_fisher_z_matches_regression(gaps):
    frame = with_gaps(sampled("linear", 0)[0], gaps)
    for x, y, z in questions(frame, [0, 0, 1, 1, 2, 3, 5, 8]):
        outcome = sepset.ci_test(frame, x, y, z, "fisher-z")
        assert outcome.log_p_value == pytest.approx(plain_fisher_z(frame, x, y, z), rel=1e-8)
        assert outcome.rows == len(frame[[x, y, *z]].dropna())


def test_log_p_does_not_saturate():
    x = np.random.default_rng(0).normal(size=(20_000, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x.sum(axis=1)})
    assert sepset.ci_test(frame, "a", "b").log_p_value == pytest.approx(plain_fisher_z(frame, "a", "b", []))
    # With two degrees of freedom, the tail is exactly exp(-t / 2).
    signs = pd.DataFrame({"a": frame.a > 0, "b": np.digitize(frame.b, [-1, 1])})
    outcome = sepset.ci_test(signs, "a", "b")
    assert outcome.log_p_value == pytest.approx(-outcome.statistic / 2)
    assert outcome.log_p_value < -1000


def categories(levels, rows, seed=0, skew=1.0):
    rng = np.random.default_rng(seed)
    common = rng.random(rows)
    mixed = [np.where(rng.random(rows) < 0.3, common, rng.random(rows)) ** skew for _ in levels]
    return pd.DataFrame(
        {f"c{i}": pd.Categorical((u * n).astype(int)) for i, (u, n) in enumerate(zip(mixed, levels))}
    )


@pytest.mark.parametrize("test", ["g2", "chi2"])
@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("levels", [[2, 3, 2, 4, 3, 2], [15, 3, 14, 2, 5, 6], [4, 5, 9, 8, 9, 7]])
def test_counts_match_scipy_by_bitsets_rows_and_sorting(test, gaps, levels):
    frame = with_gaps(categories(levels, 700, skew=3), gaps)
    for size in range(5):
        z = list(frame.columns[2 : 2 + size])
        outcome = sepset.ci_test(frame, "c0", "c1", z, test)
        statistic, df, rows = plain_counts(frame, "c0", "c1", z, test == "chi2")
        assert (outcome.statistic, outcome.df, outcome.rows) == (pytest.approx(statistic), df, rows)
        assert outcome.p_value == pytest.approx(special.chdtrc(df, statistic), rel=1e-7)


@pytest.mark.parametrize("levels", [[2, 3, 2, 3, 14], [3] * 45])
def test_merged_rows_count_as_the_rows_do(monkeypatch, levels):
    frame = with_gaps(categories(levels, 600, skew=4), 0.02).sample(9000, replace=True, random_state=0)
    asked = [(0, 1, range(2, 2 + size)) for size in range(len(levels[:14]) - 1)]
    plain = bound(frame, sepset.ci.G2())
    monkeypatch.setattr(layout, "_LEAST_ROWS_TO_MERGE", 900)
    merged = bound(frame, sepset.ci.G2())
    assert merged.tester.layout.weights.max() > plain.tester.layout.weights.max()
    np.testing.assert_allclose(merged.questions(asked).answers, plain.questions(asked).answers, atol=1e-8)


@pytest.mark.parametrize("gaps", [0, 0.02])
def test_a_hubs_own_rows_count_as_all_rows_do(monkeypatch, gaps):
    asker = bound(with_gaps(categories([2] * 9 + [3, 13], 3000, skew=2), gaps), sepset.ci.G2())
    request = [0, 0, 0, 1, 1], [1, 2, 3, 2, 3], Sets.of([range(1, 9), [2, 3, 4, 9, 10]]), [0, 0, 0, 1, 1], 3
    plain = asker.first_separating(*request, stop_early=False)
    monkeypatch.setattr(contingency, "_LEAST_HUB_STRATA", 1)
    for fast, expected in zip(asker.first_separating(*request, stop_early=False), plain):
        np.testing.assert_array_equal(fast, expected)


def test_reliability_rule_and_nominal_freedom():
    frame = categories([3, 3, 4, 4], 300, skew=4)
    strict = sepset.ci.G2(rows_per_cell=5)
    assert sepset.ci_test(frame, "c0", "c1", ["c2"], strict).p_value is not None
    with pytest.warns(sepset.SepsetWarning, match="too few"):
        assert sepset.ci_test(frame, "c0", "c1", ["c2", "c3"], strict).p_value is None
    assert sepset.ci_test(frame, "c0", "c1", ["c2", "c3"], sepset.ci.G2(df="nominal")).df == 2 * 2 * 16


def test_two_columns_of_very_many_levels_are_untestable():
    frame = categories([1100, 1100], 30_000)
    outcome = sepset.ci_test(frame, "c0", "c1", types={"c0": "category", "c1": "category"})
    assert outcome.p_value is None


def test_block_matches_canonical_correlations():
    frame = sampled("mixed", 1)[0]
    for x, y, z in questions(frame, [0, 0, 1, 2, 3, 8]):
        outcome = sepset.ci_test(frame, x, y, z, "block")
        statistic, df = plain_block(frame, x, y, z)
        assert (outcome.statistic, outcome.df) == (pytest.approx(statistic, rel=1e-3), df)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_block_on_two_categories_is_pearson(gaps):
    frame = with_gaps(categories([3, 4], 500), gaps)
    statistic, df, rows = plain_counts(frame, "c0", "c1", [], pearson=True)
    outcome = sepset.ci_test(frame, "c0", "c1", test="block")
    assert (outcome.statistic, outcome.df) == (pytest.approx(statistic * (rows - 1) / rows, rel=1e-4), df)


CASES = [("linear", sepset.ci.FisherZ()), ("mixed", sepset.ci.Block()), ("categorical", sepset.ci.G2())]


@pytest.mark.parametrize(("kind", "test"), CASES)
def test_large_sets_equal_the_listed_sets(kind, test):
    asker = bound(sampled(kind, 2, nodes=8)[0], test)
    x, y = np.triu_indices(6, 1)
    for left_out in ([], [6], [6, 7]):
        kept = Sets.of([[v for v in range(8) if v not in left_out]])
        large = asker.all_but(x, y, Sets.of([left_out]), 0)
        np.testing.assert_allclose(large.answers, asker.listed(x, y, kept, 0).answers, rtol=1e-6)
        assert (large.counts[:, 3] == 6 - len(left_out)).all()


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize(("kind", "test"), CASES)
def test_subset_search_equals_asking_one_by_one(kind, test, gaps):
    frame = with_gaps(sampled(kind, 3, nodes=7, rows=400)[0], gaps)
    asker, local = bound(frame, test), bound(frame, test, local=True)
    x, y = np.triu_indices(7, 1)
    for size in range(4):
        replies = asker.first_separating(x, y, Sets.of([range(7)]), 0, size)
        for i, pair in enumerate(zip(x, y)):
            subsets = list(itertools.combinations([v for v in range(7) if v not in pair], size))
            log_p = local.questions([(*pair, subset) for subset in subsets]).log_p
            above = np.flatnonzero(log_p > asker.log_alpha)
            chosen = above[0] if len(above) else log_p.argmax()
            assert tuple(replies.sets[i]) == subsets[chosen]
            assert replies.log_p[i] == pytest.approx(log_p[chosen], rel=1e-6)
            assert replies.counts[i, 0] == (chosen + 1 if len(above) else len(subsets))


@pytest.mark.parametrize("given_all", [False, True])
def test_thresholded_sweep_keeps_the_dependent_pairs(given_all):
    asker = bound(sampled("linear", 4, nodes=150, rows=400)[0], sepset.ci.FisherZ())
    x, y = np.triu_indices(150, 1)
    ask = asker.all_but if given_all else asker.listed
    dependent = ~asker.separated(ask(x, y, Sets.of([[]]), 0))
    sweep = asker.every_pair(given_all)
    assert (sweep.x.tolist(), sweep.y.tolist()) == (x[dependent].tolist(), y[dependent].tolist())


def test_gap_filling_recovers_a_correlation_that_complete_rows_hide():
    rng = np.random.default_rng(0)
    a = rng.normal(size=4000)
    b = 0.8 * a + 0.6 * rng.normal(size=4000)
    frame = pd.DataFrame({"a": a, "b": np.where(a > 0.3, np.nan, b)})  # missing at random, given a
    assert frame.corr().iloc[0, 1] < 0.7
    moments = bound(frame, sepset.ci.FisherZ()).tester.moments
    assert moments.covariance(Pool())[0, 1] == pytest.approx(0.8, abs=0.03)


def test_a_function_gets_the_users_values():
    frame = pd.DataFrame({"a": np.arange(30) ** 2 / 7, "b": np.sin(np.arange(30)), "c": list("xyz") * 10})
    seen = []
    assert sepset.ci_test(frame, "a", "b", "c", lambda *arrays: seen.append(arrays) or 0.25).p_value == 0.25
    ((x, y, z),) = seen
    assert {tuple(x), tuple(y)} == {tuple(frame.a), tuple(frame.b)}
    assert z.shape == (30, 1)
    for bad in (None, math.nan, 2, "0.5", True, [0.1]):
        with pytest.raises(sepset.InputError, match="must return a p-value"):
            sepset.ci_test(frame, "a", "b", test=lambda x, y, z, bad=bad: bad)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("n", "c", (), "fisher-z"), "needs numbers.*'c'"),
        (("n", "c", (), "g2"), "needs categories.*'n'"),
        (("n", "c", (), "fisherz"), "Did you mean 'fisher-z'"),
        (("n", "n"), "named twice"),
        (("n", "cc"), "Did you mean 'c'"),
    ],
)
def test_unsuitable_questions_are_refused(arguments, message):
    frame = pd.DataFrame({"n": np.sin(np.arange(30)), "c": list("xyz") * 10})
    with pytest.raises(sepset.InputError, match=message):
        sepset.ci_test(frame, *arguments)


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_common_and_rare_strata_count_as_scipy_does(gaps):
    """Enough rows for more whole strata than are kept whole, beside rare ones."""
    frame = with_gaps(categories([3, 4, 5, 4, 3, 2, 2], 9000, skew=2), gaps)
    asker = bound(frame, sepset.ci.G2())
    for size in range(1, 6):
        z = list(frame.columns[2 : 2 + size])
        expected = plain_counts(frame, "c0", "c1", z, False)
        given = Sets.of([range(2, 2 + size)])
        for replies in asker.listed([0], [1], given), asker.first_separating([0], [1], given, 0, size):
            assert replies.answers[0, 1:] == pytest.approx(expected)
