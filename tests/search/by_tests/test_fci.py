"""FCI: exact with an oracle, and candid about its faults on tables."""

import math
import warnings

import networkx as nx
import pytest
from equivalent_mags import listed_pag, with_hidden_causes
from support import sampled

import sepset
from sepset.graph.graph import ARROWHEAD, MARKS, TAIL, find_cycle
from sepset.graph.pag import pag_of_dag
from sepset.search.by_tests import fci

# Only {B, C, D} separates A from E, and C is a neighbour of neither. F keeps the screen from doing so.
FAR_SEPARATOR = sepset.Graph(
    "ABCDEFLM", map(tuple, ["LA", "LB", "MD", "ME", "CB", "CD", "BE", "DA", "AF", "EF"])
)
both_ways = pytest.mark.parametrize("textbook", [False, True])


def found(dag, hidden, **options):
    return sepset.discover(dag, hidden=True, drop=hidden, n_jobs=1, **options)


@both_ways
def test_an_oracle_gives_the_true_pag_and_true_separating_sets(textbook):
    for seed in range(100):
        dag, hidden = with_hidden_causes(seed, 1, 10)
        result = found(dag, hidden, textbook=textbook)
        assert (result.method, result.graph, result.warnings) == ("fci", pag_of_dag(dag, hidden), []), seed
        for a, b in nx.non_edges(nx.Graph([edge[:2] for edge in result.graph.edges])):
            assert nx.is_d_separator(dag.to_networkx(), a, b, set(result.explain(a, b).separating_set))


def test_an_oracle_gives_what_the_listed_class_shares():
    for seed in range(100, 110):
        dag, hidden = with_hidden_causes(seed, 4, 4)
        assert found(dag, hidden).graph == listed_pag(dag, hidden), seed


@both_ways
def test_a_separating_set_beyond_the_neighbours_is_found(textbook):
    result = found(FAR_SEPARATOR, ["L", "M"], textbook=textbook)
    assert result.graph == pag_of_dag(FAR_SEPARATOR, "LM")
    assert result.explain("A", "E").separating_set == ("B", "C", "D")
    assert found(FAR_SEPARATOR, ["L", "M"], textbook=textbook, max_depth=2).explain("A", "E").edge


def test_sets_left_untried_are_reported(monkeypatch):
    monkeypatch.setattr(fci, "_MOST_SECONDS", 0)
    monkeypatch.setattr(fci, "_FEW_SUBSETS", 1)
    with pytest.warns(sepset.SepsetWarning, match="too many sets.*A -- E"):
        found(FAR_SEPARATOR, ["L", "M"])
    assert found(FAR_SEPARATOR, ["L", "M"], max_depth=3).explain("A", "E").edge is None


def test_the_screen_saves_tests():
    dag = sepset.simulate.random_dag(23, degree=2.5, seed=0)
    screened, plain = (found(dag, dag.nodes[:3], textbook=way).cost.tests for way in (False, True))
    assert 3 * screened < plain


def test_true_knowledge_adds_only_true_marks_and_no_warning():
    gained = 0
    for seed in range(60):
        dag, hidden = with_hidden_causes(seed, 5, 9)
        truth = dag.to_networkx()
        order = [name for name in nx.topological_sort(truth) if name not in hidden]
        knowledge = sepset.Knowledge(
            tiers=[order[:3], order[3:]],
            required=[arrow for arrow in dag.directed if not set(arrow) & set(hidden)][:1],
            forbidden=[(a, b) for a in order[:4] for b in order[:4] if not nx.has_path(truth, a, b)],
            exogenous=[name for name in order if not truth.in_degree(name)][:1],
        )
        result, free = found(dag, hidden, knowledge=knowledge), pag_of_dag(dag, hidden)
        assert not result.warnings
        assert {frozenset(edge[:2]) for edge in result.graph.edges} == {frozenset(e[:2]) for e in free.edges}
        for a, b, kind in result.graph.edges:
            for (near, far), mark in zip(((a, b), (b, a)), MARKS[kind]):
                assert mark != (ARROWHEAD if nx.has_path(truth, near, far) else TAIL), seed
        gained += len(result.graph.directed) - len(free.directed)
    assert gained > 60


@pytest.mark.parametrize(
    ("knowledge", "clash"),
    [
        ({"required": [("a", "b")]}, "do not support the required 'a -> b'"),
        ({"forbidden": [("a", "c")], "exogenous": ["a"]}, "would join the forbidden 'a -- c'"),
    ],
)
def test_false_knowledge_wins_with_a_warning(knowledge, clash):
    dag, knowledge = sepset.Graph("abcd", [("a", "c"), ("b", "c"), ("c", "d")]), sepset.Knowledge(**knowledge)
    with pytest.warns(sepset.SepsetWarning, match=clash):
        graph = found(dag, [], knowledge=knowledge).graph
    assert set(knowledge.required) <= set(graph.directed)
    assert not set(knowledge.forbidden) & {edge[:2] for edge in graph.edges if edge[2] != "<->"}


@pytest.mark.parametrize(
    ("knowledge", "pair"), [({"required": [("c", "a")]}, "ac"), ({"forbidden": [("c", "d")]}, "cd")]
)
def test_a_direction_that_knowledge_turns_is_a_remark_on_its_edge(knowledge, pair):
    dag = sepset.Graph("abcd", [("a", "c"), ("b", "c"), ("c", "d")])
    result = found(dag, [], knowledge=sepset.Knowledge(**knowledge))
    assert result.explain(*pair).edge not in ("->", "o->", None) and not result.warnings
    assert f"The data alone would put {pair[0]} first" in str(result.explain(*pair))


def test_tables_give_no_cycle_and_a_warning_if_the_pag_is_illegal():
    warned = 0
    for seed in range(15):
        table = sampled("linear", seed, nodes=14, rows=200, degree=4)[0]
        with warnings.catch_warnings(action="ignore"):
            result = sepset.discover(table, method="fci", n_jobs=1)
        assert result.graph.is_pag and not find_cycle(result.graph.directed)
        warned += any("No causal graph has this PAG" in warning for warning in result.warnings)
    assert 0 < warned < 15


@pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")
@pytest.mark.parametrize(
    "option", [{"alpha": 0.01}, {"test": "fisher-z"}, {"max_depth": 2}, {"textbook": True}]
)
def test_options_of_tests_choose_fci(option):
    result = sepset.discover(sampled("linear", 0)[0], hidden=True, bootstrap=2, **option)
    assert result.method == "fci" and result.firm.is_pag and math.isfinite(result.alpha)
