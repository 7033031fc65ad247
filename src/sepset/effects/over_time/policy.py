"""A policy that units adopt at different times, and keep.

Units' and waves' levels are fitted where the policy is off, and say what would have happened where it is on
(Borusyak, Jaravel and Spiess 2024). Two-way fixed effects would compare late adopters with early ones, whose
effects are still growing.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from sepset._memory import require_memory
from sepset.data.table import Table
from sepset.design.background import VANISHED, as_floats
from sepset.design.time.lagging import time_of, units_of
from sepset.effects.over_time.record import Size
from sepset.effects.over_time.untreated import TwoWay, comparable, expected

LEAST_ADOPTERS = 5  # for a jackknife; fewer get placebos
_LEAST_KEPT = 0.8  # the share of adopters that must keep it
_CLEARLY = 2.5  # standard errors
_MOST_FOLDS, _PLACEBOS, _LEAST_SPARE_UNITS = 100, 100, 4


class Policy(NamedTuple):
    off: float  # the column's values, or its codes
    on: float


class Rollout(NamedTuple):
    """Each array is units by waves."""

    outcome: np.ndarray  # NaN where unknown, and from the wave in which a unit ends the policy
    since: np.ndarray  # the steps since adoption; negative before it, and for a unit that never adopts
    groups: np.ndarray  # per unit: its cluster, or itself
    weights: np.ndarray
    others: np.ndarray  # a grid for each number to adjust for
    in_proportion: bool = False  # the units' and waves' levels multiply

    @property
    def off(self) -> np.ndarray:
        return (self.since < 0) & ~np.isnan(self.outcome)

    @property
    def compared(self) -> np.ndarray:
        """The rows under the policy for which something says what would have happened."""
        return (self.since >= 0) & ~np.isnan(self.outcome) & comparable(self.off)

    def gaps(self) -> np.ndarray:
        """The outcome less what it would have been without the policy."""
        return self.outcome - expected(self.outcome, self.off * self.weights, self.others, self.in_proportion)

    def of_units(self, units: np.ndarray) -> Self:
        outcome, since, groups, weights, others, in_proportion = self
        return type(self)(
            outcome[units], since[units], groups[units], weights[units], others[:, units], in_proportion
        )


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


def rollout_of(table: Table, column: int, policy: Policy, outcome: np.ndarray, others: Table) -> Rollout:
    """`others` has the same rows, and the numbers to adjust for."""
    _, firsts, unit = np.unique(units_of(table), return_index=True, return_inverse=True)
    steps, wave = np.unique(time_of(table), return_inverse=True)
    cells = len(firsts) * len(steps)
    require_memory(32.0 * (4 + len(others.names)) * cells, "A grid of units by waves", "Use longer steps.")
    weights = np.ones(table.rows) if table.roles.weights is None else table.roles.weights
    scaled = (
        (values - mean) / size for values, mean, size in zip(others.columns, others.center, others.scale)
    )
    grids = np.full((3 + len(others.names), len(firsts), len(steps)), np.nan)
    grids[:, unit, wave] = [as_floats(table, column), outcome, weights / weights.mean(), *scaled]
    state, known = grids[:2]
    adopted = np.logical_or.accumulate(state == policy.on, axis=1)
    ended = np.logical_or.accumulate(adopted & (state == policy.off), axis=1)
    known[ended | np.isnan(grids).any(axis=0)] = np.nan
    since = np.where(adopted, steps - steps[adopted.argmax(axis=1), None], -1)
    groups = np.arange(len(firsts)) if table.roles.cluster is None else table.roles.cluster[firsts]
    groups = np.unique(groups, return_inverse=True)[1]
    rollout = Rollout(known, since, groups, np.nan_to_num(grids[2]), grids[3:])
    return rollout._replace(in_proportion=_moves_in_proportion(rollout))


def adopted_earlier(rollout: Rollout) -> Rollout:
    """The waves before adoption, as if each adopter had adopted halfway through its own."""
    earlier = rollout.off
    late = earlier & (2 * (earlier.cumsum(axis=1) - 1) >= earlier.sum(axis=1, keepdims=True))
    pretended = late & (rollout.since >= 0).any(axis=1, keepdims=True)
    return rollout._replace(
        outcome=np.where(earlier, rollout.outcome, np.nan), since=np.where(pretended, 0, -1)
    )


def effects_of(rollout: Rollout, horizon: int, rng: np.random.Generator) -> Effects:
    from scipy.special import stdtrit

    outcome, since, groups = rollout[:3]
    used = rollout.compared
    parts = [used, *(used & (since == step) for step in range(horizon + 1))]
    adopting = np.array([len(np.unique(groups[part.any(axis=1)])) for part in parts])
    never = np.flatnonzero((since < 0).all(axis=1) & rollout.off.any(axis=1))
    adopters = np.flatnonzero(used.any(axis=1))
    if not used.any():
        errors = freedom = np.full(len(parts), np.nan)
    elif adopting[0] < LEAST_ADOPTERS and len(never) >= len(adopters) + _LEAST_SPARE_UNITS:
        errors, freedom = _placebo_errors(rollout, never, adopters, horizon, rng)
    else:
        errors = _jackknife_errors(rollout, horizon)
        freedom = np.minimum(adopting - 1, [_groups_that_count(rollout, part) for part in parts])
    estimates, margins = _means(rollout, horizon), errors * stdtrit(freedom, 0.975)
    sizes = [Size(*row) for row in np.array([estimates, estimates - margins, estimates + margins]).T.tolist()]
    rows = np.count_nonzero(used | rollout.off)
    uncompared = np.count_nonzero(~np.isnan(outcome)) - rows
    return Effects(sizes, [int(part.any(axis=1).sum()) for part in parts], int(rows), int(uncompared))


def _moves_in_proportion(rollout: Rollout) -> bool:
    """Whether the untreated rows clearly fit better if each wave moves all units by the same percentage.

    Counts and money often do, and then large units would seem to leave small ones behind.
    """
    values = rollout.outcome[~np.isnan(rollout.outcome)]
    if not rollout.off.any() or values.min() < 0 or len(np.unique(values)) <= 2:
        return False
    adding, scaling = (
        np.where(rollout.off, rollout._replace(in_proportion=each).gaps() ** 2, 0).sum(axis=1)
        for each in (False, True)
    )
    varied = np.minimum(adding, scaling) > VANISHED**2 * values.var()
    # Each unit has one vote, lest the largest decide.
    gains = np.log(adding[varied] / scaling[varied])
    return len(gains) > 2 and bool(gains.sum() > _CLEARLY * gains.std(ddof=1) * math.sqrt(len(gains)))


def _means(rollout: Rollout, horizon: int) -> np.ndarray:
    used = rollout.compared
    weights = rollout.weights[used]
    totals = (
        np.bincount(rollout.since[used], each, horizon + 1)
        for each in (weights * rollout.gaps()[used], weights)
    )
    sums, counts = (np.append(each.sum(), each[: horizon + 1]) for each in totals)
    return sums / np.where(counts > 0, counts, np.nan)


def _jackknife_errors(rollout: Rollout, horizon: int) -> np.ndarray:
    folds = rollout.groups % _MOST_FOLDS
    count = int(folds.max()) + 1
    others = np.array([_means(rollout.of_units(folds != fold), horizon) for fold in range(count)])
    return np.sqrt((count - 1) * others.var(axis=0))


def _groups_that_count(rollout: Rollout, part: np.ndarray) -> float:
    """How many equal groups would give this mean's error as steadily (Satterthwaite 1946).

    Where few units go without the policy, their noise is most of the error, however many adopt it.
    """
    if not part.any():
        return 0.0
    own, off = part * rollout.weights, rollout.off * rollout.weights
    influence = own - off * TwoWay(off).spread(own)
    shares = np.bincount(rollout.groups, (influence**2).sum(axis=1))
    return float(shares.sum() ** 2 / (shares @ shares))


def _placebo_errors(
    rollout: Rollout, never: np.ndarray, adopters: np.ndarray, horizon: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The estimate's spread when units that never adopt get the adopters' dates, and its degrees of freedom.

    If the adopters were noisier than those units before they adopted, the spread is scaled up to match.
    """
    pool, count = rollout.of_units(never), len(adopters)
    since, estimates = np.full(pool.since.shape, -1), []
    since[:count] = rollout.since[adopters]
    for _ in range(_PLACEBOS):
        drawn = pool.of_units(rng.permutation(len(since)))
        drawn.weights[:count] = rollout.weights[adopters]
        estimates.append(_means(drawn._replace(since=since), horizon))
    errors, freedom = np.ma.masked_invalid(estimates).std(axis=0).filled(np.nan), len(since) - 1
    moves = np.ma.masked_invalid(np.diff(np.where(rollout.off, rollout.gaps(), np.nan)) ** 2)
    if moves[adopters].count() and 0 < moves[never].mean() < moves[adopters].mean():
        ratio = moves[adopters].mean() / moves[never].mean()
        errors *= math.sqrt(ratio)
        freedom = 1 / (1 / freedom + (1 - 1 / ratio) ** 2 / moves[adopters].count())
    return errors, np.full(len(errors), freedom)
