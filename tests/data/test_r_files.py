"""Files that R itself wrote, with r_files/make.R. The expected values are those that the script states."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset import InputError
from sepset.data.read.files import read_source
from sepset.data.read.frames import from_memory
from sepset.data.read.stamps import stamps_of
from sepset.data.source import Unusable

FILES = Path(__file__).parent / "r_files"


@pytest.fixture(scope="module")
def frame():
    return sepset.read_table(FILES / "classes.rds")


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plain", [0.5, 1.5, None, 4]),
        ("whole", [1, None, 3, 4]),
        ("flag", ["True", None, "False", "True"]),
        ("word", ["café", None, "naïve", "x"]),
        ("month", ["Jan", "Feb", "Apr", None]),
        ("big", [-5_000_000_000, None, -1, 7]),
        ("age", [20, None, None, None]),
        ("job", ["baker", "clerk", None, "baker"]),
        ("code", ["a", "b", None, "a"]),
        ("stay", [1, 2, 30, 400]),
        ("rate", [1.5, 2.5, 3.5, 9]),
        ("z", [-1, 0, 1, None]),
        ("pair.lo", [1, 2, 3, 4]),
        ("pair.hi", [11, 12, 13, 14]),
        ("inner.u", [4, 3, 2, 1]),
    ],
)
def test_a_column_has_the_values_that_r_shows(frame, name, expected):
    assert cells(frame[name]) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("day", ["2020-02-29", None, "1900-01-01", "2021-01-01"]),
        ("far", ["1970-01-01", None, None, "1970-01-03"]),
        ("noon", ["2020-03-28 12:00", "2020-03-29 12:00", None, "2020-03-30 12:00"]),
        ("hours", ["2020-03-29 00:00", "2020-03-29 01:00", "2020-03-29 03:00", "2020-03-29 04:00"]),
        ("parts", ["2020-01-31 10:30", None, "1999-12-01 00:00", "2020-03-01 23:59"]),
    ],
)
def test_dates_are_on_the_clock_of_their_zone(frame, name, expected):
    found = stamps_of(from_memory(frame).column(name), local=True)
    np.testing.assert_array_equal(found, np.array(expected, "M8[ns]"))


def test_only_an_order_that_someone_chose_is_an_order(frame):
    ordered = {name: frame[name].cat.ordered for name in ("month", "wave", "chosen", "graded")}
    assert ordered == {"month": False, "wave": True, "chosen": True, "graded": True}
    assert list(frame.chosen.cat.categories) == ["low", "mid", "high"]


def test_what_the_file_declares_survives_a_frame_and_parquet(frame, tmp_path):
    source = read_source(FILES / "classes.rds")
    assert [notice.columns for notice in source.warnings] == [("far",)]
    assert isinstance(source.column("bag"), Unusable)
    assert isinstance(source.column("bytes"), Unusable)
    frame[["age"]].to_parquet(tmp_path / "t")
    for read in (source, from_memory(frame), from_memory(pd.read_parquet(tmp_path / "t"))):
        assert read.labels == {"age": "Age"}
        assert read.declared["age"].value_labels == {97: "Refused"}
        assert read.declared["age"].missing == (-1, 97, 99)


def test_the_text_format_of_old_versions(frame):
    pd.testing.assert_frame_equal(sepset.read_table(FILES / "text.rds"), frame.iloc[:, :4])


@pytest.mark.parametrize("name", ["workspace.RData", "model.rds", "series.rds"])
def test_the_table_is_found_among_other_objects(name):
    source = read_source(FILES / name)
    assert (source.column("x").tolist(), source.warnings) == ([1, 2, 4, 8, 9], ())


def test_tables_in_a_list_are_named_as_in_r():
    source = read_source(FILES / "list.rds")
    assert source.rows == 10
    assert "'waves$second', and not: 'waves[[1]]'" in source.warnings[0]
    assert read_source(FILES / "list.rds", sheet="waves[[1]]").rows == 5


def test_a_table_of_counts_is_not_taken_for_cases():
    with pytest.raises(InputError, match=r"but one table\. In R, save one with"):
        read_source(FILES / "counts.rds")


@pytest.mark.parametrize("extension", ["dta", "sav", "rds"])
def test_a_labelled_survey_gives_one_graph_in_every_format(extension):
    path, text = FILES / f"survey.{extension}", FILES / "survey.csv"
    assert read_source(path).labels == {"region": "Where do you live?"}
    ours, theirs = sepset.read_table(path), sepset.read_table(text)
    assert all(cells(ours[name]) == cells(theirs[name]) for name in theirs)
    graph = sepset.discover(path, bootstrap=0, n_jobs=1).graph
    assert graph == sepset.discover(text, bootstrap=0, n_jobs=1).graph
    assert {("region", "trust"), ("age", "trust"), ("trust", "voted")} <= set(graph.directed)


def test_a_yearly_series_brings_its_dates():
    assert sepset.read_table(FILES / "series.rds").time.dt.year.tolist() == [2000, 2001, 2002, 2003, 2004]
