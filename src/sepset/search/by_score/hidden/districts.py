"""The score of a district, a set that links connect: its Gaussian likelihood, and a charge for each edge.

It is fitted by residual iterative conditional fitting (Drton, Eichler and Richardson 2009).
A variable without links is a district of one, and scores just as it does in `refine`.
"""

import math
from typing import NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset.search.by_score.hidden.terms import MOST_FURTHER_FEATURES, Terms
from sepset.search.by_score.hidden.working import LINKED, PARENT, Working, walk

MOST_MEMBERS = 12
LINK_CHARGE = 2.0  # on top of an arrow's, so that an arrow wins a tie; 6 did worse on the benchmark's tables
_MOST_SWEEPS, _LEAST_GAIN = 20, 0.1
_FLOOR = 1e-9  # added to each variance, so that an exact relation has a finite score
_SINGULAR = 1e-8


class Fitter(NamedTuple):
    covariance: np.ndarray  # this and the next seven: the terms
    rows: float
    penalty: float
    inflation: np.ndarray
    most_parents: int
    starts: np.ndarray
    widths: np.ndarray
    held: np.ndarray
    known_keys: np.ndarray  # a slot per key; a newcomer evicts the old entry
    known_scores: np.ndarray
    # The district in hand. Its features are numbered locally: one for each member first, then the parents'.
    members: np.ndarray
    variables: np.ndarray
    local: np.ndarray  # each feature's local number, or -1
    terms: np.ndarray  # per member: its parents, then its linked members
    counts: np.ndarray  # per member: how many of each
    # The residuals: their covariance with each variable and with each other, and the model's inverse of that.
    with_variables: np.ndarray
    between: np.ndarray
    precision: np.ndarray
    slopes: np.ndarray
    normal: np.ndarray  # one regression's equations; the row after them is its right-hand side
    scratch: np.ndarray


def fitter_for(terms: Terms, work: Working) -> Fitter:
    (size, room), most = work.bits.shape, MOST_MEMBERS
    slots, width = 1 << min((2000 * size).bit_length(), 20), room + most + MOST_FURTHER_FEATURES
    features = len(terms.covariance)
    return Fitter(
        # Copies from a cluster may be read-only, and each such type would be compiled anew.
        np.require(terms.covariance, np.float64, ["C", "W"]),
        float(terms.rows),
        float(terms.penalty),
        np.require(terms.inflation, np.float64, ["C", "W"]),
        int(terms.most_parents),
        np.require(terms.starts, np.int64, ["C", "W"]),
        np.require(terms.widths, np.int16, ["C", "W"]),
        np.require(terms.held, bool, ["C", "W"]),
        known_keys=np.zeros(slots, np.int64),
        known_scores=np.empty(slots),
        members=np.empty(most, np.int64),
        variables=np.empty(features, np.int64),
        local=np.full(features, -1),
        terms=np.empty((most, width), np.int64),
        counts=np.empty((most, 2), np.int64),
        with_variables=np.empty((most, features)),
        between=np.empty((most, most)),
        precision=np.empty((most, most)),
        slopes=np.empty((most, width)),
        normal=np.empty((width + 1, width + 1)),
        scratch=np.empty(most),
    )


@routine
def district_score(fit: Fitter, work: Working, v: int) -> tuple[float, int]:
    """The score and size of v's district, whose members it marks and leaves in the queue."""
    k, key = walk(work, v, LINKED), 0
    if k > MOST_MEMBERS:
        return np.inf, k
    if fit.held[v]:
        return 0.0, k
    for i in range(k):
        key ^= work.keys[work.queue[i]]
    slot = key & (len(fit.known_keys) - 1)
    if fit.known_keys[slot] != key:
        width, charge = _lay_out(fit, work, k)
        score = _deviance(fit, k, width) + charge if charge < np.inf else np.inf
        fit.known_keys[slot], fit.known_scores[slot] = key, score
    return fit.known_scores[slot], k


@routine
def _lay_out(fit: Fitter, work: Working, k: int) -> tuple[int, float]:
    """Number the features of the queued members and their parents.

    Return their count, and the charge for the edges, which is infinite if there are too many.
    """
    for i in range(k):  # in sorted order, since a fit that stops early depends a little on it
        rank = 0
        for j in range(k):
            rank += work.queue[j] < work.queue[i]
        own = fit.starts[work.queue[i]]
        fit.members[rank], fit.variables[rank], fit.local[own] = work.queue[i], own, rank
    width, further, charge = k, 0, 0.0
    for i in range(k):
        v, used = fit.members[i], 0
        for kind in range(2):
            for j in range(work.degrees[v]):
                if not work.bits[v, j] & (LINKED if kind else PARENT):
                    continue
                u = work.neighbors[v, j]
                for feature in range(fit.starts[u], fit.starts[u] + (1 if kind else fit.widths[v, u])):
                    if fit.local[feature] < 0:
                        fit.variables[width], fit.local[feature] = feature, width
                        width += 1
                        further += feature > fit.starts[u]
                    if further <= MOST_FURTHER_FEATURES:
                        fit.terms[i, used] = fit.local[feature]
                        used += 1
                cost = fit.penalty * (fit.inflation[v, u] if len(fit.inflation) else 1.0)
                charge += (cost + LINK_CHARGE) / 2 if kind else cost
            fit.counts[i, kind] = used
    for i in range(width):
        fit.local[fit.variables[i]] = -1
    if further > MOST_FURTHER_FEATURES or width - further > fit.most_parents + 1:
        return width, np.inf
    return width, charge


@routine
def _deviance(fit: Fitter, k: int, width: int) -> float:
    """Minus twice the log likelihood, less a constant. The first sweep is of plain regressions."""
    precision, log_volume, deviance = fit.precision, 0.0, np.inf
    for i in range(k):
        for j in range(k):
            precision[i, j] = i == j
    for sweep in range(_MOST_SWEEPS + 1):
        for i in range(k):
            own = precision[i, i]
            for j in range(k):
                fit.scratch[j] = precision[i, j]
            _add_outer(fit, k, -1 / own)  # now it is the inverse for the others alone
            p, terms = fit.counts[i, 0], fit.counts[i, 1 if sweep else 0]
            variance = _regress(fit, k, i, p, terms)
            if k == 1:
                return fit.rows * math.log(variance)
            if not variance > _SINGULAR:
                return np.inf
            for j in range(k):
                weight = 0.0
                for t in range(p, terms):
                    weight += fit.slopes[i, t] * precision[fit.terms[i, t], j]
                fit.scratch[j] = weight
            fit.scratch[i] = -1.0
            _add_outer(fit, k, 1 / variance)
            log_volume += math.log(own * variance)
            _renew_residual(fit, i, k if sweep else i + 1, width)
        misfit = 0.0
        for i in range(k):
            for j in range(k):
                misfit += precision[i, j] * fit.between[i, j]
        before, deviance = deviance, fit.rows * (log_volume + misfit - k)
        if not before - deviance >= _LEAST_GAIN:
            break
    return deviance if deviance <= before + _LEAST_GAIN else np.inf  # only rounding can make a sweep worse


@leaf
def _add_outer(fit: Fitter, k: int, factor: float) -> None:
    for i in range(np.uint64(k)):
        scaled = factor * fit.scratch[i]
        for j in range(np.uint64(k)):
            fit.precision[i, j] += scaled * fit.scratch[j]


@leaf
def _regress(fit: Fitter, k: int, i: int, p: int, terms: int) -> float:
    """Fit member i's slopes, and return the variance left. Its first p terms are parents.

    Each later one is a linked member, which enters as its row of the precision times the residuals.
    """
    normal, variables, own = fit.normal, fit.variables, fit.terms
    for r in range(p):
        parent = variables[own[i, r]]
        normal[terms, r] = fit.covariance[parent, variables[i]]
        for c in range(r + 1):
            normal[r, c] = fit.covariance[parent, variables[own[i, c]]]
    for r in range(p, terms):
        mate = own[i, r]
        for c in range(p + 1):
            total, column = 0.0, np.uint64(own[i, c] if c < p else i)
            for j in range(np.uint64(k)):
                total += fit.precision[mate, j] * fit.with_variables[j, column]
            normal[r if c < p else terms, c if c < p else r] = total
        for c in range(p, r + 1):
            normal[r, c] = 0.0
        for j in range(np.uint64(k)):
            total = 0.0
            for t in range(np.uint64(k)):
                total += fit.precision[mate, t] * fit.between[j, t]
            for c in range(p, r + 1):
                normal[r, c] += total * fit.precision[own[i, c], j]
    normal[terms, terms] = 1.0
    for r in range(np.uint64(terms + 1)):  # Cholesky's factor, with each pivot's reciprocal on the diagonal
        for c in range(r + np.uint64(1)):
            left = normal[r, c]
            for t in range(c):
                left -= normal[r, t] * normal[c, t]
            normal[r, c] = left * normal[c, c] if c < r else 1 / math.sqrt(max(left, 0.0) + _FLOOR)
    for r in range(terms - 1, -1, -1):
        slope = normal[terms, r]
        for t in range(r + 1, terms):
            slope -= normal[t, r] * fit.slopes[i, t]
        fit.slopes[i, r] = slope * normal[r, r]
    return 1 / normal[terms, terms] ** 2


@leaf
def _renew_residual(fit: Fitter, i: int, fitted: int, width: int) -> None:
    """Member i's residual has changed: its covariance with each variable, and with the first residuals."""
    covariance, variables = fit.covariance, fit.variables
    for t in range(-1, fit.counts[i, 0]):
        row, slope = variables[i if t < 0 else fit.terms[i, t]], fit.slopes[i, max(t, 0)]
        for x in range(np.uint64(width)):
            value = covariance[np.uint64(row), np.uint64(variables[x])]
            fit.with_variables[i, x] = value if t < 0 else fit.with_variables[i, x] - slope * value
    for j in range(fitted):
        shared = fit.with_variables[i, j]
        for t in range(fit.counts[j, 0]):
            shared -= fit.slopes[j, t] * fit.with_variables[i, fit.terms[j, t]]
        fit.between[i, j] = fit.between[j, i] = shared
