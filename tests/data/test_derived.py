"""Near products, levels that repeat another's, rare events, and weights that are not given as such."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset import InputError
from sepset.data.check.prepare import prepare
from sepset.data.odd_rows import without_odd_rows

ROWS = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(data, code, **options):
    return [notice.columns for notice in sepset.check(data, **options).warnings if notice.code == code]


@pytest.fixture
def bills(rng):
    months, rate = rng.integers(1, 73, ROWS), rng.uniform(20, 110, ROWS).round(2)
    return pd.DataFrame({"months": months, "rate": rate, "age": rng.uniform(18, 80, ROWS)})


def test_a_near_product_is_named_despite_gaps(bills, rng):
    total = bills.months * bills.rate * rng.normal(1, 0.04, ROWS)
    trio = [("months", "rate", "total")]
    assert found(bills.assign(total=total), "product-relation") == trio
    assert found(bills.assign(total=total).mask(rng.random((ROWS, 4)) < 0.1), "product-relation") == trio


def test_a_few_valued_factor_and_a_rounded_square_are_named(bills, rng):
    items = rng.integers(1, 6, ROWS)
    basket = bills.assign(items=items, total=items * bills.rate)
    assert found(basket, "product-relation") == [("items", "rate", "total")]
    height, weight = rng.normal(1.7, 0.1, ROWS), rng.lognormal(4.3, 0.2, ROWS)
    body = pd.DataFrame(
        {"height": height.round(2), "weight": weight.round(), "bmi": (weight / height**2).round()}
    )
    assert found(body, "product-relation") == [("bmi", "height", "weight")]


def test_a_noisy_product_or_a_close_sum_is_not_named(bills, rng):
    assert not found(
        bills.assign(total=bills.months * bills.rate * rng.lognormal(0, 0.3, ROWS)), "product-relation"
    )
    a, b = rng.normal(100, 3, (2, ROWS))
    assert not found(
        pd.DataFrame({"a": a, "b": b, "c": a + b - 100 + rng.normal(0, 0.1, ROWS)}), "product-relation"
    )


def test_a_level_that_repeats_another_column_is_named(rng):
    line = rng.choice(["none", "cable", "fibre"], ROWS)
    frame = pd.DataFrame({"line": line, "region": rng.choice(list("NESW"), ROWS)})
    for name in ("backup", "tv"):
        frame[name] = np.where(line == "none", "no line", rng.choice(["yes", "no"], ROWS))
    for table in (frame, frame.mask(rng.random(frame.shape) < 0.05)):
        assert found(table, "repeated-level") == [("backup", "line", "tv")]
    frame.loc[np.flatnonzero(line != "none")[-3:], "tv"] = "no line"
    assert found(frame, "repeated-level") == [("backup", "line")]


def with_event(rng, event):
    loss = rng.normal(100, 20, ROWS) + event * rng.normal(50_000, 5000, ROWS)
    return pd.DataFrame({"loss": loss, "age": rng.normal(size=ROWS)})


def rows_kept(frame):
    return without_odd_rows(prepare(frame)[0], True)[0].rows


def test_rows_that_a_column_explains_are_not_odd(rng):
    event = rng.random(ROWS) < 0.005
    frame = with_event(rng, event)
    assert rows_kept(frame) == ROWS - event.sum()
    explanations = [
        event,
        event | (rng.random(ROWS) < 0.05),
        np.where(event, "abroad", rng.choice(["abroad", "home", "online"], ROWS)),
        event * rng.lognormal(size=ROWS),
        rng.normal(size=ROWS) + 2 * event,
        pd.Series(event * 1.0).mask(rng.random(ROWS) < 0.2),
    ]
    assert [rows_kept(frame.assign(why=why)) for why in explanations] == [ROWS] * len(explanations)


def test_a_slip_beside_a_rare_event_is_still_odd(rng):
    event = np.arange(ROWS) % 200 == 1
    frame = with_event(rng, event).assign(fraud=event, group=rng.integers(4, size=ROWS))
    frame.loc[0, "age"] = 3000
    assert rows_kept(frame) == ROWS - 1


def test_a_rare_event_keeps_its_edge(rng):
    event = rng.random(ROWS) < 0.005
    graph = sepset.discover(with_event(rng, event).assign(fraud=event), bootstrap=0, flexible=False).graph
    assert [set(edge[:2]) for edge in graph.edges] == [{"fraud", "loss"}]


def test_survey_weights_are_told_from_body_weights(bills, rng):
    spread, body = rng.lognormal(0, 0.6, ROWS), rng.normal(75, 14, ROWS)
    weights = {
        "weight": (20_000 * spread).round(),
        "w": 1 / rng.choice([0.15, 0.8], ROWS),
        "wt": (spread / spread.mean()).round(2),
        "WTMEC2YR": (300 * spread).round(),
        "sampling_weight": rng.choice([1, 2, 10], ROWS),
        "factor": spread / spread.mean(),
    }
    for name, values in weights.items():
        frame = bills.assign(**{name: values})
        assert found(frame, "looks-like-weights") == [(name,)]
        for settled in ({"weights": name}, {"drop": name}, {"types": {name: "number"}}):
            assert not found(frame, "looks-like-weights", **settled)
    others = {
        "weight": body,
        "birth_weight": (45 * body).round(),
        "wt": (9 * spread).round(1),
        "wage": spread,
    }
    assert not found(bills.assign(**others), "looks-like-weights")


def test_weights_given_as_counts_are_refused_or_named(bills, rng):
    weights = rng.lognormal(9.7, 0.7, ROWS).astype(int)
    with pytest.raises(InputError, match="weights='n'"):
        sepset.check(bills.assign(n=weights), counts="n")
    answers = pd.DataFrame(rng.integers(5, size=(500, 8))).assign(n=weights[:500])
    assert found(answers, "counts-like-weights", counts="n") == [("n",)]


def test_real_counts_draw_nothing(bills, rng):
    cells = pd.DataFrame(rng.integers(4, size=(200_000, 3))).value_counts().reset_index(name="n")
    assert not found(cells, "counts-like-weights", counts="n")
    assert not found(bills.assign(n=rng.integers(1, 30, ROWS)), "counts-like-weights", counts="n")


@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_the_check_leaves_its_correlations_for_the_tests(rng, unit):
    frame = pd.DataFrame(rng.normal(5, 1, (30_000, 8)) @ rng.normal(size=(8, 8))).rename(columns=str)
    counts = rng.integers(1, 4, len(frame))
    table, _ = prepare((frame * unit).assign(n=counts), counts="n")
    expected = frame.loc[frame.index.repeat(counts), list(table.names)].corr()
    np.testing.assert_allclose(table.known_correlation, expected, atol=1e-12)
    assert table.take(np.arange(100)).known_correlation is None


def test_a_flag_that_moves_a_number_far_is_not_cut_from_it(rng):
    fraud = rng.random(ROWS) < 0.01
    loss = rng.normal(size=ROWS) + 40 * fraud
    assert not found(pd.DataFrame({"fraud": fraud, "loss": loss}), "derived-category")
    assert found(pd.DataFrame({"high": loss > 1.5, "loss": loss}), "derived-category")


def test_rows_past_a_threshold_of_their_cause_are_not_odd(rng):
    rain = np.append(rng.normal(size=ROWS - 1), 4.6)
    damage = rng.normal(size=ROWS) + (rain > 2.7) * rng.normal(40, 4, ROWS)
    table, _ = prepare(pd.DataFrame({"rain": rain, "damage": damage}))
    assert without_odd_rows(table, True)[0].rows == ROWS


def test_a_flag_for_any_is_not_said_to_sum_to_one_with_its_kinds(rng):
    kind = rng.integers(4, size=ROWS)
    flags = pd.DataFrame({"any": kind > 0, **{name: kind == i for i, name in enumerate("abc", 1)}})
    (notice,) = (n for n in sepset.check(flags).warnings if n.code == "indicators-sum-to-one")
    assert "are each fixed by the others" in notice
