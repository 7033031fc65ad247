import networkx as nx
import numpy as np
import pytest
from support import random_dag

import sepset
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Setup
from sepset.ci.tests.oracle import Oracle
from sepset.parallel.pool import Pool


def asker_for(dag, **options):
    oracle = Oracle(dag)
    return Asker(oracle._bind(oracle.table(), Setup(), Pool()), Pool(), Ledger(), 0.01, **options)


def test_oracle_agrees_with_networkx():
    rng = np.random.default_rng(0)
    for seed in range(1000):
        dag = random_dag(seed, most=12)
        reference = nx.DiGraph([(dag.nodes.index(a), dag.nodes.index(b)) for a, b in dag.directed])
        reference.add_nodes_from(range(len(dag.nodes)))
        orders = [rng.permutation(len(dag.nodes)).tolist() for _ in range(8)]
        asked = [(x, y, set(rest[: rng.integers(len(rest) + 1)])) for x, y, *rest in orders]
        asker = asker_for(dag)
        assert asker.separated(asker.questions(asked)).tolist() == [
            nx.is_d_separator(reference, *q) for q in asked
        ]


@pytest.mark.parametrize(("count_repeats", "tests"), [(False, 15), (True, 31)])
def test_a_repeat_is_cached_however_it_is_asked(count_repeats, tests):
    complete = sepset.Graph(range(8), [(a, b) for a in range(8) for b in range(a + 1, 8)])
    asker = asker_for(complete, cache=True, count_repeats=count_repeats)
    asker.first_separating([0], [1], Sets.of([range(8)]), 0, 4)
    asker.first_separating([1], [0], Sets.of([range(8)]), 0, 4)
    asker.all_but([0], [1], Sets.of([[2, 3]]))
    assert (asker.ledger.tests.total(), asker.memo.distinct) == (tests, 15)


def test_only_a_dag_is_an_oracle():
    with pytest.raises(sepset.InputError, match="Only a DAG"):
        sepset.discover(sepset.Graph("ab", undirected=[("a", "b")]))
