"""The way from options to findings, which graphs and blankets share."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sepset._errors import whole_number
from sepset.audit.cautions import low_power
from sepset.audit.refits import check_resampling, on_resamples
from sepset.graph.graph import Graph
from sepset.parallel.opening import open_pool
from sepset.run.options import Options, choose_method, make_plan
from sepset.run.source import Source, describe_columns, open_source, settings_for, threads_for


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
    bootstrap = whole_number("bootstrap", options.bootstrap, 0)
    with open_pool(threads_for(options.n_jobs, test, screen), options.client) as pool:
        source = open_source(data, options.test, options.columns, "textbook" in given, options.targets or ())
        table, plan = source.table, make_plan(method, source, options)
        check_resampling(table, bootstrap)
        findings = method.search(plan, table, pool)
        plan, oriented = findings.plan, method.orient(findings, findings.plan)
        warnings = [] if source.check is None else [*source.check.warnings, *low_power(table, plan.alpha)]
        cautions = audit(findings, oriented)
        refits = on_resamples(plan, table, bootstrap, pool)

    reason = [f"Method: {method.name}{' as published' * plan.textbook} ({why})."]
    if not method.weighs_score:
        level = "" if source.check is None else f" at alpha {plan.alpha:.3g}"
        reason.append(f"Test: {plan.test.name}{level} ({source.reason}).")
    if plan.screen and plan.screen != plan.test:
        reason.append(f"Large sets: {plan.screen.name}.")
    settings = {
        "test_settings": plan.test._describe(),
        "screen_settings": plan.screen._describe() if plan.screen else None,
        "max_depth": None if plan.max_depth == math.inf else plan.max_depth,
        "textbook": plan.textbook,
        "bootstrap": bootstrap,
        "seed": plan.seed,
        **({"c1": plan.c1, "c2": plan.c2} if "c1" in method.honours else {}),
        **describe_columns(options.columns),
    }
    fields: dict[str, Any] = {
        "method": method.name,
        "test": plan.test.name,
        "reason": " ".join([*reason, *findings.notes]),
    }
    fields |= {
        "settings": settings,
        "check": source.check,
        "knowledge": options.knowledge or None,
        "_variables": table.names,
    }
    return Run(source, findings, oriented, refits, warnings, cautions, fields, time.perf_counter() - started)
