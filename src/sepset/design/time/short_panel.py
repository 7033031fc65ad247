"""A short panel, freed of its units' levels without Nickell's (1981) bias.

Subtracting a unit's mean ties its past to its present noise. So a model is fitted instead, and the search
gets rows that have the model's covariance.
"""

from functools import partial

import numpy as np

from sepset.data.table import Table
from sepset.design.background import VANISHED, Background, group_means, indicators_of, spread_of, with_columns
from sepset.design.time.calendar import by_wave, calendar_of, group_lines, unit_background
from sepset.design.time.lagging import ages, earlier_rows, rows_per_unit, time_of, timeline_of, units_of
from sepset.design.time.panel_model import PanelModel, fit_panel, unit_shapes
from sepset.stats.regression import residuals

LONG_PANEL = 30  # waves, from which a unit's mean is nearly free of any one step's noise
_UNITS_PER_WAVE = 5  # from which false arrows began in simulated panels of 30 waves
_UNITS_PER_PAST_COPY = 3
_MOST_WORK = (
    3e8  # the sum of the cubes of the patterns' gaps; a round then takes about a twentieth of a second
)
_UNEQUAL = 0.4  # the spread of the units' log sizes, at which half of their worth is lost
_SWEEPS, _SIZE_ROUNDS = 20, 3
_MOST_LEVELS = 30
_RIDGE = 1e-8


def has_few_waves(table: Table) -> bool:
    spent_on_lags = 0 if table.lags is None else int(table.lags.max())
    return table.roles.unit is not None and rows_per_unit(table) + spent_on_lags < LONG_PANEL


def is_short_panel(table: Table) -> bool:
    """Whether the bias would show. It falls with the waves, but many units make a small one plain."""
    if has_few_waves(table):
        return True
    if table.roles.unit is None or timeline_of(table).unit_trends or timeline_of(table).unit_cycle:
        return False
    waves = rows_per_unit(table)
    return table.rows / waves >= _UNITS_PER_WAVE * waves


def modelled_panel(table: Table, lags: int) -> Table | None:
    """The lagged table, or None if there are too few units or waves. A category becomes a number.

    Its past is as it was, less each unit's mean, and its present is what the past predicts, plus residuals.
    Both are stretched to the model's covariance.
    """
    table, size = _as_numbers(table), len(table.names)
    grid = _affordable(_row_grid(table), table)
    grid = grid[:, : np.flatnonzero((grid >= 0).any(axis=0))[-1] + 1]
    windows = grid.shape[1] - lags
    follows = (grid[:, lags:] >= 0) & (grid[:, lags - 1 : -1] >= 0) if windows > 1 else np.zeros((0, 0), bool)
    growing = timeline_of(table).unit_trends
    own = 2 if growing else 1  # terms for each unit
    if np.count_nonzero(follows.sum(axis=1) > own) < _UNITS_PER_PAST_COPY * (lags * size + 1):
        return None

    left = np.column_stack([_less_calendar(table, values, calendar_of(table)) for values in table.columns])
    left = _evened(table, left) if by_wave(table) else left
    scale = np.array([spread_of(values) or 1 for values in left.T])
    values = np.where(grid[..., None] < 0, np.nan, left[grid] / scale)
    rows = _model_rows(fit_panel(values, lags, growing), follows, unit_shapes(windows, growing)) * np.tile(
        scale, lags + 1
    )

    seen = np.mean(~np.isnan(values), axis=2)
    pairs = (seen[:, lags:] * seen[:, lags - 1 : -1]).sum()
    # From simulated panels of 4 to 12 waves. A line costs as much again as a level.
    cases = pairs * ((windows - own) ** 2 / (windows * (windows + own))) ** own
    wide = table.take(grid[:, lags:][follows]).select(list(range(size)) * (lags + 1))
    columns = list(np.ascontiguousarray((rows + wide.center).T))
    wide = with_columns(wide, columns, lags=np.repeat(np.arange(lags, -1, -1), size))
    return wide.with_roles(worth=cases / wide.rows)


def _row_grid(table: Table) -> np.ndarray:
    """Units by waves since their first: the row, or -1. A unit that spans many waves is cut into several."""
    age, units = ages(table), units_of(table)
    span = age[np.searchsorted(units, units, side="right") - 1] + 1
    stretch, wave = np.divmod(age, np.ceil(span / np.ceil(span / LONG_PANEL)).astype(np.int64))
    opens = np.append(True, (np.diff(units) != 0) | (np.diff(stretch) != 0))
    grid = np.full((np.count_nonzero(opens), wave.max() + 1), -1)
    grid[np.cumsum(opens) - 1, wave] = np.arange(table.rows)
    return grid[np.count_nonzero(grid >= 0, axis=1) > 1] if np.any(~opens) else grid


def _affordable(grid: np.ndarray, table: Table) -> np.ndarray:
    """All units; or of a very large and ragged panel, those with the fewest gaps."""
    size = len(table.names)
    absent = ~np.column_stack([table.present(v) for v in range(size)])
    gaps = (absent[grid] | (grid[..., None] < 0)).reshape(len(grid), -1)
    _, firsts, which = np.unique(np.packbits(gaps, axis=1), axis=0, return_index=True, return_inverse=True)
    work = (size + gaps[firsts].sum(axis=1)) ** 3.0
    order = np.argsort(work, kind="stable")
    count = max(
        np.searchsorted(np.cumsum(work[order]), _MOST_WORK), 2 * _UNITS_PER_PAST_COPY * (2 * size + 1)
    )
    return grid[np.isin(which.ravel(), order[:count])]


def _less_calendar(table: Table, values: np.ndarray, calendar: Background) -> np.ndarray:
    """The calendar is fitted beside the units' levels, lest those who drop out pass for a trend."""
    units, levels = unit_background(table), np.zeros(table.rows)
    for _ in range(_SWEEPS):
        left = calendar.residual(values - levels) + levels
        levels = left - units.residual(left)
    return left - np.nanmean(left)


def _evened(table: Table, left: np.ndarray) -> np.ndarray:
    """`left` is rows by columns, less the calendar. If a few large units would decide all, it is made anew.

    The waves may hide the sizes, and so may their means, which carry the large units' noise to the small
    ones. So the first guess is the less even of those with and without the waves.
    """
    guesses = (_unit_sizes(table, values) for values in (left, np.column_stack(table.columns)))
    sizes = max(guesses, key=lambda each: 0 if each is None else np.log(each).std())
    for _ in range(_SIZE_ROUNDS):
        if sizes is None:
            break
        left = np.column_stack([_per_size(table, values, sizes) for values in table.columns])
        sizes = _unit_sizes(table, left * sizes[:, None])
    return left


def _unit_sizes(table: Table, left: np.ndarray) -> np.ndarray | None:
    """For each row, how far its unit moves from wave to wave, if the units differ greatly in that."""
    units, earlier = units_of(table), earlier_rows(table, 1)
    logs = []
    for values in left.T:
        steps = np.where(earlier < 0, np.nan, values - values[earlier])
        variances = group_means(units, None, (steps - group_means(units, None, steps)) ** 2)
        logs.append(np.ma.log(variances - (VANISHED * spread_of(values)) ** 2) / 2)
    # A size is what all the columns have in common. One column's own swings may be those of a cause.
    centred = np.ma.array([each - each.mean() for each in logs if 2 * each.count() > table.rows])
    if len(centred) < 2:
        return None
    common = centred.mean(axis=0)
    chance = centred.var(axis=0, ddof=1).mean() / len(centred)
    if not (real := common.var() - chance) > _UNEQUAL**2:
        return None
    return np.exp(common.filled(0) * real / common.var())


def _per_size(table: Table, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Less the calendar, and divided by the unit's size. That keeps the slopes, and lets every unit count.

    A wave may move all units by the same amount, or each in proportion to its size.
    """
    waves = np.unique(time_of(table), return_inverse=True)[1]
    calendar = Background([partial(group_lines, waves, 1 / sizes)], 2 * (int(waves.max()) + 1))
    values = (values - np.nanmean(values)) / sizes
    return _less_calendar(table, values, calendar)


def _model_rows(model: PanelModel, follows: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """A row for each visit that follows another: its past, and then its present."""
    windows = follows.shape[1]
    lags = model.filled.shape[1] - windows
    copies = np.concatenate([model.filled[:, first : first + windows] for first in range(lags + 1)], axis=2)
    copies = (copies - shapes @ (shapes.T @ copies) / windows)[follows].T
    past, present = np.vsplit(copies - copies.mean(axis=1, keepdims=True), [len(model.slopes)])
    # The residuals' tie to the past varies along a unit's waves, and would pass for a curve.
    signs = np.where(np.nonzero(follows)[0] % 2, -1, 1)
    noise = residuals(residuals(present, past) * signs, np.vstack([past, np.ones(len(signs))]))
    past = _stretched(past, model.within)
    return np.vstack([past, model.slopes.T @ past + _stretched(noise, model.noise)]).T


def _stretched(values: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return _root(covariance) @ np.linalg.solve(_root(values @ values.T / values.shape[1]), values)


def _root(covariance: np.ndarray) -> np.ndarray:
    """The symmetric one, which does not depend on the order of the columns."""
    variances, axes = np.linalg.eigh(covariance)
    return axes * np.sqrt(np.maximum(variances, _RIDGE * variances.max())) @ axes.T


def _as_numbers(table: Table) -> Table:
    """Each category with one number per level: 0 and 1, or those most correlated with all else."""
    if not table.levels.any():
        return table
    blocks = [
        indicators_of(table, v, _MOST_LEVELS)
        if table.levels[v]
        else [(values - table.center[v]) / table.scale[v]]
        for v, values in enumerate(table.columns)
    ]
    owners = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    features = np.nan_to_num([values for block in blocks for values in block])
    around = _with_neighbours(table, features)
    columns = list(table.columns)
    for v in np.flatnonzero(table.levels).tolist():
        codes, scores = table.columns[v], np.arange(table.levels[v], dtype=np.float64)
        if table.levels[v] > 2 and blocks[v]:
            others = np.append(owners != v, np.ones(2 * len(owners), bool))
            shared = features[owners == v] @ around[others].T
            axis = np.linalg.eigh(shared @ shared.T)[1][:, -1]
            scores[:] = 0
            scores[codes[codes >= 0]] = (axis @ features[owners == v])[codes >= 0]
            if scores[-1] < scores[0]:
                scores = -scores
        columns[v] = np.append(scores, np.nan)[codes]
    return with_columns(table, columns, levels=np.zeros_like(table.levels), labels=((),) * len(columns))


def _with_neighbours(table: Table, features: np.ndarray) -> np.ndarray:
    """The features, and then those of each unit's last visit and of its next."""
    same_unit = np.diff(units_of(table)) == 0
    last = np.pad(np.where(same_unit, features[:, :-1], 0), [(0, 0), (1, 0)])
    coming = np.pad(np.where(same_unit, features[:, 1:], 0), [(0, 0), (0, 1)])
    return np.vstack([features, last, coming])
