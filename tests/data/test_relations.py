import numpy as np
import pandas as pd
import pytest

from sepset.data.check.prepare import prepare
from sepset.data.check.relations import relation_warnings


def chain(rows=1000, columns=12, seed=0):
    """Each column is strongly, but not exactly, tied to the one before."""
    steps = np.random.default_rng(seed).normal(size=(rows, columns)) * ([1] + [0.2] * (columns - 1))
    return pd.DataFrame(steps.cumsum(axis=1)).add_prefix("x")


def warnings(frame):
    return relation_warnings(prepare(frame)[0])


@pytest.mark.parametrize("seed", range(5))
def test_relations_name_their_members_and_no_others(seed):
    frame = chain(seed=seed)
    frame = frame.assign(S=frame.x1 - 3 * frame.x7 + 1e6, T=(frame.x3 + frame.x10).round(2))
    near, exact = sorted(warnings(frame))
    assert exact.startswith("An exact linear relation ties 'S', 'x1', 'x7'. ")
    assert near.startswith("A near-exact linear relation ties 'T', 'x10', 'x3'. ")


@pytest.mark.parametrize(("columns", "share"), [(12, 0.05), (60, 0.15)])
def test_relations_are_found_among_gaps(columns, share):
    frame = chain(columns=columns).diff(axis=1).iloc[:, 1:]
    absent = np.random.default_rng(1).random((len(frame), columns)) < share
    (message,) = warnings(frame.assign(S=frame.x1 + frame.x7).mask(absent))
    assert "An exact linear relation ties 'S', 'x1', 'x7'. " in message
    assert warnings(chain(columns=columns).mask(absent)) == []


@pytest.mark.parametrize("rows", [8, 12, 13, 14, 25, 1000])
def test_strong_correlations_and_short_tables_draw_none(rows):
    assert not any(warnings(chain(rows, seed=seed)) for seed in range(20))


def test_only_the_given_columns_are_searched():
    frame = chain()
    frame = frame.assign(S=frame.x0 + frame.x1)
    table = prepare(frame, keep_order=True)[0]
    assert relation_warnings(table, [0, 2, 12]) == []
    given = frame[["x0", "x1", "S"]].corr().to_numpy()
    assert relation_warnings(table, [0, 1, 12], given) == warnings(frame) != []


def test_many_relations_share_a_last_warning():
    frame = chain(columns=40)
    sums = {f"S{i}": frame[f"x{i}"] + frame[f"x{i + 20}"] for i in range(15)}
    assert len(warnings(frame.assign(**sums))) == 11
