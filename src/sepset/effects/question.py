"""Which values of the cause an effect compares, and what it measures of the outcome."""

import math
import numbers
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._figures import setting
from sepset._notice import Notice
from sepset.data.table import Table
from sepset.effects.record import Setting
from sepset.effects.terms import (
    MOST_INDICATORS,
    Number,
    baseline,
    complete_rows,
    numerals,
    other_levels,
)

FEWEST_CASES = 5  # at a level that is compared: with fewer, its standard error means little
_MOST_BRIEF = 5  # levels that a ranking sets against the commonest


class Question:
    """It sets the cause to each of `highs` instead of `low`: a category's codes, or the table's numbers."""

    def __init__(
        self, table: Table, cause: int, outcome: int, values: Any, level: Any, brief: bool = False
    ) -> None:
        self.table, self.cause, self.outcome = table, cause, outcome
        self.notices: list[Notice] = []
        self.number = None if table.levels[cause] else Number(table, cause)
        pair = None if values is None else _pair(values)
        self.low, self.highs = self._numbers(self.number, pair) if self.number else self._levels(pair, brief)
        self._shares = _outcome_shares(table, outcome, level)
        self._scores = numerals(table, outcome) if self._shares is None else None
        # What is fitted in turn: the shares of these levels of the outcome, or for None its mean.
        self.levels = _labels(table, outcome, self._shares)

    def target(self, values: np.ndarray, which: int) -> np.ndarray:
        """What is fitted in the outcome's place, for one of `levels`."""
        if self._shares is not None:
            return (values == self._shares[which]).astype(float)
        return values if self._scores is None else self._scores[values]

    def comparisons(self) -> list[tuple[Setting, Setting, str | None]]:
        """(low, high, the outcome's level) as the user would write them, by `highs` and then by level."""
        return [
            (self.shown(self.low), self.shown(high), level) for high in self.highs for level in self.levels
        ]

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
            finding = (
                f"{name!r} is set to {' and '.join(outside)}, outside the data: 98% of it lies from "
                f"{setting(first, last)} to {setting(last, first)}. The estimate is an extrapolation."
            )
            self.notices.append(Notice("extrapolation", finding, "Compare values in that range.", [name]))
        return (math.log(low), [math.log(high)]) if logged else (low, [high])

    def _levels(self, pair: list[Any] | None, brief: bool) -> tuple[Any, list[Any]]:
        name = self.table.names[self.cause]
        tally = complete_rows(self.table, [self.cause]).tally(self.cause, self.table.levels[self.cause])
        if pair is not None:
            low, high = (level_code(self.table, self.cause, value) for value in pair)
            if low == high:
                raise InputError(f"values must be two different levels of {name!r}, not {quoted(pair)}.")
            return low, [high]
        if np.count_nonzero(tally) < 2:
            raise InputError(
                f"The rows that can be used have one value of {name!r}, so there is nothing to compare."
            )
        if brief and (scores := numerals(self.table, self.cause)) is not None:
            return _quartile_levels(tally, scores)
        low = baseline(tally)
        others = other_levels(tally, low).tolist()
        if brief:
            others = sorted(sorted(others, key=lambda code: -tally[code])[:_MOST_BRIEF])
        if len(others) > MOST_INDICATORS:
            raise InputError(f"{name!r} has {len(tally):,} levels. Name two with values= or --values.")
        highs = [code for code in others if tally[code] >= FEWEST_CASES] or others
        if rare := [self.shown(code) for code in others if code not in highs]:
            finding = f"These levels of {name!r} have too few rows to compare: {quoted(rare, 8)}."
            self.notices.append(Notice("levels-not-compared", finding, columns=[name]))
        return low, highs


def _outcome_shares(table: Table, outcome: int, level: object) -> list[int] | None:
    """The levels whose shares are measured; None for a number or a count, whose mean is."""
    name, levels = table.names[outcome], table.levels[outcome]
    if level is not None:
        if not levels:
            raise InputError(f"level names a level of the outcome, but {name!r} is a number. Leave it out.")
        return [level_code(table, outcome, level)]
    if not levels or numerals(table, outcome) is not None:
        return None
    if levels > MOST_INDICATORS:
        raise InputError(f"{name!r} has {levels:,} levels. Name one with level= or --level.")
    return [1] if levels == 2 else list(range(levels))


def _labels(table: Table, outcome: int, shares: list[int] | None) -> list[str | None]:
    return [None] if shares is None else [str(table.labels[outcome][code]) for code in shares]


def level_code(table: Table, column: int, value: object) -> int:
    """By its spelling, or else by its value, so that 1, 1.0 and True all find the level "1"."""
    labels = [str(label) for label in table.labels[column]]
    if str(value) in labels:
        return labels.index(str(value))
    for code, label in enumerate(labels):
        if _as_number(label) == _as_number(value):
            return code
    raise unknown(f"level of {table.names[column]!r},", value, labels)


def outcome_level(table: Table, outcome: int, level: Any) -> str | None:
    """The one thing to measure of an outcome: a level's share, or for None its mean."""
    levels = _labels(table, outcome, _outcome_shares(table, outcome, level))
    if len(levels) > 1:
        raise InputError(
            f"{table.names[outcome]!r} has the levels {quoted(levels, 8)}, and a ranking is of the share "
            "of one. Name it with level= or --level."
        )
    return levels[0]


def tails(table: Table, cause: int) -> list[tuple[float, float]]:
    """From a number's or a count's lowest decile to its median, and from there to its highest decile."""
    rows = table.complete_rows([cause])
    values, counts = table.columns[cause][rows], None if table.counts is None else table.counts[rows]
    if table.levels[cause]:
        if (scores := numerals(table, cause)) is None:
            return []
        values = scores[values]
    points = np.unique(np.quantile(values, [0.1, 0.5, 0.9], weights=counts, method="inverted_cdf"))
    return list(pairwise((np.exp(points) if table.names[cause] in table.logged else points).tolist()))


def _quartile_levels(tally: np.ndarray, scores: np.ndarray) -> tuple[int, list[int]]:
    """A count's quartiles, as for a number; or where they coincide, that level and the next commonest."""
    order = np.argsort(scores)
    low, high = order[np.searchsorted(np.cumsum(tally[order]), np.array([0.25, 0.75]) * tally.sum())].tolist()
    if low == high:
        low, high = sorted(np.argsort(-tally, kind="stable")[:2].tolist(), key=scores.__getitem__)
    return low, [high]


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
