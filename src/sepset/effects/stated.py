"""The cases of a question on a graph that is taken as it stands: the user's own, or a PAG."""

from collections.abc import Collection
from dataclasses import replace

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.effects.beliefs import Beliefs
from sepset.effects.detours import detour
from sepset.effects.learnt import no_mediator, unbelieved
from sepset.effects.plan import Plan, Way
from sepset.graph.adjustment import Route, find_routes, forbidden, missed_route, possible_steps
from sepset.graph.graph import Graph
from sepset.graph.separation import Member
from sepset.graph.walk import flipped, links, reach


def plan_on_stated(
    beliefs: Beliefs,
    cause: str,
    outcome: str,
    hidden: Collection[str],
    mediators: tuple[str, ...],
    by: str | None,
) -> Plan:
    asked = _sorted(beliefs.graph), cause, outcome, hidden, cause in beliefs.exogenous
    routes = find_routes(*asked)
    plan = Plan("pag" if beliefs.learnt else "own graph")
    for name in mediators:
        if not any(name in route.between for route in routes):
            raise no_mediator(name, f"the graph has no path from {cause!r} through it to {outcome!r}")
    ways = []
    for route in routes:
        way = _way(beliefs, route, cause, outcome, mediators, by) if route.between else None
        if route.obstacle:
            way = None if beliefs.learnt else detour(route, cause, outcome, hidden, beliefs.fixed)
            if way is None:
                return replace(plan, obstacle=route.obstacle)
        if way is not None:
            ways.append(way)
    idle = tuple(route.assumed for route in routes if not route.between and not route.obstacle)
    if ways:
        return replace(plan, ways=tuple(ways), idle=idle, ruled_out="possibly" if idle else "")

    added = missed_route(*asked) if beliefs.allows(cause, outcome) else None
    missed = None if added is None else _way(beliefs, added, cause, outcome, (), by)
    if not beliefs.learnt:
        return replace(plan, ruled_out="own graph", missed=missed, has_path=False)
    if beliefs.precedes(outcome, cause):
        return replace(plan, ruled_out="knowledge", has_path=False)
    if outcome in reach(links(possible_steps(_without_presumptions(beliefs))), [cause]):
        return replace(
            plan,
            obstacle="only tentative arrowheads rule out a path, and a hidden cause may lie beside one",
        )
    if missed is not None:
        return replace(plan, ways=(missed,), has_path=False)
    return replace(plan, ruled_out="data", has_path=False)


def _sorted(graph: Graph) -> Graph:
    """So that the order of the user's columns does not decide how cases are split."""
    return Graph(sorted(graph.nodes), edges=graph.edges, pag=graph.is_pag, latent=graph.latent)


def _without_presumptions(beliefs: Beliefs) -> Graph:
    edges = [
        (a, b, "o-o" if beliefs.bases.get((a, b)) in ("presumed", "tentative", "disputed") else kind)
        for a, b, kind in beliefs.graph.edges
    ]
    return Graph(beliefs.graph.nodes, edges=edges, pag=True)


def _way(
    beliefs: Beliefs, route: Route, cause: str, outcome: str, mediators: tuple[str, ...], by: str | None
) -> Way | None:
    if route.obstacle:
        return None
    held = route.adjustment
    if by is not None and by != cause and by in route.graph.nodes and by not in held:
        if by in reach(links(route.graph.directed), [cause]):
            raise follows_cause(by, cause)
        if Member(route.graph).leaves_open(cause, outcome, held | {by}):
            raise InputError(
                f"by cannot use {by!r}: by the graph it is a collider, so within its groups {cause!r} and "
                f"{outcome!r} are confounded. Name another column."
            )
    arrows = [
        (a, b) for a, b, kind in route.graph.edges if "->" in kind and (b == cause or b in route.between)
    ]
    way = Way(route.assumed, held, between=route.between, tentative=unbelieved(beliefs, arrows))
    if not mediators or not route.between.issuperset(mediators):
        return way
    graph = route.graph
    above, below = reach(links(flipped(graph.directed)), mediators), reach(links(graph.directed), mediators)
    beside = (route.between & above) - below
    for name in mediators:
        if Member(graph).leaves_open(name, outcome, {cause, *held, *beside, *mediators} - {name}):
            raise InputError(
                f"By the graph, {name!r} and {outcome!r} have a common cause that cannot be adjusted for, so "
                "the part of the effect that passes through it cannot be told. Leave through out."
            )
    return replace(way, mediators=mediators, beside=beside)


def follows_cause(by: str, cause: str) -> InputError:
    return InputError(
        f"by cannot use {by!r}: it follows {cause!r}, so setting the cause would move rows between its "
        "groups. Name a column that comes first, or give it as through."
    )


def objections(
    beliefs: Beliefs, cause: str, outcome: str, hidden: Collection[str], adjust: set[str]
) -> list[Notice]:
    """What the graph has against the user's own set. Of a learnt graph, only its sure arrows object."""
    graph = beliefs.graph
    if beliefs.learnt and not graph.is_pag:
        sure = beliefs.arrows - beliefs.presumed
        if cause in reach(links(sure), [outcome]):
            finding = f"By the graph, {outcome!r} comes before {cause!r}. The estimate is then not an effect."
            return [Notice("outcome-comes-first", finding, columns=[cause, outcome])]
        graph = Graph(graph.nodes, sorted({*sure, (cause, outcome)}))
    found = []
    for route in find_routes(_sorted(graph), cause, outcome, hidden, cause in beliefs.exogenous):
        assumed = " and ".join(f"{a} -> {b}" for a, b in route.assumed)
        lead = f"If {assumed}" if assumed else "By the graph"
        if later := sorted(adjust & forbidden(route, cause)):
            fault = f"adjust holds {quoted(later, 8)}: a mediator, or an effect of one or of {outcome!r}"
        elif route.obstacle:
            fault = route.obstacle
        elif Member(route.graph).leaves_open(cause, outcome, {*adjust, *beliefs.fixed}):
            fault = f"adjust leaves a back-door path open between {cause!r} and {outcome!r}"
        else:
            continue
        finding = f"{lead}, {fault}. The estimate is then not the total effect."
        found.append(Notice("adjustment-against-graph", finding, columns=[cause, outcome, *later]))
    return found
