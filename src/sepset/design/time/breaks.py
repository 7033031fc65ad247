"""Dates at which several columns jump to a new level and stay there, as in a shutdown."""

import numpy as np

from sepset.data.table import Table
from sepset.design.time.lagging import time_of, timeline_of
from sepset.design.time.surprises import Surprises

# Tuned on simulated shifts and shutdowns of three standard deviations, in series of 300 to 1,000 steps.
_MOST_BREAKS, _LEAST_APART = 4, 10
_TAMED = 2.5  # residuals are clipped here, so that one wild row is no lasting change
_LEAST_LASTING, _LEAST_EVIDENCE = 2.0, 2.8


def next_break(table: Table, surprises: Surprises) -> int | None:
    """The step with the most evidence of a break, if two columns show one there."""
    found = timeline_of(table).breaks
    if len(found) >= _MOST_BREAKS or len(surprises.noise) < 2:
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
    shared = apart & (np.sort(evidence, axis=0)[-2] > _LEAST_EVIDENCE)
    if not shared.any():
        return None
    return int(steps[np.argmax(np.where(shared, (evidence**2).sum(axis=0), 0))])
