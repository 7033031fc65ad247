"""Rows so far from the rest that each could pay for an edge by itself.

Rows that another column explains are not odd. They are a rare event, which may be the very finding.
"""

import math
from dataclasses import replace

import numpy as np

from sepset._errors import listed, quoted
from sepset._memory import memory_order
from sepset._notice import Notice, Value
from sepset.data.table import Table

# Tuned so that t(3), log-normal and zero-inflated tables of 100 to 50,000 rows keep every row.
_LEAST_ROWS, _LEAST_TAIL, _TAIL_SHARE = 100, 5, 0.015
_DECADES = 4  # of rarity, by which a row must lie beyond the tail of the others
_MOST_COLUMNS, _LEAST_VALUES = 100, 10
_CHANCE_OF_EXPLANATION = 0.01  # shared among the columns
_FAR = 4  # standard deviations: a column that is this far out in most odd rows cannot be what explains them
_MOST_EVENTS = 10  # groups of odd rows, each of which takes a pass over the table
_RARE = 0.1  # of the rows


def without_odd_rows(table: Table, leave_out: bool) -> tuple[Table, list[Notice]]:
    """The table, less its odd rows if they are to be left out, and a warning that names them."""
    rows, columns = _odd_rows(table)
    if table.targeted is not None:  # an experiment may set a column as far out as it likes
        rows = rows[~table.targeted[table.roles.environment, :][rows].any(axis=1)]
    if not len(rows):
        return table, []
    positions = rows if table.roles.origin is None else np.sort(table.roles.origin[rows])
    names = sorted(table.names[v] for v in columns)
    places = listed([f"{row + 1:,}" for row in positions])
    figures: dict[str, Value] = {"rows": len(rows)}
    said = f"A few odd values dominate {quoted(names, 6)}, and could make edges by themselves: "
    said += f"{'row' if len(rows) == 1 else 'rows'} {places} (counting from 1)."
    if not leave_out:
        return table, [Notice("odd-rows", said, "Correct them, or remove those rows.", names, figures)]
    table = table.take(np.delete(np.arange(table.rows), rows))
    center, scale = table.center.copy(), table.scale.copy()
    for v in np.flatnonzero(table.levels == 0).tolist():
        values = (table.columns[v][table.present(v)] - center[v]) / scale[v]
        if len(values):
            center[v], scale[v] = center[v] + scale[v] * values.mean(), scale[v] * (values.std() or 1)
    remedy = "Such rows are left out; to keep them, use keep_odd_rows=True or --keep-odd-rows."
    return replace(table, center=center, scale=scale), [
        Notice("odd-rows-left-out", said, remedy, names, figures)
    ]


def _odd_rows(table: Table) -> tuple[np.ndarray, list[int]]:
    """Those whose Mahalanobis distance is far past where the others' tail would lead, and their columns."""
    nothing: tuple[np.ndarray, list[int]] = np.empty(0, np.int64), []
    if not table.columns or table.rows < _LEAST_ROWS or table.counts is not None:
        return nothing
    # A row with e in two columns gains e^4 / N.
    least = math.sqrt(table.rows * (math.log(table.rows) + 2 * math.log(len(table.names))))
    reach = {}
    for v in (v for v in memory_order(table.columns) if not table.levels[v]):
        values, center = table.columns[v], table.center[v]
        far = max(np.fmax.reduce(values) - center, center - np.fmin.reduce(values)) / table.scale[v]
        if far > math.sqrt(least) / 2 and len(np.unique(values[table.present(v)])) >= _LEAST_VALUES:
            reach[v] = far
    if not reach:
        return nothing
    others = [v for v in np.flatnonzero(table.levels == 0).tolist() if v not in reach]
    columns = [*sorted(reach, key=lambda v: (-reach[v], v)), *others][: min(_MOST_COLUMNS, table.rows // 5)]
    z = np.nan_to_num(np.array([(table.columns[v] - table.center[v]) / table.scale[v] for v in columns]))
    tail = max(_LEAST_TAIL, int(_TAIL_SHARE * table.rows))
    usual = np.sort(np.argpartition(np.square(z).sum(axis=0), -tail)[:-tail])
    kept = z[:, usual]
    spread = kept.std(axis=1, keepdims=True)
    varying = spread[:, 0] > 1e-12 * abs(kept).max(axis=1)
    z = (z - kept.mean(axis=1, keepdims=True))[varying] / spread[varying]
    if not len(z):
        return nothing
    # The ridge keeps a row that only breaks an exact relation from seeming far away.
    covariance = z[:, usual] @ z[:, usual].T / len(usual) + 1e-2 * np.eye(len(z))
    distances = np.vecdot(z.T, (np.linalg.inv(covariance) @ z).T)
    outer, inner = np.sort(distances)[[-tail - 1, -10 * tail]]
    bar = max(2 * least, outer * (outer / max(inner, 1e-12)) ** (math.log10(tail) + _DECADES))
    rows = np.flatnonzero(distances > bar)
    measured, sizes = np.array(columns)[varying], abs(z[:, rows])
    extreme = sizes > sizes.max(axis=0, initial=0) / 2  # columns by odd rows
    unexplained = np.ones(len(rows), bool)
    events = np.unique(extreme[extreme.sum(axis=1) > 1], axis=0)
    for event in events[np.argsort(-events.sum(axis=1), kind="stable")[:_MOST_EVENTS]]:
        far = measured[np.median(sizes[:, event], axis=1) > _FAR]
        if _is_explained(table, rows[event], set(far.tolist())):
            unexplained &= ~event
    extremes = sizes[:, unexplained].max(axis=1, initial=0)
    return rows[unexplained], measured[extremes > extremes.max() / 2].tolist()


def _is_explained(table: Table, rows: np.ndarray, far: set[int]) -> bool:
    """Whether a column tells these rows from the others, as a flag for fraud does."""
    bar = math.log(_CHANCE_OF_EXPLANATION / len(table.names))
    for v in range(len(table.names)):
        present = table.present(v)
        values, own = table.columns[v][present], table.columns[v][rows[present[rows]]]
        if len(own) > 1 and _log_chance_alike(values, own, bool(table.levels[v]), v in far) < bar:
            return True
    return False


def _log_chance_alike(values: np.ndarray, own: np.ndarray, is_category: bool, is_far: bool) -> float:
    """That as many of `own` as do would share one level of `values`, or lie so far to one side, by chance."""
    if is_category:
        shares, held = np.bincount(values) / len(values), np.bincount(own, minlength=int(values.max()) + 1)
        chances = [_log_tail(int(held[level]), len(own), shares[level]) for level in np.flatnonzero(held)]
        return min(chances) + math.log(len(shares))
    usual = np.median(values)
    if (share := np.mean(values != usual)) < _RARE:  # an amount that is zero but for an event
        return _log_tail(int(np.count_nonzero(own != usual)), len(own), float(share))
    if is_far:
        return 0.0
    half = len(own) // 2
    middle = np.sort(own)[[half, -half - 1]]
    low, high = float(np.mean(values <= middle[0])), float(np.mean(values >= middle[1]))
    return min(_log_tail(half + 1, len(own), low), _log_tail(half + 1, len(own), high)) + math.log(len(own))


def _log_tail(hits: int, draws: int, share: float) -> float:
    """Chernoff's bound on the logarithm of the chance of so many hits."""
    if hits < 2 or hits <= draws * share:
        return 0.0
    misses = draws - hits
    bound = hits * math.log(draws * share / hits)
    return bound + misses * math.log(draws * (1 - share) / misses) if misses else bound
