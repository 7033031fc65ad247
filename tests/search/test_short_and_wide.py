"""Tables with far more columns than rows, and the warning before slow work."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import edges_of, sampled, with_gaps
from workloads.wide import markers

import sepset
from sepset import _slow
from sepset.ci.tests.tailored import Tailored
from sepset.data.check.prepare import prepare
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score
from sepset.search.by_score import horizon


@pytest.mark.parametrize(("numbers", "gaps"), [(False, 0), (True, 0), (True, 0.02)])
def test_chains_are_found_among_six_hundred_columns_of_a_hundred_and_twenty_rows(numbers, gaps):
    frame, true = markers(600, 120, numbers)
    found = edges_of(sepset.discover(with_gaps(frame, gaps), flexible=False).graph)
    assert len(found & true) > 0.9 * len(true)
    assert len(found - true) < 0.05 * len(true)


def test_a_forbidden_link_beyond_the_horizon_is_still_heard_of():
    frame = markers(150, 100)[0]
    apart = sepset.Knowledge(forbidden=[("g0", "g1"), ("g1", "g0")])
    result = sepset.discover(frame, "refine", "g2", knowledge=apart, bootstrap=0)
    assert any({"g0", "g1"} <= set(notice.columns) for notice in result.warnings)


@pytest.mark.parametrize("test", [sepset.ci.G2(), Tailored(curved=())])
def test_the_horizon_holds_each_columns_partners_in_tiles_of_any_size(monkeypatch, test):
    frame, true = markers(150, 100)
    score, no_rules = (
        bind_score(test, prepare(frame, keep_order=True)[0], 0, Pool()),
        np.empty((0, 0), np.int8),
    )
    keys = horizon.nearest_pairs(score, no_rules, Pool())
    assert true <= {frozenset(f"g{v}" for v in divmod(key, 150)) for key in keys.tolist()}
    assert len(keys) < 150 * 149 / 2
    monkeypatch.setattr(horizon, "_CELLS_AT_ONCE", 5000)
    assert len(np.setxor1d(horizon.nearest_pairs(score, no_rules, Pool()), keys)) < 10  # ties may round apart


def test_the_score_of_a_wide_mixed_table_holds_one_matrix_and_no_more():
    table = prepare(markers(1000, 60, numbers=True)[0])[0]
    bind_score(Tailored(curved=()), table.select(range(10)), 0, Pool())
    tracemalloc.start()
    score = bind_score(Tailored(curved=()), table, 0, Pool())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.4 * score.covariances.nbytes


@pytest.mark.parametrize("matrix", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_the_selector_takes_sparse_features(matrix):
    rng = np.random.default_rng(0)
    features = rng.exponential(size=(400, 30)) * (rng.random((400, 30)) < 0.3)
    target = features[:, 3] - features[:, 17] + rng.normal(0, 0.5, 400)
    selector = sepset.MarkovBlanketSelector("iamb", test="fisher-z", alpha=1e-5).fit(matrix(features), target)
    assert selector.get_support(indices=True).tolist() == [3, 17]
    kept = selector.transform(matrix(features))
    np.testing.assert_array_equal(kept.toarray(), features[:, [3, 17]])


def test_slow_work_is_announced_before_it_starts():
    def costly(x, y, z):
        raise AssertionError("The work began before the warning.")

    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 400)))
    with warnings.catch_warnings():
        warnings.simplefilter("error", sepset.SepsetWarning.with_code("slow"))
        with pytest.raises(sepset.SepsetWarning, match=r"400 columns .* about \d+ minutes\. .*max_depth"):
            sepset.discover(frame, "pc-stable", costly, n_jobs=1)


def test_filling_many_gaps_is_announced_and_a_quick_table_is_not(monkeypatch):
    frame = sampled("linear", 0, nodes=20, rows=300)[0]
    monkeypatch.setattr(_slow, "LONG_SECONDS", 1e-4)
    with warnings.catch_warnings():
        warnings.simplefilter("error", sepset.SepsetWarning.with_code("slow"))
        bind_score(sepset.ci.FisherZ(), prepare(frame)[0], 0, Pool())
        with pytest.raises(sepset.SepsetWarning, match="those with many gaps"):
            bind_score(sepset.ci.FisherZ(), prepare(with_gaps(frame, 0.2))[0], 0, Pool())
