"""`discover`: from a table to a graph."""

import time
from collections import Counter
from typing import Any

import numpy as np

from sepset._errors import emit, whole_number
from sepset.audit import cautions
from sepset.audit.refits import check_resampling, on_resamples
from sepset.ci.tester import Setup, Tester
from sepset.ci.tests.block import BlockTester
from sepset.data.check.relations import relation_warnings
from sepset.data.table import Table
from sepset.graph.graph import Graph, Pair
from sepset.graph.knowledge import Knowledge
from sepset.parallel.pool import Pool, open_pool
from sepset.results.explanation import EdgeFrequency, RefusedArrow
from sepset.results.result import Result
from sepset.run.options import choose_method, make_plan
from sepset.run.source import Source, describe_columns, open_source, settings_for, threads_for
from sepset.search.by_tests.pc import search_pc
from sepset.search.by_tests.peel import search_peel
from sepset.search.orientation import Orientation
from sepset.search.plan import Findings, IndexPair, Plan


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
    started = time.perf_counter()
    named_test, named_screen = settings_for("test", test), settings_for("screen", screen)
    options = {
        "screen": named_screen,
        "alpha": None if isinstance(alpha, str) and alpha == "auto" else alpha,
        "max_depth": max_depth,
        "textbook": textbook or None,
        "c1": c1,
        "c2": c2,
    }
    given = {option: value for option, value in options.items() if value is not None}
    method, why = choose_method(method, named_test, isinstance(data, Graph), given)
    bootstrap = whole_number("bootstrap", bootstrap, 0)
    column_options = {"types": types, "columns": columns, "drop": drop, "missing": missing}
    with open_pool(threads_for(n_jobs, named_test, named_screen), client) as pool:
        source = open_source(data, test, column_options, bool(textbook))
        table = source.table
        plan = make_plan(method, source, named_test is not None, given, knowledge, seed)
        check_resampling(table, bootstrap)
        findings, testers = _search(plan, table, pool)
        orientation = Orientation(findings, plan.constraints)
        warnings = _warnings(source, plan, findings, orientation, testers)
        resampled = on_resamples(
            _search_resample, findings.resample_plan or plan, table, bootstrap, seed, pool
        )

    names = table.names
    graph = orientation.graph.named(names, source.names)
    overruled = [*findings.unexplained, *orientation.dropped]
    result = Result(
        graph=graph,
        method=method,
        test=findings.test.name,
        screen=plan.screen.name if plan.screen else None,
        alpha=None if method == "refine" else plan.alpha,
        reason=_reason(plan, why, source, findings),
        settings=_settings(plan, findings, bootstrap, column_options),
        cost=findings.ledger.cost(time.perf_counter() - started, findings.distinct_tests),
        warnings=warnings,
        check=source.check,
        knowledge=knowledge or None,
        screened=tuple(zip(*np.array(names, object)[findings.screened].tolist())),
        refused=tuple(
            RefusedArrow(names[a], names[b], rule, tuple(names[v] for v in witness), obstacle)
            for (a, b), ((rule, witness), obstacle) in orientation.refused.items()
        ),
        frequencies=_frequencies(resampled, names, graph) if bootstrap else None,
        _variables=names,
        _evidence=findings.evidence,
        _arrow_reasons={
            (names[a], names[b]): (rule, tuple([names[v] for v in witness]))
            for (a, b), (rule, witness) in orientation.reasons.items()
        },
        _overruled=frozenset((names[a], names[b]) for pair in overruled for a, b in (pair, pair[::-1])),
    )
    emit(warnings)
    return result


def _search(plan: Plan, table: Table, pool: Pool) -> tuple[Findings, list[Tester]]:
    if plan.test is None or plan.method == "refine":
        from sepset.search.by_score.refine import search_refine

        return search_refine(plan, table, pool)
    setup = Setup(plan.seed)
    tester = plan.test._bind(table, setup, pool.local)
    if plan.screen is None:
        return search_pc(plan, tester, None, pool), [tester]
    screener = tester if plan.screen == plan.test else plan.screen._bind(table, setup, pool.local)
    search = search_peel if plan.method == "peel" else search_pc
    return search(plan, tester, screener, pool), [tester, screener]


def _search_resample(plan: Plan, table: Table) -> tuple[list[IndexPair], list[IndexPair]]:
    graph = Orientation(_search(plan, table, Pool())[0], plan.constraints).graph
    return graph.arrows(), graph.lines()


def _frequencies(
    resampled: list[tuple[list[IndexPair], list[IndexPair]]], names: tuple[str, ...], graph: Graph
) -> dict[Pair, EdgeFrequency]:
    arrows = Counter((names[a], names[b]) for directed, _ in resampled for a, b in directed)
    lines = Counter((names[a], names[b]) for _, undirected in resampled for a, b in undirected)
    frequencies: dict[Pair, EdgeFrequency] = {}
    for a, b in (*graph.directed, *graph.undirected, *sorted(arrows), *sorted(lines)):
        if (b, a) not in frequencies:
            counts = arrows[a, b], arrows[b, a], lines[a, b] + lines[b, a]
            frequencies[a, b] = EdgeFrequency(*(count / len(resampled) for count in (sum(counts), *counts)))
    return frequencies


def _warnings(
    source: Source, plan: Plan, findings: Findings, orientation: Orientation, testers: list[Tester]
) -> list[str]:
    table, warnings = source.table, []
    if source.check is not None:
        first = testers[0]
        known = isinstance(first, BlockTester) and first.settings.name == "fisher-z" and not table.gaps.any()
        correlation = first.moments.gram if known else None  # type: ignore[attr-defined]
        warnings += [*source.check.warnings, *relation_warnings(table, correlation=correlation)]
        warnings += cautions.low_power(table, plan.alpha)
    warnings += findings.warnings
    for tester in testers:
        if (largest := findings.ledger.largest_set(tester.settings.name)) is not None:
            warnings += tester.cautions(largest)
    warnings += cautions.untested_edges(findings, table.names)
    if plan.constraints is not None:
        warnings += cautions.disagreements(findings, orientation, plan.constraints, table.names)
    return list(dict.fromkeys(warnings))


def _reason(plan: Plan, why: str, source: Source, findings: Findings) -> str:
    sentences = [f"Method: {plan.method}{' as published' if plan.textbook else ''} ({why})."]
    if plan.method != "refine":
        level = "" if source.check is None else f" at alpha {plan.alpha:.3g}"
        sentences.append(f"Test: {findings.test.name}{level} ({source.reason}).")
    if plan.screen and plan.screen != plan.test:
        sentences.append(f"Large sets: {plan.screen.name}.")
    return " ".join([*sentences, *findings.notes])


def _settings(
    plan: Plan, findings: Findings, bootstrap: int, column_options: dict[str, Any]
) -> dict[str, Any]:
    settings = {
        "test_settings": findings.test._describe(),
        "screen_settings": plan.screen._describe() if plan.screen else None,
        "max_depth": plan.max_depth,
        "textbook": plan.textbook,
        "bootstrap": bootstrap,
        "seed": plan.seed,
    }
    if plan.method == "p3pc":
        settings |= {"c1": plan.c1, "c2": plan.c2}
    return settings | describe_columns(column_options)
