"""Summaries of number columns, taken a cache-sized block at a time so that the table is never copied."""

from dataclasses import dataclass

import numpy as np

BLOCK_CELLS = 32_768


@dataclass(frozen=True)
class Profile:
    """One entry per column. Each is computed from that column alone, whatever its position."""

    low: np.ndarray
    high: np.ndarray
    gaps: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    kurtosis: np.ndarray  # blind to scale, offset, sign and row order
    projection: np.ndarray  # on a fixed random vector: blind to scale, offset and sign
    tied: np.ndarray  # whether the least or the greatest value repeats


def profile(columns: list[np.ndarray], rows: int) -> Profile:
    probe = np.random.default_rng(0).random(min(rows, 4096)) - 0.5 if columns else np.empty(0)
    step = max(1, BLOCK_CELLS // rows)
    summary = np.zeros((8, len(columns)))
    with np.errstate(all="ignore"):  # the caller refuses infinities, and drops constants
        for start in range(0, len(columns), step):
            summary[:, start : start + step] = _summarise(np.array(columns[start : start + step]), probe)
    return Profile(*summary)


def _summarise(block: np.ndarray, probe: np.ndarray) -> tuple[np.ndarray, ...]:
    """Summarise each row of `block`, which is overwritten. einsum, unlike BLAS, sums in a fixed order."""
    low, high = block.min(axis=1), block.max(axis=1)
    gaps, absent = np.zeros(len(block)), None
    if np.isnan(low).any():
        absent = np.isnan(block)
        gaps = np.count_nonzero(absent, axis=1)
        low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
    extreme = (block == low[:, None]) | (block == high[:, None])
    tied = np.zeros(len(block), bool)
    if np.count_nonzero(extreme) != 2 * len(block):
        tied = np.count_nonzero(extreme, axis=1) > 2

    # Within [-1, 1] no power overflows, and the offset costs no precision.
    middle, radius = low / 2 + high / 2, high / 2 - low / 2
    present = block.shape[1] - gaps
    block -= middle[:, None]
    block *= 1 / radius[:, None]
    if absent is not None:
        block[absent] = 0
    mean = block.sum(axis=1) / present
    block -= mean[:, None]
    if absent is not None:
        block[absent] = 0
    sample = block[:, :: -(-block.shape[1] // len(probe))]
    projection = np.einsum("ij,j->i", sample, probe[: sample.shape[1]])
    block *= block
    variance = block.sum(axis=1) / present
    kurtosis = np.einsum("ij,ij->i", block, block) / present / variance**2
    spread = np.sqrt(variance)
    return low, high, gaps, middle + mean * radius, spread * radius, kurtosis, abs(projection) / spread, tied
