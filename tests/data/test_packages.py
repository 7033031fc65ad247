"""Dates, encodings, comments and weights in the files of Stata, SPSS, SAS and Weka."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import sepset
from sepset import InputError
from sepset.data.read.files import read_source
from sepset.data.read.stamps import stamps_of

SPSS_2020 = 13_797_216_000  # seconds from 14 October 1582 to 1 January 2020
DAYS_2020 = 21_915  # from 1 January 1960


def column_of(folder, kind, display_format, values):
    frame = pd.DataFrame({"T": np.array(values, float)})
    getattr(pyreadstat, f"write_{kind}")(frame, str(folder / "t"), variable_format={"T": display_format})
    return read_source(folder / "t").column("T")


@pytest.mark.parametrize(
    ("kind", "display_format", "value", "expected"),
    [
        ("dta", "%tdnn/dd/CCYY", DAYS_2020, "2020-01-01"),
        ("dta", "%-td", -1, "1959-12-31"),
        ("dta", "%dD_m_Y", DAYS_2020, "2020-01-01"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", DAYS_2020 * 86_400_000 + 1500, "2020-01-01T00:00:01.5"),
        ("dta", "%tC", DAYS_2020 * 86_400_000 + 27_000, "2020-01-01"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tmMon_CCYY", 60 * 12 + 1, "2020-02-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("sav", "ADATE10", SPSS_2020, "2020-01-01"),
        ("sav", "QYR8", SPSS_2020, "2020-01-01"),
        ("sav", "MOYR8", SPSS_2020, "2020-01-01"),
        ("sav", "DATETIME23.2", SPSS_2020 + 61.25, "2020-01-01T00:01:01.25"),
        ("por", "DATE11", SPSS_2020, "2020-01-01"),
        ("xport", "MONYY7.", DAYS_2020, "2020-01-01"),
        ("xport", "YYMMDDS10.", DAYS_2020, "2020-01-01"),
        ("xport", "DTDATE9.", DAYS_2020 * 86_400, "2020-01-01"),
    ],
)
def test_date_formats(tmp_path, kind, display_format, value, expected):
    found = stamps_of(column_of(tmp_path, kind, display_format, [np.nan, value]))
    np.testing.assert_array_equal(found, np.array([None, expected], "M8[ns]"))


@pytest.mark.parametrize(
    ("kind", "display_format"),
    [("sav", "DTIME11"), ("sav", "TIME8"), ("xport", "TIME8."), ("xport", "DAYSFMT."), ("dta", "%ty")],
)
def test_durations_and_years_stay_numbers(tmp_path, kind, display_format):
    assert column_of(tmp_path, kind, display_format, [60, 200_000]).tolist() == [60, 200_000]


@pytest.mark.parametrize(("kind", "display_format", "unit"), [("sav", "TIME8", 1), ("dta", "%tcHH:MM", 1000)])
def test_times_within_a_day_are_times_of_day(tmp_path, kind, display_format, unit):
    found = stamps_of(column_of(tmp_path, kind, display_format, [0, 3600 * unit]))
    np.testing.assert_array_equal(found, np.array([0, 1], "m8[h]"))


@pytest.mark.parametrize("bad", [99_999_999, -1e30])
def test_an_impossible_date_costs_one_cell(tmp_path, bad):
    found = stamps_of(column_of(tmp_path, "dta", "%td", [DAYS_2020, bad]))
    np.testing.assert_array_equal(found, np.array(["2020", None], "M8[ns]"))
    assert [notice.code for notice in read_source(tmp_path / "t").warnings] == ["impossible-dates"]


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_text_in_another_encoding(tmp_path, kind):
    path = tmp_path / "t"
    frame = pd.DataFrame({"town": ["@@@@", "Köln"], "n": [1.5, 2]})
    getattr(pyreadstat, f"write_{kind}")(frame, str(path), column_labels=["@@@@", ""])
    path.write_bytes(path.read_bytes().replace(b"@@@@", "東京".encode("euc_jp")))
    source = read_source(path)
    assert (source.column("town").words[1], source.column("n").tolist()) == ("Köln", [1.5, 2])
    assert [notice.code for notice in source.warnings] == ["invalid-text"]
    source = read_source(path, encoding="euc_jp")
    assert source.column("town").words[0] == source.labels["town"] == "東京"
    with pytest.raises(InputError, match="Unknown encoding 'klingon'"):
        read_source(path, encoding="klingon")


def test_spss_declares_missing_words_and_nominal_columns(tmp_path):
    frame = pd.DataFrame({"word": ["a", "zz", "b"], "job": [3.0, 1.0, 2.0]})
    options = {"missing_ranges": {"word": ["zz"]}, "variable_measure": {"job": "nominal"}}
    pyreadstat.write_sav(frame, str(tmp_path / "t"), **options)
    assert sepset.read_table(tmp_path / "t").word.isna().tolist() == [False, True, False]
    assert read_source(tmp_path / "t").declared["job"].nominal


def test_months_that_stata_encoded_by_the_alphabet_have_no_order(tmp_path):
    months = ["Jan", "Feb", "Mar", "Apr"]
    labels = {"sorted": dict(enumerate(sorted(months))), "chosen": dict(enumerate(months))}
    frame = pd.DataFrame(dict.fromkeys(labels, np.arange(4)))
    pyreadstat.write_dta(frame, str(tmp_path / "t"), variable_value_labels=labels)
    assert [column.ordered for column in read_source(tmp_path / "t").columns] == [False, True]


@pytest.mark.parametrize(
    ("start", "message"),
    [(b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV", "without a password"), (b"**COMPRESSED** " * 5, "PROC CIMPORT")],
)
def test_a_sound_file_that_cannot_be_read_is_not_called_damaged(tmp_path, start, message):
    (tmp_path / "t").write_bytes(start + bytes(200))
    with pytest.raises(InputError, match=message):
        read_source(tmp_path / "t")


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_an_index_that_is_only_in_the_metadata(tmp_path, write):
    frame = pd.DataFrame({"x": [1.5, 2, 3]}, pd.RangeIndex(2000, 2015, 5, name="year"))
    getattr(frame, write)(tmp_path / "t")
    assert sepset.read_table(tmp_path / "t").year.tolist() == [2000, 2005, 2010]


ARFF = "@relation r % one\n@attribute a real % {two}\n@attribute b {'5% off',it's} % {three}\n@data % four\n"


def test_arff_comments_and_weights(tmp_path):
    rows = "1,'5% off' % it's, fine\n2,it's, {3} % 'a\n{0 3},{0.5}\n{0 4, 1 '5% off'} {2}\n{}\n{0 6}\n"
    (tmp_path / "t").write_text(ARFF + rows)
    frame = sepset.read_table(tmp_path / "t")
    assert frame.a.tolist() == [1, 2, 3, 4, 0, 6]
    assert frame.b.tolist()[:2] == ["5% off", "it's"]
    assert frame[read_source(tmp_path / "t").weight_column].tolist() == [1, 3, 0.5, 2, 1, 1]
    (tmp_path / "t").write_text(ARFF + "1,it's,{-1}\n")
    with pytest.raises(InputError, match="Line 5 has the weight '-1'"):
        read_source(tmp_path / "t")


def test_arff_weights_weigh_the_rows(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=200), "b": rng.normal(size=200), "w": rng.uniform(1, 4, 200)})
    rows = "".join(f"{a!r},{b!r},{{{w!r}}}\n" for a, b, w in frame.itertuples(index=False))
    (tmp_path / "t").write_text(f"@relation r\n@attribute a real\n@attribute b real\n@data\n{rows}")
    weighted = sepset.ci_test(frame, "a", "b", weights="w").p_value
    assert weighted != pytest.approx(sepset.ci_test(frame, "a", "b").p_value)
    for data in (tmp_path / "t", sepset.read_table(tmp_path / "t")):
        assert sepset.ci_test(data, "a", "b").p_value == pytest.approx(weighted)
