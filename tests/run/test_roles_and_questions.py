"""Every role of the rows, crossed with every question.

In each table a -> b -> c with slopes of 0.7, and d is apart. Whatever the role stands for would, if it were
ignored, tie d to the others.
"""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest

import sepset

CHAIN = {frozenset("ab"), frozenset("bc")}
TRUTH = sepset.Graph(list("abcd"), [("a", "b"), ("b", "c")])
COLUMNS = {"environment": "batch", "unit": "person", "weights": "w", "cluster": "school", "counts": "n"}
ROLES = [
    *([role] for role in COLUMNS),
    *(list(pair) for pair in itertools.combinations(COLUMNS, 2) if set(pair) != {"weights", "counts"}),
]
each_role = pytest.mark.parametrize("roles", ROLES, ids="+".join)


def table_with(roles, categories=False):
    rng, rows = np.random.default_rng(1), 8000 if "weights" in roles else 3000
    groups = {
        "batch": rng.integers(6, size=rows),
        "person": np.arange(rows) // 10,
        "school": np.arange(rows) // 40,
    }
    values = rng.normal(size=(rows, 4))
    for role in {"environment", "unit"}.intersection(roles):
        values += 1.5 * np.random.default_rng(len(role)).normal(size=(rows, 1))[groups[COLUMNS[role]]]
    if "cluster" in roles:  # independent of each other, but only 75 or 200 draws of each
        values[:, [0, 3]] += 1.5 * rng.normal(size=(rows, 2))[groups["school"]]
    values[:, 1] += 0.7 * values[:, 0]
    values[:, 2] += 0.7 * values[:, 1]
    table = pd.DataFrame(values, columns=list("abcd"))
    for column in groups.keys() & {COLUMNS[role] for role in roles}:
        table[column] = [f"{column}{i}" for i in groups[column]]
    if "counts" in roles:
        table["n"] = 1 + (np.arange(rows) % 20 == 0)
    if "weights" in roles:  # the sample favours rows where c and d are both high or both low
        sampled = groups["person"] if "unit" in roles else np.arange(rows)
        together = (table.c > 0) == (table.d > 0)
        if "unit" in roles:  # or people in whom they move together
            within = table[["c", "d"]] - table[["c", "d"]].groupby(sampled).transform("mean")
            together = within.prod(axis=1).groupby(sampled).transform("sum") > 0
        chance = np.where(together, 0.8, 0.25)
        table = table.assign(w=1 / chance)[rng.random(rows)[sampled] < chance]
    if categories:
        table["d"] = np.where(table.d > 0, "high", "low")
    return table, {role: COLUMNS[role] for role in roles}


def pairs(result):
    return {frozenset(edge[:2]) for edge in result.graph.edges}


@each_role
@pytest.mark.parametrize(
    "options",
    [{"bootstrap": 2}, {"hidden": True, "bootstrap": 0}, {"method": "pc-stable", "alpha": 0.001}],
    ids=["refine", "hidden", "pc"],
)
def test_a_graph(roles, options):
    table, named = table_with(roles)
    assert pairs(sepset.discover(table, **named, **options)) == CHAIN


@each_role
@pytest.mark.parametrize("method", ["refine", "ipc-mb"])
def test_a_blanket(roles, method):
    table, named = table_with(roles)
    options = {} if method == "refine" else {"alpha": 0.001}
    assert sepset.markov_blanket(table, "c", method, **named, **options).members == ("b",)


@each_role
def test_a_single_test(roles):
    table, named = table_with(roles)
    assert sepset.ci_test(table, "c", "d", **named).p_value > 0.001
    assert sepset.ci_test(table, "c", "b", ["a"], **named).p_value < 1e-6


@each_role
def test_an_effect(roles):
    table, named = table_with(roles)
    effect = sepset.effect(table, "a", "c", graph=TRUTH, values=(0, 1), **named)
    assert effect.estimate == pytest.approx(0.49, abs=0.08)


@each_role
def test_a_validation(roles):
    table, named = table_with(roles)
    # One true graph in twenty is rejected by chance, so over all these roles the bar must be lower.
    assert all(each.p_value > 1e-4 for each in sepset.validate(table, TRUTH, **named).violations)
    checked = sepset.validate(table, sepset.Graph(list("abcd"), [("a", "b")]), **named)
    assert set(checked.violations[0].pair) == {"b", "c"}


@each_role
def test_drivers(roles):
    table, named = table_with(roles)
    known = sepset.Knowledge(tiers=[["a", "d"], ["b"], ["c"]])
    ranked = sepset.discover(table, knowledge=known, bootstrap=0, **named).drivers("c")
    assert list(ranked.cause[:2]) == ["b", "a"]


@pytest.mark.parametrize(
    "roles", [["environment"], ["unit"], ["weights"], ["environment", "unit"]], ids="+".join
)
def test_the_role_is_needed(roles):
    table, named = table_with(roles)
    assert pairs(sepset.discover(table.drop(columns=list(named.values())), bootstrap=0)) != CHAIN


@pytest.mark.parametrize("roles", [["environment"], ["unit"], ["environment", "unit"]], ids="+".join)
def test_the_background_of_a_category_stays_out_of_sight(roles, tmp_path):
    table, named = table_with(roles, categories=True)
    for options in (
        {},
        {"hidden": True},
        {"method": "p3pc", "alpha": 0.001},
        {"method": "fci", "alpha": 0.001},
    ):
        result = sepset.discover(table, bootstrap=2, **named, **options)
        assert result.graph.nodes == tuple("abcd") and pairs(result) == CHAIN
        assert not result.warnings
    for method in ("refine", "iamb", "ipc-mb"):
        blanket = sepset.markov_blanket(table, "a", method, bootstrap=2, **named)
        blanket.save(tmp_path / "blanket.json")
        assert blanket.members == sepset.load(tmp_path / "blanket.json").members == ("b",)
        assert "b" in blanket.frequencies and blanket.frequencies.keys() <= set("bcd")
        assert not blanket.warnings


def test_a_blanket_in_a_wide_table_of_batches():
    table, named = table_with(["environment"], categories=True)
    rng = np.random.default_rng(0)
    shifts = rng.normal(size=(6, 400))[table.batch.str[-1].astype(int)]
    wide = pd.concat([table, pd.DataFrame(shifts + rng.normal(size=shifts.shape)).add_prefix("x")], axis=1)
    blanket = sepset.markov_blanket(wide, "b", **named)
    assert set(blanket.members) == {"a", "c"} and not blanket.warnings


def test_clusters_cost_only_the_pairs_that_they_tie():
    """Two columns of the school make no edge by chance, and a weak link between pupils is still found."""
    joined = []
    for seed in range(8):
        rng, school = np.random.default_rng(seed), np.arange(3000) // 60
        funds, size = rng.normal(size=(2, 50))[:, school]
        effort = rng.normal(size=3000)
        table = pd.DataFrame({"funds": funds, "size": size, "effort": effort, "school": school})
        table["grade"] = 0.15 * effort + rng.normal(size=3000)
        joined.append(pairs(sepset.discover(table, cluster="school", bootstrap=0)))
    assert joined == [{frozenset(("effort", "grade"))}] * 8


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"hidden": True, "time": "t"}, "all of the past"),
        ({"hidden": True, "environment": "batch", "interventions": {"batch0": "a"}}, "cuts"),
        ({"environment": "batch", "time": "t"}, "a past of its own"),
        ({"weights": "w", "time": "t"}, "a lagged row is made of several"),
        ({"weights": "w", "counts": "n"}, "a weight belongs to one case"),
        ({"method": "pc", "time": "t"}, "take the rows to be independent"),
        ({"test": "kci", "weights": "w"}, "weights"),
    ],
)
def test_what_cannot_combine_is_refused_with_the_reason(options, reason):
    table = table_with(["environment", "counts"])[0].assign(t=range(3000), w=np.linspace(1, 2, 3000))
    with pytest.raises(sepset.InputError, match=reason):
        sepset.discover(table, **options)


@pytest.mark.parametrize(("weight", "fault"), [(-1, "row 8 has -1"), (np.inf, "row 8"), ("heavy", "'heavy'")])
def test_a_bad_weight_is_named(weight, fault):
    weights = [1.5] * 3000
    weights[7] = weight
    with pytest.raises(sepset.InputError, match=fault):
        sepset.discover(table_with([])[0].assign(w=weights), weights="w")


def test_the_scale_of_weights_and_rows_of_no_weight_change_nothing():
    table, named = table_with(["weights"])
    spare = pd.concat([table.assign(w=table.w * 1e6), table.head(50).assign(a=9.0, w=0)])
    first, second = (sepset.ci_test(each, "c", "d", **named) for each in (table, spare))
    assert first.p_value == pytest.approx(second.p_value)


def test_every_way_in_gives_the_same_notice_which_can_be_filtered():
    table = pd.concat([table_with([])[0].head(500)] * 4)
    questions = [
        lambda: sepset.discover(table, bootstrap=0),
        lambda: sepset.markov_blanket(table, "a"),
        lambda: sepset.effect(table, "a", "c", graph=TRUTH),
        lambda: sepset.validate(table, TRUTH),
        lambda: sepset.ci_test(table, "a", "c"),
    ]
    (notice,) = sepset.check(table).warnings
    assert notice.remedy and notice.endswith(notice.remedy)
    for ask in questions:
        with warnings.catch_warnings(record=True) as issued:
            warnings.simplefilter("always")
            assert notice.code in [each.code for each in ask().warnings]
            assert notice.code in [each.message.args[0].code for each in issued]
            issued.clear()
            warnings.filterwarnings("ignore", category=sepset.SepsetWarning.with_code(notice.code))
            ask()
            assert notice.code not in [each.message.args[0].code for each in issued]
