"""What the refits and the knowledge say of each edge, whatever its columns are called."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sepset.audit.claims import FIRM_SHARE, RECURRING_SHARE, Basis, Claim, open_kind
from sepset.graph.graph import ARROWHEAD, CIRCLE, MARKS, TAIL
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair, Oriented

_KINDS = {marks: kind for kind, marks in MARKS.items()}

Edge = tuple[int, int, str]
End = tuple[int, int, str]  # an edge's variable, its other one, and its mark at the first


def claims_of(fit: Fit, graph: Oriented, refits: Sequence[Oriented], exact: bool) -> list[Claim]:
    """One for each of the graph's edges. An `exact` graph is an oracle's."""
    table, line = fit.testers[0].table, open_kind(graph.pag)
    names, lags = table.names, [0] * len(table.names) if table.lags is None else table.lags.tolist()
    seen = Counter(end for refit in refits for edge in refit.edges for end in _ends(edge))
    joined = _times_joined(refits)
    group_of = {table.index.get(name): group for group in table.one_hot for name in group}
    unsupported = set(fit.unsupported)
    claims = []
    for edge in graph.edges:
        a, b, kind = edge
        recurs = joined[min(a, b), max(a, b)] >= RECURRING_SHARE * len(refits)
        if lags[a] or lags[b]:
            a, b = sorted((a, b), key=lags.__getitem__, reverse=True)
            basis: Basis = "required" if (a, b) in unsupported else "known"
            claims.append(Claim(names[a], names[b], "->", basis, recurs, lags[a]))
            continue
        known = _known_ends(edge, fit, graph)
        # Levels of one category are no causes of each other, however stable the arrow.
        one_category = a in group_of and group_of[a] == group_of.get(b)
        stable = [not one_category and seen[end] >= FIRM_SHARE * len(refits) - 1e-9 for end in _ends(edge)]
        kept = _with_ends(edge, known[0] or stable[0], known[1] or stable[1], graph.pag)
        if kind == line:
            basis = "undecided"
        elif kept[2] == line:
            basis = "tentative"
        elif (a, b) in unsupported:
            basis = "required"
        elif exact or kept == _with_ends(edge, *known, graph.pag):
            basis = "known"
        else:
            basis = "firm" if refits else "unchecked"
        experiment = graph.reasons.get((a, b), ("",))[0] == "knowledge"  # it acts as knowledge does
        # Bands that were cut from a number follow it, whatever they are called.
        cut = not table.levels[a] and (names[a], names[b]) in table.determined
        presumable = not (any(known) or experiment or one_category or cut)
        claims.append(Claim(names[kept[0]], names[kept[1]], kept[2], basis, recurs, 0, presumable))
    return claims


def _known_ends(edge: Edge, fit: Fit, graph: Oriented) -> tuple[bool, bool]:
    """Whether the marks at a and at b need no data."""
    (a, b, kind), constraints = edge, fit.plan.constraints
    if constraints is None:
        return False, (a, b) in graph.settled
    near = (a, b) in constraints.required or (MARKS[kind][0] == ARROWHEAD and not constraints.allows(a, b))
    return near, (a, b) in graph.settled or not constraints.allows(b, a) or (a, b) in constraints.required


def _with_ends(edge: Edge, near: bool, far: bool, pag: bool) -> Edge:
    """The edge with only these of its marks kept, and the others left open."""
    a, b, kind = edge
    if not pag:
        return a, b, kind if far else "--"
    marks = MARKS[kind][0] if near else CIRCLE, MARKS[kind][1] if far else CIRCLE
    if marks == (ARROWHEAD, CIRCLE):
        return b, a, "o->"
    return a, b, "o-o" if marks == (TAIL, CIRCLE) else _KINDS[marks]


def _ends(edge: Edge) -> tuple[End, End]:
    a, b, kind = edge
    return (a, b, MARKS[kind][0]), (b, a, MARKS[kind][1])


def _times_joined(refits: Sequence[Oriented]) -> Counter[IndexPair]:
    return Counter((min(a, b), max(a, b)) for refit in refits for a, b, _ in refit.edges)


def edge_shares(graph: Oriented, refits: Sequence[Oriented]) -> Mapping[IndexPair, tuple[float, ...]]:
    """For each pair ever joined: the shares of refits with an edge, forward, backward and neither."""
    arrows = Counter((a, b) for refit in refits for a, b, kind in refit.edges if len(set(MARKS[kind])) == 2)
    joined = _times_joined(refits)
    shares: dict[IndexPair, tuple[float, ...]] = {}
    for a, b in (*(edge[:2] for edge in graph.edges), *sorted(arrows), *sorted(joined)):
        if (b, a) not in shares:
            total, forward, backward = joined[min(a, b), max(a, b)], arrows[a, b], arrows[b, a]
            shares[a, b] = tuple(
                count / len(refits) for count in (total, forward, backward, total - forward - backward)
            )
    return shares
