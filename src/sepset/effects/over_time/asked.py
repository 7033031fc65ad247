"""The change that is asked about, and the outcome as a number."""

import math
import numbers
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.data.source import spell
from sepset.data.table import Table


class Asked(NamedTuple):
    cause: int
    outcome: int
    level: int | None  # the outcome's, if it is a category
    low: float  # for a category, its level's code; for a number, in the table's units
    high: float
    by_default: bool  # the user named no values


def asked_of(table: Table, cause: str, outcome: str, values: object, level: object) -> Asked:
    x, y = table.index[cause], table.index[outcome]
    return Asked(x, y, _level(table, y, level), *_values(table, x, values), by_default=values is None)


def outcome_values(table: Table, asked: Asked) -> np.ndarray:
    values = table.columns[asked.outcome]
    return values if asked.level is None else np.where(values < 0, np.nan, values == asked.level)


def _level(table: Table, outcome: int, level: object) -> int | None:
    name = table.names[outcome]
    if not table.levels[outcome]:
        if level is not None:
            raise InputError(f"level is for an outcome that is a category, and {name!r} is a number.")
        return None
    if level is not None:
        return _code(table, outcome, level)
    if table.levels[outcome] > 2:
        raise InputError(
            f"An effect over time follows one level of {name!r}. Choose it with level= or --level, from "
            f"{quoted(table.labels[outcome], 10)}."
        )
    return 1


def _values(table: Table, cause: int, values: object) -> tuple[float, float]:
    name = table.names[cause]
    if values is None:
        if table.levels[cause] > 2:
            raise InputError(
                f"An effect over time compares two levels of {name!r}. Choose them with values= or "
                f"--values, from {quoted(table.labels[cause], 10)}."
            )
        return 0, 1
    if isinstance(values, str) or not isinstance(values, Sequence | np.ndarray) or len(values) != 2:
        raise InputError(f"values must be two values of {name!r}, as in (0, 1), not {values!r}.")
    read = _code if table.levels[cause] else _number
    low, high = (read(table, cause, value) for value in values)
    if low == high:
        raise InputError(f"values must be two different values of {name!r}, not {values!r}.")
    return low, high


def _code(table: Table, column: int, label: object) -> int:
    text = spell(label) if isinstance(label, float) else str(label).strip()
    if text not in table.labels[column]:
        raise unknown(f"level of {table.names[column]!r},", text, table.labels[column])
    return table.labels[column].index(text)


def _number(table: Table, column: int, value: object) -> float:
    name = table.names[column]
    try:
        number = float(value) if isinstance(value, str | numbers.Real) else math.nan
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name!r} is a number, so values must be numbers, not {value!r}.")
    if name not in table.logged:
        return number
    if number <= 0:
        raise InputError(f"{name!r} is in logarithms, so values must be above 0, not {value!r}.")
    return math.log(number)
