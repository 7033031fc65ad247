"""`discover`: from a table to a graph."""

from typing import Any

import numpy as np

from sepset._notice import emit
from sepset._saved import envelope
from sepset.audit.cautions import about_graph
from sepset.audit.firmness import edge_shares, firm_edges
from sepset.graph.graph import Graph
from sepset.graph.knowledge import Knowledge
from sepset.results.explanation import EdgeFrequency, RefusedArrow
from sepset.results.result import Result
from sepset.run.options import Options
from sepset.run.pipeline import Run, run
from sepset.search.method import GRAPH_METHODS


def discover(
    data: Any,
    method: str = "auto",
    test: Any = "auto",
    screen: Any = "auto",
    alpha: float | str = "auto",
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
    bootstrap: int | str = "auto",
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
    counts: Any = None,
    keep_odd_rows: bool = False,
    min_effect: float | str = "auto",
    hidden: bool = False,
    environment: Any = None,
    interventions: dict[Any, Any] | None = None,
    time: Any = None,
    unit: Any = None,
    lags: int | str = "auto",
    season: Any = "auto",
    difference: Any = None,
) -> Result:
    """Find which variables directly cause which.

    data: a frame, a 2-D array, a path, or a DAG standing for its d-separation oracle.
    method: "refine", "p3pc", "peel", "pc-stable", "pc" or "fci".
    test, screen: the tests for small and for large sets: a name, an object from `sepset.ci`,
        or a function (x, y, z) -> p.
    alpha: a p-value above it counts as independence. "auto" tightens as tables widen.
    knowledge: what is known of causes and effects, which the graph will obey.
    max_depth: the largest small set to condition on.
    bootstrap: how many refits on half the rows tell firm arrows from tentative ones. "auto" runs 20
        where that is cheap.
    textbook: run the method exactly as published, and count every test that it asks for.
    n_jobs, client: the number of threads (-1 for all), or a Dask client. Neither changes the result.
    c1, c2: how many large sets P3PC tries per pair (3), and how many variables each leaves out (4).
    types, columns, drop, missing: column types by name, the columns to use or to leave out,
        and the values that mean "missing".
    counts: a column that says how many cases each row stands for.
    keep_odd_rows: keep the rows that are so extreme that each could make edges by itself.
    min_effect: the weakest partial correlation that earns an edge. "auto" is 0.1 on a table that fits badly.
    hidden: allow for hidden causes, and give a PAG.
    environment, interventions: the column that names each row's condition, batch or site, and the columns
        that each of its values acted on.
    time, unit: the columns that say when, and on whom, each row was measured.
    lags, season, difference: the largest lag, the cycles to remove, and the columns to take changes of.
    """
    options = Options.of(locals())
    done = run(data, GRAPH_METHODS, options, about_graph)
    result = _result(done)
    emit(result.warnings)
    return result


def _result(done: Run) -> Result:
    """Indices become names here."""
    findings, oriented, plan = done.findings, done.oriented, done.findings.plan
    table = findings.testers[0].table
    names, lags = table.names, (0,) * len(table.names) if table.lags is None else tuple(table.lags.tolist())
    nodes = {name: None for name in done.source.names if name in table.index}

    def graph_of(edges: list[tuple[int, int, str]]) -> Graph:
        edges = [(a, b, kind) for a, b, kind in edges if names[a] in nodes and names[b] in nodes]
        present = [(names[a], names[b], kind) for a, b, kind in edges if not lags[a] and not lags[b]]
        past = [sorted((a, b), key=lags.__getitem__) for a, b, _ in edges if lags[a] or lags[b]]
        lagged = [(names[cause], names[effect], lags[cause]) for effect, cause in past]
        return Graph(nodes, edges=present, lagged=lagged, pag=oriented.pag)

    overruled = [*findings.unexplained, *oriented.dropped]
    shares = edge_shares(oriented, done.refits) if done.refits else {}
    return Result(
        **done.fields,
        _saved_by=envelope("graph"),
        graph=graph_of(oriented.edges),
        firm=graph_of(firm_edges(oriented, done.refits, plan.constraints, table)) if done.refits else None,
        screen=plan.screen.name if plan.screen else None,
        alpha=None if plan.method.weighs_score else plan.alpha,
        min_effect=plan.min_effect,
        cost=findings.ledger.cost(done.seconds, findings.distinct_tests),
        warnings=list(dict.fromkeys([*done.warnings, *done.cautions])),
        screened=tuple(zip(*np.array(names, object)[findings.screened].tolist())),
        refused=tuple(
            RefusedArrow(names[a], names[b], rule, tuple(names[v] for v in witness), obstacle)
            for (a, b), ((rule, witness), obstacle) in oriented.refused.items()
            if not lags[a] and not lags[b]
        ),
        _lags=lags,
        _shares={pair: EdgeFrequency(*share) for pair, share in shares.items()} if done.refits else None,
        _evidence=findings.evidence,
        _reasons=oriented.reasons,
        _remarks=oriented.remarks,
        _overruled=frozenset((names[a], names[b]) for pair in overruled for a, b in (pair, pair[::-1])),
        _table=findings.table.detached() if done.source.check else None,
        _edges=oriented.edges,
    )
