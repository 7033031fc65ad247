"""Columns that are only another's logarithm or power, as in a file that was prepared for a regression."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sepset.data.check.aside import Aside
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column
from sepset.data.check.profile import Profile
from sepset.data.remarks import Remarks

_HEAD = 64  # rows, whose rises and falls a copy must share
_MOST_ALIKE = 30  # columns that share them; more are trends in a sorted table, or mostly zeros
_FEWEST_VALUES = 10  # any few values fit some power
_ROUNDING = 1e-3  # in standard deviations


def set_aside_rescaled(summary: Profile, choices: Choices, remarks: Remarks) -> None:
    """The plain column stays, unless the question or the knowledge names only its copy."""
    if not (summary.low >= 0).any():
        return
    for a, b in _moving_together([c for c in summary.columns if not (c.aside or c.counts)]):
        if a.aside or b.aside:
            continue
        if _rescales(a.values, b.values):
            plain, other = a, b
        elif _rescales(b.values, a.values):
            plain, other = b, a
        else:
            continue
        for copy, kept in ((other, plain), (plain, other)):
            if not (copy.forced or copy.name in choices.protected):
                copy.aside, copy.note = Aside.COPY, f"{kept.name!r} on another scale"
                remedy = "To keep the other instead, use drop= or --drop."
                detail = f"of {kept.name!r}, on another scale"
                remarks.add("copied-column", "Set aside as a copy", copy.name, remedy, detail)
                break


def _moving_together(columns: list[Column]) -> Iterator[tuple[Column, Column]]:
    if len(columns) < 2:
        return
    heads = np.array([column.values[:_HEAD] for column in columns])
    alike = defaultdict(list)
    for column, signs in zip(columns, _signs(heads)):
        alike[signs.tobytes()].append(column)
    # The logarithm of 0 is usually saved as a gap or as 0.
    filled = abs(heads) > 0
    for i in np.flatnonzero(~filled.all(axis=1) & (filled.sum(axis=1) >= _FEWEST_VALUES)):
        alike[b"filled" + _signs(heads[i, filled[i]]).tobytes()].append(columns[i])
    for group in alike.values():
        if len(group) <= _MOST_ALIKE:
            yield from combinations(group, 2)


def _signs(values: np.ndarray) -> np.ndarray:
    steps = np.diff(values)
    return (steps > 0).astype(np.int8) - (steps < 0)


def _rescales(plain: np.ndarray, other: np.ndarray) -> bool:
    """Whether `other` is a logarithm of `plain`, or a power above the first, and not simply a multiple."""
    positive, present = plain > 0, ~np.isnan(plain)
    if (plain < 0).any() or np.isnan(other[positive]).any() or not np.isnan(other[~present]).all():
        return False
    x, y = plain[positive], other[positive]
    if len(np.unique(x)) < _FEWEST_VALUES or len(np.unique(other[plain == 0])) > 1 or _slope(x, y):
        return False
    if _slope(np.log(x), y) or _slope(np.log1p(x), y):
        return True
    return bool(y.min() > 0 and _slope(np.log(x), np.log(y)) > 1)


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    """Of the line on which the points lie, or 0 if they lie on none."""
    with np.errstate(all="ignore"):
        x, y = x - x.mean(), y - y.mean()
        slope = float(x @ y / (x @ x))
        return slope if np.std(y - slope * x) < _ROUNDING * np.std(y) else 0.0
