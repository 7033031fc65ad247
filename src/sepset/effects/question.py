"""Which values of the cause an effect compares, and what it measures of the outcome."""

import math
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset.data.table import Table
from sepset.effects.terms import (
    MOST_INDICATORS,
    Number,
    baseline,
    complete_rows,
    indicators,
    numerals,
    other_levels,
)
from sepset.effects.wording import setting

FEWEST_CASES = 5  # at a level that is compared: with fewer, its standard error means little

Setting = float | str


class Question:
    """It sets the cause to each of `highs` instead of `low`: a category's codes, or the table's numbers."""

    def __init__(self, table: Table, cause: int, outcome: int, values: Any, level: Any) -> None:
        self.table, self.cause, self.outcome = table, cause, outcome
        self.warnings: list[str] = []
        self.number = None if table.levels[cause] else Number(table, cause)
        pair = None if values is None else _pair(values)
        self.low, self.highs = self._numbers(self.number, pair) if self.number else self._levels(pair)
        self._scores = numerals(table, outcome) if level is None else None
        self._shares = self._outcome_levels(level)

    def targets(self, values: np.ndarray) -> tuple[np.ndarray, float]:
        """What is fitted in the outcome's place, as targets by rows, and the unit that it is in."""
        if self._shares is not None:
            return indicators(values, self._shares), 1.0
        if self._scores is not None:
            return self._scores[values][None], 1.0
        unit = float(self.table.scale[self.outcome]) or 1.0
        return (values - self.table.center[self.outcome])[None] / unit, unit

    def comparisons(self) -> list[tuple[Setting, Setting, str | None]]:
        """(low, high, the outcome's level) as the user would write them, by `highs` and then by target."""
        labels = self.table.labels[self.outcome]
        levels = [None] if self._shares is None else [str(labels[code]) for code in self._shares]
        return [(self.shown(self.low), self.shown(high), level) for high in self.highs for level in levels]

    def shown(self, value: Any) -> Setting:
        if not self.number:
            return str(self.table.labels[self.cause][value])
        return math.exp(value) if self.table.names[self.cause] in self.table.logged else float(value)

    def _numbers(self, number: Number, pair: list[Any] | None) -> tuple[Any, list[Any]]:
        if pair is None:
            return number.low, [number.high]
        name = self.table.names[self.cause]
        logged = name in self.table.logged
        low, high = given = [_as_number(value) for value in pair]
        if not all(math.isfinite(value) and (value > 0 or not logged) for value in given) or low == high:
            kind = "positive numbers" if logged else "numbers"
            raise InputError(f"values must be two different {kind} for {name!r}, not {quoted(pair)}.")
        first, last = map(self.shown, number.usual)
        if outside := [f"{value:g}" for value in given if not float(first) <= value <= float(last)]:
            self.warnings.append(
                f"{name!r} is set to {' and '.join(outside)}, outside the data: 98% of it lies from "
                f"{setting(first, last)} to {setting(last, first)}. The estimate is an extrapolation."
            )
        return (math.log(low), [math.log(high)]) if logged else (low, [high])

    def _levels(self, pair: list[Any] | None) -> tuple[Any, list[Any]]:
        name, tally = self.table.names[self.cause], self._tally(self.cause)
        if pair is not None:
            low, high = (self._code(self.cause, value) for value in pair)
            if low == high:
                raise InputError(f"values must be two different levels of {name!r}, not {quoted(pair)}.")
            return low, [high]
        low = baseline(tally)
        others = other_levels(tally, low).tolist()
        if len(others) > MOST_INDICATORS:
            raise InputError(f"{name!r} has {len(tally):,} levels. Name two with values= or --values.")
        highs = [code for code in others if tally[code] >= FEWEST_CASES] or others
        if rare := [self.shown(code) for code in others if code not in highs]:
            self.warnings.append(f"These levels of {name!r} have too few rows to compare: {quoted(rare, 8)}.")
        return low, highs

    def _outcome_levels(self, level: Any) -> np.ndarray | None:
        name, levels = self.table.names[self.outcome], self.table.levels[self.outcome]
        if level is not None:
            if not levels:
                raise InputError(
                    f"level names a level of the outcome, but {name!r} is a number. Leave it out."
                )
            return np.array([self._code(self.outcome, level)])
        if not levels or self._scores is not None:
            return None
        if levels > MOST_INDICATORS:
            raise InputError(f"{name!r} has {levels:,} levels. Name one with level= or --level.")
        return np.array([1]) if levels == 2 else np.arange(levels)

    def _tally(self, column: int) -> np.ndarray:
        return complete_rows(self.table, [column]).tally(column, self.table.levels[column])

    def _code(self, column: int, value: Any) -> int:
        """By its spelling, or else by its value, so that 1, 1.0 and True all find the level "1"."""
        labels = [str(label) for label in self.table.labels[column]]
        if str(value) in labels:
            return labels.index(str(value))
        for code, label in enumerate(labels):
            if _as_number(label) == _as_number(value):
                return code
        raise unknown(f"level of {self.table.names[column]!r},", value, labels)


def _pair(values: Any) -> list[Any]:
    pair = list(values) if isinstance(values, Iterable) and not isinstance(values, str | set) else []
    if len(pair) != 2:
        raise InputError(f"values takes two values of the cause, as in values=(low, high), not {values!r}.")
    return pair


def _as_number(value: Any) -> float:
    """NaN for what is not one."""
    try:
        return float(
            value if isinstance(value, numbers.Real) else _TRUTHS.get(str(value).lower(), str(value))
        )
    except (ValueError, OverflowError):
        return math.nan


_TRUTHS = {"false": "0", "true": "1"}
