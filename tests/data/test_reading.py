import bz2
import csv
import gzip
import json
import lzma
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import ROOT, run_command, shared

import sepset
from sepset import InputError
from sepset.data.read import files as reading
from sepset.data.read import grid
from sepset.data.read.files import read_source


def text(frame, **options):
    return frame.to_csv(**{"index": False, **options})


def aligned(frame):
    cells = frame.astype(object).where(frame.notna(), "NA")
    rows = [frame.columns, *cells.to_numpy()]
    return "\n".join("".join(f'"{cell}"'.rjust(14) for cell in row) for row in rows)


def with_thousands(frame, point, group):
    def spell(x):
        return f"{x:,}".translate({ord("."): point, ord(","): group})

    return text(
        frame.assign(**{n: frame[n].map(spell) for n in ("net price", "visits")}), sep=";", decimal=point
    )


SAVED = {
    "commas": text,
    "semicolons": lambda f: text(f, sep=";"),
    "tabs": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" "),
    "aligned": aligned,
    "padded": lambda f: text(f).replace(",", " , "),
    "quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "single quotes": lambda f: text(f, quoting=csv.QUOTE_NONNUMERIC, quotechar="'"),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands commas": lambda f: with_thousands(f, ".", ","),
    "thousands points": lambda f: with_thousands(f, ",", "."),
    "byte-order mark": lambda f: text(f).encode("utf-8-sig"),
    "windows": lambda f: text(f, lineterminator="\r\n").encode("cp1252"),
    "old mac line ends": lambda f: text(f, lineterminator="\r"),
    "excel unicode": lambda f: text(f, sep="\t").encode("utf-16"),
    "blank rows": lambda f: "\n" + text(f).replace("\n", "\n\n,,,,,,\n  \n", 5) + "\n\n",
    "trailing delimiters": lambda f: text(f).replace("\n", ",\n"),
    "trailing delimiters below the header": lambda f: text(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "title": lambda f: "Shop survey, 2024\n\n" + text(f),
    "padded title": lambda f: "Shop survey;;;;;;\nExported;Monday;;;;;\n" + text(f, sep=";"),
    "total": lambda f: text(f) + "Total,1,2,,,3,4\n",
    "R's write.csv": lambda f: text(f.set_axis(f.index + 1), index=True, na_rep="NA"),
    "R's write.table": lambda f: text(f, index=True, index_label=False, sep=" ", na_rep="NA"),
    "text row names": lambda f: text(f.rename(index="r{}".format), index=True, index_label=False, sep="\t"),
    "Tetrad's gaps": lambda f: text(f, sep="\t", na_rep="*"),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "bzip2": lambda f: bz2.compress(text(f).encode()),
    "xz": lambda f: lzma.compress(text(f).encode()),
    "parquet": lambda f: f.to_parquet(),
}


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "table [1]*.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(shop, save, assert_same, way):
    path = save(SAVED[way](shop))
    assert_same(shop, path)
    assert_same(shop, sepset.read_table(path))
    assert sepset.check(path) == sepset.check(sepset.read_table(path))


def test_clean_files_draw_no_warning(shop, save):
    assert sepset.check(save(text(shop))).warnings == ()
    assert sepset.check(save(text(shop[["visits", "margin"]]))).warnings == ()


@pytest.mark.parametrize(
    ("way", "words"),
    [("title", "--skip"), ("windows", "--encoding"), ("total", "a total"), ("R's write.csv", "row names")],
)
def test_guesses_are_reported(shop, save, way, words):
    with pytest.warns(sepset.SepsetWarning) as caught:
        sepset.read_table(save(SAVED[way](shop)))
    assert words in str(caught[0].message)


@pytest.mark.parametrize("columns", [slice(None), ["net price", "visits"], ["région", "member"], ["visits"]])
def test_no_header(shop, save, assert_same, columns):
    frame = shop.loc[:, columns]
    path = save(text(frame, header=False))
    assert_same(frame, path, names=False)
    assert "--no-header" in sepset.check(path).warnings[0]
    assert sepset.check(read_source(path, header=False)).warnings == ()
    assert_same(frame, save(text(frame)))


@pytest.mark.parametrize("columns", [["région", "member"], ["net price", "visits"]])
def test_a_title_as_wide_as_the_table(shop, save, assert_same, columns):
    assert_same(shop[columns], save("Shop survey, 2024\n\n" + text(shop[columns])))
    assert_same(shop[columns], save(text(shop[columns]).replace("\n", "\n\n", 3)))


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_other_delimiters_inside_cells(save, assert_same, delimiter):
    cells = np.random.default_rng(0).choice(["a, b", "c; d", '5" nail', "x|y", "'80s", "it's"], (60, 2))
    frame = pd.DataFrame(cells, columns=["one", "two"])
    assert_same(frame, save(text(frame, sep=delimiter)))


def test_numbers_as_names(shop, save):
    frame = shop[["net price", "visits", "margin"]]
    assert sepset.check(save(text(frame, header=[2001, 2002, 2003]))).used == ("2001", "2002", "2003")
    path = save(text(frame, header=[10, 50, 20]))
    assert list(sepset.read_table(path, header=True)) == ["10", "50", "20"]


def test_options_settle_what_is_ambiguous(save):
    path = save("note;x\nдом;цена\n1,234;1\n2,500;2\n".encode("cp1251"))
    frame = sepset.read_table(path, encoding="cp1251", skip=1, delimiter=";", decimal=",")
    assert frame.to_dict("list") == {"дом": [1.234, 2.5], "цена": [1, 2]}
    assert sepset.read_table(path, encoding="cp1251", skip=1, decimal=".")["дом"].tolist() == [1234, 2500]


def test_block_boundaries_change_nothing(shop, save, assert_same, monkeypatch):
    frame = shop.astype({"stars": object, "margin": object})
    frame.loc[250, ["stars", "margin"]] = "many", "?"
    monkeypatch.setattr(grid, "BLOCK_CELLS", 70)
    assert_same(frame, save(text(frame)))


def test_text_that_python_would_take_for_a_number_stays_text(save):
    frame = sepset.read_table(save('a,b,c\n1_1,inf,"x\ny"\n1_2,sup,"say ""z"""\n'))
    assert frame.to_dict("list") == {"a": ["1_1", "1_2"], "b": ["inf", "sup"], "c": ["x\ny", 'say "z"']}


def test_negative_numbers_as_accountants_write_them(save):
    frame = sepset.read_table(save('a,b\n"(1,200.5)",3-\n4.5,−2\n'))
    assert frame.to_dict("list") == {"a": [-1200.5, 4.5], "b": [-3, -2]}


def test_workbooks(shop, tmp_path, assert_same):
    path = tmp_path / "shop.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="Notes", index=False)
        dated = shop.assign(day=pd.date_range("2020", periods=len(shop)))
        dated.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
        book.sheets["Data"]["A1"] = "Shop survey"
    assert_same(shop, path)
    assert "'Data', and not 'Notes'" in sepset.check(path).warnings[0]
    assert list(sepset.read_table(path, sheet="Notes")) == ["note"]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        sepset.read_table(path, sheet="data")


BODY = "".join(f"{i},{i * i},{i % 3}\n" for i in range(300))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "holds no table"),
        ("a,b,a\n" + BODY, {}, "named 'a'"),
        ("a,b,c\n1,2\n" + BODY, {}, "Line 2 has 2 cells"),
        ("a,b,c\n" + BODY + "1,2,3,4\n", {}, "Line 302 has 4 cells"),
        ("a,b,c\n" + BODY + "1,2", {}, "Line 302 has 2 cells"),
        ("a,b,c,d\n" + BODY, {}, "Line [12] "),
        ("a\n" + BODY, {}, "Line 1 does not fit"),
        ("a,b\n" + BODY + BODY, {}, "2 names, but the rows have 3"),
        ("a,b,c\n" + BODY + "a,b,c\n" + BODY, {}, "Line 302 repeats the header"),
        ("a;b\n1;it's\0\n" + "2;x\n" * 99 + "1\n", {}, "Line 102 has 1 cell"),
        ('a,b,c\n1,"2,3\n' + BODY, {}, "Line 2 .* quotes"),
        ("a;b\n1,234;1\n2,345;2\n", {}, "'1,234'.*--decimal"),
        ("a;b\n1.234;1\n987;2\n", {}, "'1.234'.*--decimal"),
        (bytes(range(256)) * 9, {}, "not text"),
        (b"a,b\n\xff,1\n", {"encoding": "utf-8"}, "not valid utf-8"),
        ("a,b\n", {"encoding": "klingon"}, "Unknown encoding"),
        ("a,b\n", {"delimiter": "::"}, "one character"),
        ("a,b\n", {"sheet": "one"}, "does not apply"),
        (gzip.compress(BODY.encode())[:-20], {}, "damaged"),
        (b"PK\x03\x04 and no more", {}, "as a workbook"),
        (b"PAR1\x15 and no more PAR1", {}, "Parquet file, but is cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_files_are_refused_by_name(save, content, options, message):
    with pytest.raises(InputError, match=f"table .*{message}"):
        sepset.read_table(save(content), **options)


def test_bad_paths(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Check the path"):
            sepset.check(path)


def test_the_size_limit_holds_after_unpacking(save, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 2000)
    for content in (BODY, gzip.compress(BODY.encode())):
        with pytest.raises(InputError, match="past the limit"):
            sepset.read_table(save(content))


def test_a_file_that_cannot_fit_in_memory_is_refused(save, monkeypatch):
    monkeypatch.setattr(grid, "LARGE_FILE", 100)
    assert len(sepset.read_table(save("a,b,c\n" + BODY))) == 300
    monkeypatch.setattr(grid, "BYTES_PER_CELL", 10**12)
    with pytest.raises(InputError, match="GB is free"):
        sepset.read_table(save("a,b,c\n" + BODY))


def test_the_example_table_saved_in_other_ways(save, assert_same):
    path = ROOT / "examples" / "shop.csv"
    frame = pd.read_csv(path)
    for way in ("spaces", "decimal commas", "excel unicode", "title", "R's write.table", "gzip", "parquet"):
        assert_same(path, save(SAVED[way](frame)))


def test_a_plain_file_of_numbers_is_checked_without_heavy_imports(save):
    numbers = "".join(f"{i * 37 % 101},{i * i % 89},{i * 53 % 97}\n" for i in range(300))
    script = "import sys, sepset; sepset.check(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, save("a,b,c\n" + numbers)]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "scipy", "numba", "narwhals", "pyarrow", "clevercsv"} & set(loaded)


def test_command_reads_standard_input(shop):
    flags = ["--type", "stars=number", "--drop", "visits,cover", "--missing", "north", "--json"]
    done = run_command("check", "-", *flags, input=text(shop.assign(K=1), sep=";", decimal=","))
    expected = sepset.check(
        shop.assign(K=1), types={"stars": "number"}, drop=["visits", "cover"], missing="north"
    )
    assert json.loads(done.stdout) == expected.to_dict()
    assert done.stderr.endswith("warning: Set aside as constant: 'K'.\n")  # after any line of progress


def test_command_prints_a_table_or_one_line_of_error(shop, save):
    path = save(text(shop))
    assert run_command("check", path).stdout == f"{sepset.check(shop)}\n"
    done = run_command("check", path, "--type", "stars")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize(
    ("file", "rows", "numbers", "categories", "warning"),
    [
        ("messy/AirQualityUCI.xlsx", 9357, 13, 0, "Read -200"),
        ("messy/algerian_forest_fires.txt", 244, 11, 3, "constant: 'year'"),
        ("messy/asia_r_rownames.csv", 1000, 0, 8, "row names"),
        ("messy/oil_reservoirs.csv", 514, 10, 9, "'Field name'"),
        ("messy/sachs_excel_bom.csv", 853, 11, 0, ""),
        ("messy/winequality-red_semicolon.csv", 1599, 11, 1, "15% of the rows repeat"),
        ("real/NCI-60.csv", 47, 1190, 0, "named by position"),
        ("real/abalone.mixed.maximum.3.txt", 4177, 8, 1, "Neighbouring rows"),
        ("real/auto-mpg.data.mixed.max.3.categories.txt", 392, 6, 2, "Neighbouring rows"),
        ("real/lucas.csv", 2000, 0, 12, ""),
        ("real/sachs.2005.continuous.txt", 7466, 11, 0, ""),
        ("causal-learn/asia.txt.gz", 10000, 0, 8, ""),
    ],
)
def test_public_tables(file, rows, numbers, categories, warning):
    found = sepset.check(shared("data", file))
    kinds = [column.kind for column in found.columns if column.used]
    assert (found.rows, kinds.count("number"), kinds.count("category")) == (rows, numbers, categories)
    assert warning in " ".join(found.warnings) if warning else not found.warnings


def test_numbers_are_read_to_the_last_digit(save):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(50, 3)) * [1, 1e-12, 1e20], columns=list("abc")
    )
    pd.testing.assert_frame_equal(sepset.read_table(save(text(frame))), frame, check_exact=True)
