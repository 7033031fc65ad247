"""Reading roles: clocks, grids, backgrounds, lags and halves."""

import numpy as np
import pandas as pd
import pytest

from sepset import InputError
from sepset.data.halves import half_of
from sepset.data.reading import Reading
from sepset.design.background import Background
from sepset.design.time.calendar import background_of
from sepset.design.time.lagging import lagged
from sepset.run.study import open_study

STEPS = 120
KEPT = np.delete(np.arange(STEPS), [7, 8, 50, *range(70, 85)])


def noise(rows, seed=0, **columns):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["a", "b"]).assign(
        **columns
    )


def read(frame, **roles):
    study = open_study(frame, Reading(**roles))
    return study.whole, study.check


def dates(freq, **options):
    return pd.date_range("2019-03-01", periods=STEPS, freq=freq, **options)


JITTER = pd.to_timedelta(np.random.default_rng(0).integers(-5, 6, STEPS), "s")
CLOCKS = {
    "hours": (dates("h"), "1 hour"),
    "hours over a change of clocks": (dates("6h", tz="UTC").tz_convert("Europe/Berlin"), "6 hours"),
    "a logger": (dates("10min") + JITTER, "10 minutes"),
    "days over a change of clocks": (dates("D", tz="Europe/Berlin"), "1 day"),
    "days as text": (dates("D").strftime("%d/%m/%Y"), "1 day"),
    "days as numbers": (dates("D").strftime("%Y%m%d").astype(int), "1 day"),
    "weekdays": (dates("B"), "1 weekday"),
    "weeks": (dates("W"), "1 week"),
    "four weeks": (dates("4W"), "4 weeks"),
    "months' ends": (dates("ME"), "1 month"),
    "months as text": (dates("MS").strftime("%b %Y"), "1 month"),
    "periods": (pd.period_range("1990-01", periods=STEPS, freq="M"), "1 month"),
    "quarters": (dates("QS").to_period("Q").astype(str), "1 quarter"),
    "years": (dates("YE"), "1 year"),
    "every fifth year": (1400 + 5 * np.arange(STEPS), "1 step"),
    "rounded years": ((1990 + np.arange(STEPS) / 12).round(3), "1 step"),
    "ordered labels": (pd.Categorical.from_codes(range(STEPS), [f"w{i}" for i in range(STEPS)], True), None),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_a_clock_gives_its_steps_despite_gaps_and_shuffling(name):
    stamps, step = CLOCKS[name]
    frame = noise(STEPS, t=stamps)
    kept = np.arange(STEPS) if step is None else KEPT
    table, check = read(frame.iloc[kept].sample(frac=1, random_state=0), time="t")
    assert table.roles.time.tolist() == kept.tolist()
    assert table.columns[table.index["a"]].tolist() == frame.a[kept].tolist()
    assert table.roles.timeline.step.span() == (step or "1 step")
    assert not check.warnings


@pytest.mark.parametrize(
    ("freq", "formats"),
    [
        ("h", ["%Y-%m-%d", "%H:%M"]),
        ("h", ["%Y-%m-%d", "%H"]),
        ("MS", ["%Y", "%m"]),
        ("MS", ["%Y", "%B"]),
        ("D", ["%Y", "%m", "%d"]),
        ("h", ["%Y", "%m", "%d", "%H"]),
    ],
)
def test_a_time_may_be_several_columns(freq, formats, tmp_path):
    noise(STEPS, **{part: dates(freq).strftime(part) for part in formats}).iloc[KEPT].to_csv(
        path := tmp_path / "t.csv", index=False
    )
    assert read(path, time=formats)[0].roles.time.tolist() == KEPT.tolist()


def test_roles_may_be_in_a_frames_index():
    table, _ = read(panel().set_index(["u", "t"]), time="t", unit="u")
    assert table.roles.time.tolist() == panel().sort_index().t.tolist()


def test_units_may_start_on_different_weekdays():
    days = [
        pd.Timestamp("2020-01-06") + pd.Timedelta(days=unit + 7 * week)
        for unit in range(7)
        for week in range(5)
    ]
    table, _ = read(noise(35, t=days, u=np.repeat(range(7), 5)), time="t", unit="u")
    assert table.roles.timeline.step.span() == "1 week"
    assert (np.diff(table.roles.time.reshape(7, 5)) == 1).all()


def test_rows_off_the_grid_or_without_a_time_are_left_out_and_counted():
    times = np.arange(40.0)
    times[[10, 20]] = 10.5, np.nan
    table, check = read(noise(40, t=times), time="t")
    assert table.roles.time.tolist() == [t for t in range(40) if t not in (10, 20)]
    assert [("10.5" in warning, "no time" in warning) for warning in check.warnings] == [(0, 1), (1, 0)]


RANDOM_TIMES = np.random.default_rng(0).exponential(size=60).cumsum()


@pytest.mark.parametrize(
    ("columns", "roles", "message"),
    [
        ({"t": np.arange(60) // 2}, {"time": "t"}, "time 0 is repeated in 't'.*unit="),
        (
            {"t": np.arange(60) % 20, "u": np.arange(60) // 30},
            {"time": "t", "unit": "u"},
            "repeated.*'u' '0'",
        ),
        ({"t": RANDOM_TIMES}, {"time": "t"}, "irregular.*Resample"),
        ({"t": (RANDOM_TIMES * 9).round() + np.arange(60)}, {"time": "t"}, "irregular"),
        ({"t": [*range(8), *[None] * 52]}, {"time": "t"}, "Too few steps"),
        ({"t": 1, "u": range(60)}, {"time": "t", "unit": "u"}, "Too few steps"),
        ({"t": list("xyz") * 20}, {"time": "t"}, "'x', which is not a date"),
        ({"t": np.nan}, {"time": "t"}, "'t' is empty"),
        ({"t": range(60)}, {"time": "tt"}, "Unknown column 'tt'"),
        ({"t": range(60)}, {"time": "t", "unit": "t"}, "two roles"),
        ({"t": range(60)}, {"time": np.arange(60)}, "name of a column"),
        ({"t": range(60)}, {"time": "t", "season": 1}, "season must be"),
        ({"t": range(60)}, {"time": "t", "season": "week"}, "season must be"),
        ({"t": range(60)}, {"time": "t", "season": 40}, "2 full cycles"),
        ({"t": range(60)}, {"time": "t", "difference": "c"}, "In difference: Unknown column 'c'"),
        ({"t": range(60), "c": list("xy") * 30}, {"time": "t", "difference": "c"}, "has no changes"),
        ({}, {"lags": 2}, "lags needs time"),
        ({"u": range(60)}, {"unit": "u"}, "more than one row"),
        ({"e": ["odd"] + ["x"] * 59}, {"environment": "e"}, "only one row: 'odd'"),
        ({"e": list("xy") * 30}, {"environment": "e", "interventions": {"x": ["aa"]}}, "Unknown column 'aa'"),
        ({"e": list("xy") * 30}, {"environment": "e", "interventions": {"z": ["a"]}}, "of 'e'.*'z'"),
        ({"e": list("xy") * 30}, {"environment": "e", "interventions": ["a"]}, "must map"),
    ],
)
def test_bad_roles_are_refused(columns, roles, message):
    with pytest.raises(InputError, match=message):
        read(noise(60, **columns), **roles)


def test_an_environment_is_matched_however_its_number_is_written():
    for key in (2, 2.0, "2", np.int64(2)):
        table, _ = read(noise(60, e=[1.0, 2.0] * 30), environment="e", interventions={key: "b"})
        assert np.argwhere(table.targeted).tolist() == [[1, table.index["b"]]]


def panel(units=30, waves=8):
    unit, time = np.divmod(np.arange(units * waves), waves)
    return noise(len(unit), u=unit, t=time).sample(frac=0.85, random_state=0)


def test_columns_that_the_roles_fix_are_set_aside_by_name():
    frame = panel()
    frame = frame.assign(sex=frame.u % 2 == 0, tax=np.sin(frame.t), age=np.sqrt(frame.u) + frame.t)
    table, check = read(frame, time="t", unit="u")
    assert set(table.names) == set(check.used) == {"a", "b"}
    notes = {column.name: column.note for column in check.columns}
    assert "within each 'u'" in notes["sex"] and "each wave" in notes["tax"] and "and time" in notes["age"]
    days = dates("D")
    assert set(read(noise(STEPS, t=days, day=days.day_name()), time="t")[0].names) == {"a", "b"}


def test_lags_agree_with_a_join_on_unit_and_time():
    frame = panel()
    wide = lagged(read(frame, time="t", unit="u")[0], 2)
    values = frame.set_index(["u", "t"])
    assert 0.9 < wide.rows / (frame.t - frame.groupby("u").t.transform("min") >= 2).sum() <= 1
    for name, lag, column in zip(wide.names, wide.lags, wide.columns):
        np.testing.assert_array_equal(
            column, values[name].reindex(list(zip(wide.roles.unit, wide.roles.time - lag)))
        )


@pytest.mark.parametrize("units", [2, 30])
def test_the_background_is_a_least_squares_fit(units):
    frame = panel(units, 600 // units)
    frame["a"] = (frame.a + frame.u + np.sqrt(frame.t)).mask(frame.b > 1)
    table, _ = read(frame, time="t", unit="u", season=4)
    values, seen = table.columns[table.index["a"]], table.present(table.index["a"])
    phases = pd.get_dummies(table.roles.time if units == 30 else table.roles.time % 4)
    # A cubic spline is a cubic, and one more from each inner knot: three for the seven terms of 300 steps.
    time = table.roles.time / table.roles.time.max()
    knots = np.quantile(np.unique(time), [0.25, 0.5, 0.75])
    spline = [*(time**power for power in (1, 2, 3)), *(np.maximum(time - knot, 0) ** 3 for knot in knots)]
    design = np.column_stack([pd.get_dummies(table.roles.unit), phases, *spline]).astype(float)[seen]
    expected = values[seen] - design @ np.linalg.lstsq(design, values[seen])[0]
    np.testing.assert_allclose(background_of(table).residual(values)[seen], expected, atol=1e-5)


def test_helpers_remove_from_a_category_what_its_groups_explain():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(50), 8)
    frame = noise(400, u=groups, c=np.array(list("xyz"))[(groups % 3 + (rng.random(400) < 0.4)) % 3])
    table, count = Background.of_groups(groups).removed_from(read(frame, unit="u")[0])
    design = np.column_stack([np.ones(400), *table.columns[-count:]])
    own = (frame.c == "x").astype(float)
    left = own - design @ np.linalg.lstsq(design, own)[0]
    np.testing.assert_allclose(left, own - own.groupby(groups).transform("mean"), atol=1e-9)


def periods_in(frame, **roles):
    return tuple(sorted({cycle.period for cycle in read(frame, **roles)[0].roles.timeline.cycles}))


def test_cycles_are_found_only_where_they_are():
    hours = pd.date_range("2020-01-01", periods=2000, freq="h")
    frame = noise(2000, t=hours)
    assert periods_in(frame, time="t") == ()
    assert periods_in(frame.assign(a=frame.a.cumsum()), time="t") == ()
    frame["a"] += 2 * (hours.hour == 9)
    assert periods_in(frame, time="t") == (24,)
    frame["b"] += hours.day_of_week > 4
    assert periods_in(frame, time="t") == (24, 168)
    assert periods_in(frame, time="t", season=0) == ()


def test_a_column_can_be_replaced_by_its_changes():
    steps = noise(300, t=range(300))
    table, check = read(steps.assign(a=steps.a.cumsum()), time="t", difference="a")
    np.testing.assert_allclose(table.columns[table.index["a"]], steps.a[1:])
    assert not check.warnings


def test_halves_respect_the_roles_and_ignore_the_order_of_the_rows():
    def half(frame, **roles):
        one, other = (
            half_of(read(rows, **roles)[0], np.random.default_rng(1)) for rows in (frame, frame[::-1])
        )
        assert sorted(one.columns[0]) == sorted(other.columns[0])
        return one

    assert np.bincount(
        half(noise(110, e=[0] * 100 + [1] * 10), environment="e").roles.environment
    ).tolist() == [
        50,
        5,
    ]
    assert (
        sorted(np.bincount(half(noise(100, u=np.arange(100) % 20), unit="u").roles.unit, minlength=20))
        == [0] * 10 + [5] * 10
    )
    assert (
        sorted(np.bincount(half(noise(400, t=range(400)), time="t").roles.time // 10, minlength=40))
        == [0] * 20 + [10] * 20
    )
