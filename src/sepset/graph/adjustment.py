"""What to adjust for, to learn the effect of one variable on another.

A graph with undecided edges is split into cases (Guo and Perković 2021), and each case takes the optimal
set (Henckel, Perković and Maathuis 2022) with the cause's parents. A PAG takes the generalized adjustment
criterion (Perković, Textor, Kalisch and Maathuis 2018).
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from sepset._errors import InputError, quoted
from sepset.graph.cases import on_causal_paths, parents_of_paths, split_into_cases
from sepset.graph.marks import Pair
from sepset.graph.named import NamedGraph
from sepset.graph.separation import Member, in_order, known_node, positions, refuse_lags
from sepset.graph.walk import refuse_cycle, walk

AnyGraph = TypeVar("AnyGraph", bound=NamedGraph)


class Route(NamedTuple, Generic[AnyGraph]):
    """One case of a question."""

    assumed: tuple[Pair, ...]  # the directions given to undecided edges
    graph: AnyGraph  # with those arrows, and the ones that follow
    between: frozenset[str]  # on causal paths: the outcome, but not the cause. Empty for no effect.
    adjustment: frozenset[str]
    obstacle: str = ""  # why no set will do


def adjustment_set(graph: NamedGraph, cause: Any, outcome: Any) -> tuple[str, ...]:
    cause, outcome = known_node(graph, cause), known_node(graph, outcome)
    first, *others = routes = find_routes(graph, cause, outcome)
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
    graph: AnyGraph, cause: str, outcome: str, hidden: Collection[str] = (), exogenous: bool = False
) -> list[Route[AnyGraph]]:
    """Neither `hidden` nor latent nodes can be adjusted for. An `exogenous` cause has no hidden cause."""
    if cause == outcome:
        raise InputError(f"The cause and the outcome are both {cause!r}. Name two different variables.")
    refuse_lags(graph, "An effect")
    refuse_cycle(graph.directed)
    if graph.is_pag:
        return [_in_pag(graph, cause, outcome, hidden, exogenous)]
    routes = []
    for assumed, case in split_into_cases(graph._core, *graph._positions((cause, outcome)), cause, outcome):
        route = _in_case(graph._redirected(case), cause, outcome, hidden)
        routes.append(route._replace(assumed=tuple(graph._named(assumed))))
    return routes


def missed_route(
    graph: AnyGraph, cause: str, outcome: str, hidden: Collection[str] = (), exogenous: bool = False
) -> Route[AnyGraph] | None:
    """The route if an arrow from the cause to the outcome were added; None if it cannot be, or is no help."""
    x, y = graph._positions((cause, outcome))
    if y in graph._core.adjacent[x] or y in walk([x], graph._core.causes):
        return None
    joined = type(graph)(
        graph.nodes, [(cause, outcome)], edges=graph.edges, pag=graph.is_pag, latent=graph.latent
    )
    if graph.is_pag:
        route = _in_pag(joined, cause, outcome, hidden, exogenous)
    else:
        route = _in_case(joined, cause, outcome, hidden)
    return None if route.obstacle else route._replace(assumed=((cause, outcome),))


def deciding_edges(assumptions: Iterable[Iterable[Pair]]) -> list[Pair]:
    edges: dict[frozenset[str], Pair] = {}
    for arrow in chain.from_iterable(assumptions):
        edges.setdefault(frozenset(arrow), arrow)
    return list(edges.values())


def _in_case(graph: AnyGraph, cause: str, outcome: str, hidden: Collection[str]) -> Route[AnyGraph]:
    x, y = graph._positions((cause, outcome))
    between = on_causal_paths(graph._core, x, y)
    chosen = parents_of_paths(graph._core, x, between) if between else set()
    route = Route((), graph, frozenset(graph._names(between)), frozenset(graph._names(chosen)))
    if route.adjustment.isdisjoint([*hidden, *graph.latent]):
        return route
    return _by_ancestors(route, cause, outcome, hidden)


def _in_pag(
    graph: AnyGraph, cause: str, outcome: str, hidden: Collection[str], exogenous: bool
) -> Route[AnyGraph]:
    core, (x, y) = graph._core, graph._positions((cause, outcome))
    leading = walk([y], lambda v: core.possible_parents(v) - {x})
    between = set(walk([x], core.possible_children)).intersection(leading)
    route = Route((), graph, frozenset(graph._names(between)), frozenset())
    firsts = between & core.possible_children(x)
    for a, b, kind in graph.edges:
        first = graph._index[b if a == cause else a]
        if cause not in (a, b) or first not in firsts:
            continue
        if kind != "->" or not (exogenous or core.is_visible(x, first)):
            return route._replace(obstacle=f"the edge {a} {kind} {b} may hide a common cause of the two")
    return _by_ancestors(route, cause, outcome, hidden) if between else route


def _by_ancestors(
    route: Route[AnyGraph], cause: str, outcome: str, hidden: Collection[str]
) -> Route[AnyGraph]:
    """If any set will do, then the one of all the ancestors that are allowed will."""
    graph = route.graph
    above = graph._names(walk(graph._positions((cause, outcome)), graph._core.possible_parents))
    chosen = frozenset(above).difference(forbidden(route, cause), [cause], hidden, graph.latent)
    if not Member(graph).leaves_open(cause, outcome, chosen):
        return route._replace(adjustment=chosen)
    if latent := [name for name in graph.latent if (name, cause) in graph.directed]:
        reason = f"the graph marks {quoted(latent, 8)} as latent"
    elif lacking := in_order(graph, route.adjustment.intersection(hidden)):
        reason = f"the table lacks {quoted(lacking, 8)}"
    else:
        reason = "it runs through a hidden cause"
    return route._replace(adjustment=frozenset(), obstacle=f"a back-door path stays open, since {reason}")


def forbidden(route: Route[AnyGraph], cause: str) -> set[str]:
    """What may lie on a causal path or follow from one. Adjusting for any of it biases the effect."""
    graph, core = route.graph, route.graph._core
    earlier = positions(graph, route.adjustment).union(walk([graph._index[cause]], core.causes))
    later = walk(positions(graph, route.between), lambda v: core.possible_children(v) - earlier)
    return set(graph._names(later))


def possible_steps(graph: NamedGraph) -> list[Pair]:
    """Each (a, b) whose edge has no arrowhead at a."""
    onward = graph._core.possible_children
    return graph._named((a, b) for a in range(len(graph.nodes)) for b in sorted(onward(a)))
