import tracemalloc
from itertools import permutations

import numpy as np
import pytest

from sepset import InputError, Knowledge
from sepset.cli.knowledge import KnowledgeOptions
from sepset.graph.constraints import Constraints


def test_constraints_bar_backward_forbidden_and_reversed_required_arrows():
    names = list("abcde")
    knowledge = Knowledge([["a"], ["b", "c"]], forbidden=[("a", "b"), ("d", "e")], required=[("c", "d")])
    constraints = Constraints(knowledge, names)
    barred = {names[a] + names[b] for a, b in np.argwhere(~constraints.allowed) if a != b}
    assert barred == {"ba", "ca", "ab", "de", "dc"}
    assert constraints.required == [(2, 3)]
    assert constraints.kept_apart() == [(0, 1)]
    x, y = np.triu_indices(5, 1)
    for first, second in ((x, y), (y, x)):
        closed = ~constraints.open_pairs(first, second)
        assert {names[a] + names[b] for a, b in zip(x[closed], y[closed])} == {"ab", "cd"}


def allowed_arrows(knowledge, names):
    constraints = Constraints(knowledge, names)
    pairs = list(permutations(range(len(names)), 2))
    assert [constraints.allows(*pair) for pair in pairs] == [constraints.allowed[pair] for pair in pairs]
    return {names[a] + names[b] for a, b in pairs if constraints.allows(a, b)}


def test_roles_order_the_columns_as_three_tiers_would():
    roles = Knowledge(exogenous=["a", "b"], outcomes=np.array(["e", "f"]))
    expected = allowed_arrows(Knowledge([["a", "b"], ["c", "d"], ["e", "f"]]), "abcdef")
    assert allowed_arrows(roles, "abcdef") == expected
    assert allowed_arrows(Knowledge([["a", "b"], "*", ["e", "f"]]), "abcdef") == expected
    assert Constraints(roles, "abcdef").outcomes == [4, 5]


def test_the_rest_tier_leaves_out_columns_with_a_role():
    known = Knowledge([["b"], "*", ["d"]], exogenous="a", outcomes="e")
    assert allowed_arrows(known, "abcde") == {a + b for a, b in permutations("abcde", 2) if a < b}


def test_a_column_named_with_a_star_is_no_wildcard():
    assert allowed_arrows(Knowledge(forbidden=[("x*", "x")]), ["x*", "x"]) == {"xx*"}
    assert "ba" in allowed_arrows(Knowledge([["a"], ["*"]]), "ab*")
    assert "ba" not in allowed_arrows(Knowledge([["a"], "*"]), "ab*")
    assert Constraints(Knowledge(outcomes=["x[?]*"]), ["x?1", "x[?]1", "x[a]"]).outcomes == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exogenous": ["z*"]}, r"Unknown column 'z\*'"),
        ({"tiers": [["x1"], ["x*"]]}, "'x1' in two tiers"),
        ({"exogenous": ["x*"], "required": [("y", "x1")]}, "calls 'x1' exogenous"),
        ({"forbidden": [("x*", "y")], "required": [("x1", "y")]}, "both requires and forbids"),
        ({"required": [("x*", "y"), ("y", "x2")]}, "cycle"),
    ],
)
def test_contradictions_behind_wildcards_are_refused_once_the_columns_are_known(options, message):
    known = Knowledge(**options)
    with pytest.raises(InputError, match=message):
        Constraints(known, ["x1", "x2", "y"])


def test_tiers_and_required_arrows_do_not_bar_a_cause_in_the_past():
    known = Knowledge([["a"], ["b"]], [("b", "c")], [("a", "c")], outcomes=["d"])
    barred = np.argwhere(~Constraints(known, "abcd").allowed_at_a_lag())
    assert {"abcd"[a] + "abcd"[b] for a, b in barred} == {"bc", "da", "db", "dc"}


def test_a_wide_table_needs_no_list_of_pairs():
    names = [f"g{i}" for i in range(50_000)] + ["age", "y"]
    known = Knowledge([["age"], "*"], forbidden=[("g*", "g*")], outcomes=["y"])
    tracemalloc.start()
    constraints = Constraints(known, names)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(names)
    assert constraints.keeps_apart(1, 2)
    assert constraints.allows(1, 50_001)


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({"tiers": [["a", "b"]]}, "tier"),
        ({"tiers": [["a"], ["id"]], "required": [("a", "b")]}, "tier"),
        ({"tiers": [["a", "b", "c"], "*"]}, "tier"),
        ({"exogenous": ["id"]}, "exogenous columns 'id'"),
        ({"outcomes": ["a", "b", "c"]}, "every column"),
        ({"forbidden": [("id", "a")]}, "forbidden"),
        ({"tiers": [["a", "b"]], "forbidden": [("a", "b"), ("b", "a")]}, None),
        ({"tiers": [["a"], "*"], "outcomes": ["c", "id"], "forbidden": [("id", "a"), ("a", "b")]}, None),
    ],
)
def test_knowledge_that_constrains_nothing_is_noticed(options, warning):
    idle = Constraints(Knowledge(**options), "abc", ["id"]).idle
    assert [warning in text for text in idle] == ([True] if warning else [])


def test_combined_knowledge_has_the_constraints_of_both():
    first, second = Knowledge([["a"], ["b"]], [("c", "d")]), Knowledge(required=[("a", "c")], outcomes=["d"])
    both = allowed_arrows(first, "abcd") & allowed_arrows(second, "abcd")
    assert allowed_arrows(first | second, "abcd") == allowed_arrows(second | first, "abcd") == both
    assert first | first == first
    with pytest.raises(InputError, match="one list of tiers"):
        first | Knowledge([["c"], ["d"]])
    with pytest.raises(InputError, match="both requires and forbids"):
        first | Knowledge(required=[("c", "d")])


def test_flags_add_to_a_file(tmp_path):
    Knowledge(exogenous=["a"]).save(tmp_path / "known.json")
    flags = KnowledgeOptions(exogenous=['b,"c,d"', "e"], outcome=["f"], knowledge=tmp_path / "known.json")
    assert flags.read() == Knowledge(exogenous=["a", "b", "c,d", "e"], outcomes=["f"])
    tiers = KnowledgeOptions(tier=["*", "c"]).read()
    assert allowed_arrows(tiers, "abc") == {"ab", "ba", "ac", "bc"}


def test_only_knowledge_that_says_something_is_true():
    assert not Knowledge(tiers=[[], []])
    assert Knowledge(forbidden=[("a", "b")])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tiers": [["a"], ["a"]]}, "two tiers"),
        ({"tiers": ["a", "b"]}, "list of names"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both requires and forbids"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"required": [("a", "a")]}, "cycle"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "a")]}, "later tier"),
        ({"forbidden": ("a", "b")}, "not a pair"),
        ({"tiers": ["*", ["a"], "*"]}, "two tiers"),
        ({"tiers": [["a"], "*"], "required": [("b", "a")]}, "later tier"),
        ({"exogenous": ["a"], "outcomes": ["a"]}, "both exogenous and an outcome"),
        ({"exogenous": ["a"], "required": [("b", "a")]}, "calls 'a' exogenous"),
        ({"outcomes": ["a"], "required": [("a", "b")]}, "calls 'a' an outcome"),
    ],
)
def test_contradictions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Knowledge(**options)


def test_unknown_names_are_refused_and_unused_columns_only_when_required():
    with pytest.raises(InputError, match="Did you mean 'age'"):
        Constraints(Knowledge([["Age"]]), ["age", "pay"])
    with pytest.raises(InputError, match="lacks: 'x', 'y'"):
        Constraints(Knowledge(forbidden=[("x", "y")]), ["age", "pay"])
    harmless = Knowledge([["id"], ["age"]], forbidden=[("id", "pay")])
    assert Constraints(harmless, ["age", "pay"], ["id"]).allowed.sum() == 2
    with pytest.raises(InputError, match="'id' is not in the search"):
        Constraints(Knowledge(required=[("id", "pay")]), ["age", "pay"], ["id"])
