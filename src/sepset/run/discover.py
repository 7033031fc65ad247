"""`discover`: from a table to a graph."""

from collections import Counter
from typing import Any

import numpy as np

from sepset._errors import emit
from sepset._saved import envelope
from sepset.audit.cautions import about_graph
from sepset.graph.graph import Graph, Pair
from sepset.graph.knowledge import Knowledge
from sepset.results.explanation import EdgeFrequency, RefusedArrow
from sepset.results.result import Result
from sepset.run.options import Options
from sepset.run.pipeline import run
from sepset.search.method import GRAPH_METHODS
from sepset.search.orientation import Orientation


def discover(
    data: Any,
    method: str = "auto",
    test: Any = "auto",
    screen: Any = "auto",
    alpha: float | str = "auto",
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
    bootstrap: int = 0,
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: Any = None,
    *,
    c1: int | None = None,
    c2: int | None = None,
    types: dict[Any, str] | None = None,
    columns: Any = None,
    drop: Any = None,
    missing: Any = None,
) -> Result:
    """Find which variables directly cause which.

    data: a frame, a 2-D array, a path, or a DAG standing for its d-separation oracle.
    method: "refine", "p3pc", "peel", "pc-stable" or "pc".
    test, screen: the tests for small and for large sets: a name, an object from `sepset.ci`,
        or a function (x, y, z) -> p.
    alpha: a p-value above it counts as independence. "auto" tightens as tables widen.
    knowledge: tiers, forbidden arrows and required arrows, which the graph will obey.
    max_depth: the largest small set to condition on.
    bootstrap: how many resamples to search as well, for each edge's frequency.
    textbook: run the method exactly as published, and count every test that it asks for.
    n_jobs, client: the number of threads (-1 for all), or a Dask client. Neither changes the result.
    c1, c2: how many large sets P3PC tries per pair (3), and how many variables each leaves out (4).
    types, columns, drop, missing: column types by name, the columns to use or to leave out,
        and the values that mean "missing".
    """
    options = Options.of(locals())
    done = run(data, GRAPH_METHODS, options, about_graph)
    source, findings, orientation, plan = done.source, done.findings, done.oriented, done.findings.plan
    names, warnings = source.table.names, list(dict.fromkeys([*done.warnings, *done.cautions]))
    graph = orientation.graph.named(names, source.names)
    overruled = [*findings.unexplained, *orientation.dropped]
    result = Result(
        graph=graph,
        **done.fields,
        _saved_by=envelope("graph"),
        screen=plan.screen.name if plan.screen else None,
        alpha=None if plan.method.weighs_score else plan.alpha,
        cost=findings.ledger.cost(done.seconds, findings.distinct_tests),
        warnings=warnings,
        screened=tuple(zip(*np.array(names, object)[findings.screened].tolist())),
        refused=tuple(
            RefusedArrow(names[a], names[b], rule, tuple(names[v] for v in witness), obstacle)
            for (a, b), ((rule, witness), obstacle) in orientation.refused.items()
        ),
        frequencies=_frequencies(done.refits, names, graph) if done.refits else None,
        _evidence=findings.evidence,
        _arrow_reasons={
            (names[a], names[b]): (rule, tuple([names[v] for v in witness]))
            for (a, b), (rule, witness) in orientation.reasons.items()
        },
        _overruled=frozenset((names[a], names[b]) for pair in overruled for a, b in (pair, pair[::-1])),
    )
    emit(warnings)
    return result


def _frequencies(
    resampled: list[Orientation], names: tuple[str, ...], graph: Graph
) -> dict[Pair, EdgeFrequency]:
    arrows = Counter((names[a], names[b]) for refit in resampled for a, b in refit.graph.arrows())
    lines = Counter((names[a], names[b]) for refit in resampled for a, b in refit.graph.lines())
    frequencies: dict[Pair, EdgeFrequency] = {}
    for a, b in (*graph.directed, *graph.undirected, *sorted(arrows), *sorted(lines)):
        if (b, a) not in frequencies:
            counts = arrows[a, b], arrows[b, a], lines[a, b] + lines[b, a]
            frequencies[a, b] = EdgeFrequency(*(count / len(resampled) for count in (sum(counts), *counts)))
    return frequencies
