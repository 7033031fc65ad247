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
SAFE_SCALE = 1e100  # beyond it, products of the user's units could overflow or vanish

Moments = dict[Column, tuple[float, float]]  # each number column's mean and standard deviation


def by_strength(strengths: np.ndarray) -> list[list[int]]:
    """Positions from the weakest to the strongest, with those that tie together."""
    order = np.argsort(strengths)
    apart = np.diff(strengths[order]) > SAME_STRENGTH * (1 + strengths[order[1:]])
    bounds, positions = [0, *(np.flatnonzero(apart) + 1).tolist(), len(order)], order.tolist()
    return [sorted(positions[start:end]) for start, end in itertools.pairwise(bounds)]


def is_like_a_matrix(columns: list[Column]) -> bool:
    """Whether a correlation matrix could stand for these columns, and is cheap to compute."""
    work = len(columns[0].values) * len(columns) ** 2
    return work <= MOST_WORK and not any(column.counts or column.missing for column in columns)


def correlation_of(columns: list[Column], moments: Moments, weights: np.ndarray | None) -> np.ndarray:
    """For number columns without gaps."""
    rows = len(columns[0].values)
    step = max(512, 2 * BLOCK_CELLS // len(columns))
    products, space = np.zeros((len(columns), len(columns))), np.empty((len(columns), min(step, rows)))
    for start in range(0, rows, step):
        part, block = slice(start, start + step), space[:, : rows - start]
        for column, centred in zip(columns, block):
            center, scale = moments[column]
            np.subtract(column.values[part], center, out=centred)
            if not 1 / SAFE_SCALE < scale < SAFE_SCALE:
                centred /= scale
        if weights is not None:
            block *= np.sqrt(weights[part])
        products += block @ block.T
    spread = np.sqrt(np.diag(products))
    products /= np.outer(spread, spread)
    np.fill_diagonal(products, 1)
    return products


def order_by_association(
    ties: list[Tie], moments: Moments, weights: np.ndarray | None, correlation: np.ndarray | None
) -> list[Copies]:
    """Break the ties where that is cheap. Given their `correlation`, order all as a matrix is ordered."""
    groups = [copies for tie in ties for copies in tie]
    rows = len(groups[0][0].values)
    if correlation is not None:
        ties = [[groups[i] for i in part] for part in by_strength(np.vecdot(correlation, correlation))]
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
        right = _features(partners, part, cases, moments)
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
