"""The stage that mends a score's graph, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from support import edges_of, random_dag, saved, with_gaps
from workloads import mechanisms, tables

import sepset
from sepset.search.flexible import stage
from sepset.search.flexible.classes import DagClass, Limits

pytestmark = pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")

ARROWS = [("a", "p"), ("b", "p"), ("a", "q"), ("b", "q"), ("p", "r")]
TRUTH = {frozenset(arrow) for arrow in ARROWS}


def products(rows=1500, seed=0):
    """p and q each follow the product of a and b, so an additive model joins them and misses their causes."""
    a, b, *noise = np.random.default_rng(seed).normal(size=(5, rows))
    p, q = a * b + 0.7 * noise[0], a * b + 0.7 * noise[1]
    return pd.DataFrame({"a": a, "b": b, "p": p, "q": q, "r": p + noise[2]})


def discover(frame, **options):
    return sepset.discover(frame, **{"bootstrap": 0, "n_jobs": 1, **options})


def codes(result):
    return {warning.code for warning in result.warnings}


def test_products_are_mended_firmly_and_explained():
    assert edges_of(discover(products(), flexible=False).graph) != TRUTH
    result = discover(products(4000), bootstrap=10)
    assert set(result.graph.directed) == set(result.firm.directed) == set(ARROWS)
    assert "removed 'p -- q'" in result.reason
    assert result.min_effect == 0
    assert not result.warnings
    apart = result.explain("p", "q")
    assert (apart.test, set(apart.separating_set)) == ("flexible", {"a", "b"})
    assert apart.p_value == pytest.approx(
        sepset.ci_test(products(4000), "p", "q", ["a", "b"], "flexible").p_value, 0.05
    )


@pytest.mark.parametrize("family", ["product", "threshold", "spread"])
def test_mending_removes_most_errors(family):
    frame, arcs = mechanisms.make(f"{family}-20-3:2000", 0)
    dag = sepset.Graph(list(frame), arcs)
    plain, mended = (sepset.compare(discover(frame, flexible=f), dag).shd for f in (False, "auto"))
    assert mended <= 2 < plain


def test_a_linear_table_pays_only_for_the_screen():
    frame, _ = tables.make("linear-30-3:1000", 0)
    result = discover(frame)
    assert result.graph == discover(frame, flexible=False).graph
    assert result.cost.by_test.get("flexible", 0) < 30
    assert "changed nothing" in result.reason


def test_a_named_score_leaves_the_stage_out():
    assert "flexible" not in discover(products(), method="refine", test="fisher-z").reason


def test_order_names_and_threads_change_nothing():
    frame, _ = mechanisms.make("product-10-3:5000", 1)
    first = discover(frame)
    assert "added" in first.reason
    assert saved(discover(frame, n_jobs=2)) == saved(first)
    names = {name: f"c{(7 * at) % 10}" for at, name in enumerate(frame)}
    other = discover(frame.sample(frac=1, random_state=0).rename(columns=names).iloc[:, ::-1])
    assert set(other.graph.directed) == {(names[a], names[b]) for a, b in first.graph.directed}
    assert edges_of(other.graph) == {frozenset(map(names.get, pair)) for pair in edges_of(first.graph)}


def test_knowledge_is_obeyed_and_not_wrongly_disputed():
    known = sepset.Knowledge(required=[("a", "p"), ("p", "q")], forbidden=[("b", "q"), ("q", "b")])
    result = discover(products(), knowledge=known)
    assert {("a", "p"), ("b", "p"), ("p", "q")} <= set(result.graph.directed)
    assert frozenset("bq") not in edges_of(result.graph)
    assert "required-not-shown" not in codes(
        discover(products(), knowledge=sepset.Knowledge(required=ARROWS[:2]))
    )


def test_with_gaps():
    assert edges_of(discover(with_gaps(products(3000), 0.1)).graph) == TRUTH


def test_gaps_that_follow_a_common_effect_make_no_edge():
    x, y, noise = np.random.default_rng(0).normal(size=(3, 3000))
    effect = x + y + noise
    frame = pd.DataFrame({"x": x, "y": np.where(effect > 0.7, np.nan, y), "effect": effect})
    assert set(discover(frame).graph.directed) == {("x", "effect"), ("y", "effect")}
    checked = sepset.validate(frame, sepset.Graph(frame, [("x", "effect"), ("y", "effect")]))
    assert "gaps-follow-values" in codes(checked)


def test_weak_links_alone_are_no_sign_of_hidden_causes():
    values = np.random.default_rng(0).normal(size=(10_000, 6))
    values[:, 1:] *= np.exp(0.07 * values[:, :1])
    result = discover(values)
    assert (len(result.graph.edges), codes(result)) == (5, set())


def test_with_counts_and_weights():
    frame = products()
    rng = np.random.default_rng(0)
    assert edges_of(discover(frame.assign(n=1), counts="n").graph) == TRUTH
    assert edges_of(discover(frame.assign(w=rng.uniform(0.5, 2, len(frame))), weights="w").graph) == TRUTH


@pytest.mark.parametrize(("role", "groups"), [("environment", 4), ("unit", 150), ("cluster", 150)])
def test_groups_that_differ_in_spread_make_no_edges(role, groups):
    rng = np.random.default_rng(0)
    group = np.arange(3000) % groups
    a, b, c, d = rng.normal(size=(4, 3000)) * np.exp(np.linspace(-0.7, 0.7, groups))[group]
    frame = pd.DataFrame({"a": a, "b": a + b, "c": c, "d": d, "g": [f"g{code}" for code in group]})
    result = discover(frame, **{role: "g"})
    assert edges_of(result.graph) == {frozenset("ab")}


@pytest.mark.parametrize(("role", "groups"), [("environment", 5), ("unit", 200)])
def test_curves_survive_the_levels_of_groups(role, groups):
    rng = np.random.default_rng(0)
    group = np.arange(2000) % groups
    z, x, y = rng.normal(size=(3, 2000)) + rng.normal(size=(3, groups))[:, group]
    frame = pd.DataFrame({"z": z, "x": z * z + x, "y": z * z + y, "g": [f"g{code}" for code in group]})
    assert edges_of(discover(frame, **{role: "g"}).graph) == {frozenset("zx"), frozenset("zy")}


def test_an_experiment_directs_an_inserted_edge_rightly():
    rng = np.random.default_rng(0)
    env = np.repeat(["none", "on x", "on y"], 1000)
    x, noise, other = rng.normal(size=(3, 3000))
    y = np.where(env == "on y", noise, np.exp(0.5 * x) * noise)
    frame = pd.DataFrame({"x": x, "y": y, "other": other, "env": env})
    result = discover(frame, environment="env", interventions={"on x": ["x"], "on y": ["y"]})
    assert result.graph.edges == (("x", "y", "->"),)


def test_a_rare_event_keeps_its_edge():
    rng = np.random.default_rng(0)
    age, noise = rng.normal(size=(2, 3000))
    admitted = np.arange(3000) < 12
    frame = pd.DataFrame({"age": age, "admitted": admitted, "cost": age * age + noise + 6 * admitted})
    assert frozenset(("admitted", "cost")) in edges_of(discover(frame).graph)


def test_blankets_gain_the_causes_in_a_product():
    assert set(sepset.markov_blanket(products(), "q", n_jobs=1).members) == {"a", "b"}


def test_a_faint_link_survives_on_many_rows():
    frame = products(120_000)
    frame["faint"] = 0.02 * frame.a + np.random.default_rng(1).normal(size=len(frame))
    assert edges_of(discover(frame).graph) == TRUTH | {frozenset(("a", "faint"))}


def test_the_limit_on_work_is_told_and_can_be_lifted(monkeypatch):
    monkeypatch.setattr(stage, "_MOST_WORK", 2.5e6)
    assert "limit on work" in discover(products()).reason
    assert edges_of(discover(products(), flexible=True).graph) == TRUTH


def test_a_hidden_scale_keeps_the_floor_and_says_why():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4000, 10)) * np.exp(0.5 * rng.normal(size=(4000, 1)))
    values[:, 1::2] += values[:, ::2]
    result = discover(values)
    assert result.min_effect > 0
    assert "Hidden causes" in next(warning for warning in result.warnings if warning.code == "poor-fit")


def test_items_of_a_trait_are_named_unless_their_cause_is_a_column():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=2000)
    items = np.digitize(trait[:, None] + rng.normal(size=(2000, 6)), [-1.5, -0.5, 0.5, 1.5])
    frame = pd.DataFrame(items).add_prefix("q").assign(age=rng.normal(size=2000))
    (notice,) = (warning for warning in discover(frame).warnings if warning.code == "one-trait")
    assert set(notice.columns) == {f"q{number}" for number in range(6)}
    assert "one-trait" not in codes(discover(frame.assign(trait=trait)))


@pytest.mark.parametrize("seed", range(20))
def test_every_deletion_is_one_arrow_from_some_member(seed):
    """Chickering's theorem, checked by the independence that the move is meant to add."""
    dag = random_dag(seed, 4, 7)
    size = len(dag.nodes)
    parents = [{dag.nodes.index(name) for name in dag.parents(node)} for node in dag.nodes]
    graph = DagClass(parents, Limits(~np.eye(size, dtype=bool), frozenset()))
    for y in range(size):
        for x in graph.graph.parents[y] | graph.graph.undirected[y]:
            for given, children in graph.deletions(x, y):
                thinner = graph.without(x, y, children)
                assert thinner.pairs == graph.pairs - {(min(x, y), max(x, y))}
                arrows = [(a, b) for b, causes in enumerate(thinner.dag) for a in causes]
                assert sepset.Graph(range(size), arrows).d_separated(x, y, given)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_event_past_a_threshold_keeps_its_edge(seed):
    rng = np.random.default_rng(seed)
    rain, price, noise = rng.normal(size=(3, 5000))
    cost = 2 * price + noise + (rain > 2.6) * rng.normal(40, 4, 5000)
    result = discover(pd.DataFrame({"rain": rain, "price": price, "cost": cost}))
    assert {frozenset(edge[:2]) - {"cost"} for edge in result.graph.edges} == {
        frozenset(["rain"]),
        frozenset(["price"]),
    }
