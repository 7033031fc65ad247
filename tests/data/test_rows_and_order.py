"""Counts, roles, labels and logarithms; and what the search order does not depend on."""

import numpy as np
import pandas as pd
import pytest
from support import run_command, sampled

import sepset
from sepset import InputError
from sepset.data.check.prepare import prepare


@pytest.mark.parametrize("numbers_only", [False, True])
def test_counts_are_checked_as_their_rows_would_be(shop, numbers_only):
    rng = np.random.default_rng(0)
    shop = shop.head(40).assign(
        name=[f"n{i}" for i in range(40)],
        serial=range(40),
        code=[999, *rng.integers(20, 60, 39)],
        skewed=rng.lognormal(0, 2, 40),
        day=pd.date_range("2020", periods=40).where(np.arange(40) > 3),
    )
    shop = shop[["net price", "visits", "code", "skewed"]] if numbers_only else shop
    counts = np.append([5, 0, 0], rng.integers(1, 30, 37))
    table, found = prepare(shop.assign(n=counts), counts="n")
    rows, expected = prepare(shop.loc[shop.index.repeat(counts)])
    assert (found.columns[:-1], found.rows, found.warnings) == (
        expected.columns,
        counts.sum(),
        expected.warnings,
    )
    assert (table.names, table.labels, table.rows) == (rows.names, rows.labels, 38)
    np.testing.assert_allclose([table.center, table.scale], [rows.center, rows.scale])
    for i, values in enumerate(table.columns):
        np.testing.assert_array_equal(values.repeat(table.counts), rows.columns[i])
        assert table.gaps[i] == np.count_nonzero(~table.present(i))


def test_two_rows_can_count_a_billion_cases(tmp_path):
    (tmp_path / "t.csv").write_text("smokes,n\nyes,400000000\nno,600000000\n")
    assert run_command("check", tmp_path / "t.csv", "--counts", "n").stdout.startswith(
        "1,000,000,000 rows; 1 of 2"
    )


@pytest.mark.parametrize(
    ("count", "message"),
    [(0.7, "survey weights"), (-1, "negative"), (np.nan, "no count"), ("few", "'few'"), (np.inf, "limit")],
)
def test_bad_counts(count, message):
    with pytest.raises(InputError, match=f"'n', row 2 .*{message}"):
        sepset.check(pd.DataFrame({"a": list("xyz"), "n": [9, count, 9]}), counts="n")


def test_a_column_with_a_role_is_left_out_quietly(shop):
    shop = shop.assign(day=pd.date_range("2020", periods=len(shop)))
    found = prepare(shop, roles={"day": "the time"}, columns="visits")[1]
    assert (found.columns[-1].note, found.used, found.warnings) == ("the time", ("visits",), ())
    with pytest.raises(InputError, match="'day' is the time"):
        prepare(shop, roles={"day": "the time"}, protect="day")


def test_labels(shop, tmp_path):
    shop = shop.assign(dose=np.float32([0.1, 10, 2]).repeat(100), size=["1", "2", "3+", "2"] * 75)
    shop.to_csv(tmp_path / "t.csv", index=False)
    for data in (shop, tmp_path / "t.csv"):
        table, _ = prepare(data, types={"stars": "category"})
        assert table.coded == {"stars"}
        for name, codes, labels in zip(table.names, table.columns, table.labels, strict=True):
            if labels:
                typed = [str(cell).removesuffix(".0") for cell in shop[name].dropna().to_numpy()]
                assert [labels[code] for code in codes if code >= 0] == typed
        assert list(map(len, table.labels)) == table.levels.tolist()


def test_logarithms():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"income": rng.lognormal(0, 1.2, 900), "wait": rng.gamma(2, size=900), "t": rng.standard_t(2, 900)}
    )
    found = sepset.check(frame)
    assert (["'log'" in column.note for column in found.columns], found.warnings) == (
        [True, False, False],
        (),
    )
    table, found = prepare(frame, types={"income": "log"}, keep_order=True)
    np.testing.assert_array_equal(table.columns[0], np.log(frame.income))
    assert (table.logged, found.columns[0].note) == ({"income"}, "in logarithms")
    with pytest.raises(InputError, match=r"'t' holds -.*no logarithm"):
        prepare(frame, types={"t": "log"})


def test_a_notebook_shows_the_check_as_text(shop):
    page = sepset.check(shop.assign(**{"<script>": 1}))._repr_html_()
    assert "<script>" not in page
    assert (page.count("&lt;script&gt;"), page.count("<tr>")) == (2, 9)


@pytest.mark.parametrize("kind", ["thirds", "ranks", "rare", "mixed"])
def test_ties_are_broken_without_the_rows_order_or_the_labels(kind):
    rng = np.random.default_rng(0)
    ranks = pd.DataFrame(rng.normal(size=(600, 40)).cumsum(axis=1)).rank() - 1
    frame = {"thirds": ranks // 200, "ranks": ranks / 7, "rare": (ranks < 30) * 1.0, "mixed": ranks / 7}[kind]
    if kind == "mixed":
        frame = frame.iloc[:, :20].join(ranks.iloc[:, 20:] // 300)
    expected = prepare(frame)[0].names
    for _ in range(3):
        other = frame.iloc[rng.permutation(600), rng.permutation(40)] * rng.choice([-2, 3], 40)
        assert prepare(other)[0].names == expected


@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel", "refine"])
def test_a_correlation_matrix_gives_the_graph_of_its_rows(method):
    for seed in range(3):
        frame = sampled("linear", seed, nodes=16, rows=300, degree=4)[0]
        matrix = sepset.CorrelationMatrix(frame.iloc[:, ::-1].cov(), len(frame))
        assert prepare(matrix)[0].names == prepare(frame)[0].names
        one, other = (sepset.discover(d, method, "fisher-z", bootstrap=0, n_jobs=1) for d in (frame, matrix))
        assert set(map(frozenset, one.graph.undirected)) == set(map(frozenset, other.graph.undirected))
        assert set(one.graph.directed) == set(other.graph.directed)
