"""On many rows any misfit becomes an edge, so a table that fits badly is searched again with a floor."""

from dataclasses import replace

from sepset.parallel.pool import Pool
from sepset.search.by_score.misfit import FLOOR, misfit
from sepset.search.by_score.refine import search_by_score
from sepset.search.facts import Floored
from sepset.search.fit import Fit


def with_floor_if_misfit(fit: Fit, pool: Pool) -> Fit:
    assert fit.dag is not None
    failure = misfit(fit.design.table, fit.dag, fit.design.source.index)
    if failure is None:
        return fit
    return searched_with_floor(fit, FLOOR, pool).noting(Floored(FLOOR, *failure))


def searched_with_floor(fit: Fit, floor: float, pool: Pool) -> Fit:
    assert fit.score is not None
    floored = replace(fit, plan=replace(fit.plan, min_effect=floor))
    if not fit.score.binds(floor):
        return floored
    afresh = replace(floored, unsupported=(), unexplained=frozenset(), resisted=())
    return replace(search_by_score(afresh, pool), facts=fit.facts)
