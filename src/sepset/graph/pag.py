"""Partial ancestral graphs: the marks on which all graphs with the same independences agree."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from graphlib import CycleError
from itertools import combinations

from sepset.graph.equivalence import chain_components, component_parents
from sepset.graph.graph import ARROWHEAD, CIRCLE, MARKS, TAIL, Graph
from sepset.graph.mag import LinkedDag, Marks
from sepset.graph.pag_rules import Pairs, Rules
from sepset.graph.pdag import Pdag

Known = Mapping[tuple[int, int], str]  # by (a, b), the mark that knowledge puts at b
_KINDS = {marks: kind for kind, marks in MARKS.items()}


def oriented(
    size: int,
    edges: Iterable[tuple[int, int]],
    colliders: Iterable[tuple[int, int, int]],
    is_collider: Callable[[int, int, int], bool],
    known: Known | None = None,
    unsure: Pairs = (),
) -> Rules:
    """From circles to a PAG: knowledge first, then each unshielded collider (x, z, y), then the rules."""
    marks: Marks = [{} for _ in range(size)]
    for a, b in sorted(edges):
        marks[a][b] = marks[b][a] = CIRCLE
    pag = Rules(marks, is_collider, unsure)
    for (a, b), mark in (known or {}).items():
        pag.marks[a][b], pag.reasons[a, b] = mark, ("knowledge", ())
    for x, z, y in colliders:
        if TAIL not in (marks[x][z], marks[y][z]) and pag.apart(x, y):
            pag.draw(x, z, ARROWHEAD, "collider", y)
            pag.draw(y, z, ARROWHEAD, "collider", x)
    pag.complete()
    return pag


def pairs_of(marks: Marks) -> list[tuple[int, int]]:
    return [(a, b) for a, ends in enumerate(marks) for b in sorted(ends) if a < b]


def unshielded_colliders(mag: Marks) -> Iterator[tuple[int, int, int]]:
    for z, ends in enumerate(mag):
        for x, y in combinations(sorted(v for v in ends if mag[v][z] == ARROWHEAD), 2):
            if y not in mag[x]:
                yield x, z, y


def pag_of_mag(mag: Marks, known: Known | None = None, unsure: Pairs = ()) -> Rules:
    def is_collider(_start: int, b: int, c: int) -> bool:
        return mag[c][b] == ARROWHEAD

    return oriented(len(mag), pairs_of(mag), unshielded_colliders(mag), is_collider, known, unsure)


def edges_of(marks: Marks) -> list[tuple[int, int, str]]:
    """Each edge as (a, b, kind), turned so that its kind is one of a `Graph`'s."""
    turned = ((a, b) if (marks[b][a], marks[a][b]) in _KINDS else (b, a) for a, b in pairs_of(marks))
    return [(a, b, _KINDS[marks[b][a], marks[a][b]]) for a, b in turned]


def pag_of_dag(dag: Graph, hidden: Collection[str] = ()) -> Graph:
    """What perfect tests would find among the DAG's other nodes."""
    unseen = set(map(dag._position, hidden))
    seen = [v for v in range(len(dag.nodes)) if v not in unseen]
    names, pag = [dag.nodes[v] for v in seen], pag_of_mag(LinkedDag.hiding(dag._parents(), seen).mag())
    return Graph(names, edges=[(names[a], names[b], kind) for a, b, kind in edges_of(pag.marks)], pag=True)


def is_legal(marks: Marks) -> bool:
    """Whether some graph has this PAG. If any does, so does the one that takes no circle for a link."""
    edges = edges_of(marks)
    circles = Pdag(len(marks), [(a, b) for a, b, kind in edges if kind == "o-o"])
    member = LinkedDag([set() for _ in marks])
    for component in chain_components(circles):
        for v, causes in component_parents(circles, component).items():
            member.parents[v] |= causes
    for a, b, kind in edges:
        if kind == "<->":
            member.link(a, b)
        elif kind != "o-o":
            member.parents[b].add(a)
    try:
        return pag_of_mag(member.mag()).marks == marks
    except CycleError:
        return False
