"""What to adjust for, to learn the effect of one variable on another.

A graph with undecided edges is split into cases (Guo and Perković 2021), and each case takes the optimal
set (Henckel, Perković and Maathuis 2022) with the cause's parents. A PAG takes the generalized adjustment
criterion (Perković, Textor, Kalisch and Maathuis 2018).
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any, NamedTuple

from sepset._errors import InputError, quoted
from sepset.graph.cases import split_into_cases
from sepset.graph.graph import ARROWHEAD, MARKS, Graph, Pair, refuse_cycle
from sepset.graph.separation import Member, flipped, in_order, known_node, links, reach, refuse_lags


class Route(NamedTuple):
    """One case of a question."""

    assumed: tuple[Pair, ...]  # the directions given to undecided edges
    graph: Graph  # with those arrows, and the ones that follow
    between: frozenset[str]  # on causal paths: the outcome, but not the cause. Empty for no effect.
    adjustment: frozenset[str]
    obstacle: str = ""  # why no set will do


def adjustment_set(graph: Graph, cause: Any, outcome: Any) -> tuple[str, ...]:
    cause, outcome = known_node(graph, cause), known_node(graph, outcome)
    first, *others = routes = find_routes(graph, cause, outcome, graph.latent)
    question = f"the effect of {cause!r} on {outcome!r}"
    if others:
        edges = ", ".join(f"{a!r} -- {b!r}" for a, b in deciding_edges(route.assumed for route in routes))
        raise InputError(f"The set for {question} depends on the direction of {edges}. Settle that first.")
    if first.obstacle:
        raise InputError(f"No adjustment set gives {question}: {first.obstacle}.")
    if not first.between:
        raise InputError(f"No path leads from {cause!r} to {outcome!r}, so there is no effect to adjust for.")
    return in_order(graph, first.adjustment)


def find_routes(
    graph: Graph, cause: str, outcome: str, hidden: Collection[str] = (), exogenous: bool = False
) -> list[Route]:
    """The `hidden` nodes cannot be adjusted for. An `exogenous` cause is known to have no hidden cause."""
    if cause == outcome:
        raise InputError(f"The cause and the outcome are both {cause!r}. Name two different variables.")
    refuse_lags(graph, "An effect")
    refuse_cycle(graph.directed)
    if graph.is_pag:
        return [_in_pag(graph, cause, outcome, hidden, exogenous)]
    cases = split_into_cases(graph, cause, outcome)
    return [_in_case(assumed, case, cause, outcome, hidden) for assumed, case in cases]


def missed_route(
    graph: Graph, cause: str, outcome: str, hidden: Collection[str] = (), exogenous: bool = False
) -> Route | None:
    """The route if an arrow from the cause to the outcome were added; None if it cannot be, or is no help."""
    joined = any({a, b} == {cause, outcome} for a, b, _ in graph.edges)
    if joined or cause in reach(links(graph.directed), [outcome]):
        return None
    graph = Graph(graph.nodes, [(cause, outcome)], edges=graph.edges, pag=graph.is_pag)
    if graph.is_pag:
        route = _in_pag(graph, cause, outcome, hidden, exogenous)
    else:
        route = _in_case((), graph, cause, outcome, hidden)
    return None if route.obstacle else route._replace(assumed=((cause, outcome),))


def deciding_edges(assumptions: Iterable[Iterable[Pair]]) -> list[Pair]:
    edges: dict[frozenset[str], Pair] = {}
    for arrow in chain.from_iterable(assumptions):
        edges.setdefault(frozenset(arrow), arrow)
    return list(edges.values())


def _in_case(
    assumed: tuple[Pair, ...], graph: Graph, cause: str, outcome: str, hidden: Collection[str]
) -> Route:
    children, parents = links(graph.directed), links(flipped(graph.directed))
    between = frozenset(reach(children, [cause]) & reach(parents, [outcome], avoid=[cause]))
    if not between:
        return Route(assumed, graph, between, frozenset())
    # A learnt graph drops weak arrows, so a confounder may show as a parent of only one of the two ends.
    chosen = frozenset().union(*(parents[v] for v in (cause, *between))) - between - {cause}
    route = Route(assumed, graph, between, chosen)
    return route if chosen.isdisjoint(hidden) else _by_ancestors(route, cause, outcome, hidden)


def _in_pag(graph: Graph, cause: str, outcome: str, hidden: Collection[str], exogenous: bool) -> Route:
    steps = possible_steps(graph)
    onward, back = links(steps), links(flipped(steps))
    between = frozenset(reach(onward, [cause]) & reach(back, [outcome], avoid=[cause]))
    route = Route((), graph, between, frozenset())
    for a, b, kind in graph.edges:
        first = b if a == cause else a
        if cause not in (a, b) or first not in between & onward[cause]:
            continue
        if kind != "->" or not (exogenous or _is_visible(graph, cause, first)):
            return route._replace(obstacle=f"the edge {a} {kind} {b} may hide a common cause of the two")
    return _by_ancestors(route, cause, outcome, hidden) if between else route


def _by_ancestors(route: Route, cause: str, outcome: str, hidden: Collection[str]) -> Route:
    """If any set will do, then the one of all the ancestors that are allowed will."""
    above = reach(links(flipped(possible_steps(route.graph))), [cause, outcome])
    allowed = above - forbidden(route, cause) - {cause}
    chosen = frozenset(allowed.difference(hidden))
    if not Member(route.graph).leaves_open(cause, outcome, chosen):
        return route._replace(adjustment=chosen)
    lacking = in_order(route.graph, route.adjustment.intersection(hidden))
    reason = f"the table lacks {quoted(lacking, 8)}" if lacking else "it runs through a hidden cause"
    return route._replace(adjustment=frozenset(), obstacle=f"a back-door path stays open, since {reason}")


def forbidden(route: Route, cause: str) -> set[str]:
    """What may lie on a causal path or follow from one. Adjusting for any of it biases the effect."""
    earlier = reach(links(flipped(route.graph.directed)), [cause]) | route.adjustment
    return reach(links(possible_steps(route.graph)), route.between, avoid=earlier)


def possible_steps(graph: Graph) -> list[Pair]:
    """Each (a, b) whose edge has no arrowhead at a."""
    ends = [(a, b, *MARKS[kind]) for a, b, kind in graph.edges]
    return [(a, b) for a, b, near, _ in ends if near != ARROWHEAD] + [
        (b, a) for a, b, _, far in ends if far != ARROWHEAD
    ]


def _is_visible(graph: Graph, cause: str, effect: str) -> bool:
    """Whether some other node shows that no hidden cause lies beside this arrow (Zhang 2008)."""
    pairs = [(a, b) for a, b, _ in graph.edges]
    shared = [(a, b) for a, b, kind in graph.edges if kind == "<->"]
    parents = {a for a, b in graph.directed if b == effect}
    colliders = reach(links(pair for pair in (*shared, *flipped(shared)) if pair[1] in parents), [cause])
    into = [(a, b) for a, b, kind in graph.edges if kind in ("->", "o->")] + shared + flipped(shared)
    near = links([*pairs, *flipped(pairs)])[effect] | {effect}
    return any(b in colliders and a not in near for a, b in into)
