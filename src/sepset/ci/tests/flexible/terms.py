"""What a column brings to the flexible test, as an end of a pair and as a given."""

from typing import NamedTuple

import numpy as np

from sepset.ci.tests.flexible.algebra import normal_scores, whitened

# Tuned on the ten workloads of benchmarks/workloads/mechanisms.py.
_MOST_TIED_SHARE = 0.05  # with more rows at one value, a residual's rank would betray the givens
_MOST_OWN_LEVELS, _LEAST_OWN_COUNT = 48, 5  # rarer levels are pooled, where a category is an end
_MOST_FACTOR_LEVELS, _MOST_MODIFIER_LEVELS = 32, 3
_LEAST_STEP_ROWS = 10
_QUANTILE_SCORES = np.linspace(-2.5, 2.5, 21)
_QUANTILE_SHARES = np.interp(
    _QUANTILE_SCORES, normal_scores(np.linspace(0, 1, 2001)), np.linspace(0, 1, 2001)
)


class Spline(NamedTuple):
    """A number with many values."""

    places: np.ndarray  # its rank from 0 to 1, stretched so that even knots lie closer in the tails
    order: np.ndarray  # the present rows, by value
    cuts: np.ndarray  # the places in that order where it could make a step


class Terms(NamedTuple):
    """Every array is zero on the rows where the column is missing."""

    own: np.ndarray  # as an end. The first `leading` of them carry a plain link.
    leading: int
    lines: np.ndarray  # as a given: a number's value, and its normal score if it has a spline
    factors: np.ndarray  # for products with other givens, lowest degree first
    modifiers: np.ndarray  # what a link may vary with
    codes: np.ndarray | None = None  # for an indicator of each value from 1 on
    indicators: int = 0
    spline: Spline | None = None
    # For a number with few ties: the mean log slope of its normal score against its value.
    jacobian: float | None = None


def place_of_rank(ranks: np.ndarray) -> np.ndarray:
    """From a rank in [-1, 1] to `Spline.places`."""
    return np.arcsin(ranks) * (0.6 / np.pi) + 0.2 * ranks + 0.5


def level_ranks(codes: np.ndarray, levels: int) -> tuple[np.ndarray, int]:
    """Each level's place, commonest first, and how many an end tells apart. Labels play no part."""
    present = codes[codes >= 0]
    counts, first_row = np.bincount(present, minlength=levels), np.zeros(levels, np.int64)
    first_row[present[::-1]] = np.arange(len(present))[::-1]
    common = int(np.count_nonzero(counts >= _LEAST_OWN_COUNT))
    told_apart = min(common + 1, int(np.count_nonzero(counts)), _MOST_OWN_LEVELS)
    return np.argsort(np.lexsort([first_row, -counts])), max(told_apart, 2)


def category_terms(codes: np.ndarray, ranks: np.ndarray, told_apart: int) -> Terms:
    present = codes >= 0
    codes = np.where(present, ranks[codes], 0).astype(np.int16)
    pooled = np.minimum(codes[present], told_apart - 1)
    own = _spread_out(_standard(pooled == np.arange(1, told_apart)[:, None]), present)
    return Terms(
        own=own,
        leading=len(own),
        lines=own[:0],
        factors=own[:_MOST_FACTOR_LEVELS],
        modifiers=own[:_MOST_MODIFIER_LEVELS],
        codes=codes,
        indicators=int(codes.max()),
    )


def helper_terms(values: np.ndarray) -> Terms:
    """A number that stands for the rows' background acts by a straight line."""
    line = _standard(values[None])
    return Terms(own=line, leading=1, lines=line, factors=line[:0], modifiers=line[:0])


def number_terms(values: np.ndarray, knots: int) -> Terms:
    present = ~np.isnan(values)
    values = values[present]
    if not len(values):
        nothing = np.zeros((3, len(present)), np.float32)
        return Terms(own=nothing, leading=1, lines=nothing[:0], factors=nothing[:0], modifiers=nothing[:1])
    order = np.argsort(values)
    ordered = values[order]
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    counts = np.diff(starts, append=len(values))
    codes = np.empty(len(values), np.int32)
    codes[order] = np.repeat(np.arange(len(counts)), counts)
    shares = (starts + counts / 2) / len(values)
    rank, normal = (2 * shares - 1).astype(np.float32)[codes], normal_scores(shares)[codes]
    value, normal = _standard(np.array([values / max(-ordered[0], ordered[-1], 1e-300), normal]))
    square = rank * rank
    factors = whitened(
        _standard(np.array([np.clip(value, -6, 6), square, square * rank, square * square])), 1e-4
    )
    terms = Terms(
        own=_spread_out(whitened(_standard(np.array([normal, square, square * rank])), 1e-4), present),
        leading=1,
        lines=_spread_out(np.array([value, normal]), present),
        factors=_spread_out(factors[factors.any(axis=1)], present),
        modifiers=_spread_out(_standard(rank[None]), present),
    )
    if len(counts) <= knots + 1:
        codes = _spread_out(codes[None], present)[0]
        return terms._replace(lines=terms.lines[:1], codes=codes, indicators=max(len(counts) - 2, 0))
    cuts = starts[(starts > _LEAST_STEP_ROWS) & (starts < len(values) - _LEAST_STEP_ROWS)]
    places = _spread_out(place_of_rank(rank)[None], present)[0]
    spline = Spline(places, np.flatnonzero(present)[order].astype(np.int32), cuts.astype(np.int32))
    smooth = counts.max() < _MOST_TIED_SHARE * len(values)
    return terms._replace(spline=spline, jacobian=_jacobian(value[order]) if smooth else None)


def _jacobian(ordered: np.ndarray) -> float:
    """The slope of the normal score is taken between quantiles, and averaged over the rows."""
    quantiles = ordered[(_QUANTILE_SHARES * (len(ordered) - 1)).round().astype(int)]
    slopes = np.diff(_QUANTILE_SCORES) / np.maximum(np.diff(quantiles), 1e-9)
    return float(np.log(slopes) @ np.diff([0, *_QUANTILE_SHARES[1:-1], 1]))


def _standard(features: np.ndarray) -> np.ndarray:
    if not features.shape[1]:
        return features.astype(np.float32)
    centred = features - features.mean(axis=1, keepdims=True, dtype=np.float64)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / features.shape[1])
    return (centred / np.where(spread > 1e-13, spread, np.inf)[:, None]).astype(np.float32)


def _spread_out(features: np.ndarray, present: np.ndarray) -> np.ndarray:
    if features.shape[1] == len(present):
        return features
    whole = np.zeros((len(features), len(present)), features.dtype)
    whole[:, present] = features
    return whole
