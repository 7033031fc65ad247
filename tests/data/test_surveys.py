"""Survey exports, missing codes and gene tables."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from support import run_command

import sepset
from sepset import InputError
from sepset.data.check.prepare import prepare

ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def save(tmp_path):
    def write(rows):
        with open(tmp_path / "t.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / "t.csv"

    return write


def said(values, **options):
    return " ".join(sepset.check(pd.DataFrame({"K": values}), **options).warnings)


@pytest.mark.parametrize("rows", [12, ROWS])
@pytest.mark.parametrize("answers", [["Yes", "No"], [1, 2, 3]])
@pytest.mark.parametrize("extra", [1, 2])
def test_question_texts_are_not_answers(rng, save, assert_same, rows, answers, extra):
    frame = pd.DataFrame(rng.choice(answers, (rows, 4)), columns=["Q1", "Q2", "Q3", "Q4"])
    more = [[f"Is {q} so,\nor not?" for q in frame], [json.dumps({"ImportId": q}) for q in frame]]
    path = save([frame.columns, *more[:extra], *frame.to_numpy()])
    assert_same(frame, path)
    assert "more of the header: 'Is Q1 so" in sepset.check(path).warnings[0]
    assert len(sepset.read_table(path, header=True)) == rows + extra
    assert rows < ROWS or "more of the header" in " ".join(sepset.check(pd.read_csv(path)).warnings)


def test_item_names_under_a_question_name_its_columns(rng, save):
    head = [
        ["Respondent", "Happy?", "Rate", "", "Travel", ""],
        ["", "Response", "Price", "Speed", "Bus", "Car"],
    ]
    body = [
        [f"r{i}", *rng.choice(["Agree", "Disagree"], 3), rng.choice(["Bus", ""]), rng.choice(["Car", ""])]
        for i in range(ROWS)
    ]
    found = sepset.check(save(head + body), types={"Travel: Bus": "category"})
    assert (found.rows, found.used) == (ROWS, ("Happy?", "Rate: Price", "Rate: Speed", "Travel: Bus"))
    assert "blanks: 'Travel: Car'. If a blank is an answer" in found.warnings[-1]


def test_a_row_of_units_is_left_out(rng, save, assert_same):
    frame = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["body height", "body mass"])
    assert_same(frame, save([frame.columns, ["cm", "kg"], *frame.to_numpy()]))


@pytest.mark.parametrize(
    "first", [["rare", "a", "x"], ["NA", "NA", "NA"], ["rare", "", "x"], ["<1", "<2", "<3"]]
)
def test_an_unusual_first_row_is_still_data(rng, save, first):
    body = np.array([rng.choice(levels, ROWS) for levels in (["p", "q", ""], ["a", "b", ""], ["x", "y"])]).T
    assert sepset.check(save([["A", "B", "C"], first, *body])).rows == ROWS + 1


@pytest.mark.parametrize("title", [["Shop survey", " 2024"], ["Visits by region", " all shops"], ["Table 1"]])
def test_a_title_as_wide_as_a_table_of_words(rng, save, assert_same, title):
    frame = pd.DataFrame(
        rng.choice(["north", "south", "east"], (60, len(title))), columns=["from", "to"][: len(title)]
    )
    path = save([title, frame.columns, *frame.to_numpy()])
    assert_same(frame, path)
    assert "as a title" in sepset.check(path).warnings[0]


def test_one_column_with_decimal_commas(rng, tmp_path):
    values = np.append(rng.normal(50, 30, 40).round(2), [7, np.nan])
    cells = [f"{value:g}".replace(".", ",") for value in values]
    (tmp_path / "t").write_text("\n".join(["net price", *cells]))
    np.testing.assert_array_equal(sepset.read_table(tmp_path / "t")["net price"], values)
    (tmp_path / "t").write_text("\n".join(["x", *(f"{i},{i % 3}" for i in range(1, 20))]))  # R's row numbers
    assert set(sepset.read_table(tmp_path / "t").x) == {0, 1, 2}


def test_a_repeated_name_can_be_left_out(rng, save):
    path = save(
        [["a", "Complete?", "b", "Complete?"], *([x, "Yes", y, "No"] for x, y in rng.normal(size=(30, 2)))]
    )
    assert sepset.check(path, drop="Complete?").used == sepset.check(path, columns="a,b").used == ("a", "b")
    with pytest.raises(InputError, match=r"named 'Complete\?'.*--drop"):
        sepset.check(path)


def test_identifiers(rng):
    serial = rng.permutation(118_000_000_000 + rng.integers(1000, 90_000, ROWS).cumsum())
    assert "identifier or a row number: 'K'" in said_beside(serial, "K", rng)
    repeated = rng.integers(1000, 1060, ROWS)
    for name in ("record_id", "Respondent ID", "userId", "ID", "SEQN", "Case Number"):
        assert f"like an identifier: {name!r}" in said_beside(repeated, name, rng)
    for name in ("lipid", "COVID", "idle"):
        assert said_beside(repeated, name, rng) == ""


def said_beside(values, name, rng):
    return " ".join(sepset.check(pd.DataFrame({name: values, "x": rng.normal(size=ROWS)})).warnings)


@pytest.mark.parametrize("tick", ["Bus", 1.0])
def test_a_tick_box_typed_as_a_category_has_two_levels(rng, tick):
    ticked = rng.random(ROWS) < 0.1
    table, _ = prepare(pd.DataFrame({"K": pd.Series([tick] * ROWS).where(ticked)}), types={"K": "category"})
    np.testing.assert_array_equal(table.columns[0], ticked)
    assert (table.gaps[0], table.labels[0][0]) == (0, "")


def test_codes_of_one_column(tmp_path):
    frame = pd.DataFrame(
        {"hbp": np.arange(60) % 3, "a=b": np.arange(60) % 4, "w": ["1=yes", "2=no", "9=?"] * 20}
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    done = run_command(
        "check", tmp_path / "t.csv", "--json", *(f"--missing={c}" for c in ("hbp=2", "a=b=3", "9=?"))
    )
    found = sepset.check(frame, missing={"hbp": 2, "a=b": [3], "w": "9=?"})
    assert json.loads(done.stdout) == found.to_dict()
    assert [column.missing for column in found.columns] == [20, 15, 20]


@pytest.fixture
def genes(rng):
    values = rng.poisson(rng.lognormal(3, 1.5, (ROWS, 1)) * rng.lognormal(0, 0.4, (ROWS, 12))) + rng.random(
        (ROWS, 12)
    )
    return pd.DataFrame(values, [f"g{i}" for i in range(ROWS)], [f"s{i}" for i in range(12)])


@pytest.mark.parametrize("label", [None, "gene"])
def test_genes_in_rows_are_noticed_and_can_be_turned(genes, tmp_path, assert_same, label):
    genes.assign(note="a gene")[["note", *genes]].to_csv(tmp_path / "t", index_label=label)
    for data in (tmp_path / "t", genes):
        assert "--transpose" in " ".join(sepset.check(data).warnings)
    turned = sepset.read_table(tmp_path / "t", transpose=True)
    assert_same(genes.T, turned)
    assert sepset.check(turned).warnings == ("Left out as notes on the rows: 'note'.",)


def test_a_mixed_table_can_be_turned(shop, tmp_path, assert_same):
    shop.T.to_csv(tmp_path / "t")
    assert_same(shop, sepset.read_table(tmp_path / "t", transpose=True, header=True))


def test_named_rows_of_ordinary_variables_draw_no_warning(rng, genes):
    common = rng.normal(size=(ROWS, 1))
    for values in (
        rng.normal(size=genes.shape),
        common + rng.normal(0, 0.2, genes.shape) + 5 * np.arange(12),
    ):
        assert sepset.check(pd.DataFrame(values, genes.index)).warnings == ()
