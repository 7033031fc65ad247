"""Where no adjustment set exists: an instrument, or a front door, that the graph offers."""

from collections.abc import Collection

from sepset.effects.plan import Way
from sepset.graph.adjustment import Route
from sepset.graph.graph import Graph
from sepset.graph.separation import Member
from sepset.graph.walk import flipped, links, reach


def detour(
    route: Route, cause: str, outcome: str, hidden: Collection[str], fixed: Collection[str]
) -> Way | None:
    """A front door comes first, since it gives the effect for every row."""
    graph = route.graph
    if any(kind not in ("->", "<->") for _, _, kind in graph.edges if graph.is_pag):
        return None
    parents, children = links(flipped(graph.directed)), links(graph.directed)
    early = set(graph.nodes) - reach(children, [cause]) - set(hidden)
    member = Member(graph)

    door = _front_door(graph, cause, outcome, route.between.difference(hidden) - {outcome})
    for held in (early & reach(parents, [outcome]), set()):
        if door and _opens_door(member, cause, outcome, door, held):
            return Way(route.assumed, frozenset(held), between=route.between, mediators=door, front_door=True)

    cut = Member(
        Graph(graph.nodes, edges=[e for e in graph.edges if e[0] != cause or e[2] != "->"], pag=graph.is_pag)
    )
    instruments = []
    for name in sorted(early.difference(fixed)):
        above = (early & reach(cut.parents, [name, outcome])) - {name}
        for held in (above, above & reach(parents, [name])):
            if cut.connects(name, cause, held) and not cut.connects(name, outcome, held):
                instruments.append((name, frozenset(held)))
                break
    return Way(route.assumed, between=route.between, instruments=tuple(instruments)) if instruments else None


def _front_door(graph: Graph, cause: str, outcome: str, usable: Collection[str]) -> tuple[str, ...]:
    """The first usable columns on the paths from the cause to the outcome, if every path has one."""
    children = links(graph.directed)
    before = reach(children, [cause], usable)
    if outcome in before:
        return ()
    return tuple(sorted(set().union(*(children[v] for v in before)).intersection(usable)))


def _opens_door(member: Member, cause: str, outcome: str, door: tuple[str, ...], held: set[str]) -> bool:
    """Pearl's (1995) other two conditions: only the cause may confound the door with either end."""
    return not any(
        member.leaves_open(cause, name, held)
        or member.leaves_open(name, outcome, {cause, *held, *door} - {name})
        for name in door
    )
