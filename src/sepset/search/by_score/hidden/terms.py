"""What annealing takes from `refine`'s score. A cause acts through its features, and an effect is a line."""

import math
from typing import NamedTuple

import numpy as np

from sepset.graph.equivalence import Parents
from sepset.score.gaussian import GaussianScore

MOST_FURTHER_FEATURES = 60  # of a district's parents, beyond one each; the cost of a fit is their cube


class Terms(NamedTuple):
    covariance: np.ndarray  # of the features
    rows: float
    penalty: float
    inflation: np.ndarray  # per pair: a factor on the penalty; empty if all are 1
    most_parents: int  # also bounds a district with its parents, lest it fit a few rows exactly
    starts: np.ndarray  # variable v has the features from starts[v] up to starts[v + 1]
    held: np.ndarray  # per variable: it keeps its parents and gets no links, so it needs no score


def terms_of(score: GaussianScore, dag: Parents, mended: set[int]) -> Terms:
    """The `mended` variables are held, since this score cannot see what was found at them."""
    plain, by_pair, skew, penalty = score.charges
    charges = (1 + np.outer(skew, skew)) ** 2 * (by_pair if len(by_pair) else plain)
    inflation = np.maximum(charges / penalty, 1)
    is_category = score.tester.table.levels > 0
    blocks = [list(range(first, last)) for first, last in zip(score.starts, score.starts[1:])]
    blocks = [
        block if is_category[v] or len(block) == 1 or _needs_curves(score, dag, blocks, v) else block[:1]
        for v, block in enumerate(blocks)
    ]
    widths = np.array([len(block) for block in blocks])
    further = np.array([sum(widths[u] - 1 for u in causes) for causes in dag])
    held = (is_category & (widths > 1)) | (widths == 0) | (further > MOST_FURTHER_FEATURES)
    held[list(mended)] = True
    kept = [feature for block in blocks for feature in block]
    covariance = score.covariances[0][np.ix_(kept, kept)]
    starts = np.concatenate([[0], np.cumsum(widths)])
    return Terms(covariance, score.rows, penalty, inflation, score.most_parents, starts, held)


def _needs_curves(score: GaussianScore, dag: Parents, blocks: list[list[int]], v: int) -> bool:
    """Whether an effect of v follows its curves, or an arrow into it rests on them alone.

    The score gives curves to both ends of a curved pair. At the wrong end they would fit skewed noise, and
    so decide arrows that only colliders should.
    """

    def gain(effect: int, features: list[int]) -> float:
        """What these features add to the line of the effect, given the rest of its parents'."""
        every = [feature for u in dag[effect] for feature in blocks[u]]
        rest = [feature for feature in every if feature not in features]
        own = blocks[effect][0]
        return score.rows * math.log(_left(score, own, rest) / _left(score, own, every))

    effects = [y for y, causes in enumerate(dag) if v in causes and blocks[y]]
    if any(gain(y, blocks[v][1:]) > score.charge(y, v) for y in effects):
        return True
    return any(gain(v, blocks[u]) < score.penalty for u in dag[v])


def _left(score: GaussianScore, feature: int, given: list[int]) -> float:
    """The variance of a feature given others."""
    covariance = score.covariances[0]
    shared = covariance[given, feature]
    slopes = np.linalg.lstsq(covariance[np.ix_(given, given)], shared)[0]
    return max(float(covariance[feature, feature] - shared @ slopes), 1e-9)
