"""How two variables without an edge are still tied, through others."""

from collections import defaultdict, deque

from sepset.graph.graph import ARROWHEAD, MARKS, Graph


def route_between(graph: Graph, a: str, b: str) -> tuple[str, ...]:
    """The variables along a shortest route from a to b on which no two arrowheads meet; () for none."""
    # For each variable: its neighbours, with whether the edge has an arrowhead here, and one there.
    near: defaultdict[str, list[tuple[str, bool, bool]]] = defaultdict(list)
    for x, y, kind in graph.edges:
        at_x, at_y = (mark == ARROWHEAD for mark in MARKS[kind])
        near[x].append((y, at_x, at_y))
        near[y].append((x, at_y, at_x))
    waiting: deque[tuple[tuple[str, ...], bool]] = deque([((a,), False)])
    seen = {(a, False), (a, True)}
    while waiting:
        route, entered_by_head = waiting.popleft()
        for other, head_here, head_there in sorted(near[route[-1]]):
            if (entered_by_head and head_here) or (other, head_there) in seen or other in route:
                continue
            if other == b:
                return route[1:]
            seen.add((other, head_there))
            waiting.append(((*route, other), head_there))
    return ()
