"""Dates at which several columns jump to a new level and stay there, as in a shutdown."""

import numpy as np

from sepset.data.table import Table
from sepset.design.time.lagging import time_of, timeline_of
from sepset.design.time.surprises import Surprises

# Tuned on simulated shifts and shutdowns of three standard deviations, in series of 300 to 1,000 steps.
_FEW_BREAKS, _MOST_BREAKS, _ROWS_PER_BREAK, _LEAST_APART = 4, 12, 100, 5
_TAMED = 2.5  # residuals are clipped here, so that one wild row is no lasting change
_LEAST_LASTING, _LEAST_EVIDENCE = 2.0, 2.8
_BEYOND_CHANCE = 0.4  # by so much the clearest column must pass what chance gives in so many cells


def next_break(table: Table, surprises: Surprises) -> int | None:
    """The step with the most evidence of a break, if two columns show one there."""
    found = timeline_of(table).breaks
    most = min(max(table.rows // _ROWS_PER_BREAK, _FEW_BREAKS), _MOST_BREAKS)
    if len(found) >= most or len(surprises.noise) < 2:
        return None
    order = np.argsort(time_of(table), kind="stable")
    steps, firsts = np.unique(time_of(table)[order], return_index=True)

    def by_step(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[..., order], firsts, axis=-1)

    def before(values: np.ndarray) -> np.ndarray:
        """For each step, the sum over the rows of earlier steps."""
        sums = by_step(values)
        return sums.cumsum(axis=-1) - sums

    known, past, noise, _ = surprises
    noise = noise * np.sqrt(surprises.freedom)[:, None]
    tame = noise.clip(-_TAMED, _TAMED)
    tame -= tame @ known @ known.T + (tame[:, None] @ past.mT @ past)[:, 0]
    unexplained = firsts - (before(known.T) ** 2).sum(axis=0) - (before(past) ** 2).sum(axis=1)
    lasting = -before(tame) / np.sqrt(np.maximum(unexplained, 1))  # the t of a step at each date
    abrupt = by_step(noise) / np.sqrt(by_step(np.ones(table.rows)))
    evidence = np.where(abs(lasting) > _LEAST_LASTING, np.sqrt(np.maximum(lasting * abrupt, 0)), 0)

    apart = abs(steps[:, None] - np.array([steps[0], steps[-1], *found])).min(axis=1) >= _LEAST_APART
    second, first = np.sort(evidence, axis=0)[-2:]
    shared = apart & (second > _LEAST_EVIDENCE) & (first > np.sqrt(np.log(evidence.size)) + _BEYOND_CHANCE)
    if not shared.any():
        return None
    return int(steps[np.argmax(np.where(shared, (evidence**2).sum(axis=0), 0))])
