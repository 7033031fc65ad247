"""The search by score for hidden causes."""

import itertools
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from equivalent_mags import marks_of
from scipy.optimize import minimize
from support import run_command, with_gaps

import sepset
from sepset.graph.mag import LinkedDag
from sepset.graph.pag import is_legal, pag_of_dag
from sepset.search.by_score.hidden import search
from sepset.search.by_score.hidden.districts import LINK_CHARGE, fitter_for
from sepset.search.by_score.hidden.moves import DRAWS, make_moves
from sepset.search.by_score.hidden.terms import Terms
from sepset.search.by_score.hidden.working import graph_of, working_of
from sepset.simulate import random_dag, sample, true_pag

quiet = pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")
NO_RULES = np.empty((0, 0), np.int8)
# x -> a <-> b <- y, and b -> z
CONFOUNDED = sepset.Graph("xyabzu", map(tuple, ["xa", "ua", "ub", "yb", "bz"]))


def found(table, **options):
    return sepset.discover(table, hidden=True, **{"bootstrap": 0, "n_jobs": 1, **options})


def linear_table(dag, hidden, rows=4000):
    rng, columns = np.random.default_rng(0), {}
    for v in nx.topological_sort(dag.to_networkx()):
        columns[v] = rng.normal(size=rows) + sum(rng.uniform(0.6, 1) * columns[p] for p in dag.parents(v))
    return pd.DataFrame(columns).drop(columns=list(hidden))


def hiding(seed, kind="linear", nodes=12, rows=2000):
    dag = random_dag(nodes, degree=3, seed=seed)
    return sample(dag, rows, kind=kind, hidden=2, seed=seed), dag


def scores_after(heat, work, terms):
    scores, draws = np.empty(len(work.degrees)), np.random.default_rng(0).random((len(heat), DRAWS))
    weighed = np.zeros(work.bits.shape[1] + 1, np.int64)
    make_moves(fitter_for(terms, work), work, draws, heat, np.zeros(1, np.uint8), scores, weighed)
    return scores


def terms_of(table):
    size = table.shape[1]
    correlation, inflation = np.corrcoef(table.to_numpy().T), np.full((size, size), 1.5)
    return Terms(
        correlation,
        len(table),
        10.0,
        inflation,
        size,
        np.arange(size),
        np.ones((size, size)),
        np.zeros(size, bool),
    )


@pytest.mark.parametrize("links", [[], [(1, 2)], [(1, 2), (2, 3), (1, 3)], [(0, 4), (2, 4), (1, 3)]])
def test_the_score_is_the_likelihood_that_a_general_optimiser_finds(links):
    terms, graph = terms_of(hiding(3, nodes=7, rows=300)[0]), LinkedDag([set(), {0}, set(), {0, 2}, {1}])
    arrows = [(b, a) for b, causes in enumerate(graph.parents) for a in causes]
    for pair in links:
        graph.link(*pair)

    def deviance(values):
        removed, noise = np.eye(5), np.diag(np.exp(values[:5]))
        for cell, value in zip(arrows, values[5:]):
            removed[cell] = -value
        for (a, b), value in zip(links, values[5 + len(arrows) :]):
            noise[a, b] = noise[b, a] = value
        if np.linalg.eigvalsh(noise)[0] <= 0:
            return 1e3
        left = removed @ terms.covariance @ removed.T
        return np.linalg.slogdet(noise)[1] + np.trace(np.linalg.solve(noise, left)) - 5

    best = terms.rows * minimize(deviance, np.zeros(5 + len(arrows) + len(links))).fun
    charge = 15 * len(arrows) + (15 + LINK_CHARGE) * len(links)
    assert scores_after(np.empty(0), working_of(graph, NO_RULES), terms).sum() == pytest.approx(
        best + charge, abs=0.2
    )


def test_hot_moves_leave_a_sound_graph_whose_cached_scores_are_its_own():
    terms = terms_of(hiding(0)[0])
    work = working_of(LinkedDag([set() for _ in range(10)]), NO_RULES)
    cached, graph = scores_after(np.full(5000, 15.0), work, terms), graph_of(work)
    assert len(graph.order) == 10 and any(graph.links)
    assert all(a in graph.links[b] for a, linked in enumerate(graph.links) for b in linked)
    assert cached == pytest.approx(scores_after(np.empty(0), working_of(graph, NO_RULES), terms), abs=1e-4)


def test_a_hidden_cause_is_found_and_explained():
    result = found(linear_table(CONFOUNDED, "u"), bootstrap="auto")
    assert result.graph == result.firm == pag_of_dag(CONFOUNDED, "u")
    assert result.explain("a", "b").edge == "<->" and not result.warnings
    assert "an arrowhead at b because a and y are not joined" in str(result.explain("a", "b"))
    assert "b causes z, perhaps" in str(result.explain("z", "b"))
    assert "a causes b, perhaps" in str(result) and "unchecked" not in str(result)


@quiet
@pytest.mark.parametrize("bootstrap", [0, 10])
def test_only_a_firm_edge_is_worded_as_a_cause(bootstrap):
    result = found(hiding(1, rows=300)[0], bootstrap=bootstrap)
    firm = set(result.firm.edges) if bootstrap else set()
    marked = {frozenset(edge[:2]) for edge in firm if edge[2] != "o-o"}
    unsure = [edge for edge in result.graph.edges if frozenset(edge[:2]) not in marked]
    assert {"->", "o->"} <= {kind for *_, kind in unsure}
    claim = re.compile(r" causes | does not cause ")
    listed = {tuple(line.split()[:3]) for line in str(result).splitlines() if line.startswith("  ")}
    assert len(listed) == len(result.graph.edges)
    if bootstrap:
        assert not any(edge[1] == "->" and (edge[0], edge[2], "->") not in firm for edge in listed)
    else:
        assert "Firm" not in str(result)
    for a, b, _ in unsure:
        said = str(result.explain(a, b))
        assert not claim.search(said) and ("an arrowhead at" in said or not bootstrap)
        assert f"{a} -> {b} in" not in said


@quiet
def test_annealing_beats_the_pag_of_the_best_dag_and_is_legal():
    annealed = plain = 0
    for seed in range(10):
        table, dag = hiding(seed, rows=20_000)
        truth, graph = true_pag(dag, table), found(table).graph
        assert is_legal(marks_of(graph))
        best = sepset.Graph(table.columns, sepset.discover(table, bootstrap=0).graph.to_dag().edges)
        annealed += sepset.compare(graph, truth).wrong_marks
        plain += sepset.compare(pag_of_dag(best), truth).wrong_marks
    assert annealed < plain


@quiet
@pytest.mark.parametrize("seed", range(2))
def test_an_absent_pair_is_tested_given_a_set_that_separates_it(seed, monkeypatch, tmp_path):
    graphs, evidence = [], search._evidence
    monkeypatch.setattr(search, "_evidence", lambda *given: graphs.append(given[0]) or evidence(*given))
    table = hiding(seed, nodes=14, rows=20_000)[0]
    result = found(table)
    names, model = result._variables, nx.DiGraph()
    model.add_nodes_from(names)
    for b, (causes, linked) in enumerate(zip(graphs[-1].parents, graphs[-1].links)):
        model.add_edges_from((names[a], names[b]) for a in causes)
        model.add_edges_from((frozenset((a, b)), names[b]) for a in linked)
    assert len(model) > len(names)
    result.save(tmp_path / "result.json")
    loaded = sepset.load(tmp_path / "result.json")
    assert loaded.graph == result.graph
    for a, b in itertools.combinations(names, 2):
        said = result.explain(a, b)
        assert str(said) == str(loaded.explain(a, b))
        assert nx.is_d_separator(model, a, b, set(said.given)) == (said.edge is None)
        asked = sepset.ci_test(table, a, b, said.given, test="fisher-z")
        assert said.p_value == pytest.approx(asked.p_value, rel=1e-4)


@quiet
@pytest.mark.parametrize("options", [{"bootstrap": 3}, {"method": "fci"}])
def test_threads_and_the_order_and_names_of_columns_change_nothing(options):
    table = with_gaps(hiding(1, nodes=16)[0], 0.05)
    new = {name: f"c{99 - i}" for i, name in enumerate(table.columns)}
    first = found(table, **options)
    second = found(table.iloc[:, ::-1].rename(columns=new), n_jobs=3, **options)
    for ours, theirs in ((first.graph, second.graph), (first.firm, second.firm))[: 1 + bool(first.firm)]:
        assert sepset.Graph(new.values(), edges=[(new[a], new[b], k) for a, b, k in ours.edges]) == theirs


@pytest.mark.parametrize(
    ("knowledge", "edges"),
    [
        ({"forbidden": [("a", "b"), ("b", "a")]}, "b -> z, a <-> b, x o-> a, y o-> b"),
        ({"tiers": [["x", "y", "b"], ["a", "z"]]}, "b -> z, a <-> b, x o-> a, y o-> b"),
        ({"outcomes": ["a"]}, "b -> z, a <-> b, x o-> a, y o-> b"),
        ({"required": [("y", "b")]}, "b -> z, y -> b, a <-> b, x o-> a"),
        ({"exogenous": ["x", "y"]}, "b -> z, x -> a, y -> b, a <-> b"),
    ],
)
def test_true_knowledge_keeps_the_hidden_cause_without_a_warning(knowledge, edges):
    result = found(linear_table(CONFOUNDED, "u"), knowledge=sepset.Knowledge(**knowledge))
    listed = [(a, b, kind) for a, kind, b in map(str.split, edges.split(", "))]
    assert (result.graph, result.warnings) == (sepset.Graph("xyabz", edges=listed), [])


def test_categories_that_may_not_cause_each_other_may_share_a_cause():
    table = (linear_table(sepset.Graph("abu", [("u", "a"), ("u", "b")]), "u") > 0).astype(str)
    result = found(table, knowledge=sepset.Knowledge(forbidden=[("a", "b"), ("b", "a")]))
    assert result.explain("a", "b").edge == "<->" and not result.warnings


@quiet
@pytest.mark.parametrize("kind", ["linear", "categorical", "mixed"])
def test_any_knowledge_is_obeyed(kind):
    for seed in range(12 if kind == "linear" else 3):
        table, rng = hiding(seed, kind)[0], np.random.default_rng(seed)
        first, last, a, b, *_ = names = rng.permutation(table.columns).tolist()
        forbidden = {pair for pair in itertools.permutations(names, 2) if rng.random() < 0.25} - {(a, b)}
        knowledge = sepset.Knowledge(None, sorted(forbidden), [(a, b)], exogenous=[first], outcomes=[last])
        graph = found(table, knowledge=knowledge).graph
        assert (a, b) in graph.directed and nx.is_directed_acyclic_graph(nx.DiGraph(graph.directed))
        for cause, effect, mark in graph.edges:
            assert mark == "<->" or (cause != last and (cause, effect) not in forbidden)
            assert mark != "o-o" or (effect != last and (effect, cause) not in forbidden)
            assert effect != first and (cause != first or mark == "->")


def test_no_mark_rests_on_a_pair_that_is_never_seen_together():
    table = linear_table(sepset.Graph("abc", [("a", "b"), ("c", "b")]), "")
    table.loc[:1999, "a"] = table.loc[2000:, "c"] = np.nan
    with pytest.warns(sepset.SepsetWarning, match="untestable"):
        assert found(table).graph == sepset.Graph("abc", edges=[("a", "b", "o-o"), ("b", "c", "o-o")])


@quiet
def test_awkward_tables_give_legal_pags():
    table = hiding(2)[0]
    exact = table.assign(total=table.iloc[:, :3].sum(axis=1))
    for frame in (table.iloc[:, :1], table.iloc[:, :2], table.head(12), exact):
        assert is_legal(marks_of(found(frame).graph))


@quiet
def test_a_cluster_gives_what_threads_give():
    distributed, table = pytest.importorskip("distributed"), hiding(0)[0]
    knowledge = sepset.Knowledge(exogenous=table.columns[:1])
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        for method in ("refine", "fci"):
            here, there = (
                found(table, method=method, knowledge=knowledge, bootstrap=2, client=way)
                for way in (None, client)
            )
            assert (here.graph, here.frequencies) == (there.graph, there.frequencies)


def test_the_command_prints_and_writes_a_pag(tmp_path):
    linear_table(CONFOUNDED, "u").to_csv(tmp_path / "table.csv", index=False)
    done = run_command("discover", "table.csv", "--hidden", "-o", "pag.dagitty", cwd=tmp_path)
    assert "Something unmeasured drives both" in done.stdout, done.stderr
    assert sepset.read_graph(tmp_path / "pag.dagitty") == pag_of_dag(CONFOUNDED, "u")


def confounded_beside(shape, seed, rows=5000):
    """a1, a2 -> x <-> y <- b1, b2, and g -> p, q. The shape says which causes are not plain lines."""
    rng = np.random.default_rng(seed)
    a1, a2, b1, b2, hidden, g, *noise = rng.normal(size=(10, rows))
    table = {"a1": a1, "a2": a2, "b1": b1, "b2": b2, "g": g}
    codes, words = rng.integers(4, size=(2, rows)), np.array(list("NESW"))
    by_g = np.array([g, g])
    if shape == "category apart":
        table["g"], by_g = words[codes[0]], np.array([[0, 1, -1, 2], [2, 0, -1, 0]])[:, codes[0]]
    if shape == "category as a cause":  # it has two more effects, so that one number per level will not do
        table["a1"], a1 = words[codes[1]], np.array([1.5, -1, 0.5, -1])[codes[1]]
        by_g = by_g + np.array([[0, 1, -1, 2], [2, 0, -1, 0]])[:, codes[1]]
    if shape == "curve apart":
        by_g = np.array([g * g, g])
    if shape == "curve as a cause":
        a1 = a1 * a1
    x, y = np.array([a1 + a2, b1 + b2]) + hidden + noise[:2]
    return pd.DataFrame(table | {"x": x, "y": y, "p": by_g[0] + noise[2], "q": by_g[1] + noise[3]})


@pytest.mark.parametrize(
    "shape", ["category apart", "category as a cause", "curve apart", "curve as a cause"]
)
def test_a_hidden_cause_is_found_beside_categories_and_curves(shape):
    result = found(confounded_beside(shape, 0))
    assert result.explain("x", "y").edge == "<->"
    crossing = [("a1", "y"), ("a2", "y"), ("b1", "x"), ("b2", "x")]
    assert not any(result.explain(a, b).edge for a, b in crossing)


def linked_pair(rng, shape, rows=5000):
    a1, a2, b1, b2, hidden = rng.normal(size=(5, rows))
    x, y = np.array([shape(a1) + a2, b1 + shape(b2)]) + hidden + rng.normal(size=(2, rows))
    return pd.DataFrame({"a1": a1, "a2": a2, "b1": b1, "b2": b2, "x": x, "y": y})


@quiet
@pytest.mark.parametrize("seed", range(3))
def test_a_link_between_skewed_columns_takes_no_detour(seed):
    table = linked_pair(np.random.default_rng(seed), np.square)
    edges = sepset.discover(table, hidden=True, bootstrap=0, n_jobs=1).graph.edges
    assert len(edges) == 5 and ("x", "y", "<->") in edges


@quiet
@pytest.mark.parametrize("seed", range(3))
def test_parabolas_beside_a_link_keep_their_edges(seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=5000)
    table = linked_pair(rng, np.positive)
    table = table.assign(z=z, p=z * z + rng.normal(size=5000), q=z * z + rng.normal(size=5000))
    edges = sepset.discover(table, hidden=True, bootstrap=0, n_jobs=1).graph.edges
    assert {frozenset("zp"), frozenset("zq")} <= {frozenset(edge[:2]) for edge in edges}
