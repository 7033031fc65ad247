"""The flexible test, against known truths and against plain NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sepset
from sepset.ci.tests.flexible.algebra import inverse_root, one_degree
from sepset.ci.tests.flexible.kernels import extend_root, score_ranks

pytestmark = pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")


def p_value(columns, given=("z", "w"), **options):
    return sepset.ci_test(pd.DataFrame(columns), "x", "y", given, test="flexible", **options).p_value


def labelled(values, cuts=(-0.5, 0.5)):
    return np.array(list("abc"))[np.digitize(values, cuts)]


# Each gives a column from the two givens and its own noise.
MECHANISMS = {
    "parabola": lambda z, w, noise: z * z + noise,
    "product": lambda z, w, noise: z * w + 0.5 * noise,
    "wave": lambda z, w, noise: np.sin(6 * z) + 0.7 * noise,
    "step": lambda z, w, noise: 4.0 * (z > 0.37) + noise,
    "spread": lambda z, w, noise: np.exp(0.5 * z) * noise,
    "amount": lambda z, w, noise: np.exp(z + w + 0.5 * noise),
    "count": lambda z, w, noise: np.floor(np.exp(0.5 * (z - w) + 0.5 * noise)),
    "label": lambda z, w, noise: labelled(z * w + noise),
}


@pytest.mark.parametrize("name", MECHANISMS)
def test_two_effects_of_the_givens_are_independent(name):
    found = []
    for seed in range(12):
        z, w, *noise = np.random.default_rng(seed).normal(size=(4, 1500))
        x, y = (MECHANISMS[name](z, w, own) for own in noise)
        found.append(p_value({"x": x, "y": y, "z": z, "w": w}))
    assert sum(p < 0.05 for p in found) <= 3
    assert min(found) > 1e-4


@pytest.mark.parametrize("name", [name for name in MECHANISMS if name != "wave"])
def test_a_cause_is_seen_through_its_mechanism(name):
    x, z, w, noise = np.random.default_rng(0).normal(size=(4, 1500))
    assert p_value({"x": x, "y": MECHANISMS[name](x, w, noise), "z": z, "w": w}) < 1e-8


def test_rare_events_that_never_meet_are_independent():
    rows = np.arange(20_000)
    assert p_value({"x": rows % 200 == 0, "y": rows % 200 == 1}, given=()) > 0.05


def test_a_column_that_the_givens_determine_is_untestable():
    y, z, w = np.random.default_rng(0).normal(size=(3, 500))
    assert p_value({"x": z + w, "y": y, "z": z, "w": w}) is None


def test_every_level_of_a_given_is_held_fixed():
    rng = np.random.default_rng(0)
    store = rng.integers(80, size=4000)
    x, y = rng.normal(size=80)[store] + rng.normal(size=(2, 4000))
    assert p_value({"x": x, "y": y, "z": [f"s{code}" for code in store]}, given="z") > 0.01


def test_each_level_has_a_slope_of_its_own():
    rng = np.random.default_rng(0)
    store, (w, *noise) = rng.integers(20, size=3000), rng.normal(size=(3, 3000))
    x, y = rng.normal(size=20)[store] * w + noise
    assert p_value({"x": x, "y": y, "z": [f"s{code}" for code in store], "w": w}) > 0.01


def test_the_answer_ignores_order_units_and_labels():
    rng = np.random.default_rng(1)
    z, w, a, b = rng.normal(size=(4, 800))
    frame = pd.DataFrame({"x": z * w + a, "y": labelled(z + 0.1 * a + b), "z": z, "w": w})
    other = frame.sample(frac=1, random_state=0)[["w", "y", "z", "x"]]
    other = other.assign(x=3 - 1000 * other.x, y=other.y.map({"a": "q", "b": "r", "c": "p"}))
    assert p_value(other) == pytest.approx(p_value(frame), rel=0.05)


def test_blocks_of_rows_add_up():
    """A link too faint for any one block is found on all, with about the p-value of a correlation."""
    x, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    y = 0.02 * x + noise
    assert np.log(p_value({"x": x, "y": y}, given=())) == pytest.approx(
        np.log(stats.pearsonr(x, y).pvalue), rel=0.1
    )


def test_clusters_and_weights_add_no_evidence():
    naive, by_cluster, weighted = [], [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        home = np.repeat(np.arange(100), 10)
        x, y = rng.normal(size=(2, 100))[:, home] + 0.3 * rng.normal(size=(2, 1000))
        naive.append(p_value({"x": x, "y": y}, given=()))
        by_cluster.append(p_value({"x": x, "y": y, "home": home}, given=(), cluster="home"))
        x, y, log_weight = rng.normal(size=(3, 1000))
        weighted.append(p_value({"x": x, "y": y, "w": np.exp(log_weight)}, given=(), weights="w"))
    assert sum(p < 0.05 for p in naive) >= 6
    assert sum(p < 0.05 for p in by_cluster) <= 2
    assert sum(p < 0.05 for p in weighted) <= 2


def test_weights_undo_a_selection():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 12_000))
    chance = np.where(x * y > 0, 0.6, 0.2)
    kept = pd.DataFrame({"x": x, "y": y, "w": 1 / chance})[rng.random(len(x)) < chance]
    assert p_value(kept, given=()) < 1e-20
    assert p_value(kept, given=(), weights="w") > 0.01


def test_the_root_whitens_in_one_step_or_two():
    features = np.random.default_rng(0).normal(size=(6, 50))
    features[4] = features[0] - features[2]
    gram = features @ features.T
    root, grown = inverse_root(gram), np.zeros((6, 6))
    assert np.allclose(root @ gram @ root.T, np.diag([1, 1, 1, 1, 0, 1]), atol=1e-4)
    extend_root(gram[:3, :3].copy(), grown, np.zeros(3))
    extend_root(gram[3:], grown, np.zeros(3))
    assert np.allclose(grown, root)


def test_one_degree_keeps_the_p_value():
    statistics, degrees = np.array([0.5, 3, 9, 40, 400, 30]), np.array([3, 1, 9, 4, 48, 60])
    expected = stats.chi2.logsf(statistics, degrees)
    assert np.allclose(stats.chi2.logsf(one_degree(statistics, degrees), 1), expected, atol=1e-6)


def test_ranks_from_the_histogram_are_those_from_sorting():
    values = np.random.default_rng(0).lognormal(size=5000).astype(np.float32)
    found = np.empty((1, 5000), np.float32)
    score_ranks(values, np.linspace(0, 1, 4097, dtype=np.float32)[None], found)
    assert abs(found[0] - stats.rankdata(values) / 5000).max() < 0.003
