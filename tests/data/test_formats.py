"""Files of the statistical packages, each written by that format's own library."""

import bz2
import datetime
import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from support import run_command, sampled, with_gaps

import sepset
from sepset import InputError
from sepset.data.check.prepare import load, prepare
from sepset.data.read.stamps import stamps_of


def words_as(frame, dtype):
    return frame.astype({name: dtype for name in frame if frame[name].dtype.kind not in "fiu"})


def plain(frame):
    """These packages hold a missing word as an empty one."""
    return words_as(frame, object).apply(
        lambda column: column.fillna("") if column.dtype == object else column
    )


def to_arff(frame, path):
    def quoted(cell):
        return "?" if pd.isna(cell) else f"'{cell}'" if " " in str(cell) else str(cell)

    lines = ["% A comment, with commas", "", "@RELATION table"]
    for name, column in frame.items():
        levels = "{" + ", ".join(map(quoted, sorted(column.dropna().unique()))) + "}"
        lines.append(f"@attribute {quoted(name)} {'numeric' if column.dtype.kind in 'fi' else levels}")
    rows = [",".join(map(quoted, row)) for row in frame.itertuples(index=False)]
    path.write_text("\n".join([*lines, "@data", *rows, ""]), encoding="utf-8")


WRITERS = {
    "114.dta": lambda f, p: plain(f).to_stata(p, write_index=False, version=114),
    "118.dta": lambda f, p: words_as(f, "category").to_stata(p, write_index=False, version=118),
    "t.sav": lambda f, p: pyreadstat.write_sav(plain(f), str(p)),
    "t.zsav": lambda f, p: pyreadstat.write_sav(plain(f), str(p), compress=True),
    "5.xpt": lambda f, p: pyreadstat.write_xport(plain(f), str(p), file_format_version=5),
    "8.xpt": lambda f, p: pyreadstat.write_xport(plain(f), str(p), file_format_version=8),
    "t.rds": lambda f, p: rdata.write_rds(p, words_as(f, "category")),
    "plain.rds": lambda f, p: rdata.write_rds(p, words_as(f, pd.StringDtype("python")), compression=None),
    "t.RData": lambda f, p: rdata.write_rda(p, {"t": words_as(f, "category")}, compression="xz"),
    "t.feather": lambda f, p: f.to_feather(p),
    "t.parquet": lambda f, p: f.to_parquet(p),
    "t.arff": to_arff,
}


@pytest.fixture(scope="module")
def mixed():
    frame = with_gaps(sampled("mixed", 0, nodes=7, rows=600)[0], 0.04)
    frame = frame.set_axis([f"v{i}" for i in range(frame.shape[1])], axis=1)
    words = [name for name in frame if frame[name].nunique() <= 10]
    assert 0 < len(words) < frame.shape[1]
    return frame.assign(**{n: frame[n].astype(object).map("level {}".format, "ignore") for n in words})


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_graph_of_its_csv(mixed, tmp_path, name):
    mixed.to_csv(tmp_path / "t.csv", index=False)
    WRITERS[name](mixed, tmp_path / name)
    expected = sepset.discover(tmp_path / "t.csv", bootstrap=0, n_jobs=1).graph
    assert expected.edges
    path = (tmp_path / name).rename(tmp_path / "no extension")
    assert sepset.discover(path, bootstrap=0, n_jobs=1).graph == expected
    assert sepset.check(path) == sepset.check(tmp_path / "t.csv") == sepset.check(sepset.read_table(path))


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_gives_one_line_with_its_name(mixed, tmp_path, name, capfd):
    path = tmp_path / name
    WRITERS[name](mixed, path)
    whole = path.read_bytes()
    for size in (
        0,
        1,
        3,
        9,
        40,
        80,
        500,
        1200,
        len(whole) // 3,
        len(whole) // 2 // 80 * 80,
        len(whole) * 4 // 5,
    ):
        if name.endswith("arff") and size > 1000:  # as with any text, only a cut that shortens a row shows
            size = whole.index(b"\n", size) + 4
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=f"^Cannot read .*{name}[^\n]*$"):
            sepset.check(path)
    assert capfd.readouterr() == ("", "")


def test_the_command_refuses_a_damaged_file_in_one_line(tmp_path):
    (tmp_path / "t.sav").write_bytes(b"$FL2 and no more")
    done = run_command("check", tmp_path / "t.sav")
    said = [line for line in done.stderr.splitlines() if not line.startswith("[")]  # but for progress
    assert (done.returncode, len(said)) == (2, 1)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(tmp_path, write):
    rng, path = np.random.default_rng(0), tmp_path / "t"
    frame = pd.DataFrame(
        {name: rng.integers(1, top, 300) for name, top in [("q", 4), ("same", 4), ("age", 60)]}
    )
    frame.loc[:9, ["q", "age"]] = 9, 60
    labels = {
        "q": {1: "never", 2: "at times", 3: "often", 4: "always", 9: "refused"},
        "same": {1: "other", 2: "other", 3: "x"},
        "age": {60: "Don't know"},
    }
    write(frame, str(path), variable_value_labels=labels)
    for data in (path, sepset.read_table(path)):
        table, _ = prepare(data, missing=[], keep_order=True)
        assert table.labels == (("never", "at times", "often", "refused"), ("1 other", "2 other", "3 x"), ())
        assert load(data).declared["age"].value_labels == {60: "Don't know"}
        for code in (9, "refused"):
            table, _ = prepare(data, missing={"q": code}, types={"q": "number"}, keep_order=True)
            np.testing.assert_array_equal(table.columns[0], frame.q.where(frame.q < 9))
        assert not prepare(data, prefer="number")[0].levels.any()


def test_declared_missing_values_are_gaps(tmp_path):
    frame = pd.DataFrame({"a": np.arange(100.0) % 50, "b": [*[0.0, 1.0, 2.0] * 30, *["a"] * 10]})
    pyreadstat.write_sav(frame[["a"]], str(tmp_path / "s"), missing_ranges={"a": [0, {"lo": 45, "hi": 49}]})
    pyreadstat.write_dta(frame[["b"]], str(tmp_path / "d"), missing_user_values={"b": ["a"]})
    assert [sepset.check(tmp_path / name).columns[0].missing for name in "sd"] == [12, 10]


def test_dates_in_a_stata_file(tmp_path):
    frame = pd.DataFrame({"day": pd.date_range("2020-02-27", periods=9), "x": np.arange(9) ** 0.5})
    frame.to_stata(tmp_path / "t", write_index=False, convert_dates={"day": "td"})
    np.testing.assert_array_equal(stamps_of(load(tmp_path / "t").column("day")), frame.day)


def test_r_files_with_several_objects(tmp_path):
    big = pd.DataFrame(
        {"f": pd.Categorical(["lo", "hi", "mid"] * 9, ["lo", "mid", "hi"]), "x": np.arange(27.0) ** 0.5}
    )
    matrix = np.random.default_rng(0).normal(size=(8, 2))
    rdata.write_rda(tmp_path / "t", {"m": matrix, "big": big, "note": "hello"})
    table, found = prepare(tmp_path / "t", keep_order=True)
    assert table.labels[0] == ("lo", "mid", "hi")
    assert "'big', and not: 'm'" in found.warnings[0]
    np.testing.assert_array_equal(sepset.read_table(tmp_path / "t", sheet="m"), matrix)
    rdata.write_rds(tmp_path / "t", "hello")
    with pytest.raises(InputError, match="no data frame"):
        sepset.check(tmp_path / "t")


def test_arff_with_strings_dates_accents_and_sparse_rows(tmp_path):
    head = "@relation t\n@attribute 'a b' real\n@attribute s string\n@attribute d date\n"
    head += "@attribute k{z,côte,'x, y'}\n@data\n"
    rows = "1,plain,2020-01-02,côte\n% note\n?, 'it\\'s', ?, z\n{1 'a, b', 2 ?, 3 'x, y'}\n"
    (tmp_path / "t").write_text(head + rows, encoding="utf-8")
    frame = sepset.read_table(tmp_path / "t")
    assert frame.s.tolist() == ["plain", "it's", "a, b"]
    assert frame.k.tolist() == ["côte", "z", "x, y"]
    np.testing.assert_array_equal(frame["a b"], [1, np.nan, 0])
    assert stamps_of(load(tmp_path / "t").column("d"))[0] == np.datetime64(datetime.date(2020, 1, 2))
    (tmp_path / "t").write_text(head + "1,a,?,q\n", encoding="utf-8")
    with pytest.raises(InputError, match="'k' holds 'q'"):
        sepset.check(tmp_path / "t")


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_a_named_index_is_a_column(shop, tmp_path, write):
    getattr(shop.set_index(["cover", "visits"]), write)(tmp_path / "t")
    assert set(sepset.check(tmp_path / "t").used) == set(shop)
    getattr(shop.sample(frac=1, random_state=0), write)(tmp_path / "t")
    assert len(sepset.check(tmp_path / "t").columns) == shop.shape[1]


def test_packed_files(mixed, tmp_path):
    WRITERS["118.dta"](mixed, tmp_path / "t")
    expected, whole = sepset.check(tmp_path / "t"), (tmp_path / "t").read_bytes()
    for packed in (gzip.compress(whole), bz2.compress(whole, 1), bz2.compress(whole, 5)):
        (tmp_path / "t").write_bytes(packed)
        assert sepset.check(tmp_path / "t") == expected
    with pytest.raises(InputError, match=r"--skip\) does not apply to a Stata file"):
        sepset.read_table(tmp_path / "t", skip=1)


@pytest.mark.parametrize("first", ["PAR1", "FEA1", "BZh1", "X", "A", "B", "RDX2x", "% change"])
def test_text_that_starts_like_another_format(tmp_path, first):
    (tmp_path / "t.dta").write_text("\n".join([first, *map(str, [2, 3, 2, 3, 2.5])]))
    assert sepset.check(tmp_path / "t.dta").used == (first,)


def test_words_as_bytes(shop, assert_same):
    assert_same(shop, shop.assign(région=[word.encode() for word in shop.région]))
