"""Cases that are worth less than one, and the floor on a pair's strength."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support import edges_of, sampled, with_gaps

import sepset
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.tester import Setup
from sepset.ci.tests.function import Function
from sepset.ci.tests.tailored import Tailored
from sepset.data.check.prepare import prepare
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score
from sepset.search.by_score.climb import Climber, Screened

COPIES = 64


def plain_and_diluted(kind, gaps):
    """A table, and the same with each row counted many times at a fraction of the worth."""
    frame = with_gaps(sampled(kind, 1, nodes=6, rows=400)[0], gaps)
    if kind == "mixed":
        frame["store"] = np.random.default_rng(0).geometric(0.1, len(frame)).astype(str)
    table = prepare(frame, keep_order=True)[0]
    return table, table.recounted(np.full(table.rows, COPIES)).with_roles(worth=1 / COPIES)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize(
    ("kind", "test"),
    [
        ("linear", sepset.ci.FisherZ()),
        ("mixed", sepset.ci.Block()),
        ("mixed", Tailored(curved=())),
        ("categorical", sepset.ci.G2(df="expected")),
        ("categorical", sepset.ci.Chi2(rows_per_cell=5)),
    ],
)
def test_diluted_copies_give_the_tests_nothing_new(kind, test, gaps):
    questions = [(0, 1, []), (2, 5, [1]), (3, 4, [0, 1, 2])]
    plain, diluted = (
        Asker(test._bind(table, Setup(), Pool()), Pool(), Ledger(), 0.05).questions(questions).answers
        for table in plain_and_diluted(kind, gaps)
    )
    np.testing.assert_allclose(diluted, plain, rtol=1e-6)


@pytest.mark.parametrize(
    ("kind", "test", "gaps"),
    [
        ("linear", sepset.ci.FisherZ(), 0.1),
        ("mixed", Tailored(curved=()), 0),
        ("mixed", Tailored(curved=()), 0.1),
        ("categorical", sepset.ci.G2(), 0),
    ],
)
def test_diluted_copies_give_the_scores_nothing_new(kind, test, gaps):
    scores = [bind_score(test, table, 0, Pool()) for table in plain_and_diluted(kind, gaps)]
    plain, diluted = (s.of_families(s.new_state(4), [0, 1, 2], [[3], [0, 2], [0, 3, 4, 5]]) for s in scores)
    np.testing.assert_allclose(diluted, plain, rtol=1e-6)


@pytest.mark.parametrize("role", ["weights", "cluster"])
@pytest.mark.parametrize("test", [sepset.ci.RCoT(), Function(lambda x, y, z: 0.5)])
def test_a_test_of_plain_rows_refuses_other_rows(test, role):
    table = plain_and_diluted("linear", 0)[0]
    with pytest.raises(sepset.InputError, match=f"cannot honour {role}"):
        test._bind(table.with_roles(**{role: np.arange(1, table.rows + 1)}), Setup(), Pool())


def test_the_floor_keeps_a_strong_pair_of_categories_and_drops_a_weak_pair():
    rng = np.random.default_rng(0)
    first = rng.integers(8, size=5000)
    second = np.where(rng.random(5000) < 0.6, first, rng.integers(8, size=5000))
    u, noise = rng.normal(size=(2, 5000))
    frame = (
        pd.DataFrame({"a": first, "b": second}).map("abcdefgh".__getitem__).assign(u=u, v=0.25 * u + noise)
    )
    strong, weak = frozenset("ab"), frozenset("uv")
    for floor, edges in ((0, {strong, weak}), (0.3, {strong})):
        result = sepset.discover(frame, "refine", "block", min_effect=floor, bootstrap=0)
        assert edges_of(result.graph) == edges


def schools(seed, as_categories):
    """Four unrelated columns that are fixed within 50 schools, and a link between two of the pupils' own."""
    rng = np.random.default_rng(seed)
    values = np.hstack([np.repeat(rng.normal(size=(50, 4)), 40, axis=0), rng.normal(size=(2000, 2))])
    values[:, 5] += 0.3 * values[:, 4]
    frame = pd.DataFrame(
        np.digitize(values, [-0.5, 0.5]) if as_categories else values, columns=list("abcdef")
    )
    return replace(prepare(frame, keep_order=True)[0], clustering=np.sqrt([39, 39, 39, 39, 0, 0]))


@pytest.mark.parametrize("test", [sepset.ci.FisherZ(), sepset.ci.Block(linear=True), sepset.ci.G2()])
def test_clusters_discount_only_the_pairs_that_are_alike_within_them(test):
    questions = [(x, y, []) for x, y in combinations(range(4), 2)]
    alarms = 0
    for seed in range(10):
        table = schools(seed, as_categories=test.name == "g2")
        asker = Asker(test._bind(table, Setup(), Pool()), Pool(), Ledger(), 0.05)
        alarms += np.count_nonzero(~asker.separated(asker.questions(questions)))
        assert asker.questions([(4, 5, [])]).log_p[0] < -20
        score = bind_score(test, table, 0, Pool())
        dag = Climber(score, np.empty((0, 0), np.int8), [0]).climb(Screened(np.empty(0, np.int64)), 2).parents
        assert {frozenset((x, y)) for y, causes in enumerate(dag) for x in causes} == {frozenset((4, 5))}
    assert 1 <= alarms <= 8  # of 60
