"""A linear system of lagged equations, with draws that show its uncertainty.

Every slope is fitted, since intervals that take the graph's missing arrows as 0 are far too narrow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepset.stats.regression import solve

_DRAWS = 400
_MOST_ROUNDS, _SETTLED = 100, 1e-10
_NEARBY = 0.01  # of a draw's distance from the estimate


@dataclass(frozen=True, eq=False)
class Copies:
    """Numbers at each lag, on complete rows, less the background."""

    values: np.ndarray  # lags by features by rows; the first lag is the present
    usable: np.ndarray  # lags by features: whether the copy may be a cause
    groups: np.ndarray  # the first row of each run of rows that is drawn as one
    echo: np.ndarray  # per distance: the sum of the background's hat matrix over rows so far apart
    spent: int  # the degrees of freedom that the background took
    short: bool  # a panel of few waves, whose bias is as large as its slopes


class _Block(NamedTuple):
    """The equations of some features that share their causes."""

    effects: np.ndarray
    lags: np.ndarray  # per cause
    causes: np.ndarray
    inverse: np.ndarray  # of the causes' sums of products
    slopes: np.ndarray  # draws by causes by effects; the first draw is the estimate
    squares: np.ndarray  # the residuals' sums of products
    freedom: int


def fit_system(copies: Copies, order: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Slopes by draw, lag, cause and effect. The first draw is the estimate.

    `order` has groups of features. The first has no causes, and each later one may depend on all earlier
    ones at the same time.
    """
    multipliers = np.vstack([np.zeros(len(copies.groups)), rng.standard_normal((_DRAWS, len(copies.groups)))])
    blocks = [
        _fit_block(copies, np.concatenate(order[:place]), effects, multipliers)
        for place, effects in enumerate(order)
        if place and len(effects)
    ]
    if copies.short:
        return _assembled(copies, blocks, _solved(copies, blocks))
    bias = _bias(copies, blocks, [block.slopes[:1] for block in blocks])
    return _assembled(copies, blocks, [block.slopes - each for block, each in zip(blocks, bias)])


def responses(weights: np.ndarray, first: np.ndarray, later: np.ndarray) -> Iterator[np.ndarray]:
    """Step by step, draws by shocks by features: what follows the shocks `first`, and `later` ever after."""
    draws, depth, size, _ = weights.shape
    at_once = np.linalg.inv(np.eye(size) - weights[:, 0])
    from_past = weights[:, 1:].reshape(draws, -1, size) @ at_once
    past, lasting = np.zeros((draws, len(first), (depth - 1) * size)), later @ at_once
    now = first @ at_once
    while True:
        yield now
        past = np.concatenate([now, past[..., :-size]], axis=2)
        now = lasting + past @ from_past


def _fit_block(copies: Copies, earlier: np.ndarray, effects: np.ndarray, multipliers: np.ndarray) -> _Block:
    usable = copies.usable.copy()
    usable[0] = np.isin(np.arange(usable.shape[1]), earlier)
    lags, causes = np.nonzero(usable)
    x, y = copies.values[lags, causes], copies.values[0, effects]
    inverse = solve(x @ x.T, np.eye(len(x)))
    influence = inverse @ x
    slopes = influence @ y.T
    left, rows = y - slopes.T @ x, y.shape[1]
    leverage = np.minimum(np.vecdot(x.T, influence.T), 0.9)
    inflated = left / (1 - leverage)
    if len(copies.groups) == rows or not copies.short:  # a whole unit's sum needs no such allowance
        inflated *= np.sqrt(rows / (rows - copies.spent))
    shifts = [multipliers @ np.add.reduceat(influence * each, copies.groups, axis=1).T for each in inflated]
    freedom = max(rows - copies.spent - len(x), 1)
    return _Block(effects, lags, causes, inverse, slopes + np.stack(shifts, axis=2), left @ left.T, freedom)


def _assembled(copies: Copies, blocks: list[_Block], slopes: list[np.ndarray]) -> np.ndarray:
    depth, size, _ = copies.values.shape
    weights = np.zeros((len(slopes[0]), depth, size, size))
    for block, each in zip(blocks, slopes):
        weights[:, block.lags[:, None], block.causes[:, None], block.effects] = each
    return weights


def _bias(copies: Copies, blocks: list[_Block], slopes: list[np.ndarray]) -> list[np.ndarray]:
    """What least squares gets wrong if these slopes are true.

    Fitting a background ties the past to the present noise, as a unit's mean does (Nickell 1981). The tie
    follows from the system's own responses.
    """
    depth, size, _ = copies.values.shape
    weights, echo = _assembled(copies, blocks, slopes), np.pad(copies.echo, (0, depth))
    ties = np.zeros((len(weights), size, depth, size))  # draws, noise, lag, cause
    ripples = responses(weights, np.eye(size), np.zeros((size, size)))
    for step, ripple in zip(range(len(copies.echo)), ripples):
        ties += ripple[:, :, None] * echo[step : step + depth, None]
    found = []
    for block, each in zip(blocks, slopes):
        moved = each[0] - block.slopes[0]
        noise = (block.squares + moved.T @ solve(block.inverse, moved)) / block.freedom
        found.append(-block.inverse @ ties[:, block.effects][:, :, block.lags, block.causes].mT @ noise)
    return found


def _solved(copies: Copies, blocks: list[_Block]) -> list[np.ndarray]:
    """The slopes whose own bias would give what least squares found.

    A far draw may have no such slopes, so each is solved near the estimate and then moved back out.
    """
    found = slopes = [_stretched(block.slopes, _NEARBY) for block in blocks]
    last = np.inf
    for _ in range(_MOST_ROUNDS):
        better = [own - bias for own, bias in zip(found, _bias(copies, blocks, slopes))]
        moved = sum(
            np.vdot(step := new[0] - old[0], solve(block.inverse, step) / block.squares.diagonal())
            for new, old, block in zip(better, slopes, blocks)
        )
        if moved >= last:  # there is no solution, and this is the nearest to one
            break
        slopes, last = better, moved
        if moved < _SETTLED:
            break
    return [_stretched(each, 1 / _NEARBY) for each in slopes]


def _stretched(slopes: np.ndarray, factor: float) -> np.ndarray:
    return slopes[0] + factor * (slopes - slopes[0])
