import numpy as np
import pytest

from sepset.ci.requests import Sets
from sepset.search.by_tests.screen import _likely_sets


@pytest.mark.parametrize("density", [0, 0.1, 0.6])
def test_the_likely_separators_are_those_of_plain_sets(density):
    size = 15
    links = (np.random.default_rng(0).random((size, size)) < density) & ~np.eye(size, dtype=bool)
    pools = Sets.grouped(size, *np.nonzero(links))  # one-sided, as with knowledge
    pairs = np.triu_indices(size, 1)
    found = [_likely_sets(pairs, pools, turn) for turn in range(3)]
    for i, (x, y) in enumerate(zip(*pairs)):
        fewer, more = sorted((set(pools.at(x)) - {y}, set(pools.at(y)) - {x}), key=len)
        assert [sets.at(i) for sets in found] == [sorted(fewer & more), sorted(fewer), sorted(more)]
