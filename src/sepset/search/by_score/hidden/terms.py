"""What annealing takes from `refine`'s score. A cause acts through its features, and an effect is a line."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sepset.graph.equivalence import Parents
from sepset.score.gaussian import GaussianScore

MOST_FURTHER_FEATURES = 60  # of a district's parents, beyond one each; the cost of a fit is their cube
_LEAST_CURVE_SHARE = 0.05  # of the variance that is left, as for giving a column curves at all


class Terms(NamedTuple):
    covariance: np.ndarray  # of the features
    rows: float
    penalty: float
    inflation: np.ndarray  # per pair: a factor on the penalty; empty if all are 1
    most_parents: int  # also bounds a district with its parents, lest it fit a few rows exactly
    starts: np.ndarray  # per variable: its first feature
    widths: np.ndarray  # effects by causes: how many of its features the cause acts through
    held: np.ndarray  # per variable: it keeps its parents and gets no links, so it needs no score


def terms_of(score: GaussianScore, dag: Parents, mended: set[int]) -> Terms:
    """The `mended` variables are held, since this score cannot see what was found at them."""
    own, is_category = np.diff(score.starts), score.tester.table.levels > 0
    widths = np.tile(np.where(is_category, own, np.minimum(own, 1)).astype(np.int16), (len(own), 1))
    curved = list(_curved_arrows(score, dag, ~is_category & (own > 1)))
    for effect, cause in curved:
        widths[effect, cause] = own[cause]
    further = np.array([sum(widths[v, u] - 1 for u in causes) for v, causes in enumerate(dag)])
    held = (is_category & (own > 1)) | (own == 0) | (further > MOST_FURTHER_FEATURES)
    held[list(mended)] = True
    # This score sees a curve only one way round. If a held variable keeps it from turning, it would be lost.
    backward = [(effect, cause) for effect, cause in curved if effect in dag[cause]]
    while stuck := [cause for effect, cause in backward if held[effect] and not held[cause]]:
        held[stuck] = True
    penalty = score.penalty
    inflation = score.charge_matrix() / penalty
    return Terms(
        score.covariances[0], score.rows, penalty, inflation, score.most_parents, score.starts, widths, held
    )


def _curved_arrows(score: GaussianScore, dag: Parents, curved: np.ndarray) -> Iterator[tuple[int, int]]:
    """The effect and cause of each arrow that needs its cause's curves, whichever way the DAG drew it.

    The score gives curves to both ends of a curved pair. Anywhere else they would fit skewed noise, and so
    decide arrows that only colliders should.
    """
    blocks = [list(range(first, last)) for first, last in pairwise(score.starts.tolist())]

    def gain(effect: int, features: list[int]) -> float:
        """What these features add to the line of the effect, given the rest of its parents'."""
        every = [feature for u in dag[effect] for feature in blocks[u]]
        rest = [feature for feature in every if feature not in features]
        own = blocks[effect][0]
        return score.rows * math.log(_left(score, own, rest) / _left(score, own, every))

    bar = max(score.penalty, _LEAST_CURVE_SHARE * score.rows)
    for effect, causes in enumerate(dag):
        for cause in causes if blocks[effect] else ():
            acting = blocks[cause]
            if curved[cause] and gain(effect, acting[1:]) > bar:
                yield effect, cause
            elif curved[cause]:
                acting = acting[:1]
            if curved[effect] and gain(effect, acting) < score.penalty:
                yield cause, effect


def _left(score: GaussianScore, feature: int, given: list[int]) -> float:
    """The variance of a feature given others."""
    covariance = score.covariances[0]
    shared = covariance[given, feature]
    slopes = np.linalg.lstsq(covariance[np.ix_(given, given)], shared)[0]
    return max(float(covariance[feature, feature] - shared @ slopes), 1e-9)
