"""What every model-based test promises."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import sepset
from sepset import InputError, ci, ci_test
from sepset.ci.tester import Setup
from sepset.ci.tests.bounded_cache import bounded_cache
from sepset.cli.app import app
from sepset.data.reading import Reading
from sepset.parallel.pool import Pool, single_threaded_blas
from sepset.run.planning import purpose_of, settings_for
from sepset.run.study import open_study

every_test = pytest.mark.parametrize("test", ["kci", "rcit", "rcot", "gcm", "ccit"])


def confounded(seed, correlation=0.0, rows=300):
    z, a, b, w = np.random.default_rng(seed).standard_normal((4, rows))
    y = np.tanh(2 * z) + z * z / 2 + correlation * a + (1 - correlation**2) ** 0.5 * b
    return pd.DataFrame({"x": np.sin(2 * z) + np.abs(z) + a, "y": y, "z": z, "w": w})


def category(values, levels=3):
    return pd.qcut(values, levels, labels=[f"level {i}" for i in range(levels)])


def log_p(table, test, given=("z",), **options):
    return ci_test(table, "x", "y", given, test, **options).log_p_value


def rejections(tables, test, given=("z",)):
    return np.mean([log_p(table, test, given, seed=seed) < np.log(0.05) for seed, table in enumerate(tables)])


@every_test
def test_a_curved_confounder_is_allowed_for_and_a_link_is_found(test):
    assert rejections((confounded(seed, rows=500) for seed in range(80)), test) <= 0.1
    strength = 0.7 if test == "ccit" else 0.3
    assert rejections((confounded(seed, strength, 500) for seed in range(20)), test) >= 0.9


@every_test
@pytest.mark.parametrize("kinds", ["cnn", "nnc", "ccn", "cnc", "ccc"])
def test_categories_work_in_any_position(test, kinds):
    def draw(seed, correlation):
        z, a, b = np.random.default_rng(seed).standard_normal((3, 300))
        cause = category(z).codes - 1.0 if kinds[2] == "c" else z
        columns = cause + a, cause + correlation * a + (1 - correlation**2) ** 0.5 * b, z
        return pd.DataFrame({n: category(v) if k == "c" else v for n, k, v in zip("xyz", kinds, columns)})

    assert rejections((draw(seed, 0) for seed in range(8)), test) <= 0.25
    assert rejections([draw(0, 0.95)], test) == 1


@pytest.mark.parametrize("test", ["rcit", "rcot", "gcm"])
def test_two_rare_levels_that_never_meet_are_no_evidence(test):
    rows = np.arange(2000)
    table = pd.DataFrame({"x": np.where(rows < 25, "a", "b"), "y": np.where(rows >= 1975, "a", "b")})
    assert ci_test(table, "x", "y", test=test).p_value > 0.3  # Pearson's test gives 0.57


@pytest.mark.parametrize("test", ["kci", "rcit", "rcot", "gcm"])
def test_categories_with_many_levels(test):
    rng = np.random.default_rng(0)
    a, b, group = rng.integers(20, size=(3, 400))
    noise, effect = rng.standard_normal((2, 400)), rng.standard_normal(20)[group]
    named = {"types": dict.fromkeys("xy", "category")}
    assert log_p(pd.DataFrame({"x": a, "y": b}), test, (), **named) > -4
    assert log_p(pd.DataFrame({"x": a, "y": np.where(noise[0] > 0, a, b)}), test, (), **named) < -20
    table = pd.DataFrame({"x": effect + noise[0], "y": effect + noise[1], "z": pd.Categorical(group)})
    assert log_p(table, test) > -4 > log_p(table, test, ())


@pytest.mark.parametrize("test", ["kci", "rcit", "ccit"])
def test_a_dependence_whose_sign_turns_with_z_is_found(test):
    x, z, noise = np.random.default_rng(0).standard_normal((3, 500))
    assert log_p(pd.DataFrame({"x": x, "y": x * np.sign(z) + noise / 2, "z": z}), test) < -7


@every_test
def test_order_names_and_units_change_nothing(test):
    table = confounded(0, 0.4)
    expected = log_p(table, test, ["z", "w"])
    assert ci_test(table[["w", "y", "z", "x"]], "y", "x", ["w", "z"], test).log_p_value == expected
    assert log_p(table.rename(columns={"z": "a"}), test, ["a", "w"]) == expected
    rescaled = table * [-1e-9, 1e100, -3, 1] + [0, 0, 1e4, -5]
    assert log_p(rescaled, test, ["z", "w"]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("test", ["rcit", "rcot", "gcm", "ccit"])
def test_the_seed_decides_the_draws(test):
    first, again, other = (log_p(confounded(0, 0.7), test, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@every_test
def test_no_answer_depends_on_the_cache_or_on_other_columns(test):
    frame = confounded(0, 0.5, 120).assign(w=lambda t: category(t.w))
    frame.loc[:15, "x"] = frame.loc[100:, "w"] = np.nan
    test = settings_for("test", test)
    study = open_study(frame, Reading(), purpose_of(test, ()))
    cached, evicting, bare = (test._bind(study.table, Setup(3), Pool()) for _ in range(3))
    evicting.cache, bare.cache = bounded_cache(40_000), bounded_cache(0)
    questions = [
        (x, y, z)
        for x, y in itertools.combinations(range(4), 2)
        for size in range(3)
        for z in itertools.combinations(sorted({0, 1, 2, 3} - {x, y}), size)
    ]
    with single_threaded_blas:  # as in every run
        expected = [bare.answer(*question).log_p for question in questions]
        assert [cached.answer(*question).log_p for question in questions[::-1]] == expected[::-1]
        for tester in (cached, evicting, pickle.loads(pickle.dumps(cached))):
            assert [tester.answer(*question).log_p for question in questions] == expected
    assert 0 < evicting.cache.cache.currsize <= 40_000 < cached.cache.cache.currsize
    x, y, (z,) = questions[1]
    names = study.table.names
    assert ci_test(frame, names[x], names[y], names[z], test, seed=3).log_p_value == expected[1]


@every_test
def test_a_question_uses_its_complete_rows(test):
    table = confounded(0, 0.5)
    table.loc[:19, "x"] = table.loc[10:39, "z"] = table.loc[45:, "w"] = np.nan
    result = ci_test(table, "x", "y", "z", test)
    assert result.rows == 260
    assert result.log_p_value == pytest.approx(log_p(table.iloc[40:], test))
    too_few = ci_test(table, "x", "y", ["z", "w"], test)
    assert (too_few.p_value, too_few.rows) == (None, 5)


@every_test
def test_constants_copies_and_sums(test):
    table = confounded(0, 0.9).assign(copy=lambda t: 1 - 2 * t.z, total=lambda t: t.z + t.w)
    assert log_p(table, test, ["z", "w", "copy", "total"]) < -3
    assert ci_test(table, "copy", "x", "z", test).p_value == 1
    assert ci_test(table, "total", "copy", ["z", "w"], test).p_value == 1
    assert ci_test(table, "z", "copy", "w", test).p_value < 1e-6
    # These two are constant on the rows that x has.
    table["flat"], table["level"] = np.maximum(table.w, 1), np.where(table.w > 1, "a", "b")
    table.loc[table.w > 1, "x"] = np.nan
    assert ci_test(table, "x", "flat", "z", test).p_value == 1
    assert ci_test(table, "x", "level", (), test).p_value == 1
    assert log_p(table, test, ["z", "flat", "level"]) == log_p(table, test)


@pytest.mark.parametrize("test", ["kci", "rcit", "rcot", "gcm"])
def test_strong_dependences_can_be_ranked(test):
    tails = [log_p(confounded(0, correlation), test) for correlation in (0.5, 0.7, 0.95)]
    assert 0 > tails[0] > tails[1] > tails[2] > -np.inf


@every_test
def test_it_warns_where_it_is_unreliable(test):
    def notes(rows, given):
        table = pd.DataFrame(np.random.default_rng(0).standard_normal((rows, given + 2)))
        return " ".join(ci_test(table, 0, 1, range(2, given + 2), test).warnings)

    assert notes(500, 2) == ""
    assert "unreliable on fewer than" in notes(40, 1)
    assert "as many as 26 variables" in notes(200, 26)


@every_test
def test_a_correlation_matrix_is_refused(test):
    with pytest.raises(InputError, match="needs rows"):
        sepset.discover(sepset.CorrelationMatrix(confounded(0).corr(), 300), test=test)


@pytest.mark.parametrize(
    ("settings", "option", "value"),
    [
        *[("KCI", "width", value) for value in (0, float("nan"), "wide", True)],
        *[("RCoT", "features", value) for value in (0, 2.5, 51)],
        ("RCIT", "given_features", 10**6),
        ("GCM", "folds", 1),
        ("GCM", "folds", 5),
        ("GCM", "learner", "forest"),
        ("CCIT", "learner", len),
    ],
)
def test_bad_settings_are_refused_by_name(settings, option, value):
    with pytest.raises(InputError, match=option):
        getattr(ci, settings)(**{option: value})


def test_feature_counts_are_heeded():
    settings = ci.RCoT(), ci.RCoT(features=8), ci.RCoT(given_features=10), ci.RCIT()
    assert len({log_p(confounded(0), test, ["z", "w"]) for test in settings}) == len(set(settings)) == 4


@pytest.fixture(scope="module")
def two_pairs():
    """a - b and c - d, so strongly that every test sees them, and a bystander."""
    a, b, c, d, e = np.random.default_rng(1).standard_normal((5, 240))
    return pd.DataFrame({"a": a, "b": a + b / 8, "c": category(c), "d": category(c).codes + d / 8, "e": e})


@every_test
@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel"])
def test_it_serves_every_search_on_any_number_of_threads(test, method, two_pairs):
    screen = {"screen": test} if method in ("p3pc", "peel") else {}
    one, two = (sepset.discover(two_pairs, method, test, alpha=1e-3, n_jobs=n, **screen) for n in (1, 2))
    assert set(map(frozenset, one.graph.undirected)) == {frozenset("ab"), frozenset("cd")}
    assert one.graph == two.graph and one.cost.by_test == two.cost.by_test == {test: one.cost.tests}
    assert one.explain("a", "e").p_value == two.explain("a", "e").p_value


@every_test
def test_it_screens_for_another_test_and_is_counted_apart(test, two_pairs):
    result = sepset.discover(two_pairs, "p3pc", "block", test, n_jobs=1)
    assert result.cost.by_test.keys() == {"block", test}


@every_test
@pytest.mark.parametrize("method", ["iamb", "inter-iamb", "pcmb", "ipc-mb"])
def test_it_serves_every_blanket_method(test, method, two_pairs):
    assert list(sepset.markov_blanket(two_pairs, "c", method, test, alpha=1e-3).members) == ["d"]


@every_test
def test_the_command_gives_the_same_answer(test, tmp_path):
    confounded(0).round(6).to_csv(path := tmp_path / "table.csv", index=False)
    arguments = ["test", str(path), "x", "y", "--given", "z", "--test", test, "--seed", "2", "--json"]
    printed = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert printed["log_p_value"] == pytest.approx(log_p(confounded(0).round(6), test, seed=2))
