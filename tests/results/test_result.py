"""What a result explains, and that it survives saving."""

import itertools
import json
import pickle
from pathlib import Path

import networkx as nx
import pytest
from support import random_dag, sampled, with_gaps

import sepset

METHODS = ["pc-stable", "p3pc", "peel", "refine"]


def explanations(result):
    return [result.explain(a, b) for a, b in itertools.permutations(result.graph.nodes, 2)]


@pytest.mark.parametrize("method", METHODS[:3])
def test_an_oracles_separating_sets_separate(method):
    for seed in range(40):
        dag = random_dag(seed, least=5)
        for why in explanations(sepset.discover(dag, method)):
            assert nx.is_d_separator(dag.to_networkx(), why.a, why.b, set(why.given)) == (why.edge is None)
            assert why.separating_set == (None if why.edge else why.given)


@pytest.mark.parametrize("kind", ["linear", "categorical"])
@pytest.mark.parametrize("method", METHODS)
def test_the_evidence_can_be_repeated(method, kind):
    frame = sampled(kind, 0, nodes=8)[0]
    result = sepset.discover(frame, method)
    for why in explanations(result):
        again = sepset.ci_test(frame, why.a, why.b, why.given, why.test)
        assert (why.p_value, why.rows) == (pytest.approx(again.p_value, rel=1e-6), again.rows)
        assert method == "refine" or (why.p_value > result.alpha) == (why.edge is None)
    cost = result.cost
    assert (
        cost.tests == sum(cost.by_size.values()) == sum(cost.by_phase.values()) == sum(cost.by_test.values())
    )


def test_arrows_give_their_reasons():
    result = sepset.discover(sepset.Graph("abcdef", [("a", "c"), ("b", "c"), ("c", "d"), ("e", "f")]))
    assert "a and b are not joined" in str(result.explain("a", "c"))
    assert str(result.explain("d", "c")).startswith("d <- c")
    assert "rule 1" in str(result.explain("d", "c"))
    assert "undecided" in str(result.explain("e", "f"))
    with pytest.raises(sepset.InputError, match="Unknown variable 'z'"):
        result.explain("a", "z")


def test_conflicting_colliders_are_listed():
    # With h hidden, a -> b <- c and b -> c <- d both look right, and only one can be drawn.
    dag = sepset.Graph("abcdh", [("a", "b"), ("h", "b"), ("h", "c"), ("d", "c")])
    result = sepset.discover(sepset.simulate.sample(dag, 5000, seed=1).drop(columns="h"), "pc-stable")
    assert {(refusal.rule, refusal.obstacle) for refusal in result.refused} == {("collider", "conflict")}
    assert len(result.refused) == 2
    assert "refused" in str(result.explain("b", "c"))


@pytest.mark.parametrize("kind", ["linear", "mixed", "oracle"])
@pytest.mark.parametrize("method", METHODS)
def test_a_saved_result_opens_whole(method, kind, tmp_path):
    frame, dag = sampled("mixed" if kind == "mixed" else "linear", 1, nodes=8)
    a, b = dag.directed[0]
    options = {"knowledge": sepset.Knowledge(forbidden=[(a, b), (b, a)]), "bootstrap": 3 * (kind == "mixed")}
    data = dag if kind == "oracle" and method != "refine" else with_gaps(frame, 0.05 * (kind == "mixed"))
    result = sepset.discover(data, method, **options)
    result.save(tmp_path / "r.json")
    for twin in (sepset.load(tmp_path / "r.json"), pickle.loads(pickle.dumps(result))):
        assert explanations(twin) == explanations(result)
        assert twin.to_json() == result.to_json()
        for name in (
            "graph",
            "cost",
            "warnings",
            "knowledge",
            "screened",
            "refused",
            "frequencies",
            "settings",
        ):
            assert getattr(twin, name) == getattr(result, name)


def holds(new, old):
    """Whether all that an older file says is still there."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.rglob("*.json")), ids=lambda path: path.stem)
def test_every_format_opens_whole_and_is_saved_in_the_newest(path, tmp_path):
    old, opened = json.loads(path.read_text()), sepset.load(path)
    opened.save(tmp_path / "r.json")
    new = json.loads((tmp_path / "r.json").read_text())
    assert holds(new, old | {"format_version": 3})
    assert str(sepset.load(tmp_path / "r.json")) == str(opened)


@pytest.mark.parametrize("name", ["v1-p3pc", "v1-peel", "v1-refine"])
def test_released_formats_still_open(name):
    path = Path(__file__).with_name("saved") / f"{name}.json"
    result, recorded = sepset.load(path), json.loads(path.with_suffix(".facts").read_text())
    for a, b, edge, separating_set, p_value, rows in recorded:
        why = result.explain(a, b)
        assert (why.edge, why.p_value, why.rows) == (edge, pytest.approx(p_value), rows)
        assert why.separating_set == (separating_set if separating_set is None else tuple(separating_set))


@pytest.mark.parametrize("name", ["graph", "pag", "series", "blanket"])
def test_format_2_still_opens(name):
    path = Path(__file__).with_name("saved") / f"v2-{name}.json"
    result, facts = sepset.load(path), json.loads(path.with_suffix(".facts").read_text())
    if name == "blanket":
        assert list(result.members) == facts["members"]
        return
    assert result.claimed == result.firm
    graph = result.graph
    pairs = graph.edges, graph.lagged, result.firm.edges, [link.pair for link in result.weak_links]
    assert json.loads(json.dumps(pairs)) == [facts[key] for key in ("edges", "lagged", "firm", "weak_links")]
    assert result.strengths()[list(facts["strengths"])].sum().to_dict() == pytest.approx(facts["strengths"])
    p_values = [result.explain(a, b).p_value for a, b in itertools.combinations(graph.nodes, 2)]
    assert p_values == pytest.approx(facts["p_values"])


@pytest.mark.parametrize("name", ["graph", "pag", "series"])
def test_format_3_still_opens(name):
    path = Path(__file__).with_name("saved") / f"v3-{name}.json"
    result, facts = sepset.load(path), json.loads(path.with_suffix(".facts").read_text())
    found = {
        "claimed": result.claimed.edges,
        "lagged": result.claimed.lagged,
        "firm": result.firm.edges,
        "basis": list(result.strengths().basis),
        "codes": [notice.code for notice in result.warnings],
    }
    assert json.loads(json.dumps(found)) == facts


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not a saved result"),
        (lambda text: text.replace('"format_version": ', '"format_version": 9'), "Upgrade"),
        (lambda text: text.replace('"evidence"', '"other"'), "damaged"),
        (lambda text: text.replace('"directed": [', '"directed": [["a", "c"]'), "damaged"),
    ],
)
def test_a_spoilt_file_is_refused(spoil, message, tmp_path):
    (tmp_path / "r.json").write_text(spoil(sepset.discover(sepset.Graph("abc", [("a", "b")])).to_json()))
    with pytest.raises(sepset.InputError, match=message):
        sepset.load(tmp_path / "r.json")
