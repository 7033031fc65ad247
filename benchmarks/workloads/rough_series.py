"""Series and panels as people have them, with true graphs and true responses.

Names and the system are as in `series`, whose `errors` scores them. Each family adds one thing.

    plain     nothing                                  sticky    own weights from 0.85 to 0.98
    yearly    a yearly cycle, on daily stamps          growth    shared exponential growth, on monthly stamps
    swell     a shared smooth curve of no set shape    office    office hours by the clock in Berlin, hourly
    shift     most columns step up or down at once     shutdown  most columns drop for an eighth of the steps
    walk      running sums; the arcs are the changes'  apart     running sums of unrelated columns
    mixed     half are running sums, apart from the    tied      the first cause is a random walk,
              other half                                         and its effects wander with it
    law       a yes/no column `law` turns on for good and moves two columns; all share a smooth curve
    bursty    each column's noise swells and fades,    driven    a hidden series pushes every column
              in step with the others'
    absent    a panel less 30% of its visits           sparse    a panel less 50%
    dropout   a panel whose units enter late and leave early
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .series import WARM_UP, arcs_of, own_weights, parse, radius, signed, unit_levels

WORKLOADS = (
    "yearly-6:600",
    "growth-6:300",
    "swell-6:1000",
    "office-6:3000",
    "shift-6:1000",
    "shutdown-6:730",
    "walk-6:1000",
    "apart-6:300",
    "mixed-10:1000",
    "tied-6:1000",
    "law-6:400",
    "bursty-10:1000",
    "driven-10:1000",
    "absent-6:300x8",
    "sparse-6:300x12",
    "dropout-6:300x8",
)
RESPONSES = ("plain-6:300", "swell-6:1000", "sticky-6:1000", "walk-6:1000", "law-6:400", "plain-6:40x40")
FAMILIES = ("plain", "sticky", *(name.partition("-")[0] for name in WORKLOADS))
_ABSENT_VISITS = {"absent": 0.3, "sparse": 0.5}


class System(NamedTuple):
    family: str
    units: int
    steps: int
    weights: np.ndarray  # [lag, cause, effect], in causal order
    names: list[str]


def make(name, seed=0):
    """A table with `time` (and `unit`), and the arcs (cause, effect, lag) of the system behind it."""
    rng = np.random.default_rng(seed)
    system = _system(name, rng)
    family, units, steps, weights, names = system
    values = _run(weights, _pushes(system, rng))[:, WARM_UP:]
    summed = _summed(family, len(names))
    values[..., summed] = values[..., summed].cumsum(1)
    stamps = _stamps(family, steps)
    values += (
        _shared(family, stamps, len(names), rng) * rng.uniform(0.5, 1.5, len(names)) * values.std((0, 1))
    )

    table = pd.DataFrame(values.reshape(-1, len(names)), columns=names)[sorted(names)]
    wave, unit = np.tile(np.arange(steps), units), np.repeat(np.arange(units), steps)
    table.insert(0, "time", stamps[wave])
    if units > 1:
        table.insert(0, "unit", unit)
    kept = rng.random(len(table)) >= _ABSENT_VISITS.get(family, 0)
    if family == "dropout":
        first, last = rng.integers(-steps // 2, steps // 2, (2, units))[:, unit]
        kept = (wave >= first) & (wave < steps - last)
    return table[kept].reset_index(drop=True), arcs_of(weights, names)


def response(name, seed, cause, effect, horizon=12):
    """The effect's true change, in the table's units, at steps 0 to `horizon`: once, lasting and long run.

    `once`: the cause is pushed up by 1 at step 0, and then follows its own equation.
    `lasting`: the cause is held 1 higher from step 0 on. The long run is its limit, or NaN if it has none.
    """
    family, _, _, weights, names = _system(name, np.random.default_rng(seed))
    x, y = names.index(cause), names.index(effect)
    pushes = np.zeros((horizon + 1, len(names)))
    pushes[0, x] = 1
    once = _run(weights, pushes)[:, y]
    if _summed(family, len(names))[y]:
        once = once.cumsum()
    weights[:, :, x] = 0
    pushes[:, x] = 1
    if family == "tied":
        limit = _run(weights, np.tile(pushes[0], (500, 1)))[-1, y]
    elif radius(weights) < 1:
        limit = np.linalg.inv(np.eye(len(names)) - weights.sum(0))[x, y]
    else:
        limit = np.nan
    return once, _run(weights, pushes)[:, y], limit


def rollout(seed=0, units=50, waves=12, treated=0.6, absent=0.0, growth=0.3, drift=0.0):
    """A panel with `policy` and `y`, and the true mean effect by waves since adoption and over "all".

    Effects grow with time, and are larger for early adopters, whose level is higher. Noise lingers, and
    differs in size between units. `drift` gives adopters a trend of their own.
    """
    rng = np.random.default_rng(seed)
    count = max(round(treated * units), 1)
    start = np.append(rng.integers(3, waves - 1, count), np.full(units - count, np.inf))[:, None]
    since, early = np.arange(waves) - start, np.where(np.isfinite(start), 1 - start / waves, 0)
    effect = np.where(since >= 0, (0.5 + growth * np.maximum(since, 0)) * (0.5 + early), 0)
    noise = _lingering(rng.standard_normal((units, 20 + waves, 1)), 0.5)[:, 20:, 0]
    y = rng.normal(2 * early) + rng.normal(size=waves).cumsum() + effect
    y += noise * rng.uniform(0.5, 1.2, (units, 1))
    y += drift * np.isfinite(start) * np.arange(waves)
    unit, wave = np.indices(y.shape).reshape(2, -1)
    policy = (since >= 0).ravel().astype(int)
    table = pd.DataFrame({"unit": unit, "time": wave, "policy": policy, "y": y.ravel()})
    kept = rng.random(len(table)) >= absent
    known = kept & np.isin(unit, unit[kept & (policy == 0)]) & (policy == 1)
    effects = pd.Series(effect.ravel()[known]).groupby(since.ravel()[known].astype(int)).mean().to_dict()
    return table[kept].reset_index(drop=True), effects | {"all": effect.ravel()[known].mean()}


def _system(name, rng):
    family, size, units, steps = parse(name, FAMILIES)
    lags = 1 if units > 1 else 3
    allowed = ~np.eye(size, dtype=bool)
    if family == "apart":
        allowed[:] = False
    elif family == "mixed":
        allowed &= np.arange(size)[:, None] % 2 == np.arange(size) % 2
    elif family == "tied":
        allowed[:, 0] = False
    weights = np.zeros((lags + 1, size, size))
    for i, j in np.argwhere(np.triu(rng.random((size, size)) < 1.5 / (size - 1)) & allowed):
        weights[0, i, j] = signed(rng, 0.25, 0.6)
    weights[1], bound = own_weights(rng, size, family == "sticky")
    for _ in range(size):
        i, j = rng.choice(size, 2, replace=False)
        lag = rng.integers(1, lags + 1)
        before, weight = weights[lag, i, j], signed(rng, 0.15, 0.4)
        weights[lag, i, j] = weight if allowed[i, j] else 0
        if radius(weights) > bound:
            weights[lag, i, j] = before
    if family == "tied":
        weights[1, 0, 0], weights[0, 0, 1] = 1, 0.5
    names = [f"X{i}" for i in rng.permutation(size)]
    if family == "law":
        weights, names = np.pad(weights, [(0, 0), (1, 0), (1, 0)]), ["law", *names]
        sizes = signed(rng, 1.5, 2.5), signed(rng, 1.5, 2.5)
        weights[0, 0, 1 + rng.choice(size, 2, replace=False)] = sizes
    return System(family, units, steps, weights, names)


def _pushes(system, rng):
    """What reaches each column from outside the system: [unit, step, column]."""
    family, units, steps, _, names = system
    size, length = len(names), WARM_UP + steps
    pushes = rng.standard_normal((units, length, size)) * rng.uniform(0.7, 1.4, size)
    if units > 1:
        pushes += unit_levels(rng, units, size)
    if family == "bursty":
        pushes *= np.exp(0.7 * _slow(rng, length, 0.9))
    elif family == "driven":
        pushes += _slow(rng, length, 0.3) * rng.uniform(0.5, 1, size)
    elif family == "law":
        pushes[..., 0] = np.arange(-WARM_UP, steps) >= rng.uniform(0.3, 0.85) * steps
    return pushes


def _summed(family, size):
    """Which columns are running sums."""
    if family == "mixed":
        return np.arange(size) % 2 == 0
    return np.full(size, family in ("walk", "apart"))


def _stamps(family, steps):
    if family == "yearly":
        return pd.date_range("2021-01-01", periods=steps)
    if family == "growth":
        return pd.date_range("1980-01-01", periods=steps, freq="MS")
    if family == "office":
        return pd.date_range("2023-02-15", periods=steps, freq="h", tz="Europe/Berlin")
    return pd.RangeIndex(steps)


def _shared(family, stamps, size, rng):
    """The background that the columns share, in their standard deviations."""
    steps = len(stamps)
    t = np.arange(steps)[:, None]
    most, start = rng.random(size) < 0.7, int(rng.uniform(0.2, 0.7) * steps)
    curve = np.sin(np.pi * t / steps * rng.uniform(1, 5, 3) + rng.uniform(0, 7, 3)).sum(1, keepdims=True)
    match family:
        case "yearly":
            return 3 * np.sin(2 * np.pi * t / 365.25 + rng.uniform(0, 1, size))
        case "growth":
            return 2 * np.exp(3 * t / steps)
        case "swell":
            return 2 * curve
        case "law":
            return 0.5 * curve * (np.arange(size) > 0)
        case "office":
            return 3.0 * np.isin(stamps.hour, range(8, 18))[:, None]
        case "shift":
            return 3.0 * (t >= start) * most * rng.choice([-1, 1], size)
        case "shutdown":
            return -3.0 * ((t >= start) & (t < start + steps // 8)) * most
    return 0


def _run(weights, pushes):
    """pushes[..., step, column] pass through the system, which starts at rest."""
    values, spread = np.zeros_like(pushes), np.linalg.inv(np.eye(weights.shape[1]) - weights[0])
    for t in range(pushes.shape[-2]):
        past = sum(values[..., t - lag, :] @ weights[lag] for lag in range(1, min(t + 1, len(weights))))
        values[..., t, :] = (pushes[..., t, :] + past) @ spread
    return values


def _lingering(noise, carry):
    return _run(np.array([[[0]], [[carry]]]), noise)


def _slow(rng, steps, carry):
    """A series with this autocorrelation, and a variance of 1."""
    return _lingering(rng.standard_normal((steps, 1)), carry) * np.sqrt(1 - carry**2)
