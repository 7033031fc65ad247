"""A policy that units adopt at different times, and keep.

Units' and waves' levels are fitted where the policy is off, and say what would have happened where it is on
(Borusyak, Jaravel and Spiess 2024). Two-way fixed effects would compare late adopters with early ones, whose
effects are still growing.
"""

from typing import NamedTuple

import numpy as np

from sepset._memory import require_memory
from sepset.data.table import Table
from sepset.design.background import as_floats
from sepset.design.time.lagging import time_of, units_of
from sepset.effects.over_time.record import Size
from sepset.stats.regression import solve

LEAST_ADOPTERS = 5  # for a jackknife; fewer get placebos
_LEAST_KEPT = 0.8  # the share of adopters that must keep it
_MOST_FOLDS, _PLACEBOS, _LEAST_SPARE_UNITS = 100, 100, 4


class Policy(NamedTuple):
    off: float  # the column's values, or its codes
    on: float


class Rollout(NamedTuple):
    """Each array is units by waves."""

    outcome: np.ndarray  # NaN where unknown, and from the wave in which a unit ends the policy
    since: np.ndarray  # the steps since adoption; negative before it, and for a unit that never adopts
    groups: np.ndarray  # per unit: its cluster, or itself


class Effects(NamedTuple):
    """The mean effect, and then the effect at each step since adoption."""

    sizes: list[Size]
    adopters: list[int]
    rows: int
    uncompared: int  # the rows under the policy that are not among those


def policy_in(table: Table, column: int) -> Policy | None:
    """Whether the column has two values, and nearly all units that change go one way, once."""
    present = table.present(column)
    values, units = as_floats(table, column)[present], units_of(table)[present]
    if table.roles.unit is None or len(distinct := np.unique(values)) != 2:
        return None
    steps = np.where(np.diff(units) == 0, np.diff(values), 0)
    raised, lowered = (set(units[1:][moved].tolist()) for moved in (steps > 0, steps < 0))
    changed = len(raised | lowered)
    for keepers, (off, on) in ((raised - lowered, distinct), (lowered - raised, distinct[::-1])):
        if changed and len(keepers) >= _LEAST_KEPT * changed:
            return Policy(float(off), float(on))
    return None


def rollout_of(table: Table, column: int, policy: Policy, outcome: np.ndarray) -> Rollout:
    _, firsts, unit = np.unique(units_of(table), return_index=True, return_inverse=True)
    steps, wave = np.unique(time_of(table), return_inverse=True)
    require_memory(64.0 * len(firsts) * len(steps), "A grid of units by waves", "Use longer steps.")
    state, known = np.full((2, len(firsts), len(steps)), np.nan)
    state[unit, wave], known[unit, wave] = as_floats(table, column), outcome
    adopted = np.logical_or.accumulate(state == policy.on, axis=1)
    ended = np.logical_or.accumulate(adopted & (state == policy.off), axis=1)
    known[ended | np.isnan(state)] = np.nan
    since = np.where(adopted, steps - steps[adopted.argmax(axis=1), None], -1)
    groups = np.arange(len(firsts)) if table.roles.cluster is None else table.roles.cluster[firsts]
    return Rollout(known, since, np.unique(groups, return_inverse=True)[1])


def adopted_earlier(rollout: Rollout) -> Rollout:
    """The waves before adoption, as if each adopter had adopted halfway through its own."""
    outcome, since, groups = rollout
    earlier = (since < 0) & ~np.isnan(outcome)
    late = earlier & (2 * (earlier.cumsum(axis=1) - 1) >= earlier.sum(axis=1, keepdims=True))
    pretended = late & (since >= 0).any(axis=1, keepdims=True)
    return Rollout(np.where(earlier, outcome, np.nan), np.where(pretended, 0, -1), groups)


def effects_of(rollout: Rollout, horizon: int, rng: np.random.Generator) -> Effects:
    from scipy.special import stdtrit

    outcome, since, groups = rollout
    gaps = _gaps(outcome, since)
    used = ~np.isnan(gaps)
    parts = [used, *(used & (since == step) for step in range(horizon + 1))]
    adopting = np.array([len(np.unique(groups[part.any(axis=1)])) for part in parts])
    never = outcome[(since < 0).all(axis=1) & ~np.isnan(outcome).all(axis=1)]
    schedules = since[used.any(axis=1)]
    if adopting[0] < LEAST_ADOPTERS and len(never) >= len(schedules) + _LEAST_SPARE_UNITS:
        errors, freedom = _placebo_errors(never, schedules, horizon, rng), np.full(len(parts), len(never) - 1)
    else:
        errors, freedom = _jackknife_errors(rollout, horizon), adopting - 1
    estimates, margins = _means(gaps, since, horizon), errors * stdtrit(freedom, 0.975)
    sizes = [Size(*row) for row in np.array([estimates, estimates - margins, estimates + margins]).T.tolist()]
    rows = np.count_nonzero(used | ((since < 0) & ~np.isnan(outcome)))
    uncompared = np.count_nonzero(~np.isnan(outcome)) - rows
    return Effects(sizes, [int(part.any(axis=1).sum()) for part in parts], int(rows), int(uncompared))


def _gaps(outcome: np.ndarray, since: np.ndarray) -> np.ndarray:
    """Where the policy is on: the outcome less what it would have been, or NaN if nothing says that."""
    if outcome.shape[0] < outcome.shape[1]:  # the equations are solved for the shorter side
        return _gaps(outcome.T, since.T).T
    off = (since < 0) & ~np.isnan(outcome)
    known, counts = np.where(off, outcome, 0), np.maximum(off.sum(axis=1, keepdims=True), 1)
    shares = off / counts
    links = off.T @ shares
    waves = solve(np.diag(off.sum(axis=0) + 1e-9) - links, known.sum(axis=0) - shares.T @ known.sum(axis=1))
    levels = (known - off * waves).sum(axis=1, keepdims=True) / counts
    # A unit and a wave compare only if a chain of untreated rows joins them.
    part = _parts(links > 0)
    joined = off.any(axis=1, keepdims=True) & (part[off.argmax(axis=1), None] == part)
    return np.where(joined & (since >= 0), outcome - levels - waves, np.nan)


def _parts(linked: np.ndarray) -> np.ndarray:
    """For each wave, the first that it is linked to by any chain."""
    part = np.arange(len(linked))
    while ((lower := np.where(linked, part, part[:, None]).min(axis=1)) < part).any():
        part = lower[lower]
    return part


def _means(gaps: np.ndarray, since: np.ndarray, horizon: int) -> np.ndarray:
    used = ~np.isnan(gaps)
    sums, counts = (np.bincount(since[used], each, horizon + 1) for each in (gaps[used], None))
    sums, counts = (np.append(each.sum(), each[: horizon + 1]) for each in (sums, counts))
    return sums / np.where(counts > 0, counts, np.nan)


def _jackknife_errors(rollout: Rollout, horizon: int) -> np.ndarray:
    outcome, since, groups = rollout
    folds = groups % _MOST_FOLDS
    count = int(folds.max()) + 1
    kept = (folds != fold for fold in range(count))
    others = np.array([_means(_gaps(outcome[rows], since[rows]), since[rows], horizon) for rows in kept])
    return np.sqrt((count - 1) * others.var(axis=0))


def _placebo_errors(
    never: np.ndarray, schedules: np.ndarray, horizon: int, rng: np.random.Generator
) -> np.ndarray:
    """The spread of the estimate when units that never adopt are given the adopters' dates."""
    since = np.full(never.shape, -1)
    since[: len(schedules)] = schedules
    others = [_means(_gaps(rng.permutation(never), since), since, horizon) for _ in range(_PLACEBOS)]
    return np.ma.masked_invalid(others).std(axis=0).filled(np.nan)
