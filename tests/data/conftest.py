import numpy as np
import pandas as pd
import pytest

from sepset.data.check.prepare import prepare


@pytest.fixture
def shop():
    """A mixed table with gaps, accents, spaces in its words and a level called None."""
    rng, rows = np.random.default_rng(0), 300
    frame = pd.DataFrame(
        {
            "région": rng.choice(["north", "south east", "côte"], rows),
            "net price": (2000 * rng.normal(size=rows)).round(2),
            "visits": rng.integers(3000, size=rows),
            "member": rng.random(rows) < 0.4,
            "cover": rng.choice(["None", "Basic", "Full"], rows),
            "margin": rng.normal(size=rows).round(3),
            "stars": rng.integers(1, 6, rows).astype(float),
        }
    )
    for name in ("margin", "stars", "cover"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.1)
    return frame


@pytest.fixture
def assert_same():
    """Assert that two inputs give one Table."""

    def compare(one, other, names=True):
        a, b = prepare(one)[0], prepare(other)[0]
        assert not names or a.names == b.names
        for field in ("rows", "levels", "gaps", "center", "scale"):
            np.testing.assert_array_equal(getattr(a, field), getattr(b, field))
        for x, y in zip(a.columns, b.columns, strict=True):
            np.testing.assert_array_equal(x, y, strict=True)

    return compare
