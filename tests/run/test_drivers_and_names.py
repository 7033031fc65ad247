"""A column that the data put after the outcome is set apart, unless its name says that it comes first."""

import numpy as np
import pandas as pd
import pytest

import sepset


def verdict_on(name, tmp_path, saved, **options):
    """Two causes meet in x0, so the data direct its third edge outwards, whatever that end is called."""
    rng = np.random.default_rng(0)
    a, b, noise, own = rng.normal(size=(4, 1500))
    table = pd.DataFrame({"x1": a, "x2": b, "x0": a + b + noise, name: a + b + noise + own})
    result = sepset.discover(table, knowledge=sepset.Knowledge(outcomes=["x0"]), bootstrap=0, **options)
    if saved:
        result.save(tmp_path / "result.json")
        result = sepset.load(tmp_path / "result.json")
    return result.drivers("x0", data=table if saved else None).set_index("cause").verdict[name]


@pytest.mark.parametrize("saved", [False, True])
def test_the_names_decide_whether_the_data_are_believed(tmp_path, saved):
    assert verdict_on("x3", tmp_path, saved) == "cannot be told"
    assert verdict_on("age", tmp_path, saved) == "driver"
    assert verdict_on("age", tmp_path, saved, presume=False) == "cannot be told"
