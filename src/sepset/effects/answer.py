"""From a table, a graph and a question to an Effect."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from sepset._errors import InputError, quoted
from sepset.effects.effect import Case, Contrast, Effect
from sepset.effects.estimate import estimate
from sepset.effects.question import Question
from sepset.effects.sentences import Sentences
from sepset.graph.adjustment import Route, find_routes, forbidden, missed_route, possible_steps
from sepset.graph.graph import Graph, Pair
from sepset.graph.separation import Member, flipped, in_order, links, reach
from sepset.parallel.pool import single_threaded_blas


@dataclass(frozen=True)
class Beliefs:
    """A graph, and what else its search knew."""

    graph: Graph
    firm: Graph | None = None
    weak_links: Collection[Pair] = ()
    exogenous: Collection[str] = ()
    fixed: Collection[str] = ()  # nodes that need no column, since rows that are compared share their value
    allows: Callable[[str, str], bool] = lambda cause, effect: True  # whether the knowledge allows an arrow


def answer(question: Question, beliefs: Beliefs, adjust: set[str] | None, learner: Any, seed: int) -> Effect:
    """The graph's nodes that the table lacks are hidden. `adjust` takes the place of the graph's sets."""
    table, graph = question.table, beliefs.graph
    cause, outcome = table.names[question.cause], table.names[question.outcome]
    _check_learner(question, learner)
    hidden = [name for name in graph.nodes if name not in table.index and name not in beliefs.fixed]
    # In search order, so that the order of the user's columns does not decide how cases are split.
    nodes = [
        *(name for name in table.names if name in graph._index),
        *sorted(graph._index.keys() - table.names),
    ]
    ordered = Graph(nodes, edges=graph.edges, pag=graph.is_pag)
    asked = ordered, cause, outcome, hidden, cause in beliefs.exogenous
    routes = find_routes(*asked)
    warnings = list(question.warnings)

    def case_of(route: Route) -> Case:
        tentative = _tentative(route, beliefs, cause, outcome)
        if not route.between:
            nothing = tuple(Contrast(*pair, 0.0, (0.0, 0.0)) for pair in question.comparisons())
            return Case(route.assumed, (), nothing, tentative=tentative)
        names = route.adjustment | (
            _earlier_links(route, beliefs, cause, outcome) if adjust is None else set()
        )
        given, between = (
            [v for v, name in enumerate(table.names) if name in s] for s in (names, route.between)
        )
        with single_threaded_blas:
            contrasts, rows, estimator, cautions = estimate(question, given, between, learner, seed)
        warnings.extend(cautions)
        shown = (*in_order(graph, names & set(graph.nodes)), *sorted(names.difference(graph.nodes)))
        return Case(route.assumed, shown, contrasts, rows, estimator, tentative)

    unhidden = "" if graph.is_pag else f" and no {'other ' * bool(hidden)}common cause is hidden"
    words = Sentences(table, cause, outcome, f"This holds if the graph is right{unhidden}.")
    cases, missed = [], None
    if adjust is not None:
        warnings += _objections(routes, cause, outcome, adjust)
        words.proviso = "This holds if your adjustment closes every back door, and blocks no causal path."
        between = frozenset([outcome]).union(*(route.between for route in routes))
        case = case_of(Route((), ordered, between, frozenset(adjust)))
        status, cases = "identified", [replace(case, tentative=())]
        text = words.identified(cases[0])
    elif obstacle := next((route.obstacle for route in routes if route.obstacle), ""):
        status, text = "not identifiable", words.not_identifiable(obstacle)
    elif len(cases := list(map(case_of, routes))) > 1:
        status, text = "ambiguous", words.ambiguous(cases)
    elif routes[0].between:
        status, text = "identified", words.identified(cases[0])
    else:
        if beliefs.allows(cause, outcome) and (route := missed_route(*asked)):
            try:
                missed = case_of(route)
            except InputError as error:  # the answer itself stands
                warnings.append(f"There is no estimate for an arrow that the graph may miss. {error}")
        status, text = "no path", words.no_path(cases[0], missed)
    return Effect(cause, outcome, status, tuple(cases), missed, tuple(dict.fromkeys(warnings)), text)


def _check_learner(question: Question, learner: Any) -> None:
    if learner is None:
        return
    if question.number or question.table.counts is not None:
        raise InputError(
            "A learner is for a cause that is a category, in a table without counts. Leave it out."
        )
    from sepset.effects.aipw import Models

    Models(learner, 0)


def _earlier_links(route: Route, beliefs: Beliefs, cause: str, outcome: str) -> set[str]:
    """Weak links that the knowledge puts before the cause: none can be a mediator, and any may confound."""
    linked = {b for a, b in (*beliefs.weak_links, *flipped(beliefs.weak_links)) if a in (cause, outcome)}
    earlier = {v for v in linked if beliefs.allows(v, cause) and not beliefs.allows(cause, v)}
    if not earlier or route.graph.is_pag:  # with hidden causes, an earlier column can be a collider
        return set()
    return earlier - reach(links(possible_steps(route.graph)), [cause, outcome])


def _tentative(route: Route, beliefs: Beliefs, cause: str, outcome: str) -> tuple[Pair, ...]:
    """The arrows that are not firm, and that decide the paths, the set, or that there is no path."""
    if beliefs.firm is None:
        return ()
    firm = set(beliefs.firm.edges)
    doubtful = [(a, b) for a, b, kind in beliefs.graph.edges if "->" in kind and (a, b, kind) not in firm]
    if route.between:
        return tuple((a, b) for a, b in doubtful if b == cause or b in route.between)
    # The way from the cause to the outcome that turns the fewest of them round.
    onward, back = links(possible_steps(route.graph)), links(flipped(doubtful))
    turned: dict[str, tuple[Pair, ...]] = {}
    waiting: deque[tuple[str, tuple[Pair, ...]]] = deque([(cause, ())])
    while waiting and outcome not in turned:
        node, arrows = waiting.popleft()
        if node not in turned:
            turned[node] = arrows
            waiting.extendleft((v, arrows) for v in in_order(route.graph, onward[node]))
            waiting.extend((v, (*arrows, (v, node))) for v in in_order(route.graph, back[node]))
    return turned.get(outcome, ())


def _objections(routes: list[Route], cause: str, outcome: str, adjust: set[str]) -> list[str]:
    """What the graph has against the user's own set."""
    objections = []
    for route in routes:
        lead = (
            f"If {' and '.join(f'{a} -> {b}' for a, b in route.assumed)}" if route.assumed else "By the graph"
        )
        if later := sorted(adjust & forbidden(route, cause)):
            fault = f"adjust holds {quoted(later, 8)}: a mediator, or an effect of one or of {outcome!r}"
        elif route.obstacle:
            fault = route.obstacle
        elif Member(route.graph).leaves_open(cause, outcome, adjust):
            fault = f"adjust leaves a back-door path open between {cause!r} and {outcome!r}"
        else:
            continue
        objections.append(f"{lead}, {fault}. The estimate is then not the total effect.")
    return objections
