import numpy as np
import pytest

from sepset import InputError, Knowledge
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
