"""MAGs and PAGs, against d-separation by networkx and a listing of each equivalence class."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from equivalent_mags import listed_pag, marks_of, separations, with_hidden_causes
from support import shared

import sepset
from sepset.graph.graph import ARROWHEAD, CIRCLE, TAIL
from sepset.graph.mag import LinkedDag
from sepset.graph.pag import is_legal, pag_of_dag, pag_of_mag, pairs_of


def linked(dag, hidden):
    return LinkedDag.hiding(dag._parents(), [v for v, name in enumerate(dag.nodes) if name not in hidden])


def test_the_pag_has_the_marks_that_the_whole_class_shares():
    kinds = set()
    for seed in range(40):
        dag, hidden = with_hidden_causes(seed, 4, 5)
        if len((pag := pag_of_dag(dag, hidden)).edges) <= 6:
            assert pag == listed_pag(dag, hidden), seed
            kinds |= {kind for *_, kind in pag.edges}
    assert kinds == {"->", "<->", "o->", "o-o"}


def test_a_pair_is_apart_exactly_if_its_blanket_separates_it():
    for seed in range(40):
        dag, hidden = with_hidden_causes(seed, 5, 7)
        graph, seen = linked(dag, hidden), [name for name in dag.nodes if name not in hidden]
        truth, mag = separations(dag.to_networkx(), seen), graph.mag()
        sets = {(a, b): blanket for a, b, blanket in graph.close_pairs()}
        for a, b in combinations(graph.order, 2):
            pair = frozenset((seen[a], seen[b]))
            if b in mag[a]:
                assert pair not in {apart for apart, _ in truth}
                assert (mag[b][a] == TAIL) == nx.has_path(dag.to_networkx(), seen[a], seen[b])
            else:
                assert (
                    pair,
                    frozenset(seen[v] for v in sets.get((a, b), graph.earlier_blankets[b])),
                ) in truth


def test_every_rule_is_used_and_true_knowledge_leads_only_to_true_marks():
    used = set()
    for seed in range(400):
        mag, rng = linked(*with_hidden_causes(seed, 6, 12)).mag(), np.random.default_rng(seed)
        told = [pair for pair in pairs_of(mag) if rng.random() < 0.2]
        known = {(a, b): mag[a][b] for pair in told for a, b in (pair, pair[::-1])}
        plain, informed = pag_of_mag(mag), pag_of_mag(mag, known)
        used |= {rule for pag in (plain, informed) for rule, _ in pag.reasons.values()}
        assert is_legal(plain.marks)
        assert plain.reasons.keys() <= informed.reasons.keys()
        assert all(informed.marks[a][b] == mag[a][b] for a, b in informed.reasons)
    assert used >= {f"rule {number}" for number in (1, 2, 3, 4, 8, 9, 10)}


def test_the_legal_pags_of_three_variables_are_those_of_some_graph():
    pairs, real = list(combinations(range(3), 2)), set()
    for states in product(range(4), repeat=3):
        arrows = [
            arrow
            for (a, b), state in zip(pairs, states)
            for arrow in ([], [(a, b)], [(b, a)], [(f"{a}{b}", a), (f"{a}{b}", b)])[state]
        ]
        dag = sepset.Graph([0, 1, 2, "01", "02", "12"], arrows)
        if dag.is_dag:
            real.add(listed_pag(dag, ["01", "02", "12"]))
    ends = [None, *product((CIRCLE, ARROWHEAD), repeat=2), (TAIL, ARROWHEAD), (ARROWHEAD, TAIL)]
    legal = []
    for choice in product(ends, repeat=3):
        marks = [{}, {}, {}]
        for (a, b), both in zip(pairs, choice):
            if both:
                marks[b][a], marks[a][b] = both
        legal += [marks] * is_legal(marks)
    assert len(legal) == len(real)
    assert all(marks_of(pag) in legal for pag in real)


def test_larger_pags_equal_the_reference(monkeypatch):
    monkeypatch.syspath_prepend(shared("latent.py").parent)
    latent = pytest.importorskip("latent")
    for seed in range(150):
        dag, hidden = with_hidden_causes(seed, 8, 20)
        pag = pag_of_dag(dag, hidden)
        expected = latent.pag_of(latent.mag_of(dag.directed, pag.nodes))
        assert (latent.marks_of(pag).to_numpy() == expected).all(), seed
