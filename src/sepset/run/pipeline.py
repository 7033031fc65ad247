"""The way from a study to findings: design, stages, refits and audit."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name

from sepset._notice import Notice
from sepset.audit.account import column_notes, notices_of, sentences_of
from sepset.audit.blanket_cautions import about_blankets
from sepset.audit.cautions import about_graph, low_power
from sepset.audit.refits import on_resamples, refits_for
from sepset.data.check.record import DataCheck
from sepset.design.design import Design, Fact
from sepset.parallel.opening import open_pool
from sepset.parallel.pool import Pool
from sepset.run.options import Searching
from sepset.run.planning import Planned, plan_search, settings_for, threads_for
from sepset.run.study import Study
from sepset.search.blanket.findings import Blankets
from sepset.search.fit import Fit
from sepset.search.method import BLANKET_METHODS, GRAPH_METHODS
from sepset.search.orientation import orient
from sepset.search.oriented import Oriented
from sepset.search.plan import Plan
from sepset.search.stages import fit_graph, without_helpers


@dataclass(frozen=True, eq=False)
class Account:
    """How a run went, as graphs and blankets both report it."""

    study: Study
    options: Searching
    reason: str
    settings: Mapping[str, object]  # plain JSON values
    check: DataCheck | None  # the study's, with how each category was modelled
    notices: tuple[Notice, ...]  # about the table and the knowledge
    seconds: float


@dataclass(frozen=True, eq=False)
class GraphRun:
    account: Account
    fit: Fit
    oriented: Oriented
    refits: Sequence[Oriented]
    notices: Sequence[Notice]  # all of them


@dataclass(frozen=True, eq=False)
class BlanketRun:
    account: Account
    blankets: Blankets
    refits: Sequence[list[list[int]]]  # each one's members, for each target
    notices: Sequence[list[Notice]]  # all of them, for each target


def run_graph(study: Study, options: Searching) -> GraphRun:
    started = time.perf_counter()
    planned = plan_search(study, options, GRAPH_METHODS)
    refits_for(options.bootstrap, planned.plan, study.table)  # a bad number is refused before the work
    with open_pool(threads_for(options.n_jobs, planned.plan), options.client) as pool:
        fit = without_helpers(fit_graph(planned.design, planned.plan, pool))
        oriented = orient(fit)
        cautions = about_graph(fit, oriented)
        count = refits_for(options.bootstrap, fit.plan, fit.design.source)
        refits = on_resamples(_refit_graph, fit.design, fit.plan, count, pool)
    account = _account(planned, fit.plan, fit.facts, count, started)
    return GraphRun(account, fit, oriented, refits, list(dict.fromkeys([*account.notices, *cautions])))


def run_blankets(study: Study, options: Searching, targets: tuple[str, ...]) -> BlanketRun:
    started = time.perf_counter()
    planned = plan_search(study, options, BLANKET_METHODS, targets)
    count = refits_for(options.bootstrap, planned.plan, study.table)
    with open_pool(threads_for(options.n_jobs, planned.plan), options.client) as pool:
        blankets = _find_blankets(planned.design, planned.plan, pool)
        cautions = about_blankets(blankets)
        refits = on_resamples(_refit_blankets, planned.design, blankets.plan, count, pool)
    account = _account(planned, blankets.plan, blankets.facts, count, started)
    return BlanketRun(account, blankets, refits, [[*account.notices, *own] for own in cautions])


def _refit_graph(design: Design, plan: Plan) -> Oriented:
    return orient(without_helpers(fit_graph(design, plan, Pool())))


def _find_blankets(design: Design, plan: Plan, pool: Pool) -> Blankets:
    found: Blankets = resolve_name(plan.method.search)(
        design, replace(plan, constraints=design.constraints), pool
    )
    runs = [run._replace(found=run.found.without(design.helpers)) for run in found.runs]
    return replace(found, runs=runs)


def _refit_blankets(design: Design, plan: Plan) -> list[list[int]]:
    return [run.found.members for run in _find_blankets(design, plan, Pool()).runs]


def _account(
    planned: Planned, plan: Plan, facts: tuple[Fact | str, ...], refits: int, started: float
) -> Account:
    """`plan` is as the search left it."""
    study, design = planned.study, planned.design
    notices = [*study.notices, *notices_of(design.facts, design.table.names)]
    if study.check is not None:
        notices += low_power(design.table, plan.alpha)
    if design.known is not None:
        notices += design.known.idle
    return Account(
        study,
        planned.options,
        " ".join([*_choices(planned, plan), *sentences_of([*design.facts, *facts])]),
        _settings(planned, plan, refits),
        study.check and study.check.with_notes(column_notes(facts)),
        tuple(notices),
        study.seconds + time.perf_counter() - started,
    )


def _choices(planned: Planned, plan: Plan) -> list[str]:
    published = " as published" if plan.textbook else ""
    sentences = [f"Method: {plan.method.name}{published} ({planned.why_method})."]
    if not plan.method.weighs_score:
        level = "" if planned.study.check is None else f" at alpha {plan.alpha:.3g}"
        sentences.append(f"Test: {plan.test.name}{level} ({planned.why_test}).")
    if plan.screen and plan.screen != plan.test:
        sentences.append(f"Large sets: {plan.screen.name}.")
    return sentences


def _settings(planned: Planned, plan: Plan, refits: int) -> dict[str, object]:
    """What it takes to repeat the run. "given" holds just the options that the user set."""
    study, options, named = planned.study, planned.options, settings_for("test", planned.options.test)
    settings: dict[str, object] = {
        "test": named.name if named else "auto",
        "test_settings": plan.test._describe(),
        "screen_settings": plan.screen._describe() if plan.screen else None,
        "max_depth": None if plan.max_depth == math.inf else plan.max_depth,
        "textbook": plan.textbook,
        "bootstrap": refits,
        "seed": plan.seed,
    }
    if "c1" in plan.method.honours:
        settings |= {"c1": plan.c1, "c2": plan.c2}
    if refits and options.bootstrap == "auto":
        settings["automatic_bootstrap"] = True
    if "min_effect" in plan.method.honours:
        settings["min_effect"] = plan.min_effect
    if study.table.rows < study.whole.rows:
        settings["odd_rows_left_out"] = True
    if plan.hidden:
        settings["hidden"] = True
    reading = study.reading.saved()
    return settings | reading | {"given": options.saved() | reading}
