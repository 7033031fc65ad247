"""Amounts, long numbers, limits and dates, as people spell them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sepset
from sepset import InputError
from sepset.data.check.prepare import load, prepare
from sepset.data.read.levels import levels_of
from sepset.data.read.stamps import stamps_of

AMOUNTS = np.random.default_rng(0).normal(500, 900, 60).round(2)


@pytest.fixture
def column(tmp_path):
    """Prepare a file with these cells in its first column."""

    def run(cells, **options):
        frame = pd.DataFrame({"K": cells, "x": np.arange(len(cells)) ** 0.5})
        frame.to_csv(tmp_path / "t.csv", index=False)
        table, found = prepare(tmp_path / "t.csv", keep_order=True, **options)
        assert found == prepare(sepset.read_table(tmp_path / "t.csv"), **options)[1]
        return table, found

    return run


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("${}", "-${}"),
        ("${}", "(${})"),
        ("$ {}", "$ ({})"),
        ("£{}", "£-{}"),
        ("₹{}", "−₹{}"),
        ("R$ {}", "-R$ {}"),
        ("CHF {}", "CHF {}-"),
        ("{} zł", "-{} zł"),
        ("{}\xa0€", "({} €)"),
        ("{}kg", "-{}kg"),
        ("{} µg/m³", "-{} µg/m³"),
        ("{} mg/100g", "-{} mg/100g"),
        ("+{}%", "-{}%"),
    ],
)
@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_amounts(column, positive, negative, marks):
    digits = [f"{abs(x):,.2f}".translate(str.maketrans(",.", marks)) for x in AMOUNTS]
    table, found = column([(negative if x < 0 else positive).format(d) for x, d in zip(AMOUNTS, digits)])
    np.testing.assert_array_equal(table.columns[0], AMOUNTS)
    assert "without their unit" in found.warnings[0]


def test_whole_amounts_and_zeros(column):
    values = np.append(1000 + 40 * abs(AMOUNTS).round(), [950, 0, 0, np.nan])
    for unit in "$€":
        cells = [*(f"{unit}{value:,.0f}" for value in values[:-3]), "0", f"{unit} -", "NA"]
        np.testing.assert_array_equal(column(cells)[0].columns[0], values)
    for cells in (
        [f"{x:,.0f} €" for x in values[:-3]],
        [f"{x:,.0f} €".replace(",", ".") for x in values[:-3]],
    ):
        with pytest.raises(InputError, match="decimals or thousands"):
            sepset.check(pd.DataFrame({"K": cells}))


def test_names_with_numbers_and_mixed_units_are_not_amounts(column):
    for spelling in ("Site {}", "{}b", "A{}", "{}-{}"):
        assert column([spelling.format(i % 12, 20) for i in range(120)])[0].levels[0] == 12
    assert "more than one unit" in column([f"{i} {'kg' if i % 2 else 'g'}" for i in range(60)])[1].warnings[0]


@pytest.mark.parametrize("word", ["<LOD", "< 0.{}", "ND", "BDL", "not detected", ">10{}"])
def test_values_beyond_a_limit_are_explained(column, word):
    with pytest.raises(InputError, match="detection limit is low"):
        column([word.format(i) if i % 3 == 1 else abs(x) for i, x in enumerate(AMOUNTS)])


def test_spreadsheet_errors_are_missing(column):
    errors = (
        "#N/A #DIV/0! #NAME? #NULL! #SPILL! #CALC! #GETTING_DATA #NV #WERT! #¡VALOR! #ЗНАЧ! Err:502 ##### .a"
    )
    assert column([*AMOUNTS, *errors.split()])[1].columns[0][1:4] == ("number", 0, 14)
    assert column(["#1", "#yes!", "#FFF", "#NAME?"] * 9)[1].columns[0][1:4] == ("category", 3, 9)


def test_dilutions_are_levels(column):
    assert column(["1:10", "1:20", "1:40", "neg"] * 9)[0].levels[0] == 4


def test_long_whole_numbers_keep_their_digits(column):
    codes = 2**60 + np.arange(60) % 3
    frames = pd.DataFrame({"K": codes}), pd.DataFrame({"K": codes}, dtype="Int64"), pl.DataFrame({"K": codes})
    for table in (column(codes)[0], *(prepare(frame)[0] for frame in frames)):
        assert table.labels[0] == tuple(map(str, codes[:3]))
    assert column(codes, missing=[codes[0].item()])[0].gaps[0] == 20
    steps = np.random.default_rng(0).integers(1000, size=60)
    assert not column(2**60 + steps)[1].columns[0].used
    np.testing.assert_array_equal(
        column(2**60 + steps, types={"K": "number"})[0].columns[0], steps - steps.min()
    )
    assert "identifier" in column(2**60 + 10**6 * np.unique(steps))[1].warnings[0]
    np.testing.assert_array_equal(column(10**14 * steps)[0].columns[0], 1e14 * steps)


def stamps(cells):
    return stamps_of(load(pd.DataFrame({"K": cells})).column("K"), "K")


DAYS = pd.date_range("2019-12-20", periods=30)
HOURS = pd.date_range("2020-01-13 09:30:15", periods=30, freq="h")
MONTHS = pd.date_range("2019-01-01", periods=30, freq="MS")
QUARTERS = pd.date_range("2019-01-01", periods=30, freq="QS")


@pytest.mark.parametrize(
    ("truth", "spelling"),
    [
        *(
            (DAYS, s)
            for s in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y", "%d-%b-%y", "%Y/%b/%d")
        ),
        *((DAYS, s) for s in ("%A, %B %d, %Y", "%a %d %b %Y", "%Y年%m月%d日", "%Y-%m-%dT00:00:00+01:00")),
        *((HOURS, s) for s in ("%Y-%m-%dT%H:%M:%S.000Z", "%m/%d/%Y %I:%M:%S %p", "%d%b%Y:%H:%M:%S")),
        *((HOURS, s) for s in ("%a %b %d %H:%M:%S %Y", "%Y/%m/%d %I:%M:%S %p GMT+0", "%d.%m.%Y, %H.%M.%S")),
        *(
            (MONTHS, s)
            for s in ("%Y-%m", "%b %Y", "%B %Y", "%b-%y", "%Ym%m", "%m/%Y", "%d/%m/%Y", "%m/%d/%Y")
        ),
        (pd.date_range("2019-12-02", periods=30, freq="7D"), "%G-W%V"),
    ],
)
def test_spellings_of_dates(column, truth, spelling):
    cells = [day.strftime(spelling) for day in truth]
    np.testing.assert_array_equal(
        stamps([*cells, None, "NA"]), [*truth.to_numpy(), *[np.datetime64("NaT", "s")] * 2]
    )
    assert column(cells)[1].columns[0].kind == "date"


@pytest.mark.parametrize(
    ("truth", "cells"),
    [
        (QUARTERS, [f"{day.year}Q{day.quarter}" for day in QUARTERS]),
        (QUARTERS, [f"Q{day.quarter} {day.year}" for day in QUARTERS]),
        (QUARTERS, QUARTERS.to_period("Q")),
        (DAYS, DAYS.date),
        (DAYS, DAYS.tz_localize("Europe/Paris")),
        (DAYS, pd.Categorical(DAYS)),
        (DAYS, pd.array(DAYS.date, pd.ArrowDtype(pa.date32()))),
        (DAYS, DAYS.strftime("%Y%m%d").astype(int)),
        (MONTHS, MONTHS.strftime("%Y%m").astype(int)),
        (HOURS, HOURS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
        (HOURS, HOURS.tz_localize("UTC").tz_convert("America/St_Johns").astype(str)),
        (HOURS - HOURS.normalize(), HOURS.time),
        (HOURS - HOURS.normalize(), HOURS.strftime("%I:%M:%S %p")),
        (pd.to_timedelta(range(24), "h"), [f"{hour:02}.00.00" for hour in range(24)]),
    ],
)
def test_dates_and_times_of_other_kinds(truth, cells):
    np.testing.assert_array_equal(stamps(cells), truth.as_unit("ns").to_numpy(), strict=True)


def test_polars_and_workbooks_keep_their_dates(tmp_path):
    cells = {"day": list(HOURS.date), "at": list(HOURS.time), "both": list(HOURS.to_pydatetime())}
    pd.DataFrame(cells).to_excel(tmp_path / "t.xlsx", index=False)
    zoned = pl.DataFrame(cells).with_columns(pl.col("both").dt.replace_time_zone("UTC"))
    for source in map(load, (pl.DataFrame(cells), zoned, pa.table(cells), tmp_path / "t.xlsx")):
        day, at, both = map(stamps_of, source.columns)
        np.testing.assert_array_equal(day + at, HOURS)
        np.testing.assert_array_equal(both, HOURS)


@pytest.mark.parametrize(
    "cells", [range(1990, 2020), range(200001, 200031), ["2019-20", "2020-21"], ["May", "June"]]
)
def test_other_columns_have_no_stamps(cells):
    assert stamps(list(cells)) is None


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2020", "02/02/2020", "03/02/2020"], "'01/02/2020' may have its day or its month first"),
        (["13/02/2020", "02/14/2020"], "not a date like the others"),
        ([*DAYS.astype(str), "2020-02-30"], "'2020-02-30'"),
        ([*DAYS.astype(str), "soon"], "'soon'"),
        ([datetime.date(9999, 12, 31)], "outside the years"),
    ],
)
def test_unclear_dates_are_refused(cells, message):
    with pytest.raises(InputError, match=f"'K'.*{message}"):
        stamps(cells)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([10, 2.5, None, 10], ("2.5", "10")),
        (["b", "10", "NA", "9"], ("9", "10", "b")),
        ([True, False, None, True], ("False", "True")),
        (pd.Categorical(["hi", "lo", None, "hi"], ["lo", "mid", "hi"], ordered=True), ("lo", "hi")),
        (pd.to_datetime(["2020-02-01", "2020-01-01", None, "2020-02-01"]), ("2020-01-01", "2020-02-01")),
    ],
)
def test_levels_of_any_column(cells, labels):
    codes, found = levels_of(load(pd.DataFrame({"K": cells})).column("K"), "K")
    assert (found, codes[0], codes[2], codes.dtype) == (labels, len(labels) - 1, -1, np.int64)
