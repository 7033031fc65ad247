"""Ordering columns by how strongly each is associated with the others.

The strength is a sum of squared correlations, so it knows nothing of names, positions, scales, labels or
the order of the rows, and a correlation matrix gives the same strengths as its rows.
"""

import itertools

import numpy as np

from sepset._memory import memory_order
from sepset.data.check.column import Column

Copies = list[Column]  # in input order; the first stands for all
Tie = list[Copies]  # columns that no rule has yet told apart, in the order of the last resort

MOST_WORK = 5e8  # multiplications: about 20 ms, which keeps ordering a small part of any search
CELL_WORK = 100  # what making one cell of a feature costs, in multiplications
FEW_FEATURES = 32  # nearly always enough to tell two columns apart
SAME_STRENGTH = 1e-9  # closer values are a tie, since rounding could order them either way
BLOCK_CELLS = 100_000

Moments = dict[Column, tuple[float, float]]  # each number column's mean and standard deviation


def by_strength(strengths: np.ndarray) -> list[list[int]]:
    """Positions from the weakest to the strongest, with those that tie together."""
    order = np.argsort(strengths)
    apart = np.diff(strengths[order]) > SAME_STRENGTH * (1 + strengths[order[1:]])
    bounds, positions = [0, *(np.flatnonzero(apart) + 1).tolist(), len(order)], order.tolist()
    return [sorted(positions[start:end]) for start, end in itertools.pairwise(bounds)]


def order_by_association(ties: list[Tie], moments: Moments, weights: np.ndarray | None) -> list[Copies]:
    """Break the ties where that is cheap. A table that a matrix could stand for is ordered as one is."""
    if not ties:
        return []
    columns = [copies[0] for tie in ties for copies in tie]
    rows = len(columns[0].values)
    if rows * len(columns) ** 2 <= MOST_WORK and not any(c.levels or c.missing for c in columns):
        ties = _split([[copies for tie in ties for copies in tie]], columns, columns, moments, weights)
    for most in (FEW_FEATURES, np.inf):
        if not (tied := [copies[0] for tie in ties if len(tie) > 1 for copies in tie]):
            break
        affordable = min(most, MOST_WORK / (rows * (_width(tied) + CELL_WORK)))
        partners: list[Column] = []
        # A tie is taken whole or not at all, since nothing yet says which of its columns comes first.
        for tie in sorted(ties, key=len):
            if len(tie) > affordable:
                break
            if (width := _width([copies[0] for copies in tie])) <= affordable:
                affordable -= width
                partners += [copies[0] for copies in tie]
        if partners:
            ties = _split(ties, tied, partners, moments, weights)
    return [copies for tie in ties for copies in tie]


def _split(
    ties: list[Tie], tied: list[Column], partners: list[Column], moments: Moments, weights: np.ndarray | None
) -> list[Tie]:
    if tied is not partners:
        tied = [tied[i] for i in memory_order([column.values for column in tied])]
    strength = dict(zip(tied, _strengths(tied, partners, moments, weights)))
    split = []
    for tie in ties:
        if len(tie) == 1:
            split.append(tie)
        else:
            parts = by_strength(np.array([strength[copies[0]] for copies in tie]))
            split += [[tie[i] for i in part] for part in parts]
    return split


def _width(columns: list[Column]) -> int:
    return sum(column.levels or 1 for column in columns)


def _strengths(
    columns: list[Column], partners: list[Column], moments: Moments, weights: np.ndarray | None
) -> np.ndarray:
    rows = len(columns[0].values)
    cases = rows if weights is None else int(weights.sum())
    products = np.zeros((_width(columns), _width(partners)))
    step = max(512, BLOCK_CELLS // max(products.shape))
    for start in range(0, rows, step):
        part = slice(start, start + step)
        left = _features(columns, part, cases, moments)
        right = left if partners is columns else _features(partners, part, cases, moments)
        products += left @ (right if weights is None else right * weights[part]).T
    starts = np.cumsum([0, *(column.levels or 1 for column in columns[:-1])])
    return np.add.reduceat(np.vecdot(products, products), starts) / float(cases) ** 2


def _features(columns: list[Column], part: slice, cases: int, moments: Moments) -> np.ndarray:
    """A row for each number and for each level, with a mean square of 1 at most. A gap is 0."""
    features = np.empty((_width(columns), len(columns[0].values[part])))
    at = 0
    for column in columns:
        values, block = column.values[part], features[at : at + (column.levels or 1)]
        if column.counts:
            sizes = np.sqrt(cases / np.array(column.counts))
            np.multiply(values == np.arange(column.levels)[:, None], sizes[:, None], out=block)
        else:
            center, scale = moments[column]
            np.subtract(values, center, out=block[0])
            block /= scale
            if column.missing:
                block[np.isnan(block)] = 0
        at += len(block)
    return features
