import itertools
import math

import networkx as nx
import numpy as np
import pytest

from sepset.studies.p3pc import statements, theory


def every_dag(n, p):
    """Each Erdős–Rényi DAG on n nodes, with its probability."""
    pairs = list(itertools.combinations(range(n), 2))
    for present in itertools.product((False, True), repeat=len(pairs)):
        dag = nx.empty_graph(n, nx.DiGraph)
        dag.add_edges_from(itertools.compress(pairs, present))
        yield dag, math.prod(p if joined else 1 - p for joined in present)


@pytest.mark.parametrize("c2", [2, 3, 4])
def test_statement_1_is_tight_under_d_separation(c2):
    def can_be_open(length):
        for forwards in itertools.product((False, True), repeat=length):
            dag = nx.DiGraph([(i, i + 1) if ahead else (i + 1, i) for i, ahead in enumerate(forwards)])
            inner = set(range(1, length))
            for left_out in itertools.combinations(inner, c2 - 2):
                if not nx.is_d_separator(dag, 0, length, inner - set(left_out)):
                    return True
        return False

    length = theory.always_blocked_length(c2)
    assert can_be_open(length - 1)
    assert not can_be_open(length)
    assert theory.fewest_non_colliders(length - 1) == c2 - 2 == theory.fewest_non_colliders(length) - 1


def test_the_means_of_trails_and_colliders_are_exact():
    dags = list(every_dag(5, 0.3))
    for longest in (2, 4):
        trails = sum(
            chance * len(list(nx.all_simple_paths(dag.to_undirected(), 0, 3, longest)))
            for dag, chance in dags
        )
        assert theory.expected_trails(5, 0.3, longest) == pytest.approx(trails)
    colliders = sum(chance * sum(parents > 1 for _, parents in dag.in_degree) for dag, chance in dags)
    assert theory.summed_colliders(5, 0.3) == pytest.approx(colliders)


@pytest.mark.parametrize(("n", "p"), [(3, 0.9), (10, 0.1), (40, 0.05), (500, 0.01)])
def test_bounds_are_bounds_and_our_closed_form_equals_the_sum(n, p):
    assert theory.expected_trails(n, p, 6) <= theory.trail_bound(n, p, 6) < theory.trail_bound(n, p, 7)
    assert theory.trail_bound(n, p, 7) <= theory.loose_trail_bound(n, p) * (1 + 1e-12)
    assert theory.expected_colliders(n, p) == pytest.approx(theory.summed_colliders(n, p))


def test_the_two_errata():
    n = 10**6
    assert theory.trail_bound(n, 2 / n, 7) == pytest.approx(theory.expected_trails(n, 2 / n, 7), rel=1e-3)
    assert theory.printed_colliders(10, 0.1) == pytest.approx(1.102, abs=5e-4)
    assert theory.summed_colliders(10, 0.1) == pytest.approx(0.848, abs=5e-4)
    assert theory.printed_colliders(n, 1 / n) / n == pytest.approx(theory.COLLIDER_LIMIT, rel=1e-4)


def test_simulated_trails_agree_with_the_formula():
    counts = [row["count"] for row in statements.count_trails(12, list(range(400))) if row["longest"] == 6]
    error = np.std(counts) / math.sqrt(len(counts))
    assert abs(np.mean(counts) - theory.expected_trails(12, 2 / 12, 6)) < 4 * error
