"""A PAG by brute force, which shares no rule with the library, and graphs to try it on."""

from itertools import combinations, product

import networkx as nx
import numpy as np

import sepset
from sepset.graph.graph import MARKS


def with_hidden_causes(seed, least, most):
    """A seeded DAG with `least` to `most` seen nodes, and the names of up to four more that are hidden."""
    rng = np.random.default_rng(seed)
    seen = [f"v{i}" for i in range(rng.integers(least, most + 1))]
    hidden = [f"u{i}" for i in range(rng.integers(5))]
    order = rng.permutation(seen + hidden).tolist()
    density = rng.uniform(1, 3) / len(order)
    arrows = {pair for pair in combinations(order, 2) if rng.random() < density}
    for name in hidden:
        later = order[order.index(name) + 1 :]
        arrows |= {(name, child) for child in rng.permutation(later)[:2].tolist()}
    return sepset.Graph(seen + hidden, arrows), hidden


def marks_of(graph):
    marks = [{} for _ in graph.nodes]
    for a, b, kind in graph.edges:
        a, b = graph.nodes.index(a), graph.nodes.index(b)
        marks[b][a], marks[a][b] = MARKS[kind]
    return marks


def questions(seen):
    for a, b in combinations(seen, 2):
        others = [v for v in seen if v not in (a, b)]
        yield from ((a, b, frozenset(z)) for k in range(len(others) + 1) for z in combinations(others, k))


def separations(dag, seen):
    return {(frozenset((a, b)), z) for a, b, z in questions(seen) if nx.is_d_separator(dag, a, b, z)}


def listed_pag(dag, hidden):
    """Try every way to mark the edges, and keep the marks shared by those with the same separations."""
    seen = [name for name in dag.nodes if name not in hidden]
    truth = separations(dag.to_networkx(), seen)
    pairs = [pair for pair in combinations(seen, 2) if frozenset(pair) not in {p for p, _ in truth}]
    asked = [((frozenset((a, b)), z) not in truth, (a, b, z)) for a, b, z in questions(seen)]
    asked.sort(key=lambda entry: entry[0])  # separations first: most candidates fail one
    members = []
    for states in product(("->", "<-", "<>"), repeat=len(pairs)):
        graph = nx.DiGraph()
        graph.add_nodes_from(seen)
        for (a, b), state in zip(pairs, states):
            graph.add_edges_from({"->": [(a, b)], "<-": [(b, a)], "<>": [((a, b), a), ((a, b), b)]}[state])
        if (
            nx.is_directed_acyclic_graph(graph)
            and all(nx.is_d_separator(graph, *question) != joined for joined, question in asked)
            and not any(
                state == "<>" and (nx.has_path(graph, a, b) or nx.has_path(graph, b, a))
                for (a, b), state in zip(pairs, states)
            )
        ):
            members.append(states)
    edges = []
    for (a, b), states in zip(pairs, zip(*members)):
        near, far = ({state[end] for state in states} for end in (0, 1))
        symbol = ("o" if len(near) > 1 else near.pop()) + ("o" if len(far) > 1 else far.pop())
        turned = symbol in ("<-", "<o")
        kind = {"->": "->", "<-": "->", "<>": "<->", "o>": "o->", "<o": "o->", "oo": "o-o"}[symbol]
        edges.append((b, a, kind) if turned else (a, b, kind))
    return sepset.Graph(seen, edges=edges, pag=True)
