import numpy as np
import pytest

from sepset.ci.tests.bounded_cache import bounded_cache


def test_the_least_recently_used_entry_goes_first():
    cache, computed = bounded_cache(200_000), []
    for key in "abacab":
        cache(key, lambda key=key: (computed.append(key), np.zeros(10_000)))
        assert cache.cache.currsize <= 200_000
    assert computed == list("abcb")


def test_a_view_counts_as_all_that_it_keeps_alive():
    cache = bounded_cache(10_000)
    assert len(cache("a", lambda: np.zeros(10_000)[:5])) == 5
    assert cache.cache.currsize == 0


def test_a_shared_array_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        bounded_cache()("a", lambda: np.zeros(3))[0] = 1
