"""`refine` over time: the present's causes, among itself and copies of the past."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from sepset import ci
from sepset.ci.tests.tailored import Tailored
from sepset.design.design import Design, Fact
from sepset.design.structure import Structure
from sepset.design.time import facts
from sepset.design.time.lagging import timeline_of
from sepset.design.time.short_panel import is_short_panel
from sepset.design.time.steps import lag_range, present_copies, with_changes, with_lags
from sepset.design.time.wandering import may_wander
from sepset.graph.equivalence import Parents
from sepset.parallel.pool import Pool
from sepset.search.by_score.refine import search_by_score, with_dag
from sepset.search.by_score.series_curves import curved_causes
from sepset.search.by_score.series_fits import LaggedFits, changes_fit_better, with_prompt_switches
from sepset.search.by_score.series_thinning import (
    arrows_between_columns,
    is_rough,
    main_links,
    often_wild,
    without_wild_arrows,
)
from sepset.search.facts import ScoreChosen
from sepset.search.fit import Fit

F = TypeVar("F", bound=Fact)


def search_series(series: Fit, pool: Pool) -> Fit:
    """The stage that lags a series. It returns a fit on the lagged design, whose rows the refits resample."""
    plan, table = series.plan, series.design.table
    lags, limit = lag_range(table, plan.lags)
    wandering = [] if is_short_panel(table) else may_wander(table)
    while True:
        design = with_lags(series.design, lags, may_shorten=plan.lags is None)
        fit = _thinned(_in_levels_or_changes(series, design, wandering, pool), pool)
        if lags >= limit or _fact(fit, facts.Rough) or not _reaches_last_lag(fit):
            break
        lags = min(2 * lags, limit)

    if _seeks_curves(series, fit):
        allowed = _structure(fit).allowed
        if curved := curved_causes(fit.design.table, _dag(fit), allowed, pool.local):
            fit = _thinned(_search(series, fit.design, pool, curved), pool)
    if timeline_of(table).switches:
        fit = with_dag(fit, with_prompt_switches(_fits(fit, pool), _dag(fit), _structure(fit).allowed), pool)
    last = present_copies(design.table).start // len(table.names)
    if plan.lags is None and last > 1 and _reaches_last_lag(fit) and not _fact(fit, facts.Rough):
        fit = fit.noting(facts.LastLagReached(timeline_of(table), last))
    return replace(
        fit,
        plan=replace(fit.plan, may_set_floor=False),  # the thinning has taken its place
        blind={(a, b) for a, b in fit.blind if b in present_copies(design.table)},
    )


def _search(series: Fit, design: Design, pool: Pool, curved: tuple[int, ...] = ()) -> Fit:
    """By lines, but for the `curved` copies, unless the user chose the score or all are categories."""
    plan = series.plan
    if _chooses_score(series) and not design.table.levels.all():
        plain = not (curved or design.table.levels.any())
        plan = replace(plan, test=ci.FisherZ() if plain else Tailored(curved=curved), named_test=True)
    fit = search_by_score(replace(Fit.empty(design, plan), ledger=series.ledger, facts=design.facts), pool)
    named = not _chooses_score(series)
    told = [replace(fact, named=named) if isinstance(fact, ScoreChosen) else fact for fact in fit.facts]
    return replace(fit, facts=tuple(told))


def _in_levels_or_changes(series: Fit, design: Design, wandering: list[str], pool: Pool) -> Fit:
    levels = _search(series, design, pool)
    if not wandering:
        return levels
    changes = _search(series, with_changes(design, wandering), pool)
    better = changes_fit_better(_fits(levels, pool), _dag(levels), _fits(changes, pool), _dag(changes))
    return changes if better else levels


def _thinned(fit: Fit, pool: Pool) -> Fit:
    """Less the arrows that rest on wild rows; and if those are many, less the minor links too."""
    if _fact(fit, facts.PanelModelled):  # its rows are a model's
        return fit
    fits, table, required = _fits(fit, pool), fit.design.table, set(_structure(fit).required)
    switches = timeline_of(table).switches

    def spared(x: int, y: int) -> bool:
        return table.names[x] == table.names[y] or table.names[x] in switches or (x, y) in required

    parents = without_wild_arrows(fits, _dag(fit), spared)
    found, kept = arrows_between_columns(fits, _dag(fit)), arrows_between_columns(fits, parents)
    if kept == found:
        return fit
    fact: Fact = facts.WildArrows(found, kept)
    if fit.plan.may_set_floor and is_rough(found, kept):
        parents = main_links(fits, parents, spared)
        fact = facts.Rough(found, arrows_between_columns(fits, parents))
    return with_dag(fit, _directed_anew(fit, parents, pool), pool).noting(fact)


def _directed_anew(fit: Fit, parents: Parents, pool: Pool) -> Parents:
    """The best DAG within these links. To drop one side of a triangle would else leave a chance collider."""
    links = np.zeros((len(parents), len(parents)), bool)
    for y, causes in enumerate(parents):
        links[list(causes), y] = True
    plan = replace(fit.plan, constraints=_structure(fit).within(links | links.T), resample=True)
    return _dag(search_by_score(replace(fit, plan=plan), pool))


def _reaches_last_lag(fit: Fit) -> bool:
    """In changes, the last change is one copy short of the oldest level."""
    table, changes = fit.design.table, _fact(fit, facts.InChanges)
    assert table.lags is not None
    changed = np.isin(table.names, changes.columns if changes else ())
    last = (table.lags > 0) & (table.lags + changed >= table.lags[0])
    last &= ~np.isin(table.names, list(timeline_of(table).switches))
    return any(last[x] for causes in _dag(fit) for x in causes)


def _seeks_curves(series: Fit, fit: Fit) -> bool:
    """Wild rows that many columns share would pass for curves, and a panel's model has none."""
    wild = _fact(fit, facts.Rough) or _fact(fit, facts.WildArrows)
    if _fact(fit, facts.PanelModelled) or (wild and often_wild(wild.found, wild.kept)):
        return False
    return _chooses_score(series) and not fit.design.table.levels.all()


def _chooses_score(series: Fit) -> bool:
    return not series.plan.named_test or series.plan.test == Tailored()


def _fits(fit: Fit, pool: Pool) -> LaggedFits:
    curved = fit.plan.test.curved if isinstance(fit.plan.test, Tailored) else None
    return LaggedFits.of(fit.design.table, curved or (), pool.local)


def _fact(fit: Fit, kind: type[F]) -> F | None:
    return next((fact for fact in fit.facts if isinstance(fact, kind)), None)


def _dag(fit: Fit) -> Parents:
    assert fit.dag is not None
    return fit.dag


def _structure(fit: Fit) -> Structure:
    assert isinstance(fit.plan.constraints, Structure)
    return fit.plan.constraints
