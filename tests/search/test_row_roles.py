"""Searches within environments and units, through `discover`."""

import numpy as np
import pandas as pd
import pytest
from support import edges_of

import sepset


def discover(data, **options):
    return sepset.discover(data, **{"n_jobs": 1, "bootstrap": 0} | options)


def experiment(targets, rows=600, shift=0.0):
    """a -> b -> c, whose directions observation alone cannot show, and d apart."""
    rng, parts = np.random.default_rng(0), []
    for label, acted_on in targets.items():
        part = pd.DataFrame(rng.normal(size=(rows, 4)) + shift * rng.normal(size=4), columns=list("abcd"))
        for cause, effect in ("ab", "bc"):
            part[effect] += 0 if effect in acted_on else 0.8 * part[cause]
        parts.append(part.assign(site=label))
    return pd.concat(parts, ignore_index=True)


CHAIN = {frozenset("ab"), frozenset("bc")}
SITES = {f"s{i}": [] for i in range(6)}


@pytest.mark.parametrize("categories", ["", "b", "ad"])
def test_batch_shifts_make_no_edge(categories):
    frame = experiment(SITES, shift=1)
    if "b" in categories:  # the cut itself must be what acts on c
        frame["c"] += 2 * (frame.b > 0) - 0.8 * frame.b
    frame = frame.assign(**{name: frame[name] > 0 for name in categories})
    assert edges_of(discover(frame.drop(columns="site")).graph) != CHAIN
    result = discover(frame, environment="site")
    assert edges_of(result.graph) == CHAIN
    assert list(result.graph.nodes) == list("abcd")
    assert not result.warnings


@pytest.mark.parametrize("target", "ab")
def test_an_experiment_directs_its_targets_edges(target):
    targets = {"control": [], "drug": [target]}
    frame = experiment(targets, rows=1500, shift=1)
    result = discover(frame, environment="site", interventions=targets, bootstrap=10)
    assert set(result.firm.directed) == {("a", "b"), ("b", "c")}
    assert f"experiment 'drug': it acts on {target}" in str(result.explain("a", "b"))
    assert result.strengths().set_index("cause").loc["a", "per_unit"] == pytest.approx(0.8, abs=0.07)
    assert not result.weak_links


def test_an_experiment_on_both_ends_directs_nothing_between_them():
    targets = {"control": [], "drug": ["a", "b", "c"]}
    result = discover(experiment(targets, rows=1500), environment="site", interventions=targets)
    assert len(result.graph.undirected) == 2


def test_a_column_that_is_always_set_has_no_causes():
    targets = {"low": ["a"], "high": ["a"]}
    result = discover(experiment(targets), environment="site", interventions=targets, bootstrap=5)
    assert set(result.graph.directed) == {("a", "b"), ("b", "c")}


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_experiments_on_categories_direct_only_what_they_can(share):
    rng = np.random.default_rng(0)
    site = np.repeat(["control", "drug"], 2000)
    flips = rng.random((4, 4000)) < np.where(site == "drug", [[share], [0.6], [0.2], [0.8]], 0.2)
    frame = pd.DataFrame({"a": flips[0], "b": np.where(site == "drug", flips[1], flips[0] ^ flips[1])})
    frame = frame.assign(c=frame.b ^ flips[2], d=flips[3], site=site)
    result = discover(frame, environment="site", interventions={"drug": "b"}, test="g2")
    assert edges_of(result.graph) == CHAIN
    assert set(result.graph.directed) == {("b", "c"), *[("a", "b")] * (share == 0.2)}


def test_counts_stand_for_rows_within_environments():
    frame = experiment(SITES, rows=50, shift=1).assign(n=np.arange(300) % 4)
    counted = discover(frame, environment="site", counts="n")
    expanded = discover(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"), environment="site")
    assert counted.graph == expanded.graph
    assert counted.explain("a", "c").p_value == pytest.approx(expanded.explain("a", "c").p_value)


def test_two_rows_of_each_unit_are_worth_one():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(500, 1)) + rng.normal(size=(500, 12))
    frame = pd.DataFrame(np.repeat(levels, 2, 0) + rng.normal(size=(1000, 12))).add_prefix("x")
    frame["x1"] += frame.x0
    result = discover(frame.assign(person=np.arange(1000) // 2), unit="person", bootstrap=5)
    assert edges_of(result.graph) == {frozenset(["x0", "x1"])}
    p_values = [result.explain(f"x{i}", f"x{j}").p_value for i in range(2, 12) for j in range(2, i)]
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.1)
