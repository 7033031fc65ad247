"""Which marks of a graph its refits repeat."""

from collections import Counter
from collections.abc import Sequence

from sepset.audit.claims import FIRM_SHARE
from sepset.data.table import Table
from sepset.graph.constraints import Constraints
from sepset.graph.graph import ARROWHEAD, CIRCLE, MARKS, TAIL
from sepset.search.plan import IndexPair, Oriented

_KINDS = {marks: kind for kind, marks in MARKS.items()}

Edge = tuple[int, int, str]


def firm_edges(
    graph: Oriented, refits: Sequence[Oriented], constraints: Constraints | None, table: Table
) -> list[Edge]:
    """The same edges, left open wherever a mark is neither repeated nor settled without the data."""
    seen = Counter(end for refit in refits for edge in refit.edges for end in _ends(edge))
    group_of = {table.index.get(name): group for group in table.one_hot for name in group}
    firm = []
    for a, b, kind in graph.edges:
        near, far = (seen[end] >= FIRM_SHARE * len(refits) - 1e-9 for end in _ends((a, b, kind)))
        if group_of.get(a, a) == group_of.get(b, b):  # levels of one category: however stable, no cause
            near = far = False
        known = (a, b) in graph.settled or (constraints is not None and not constraints.allows(b, a))
        if not graph.pag:
            firm.append((a, b, kind if far or known else "--"))
            continue
        near |= constraints is not None and (
            (a, b) in constraints.required or (MARKS[kind][0] == ARROWHEAD and not constraints.allows(a, b))
        )
        marks = tuple(mark if kept else CIRCLE for mark, kept in zip(MARKS[kind], (near, far or known)))
        if marks == (ARROWHEAD, CIRCLE):
            firm.append((b, a, "o->"))
        else:
            firm.append((a, b, "o-o" if marks == (TAIL, CIRCLE) else _KINDS[marks[0], marks[1]]))
    return firm


def _ends(edge: Edge) -> tuple[tuple[int, int, str], ...]:
    """Each end of an edge: its variable, the other, and its mark."""
    a, b, kind = edge
    return (a, b, MARKS[kind][0]), (b, a, MARKS[kind][1])


def edge_shares(graph: Oriented, refits: Sequence[Oriented]) -> dict[IndexPair, tuple[float, ...]]:
    """For each pair ever joined: the shares of refits with an edge, forward, backward and neither."""
    arrows = Counter((a, b) for refit in refits for a, b, kind in refit.edges if len(set(MARKS[kind])) == 2)
    joined = Counter((min(a, b), max(a, b)) for refit in refits for a, b, _ in refit.edges)
    shares: dict[IndexPair, tuple[float, ...]] = {}
    for a, b in (*(edge[:2] for edge in graph.edges), *sorted(arrows), *sorted(joined)):
        if (b, a) not in shares:
            total, forward, backward = joined[min(a, b), max(a, b)], arrows[a, b], arrows[b, a]
            shares[a, b] = tuple(
                count / len(refits) for count in (total, forward, backward, total - forward - backward)
            )
    return shares
