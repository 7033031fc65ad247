"""`effect`: from a table and a question to an answer."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from sepset._errors import InputError, unknown
from sepset._notice import Notice, emit
from sepset.audit.validation import violation_notices
from sepset.data.reading import Name, Names, Reading
from sepset.data.table import Table
from sepset.design.steps import design_for
from sepset.effects.over_time.scope import graph_for_response
from sepset.effects.planning import Asked
from sepset.graph.graph import Graph
from sepset.graph.knowledge import Knowledge
from sepset.graph.reading import read_with_origin
from sepset.parallel.pool import Pool, single_threaded_blas
from sepset.results.graph_record import GraphRecord
from sepset.run.effect_answer import Effect, asked_of, effect_on, effect_on_result, refuse_without_time
from sepset.run.effect_rows import beliefs_of, rows_for_adjustment, rows_for_graph
from sepset.run.load import load
from sepset.run.naming import result_of
from sepset.run.options import Searching
from sepset.run.pipeline import run_graph
from sepset.run.planning import study_for_search
from sepset.search.method import GRAPH_METHODS


def effect(
    data: object,
    cause: Name,
    outcome: Name,
    *,
    graph: object = None,
    values: object = None,
    level: object = None,
    adjust: Names | None = None,
    by: Name | None = None,
    through: Names | None = None,
    learner: object = None,
    horizon: int | None = None,
    push: bool = False,
    knowledge: Knowledge | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    types: Mapping[Name, str] | None = None,
    columns: Names | None = None,
    drop: Names | None = None,
    missing: object = None,
    counts: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    environment: Name | None = None,
    interventions: Mapping[Hashable, Names] | None = None,
    time: Sequence[Name] | Name | bool | None = None,
    unit: Name | None = None,
    lags: int | str = "auto",
    season: Sequence[float] | float | str = "auto",
    difference: Names | bool | None = None,
) -> Effect:
    """What happens to `outcome` if `cause` is changed.

    What to adjust for comes from `adjust`, or else from `graph`, or else from a search of the table. The
    arguments from `types` on are as in `discover`; with a result as `graph`, those left out are its own.

    Args:
        data: The table, as for `discover`.
        cause: The column to set.
        outcome: The column to watch.
        graph: A `Graph`, which is believed as it stands, a `Result`, or the file of either. Nodes that are
            latent, or that the table lacks, are hidden causes.
        values: The cause's two values, low and high. By default they are a number's quartiles, and each
            level of a category against the commonest.
        level: The outcome's level, whose share to give.
        adjust: The columns to adjust for; an empty list for none.
        by: A column that comes before the cause, for the effect in each of its groups. Naming the cause
            gives the effect on the treated and on the untreated.
        through: A mediator or several, for the direct and the indirect effect.
        learner: "trees", or a scikit-learn regressor, classifier or pair, to predict both columns.
        horizon: With `time`, how many steps to follow the effect for.
        push: With `time`, move the cause once, in place of a lasting change.
        knowledge: What is known of causes and effects, for the search.
        seed: The seed of every random choice.
        n_jobs: How many threads the search may use; -1 for every core. It does not change the answer.

    Returns:
        The estimate, its 95% interval, and what it rests on.
    """
    reading = Reading(
        types=types,
        columns=columns,
        drop=drop,
        missing=missing,
        counts=counts,
        weights=weights,
        cluster=cluster,
        environment=environment,
        interventions=interventions,
        time=time,
        unit=unit,
        lags=lags,
        season=season,
        difference=difference,
    )
    subject = None if graph is None else opened_graph(graph)
    if seed is None:
        seed = subject.settings.get("seed", 0) if isinstance(subject, GraphRecord) else 0  # type: ignore[assignment]
    question = {"values": values, "level": level, "adjust": adjust, "by": by, "through": through}
    asked = asked_of(cause, outcome, **question, learner=learner, horizon=horizon, push=push, seed=seed)  # type: ignore[arg-type]
    if knowledge is not None and graph is not None:
        raise InputError("knowledge steers a search, and with graph there is none. Leave one of them out.")
    found = effect_from(
        data, reading, asked, subject, Searching(knowledge=knowledge, seed=asked.seed, n_jobs=n_jobs)
    )
    emit(found.warnings)
    return found


def effect_from(
    data: object, reading: Reading, asked: Asked, subject: GraphRecord | Graph | None, searching: Searching
) -> Effect:
    """The search is run only if there is no `subject`, and the question or an option calls for one."""
    if isinstance(subject, GraphRecord):
        return effect_on_result(subject, data, reading, asked)
    if subject is not None:
        graph = subject
        for name in (asked.cause, asked.outcome):
            if name not in graph.nodes:
                raise unknown("variable", name, graph.nodes)
        rows = rows_for_graph(graph, data, reading, asked.columns)
        found = effect_on(rows, asked, lambda: graph)
        return replace(found, warnings=(*_contradictions(graph, rows[0], found), *found.warnings))
    timed = reading.time is not None and reading.time is not False
    if not timed:
        refuse_without_time(asked)
    steered = searching.knowledge or searching.saved().keys() - {"seed"}
    # Over time, only a policy takes weights, and it needs no graph.
    needs_no_graph = asked.adjust is not None or (timed and reading.weights is not None)
    if isinstance(data, Graph) or (needs_no_graph and not steered):
        return effect_on(rows_for_adjustment(data, reading, asked.columns), asked, lambda: Graph([]))

    study = study_for_search(data, reading, searching, GRAPH_METHODS, asked.columns)
    for name in asked.columns:
        study.position(name)
    if timed:

        def searched() -> Graph:
            beliefs = beliefs_of(result_of(run_graph(study, searching)))
            return graph_for_response(beliefs, asked.cause, asked.outcome)

        return effect_on((study.whole, None, study.notices), asked, searched)
    result = result_of(run_graph(study, searching))
    found = effect_on_result(result, None, Reading(), asked)
    about_search = [notice for notice in result.warnings if notice not in study.notices]
    return replace(found, warnings=tuple(dict.fromkeys([*about_search, *found.warnings])))


def _contradictions(graph: Graph, table: Table, found: Effect) -> list[Notice]:
    """Whether the data deny what the user's graph implies of the cause or the outcome."""
    if table.roles.time is not None or any(kind not in ("->", "<->", "--") for _, _, kind in graph.edges):
        return []
    if found.leading and found.leading.cluster not in (None, *table.roles.named.values()):
        return []  # the cause was assigned to whole groups, which the tests would take for dependence
    table = table.select([v for v, name in enumerate(table.names) if name in graph.nodes])
    with single_threaded_blas:
        return violation_notices(graph, design_for(table), (found.cause, found.outcome), Pool())


def opened_graph(graph: object) -> GraphRecord | Graph:
    if isinstance(graph, str | os.PathLike):
        found, saved = read_with_origin(graph)
        graph = load(graph) if saved else found
    if not isinstance(graph, GraphRecord | Graph):
        kind = type(graph).__name__
        raise InputError(
            f"graph must be a sepset.Graph, a result of discover, or the file of one, not a {kind}."
        )
    return graph
