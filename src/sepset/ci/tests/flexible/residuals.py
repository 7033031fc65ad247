"""What the givens leave of one end: a few features, each with a conditional mean near zero."""

import math
from typing import NamedTuple

import numpy as np

from sepset.ci.tests.flexible.algebra import inverse_root, normal_scores, one_degree, whitened
from sepset.ci.tests.flexible.basis import FINER, MOST_LINKS, MOST_STEPS, Basis
from sepset.ci.tests.flexible.kernels import binned_chi_square, score_ranks, sharpest_step, write_hats
from sepset.ci.tests.flexible.terms import Terms, place_of_rank

_RANKS = np.linspace(-1, 1, 4097)
_NORMAL = normal_scores(0.49 * _RANKS + 0.5)
_POLYNOMIALS = np.array([_NORMAL, _RANKS**2, _RANKS**3 - 0.3 * _NORMAL], np.float32)
_PLACES = place_of_rank(_RANKS)[None].astype(np.float32)

# Tuned on the ten workloads of benchmarks/workloads/mechanisms.py, and on sharp steps in one cause.
_LEAST_SPREAD = 0.3  # of the mean spread, so that no row is blown up
_WINDOWS_PER_KNOT, _STEP_CHARGE = 3, 8
_ROWS_PER_FINE_KNOT, _FINER_CHARGE = 15, 1.8  # by chance the chi-square is about 0.75 for each knot
_DIM_SHARE = 0.1  # measurements leave less of a penguin's species, and simulated categories have more left
# Far rows lie so many mean residuals out, and twice as far as the next, which even a Cauchy tail seldom does.
_FAR, _FAR_GAP, _LEAST_FAR_ROWS, _MOST_FAR_SHARE = 8, 2, 5, 0.03
_VANISHED = 1e-6  # a share of a column's variance that single precision cannot tell from nothing


class Residuals(NamedTuple):
    features: np.ndarray  # orthonormal, weighted, and zero on unusable rows and for features that vanish
    leading: int
    rank: int  # of the basis
    present: np.ndarray | None  # the usable rows, if not all are
    # Evidence, as a chi-square of one degree, that the end is not linear in the givens with constant noise.
    bend: float
    dim: bool  # whether the givens nearly tell some of a category's levels apart, so that few rows inform
    far: np.ndarray | None = None  # per row: 1 or -1 at a rare event, which ranks would hide; None if none


def residuals_of(end: Terms, basis: Basis) -> Residuals:
    basis.reset()
    far = None
    if end.jacobian is None:
        rest, bend = _plain_rest(end, basis)
    else:
        rest, bend, far = _ranked_noise(end, basis)
    present = None
    if basis.index is not None:
        present = np.zeros(basis.block.rows, bool)
        present[basis.index] = True
    features = basis.on_block(whitened(basis.weighted(rest), _VANISHED))
    dim = not len(end.lines) and _least_share_left(rest, basis.on_rows(end.own)) < _DIM_SHARE
    return Residuals(features, end.leading, basis.rank, present, bend, dim, far)


def _far_rows(rest: np.ndarray, basis: Basis) -> np.ndarray | None:
    """The signs of the residuals that lie in a clump beyond a wide gap, as the losses of a flood do."""
    size = abs(rest[0])
    if size.max() < _FAR * size.mean():
        return None
    ordered = np.sort(size)[-max(int(_MOST_FAR_SHARE * len(size)), _LEAST_FAR_ROWS + 1) :]
    gaps = np.flatnonzero(ordered[1:] > _FAR_GAP * ordered[:-1])
    if not len(gaps) or len(ordered) - 1 - gaps[0] < _LEAST_FAR_ROWS:
        return None
    return basis.on_block(np.sign(rest) * (size > ordered[gaps[0]]))[0]


def _least_share_left(rest: np.ndarray, own: np.ndarray) -> float:
    """Of the variance of each feature that the earlier ones leave."""
    before, after = (inverse_root(np.dot(each, each.T), 1e-3).diagonal() for each in (own, rest))
    shares = np.square(before) / np.where(after > 0, np.square(after), np.inf)
    return float(shares[before > 0].min(initial=1))


def _plain_rest(end: Terms, basis: Basis) -> tuple[np.ndarray, float]:
    """For a category, or a number with many ties: the residuals of its own features."""
    own = basis.within_groups(basis.on_rows(end.own))
    scores = basis.scores(own)
    rest = own - basis.fitted(scores)
    if end.spline is None:
        gains = [_gain(scores[at, basis.straight :], rest[at], basis) for at in range(end.leading)]
        bend = one_degree(*np.array(gains).T).max() - 2 * math.log(end.leading)
    else:
        bend = math.inf  # counts and amounts with many zeros are never linear with even noise
    return _refitted(own, rest, end.leading, basis), float(bend)


def _ranked_noise(end: Terms, basis: Basis) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Polynomials in the rank of the residual over its fitted spread, with `bend` and `far`."""
    scales = basis.within_groups(basis.on_rows(end.lines))
    scores = basis.scores(scales)
    fitted = basis.fitted(scores)
    raw, normal = np.log(abs(scales - fitted).mean(axis=1) + 1e-9)
    chosen = slice(1, 2) if normal - end.jacobian < raw else slice(0, 1)  # by a Laplace likelihood
    rest = scales[:1] - fitted[:1]
    far = _far_rows(rest, basis)
    curve, curved_terms = _gain(scores[0, basis.straight :], rest, basis)
    rest = _refitted(scales[chosen], scales[chosen] - fitted[chosen], 1, basis)
    if np.square(rest).mean() < _VANISHED:
        return np.zeros((len(_POLYNOMIALS), basis.rows), np.float32), 0.0, None
    size = abs(rest)
    scores = basis.scores(size)
    spread = basis.fitted(scores)
    spread += size.mean() - spread.mean()  # fits within groups have no constant
    varying, varying_terms = _gain(scores[0, 1:], size - spread, basis)
    trend, trend_terms = _gain(scores[0, 1 : basis.straight], size - spread, basis)
    bend = one_degree([curve, varying, trend], [curved_terms, varying_terms, trend_terms]).max()
    polynomials = np.empty((len(_POLYNOMIALS), basis.rows), np.float32)
    score_ranks((rest / np.maximum(spread, _LEAST_SPREAD * size.mean()))[0], _POLYNOMIALS, polynomials)
    return basis.leave(polynomials), float(bend), far


def _gain(scores: np.ndarray, rest: np.ndarray, basis: Basis) -> tuple[float, int]:
    """The chi-square of the terms with these scores, and its degrees of freedom."""
    variance = float(np.square(basis.weighted(rest)).sum()) / max(basis.rows - basis.rank, 1) + 1e-12
    return float(scores @ scores) / variance, int(np.count_nonzero(scores))


def _refitted(targets: np.ndarray, rest: np.ndarray, leading: int, basis: Basis) -> np.ndarray:
    """What is left once the basis gains what these targets need: steps, a finer spline, and a link."""
    leading = min(leading, MOST_LINKS)
    for _ in range(MOST_STEPS):
        if (step := _missed_step(rest[:leading], basis)) is None:
            break
        basis.add(step)
        rest = basis.leave(targets)
    if (finer := _missed_curve(rest[0], basis)) is not None:
        basis.add(finer)
        rest = basis.leave(targets)
    if len(basis.givens) > 1:  # a spline of the fit stands in for an unknown link
        links = (targets - rest)[:leading]
        places = np.empty((1, basis.rows), np.float32)
        hats = np.empty((len(links), basis.block.knots, basis.rows), np.float32)
        for link, out in zip(links, hats):
            score_ranks(link, _PLACES, places)
            write_hats(places[0], out)
        basis.add(hats.reshape(-1, basis.rows))
        rest = basis.leave(targets)
    return rest


def _missed_curve(rest: np.ndarray, basis: Basis) -> np.ndarray | None:
    """A finer spline of the given along which the residual wanders most, if that is beyond chance."""
    knots, row = FINER * basis.block.knots, basis.on_block(rest[None])[0]
    splines = [terms.spline for terms in basis.givens if terms.spline is not None]
    if not splines or basis.rows < _ROWS_PER_FINE_KNOT * knots:
        return None
    wander = [binned_chi_square(row, spline.places, knots) for spline in splines]
    if max(wander) < _FINER_CHARGE * knots:
        return None
    hats = np.empty((knots, basis.block.rows), np.float32)
    write_hats(splines[int(np.argmax(wander))].places, hats)
    return basis.on_rows(hats)


def _missed_step(rest: np.ndarray, basis: Basis) -> np.ndarray | None:
    """The indicator of the sharpest jump that some given's spline misses, if one is beyond chance."""
    block, best = basis.block, None
    least = 2 * math.log(block.rows * max(len(basis.givens), 1)) + _STEP_CHARGE
    window = max(block.rows // (_WINDOWS_PER_KNOT * block.knots), 10)
    for spline in (terms.spline for terms in basis.givens if terms.spline is not None):
        for row in basis.on_block(rest):
            cut, evidence = sharpest_step(row, spline.order, spline.cuts, window)
            if evidence > least:
                least, best = evidence, spline.order[cut:]
    if best is None:
        return None
    step = np.zeros((1, block.rows), np.float32)
    step[0, best] = 1
    return basis.on_rows(step)
