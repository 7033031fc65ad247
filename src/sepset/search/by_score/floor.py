"""On many rows any misfit becomes an edge, so a table that fits badly is searched again with a floor."""

from dataclasses import replace

from sepset.parallel.pool import Pool
from sepset.search.by_score.misfit import FLOOR, misfit
from sepset.search.by_score.refine import search_by_score
from sepset.search.facts import Floored
from sepset.search.fit import Fit


def with_floor_if_misfit(fit: Fit, pool: Pool) -> Fit:
    assert fit.dag is not None and fit.score is not None
    failure = misfit(fit.design.table, fit.dag, fit.design.source.index)
    if failure is None:
        return fit
    floored = replace(fit, plan=replace(fit.plan, min_effect=FLOOR))
    if fit.score.binds(FLOOR):
        afresh = replace(floored, unsupported=(), unexplained=frozenset(), resisted=())
        floored = replace(search_by_score(afresh, pool), facts=fit.facts)
    return floored.noting(Floored(FLOOR, *failure))
