"""Between a DAG, given as each node's parents, and its equivalence class."""

from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import combinations

from sepset.graph.meek import apply_rules
from sepset.graph.pdag import Pdag
from sepset.graph.walk import reach

Parents = list[set[int]]


def skeleton_of(parents: Parents) -> Pdag:
    return Pdag(len(parents), ((a, b) for b, causes in enumerate(parents) for a in causes))


def cpdag_of(parents: Parents) -> Pdag:
    graph = skeleton_of(parents)
    for b, causes in enumerate(parents):
        for a in causes:
            if len(causes - graph.adjacent[a]) > 1:  # some other parent is apart from a
                graph.direct(a, b)
    apply_rules(graph)
    return graph


def colliders_of(parents: Parents) -> list[tuple[int, int, int]]:
    """Each x -> z <- y with x and y apart, as (x, z, y) with x < y."""
    return [
        (x, z, y)
        for z, causes in enumerate(parents)
        for x, y in combinations(sorted(causes), 2)
        if x not in parents[y] and y not in parents[x]
    ]


def chain_components(graph: Pdag) -> Iterator[list[int]]:
    """The groups of nodes that undirected edges connect, lone nodes included."""
    seen: set[int] = set()
    for start in range(len(graph.adjacent)):
        if start not in seen:
            component = reach(graph.undirected, [start])
            seen |= component
            yield sorted(component)


def component_parents(graph: Pdag, component: list[int], first: Sequence[int] = ()) -> dict[int, set[int]]:
    """Parents for one chain component of a CPDAG, in a member DAG that starts with the clique `first`.

    Maximum cardinality search makes each node's earlier neighbours a clique, so no collider appears.
    """
    earlier: dict[int, set[int]] = {node: set() for node in component}
    parents: dict[int, set[int]] = {}
    while earlier:
        placed = len(parents)
        node = first[placed] if placed < len(first) else max(earlier, key=lambda v: len(earlier[v]))
        parents[node] = graph.parents[node] | earlier.pop(node)
        for other in graph.undirected[node] & earlier.keys():
            earlier[other].add(node)
    return parents


def topological_order(parents: Parents) -> list[int]:
    return list(TopologicalSorter(dict(enumerate(map(sorted, parents)))).static_order())
