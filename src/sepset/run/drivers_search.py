"""From a raw table to its ranked drivers, as the command goes."""

from dataclasses import replace

from sepset.data.reading import Reading
from sepset.effects.question import outcome_level
from sepset.graph.knowledge import Knowledge
from sepset.run.drivers import Drivers, drivers_of, refuse_series
from sepset.run.naming import result_of
from sepset.run.options import Searching
from sepset.run.pipeline import run_graph
from sepset.run.planning import study_for_search
from sepset.search.method import GRAPH_METHODS


def drivers_from(
    data: object, reading: Reading, searching: Searching, outcome: str, level: object
) -> Drivers:
    """Naming the outcome counts as knowledge, unless the user's own has placed it."""
    refuse_series(reading.time is not None and reading.time is not False)
    knowledge = searching.knowledge or Knowledge()
    if outcome not in knowledge._names():
        searching = replace(searching, knowledge=knowledge | Knowledge(outcomes=[outcome]))
    study = study_for_search(data, reading, searching, GRAPH_METHODS, (outcome,))
    if study.table.columns:
        outcome_level(study.whole, study.position(outcome), level)  # a bad level is refused before the work
    result = result_of(run_graph(study, searching))
    found = drivers_of(result, outcome, level=level, n_jobs=searching.n_jobs)
    about_search = [notice for notice in result.warnings if notice not in study.notices]
    found._ranking = replace(found._ranking, warnings=(*about_search, *found.warnings))
    return found
