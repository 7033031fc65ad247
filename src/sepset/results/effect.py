"""Effects from a result's graph, or from the user's own."""

import os
from dataclasses import replace
from typing import Any

from sepset._errors import InputError, unknown, whole_number
from sepset._notice import emit
from sepset.data.check.record import DataCheck
from sepset.effects.answer import Beliefs, answer
from sepset.effects.effect import Effect
from sepset.effects.question import Question
from sepset.graph.constraints import Constraints
from sepset.graph.graph import Graph
from sepset.graph.separation import listed_names, refuse_lags
from sepset.results.effect_rows import rows_for_graph, rows_for_result
from sepset.results.result import Result


def effect(
    data: Any,
    cause: Any,
    outcome: Any,
    *,
    graph: Any,
    values: Any = None,
    level: Any = None,
    adjust: Any = None,
    learner: Any = None,
    seed: int | None = None,
    types: dict[Any, str] | None = None,
    columns: Any = None,
    drop: Any = None,
    missing: Any = None,
    counts: Any = None,
    environment: Any = None,
    interventions: dict[Any, Any] | None = None,
    unit: Any = None,
) -> Effect:
    """What happens to `outcome` if `cause` is changed, by a graph that you already have.

    graph: a Graph, a Result, or the file of either. Nodes that the table lacks are hidden causes.
    values, level, adjust, learner: as in `Result.effect`.
    The rest are as in `discover`. With a Result, those that are left out are its own.
    """
    reading = {"types": types, "columns": columns, "drop": drop, "missing": missing, "counts": counts}
    reading |= {"environment": environment, "interventions": interventions, "unit": unit}
    asked = {"values": values, "level": level, "adjust": adjust, "learner": learner, "seed": seed}
    given = {option: value for option, value in reading.items() if value is not None}
    found = effect_of(_opened(graph), cause, outcome, data=data, reading=given, **asked)
    emit(found.warnings)
    return found


def effect_of(
    subject: Result | Graph,
    cause: Any,
    outcome: Any,
    *,
    values: Any = None,
    level: Any = None,
    adjust: Any = None,
    learner: Any = None,
    data: Any = None,
    seed: int | None = None,
    reading: dict[str, Any] | None = None,
) -> Effect:
    """`reading` has the options for `data` that the user gave. The caller issues the warnings."""
    graph, result = (subject.graph, subject) if isinstance(subject, Result) else (subject, None)
    check = result.check if result else None
    refuse_lags(graph, "An effect", timed=bool(result and result.settings.get("time")))
    cause, outcome = (_node(graph, check, name) for name in (str(cause), str(outcome)))
    held = None if adjust is None else listed_names(adjust)
    check_question(cause, outcome, held)
    beliefs = _beliefs(result) if result else Beliefs(graph)
    if result and result.check:
        table, warnings = rows_for_result(result, data, reading or {})
    else:
        table, fixed, warnings = rows_for_graph(graph, data, reading or {}, [cause, outcome, *(held or ())])
        beliefs = replace(beliefs, fixed=fixed)
    if table.correlation is not None:
        raise InputError("An effect needs the table's rows, not a correlation matrix. Give them as data=.")
    for name in (cause, outcome, *(held or ())):
        if name not in table.index:
            _node(graph, check, name)
            raise InputError(" ".join([f"The column {name!r} cannot be used.", *warnings]))

    if seed is None:
        seed = result.settings.get("seed", 0) if result else 0
    question = Question(table, table.index[cause], table.index[outcome], values, level)
    found = answer(
        question, beliefs, None if held is None else set(held), learner, whole_number("seed", seed, 0)
    )
    return replace(found, warnings=(*warnings, *found.warnings))


def check_question(cause: str, outcome: str, adjust: list[str] | None) -> None:
    if cause == outcome:
        raise InputError(f"The cause and the outcome are both {cause!r}. Name two different columns.")
    for name in {cause, outcome}.intersection(adjust or ()):
        raise InputError(f"adjust cannot hold the cause or the outcome. Take {name!r} out of it.")


def _node(graph: Graph, check: DataCheck | None, name: str) -> str:
    if name in graph.nodes:
        return name
    for column in check.columns if check else ():
        if column.name == name:
            raise InputError(f"The column {name!r} was left out of the search: {column.note}.")
    raise unknown("variable", name, graph.nodes)


def _beliefs(result: Result) -> Beliefs:
    graph = result.graph
    if not result.knowledge:
        return Beliefs(graph, result.firm)
    unused = [c.name for c in result.check.columns if c.name not in graph._index] if result.check else []
    known = Constraints(result.knowledge, graph.nodes, unused)
    return Beliefs(
        graph,
        result.firm,
        weak_links=[link.pair for link in result.weak_links],
        exogenous=[graph.nodes[v] for v in known.exogenous],
        allows=lambda cause, effect: known.allows(graph._index[cause], graph._index[effect]),
    )


def _opened(graph: Any) -> Result | Graph:
    if isinstance(graph, str | os.PathLike):
        from sepset.graph.formats import read_with_origin
        from sepset.results.saved import load

        found, saved = read_with_origin(graph)
        graph = load(graph) if saved else found
    if not isinstance(graph, Result | Graph):
        kind = type(graph).__name__
        raise InputError(
            f"graph must be a sepset.Graph, a result of discover, or the file of one, not a {kind}."
        )
    return graph
