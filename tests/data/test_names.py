"""Whole numbers that are names, whole numbers that are amounts, and counts that are mostly zero."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.data.check.prepare import prepare

ROWS = 3000


def driven_by(numbers, effects, seed=0):
    """A column of these numbers, which moves two others by these effects and links them in no other way."""
    rng = np.random.default_rng(seed)
    which = rng.integers(len(numbers), size=ROWS)
    level = np.asarray(effects)[which]
    treat = level + rng.logistic(size=ROWS) > 0
    return pd.DataFrame({"K": np.asarray(numbers)[which], "treat": treat, "y": level + rng.normal(size=ROWS)})


def kind_of(data, **options):
    return prepare(data, **options)[1].columns[0].kind


@pytest.mark.parametrize(
    "numbers",
    [range(1, 13), range(40), range(101, 121), range(10, 160, 10), [2 * n * n + 1001 for n in range(25)]],
)
def test_sites_are_categories(numbers):
    frames = [driven_by(numbers, np.random.default_rng(seed).normal(size=len(numbers))) for seed in range(5)]
    assert [kind_of(frame) for frame in frames] == ["category"] * 5
    (notice,) = sepset.check(frames[0]).warnings
    assert (notice.code, notice.columns) == ("numbers-as-names", ("K",))


def test_numbered_sites_make_no_false_edge():
    frame = driven_by(range(1, 13), np.random.default_rng(1).normal(size=12))
    graph = sepset.discover(frame, bootstrap=0, flexible=False).graph
    assert {frozenset(edge[:2]) for edge in graph.edges} == {frozenset(("K", "treat")), frozenset(("K", "y"))}


@pytest.mark.parametrize(
    "shape",
    [
        lambda u: 2 * u,
        lambda u: 8 * (u - 0.5) ** 2,
        lambda u: 2.0 * (u > 0.6),
        lambda u: np.sin(7 * u),
        lambda u: 0 * u,
    ],
)
@pytest.mark.parametrize("size", [12, 24, 60])
def test_amounts_stay_numbers(shape, size):
    check = sepset.check(driven_by(range(1, size + 1), shape(np.linspace(0, 1, size))))
    assert (check.columns[0].kind, check.warnings) == ("number", ())


def test_the_age_of_people_who_are_measured_again_stays_a_number():
    rng = np.random.default_rng(0)
    ages, traits = rng.normal(45, 10, 80).round(), rng.normal(size=(80, 2))
    measures = traits.repeat(6, axis=0) + 0.3 * rng.normal(size=(480, 2))
    assert kind_of(pd.DataFrame(measures).assign(K=ages.repeat(6))[["K", 0, 1]]) == "number"


def test_an_amount_that_each_cluster_has_stays_a_number():
    frame = driven_by(range(40), np.random.default_rng(0).normal(size=40))
    frame = frame.assign(school=frame.K, K=frame.K % 12 + 1)
    assert sepset.check(frame, drop="school").columns[0].kind == "category"
    assert sepset.check(frame, cluster="school").columns[0].kind == "number"


def test_a_given_type_or_a_test_of_numbers_keeps_the_number():
    frame = driven_by(range(1, 13), np.random.default_rng(0).normal(size=12))
    assert sepset.check(frame, types={"K": "number"}).warnings == ()
    _, check = prepare(frame, prefer="number")
    assert (check.columns[0].kind, check.warnings[0].code) == ("number", "names-as-quantity")


def test_the_order_of_rows_and_columns_changes_nothing(assert_same):
    frame = driven_by(range(1, 13), np.random.default_rng(0).normal(size=12))
    assert_same(frame, frame[frame.columns[::-1]])
    assert kind_of(frame.sort_values("y")) == "category"


@pytest.mark.parametrize("size", [5, 15])
def test_a_file_s_word_that_a_column_is_nominal_holds_unless_the_data_show_an_order(tmp_path, size):
    pyreadstat = pytest.importorskip("pyreadstat")
    arbitrary = np.random.default_rng(0).normal(size=size)
    for effects, is_coded in [(np.zeros(size), True), (arbitrary, True), (np.linspace(0, 2, size), False)]:
        frame = driven_by(range(1, size + 1), effects).astype(float)
        pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_measure={"K": "nominal"})
        assert ("K" in prepare(tmp_path / "t.sav")[0].coded) == is_coded


@pytest.mark.parametrize("scaled", [False, True])
def test_a_wide_table_of_counts_is_all_numbers(scaled):
    rng, shape = np.random.default_rng(0), (44, 400)
    counts = rng.poisson(3, shape) * (rng.random(shape) < 0.25)
    values = counts * rng.lognormal(size=shape) if scaled else counts
    frame = pd.DataFrame(values).assign(sick=np.arange(44) % 2)
    table, check = prepare(frame, protect=["sick"])
    assert [name for name, v in table.index.items() if table.levels[v]] == ["sick"]
    assert {notice.code for notice in check.warnings} <= {"copied-column"}


def test_a_wide_table_of_genotypes_stays_categories():
    assert prepare(np.random.default_rng(0).binomial(2, 0.3, (44, 400)))[0].levels.all()


def test_a_few_amounts_among_zeros_are_a_number():
    claims = np.append(np.zeros(200), [120, 870, 1500, 2300, 15_000])
    assert kind_of(pd.DataFrame({"K": claims})) == "number"
    assert kind_of(pd.DataFrame({"K": np.append(np.zeros(200), [1, 2, 3])})) == "category"
