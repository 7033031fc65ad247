"""Ways out of a graph that no single move improves, where a wrong order has left a spare edge."""

from collections.abc import Iterator

from sepset.ci.tests.flexible.inquiry import Question
from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.moves import Bars, Mover


def kicks(mover: Mover, graph: DagClass, bars: Bars, most: int) -> Iterator[DagClass]:
    """Where another set separates an edge in a triangle: without the edge, in an order that suits the set.

    The `most` weakest such edges are tried.
    """
    dag, adjacent = graph.dag, graph.graph.adjacent
    suspects = [
        Question(x, y, dag[y] - {x})
        for y in graph.order
        for x in sorted(dag[y])
        if (common := adjacent[x] & adjacent[y])
        and not mover.doubted.isdisjoint([x, y, *common])
        and mover.may_delete(graph, x, y)
    ]
    support = dict(zip(suspects, map(mover.support, mover.ask(suspects))))
    for x, y, others in sorted(suspects, key=support.__getitem__)[:most]:
        shared = sorted(adjacent[x] & adjacent[y])
        sets = [dag[x], frozenset(), *(frozenset([v]) for v in shared)]
        sets += [others - {v} for v in shared] + [dag[x] ^ {v} for v in shared]
        questions = [Question(x, y, given) for given in sets]
        question, answer = min(zip(questions, mover.ask(questions)), key=lambda both: mover.support(both[1]))
        if not mover.separates(answer, bars):
            continue
        for kicked in _reordered(graph, question, shared):
            if graph.limits.admit(kicked.dag):
                mover.separations[question.pair] = question, answer
                yield kicked


def _reordered(graph: DagClass, question: Question, common: list[int]) -> Iterator[DagClass]:
    """The separating set must come before y, and the other common neighbours after it."""
    (x, y, given), order = question, graph.order
    at = order.index(y)
    early = [v for v in order[at:] if v in given]
    late = [v for v in order[:at] if v in common and v not in given]
    if early or late:
        yield _with_block(graph, [*early, y, *late], at, question)
    if late:
        first = order.index(late[0])
        yield _with_block(graph, [*early, x, y] if order.index(x) > first else [*early, y], first, question)


def _with_block(graph: DagClass, block: list[int], at: int, separated: Question) -> DagClass:
    """The same edges but the separated one, directed by the order with this block moved to a place."""
    before, after = ([v for v in part if v not in block] for part in (graph.order[:at], graph.order[at:]))
    place = {v: number for number, v in enumerate([*before, *block, *after])}
    dropped = {separated.cause, separated.effect}
    dag = [
        {a for a in near if place[a] < place[b] and {a, b} != dropped}
        for b, near in enumerate(graph.graph.adjacent)
    ]
    return DagClass(dag, graph.limits)
