"""Far-out values that repeat, such as -200 or 9999, which are often codes for a missing cell."""

from typing import NamedTuple

import numpy as np

from sepset.data.check.column import Column
from sepset.data.source import Remarks, spell

FAR = 4  # standard deviations of the other values, between the nearest of them and the suspect
APART = 0.5  # enough for a value that is a usual code, or that is far out in another column


class _Extreme(NamedTuple):
    name: str
    value: float
    distance: float


def note_sentinels(columns: list[Column], remarks: Remarks) -> None:
    extremes = [extreme for column in columns for extreme in _repeated_extremes(column)]
    codes = {extreme.value for extreme in extremes if extreme.distance > FAR and extreme.value != 0}
    for name, value, distance in extremes:
        usual = value in codes or (abs(value) >= 99 and set(spell(abs(value))) == {"9"})
        if distance > (APART if usual else FAR):
            note_code(name, value, remarks)


def note_code(name: str, value: float, remarks: Remarks) -> None:
    code = spell(value)
    remarks.add(
        f"The value {code} repeats, far from the others, in",
        repr(name),
        f"If it means missing, say so with missing=[{code}] or --missing={code}.",
    )


def _repeated_extremes(column: Column) -> list[_Extreme]:
    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    found = []
    for value in (values.min(), values.max()):
        others = values[values != value]
        if len(values) - len(others) < 2 or len(others) < 10:
            continue
        with np.errstate(all="ignore"):
            distances = abs(others - value)
            distance = 1 / (distances / distances.min()).std()
        if np.isfinite(distance):
            found.append(_Extreme(column.name, float(value), float(distance)))
    return found
