"""Real series come in bursts, and a few wild rows can make an arrow. Such arrows are dropped."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from sepset.data.table import Table
from sepset.graph.equivalence import Parents
from sepset.search.by_score.series_fits import LaggedFits
from sepset.stats.regression import LeastSquares

Spared = Callable[[int, int], bool]  # of a cause and its effect

_WILD = 3.7  # median distances from the median, which is 2.5 standard deviations of a normal column
_RULED_OUT = 3  # standard errors
# Tuned on six monitoring series and the Danube's gauges.
_ROBUST_BAR = 0.7  # of the penalty
_ROUGH_SHARE, _LEAST_ROUGH_ARROWS = 1 / 3, 5
_MAIN_SHARE = 0.5  # of the strongest link at each end


def without_wild_arrows(fits: LaggedFits, parents: Parents, spared: Spared) -> Parents:
    """Drop, weakest first, the arrows between numbers that only a few wild rows support."""
    kept, table = [set(causes) for causes in parents], fits.table
    is_ordinary = cache(partial(_ordinary_rows, table))
    for y in (y for y in fits.present if not table.levels[y]):
        while tested := [
            x for x in sorted(kept[y]) if not (spared(x, y) or table.levels[x]) and len(fits.block(x)) == 1
        ]:
            causes = [*tested, *sorted(kept[y].difference(tested))]
            ordinary = np.flatnonzero(np.all([is_ordinary(v) for v in (y, *causes)], axis=0))
            support = _support(fits, fits.fit(y, causes), fits.fit(y, causes, ordinary), len(tested))
            if support.min() > 1:
                break
            kept[y].remove(tested[int(support.argmin())])
    return kept


def arrows_between_columns(fits: LaggedFits, parents: Parents) -> int:
    names, present = fits.table.names, fits.present
    return sum(x < present.stop and names[x] != names[y] for y in present for x in parents[y])


def often_wild(found: int, kept: int) -> bool:
    return found - kept >= _ROUGH_SHARE * found


def is_rough(found: int, kept: int) -> bool:
    """Where so many arrows rest on wild rows, something that the table lacks is driving it."""
    return often_wild(found, kept) and found - kept >= _LEAST_ROUGH_ARROWS


def main_links(fits: LaggedFits, parents: Parents, spared: Spared) -> Parents:
    """Keep a link, with all its lags, if it is half as strong as the strongest at each of its ends."""
    names, present = fits.table.names, fits.present
    strengths = {}
    for y in present:
        for name in {names[x] for x in parents[y] if x < present.stop} - {names[y]}:
            strengths[name, names[y]] = _strength(fits, y, sorted(parents[y]), name)
    strongest = dict.fromkeys(names, 0.0)
    for link, strength in strengths.items():
        for name in link:
            strongest[name] = max(strongest[name], strength)
    minor = {
        link
        for link, strength in strengths.items()
        if strength < _MAIN_SHARE * max(strongest[name] for name in link)
    }
    return [
        {x for x in causes if spared(x, y) or (names[x], names[y]) not in minor}
        for y, causes in enumerate(parents)
    ]


def _ordinary_rows(table: Table, v: int) -> np.ndarray:
    """Those that have this column, and on which it is not far from its median."""
    if table.levels[v] or table.gaps[v] == table.rows:
        return table.present(v)
    distances = abs(table.columns[v] - np.nanmedian(table.columns[v]))
    return distances <= _WILD * np.nanmedian(distances)


def _support(
    fits: LaggedFits, fit: LeastSquares | None, ordinary: LeastSquares | None, count: int
) -> np.ndarray:
    """For each of a fit's first causes: its evidence, as a multiple of what it needs.

    The evidence is a score that trusts no row's size: (Σxe)² / Σ(xe)², where x and e are residuals on the
    other causes. Wild rows can be too many for that, as holidays are. So where the ordinary rows rule out
    the slope that all rows give, they must show a slope of their own.
    """
    if fit is None:
        return np.full(count, np.inf)
    own = fit.inverse[:count] @ fit.design / fit.inverse.diagonal()[:count, None]
    products = own * (fit.residuals + own * fit.coefficients[:count])
    scores = products.sum(axis=1) ** 2 / np.maximum(np.vecdot(products, products), 1e-300)
    if ordinary is not None:
        variances = ordinary.inverse.diagonal()[:count] * ordinary.left / ordinary.freedom
        slopes = ordinary.coefficients[:count, 0]
        ruled_out = (slopes - fit.coefficients[:count, 0]) ** 2 > _RULED_OUT**2 * variances
        scores = np.where(ruled_out, np.minimum(scores, slopes**2 / variances), scores)
    return scores / (_ROBUST_BAR * fits.penalty)


def _strength(fits: LaggedFits, y: int, causes: list[int], name: str) -> float:
    """The partial correlation of y with all the copies of one column."""
    link = [x for x in causes if fits.table.names[x] == name]
    if (fit := fits.fit(y, [*link, *(x for x in causes if x not in link)])) is None:
        return 0.0
    gain = fit.gain(slice(sum(len(fits.block(x)) for x in link)))
    return math.sqrt(max(gain, 0) / (gain + fit.left))
