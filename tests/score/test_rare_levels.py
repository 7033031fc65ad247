import numpy as np
import pandas as pd

import sepset

SHARES = [0.45, 0.25, 0.17, 0.07, 0.055, 0.005]


def labels(rng, rows=4000):
    return rng.choice(len(SHARES), rows, p=SHARES)


def as_table(rng, **columns):
    words = {name: [f"{name}{code}" for code in codes] for name, codes in columns.items()}
    # Several effects for each, so that no one number per level describes it.
    effects = {
        f"{name} {i}": (codes == i) + rng.normal(size=len(codes))
        for name, codes in columns.items()
        for i in range(3)
    }
    return pd.DataFrame(words | effects)


def test_a_rare_level_on_each_side_does_not_hide_a_link_between_the_common_ones():
    rng = np.random.default_rng(0)
    home, other = labels(rng), labels(rng)
    marital = np.where((rng.random(len(home)) < 0.2) & (home < 5), home, other)
    result = sepset.discover(as_table(rng, home=home, marital=marital), flexible=False, bootstrap=0)
    assert {"home", "marital"} in [{a, b} for a, b, _ in result.graph.edges]


def test_rare_levels_that_meet_by_chance_make_no_edge():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        table = as_table(rng, **{name: labels(rng, 2000) for name in "abcdef"})
        edges = sepset.discover(table, bootstrap=0).graph.edges
        assert not [(a, b) for a, b, _ in edges if {a, b} <= set("abcdef")]
