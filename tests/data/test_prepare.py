import datetime
import decimal
import json
import subprocess
import sys
import tracemalloc

import awkward
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sepset
from sepset import InputError
from sepset.data import limits
from sepset.data.check.prepare import prepare
from sepset.data.table import GAP

ROWS = 200


def noise(seed=0, rows=ROWS):
    return np.random.default_rng(seed).normal(size=rows)


def codes(levels, seed=0, rows=ROWS):
    return np.random.default_rng(seed).permutation(np.arange(rows) % levels)


def checked(values, **options):
    """The check of one column, K, beside a plain one, and the warnings."""
    found = prepare(pd.DataFrame({"K": values, "other": noise(99, len(values))}), **options)[1]
    return found.columns[0], " ".join(found.warnings)


def test_table_holds_the_users_values(shop):
    table, found = prepare(shop, keep_order=True)
    assert table.names == found.used == tuple(shop.columns)
    assert table.levels.tolist() == [3, 0, 0, 2, 3, 0, 5]
    assert table.gaps.tolist() == shop.isna().sum().tolist()
    assert found.warnings == ()
    for i, (_, series) in enumerate(shop.items()):
        if table.levels[i]:
            np.testing.assert_array_equal(table.columns[i], pd.Categorical(series).codes, strict=True)
        else:
            np.testing.assert_array_equal(table.columns[i], series.to_numpy(float), strict=True)
            assert (table.center[i], table.scale[i]) == pytest.approx((series.mean(), series.std(ddof=0)))


def reversed_categories(frame):
    words = {name: sorted(frame[name].dropna().unique())[::-1] for name in ("région", "cover", "stars")}
    return frame.assign(**{n: pd.Categorical(frame[n], [*w, "unused"]) for n, w in words.items()})


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).with_columns(pl.col("cover").cast(pl.Categorical)),
        lambda frame: pl.from_pandas(frame).with_columns(pl.col("stars").cast(pl.Int64)),
        pa.Table.from_pandas,
        lambda frame: pa.Table.from_pandas(frame.astype({"cover": "category"})),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(object).where(frame.notna(), "").map(str),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        reversed_categories,
    ],
)
def test_the_container_changes_nothing(shop, assert_same, convert):
    assert_same(shop, convert(shop))


def test_frames_need_no_pyarrow():
    script = """
import sys; sys.modules["pyarrow"] = None
import pandas, polars, sepset
cells = {"n": [1, None, 3, 4, 9], "s": ["a", "b", None, "a", "b"], "b": [True, None, False, True, True]}
for frame in pandas.DataFrame(cells), polars.DataFrame(cells, schema_overrides={"s": polars.Categorical}):
    print([(c.kind, c.missing) for c in sepset.check(frame).columns])
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert lines.splitlines() == 2 * ["[('number', 1), ('category', 1), ('category', 1)]"]


def test_arrays_are_named_by_position_and_not_copied_or_changed():
    array = np.random.default_rng(0).normal(size=(1000, 1000))
    array.flags.writeable = False
    for data in (array, pd.DataFrame(array, copy=False)):
        tracemalloc.start()
        table, _ = prepare(data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < array.nbytes / 3
        assert np.shares_memory(table.columns[table.index["7"]], array[:, 7])


def test_masked_cells_are_missing():
    array = np.ma.masked_greater(noise().reshape(-1, 2), 1)
    assert prepare(array, keep_order=True)[0].gaps.tolist() == array.mask.sum(axis=0).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_order_ignores_names_positions_scales_and_labels(seed, assert_same):
    rng = np.random.default_rng(seed)
    columns = [noise(seed * 10 + i) for i in range(6)]
    columns += [rng.permutation(columns[0]) for _ in range(4)]  # every moment ties
    columns += [codes(levels, seed + i) for i in range(3) for levels in (2, 3)]  # every count ties
    frame = pd.DataFrame(dict(enumerate(columns)))
    shuffled = frame[rng.permutation(frame.columns)]
    assert_same(frame, shuffled)
    assert_same(frame, shuffled.set_axis(frame.columns, axis=1), names=False)
    rescaled = shuffled * rng.choice([-1e150, -3, 0.5, 1e-150], frame.shape[1])
    assert prepare(frame)[0].names == prepare(rescaled)[0].names == prepare(shuffled + 1e9)[0].names


def test_order_ignores_row_order_short_of_ties(shop):
    assert prepare(shop)[0].names == prepare(shop.sample(frac=1, random_state=1))[0].names


@pytest.mark.parametrize(
    ("values", "kinds"),  # with no preference, then for a test of categories, then of numbers
    [
        (codes(2) == 1, "ccn"),
        (codes(2) * 0.37, "ccn"),
        (codes(5), "ccn"),
        (codes(5) * 0.5, "ccn"),
        (codes(5) + 1e9, "ccn"),
        (np.where(codes(7, 1) == 0, np.nan, codes(5)), "ccn"),
        ((codes(3) * 127 - 127).astype(np.int8), "ccn"),
        (codes(11), "ncn"),
        (codes(30) * 0.5, "ncn"),
        (codes(150).astype(np.uint8), "ncn"),
        (np.array([3, 1, 4, 1, 5, 9, 2, 6]), "ncn"),
        (noise(), "nnn"),
        (noise().astype(np.float32), "nnn"),
        (pd.Categorical(codes(20)), "ccc"),
        (pd.to_timedelta(noise(), "h"), "nnn"),
        ([decimal.Decimal(f"{x:.3f}") for x in noise()], "nnn"),
        ([f"${1000 * x:,.2f}" for x in abs(noise())], "nnn"),
        ([f"{x:.2f} %".replace(".", ",") for x in noise()], "nnn"),
    ],
)
def test_types(values, kinds):
    found = [checked(values, prefer=prefer)[0] for prefer in (None, "category", "number")]
    assert "".join(column.kind[0] for column in found) == kinds
    assert all(column.used for column in found)


def test_codes_used_as_quantities_draw_a_warning_unless_the_user_chose():
    assert "'K'" in checked(codes(3), prefer="number")[1]
    assert checked(codes(2), prefer="number")[1] == ""
    column, warnings = checked(codes(3), types={"K": "number"})
    assert (column.kind, warnings) == ("number", "")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.full(ROWS, 0.1), "constant"),
        (["k", None] * 100, "constant"),
        (np.full(ROWS, np.nan), "empty"),
        ([None] * ROWS, "empty"),
        (np.where(codes(10) == 0, noise(), np.nan), "mostly missing"),
        (np.arange(ROWS), "identifier"),
        (codes(ROWS) * 2 + 10**6, "identifier"),
        ([f"u{i}" for i in range(ROWS)], "identifier"),
        ([f"z{i}" for i in codes(70)], "too few rows per level"),
        (pd.date_range("2020", periods=ROWS), "date"),
        ([datetime.date(2020, 1, 1 + i) for i in codes(3)], "date"),
        ([f"{1 + i}/3/2020" for i in codes(20)], "date"),
        ([f"{1 + i} March 2020 10:30" for i in codes(20)], "date"),
        ([[i] for i in codes(3)], "neither"),
    ],
)
def test_useless_columns_are_set_aside_and_named(values, reason):
    column, warnings = checked(values)
    assert not column.used
    assert reason in column.note
    assert "'K'" in warnings
    if reason == "mostly missing":
        assert checked(values, protect="K")[0].used
    else:
        with pytest.raises(InputError, match=f"'K'.*{reason}"):
            checked(values, protect="K")


def test_a_given_type_keeps_a_column():
    assert checked(np.arange(ROWS), types={"K": "number"})[0].used
    assert checked([f"z{i}" for i in codes(70)], types={"K": "category"})[0].levels == 70
    assert checked(pd.Categorical(codes(4)), types={"K": "number"})[0].kind == "number"
    assert not checked(np.ones(ROWS), types={"K": "number"})[0].used


def test_ranks_and_spread_out_whole_numbers_are_not_identifiers():
    ranks = pd.DataFrame({name: noise(i) for i, name in enumerate("abc")}).rank()
    assert sepset.check(ranks.assign(ID=range(ROWS))).used == ("a", "b", "c")
    assert checked(np.sort((noise() * 1e6).round()))[0].used


def test_many_levels_stay_where_rows_support_them():
    values = codes(1000, rows=10_000)
    table, _ = prepare(pd.DataFrame({"K": [f"z{i:03}" for i in values]}))
    np.testing.assert_array_equal(table.columns[0], values.astype(np.int16), strict=True)
    with pytest.raises(InputError, match="limit of 5,000 levels"):
        checked(noise(rows=5001), types={"K": "category"})


def test_copies():
    x, k = np.where(codes(9) == 0, np.nan, noise()), codes(3)
    frame = pd.DataFrame(
        {
            "x": x,
            "k": k,
            "x2": 32 - 1.8 * x,
            "k2": np.array(list("cab"))[k],
            "x3": x.astype("f4"),
            "y": x[::-1],
        }
    )
    found = prepare(frame)[1]
    assert found.used == ("x", "k", "y")
    assert all(f"{name!r} (of {name[0]!r})" in found.warnings[0] for name in ("x2", "x3", "k2"))
    assert prepare(frame, protect=["x2"])[1].used == ("k", "x2", "y")
    assert prepare(frame, protect=["k", "k2"])[1].used == ("x", "k", "k2", "y")
    found = prepare(frame, keep_copies=True)[1]
    assert found.used == tuple(frame.columns)
    assert "'k2'" in found.warnings[0]


def with_words(values, *words):
    cells = [str(value) for value in values]
    cells[5 : 5 + len(words)] = words
    return cells


def test_gap_words_among_numbers_are_missing():
    column, warnings = checked(with_words(noise(), "NA", "*", "?", "None", " "))
    assert (column.kind, column.missing) == ("number", 5)
    assert "'*', '?', 'NA', 'None' as missing" in warnings


def test_a_stray_word_is_refused_until_it_is_named():
    cells = with_words(noise(), "oops")
    with pytest.raises(InputError, match=r"'K'.*row 6 holds 'oops'.*--missing"):
        checked(cells)
    assert checked(cells, missing="oops")[0][1:4] == ("number", 0, 1)
    assert checked(cells, drop="K")[0].note == "dropped"


def test_words_among_a_few_numbers_are_levels_but_not_silently():
    column, warnings = checked(with_words(codes(3), "None", "4+", "NA"))
    assert column[1:4] == ("category", 5, 1)
    assert "'K' ('4+', 'None')" in warnings


def test_none_is_a_level_and_na_can_be_one():
    cells = np.array(["None", "NA", "EU"])[codes(3)]
    assert checked(cells)[0].levels == 2
    assert checked(cells, types={"K": "category"})[0].levels == checked(pd.Categorical(cells))[0].levels == 3


def test_levels_spelled_two_ways_are_named():
    assert "'Yes' and 'yes'" in checked(np.array(["yes", "Yes", "no"])[codes(3)])[1]


def test_missing_codes_apply_to_every_kind_of_column_without_changing_the_frame():
    coded = codes(10) == 0
    frame = pd.DataFrame(
        {
            "x": np.where(coded, -200, noise()),
            "k": np.where(coded, -200, codes(3, 1)),
            "c": pd.Categorical(np.where(coded, -200, codes(3, 2))),
            "w": np.where(coded, "refused", np.array(["a", "b"])[codes(2, 3)]),
        }
    )
    before = frame.copy()
    table, found = prepare(frame, missing=["-200", "refused"], keep_order=True)
    assert found.warnings == ()
    assert table.levels.tolist() == [0, 3, 3, 2]
    assert all((~table.present(i) == coded).all() for i in range(4))
    assert (table.columns[1][coded] == GAP).all()
    pd.testing.assert_frame_equal(frame, before)


def test_ordinary_ties_at_the_ends_draw_no_warning():
    for values in (np.maximum(noise(), 0), np.clip(noise(), -1, 1), np.exp(2 * noise()).round()):
        assert checked(values)[1] == ""


def test_choosing_columns(shop):
    assert sepset.check(shop, columns=["stars", "visits,margin"], drop="margin").used == ("visits", "stars")
    assert prepare(shop, columns="stars", protect="visits")[1].used == ("visits", "stars")
    assert sepset.check(noise().reshape(-1, 4), drop=[1], types={0: "number"}).used == ("0", "2", "3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "Visit"}, "Did you mean 'visits'"),
        ({"columns": ["stars", "marign"]}, "Did you mean 'margin'"),
        ({"types": {"stars": "numbers"}}, "Did you mean 'number'"),
        ({"types": ["stars"]}, "must map"),
        ({"types": {"cover": "number"}}, "'cover' should hold numbers"),
        ({"missing": [[9]]}, "list of numbers and strings"),
        ({"missing": {"star": 9}}, "Did you mean 'stars'"),
        ({"missing": "star=9"}, "Did you mean 'stars'"),
        ({"missing": "8,9"}, "each missing code by itself"),
        ({"drop": "stars", "protect": "stars"}, "'stars' is needed"),
        ({"columns": []}, "No usable column"),
    ],
)
def test_bad_options(shop, options, message):
    with pytest.raises(InputError, match=message):
        prepare(shop, **options)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (noise(), "2-D"),
        ([[1, 2], [3]], "differ in length"),
        (None, "NoneType"),
        (pl.DataFrame({"a": noise()}).lazy(), "lazy"),
        (pd.DataFrame(), "Too few rows"),
        (np.ones((3, 2)), "Too few rows"),
        (np.ones((9, 2)), "No usable column.*constant"),
        (pd.DataFrame(noise().reshape(-1, 2), columns=[1, "1"]), "named '1'"),
        (pa.table([noise(), noise(1)], names=["a", "a"]), "named 'a'"),
        (pd.DataFrame({"a": np.append(noise(), np.inf)}), "'a' is infinite in row 201"),
        (pd.DataFrame({"a": np.append(codes(3), -np.inf)}), "'a' is infinite in row 201"),
        (pd.DataFrame({"a": with_words(noise(), "-Inf")}), "'a' is infinite in row 6"),
        (np.broadcast_to(0.0, (5, limits.MAX_COLUMNS + 1)), "columns, which is the limit"),
        (np.broadcast_to(0.0, (limits.MAX_ROWS + 1, 1)), "rows, which is the limit"),
        (np.broadcast_to(0.0, (10**6, 10**4)), "cells, which is the limit"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        prepare(data)


def test_the_check_survives_json_and_prints_safely(shop):
    found = sepset.check(shop.assign(**{"\x1b[2J": 1}))
    assert sepset.DataCheck.from_dict(json.loads(json.dumps(found.to_dict()))) == found
    assert "\x1b" not in str(found)
    assert str(found).startswith("300 rows; 7 of 8 columns used")


@pytest.mark.parametrize("kind", ["numbers", "categories"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_awkward_tables(kind, seed):
    for case, (frame, expected) in awkward.tables(kind, seed).items():
        if expected.startswith("refused"):
            with pytest.raises(InputError):
                sepset.check(frame)
            continue
        found = sepset.check(frame)
        assert bool(found.warnings) == ("named" in expected), case
        if expected.startswith("truth"):
            assert found.used == tuple("ABCDE"), case
        if "named" in expected:
            assert repr(frame.columns[-1]) in found.warnings[0], case
