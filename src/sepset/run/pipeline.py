"""The way from options to findings, which graphs and blankets share."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from sepset.audit.cautions import low_power
from sepset.audit.misfit import FLOOR, misfit
from sepset.audit.refits import on_resamples, refits_for
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.parallel.opening import open_pool
from sepset.parallel.pool import Pool
from sepset.run.options import ROW_OPTIONS, Options, choose_method, make_plan
from sepset.run.source import Source, describe_columns, open_source, settings_for, threads_for
from sepset.search.plan import Plan


class Run(NamedTuple):
    source: Source
    findings: Any  # as the method's search gave them
    oriented: Any
    refits: list[Any]  # what each resample gave, oriented too
    warnings: list[str]  # those about the table
    cautions: Any  # those about the findings
    fields: dict[str, Any]  # those of a `Finding` that all of a run's share
    seconds: float


def run(data: Any, registry: list[str], options: Options, audit: Callable[[Any, Any], Any]) -> Run:
    started, given = time.perf_counter(), options.given
    test, screen = settings_for("test", options.test), settings_for("screen", given.get("screen", "auto"))
    oracle = ["oracle"] * isinstance(data, Graph)
    method, why = choose_method(registry, options.method, test is not None, [*given, *oracle])
    roles = {option: given[option] for option in ROW_OPTIONS if option in given}
    with open_pool(threads_for(options.n_jobs, test, screen), options.client) as pool:
        source = open_source(
            data,
            options.test,
            options.columns,
            "textbook" in given,
            options.targets or (),
            roles,
            "hidden" in method.honours,
        )
        table, plan = source.table, make_plan(method, source, options)
        refits_for(options.bootstrap, plan, table)  # a bad number is refused before the work
        findings = _search(plan, table, pool)
        plan, oriented = findings.plan, method.orient(findings, findings.plan)
        warnings = [] if source.check is None else [*source.check.warnings, *low_power(table, plan.alpha)]
        warnings += plan.constraints.idle if plan.constraints else []
        cautions = audit(findings, oriented)
        bootstrap = refits_for(options.bootstrap, plan, findings.table)
        refits = on_resamples(plan, findings.table, bootstrap, pool)

    reason = [f"Method: {method.name}{' as published' * plan.textbook} ({why})."]
    if not method.weighs_score:
        level = "" if source.check is None else f" at alpha {plan.alpha:.3g}"
        reason.append(f"Test: {plan.test.name}{level} ({source.reason}).")
    if plan.screen and plan.screen != plan.test:
        reason.append(f"Large sets: {plan.screen.name}.")
    settings = {
        "test": test.name if test else "auto",
        "test_settings": plan.test._describe(),
        "screen_settings": plan.screen._describe() if plan.screen else None,
        "max_depth": None if plan.max_depth == math.inf else plan.max_depth,
        "textbook": plan.textbook,
        "bootstrap": bootstrap,
        "seed": plan.seed,
        **({"c1": plan.c1, "c2": plan.c2} if "c1" in method.honours else {}),
        **({"automatic_bootstrap": True} if bootstrap and options.bootstrap == "auto" else {}),
        **({"min_effect": plan.min_effect} if "min_effect" in method.honours else {}),
        **({"odd_rows_left_out": True} if source.lacks_odd_rows else {}),
        **({"hidden": True} if "hidden" in given else {}),
        **describe_columns(options.columns | roles),
    }
    fields: dict[str, Any] = {
        "method": method.name,
        "test": plan.test.name,
        "reason": " ".join([*reason, *findings.notes]),
        "settings": settings,
        "check": source.check and source.check.with_notes(findings.column_notes),
        "knowledge": options.knowledge or None,
        "_variables": findings.testers[0].table.names,
    }
    return Run(source, findings, oriented, refits, warnings, cautions, fields, time.perf_counter() - started)


def _search(plan: Plan, table: Table, pool: Pool) -> Any:
    """On many rows any misfit becomes an edge, so a table that fits badly is searched again with a floor."""
    findings = plan.method.search(plan, table, pool)
    automatic = "min_effect" in plan.method.honours and "min_effect" not in plan.given
    if not automatic or not (failure := misfit(findings.testers[0].table, findings.dag, table.index)):
        return findings
    if findings.score is None or findings.score.binds(FLOOR):
        first, findings = findings, plan.method.search(replace(plan, min_effect=FLOOR), table, pool)
        findings.ledger.add(first.ledger)
    findings.plan = replace(findings.plan, min_effect=FLOOR)
    findings.warnings.append(
        f"The model fits this table badly: in {failure[0]} of {failure[1]} columns, the size of the noise "
        f"follows another's. That alone can make edges, so links weaker than {FLOOR} are left out. "
        "To keep them, use min_effect=0 or --min-effect 0."
    )
    return findings
