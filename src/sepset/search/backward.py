"""The backward phase of greedy equivalence search (Chickering 2002), for tests and for scores alike."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import chain, combinations, islice, repeat

from sepset.graph.equivalence import Parents, chain_components, component_parents, cpdag_of
from sepset.graph.pdag import Pdag
from sepset.search.oriented import IndexPair

Question = tuple[int, int, frozenset[int]]  # is x independent of y given these?
Deletion = tuple[int, int, tuple[int, ...]]  # x, y, and those of y's undirected neighbours that precede it


def delete_spare_edges(
    parents: Parents,
    spareness: Callable[[Sequence[Question]], Sequence[float]],
    required: Container[IndexPair],
    most_sets: int | None,
    permits: Callable[[dict[int, set[int]]], bool] | None = None,
    fitted: bool = False,
) -> Parents:
    """Delete edges from a DAG's equivalence class until none is spare. Return a DAG of the last class.

    `spareness` is positive for a question whose edge can go. It is asked each question again on every
    round, so it should cache. Chain components are oriented independently of each other, which lets
    each lose one edge in a round. `permits` may veto a component's new parents. `fitted` says that no
    variable of the given DAG has a spare parent, so that only other members of its class need a look.

    The sets for an edge inside a clique are exponentially many. Trying only the `most_sets` largest
    gives up the proof of exactness, which holds only for an oracle in any case.
    """
    tight = parents if fitted else None
    while True:
        graph = cpdag_of(parents)
        components = [
            nodes
            for nodes in chain_components(graph)
            if tight is None or len(nodes) > 1 or tight[nodes[0]] != parents[nodes[0]]
        ]
        options = [
            [d for y in nodes for d in _deletions(graph, y, required, most_sets)] for nodes in components
        ]
        asked = [
            (x, y, frozenset(graph.parents[y].union(kept) - {x})) for group in options for x, y, kept in group
        ]
        answers = iter(spareness(asked))
        parents, changed = list(parents), False
        for nodes, group in zip(components, options):
            spare = [(gain, deletion) for deletion, gain in zip(group, answers) if gain > 0]
            for _, (x, y, kept) in sorted(spare, key=lambda option: -option[0]):
                oriented = component_parents(graph, nodes, [*kept, *({x} & graph.undirected[y]), y])
                oriented[y].remove(x)
                if permits is None or permits(oriented):
                    for node, causes in oriented.items():
                        parents[node] = causes
                    changed = True
                    break
        if not changed:
            return parents


def _deletions(
    graph: Pdag, y: int, required: Container[IndexPair], most_sets: int | None
) -> Iterator[Deletion]:
    """Each way in which a member of the class has an arrow into y that might be spare."""
    for x in sorted(graph.parents[y] | graph.undirected[y]):
        if (x, y) in required or (y, x) in required:
            continue
        common = sorted(graph.undirected[y] & graph.adjacent[x])
        sets = chain.from_iterable(map(combinations, repeat(common), range(len(common), -1, -1)))
        yield from ((x, y, kept) for kept in islice(sets, most_sets) if graph.is_clique(kept))
