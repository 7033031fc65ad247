"""Splitting a graph on just those undecided edges that matter to one effect."""

from collections.abc import Iterator
from itertools import count

from sepset._errors import InputError
from sepset.graph.meek import RULES, apply_rules
from sepset.graph.pdag import Pdag
from sepset.graph.walk import reach, walk

MOST_CASES = 64
_MOST_SPLITS = 1000  # a bound on the work, since splits that change nothing give no case

Arrow = tuple[int, int]
Leaf = tuple[tuple[Arrow, ...], Pdag]


def split_into_cases(graph: Pdag, x: int, y: int, cause: str, outcome: str) -> list[Leaf]:
    """The arrows assumed and the graph that follows, for each effect of x on y that the class allows.

    Their names, `cause` and `outcome`, are for the error messages.
    """
    question, splits = f"the effect of {cause!r} on {outcome!r}", count()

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

    if not (leaves := split(graph)):
        raise InputError(
            f"No DAG fits the graph around {cause!r}, so it cannot give {question}. "
            "Add knowledge, or use the default search, whose graph always has a DAG."
        )
    return leaves


def _may_lead(graph: Pdag, x: int, first: int, y: int) -> bool:
    """Whether some DAG of the class has x -> first -> ... -> y, with no shortcut along the way."""
    barred = graph.possible_parents(x) | {x}

    def steps(last: Arrow) -> Iterator[Arrow]:
        before, node = last
        onward = graph.possible_children(node) - barred
        if before != x:  # an arrow x -> w does not rule out x -> first -> w
            onward -= graph.adjacent[before] | {before}
        return ((node, v) for v in onward)

    return any(node == y for _, node in walk([(x, first)], steps))


def _loose_edge(graph: Pdag, x: int, y: int) -> Arrow | None:
    """An undecided edge on a way from x to y that one of Meek's rules would direct."""
    for a in sorted(set(walk([x], graph.possible_children)).intersection(walk([y], graph.possible_parents))):
        for b in sorted(graph.undirected[a]):
            if any(rule(graph, a, b, lambda c, d: d not in graph.adjacent[c]) for rule in RULES.values()):
                return a, b
    return None


def _assume(graph: Pdag, a: int, b: int, follow: bool) -> Pdag | None:
    """A copy with a -> b, and perhaps the arrows that follow. None if one of them closes a cycle."""
    if graph.reaches(b, a):
        return None
    branch = graph.copy()
    branch.direct(a, b)
    near, cycles = reach(graph.undirected, [a]), []

    def accept(cause: int, effect: int, *_: object) -> bool:
        if cause in near and branch.reaches(effect, cause):
            cycles.append(cause)
        return cause in near and not cycles

    if follow:
        apply_rules(branch, accept)
    return None if cycles else branch


def _answer(graph: Pdag, x: int, y: int) -> set[int] | None:
    """What decides a case's estimate."""
    between = on_causal_paths(graph, x, y)
    return parents_of_paths(graph, x, between) if between else None


def on_causal_paths(graph: Pdag, x: int, y: int) -> set[int]:
    """The nodes on paths of arrows from x to y, with y but without x."""
    return reach(graph.children, [x]) & reach(graph.parents, [y], avoid=[x])


def parents_of_paths(graph: Pdag, x: int, between: set[int]) -> set[int]:
    """A learnt graph drops weak arrows, so a confounder may show as a parent of only one of the two ends."""
    return {parent for v in (x, *between) for parent in graph.parents[v]} - between - {x}
