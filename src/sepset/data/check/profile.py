"""Summaries of number columns, taken a cache-sized block at a time so that the table is never copied."""

from dataclasses import dataclass

import numpy as np

from sepset.data.check.column import Column

BLOCK_CELLS = 32_768


@dataclass(frozen=True)
class Profile:
    """One entry per column. Each is computed from that column alone, whatever its position."""

    columns: list[Column]
    low: np.ndarray
    high: np.ndarray
    gaps: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    skew: np.ndarray  # its size
    kurtosis: np.ndarray  # blind to scale, offset, sign and row order
    projection: np.ndarray  # on a fixed random vector: blind to scale, offset and sign


def profile(columns: list[Column], rows: int, weights: np.ndarray | None = None) -> Profile:
    probe = np.random.default_rng(0).random(rows if columns else 0) - 0.5
    step = max(1, BLOCK_CELLS // rows)
    summary = np.zeros((8, len(columns)))
    with np.errstate(all="ignore"):  # the caller refuses infinities, and drops constants
        for start in range(0, len(columns), step):
            block = np.array([column.values for column in columns[start : start + step]])
            summary[:, start : start + step] = _summarise(block, probe, weights)
    return Profile(columns, *summary)


def _summarise(block: np.ndarray, probe: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Summarise each row of `block`, which is overwritten."""

    def total(values: np.ndarray) -> np.ndarray:
        return (values if weights is None else values * weights).sum(axis=1)

    low, high = block.min(axis=1), block.max(axis=1)
    gaps, absent = np.zeros(len(block)), None
    if np.isnan(low).any():
        absent = np.isnan(block)
        gaps = total(absent)
        low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        block[absent] = 0
    present = (block.shape[1] if weights is None else weights.sum()) - gaps

    # Fourth powers must not overflow or vanish. Scaling by a power of two changes no digit.
    exponent = np.frexp(np.maximum(-low, high))[1]
    if abs(exponent).max() > 100:
        np.ldexp(block, -exponent[:, None], out=block)
    else:
        exponent[:] = 0
    mean = total(block) / present
    block -= mean[:, None]
    if absent is not None:
        block[absent] = 0
    projection = abs(np.vecdot(block, probe))
    squares = block * block
    weighted = squares if weights is None else squares * weights
    variance = weighted.sum(axis=1) / present
    kurtosis = np.vecdot(squares, weighted) / present / variance**2
    spread = np.sqrt(variance)
    return (
        low,
        high,
        gaps,
        np.ldexp(mean, exponent),
        np.ldexp(spread, exponent),
        abs(np.vecdot(block, weighted)) / present / spread**3,
        kurtosis,
        projection / spread,
    )
