"""Splitting a graph on just those undecided edges that matter to one effect."""

import copy
from itertools import count

from sepset._errors import InputError
from sepset.graph.graph import Graph, Pair
from sepset.graph.meek import RULES, apply_rules
from sepset.graph.pdag import Pdag
from sepset.graph.separation import reach

MOST_CASES = 64
_MOST_SPLITS = 1000  # a bound on the work, since splits that change nothing give no case

Arrow = tuple[int, int]
Leaf = tuple[tuple[Arrow, ...], Pdag]


def split_into_cases(graph: Graph, cause: str, outcome: str) -> list[tuple[tuple[Pair, ...], Graph]]:
    """The arrows assumed and the graph that follows, for each effect that the class allows."""
    at, names = graph._index, graph.nodes
    start = Pdag(len(names), [(at[a], at[b]) for a, b, _ in graph.edges])
    for a, b in graph.directed:
        start.direct(at[a], at[b])
    x, y, splits = at[cause], at[outcome], count()
    question = f"the effect of {cause!r} on {outcome!r}"

    def split(pdag: Pdag) -> list[Leaf]:
        # An edge that a rule would direct was left undecided for a reason, such as a conflict of tests.
        loose = _loose_edge(pdag, x, y)
        edge = loose or next(((x, v) for v in sorted(pdag.undirected[x]) if _may_lead(pdag, x, v, y)), None)
        if edge is None:
            return [((), pdag)]
        sides = {}
        for arrow in (edge, edge[::-1]):
            if (branch := _assume(pdag, *arrow, follow=not loose)) and (leaves := split(branch)):
                sides[arrow] = leaves
        found = [((arrow, *assumed), leaf) for arrow, leaves in sides.items() for assumed, leaf in leaves]
        if len(found) > MOST_CASES or next(splits) > _MOST_SPLITS:
            raise InputError(
                f"Too many undecided edges bear on {question}. Say what comes before {cause!r} and what "
                "after it, with tiers in the knowledge or --tier."
            )
        answers = [[(assumed, _answer(leaf, x, y)) for assumed, leaf in leaves] for leaves in sides.values()]
        return next(iter(sides.values())) if answers and answers[0] == answers[-1] else found

    if not (leaves := split(start)):
        raise InputError(
            f"No DAG fits the graph around {cause!r}, so it cannot give {question}. "
            "Add knowledge, or use the default search, whose graph always has a DAG."
        )
    return [(tuple((names[a], names[b]) for a, b in assumed), leaf.named(names)) for assumed, leaf in leaves]


def _may_lead(graph: Pdag, x: int, first: int, y: int) -> bool:
    """Whether some DAG of the class has x -> first -> ... -> y, with no shortcut along the way."""
    barred = graph.parents[x] | graph.undirected[x] | {x}
    seen = {(x, first)}
    waiting = [(x, first)]
    while waiting:
        before, node = waiting.pop()
        if node == y:
            return True
        onward = (graph.children[node] | graph.undirected[node]) - barred
        if before != x:  # an arrow x -> w does not rule out x -> first -> w
            onward -= graph.adjacent[before] | {before}
        steps = {(node, v) for v in onward} - seen
        seen |= steps
        waiting += steps
    return False


def _loose_edge(graph: Pdag, x: int, y: int) -> Arrow | None:
    """An undecided edge on a way from x to y that one of Meek's rules would direct."""
    onward = {v: graph.children[v] | lines for v, lines in enumerate(graph.undirected)}
    back = {v: graph.parents[v] | lines for v, lines in enumerate(graph.undirected)}
    for a in sorted(reach(onward, [x]) & reach(back, [y])):
        for b in sorted(graph.undirected[a]):
            if any(rule(graph, a, b, lambda c, d: d not in graph.adjacent[c]) for rule in RULES.values()):
                return a, b
    return None


def _assume(graph: Pdag, a: int, b: int, follow: bool) -> Pdag | None:
    """A copy with a -> b, and perhaps the arrows that follow. None if one of them closes a cycle."""
    if graph.reaches(b, a):
        return None
    branch = copy.copy(graph)
    branch.undirected, branch.parents, branch.children = (
        [set(ends) for ends in links] for links in (graph.undirected, graph.parents, graph.children)
    )
    branch.direct(a, b)
    near, cycles = reach(dict(enumerate(graph.undirected)), [a]), []

    def accept(cause: int, effect: int, *_: object) -> bool:
        if cause in near and branch.reaches(effect, cause):
            cycles.append(cause)
        return cause in near and not cycles

    if follow:
        apply_rules(branch, accept)
    return None if cycles else branch


def _answer(graph: Pdag, x: int, y: int) -> set[int] | None:
    """What decides a case's estimate: the parents of the causal paths."""
    children, parents = dict(enumerate(graph.children)), dict(enumerate(graph.parents))
    between = reach(children, [x]) & reach(parents, [y], avoid=[x])
    return {p for v in (x, *between) for p in parents[v]} - between if between else None
