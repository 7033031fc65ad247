"""Survey answers, many levels, derived columns, odd rows and counts, each drawn from a known model."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import edges_of, sampled, with_gaps

import sepset

WORDS = np.array(["sometimes", "always", "never", "often", "rarely"])  # in no order that sorting finds


def found(table, *arguments, **options):
    return sepset.discover(table, *arguments, bootstrap=0, **options)


def pairs(*edges):
    return {frozenset(edge.split()) for edge in edges}


def warned(result, *words):
    return any(all(word in warning for word in words) for warning in result.warnings)


def questionnaire(seed, items=16, rows=1000):
    """Each answer is a noisy sum of its causes' answers, cut into five."""
    rng, dag = np.random.default_rng(seed), sepset.simulate.random_dag(items, degree=4, seed=seed)
    answers = {}
    while len(answers) < items:
        for name in dag.nodes:
            if name not in answers and set(dag.parents(name)) <= set(answers):
                pull = sum(rng.choice([-0.5, 0.5]) * answers[cause] for cause in dag.parents(name))
                level = pull + rng.normal(size=rows)
                answers[name] = np.digitize(level, np.quantile(level, [0.1, 0.3, 0.6, 0.85]))
    return pd.DataFrame(answers), dag


@pytest.mark.parametrize("gaps", [0, 0.03])
def test_answers_get_one_number_per_level_whatever_their_labels(gaps):
    errors = np.zeros(2)
    for seed in range(2):
        codes, dag = questionnaire(seed)
        result = found(with_gaps(codes.map(WORDS.__getitem__), gaps))
        assert "one number per level" in result.reason
        assert result.graph == found(with_gaps(codes, gaps), types=dict.fromkeys(codes, "category")).graph
        by_tables = found(codes.astype("category"), "refine", "g2")
        errors += [sepset.compare(each, dag).shd for each in (result, by_tables)]
    assert errors[0] < errors[1] / 2


def test_the_check_shows_the_order_of_levels():
    table = questionnaire(0)[0].map(WORDS.__getitem__)
    notes = [column.note for column in sepset.check(table).columns]
    orders = [", ".join(WORDS), ", ".join(WORDS[::-1])]
    assert sum(note.replace(" and", ",").endswith(tuple(orders)) for note in notes) >= 12
    assert notes == [column.note for column in found(table).check.columns]


def test_an_interaction_keeps_the_full_table():
    rng = np.random.default_rng(0)
    a, b = rng.choice(3, (2, 3000), p=[0.5, 0.3, 0.2])
    c = np.where(rng.random(3000) < 0.8, (a + b) % 3, rng.integers(3, size=3000))
    result = found(pd.DataFrame({"a": a, "b": b, "c": c}).astype("category"))
    assert "a full table" in result.reason
    assert set(result.graph.directed) == {("a", "c"), ("b", "c")}


def test_many_weak_yes_no_causes_all_point_in():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.random((4000, 20)) < 0.4).add_prefix("c")
    table["y"] = (table.to_numpy() - 0.4) @ rng.choice([-1, 1], 20) + rng.normal(size=4000) > 0
    assert set(found(table).graph.directed) == {(name, "y") for name in table if name != "y"}


def branches(levels, rows, seed, spread=0.0):
    """A branch drives price and sales, and price does nothing."""
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(0, spread, levels)
    branch = rng.choice(levels, rows, p=sizes / sizes.sum())
    price, sales = rng.normal(size=levels)[branch] + rng.normal(size=(2, rows))
    return pd.DataFrame({"branch": [f"b{i}" for i in branch], "price": price, "sales": sales})


@pytest.mark.parametrize(("levels", "rows", "spread"), [(40, 2000, 0), (90, 4000, 1), (800, 20_000, 0.5)])
@pytest.mark.parametrize("method", ["refine", "p3pc"])
def test_a_common_cause_with_many_levels_is_kept(method, levels, rows, spread):
    graphs = [found(branches(levels, rows, seed, spread), method).graph for seed in range(3)]
    assert [edges_of(graph) for graph in graphs] == [pairs("branch price", "branch sales")] * 3


def test_a_floor_on_strength_keeps_a_cause_with_many_levels():
    result = found(branches(800, 20_000, 0), min_effect=0.1)
    assert edges_of(result.graph) == pairs("branch price", "branch sales")


def test_given_many_levels_the_p_value_is_honest():
    answers = [sepset.ci_test(branches(120, 2000, seed, 1), "price", "sales", "branch") for seed in range(40)]
    assert stats.kstest([answer.p_value for answer in answers], "uniform").pvalue > 0.01


def test_an_unrelated_column_of_many_levels_changes_nothing():
    table = sampled("mixed", 0, rows=6000)[0]
    codes = [f"p{i}" for i in np.random.default_rng(0).integers(700, size=6000)]
    assert edges_of(found(table.assign(postcode=codes)).graph) == edges_of(found(table).graph)


def test_indicators_are_named_and_no_arrow_among_them_is_firm():
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "green", "blue"], 2000)
    table = pd.get_dummies(colour).assign(price=(colour == "red") + rng.normal(size=2000))
    result = sepset.discover(table)
    assert warned(result, "'blue', 'green', 'red'", "sum to one")
    assert any("price" in edge for edge in edges_of(result.graph))
    assert all("price" in arrow for arrow in result.firm.directed)


def test_bands_have_only_their_number_as_a_cause():
    age, noise = np.random.default_rng(0).normal(45, 12, (2, 2000))
    table = pd.DataFrame({"age": age, "band": pd.cut(age, 4).astype(str), "pay": age + noise})
    result = found(table)
    assert warned(result, "'age' determines 'band'")
    assert edges_of(result.graph) == pairs("age band", "age pay")
    assert warned(sepset.check(table), "'age' determines 'band'")


def test_a_ratio_is_named():
    weight, height, pulse = np.random.default_rng(0).lognormal([[4.2], [0.5], [4]], 0.2, (3, 1000))
    table = pd.DataFrame({"weight": weight, "height": height, "pulse": pulse, "bmi": weight / height**2})
    assert warned(found(table), "'bmi', 'height', 'weight'", "ratio")


def test_odd_rows_are_named_and_left_out_unless_kept():
    table = sampled("linear", 0, nodes=20, rows=3000)[0]
    odd = table.copy()
    odd.iloc[[7, 2500]] *= 25
    result, kept = found(odd), found(odd, keep_odd_rows=True, flexible=False)
    assert result.graph == found(table.drop(table.index[[7, 2500]])).graph
    assert warned(result, "rows 8", "2,501", "left out")
    assert warned(kept, "rows 8", "2,501")
    assert kept.graph != result.graph


@pytest.mark.parametrize("draw", ["standard_t", "poisson"])
def test_heavy_tails_are_no_odd_rows(draw):
    for rng in map(np.random.default_rng, range(5)):
        table = getattr(rng, draw)(3, (2000, 10)) * (rng.random((2000, 10)) < 0.7) + rng.random((2000, 10))
        assert not warned(sepset.check(table), "odd values")


def test_a_pair_never_seen_together_gives_no_collider():
    rng = np.random.default_rng(0)
    old, new = (score := rng.normal(size=3000)) + rng.normal(size=(2, 3000))
    table = pd.DataFrame({"old": old, "score": score, "new": new})
    table.loc[:999, "new"] = table.loc[1000:, "old"] = np.nan
    for method in ("refine", "p3pc"):
        result = found(table, method)
        assert not {("old", "score"), ("new", "score")} <= set(result.graph.directed)
        assert warned(result, "untestable")


def test_a_column_constant_on_the_shared_rows_is_not_joined():
    rng = np.random.default_rng(0)
    works, age = rng.random(2000) < 0.8, rng.normal(size=2000)
    table = pd.DataFrame({"works": works, "age": age, "pay": age + rng.normal(size=2000)})
    assert edges_of(found(table.assign(pay=table.pay.where(works))).graph) == pairs("age pay")


@pytest.mark.parametrize("kind", ["categorical", "mixed"])
@pytest.mark.parametrize("method", ["refine", "pc-stable"])
def test_counts_give_what_their_rows_give(method, kind):
    rows = sampled(kind, 2, nodes=5, rows=3000)[0].round(0)
    counted = rows.value_counts().reset_index(name="n").query("n > 0")
    assert found(counted, method, counts="n").graph == found(rows, method).graph
    x, y, z = rows.columns[:3]
    assert sepset.ci_test(counted, x, y, z, counts="n").log_p_value == pytest.approx(
        sepset.ci_test(rows, x, y, z).log_p_value
    )


@pytest.mark.parametrize("kind", ["answers", "categorical", "mixed", "nonlinear"])
def test_no_order_name_label_or_thread_changes_the_graph(kind):
    table = questionnaire(3)[0].astype("category") if kind == "answers" else sampled(kind, 3, 12, 2500)[0]
    rng, graph = np.random.default_rng(0), found(table, n_jobs=1).graph
    other = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])].copy()
    for name in other.select_dtypes(exclude="number"):
        levels = other[name].unique()
        other[name] = other[name].map(dict(zip(levels, (f"L{i}" for i in rng.permutation(len(levels))))))
    again = found(other.rename(columns=lambda name: name[::-1]), n_jobs=2).graph
    assert {(a[::-1], b[::-1]) for a, b in again.directed} == set(graph.directed)
    assert {frozenset(name[::-1] for name in edge) for edge in edges_of(again)} == edges_of(graph)


def test_two_common_causes_with_many_levels_leave_no_edge_between_their_effects():
    for rng in map(np.random.default_rng, range(3)):
        store, maker = rng.integers([[80], [200]], size=(2, 4000))
        price, sales = rng.normal(size=80)[store] + rng.normal(size=200)[maker] + rng.normal(size=(2, 4000))
        table = pd.DataFrame({"store": store, "maker": maker, "price": price, "sales": sales})
        graph = found(table, types={"store": "category", "maker": "category"}).graph
        assert edges_of(graph) == pairs("store price", "store sales", "maker price", "maker sales")


def test_numbered_branches_are_told_from_a_quantity():
    table = branches(40, 4000, 0).assign(branch=lambda frame: frame.branch.str[1:].astype(int))
    assert sepset.check(table).columns[0].kind == "category"
    trends = table.assign(price=table.price + table.branch, sales=np.sqrt(table.branch) + table.sales / 9)
    assert sepset.check(trends).warnings == ()


def test_indicators_with_a_level_left_out_are_named():
    colours = pd.DataFrame({"colour": np.random.default_rng(0).choice(["red", "green", "blue"], 500)})
    assert warned(sepset.check(pd.get_dummies(colours, drop_first=True)), "'colour_green', 'colour_red'")
