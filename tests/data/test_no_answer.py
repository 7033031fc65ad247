"""Codes for no answer, planted in columns whose real values are known."""

import json

import numpy as np
import pandas as pd
import pytest
from support import run_command

import sepset
from sepset.data.check.prepare import prepare

ROWS = 300
VALUES = {
    "ages": lambda rng: rng.integers(18, 80, ROWS),
    "hours": lambda rng: rng.integers(0, 60, ROWS),
    "incomes": lambda rng: rng.lognormal(8, 0.5, ROWS),
    "temperatures": lambda rng: rng.normal(8, 9, ROWS).round(1),
    "bmi": lambda rng: rng.normal(25, 4, ROWS).round(1).astype(np.float32),
    "scale": lambda rng: rng.integers(1, 6, ROWS),
    "long scale": lambda rng: rng.integers(1, 8, ROWS),
    "yes or no": lambda rng: rng.integers(1, 3, ROWS),
    "centred": lambda rng: rng.integers(-3, 4, ROWS),
    "shares": lambda rng: rng.random(ROWS).round(2),
    "ladder": lambda rng: rng.integers(0, 11, ROWS),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def planted(rng, kind, codes):
    values = VALUES[kind](rng)
    values[::10] = rng.choice(codes, ROWS // 10)
    return pd.DataFrame({"K": values})


def codes_of(check):
    return [notice.code for notice in check.warnings]


def gaps_of(data, **options):
    table, _ = prepare(data, **options)
    return np.flatnonzero(~table.present(table.index["K"])).tolist()


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("ages", [998, 999]),
        ("ages", [777, 888, 999]),
        ("ages", [99]),
        ("ages", [-9, -8, -1]),
        ("ages", [-1, 999]),
        ("hours", [-7, -2]),
        ("incomes", [-1]),
        ("incomes", [-99, -98]),
        ("incomes", [999_998, 999_999]),
        ("temperatures", [-99]),
        ("temperatures", [-999.9]),
        ("bmi", [99.9]),
        ("scale", [98, 99]),
        ("scale", [8, 9]),
        ("scale", [-1]),
        ("scale", [-9, -8, 99]),
        ("scale", [-99, -77]),
        ("long scale", [9]),
        ("yes or no", [7, 9]),
        ("ladder", [77, 88, 99]),
        ("ladder", [-9]),
        ("centred", [-9]),
        ("shares", [-1]),
    ],
)
def test_just_the_codes_become_missing(rng, kind, codes):
    frame = planted(rng, kind, codes)
    assert gaps_of(frame) == list(range(0, ROWS, 10))
    (notice,) = sepset.check(frame).warnings
    assert (notice.code, notice.columns) == ("no-answer-code", ("K",))
    assert notice.values["codes"] == list(map(str, sorted(codes)))
    assert sepset.check(frame, missing={"K": codes}).warnings == ()


@pytest.mark.parametrize("seed", range(5))
def test_real_values_stay_and_draw_no_warning(seed):
    rng = np.random.default_rng(seed)
    columns = [make(rng) for make in VALUES.values()]
    few = [[-1, 0, 1], [-2, -1, 1, 2], [-3, -1, 1, 3], [-1, 1, 3, 5], [0, 1, 3, 9], [0, 1, 10, 100]]
    few += [[3, 4, 5, 6, 8], [19, 49, 99], [9, 19, 29, 999], [4.99, 9.99, 14.99, 99.99]]
    columns += [rng.choice(levels, ROWS) for levels in few]
    columns += [rng.integers(0, 100, ROWS), rng.integers(-3, 30, ROWS), rng.poisson(2, ROWS)]
    columns += [rng.normal(9, 4, ROWS).round(), rng.geometric(0.1, ROWS)]
    columns += [np.minimum(rng.normal(75, 12, ROWS).round(), 99), np.exp(1 + rng.normal(size=ROWS)).round()]
    check = sepset.check(pd.DataFrame(dict(enumerate(columns))))
    assert check.warnings == ()
    assert not any(column.missing for column in check.columns)


@pytest.mark.parametrize(
    ("others", "codes"),
    [
        (range(18, 80), [500, 501]),
        (range(70, 90), [0]),
        (range(40), [-200]),
        ([1, 2, 3, 4], [8]),
        ([15, 20, 25, 30, 45], [99]),
    ],
)
def test_a_value_that_may_be_real_stays_with_a_warning(rng, others, codes):
    frame = pd.DataFrame({"K": np.append(rng.choice(others, ROWS), rng.choice(codes, ROWS // 10))})
    (notice,) = sepset.check(frame).warnings
    assert (notice.code, gaps_of(frame)) == ("possible-code", [])
    assert f"missing={codes}" in notice.remedy


def test_a_value_that_most_rows_hold_is_a_state(rng):
    days = pd.DataFrame({"K": np.where(rng.random(ROWS) < 0.9, 999, rng.integers(0, 20, ROWS))})
    assert (codes_of(sepset.check(days)), gaps_of(days)) == (["possible-code"], [])


def test_columns_confirm_each_other(rng):
    sensors = pd.DataFrame(rng.normal([5, 1000], [1, 200], (ROWS, 2)).round(1), columns=["a", "K"])
    sensors.iloc[::10] = -200
    assert gaps_of(sensors) == list(range(0, ROWS, 10))


def test_one_far_code_is_missing_but_not_among_thousands_of_counts(rng):
    assert gaps_of(pd.DataFrame({"K": np.append(VALUES["ages"](rng), 999)})) == [ROWS]
    genes = rng.poisson(rng.lognormal(0, 2, (40, 3000))) * (rng.random((40, 3000)) < 0.3)
    assert (genes.max(axis=0) == 99).any()
    assert not any(column.missing for column in sepset.check(genes).columns)


def test_an_empty_list_keeps_the_codes(rng, tmp_path):
    frame = planted(rng, "scale", [99]).assign(L=planted(rng, "ages", [999]).K)
    frame.to_csv(tmp_path / "t.csv", index=False)
    for missing, flag, gaps in [({"K": []}, "--missing=K=", [0, 30]), ([], "--missing=", [0, 0])]:
        check = sepset.check(frame, missing=missing)
        assert [column.missing for column in check.columns] == gaps
        assert json.loads(run_command("check", tmp_path / "t.csv", "--json", flag).stdout) == check.to_dict()


@pytest.mark.parametrize("kind", ["number", "log"])
def test_a_given_type_does_not_keep_the_codes(rng, kind):
    assert gaps_of(planted(rng, "scale", [-9]), types={"K": kind}) == list(range(0, ROWS, 10))


def test_counted_rows_have_the_codes_of_their_cases():
    frame = pd.DataFrame({"K": [1, 2, 3, 4, 5, 99], "n": [30, 50, 70, 50, 30, 20]})
    assert sepset.check(frame, counts="n").columns[0].missing == 20


def test_a_code_does_not_turn_an_effect_round(rng):
    treat = rng.integers(2, size=1000)
    score = np.clip((3 + treat + rng.normal(size=1000)).round(), 1, 7)
    silent = rng.random(1000) < np.where(treat, 0.02, 0.1)
    frame = pd.DataFrame({"treat": treat, "y": np.where(silent, 99, score)})
    effect = sepset.effect(frame, "treat", "y", graph=sepset.Graph(["treat", "y"], [("treat", "y")]))
    assert effect.estimate == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("levels", "gone"),
    [
        (["yes", "no", "Refused"], ["Refused"]),
        (["low", "high", "Don’t know", "prefer not to say"], ["Don’t know", "prefer not to say"]),
        (["a", "b", "9. Don't know / N/A"], ["9. Don't know / N/A"]),
        (["Approved", "Refused", "Unused offer"], []),
        (["Tested", "Refused"], []),
        (["lung", "colon", "unknown"], []),
        (["Refuse collector", "Driver", "Missing teeth", "Declining"], []),
    ],
)
def test_words_for_no_answer(rng, levels, gone):
    frame = pd.DataFrame({"K": rng.choice(levels, ROWS, p=None if len(gone) < 2 else [0.4, 0.4, 0.1, 0.1])})
    assert gaps_of(frame) == np.flatnonzero(frame.K.isin(gone)).tolist()
    assert codes_of(sepset.check(frame)) == (["no-answer-label"] if gone else [])
    assert gaps_of(frame, missing=[]) == []


def test_a_refusal_among_numbers_leaves_a_number(rng):
    ages = pd.Series(VALUES["ages"](rng)).astype(str).mask(np.arange(ROWS) < 5, "Refused")
    column = sepset.check(pd.DataFrame({"K": ages})).columns[0]
    assert (column.kind, column.missing) == ("number", 5)


def test_a_file_s_labels_decide(rng, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    items = np.where(np.arange(ROWS) < 30, 3, rng.integers(1, 3, ROWS))
    years = np.where(np.arange(ROWS) < 20, 21, rng.integers(0, 21, ROWS))
    frame = pd.DataFrame({"item": items, "years": years, "old": planted(rng, "ages", [99]).K}, dtype=np.int32)
    labels = {"item": {1: "yes", 2: "no", 3: "Unknown"}, "years": {21: "N/A"}, "old": {99: "80 or older"}}
    pyreadstat.write_dta(frame, str(tmp_path / "t.dta"), variable_value_labels=labels)
    check = sepset.check(tmp_path / "t.dta")
    assert [column.missing for column in check.columns] == [30, 20, 0]
    assert sepset.check(tmp_path / "t.dta", missing=[]).columns[0].levels == 3


def items(answers, code, columns="abc"):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {name: [code if i % 15 == 0 else rng.choice(answers) for i in range(ROWS)] for name in columns}
    )


def gaps(table):
    return [column.missing for column in prepare(table)[1].columns]


@pytest.mark.parametrize("code", [8, 55, 90, 255, -10])
def test_a_value_that_stands_apart_from_several_scales_is_a_code(code):
    assert gaps(items(range(1, 6), code)) == [20] * 3
    assert gaps(items(range(1, 6), code, "a")) == [0]


@pytest.mark.parametrize("code", [32767, 65535, 2**31 - 1, 1e20, 9.96921e36, -999.25])
def test_what_programs_fill_gaps_with_is_a_code(code):
    assert gaps(items(np.linspace(-3, 150, 999), code, "a")) == [20]


def test_huge_numbers_that_do_not_repeat_are_real():
    assert gaps(pd.DataFrame({"mass": 10.0 ** np.linspace(-30, 40, ROWS)})) == [0]


@pytest.mark.parametrize("word", ["Did not answer", "Don't know/Refused (VOL.)", "Undisclosed", "-99"])
def test_other_ways_to_write_no_answer(word):
    assert gaps(items(["red", "green", "blue"], word, "a")) == [20]


@pytest.mark.parametrize("word", ["Unknown", "DK/NA", "(Missing)", "Skipped"])
def test_a_word_for_not_known_is_missing_where_it_would_join_columns(word):
    assert gaps(items(["red", "green", "blue"], word)) == [20] * 3
    assert gaps(items(["red", "green", "blue"], word, "a")) == [0]


def test_denmark_is_an_answer():
    assert gaps(items(["SE", "FI", "DE"], "DK")) == [0] * 3
