"""Small awkward tables and knowledge, each with the right behaviour.

Most spoil one model, A -> C <- B, C -> D -> E, all of whose arrows can be identified.
"Truth" means that graph on A to E; "named" means named in a warning.
"""

import numpy as np
import pandas as pd

TRUTH = {("A", "C"), ("B", "C"), ("C", "D"), ("D", "E")}

KNOWLEDGE = {
    "forbid_true_arrow": ({"forbidden": [("A", "C")]}, "no A -> C"),
    "forbid_implied_arrow": ({"forbidden": [("D", "E")]}, "no D -> E"),
    "forbid_both_ways": ({"forbidden": [("C", "E"), ("E", "C")]}, "truth: correct knowledge changes nothing"),
    "partial_tiers": ({"tiers": [["A"], ["D"]]}, "truth: variables in no tier are free"),
    "require_absent": ({"required": [("A", "E")]}, "A -> E kept, and the data's disagreement reported"),
    "tiers_against_data": ({"tiers": [["E"], ["D"], ["C"], ["A", "B"]]}, "no arrow against the tiers"),
    "require_and_forbid": ({"required": [("A", "C")], "forbidden": [("A", "C")]}, "refused"),
    "require_cycle": ({"required": [("C", "D"), ("D", "E"), ("E", "C")]}, "refused"),
    "require_against_tiers": ({"required": [("D", "C")], "tiers": [["C"], ["D"]]}, "refused"),
    "unknown_name": ({"forbidden": [("A", "Typo")]}, "refused, naming Typo"),
}


def base(kind, rows=2000, seed=1):
    """The unspoilt table; kind is "numbers" or "categories"."""
    rng = np.random.default_rng(seed)
    if kind == "numbers":
        a, b = rng.normal(size=(2, rows))
        c = 0.8 * a + 0.8 * b + rng.normal(size=rows)
        d = 0.8 * c + rng.normal(size=rows)
        return pd.DataFrame({"A": a, "B": b, "C": c, "D": d, "E": 0.8 * d + rng.normal(size=rows)})

    def blur(v):
        return np.where(rng.random(rows) < 0.65, v, rng.integers(3, size=rows))

    a, b = rng.integers(3, size=(2, rows))
    c = blur(np.where(rng.random(rows) < 0.5, a, b))
    d = blur(c)
    return pd.DataFrame({k: np.array(list("xyz"))[v] for k, v in zip("ABCDE", (a, b, c, d, blur(d)))})


def tables(kind, seed=1):
    """Return {name: (table, the right behaviour)}."""
    t, rng, numbers = base(kind, seed=seed), np.random.default_rng(seed + 100), kind == "numbers"
    rows = len(t)
    other = base(kind, seed=seed + 1).A
    group = rng.integers(3, size=rows)
    x, y = 2 * (group == 1) + rng.normal(size=(2, rows))
    cases = {
        "base": (t, "truth"),
        "constant": (t.assign(K=0.1 if numbers else "k"), "truth; K named"),
        "empty_column": (t.assign(K=np.nan), "truth; K named"),
        "mostly_missing": (t.assign(K=other.mask(rng.random(rows) < 0.95)), "truth; K named"),
        "copied_column": (t.assign(D2=t.D), "truth; D2 named"),
        "row_number": (t.assign(ID=np.arange(rows)), "truth; ID named"),
        "text_id": (t.assign(ID=[f"u{i}" for i in range(rows)]), "truth; ID named"),
        "many_levels": (t.assign(K=[f"z{i}" for i in rng.integers(700, size=rows)]), "truth; K named"),
        "missing_cells": (t.assign(C=t.C.mask(rng.random(rows) < 0.1)), "truth"),
        "coded_groups": (pd.DataFrame({"G": group, "X": x, "Y": y}), "X - G - Y, and no X - Y"),
        "wide": (pd.DataFrame(rng.normal(size=(12, 20))).add_prefix("V"), "runs, warning of low power"),
        "one_column": (t[["A"]], "one node, no edge"),
        "one_row": (t.head(1), "refused: too few rows"),
        "repeated_name": (t.set_axis(list("ABCDD"), axis=1), "refused, naming D"),
    }
    if numbers:
        cases["exact_sum"] = (t.assign(S=t.A + t.C), "S, A and C named; no crash")
        cases["infinite"] = (t.assign(C=t.C.mask(t.index == 3, np.inf)), "refused, naming C and the row")
        cases["scales"] = (t * [1e12, 1, 1e-12, 1e12, 1e-12], "truth")
        cases["offset"] = (t + 1e9, "truth")
    return cases
