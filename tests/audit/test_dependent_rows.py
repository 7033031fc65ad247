import numpy as np
import pandas as pd
import pytest
from support import sampled

import sepset
from sepset.audit.dependent_rows import dependent_row_warnings
from sepset.data.check.prepare import load, prepare


def said(frame):
    source = load(frame)
    return " ".join(dependent_row_warnings(*prepare(source), source))


def codes_of(frame, **roles):
    return {notice.code for notice in sepset.check(frame, **roles).warnings}


def series(steps=300):
    values = np.random.default_rng(0).normal(size=(steps, 4))
    for t in range(1, steps):
        values[t] += 0.6 * values[t - 1]
    return pd.DataFrame(values, columns=list("abcd"))


def people(count=100, each=5):
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(count, 4)), each, 0) + rng.normal(size=(count * each, 4))
    frame = pd.DataFrame(values).assign(person=np.repeat(np.arange(count), each))
    return frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize("kind", ["linear", "nonlinear", "categorical", "mixed"])
def test_independent_rows_draw_nothing_however_they_are_sorted(kind):
    frame, _ = sampled(kind, 0, nodes=12, rows=1500)
    names = list(frame)
    assert not said(frame)
    for keys in (names[:1], names[2:5], names):
        ordered = frame.sort_values(keys)
        assert not said(ordered)
        assert not said(ordered.drop(columns=keys[0]) if len(keys) < 4 else ordered[::-1])
        assert not said(ordered.assign(row=range(len(frame))))


def test_a_table_sorted_within_its_dates_is_no_series():
    frame, _ = sampled("linear", 1)
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(1000) // 20, "D")
    assert not said(frame.sort_values(["day", frame.columns[0]]))
    assert not said(frame.sort_values(frame.columns[0]))


def test_a_series_is_noticed_in_numbers_and_in_categories():
    assert "time=" in said(series())
    assert "time=" in said(series(1000) > 0)
    assert not said(series().sample(frac=1, random_state=0))


@pytest.mark.parametrize("clock", [range(300), pd.date_range("2001-01-01", periods=300).strftime("%Y-%m-%d")])
def test_a_shuffled_series_is_noticed_by_its_clock(clock):
    assert "time='when'" in said(series().assign(when=clock).sample(frac=1, random_state=0))


def test_copies_are_noticed_where_chance_cannot_make_them():
    frame, _ = sampled("mixed", 0, rows=3000)
    assert "About 50% of the rows repeat" in said(pd.concat([frame] * 2))
    rng = np.random.default_rng(0)
    close = pd.DataFrame(20 * rng.normal(size=(5000, 1)) + rng.normal(size=(5000, 3))).round()
    assert close.duplicated().mean() > 0.3
    assert not said(close)
    assert not said(pd.DataFrame(rng.exponential(size=(2000, 4)) * (rng.random((2000, 1)) < 0.5)))


def test_repeated_units_are_named_whether_numbered_or_labelled():
    frame = people()
    assert "unit='person'" in said(frame)
    assert "unit='person'" in said(frame.assign(person="p" + frame.person.astype(str)))


def test_a_cause_with_many_values_is_no_unit():
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, 1000)
    assert not said(pd.DataFrame(age[:, None] / 5 + rng.normal(size=(1000, 4))).assign(age=age))
    assert not said(people(count=20, each=200).astype({"person": "category"}))
    assert "unit=" not in said(people(count=20, each=200))


def test_rows_that_a_cluster_holds_together_draw_nothing():
    frame = people(each=8).rename(columns=str).sort_values("person")
    frame["visit"] = "v" + (frame.person * 2 + np.arange(800) % 2).astype(str)
    assert "repeated-units" in codes_of(frame)
    assert not {"repeated-units", "neighbouring-rows-alike"} & codes_of(frame, cluster="person")
    assert "repeated-units" in codes_of(frame, cluster="visit")
    assert "repeated-rows" not in codes_of(pd.concat([frame.drop(columns="visit")] * 2), cluster="person")


def test_a_row_without_a_role_hides_no_unit():
    frame = people(each=3).rename(columns=str).assign(w=np.append(np.nan, np.ones(299)))
    assert "repeated-units" in codes_of(frame.assign(person="p" + frame.person.astype(str)), weights="w")
