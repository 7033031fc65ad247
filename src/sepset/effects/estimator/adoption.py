"""A policy that units adopt and keep, and whose effect changes with the time since.

Unit and period levels alone would set late adopters against early ones, whose effect is still moving.
"""

from dataclasses import replace

import numpy as np

from sepset.effects.estimator.assignment import Assignment
from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Dose
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.sample import CAUSE, OUTCOME, SINCE, Sample, term
from sepset.effects.estimator.selection import LEVEL, Candidate, admitted


def with_time_since(builder: Builder, assigned: Assignment) -> Assignment:
    """Where that time matters, the answer is for the treated rows, since no others have such a time."""
    sample = assigned.sample
    since = _time_since(sample)
    if since is None:
        return assigned
    sample = sample.with_columns({SINCE: Dose(since, sample.counts)})
    model = Model(sample, assigned.terms, OUTCOME, False)
    if not builder.decide("builds up", bool(admitted(model, [Candidate(term(SINCE), LEVEL)]))):
        return assigned
    shares = assigned.shares * sample.columns[CAUSE].values
    return replace(
        assigned, sample=sample, terms=(*assigned.terms, term(SINCE)), shares=shares / shares.sum()
    )


def _time_since(sample: Sample) -> np.ndarray | None:
    """0 for an untreated row. None unless units adopt at different times, and none goes back."""
    start = sample.adoption()
    if start is None or sample.period is None:
        return None
    start, treated = start[sample.groups[0]], sample.columns[CAUSE].values > 0
    if len(np.unique(start[treated])) < 2:
        return None
    return np.where(treated, sample.period - start, 0).astype(float)
