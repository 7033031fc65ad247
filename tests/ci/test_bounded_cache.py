import numpy as np
import pytest

from sepset.ci.tests.bounded_cache import BoundedCache


def test_the_least_recently_used_entry_goes_first():
    cache, computed = BoundedCache(200_000), []
    for key in "abacab":
        cache.get(key, lambda key=key: (computed.append(key), np.zeros(10_000)))
        assert cache.size <= cache.limit
    assert computed == list("abcb")


def test_a_view_counts_as_all_that_it_keeps_alive():
    cache = BoundedCache(10_000)
    assert len(cache.get("a", lambda: np.zeros(10_000)[:5])) == 5
    assert cache.size == 0


def test_a_shared_array_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        BoundedCache().get("a", lambda: np.zeros(3))[0] = 1
