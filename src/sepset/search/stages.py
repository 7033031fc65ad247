"""A run is a list of stages. Refits, and blankets by score, take the same list."""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

from sepset.design.design import Design
from sepset.parallel.pool import Pool
from sepset.search.by_score.floor import with_floor_if_misfit
from sepset.search.by_score.hidden.search import relax_for_links, seek_hidden_causes
from sepset.search.by_score.series import search_series
from sepset.search.fit import Fit, Stage
from sepset.search.flexible.stage import mend_fit, with_floor_of_whole
from sepset.search.flexible.traits import with_traits
from sepset.search.plan import Plan


def _has_time(fit: Fit) -> bool:
    """A refit resamples rows that are lagged already."""
    return fit.design.table.roles.time is not None and fit.design.table.lags is None


def _search(fit: Fit, pool: Pool) -> Fit:
    search: Stage = resolve_name(fit.plan.method.search)
    return search(fit, pool)


def _seeks_links(fit: Fit) -> bool:
    return fit.plan.hidden and fit.plan.method.weighs_score


def _is_mended(fit: Fit) -> bool:
    """A series has its own defence against misfit, so it is mended only on request."""
    return fit.plan.flexible and (fit.design.table.lags is None or not fit.plan.limits_work)


def _seeks_traits(fit: Fit) -> bool:
    plan = fit.plan
    return plan.method.weighs_score and fit.design.table.lags is None and not (plan.resample or plan.targets)


# Each stage, after the condition on which it runs.
STAGES: list[tuple[Callable[[Fit], bool], Stage]] = [
    (lambda fit: fit.plan.resample, with_floor_of_whole),
    (_seeks_links, relax_for_links),
    (_has_time, search_series),  # it takes searches to choose the lags, and the last one stands
    (lambda fit: fit.dag is None, _search),
    (lambda fit: fit.plan.may_set_floor and not fit.plan.resample, with_floor_if_misfit),
    (_is_mended, mend_fit),
    (_seeks_traits, with_traits),
    (_seeks_links, seek_hidden_causes),
]


def fit_graph(design: Design, plan: Plan, pool: Pool) -> Fit:
    fit = Fit.empty(design, plan)
    for applies, stage in STAGES:
        if applies(fit):
            fit = stage(fit, pool)
    return fit


def without_helpers(fit: Fit) -> Fit:
    """The background has done its work once the graph is found, and must not direct its edges."""
    size, plan = len(fit.design.source.names), replace(fit.plan, constraints=fit.design.known)
    if not fit.design.helpers:
        return replace(fit, plan=plan)
    return replace(
        fit,
        plan=plan,
        edges=[pair for pair in fit.edges if max(pair) < size],
        colliders=fit.colliders[fit.colliders.max(axis=1) < size],
        derived=[pair for pair in fit.derived if max(pair) < size],
        blind={pair for pair in fit.blind if max(pair) < size},
        screened=fit.screened[:, fit.screened.max(axis=0) < size],
        unexplained={pair for pair in fit.unexplained if max(pair) < size},
        unsupported=[pair for pair in fit.unsupported if max(pair) < size],
        resisted=[pair for pair in fit.resisted if max(pair) < size],
    )
