"""The fit of one column on its parents, and what it says of each."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from sepset.data.table import Table
from sepset.effects.amounts import may_be_amounts, move_as_amounts
from sepset.effects.terms import (
    MOST_INDICATORS,
    Number,
    baseline,
    counted_rows,
    indicators,
    numerals,
    other_levels,
)
from sepset.stats.regression import LeastSquares

_MOST_LEVELS_SHOWN = 8  # of a parent's contrasts, and of a child's shares
# Curves are judged as if on at most this many cases, so a bend under 0.3% of the noise stays a line.
_CURVE_CASES = 5000
_CURVE_GAIN = 10  # by how much a curve must lower the AIC; on linear workloads this costs no accuracy
_CASES_PER_CURVE = 30  # ten for each coefficient that it adds
_BIN_GAIN = 13  # a chi-square on 7 bins: about 1 line in 30 passes, and nearly every curve worth keeping
# A level is compared only if it has more than a handful of rows, or a fair part of a tiny table's.
_HANDFUL, _PART_OF_TINY_TABLE = 10, 0.15
_COMMON_SHARE = 0.1  # of the commonest level's rows; rarer levels are compared only if no others can be
_ALIASED = 1e-3  # far above rounding, and far below the share of a feature that others determine
_BACKTRACK = 0.1  # a spline wiggles where a curve levels off, by up to about this share of its range


class Family:
    """`number` gives a number column's quantiles, which all its families share."""

    def __init__(self, table: Table, number: Callable[[int], Number], child: int, parents: list[int]) -> None:
        self.table, self.number = table, number
        levels = self.table.levels
        self.rows = rows = counted_rows(self.table, [*parents, child], [child])
        self.fit: LeastSquares | None = None
        if rows.cases < 3:
            return
        self.tallies = {v: rows.tally(v, levels[v]) for v in (*parents, child) if levels[v]}
        self.absorbed = [v for v in parents if levels[v] > MOST_INDICATORS]
        self.dense = [v for v in parents if v not in self.absorbed]
        self.groups = [*rows.strata, *(rows.values[v] for v in self.absorbed)]
        self._choose_targets(child)
        fit = self._fit_with(set())
        if suspects := self._suspects(fit):
            fit = self._fit_with(suspects)
            if (curved := {v for v in suspects if self._earns_curve(fit, v)}) != suspects:
                fit = self._fit_with(curved)
        self.fit = fit if fit.freedom > 0 and fit.spread > 1e-20 * fit.cases else None

    def _choose_targets(self, child: int) -> None:
        """A number or a count is fitted as itself, and any other category as its levels' shares."""
        table, values = self.table, self.rows.values[child]
        self.unit, self.ordered = 1.0, table.levels[child] <= 2
        self.shares: list[str | None] = [None]
        if not table.levels[child]:
            self.unit = float(table.scale[child]) or 1.0
            self.targets = (values - table.center[child])[None] / self.unit
        elif (scores := numerals(table, child)) is not None and self._is_amount(child, scores):
            self.targets, self.ordered = scores[values][None], True
        else:
            shown = np.array([1]) if self.ordered else self._commonest(child)
            self.targets = indicators(values, shown)
            self.shares = [str(table.labels[child][level]) for level in shown]

    def _is_amount(self, child: int, scores: np.ndarray) -> bool:
        seen = np.flatnonzero(self.tallies[child])
        if not may_be_amounts(scores[seen], self.tallies[child][seen]):
            return False
        levels = indicators(self.rows.values[child], seen[1:])
        self.curved: set[int] = set()
        fit = LeastSquares(levels, [self._block(v) for v in self.dense], self.groups, self.rows.weights)
        strata = LeastSquares(levels, [], self.rows.strata, self.rows.weights)
        return move_as_amounts(scores[seen], fit, strata)

    def _compared(self, column: int) -> np.ndarray:
        """The levels with enough rows for a size to rest on, commonest first."""
        rows = self.tallies[column]
        if self.table.roles.weights is not None:  # a heavy row is still one row
            rows = np.bincount(self.rows.values[column], minlength=len(rows))
        order = np.argsort(-rows, kind="stable")
        enough = order[rows[order] >= min(_HANDFUL, _PART_OF_TINY_TABLE * rows.sum())]
        common = enough[rows[enough] >= _COMMON_SHARE * rows.max()]
        return common if len(common) > 1 else enough

    def _commonest(self, column: int) -> np.ndarray:
        order = np.argsort(-self.tallies[column], kind="stable")[:_MOST_LEVELS_SHOWN]
        return order[self.tallies[column][order] > 0]

    def _fit_with(self, curved: set[int]) -> LeastSquares:
        self.curved = curved
        self.blocks = [self._block(v) for v in self.dense]
        starts = [0, *accumulate(map(len, self.blocks))]
        self.features = {v: slice(*starts[i : i + 2]) for i, v in enumerate(self.dense)}
        return LeastSquares(self.targets, self.blocks, self.groups, self.rows.weights)

    def _block(self, v: int) -> np.ndarray:
        if v in self.tallies:
            return indicators(self.rows.values[v], other_levels(self.tallies[v], baseline(self.tallies[v])))
        return self.number(v).design(self.rows.values[v], v in self.curved)

    def _suspects(self, lines: LeastSquares) -> set[int]:
        """The parents that may need a curve. Clearing the rest costs far less than fitting one."""
        numbers = [v for v in self.dense if v not in self.tallies]
        if not lines.left or lines.freedom <= _CASES_PER_CURVE * len(numbers):
            return set()
        least = _BIN_GAIN * lines.left / min(lines.freedom, _CURVE_CASES)
        return {v for v in numbers if self._gain_by_bins(lines, v) > least}

    def _earns_curve(self, fit: LeastSquares, v: int) -> bool:
        bends = slice(self.features[v].start + 1, self.features[v].stop)
        gain = min(fit.freedom, _CURVE_CASES) * math.log1p(fit.gain(bends) / fit.left)
        return len(self.targets) * (gain - 2 * (bends.stop - bends.start)) > _CURVE_GAIN

    def _gain_by_bins(self, fit: LeastSquares, v: int) -> float:
        """How much of the residuals' sum of squares their means between a parent's quantiles explain."""
        number, weights = self.number(v), self.rows.weights
        if len(number.knots) < 3:
            return 0.0
        bins = (self.rows.values[v] > number.edges).sum(axis=0, dtype=np.uint8).astype(np.intp)
        sizes = np.maximum(np.bincount(bins, weights), 1)
        sums = (np.bincount(bins, row if weights is None else row * weights) for row in fit.residuals)
        return sum(float(total @ (total / sizes)) for total in sums)

    def measure(self, parent: int) -> dict[str, Any]:
        """The fields of this parent's `Strength`; none if the rows cannot tell it from the other parents."""
        if (fit := self.fit) is None:
            return {}
        sized = True
        if parent in self.absorbed:
            place = len(self.rows.strata) + self.absorbed.index(parent)
            others = [*self.groups[:place], *self.groups[place + 1 :]]
            without = LeastSquares(self.targets, self.blocks, others, self.rows.weights)
            gain, width = without.left - fit.left, without.freedom - fit.freedom
            effects = fit.level_effects(place)
            tally = fit.sizes[place]
            spread = float((tally @ (effects - tally @ effects / fit.cases) ** 2).sum())
        else:
            own = self.features[parent]
            effects, width = fit.coefficients[own], own.stop - own.start
            aliased = fit.aliased[own].tolist()
            if not width or min(aliased) > _ALIASED:
                return {}
            sized = max(aliased if parent in self.tallies else aliased[:1]) <= _ALIASED
            gain, spread = fit.gain(own), float(np.vdot(effects, fit.products[own, own] @ effects))
        if gain <= 1e-12 * fit.spread:
            return {}
        fields = (self._of_category if parent in self.tallies else self._of_number)(parent, effects)
        if not self.ordered:
            fields["sign"] = ""
        # Each coefficient past the first explains something by chance, which is taken off.
        explained = max(1 - fit.left / (fit.left + gain) * (fit.freedom + width - 1) / fit.freedom, 0)
        sign = -1 if fields["sign"] == "-" else 1
        shared = {"sign": fields["sign"], "partial_correlation": sign * math.sqrt(explained)}
        # Where other parents fix some levels, or a share would move by more than all of it, a size misleads.
        if (
            not sized
            or fields["size"] is None
            or (fields["level"] is not None and abs(fields["size"]) > 1 + 1e-6)
        ):
            return shared
        return fields | shared | {"standardised": sign * math.sqrt(max(spread, 0) / fit.spread)}

    def _of_number(self, parent: int, coefficients: np.ndarray) -> dict[str, Any]:
        number = self.number(parent)
        fields: dict[str, Any] = {"low": number.low, "high": number.high}
        if len(coefficients) == 1:
            slopes = coefficients[0].tolist()
            target = max(range(len(slopes)), key=lambda i: abs(slopes[i]))
            slope = slopes[target] * self.unit / number.scale
            size, sign = slope * (number.high - number.low), "-" if slope < 0 else "+"
            fields["per_unit"] = slope
        else:
            grid = np.append(np.linspace(number.knots[0], number.knots[-1], 40), [number.low, number.high])
            curves = coefficients.T @ number.design(grid, True)
            target = int(np.ptp(curves, axis=1).argmax())
            *curve, low, high = curves[target]
            size, sign = float(high - low) * self.unit, _direction(np.array(curve))
        return fields | {"size": size, "sign": sign, "level": self.shares[target]}

    def _of_category(self, parent: int, coefficients: np.ndarray) -> dict[str, Any]:
        tally, labels = self.tallies[parent], self.table.labels[parent]
        seen, base = np.flatnonzero(tally), baseline(tally)
        table = np.zeros((len(tally), len(self.targets)))
        table[np.arange(len(coefficients)) if parent in self.absorbed else other_levels(tally, base)] = (
            coefficients
        )
        compared = self._compared(parent)
        usual = compared if len(compared) > 1 else seen
        target = int(np.ptp(table[usual], axis=0).argmax())
        effects = (table[:, target] - table[base, target]) * self.unit
        fields: dict[str, Any] = {"level": self.shares[target], "sign": "", "size": None}
        low, high = usual[effects[usual].argmin()], usual[effects[usual].argmax()]
        if len(tally) == 2:
            low, high, fields["sign"] = 0, 1, "-" if effects[1] < 0 else "+"
        else:
            shown = compared[:_MOST_LEVELS_SHOWN]
            fields["contrasts"] = {str(labels[level]): float(effects[level]) for level in shown}
            scores = numerals(self.table, parent)
            if scores is not None and may_be_amounts(scores[seen], tally[seen]):
                direction = _direction(effects[usual[np.argsort(scores[usual])]])
                if direction != "curved":
                    fields["sign"] = direction
                    low, high = sorted((low, high), key=lambda level: scores[level])
        if len(compared) < 2:
            return fields
        size = float(effects[high] - effects[low])
        return fields | {"size": size, "low": str(labels[low]), "high": str(labels[high])}


def _direction(curve: np.ndarray) -> str:
    falls = (np.maximum.accumulate(curve) - curve).max()
    rises = (curve - np.minimum.accumulate(curve)).max()
    if min(rises, falls) > _BACKTRACK * max(rises, falls):
        return "curved"
    return "-" if falls > rises else "+"
