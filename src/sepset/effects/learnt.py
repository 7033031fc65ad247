"""The cases of a question on a learnt graph, whose undecided edges and missing weak ones are both doubted."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations

from sepset._errors import InputError
from sepset.effects.beliefs import Beliefs
from sepset.effects.plan import Plan, Way
from sepset.graph.graph import Pair
from sepset.graph.walk import flipped, links, reach

_MOST_COMBINED = 3  # undecided neighbours; with more, the cases are all, none, those drawn, and single flips


def plan_on_learnt(beliefs: Beliefs, cause: str, outcome: str, mediators: tuple[str, ...] = ()) -> Plan:
    sure = beliefs.without(beliefs.presumed)
    if outcome in sure.earlier(cause):
        return _outcome_first(sure, cause, outcome)
    if mediators:
        return _through(beliefs, sure, cause, outcome, mediators)
    if outcome not in beliefs.earlier(cause):
        return _cause_may_lead(beliefs, cause, outcome)
    against = [arrow for arrow in _route(beliefs, outcome, cause) if arrow in beliefs.presumed]
    ways = _after_all(beliefs.without(against), cause, outcome)
    return Plan("search", ways, (tuple(against),), "presumption")


def _route(beliefs: Beliefs, start: str, end: str) -> list[Pair]:
    """The believed arrows that lead from one column to another."""
    after, before = reach(beliefs.children, [start]), {end, *beliefs.earlier(end)}
    return sorted((a, b) for a, b in beliefs.arrows if a in after and b in before)


def plan_if_turned_round(beliefs: Beliefs, cause: str, outcome: str, mediators: tuple[str, ...]) -> Plan:
    """With the arrows that put the outcome first undecided. It leads with the case that misleads a search."""
    against = [arrow for arrow in _route(beliefs, outcome, cause) if beliefs.bases.get(arrow) != "known"]
    doubted = beliefs.without(against)
    plan = plan_on_learnt(doubted, cause, outcome, mediators)
    if mediators or not plan.ways:
        return plan
    first = _confounded(beliefs, doubted, cause, outcome)
    held = [way.needed | way.spare for way in first]
    rest = [way for way in plan.ways if way.needed | way.spare not in held]
    return replace(plan, ways=(*first, *rest))


def _confounded(beliefs: Beliefs, doubted: Beliefs, cause: str, outcome: str) -> tuple[Way, ...]:
    """The way, if any, in which the cause comes first and the outcome's other causes come before both."""
    others = (beliefs.parents[outcome] | beliefs.loose[outcome]) - {cause} - beliefs.known_after(cause)
    return _after_all(_ordered(doubted, [others, [cause], [outcome]]), cause, outcome)[:1]


def _after_all(beliefs: Beliefs, cause: str, outcome: str) -> tuple[Way, ...]:
    """The ways if the cause comes first, once the arrows against that are doubted."""
    plan = _cause_may_lead(_ordered(beliefs, [[cause], [outcome]]), cause, outcome)
    return tuple(
        replace(way, assumed=tuple(dict.fromkeys([(cause, outcome), *way.assumed]))) for way in plan.ways
    )


def _outcome_first(sure: Beliefs, cause: str, outcome: str) -> Plan:
    required = links(arrow for arrow in sure.arrows if sure.bases.get(arrow) == "required")
    if sure.precedes(outcome, cause) or cause in reach(required, [outcome]):
        return Plan("search", ruled_out="knowledge", has_path=False)
    against = _route(sure, outcome, cause)
    unchecked = tuple(arrow for arrow in against if sure.bases.get(arrow) == "unchecked")
    ways = _confounded(sure, sure.without(against), cause, outcome) if (outcome, cause) in against else ()
    missed = ways[0] if ways else None
    return Plan("search", ruled_out="data", missed=missed, has_path=False, tentative=unchecked)


def _ordered(beliefs: Beliefs, tiers: list[Collection[str]]) -> Beliefs:
    place = {name: i for i, tier in enumerate(tiers) for name in tier}
    return beliefs.assuming(lambda a, b: a in place and b in place and place[a] < place[b])


def _cause_may_lead(beliefs: Beliefs, cause: str, outcome: str) -> Plan:
    earlier, later = beliefs.earlier(cause), beliefs.later(cause)
    back = links(flipped((a, b) for a, onward in list(beliefs.steps.items()) for b in onward))
    leading = reach(back, [outcome], earlier | {cause})  # what may lead to the outcome
    undecided = sorted((beliefs.loose[cause] - earlier - later) & leading)
    drawn_parents = links(flipped(beliefs.graph.directed))
    drawn = drawn_parents[cause].intersection(undecided)
    ways: dict[frozenset[str], Way] = {}
    idle = []
    for first in _choices(undecided, drawn):
        above = reach(beliefs.parents, first) | earlier
        if above.intersection(undecided) - first or _makes_collider(beliefs, cause, first):
            continue
        assumed = tuple((v, cause) if v in first else (cause, v) for v in undecided)
        if outcome in above:
            idle.append(assumed)
            continue
        if outcome not in later and outcome in reach(drawn_parents, first, [cause]):
            idle.append(assumed)  # arrows that are drawn, though not believed, lead from the outcome
        way = _way(beliefs, cause, outcome, above, back)
        ways.setdefault(way.needed | way.spare, replace(way, assumed=assumed))
    has_path = not leading.isdisjoint(beliefs.steps[cause])
    return Plan(
        "search", tuple(ways.values()), tuple(idle[:1]), "possibly" if idle else "", has_path=has_path
    )


def _choices(undecided: list[str], drawn: set[str]) -> Iterator[frozenset[str]]:
    """Which of the undecided neighbours come first, nearest the drawn graph first."""
    choices = [drawn, *(drawn ^ {v} for v in undecided), set(), set(undecided)]
    if len(undecided) <= _MOST_COMBINED:
        choices += [set(some) for size in range(len(undecided)) for some in combinations(undecided, size)]
    yield from sorted(dict.fromkeys(map(frozenset, choices)), key=lambda first: len(first ^ drawn))


def _makes_collider(beliefs: Beliefs, cause: str, first: Collection[str]) -> bool:
    """One that the search would have seen, between two neighbours of which it directed neither."""
    lines = set(beliefs.graph.undirected)
    plain = [v for v in first if (v, cause) in lines or (cause, v) in lines]
    return any(b not in beliefs.steps[a] and a not in beliefs.steps[b] for a, b in combinations(plain, 2))


def _way(beliefs: Beliefs, cause: str, outcome: str, above: set[str], back: dict[str, set[str]]) -> Way:
    """All that cannot follow the cause or the outcome is held, since a search misses weak confounders."""
    starts = {cause, outcome, *beliefs.later(cause), *beliefs.known_after(outcome)} - above
    following = reach(beliefs.steps, starts, above)
    held = set(beliefs.graph.nodes) - following
    onward = reach(beliefs.steps, [cause], above)
    between = (onward & reach(back, [outcome], above | {cause})) | {outcome}
    needed = held & set().union(*(back[v] for v in (cause, *between)))
    presumed = [
        (a, b)
        for a, b in sorted(beliefs.presumed)
        if (a == cause and b in between)
        or (b == cause and outcome in reach(beliefs.steps, [a], [cause]))
        or (b == outcome and a in beliefs.children[cause] and outcome not in beliefs.steps[cause])
    ]
    tentative = [
        (v, cause) for v in sorted(beliefs.parents[cause]) if beliefs.bases.get((v, cause)) == "unchecked"
    ]
    tentative += [(cause, v) for v in sorted(between) if beliefs.bases.get((cause, v)) == "unchecked"]
    return Way(
        needed=frozenset(needed),
        spare=frozenset(held - needed),
        between=frozenset(between),
        tentative=tuple(arrow for arrow in tentative if arrow in beliefs.arrows),
        presumed=tuple(sorted(presumed, key=lambda arrow: arrow != (cause, outcome))),
    )


def _through(beliefs: Beliefs, sure: Beliefs, cause: str, outcome: str, mediators: tuple[str, ...]) -> Plan:
    """Naming a mediator counts as knowing its place, unless firm arrows or the knowledge deny it."""
    for name in mediators:
        if name in sure.earlier(cause):
            raise no_mediator(name, f"it comes before {cause!r}")
        if outcome in sure.earlier(name):
            raise no_mediator(name, f"it follows {outcome!r}")
        for start, end, avoided in ((cause, name, outcome), (name, outcome, cause)):
            if end not in reach(sure.steps, [start], [avoided]):
                raise no_mediator(name, f"the graph has no path from {start!r} to {end!r}")
    against = [(a, b) for a, b in beliefs.presumed if {a, b} & {*mediators, outcome} and b != outcome]
    beliefs = _ordered(beliefs.without(against), [[cause], mediators, [outcome]])
    plan = _cause_may_lead(beliefs, cause, outcome)
    below = reach(beliefs.children, mediators)
    parents = set().union(*(beliefs.parents[name] for name in mediators)) - below - {cause}
    ways = (replace(way, mediators=mediators, beside=frozenset(parents & way.between)) for way in plan.ways)
    return replace(plan, ways=tuple(ways))


def no_mediator(name: str, reason: str) -> InputError:
    return InputError(
        f"through takes a mediator, and {name!r} is none: {reason}. Name a column that lies between the "
        "cause and the outcome."
    )


def unbelieved(beliefs: Beliefs, arrows: Collection[Pair]) -> tuple[Pair, ...]:
    return tuple(
        arrow for arrow in arrows if beliefs.bases.get(arrow) in ("tentative", "disputed", "unchecked")
    )
