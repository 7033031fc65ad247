"""Real series come in bursts, and a few wild rows can make an arrow. Such arrows are dropped."""

import math
from collections.abc import Callable

import numpy as np

from sepset.graph.equivalence import Parents
from sepset.search.by_score.series_fits import Copies

Spared = Callable[[int, int], bool]  # of a cause and its effect

# Tuned on six monitoring series and the Danube's gauges.
_ROBUST_BAR = 0.7  # of the penalty
_ROUGH_SHARE, _LEAST_ROUGH_ARROWS = 1 / 3, 5
_MAIN_SHARE = 0.5  # of the strongest link at each end


def without_wild_arrows(copies: Copies, parents: Parents, spared: Spared) -> Parents:
    """Drop, weakest first, the arrows that fail a score test which trusts no row's size."""
    kept = [set(causes) for causes in parents]
    for y in (y for y in copies.present if not copies.table.levels[y]):
        while scores := _robust_scores(copies, y, sorted(kept[y]), spared):
            weakest = min(scores, key=scores.__getitem__)
            if scores[weakest] > _ROBUST_BAR * copies.penalty:
                break
            kept[y].remove(weakest)
    return kept


def arrows_between_columns(copies: Copies, parents: Parents) -> int:
    names, present = copies.table.names, copies.present
    return sum(x < present.stop and names[x] != names[y] for y in present for x in parents[y])


def is_rough(found: int, kept: int) -> bool:
    """Where so many arrows rest on wild rows, something that the table lacks is driving it."""
    return found - kept >= max(_ROUGH_SHARE * found, _LEAST_ROUGH_ARROWS)


def main_links(copies: Copies, parents: Parents, spared: Spared) -> Parents:
    """Keep a link, with all its lags, if it is half as strong as the strongest at each of its ends."""
    names, present = copies.table.names, copies.present
    strengths = {}
    for y in present:
        for name in {names[x] for x in parents[y] if x < present.stop} - {names[y]}:
            strengths[name, names[y]] = _strength(copies, y, sorted(parents[y]), name)
    strongest = dict.fromkeys(names, 0.0)
    for link, strength in strengths.items():
        for name in link:
            strongest[name] = max(strongest[name], strength)
    minor = {
        link for link, strength in strengths.items() if strength < _MAIN_SHARE * max(map(strongest.get, link))
    }
    return [
        {x for x in causes if spared(x, y) or (names[x], names[y]) not in minor}
        for y, causes in enumerate(parents)
    ]


def _robust_scores(copies: Copies, y: int, causes: list[int], spared: Spared) -> dict[int, float]:
    """For each cause that is one number: (Σxe)² / Σ(xe)², where x and e are residuals on the other causes."""
    tested = [x for x in causes if not (spared(x, y) or copies.table.levels[x]) and len(copies.block(x)) == 1]
    others = [x for x in causes if x not in tested]
    if not tested or (fit := copies.fit(y, [*tested, *others])) is None:
        return {}
    count = len(tested)
    own = fit.inverse[:count] @ fit.design / fit.inverse.diagonal()[:count, None]
    products = own * (fit.residuals + own * fit.coefficients[:count])
    scores = products.sum(axis=1) ** 2 / np.maximum(np.vecdot(products, products), 1e-300)
    return dict(zip(tested, scores.tolist()))


def _strength(copies: Copies, y: int, causes: list[int], name: str) -> float:
    """The partial correlation of y with all the copies of one column."""
    link = [x for x in causes if copies.table.names[x] == name]
    if (fit := copies.fit(y, [*link, *(x for x in causes if x not in link)])) is None:
        return 0.0
    gain = fit.gain(slice(sum(len(copies.block(x)) for x in link)))
    return math.sqrt(max(gain, 0) / (gain + fit.left))
