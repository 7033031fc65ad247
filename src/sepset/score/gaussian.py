"""The score for numbers and mixed tables: a regression of each variable's features on its parents'."""

import math
from typing import Any

import numpy as np

from sepset.ci.tests.block import BlockTester
from sepset.parallel.pool import Pool
from sepset.score.block import Regression, block_step
from sepset.score.linear import FLOOR, Charges, Linear, charge, linear_step
from sepset.score.protocol import Association, Score, fitted_rows
from sepset.stats.scaling import best_directions, one_dimensional, project
from sepset.stats.shape import is_short_and_wide

_MOST_COLUMNS = 2000  # in the blocks of one family
# Tuned on random additive, mixed and skewed tables of 200 to 20,000 rows.
_GAP_POWER = 1.5  # of the share of a pair's rows that gaps hide
_LEAST_STRETCH = 0.02
_LEAST_CURVE_CHARGE, _ROOT_ROWS_PER_CURVE_CHARGE = 2.5, 8
_FEW_COLUMNS, _MISFIT_CHARGES = 8, 4  # a wider block pays near chance, after this many times ln N
_LEANING = 2
_SHARE_STEPS = 1024  # shares are rounded to this many steps, so that variables fall into few kinds


class GaussianScore(Score):
    tester: BlockTester

    def __init__(self, tester: BlockTester, min_effect: float = 0.0) -> None:
        super().__init__(tester, min_effect)
        moments, table = tester.moments, tester.table
        covariances, rows = [moments.covariance(Pool())], [table.cases]
        subsets, self.which = fitted_rows(table)
        covariances += map(moments.covariance_on, subsets)
        rows += [len(part) if table.counts is None else table.counts[part].sum() for part in subsets]
        self.directions = self._directions(covariances[0]) if tester.settings._adapts else {}
        self.starts = moments.starts
        if self.directions:
            covariances = [self._scaled(each) for each in covariances]
            self.starts = project(np.zeros((self.starts[-1], 1)), self.starts, self.directions)[1]
        for each in covariances[1:]:
            spread = np.sqrt(np.maximum(np.diag(each), FLOOR))
            each /= np.outer(spread, spread)
        self.covariances = np.array(covariances) if subsets else np.ascontiguousarray(covariances[0])[None]
        self.fitted_rows = np.array(rows) * float(table.roles.worth)
        self.single = bool((np.diff(self.starts) == 1).all())
        self.step = linear_step if self.single else block_step
        self.charges = self._charges()

    def _directions(self, covariance: np.ndarray) -> dict[int, np.ndarray]:
        """The categories that get one number per level: all, if there is no other kind of column."""
        table, starts = self.tester.table, self.tester.moments.starts
        scalable = np.flatnonzero((table.levels > 0) & (np.diff(starts) > 1))
        scalable = scalable[[table.names[v] not in table.nominal for v in scalable.tolist()]]
        if not len(scalable) or is_short_and_wide(table):
            return {}
        directions = best_directions(covariance, starts, scalable)
        return (
            directions if table.levels.all() else one_dimensional(covariance, starts, directions, self.rows)
        )

    def _scaled(self, covariance: np.ndarray) -> np.ndarray:
        starts = self.tester.moments.starts
        return project(project(covariance, starts, self.directions)[0].T, starts, self.directions)[0]

    def association(self, pool: Pool) -> Association:
        return Association(self.starts, lambda own: self.covariances[0, own])

    def level_values(self, v: int) -> np.ndarray | None:
        """The number that each level of a category stands for, if that is how it is modelled."""
        values = self.tester.moments.features.codings[v].values
        return (
            self.directions[v] @ values if v in self.directions else values[0] if len(values) == 1 else None
        )

    def modelling(self, v: int) -> tuple[str, np.ndarray | None]:
        values = self.level_values(v)
        return ("indicators", None) if values is None else ("one number per level", values)

    def _charges(self) -> Charges:
        moments, clustering = self.tester.moments, self.tester.table.clustering
        by_kinds, kinds = self._charges_by_kinds()
        if moments.has_gaps or clustering is not None:  # each pair then has a sample of its own
            by_kinds, kinds = by_kinds[np.ix_(kinds, kinds)], np.arange(self.variables)
        if moments.has_gaps:  # they hide some of a pair's rows, and some of its neighbours'
            by_kinds *= (self.rows / np.maximum(moments.rows_together(), 1e-3)) ** _GAP_POWER
        if clustering is not None:
            by_kinds *= 1 + np.outer(clustering, clustering)
        skew = moments.features.skew.copy()
        for v, direction in self.directions.items():
            coding = moments.features.codings[v]
            skew[v] = abs((direction @ coding.values) ** 3 @ coding.shares)
        # Rare or extreme values that meet by chance give a correlation a long tail (Cornish and Fisher 1938).
        stretch = math.sqrt(self.per_coefficient / self.rows) / 6
        matters = np.sort(skew)[-2:].prod() * stretch >= _LEAST_STRETCH
        skew = skew * math.sqrt(stretch) if matters else np.zeros_like(skew)
        return Charges(by_kinds, kinds.astype(np.uint32), skew, floor=self.penalty)

    def _charges_by_kinds(self) -> tuple[np.ndarray, np.ndarray]:
        """What each pair of kinds pays, and each variable's kind. A wide table has no room for every pair."""
        moments, rows, first = self.tester.moments, self.rows, self.per_coefficient
        widths, scaled = np.diff(self.starts), list(self.directions)
        spent = moments.fitted + np.diff(moments.starts) - widths  # in choosing each one's features

        def chance(freedom: np.ndarray) -> np.ndarray:
            """What so many more coefficients gain as seldom as one gains its penalty."""
            mean = -rows * np.log1p(-np.minimum(freedom / rows, 0.99))
            return mean + np.sqrt(2 * mean * first)

        # On few rows, ln N for each coefficient of a curve is far above chance. It is needed against the
        # misfit of the blocks, which grows with the rows, and which indicators show on any number.
        per_curve = min(
            max(math.sqrt(rows) / _ROOT_ROWS_PER_CURVE_CHARGE, _LEAST_CURVE_CHARGE), math.log(rows)
        )
        further = np.where(self.tester.table.levels > 0, math.log(rows), per_curve)
        # A scaled column leans towards another by chance only as far as its true relations leave it free to.
        links = np.square(self.covariances[0][self.starts[scaled]])
        links[np.arange(len(scaled)), self.starts[scaled]] = 0
        freedom = np.minimum(_LEANING * chance(spent[scaled]) / np.maximum(rows * links.sum(axis=1), 1e-9), 1)
        leaning = spent.astype(np.float64)
        leaning[scaled] *= np.round(freedom**2 * _SHARE_STEPS) / _SHARE_STEPS
        traits, kinds = np.unique([widths, further, leaning], axis=1, return_inverse=True)
        widths, further, leaning = traits
        beyond = np.maximum(np.outer(widths, widths) - 1, 0)
        charges = np.maximum.outer(further, further) * beyond
        chosen = np.outer(leaning, widths)
        chosen += chosen.T
        many = np.maximum.outer(widths, widths) > _FEW_COLUMNS
        charges = charges + chance(chosen)
        near_chance = _MISFIT_CHARGES * math.log(rows) + chance(beyond + chosen)
        return first + np.where(many, np.minimum(charges, near_chance), charges), kinds.ravel()

    def charge(self, y: int, x: int) -> float:
        return float(charge.py_func(self.charges, y, x))  # type: ignore[attr-defined]

    def charge_matrix(self) -> np.ndarray:
        """What each pair pays."""
        by_kinds, kinds, skew, floor = self.charges
        return np.maximum((1 + np.outer(skew, skew)) ** 2 * by_kinds[np.ix_(kinds, kinds)], floor)

    def new_state(self, parents: int) -> Any:
        terms = self.covariances, self.fitted_rows, self.which, self.charges
        if self.single:
            return Linear(*terms, np.empty((parents + 2, self.variables)), np.empty((3, parents)))
        widths = np.sort(np.diff(self.starts))
        depth, widest = int(min(widths[-parents - 1 :].sum(), _MOST_COLUMNS)), int(widths[-1])
        columns = 2 * int(widths.sum())
        scratch = np.empty((depth, columns)), np.empty((2, widest, columns)), np.empty((widest + 2, widest))
        return Regression(*terms, self.starts, np.empty(columns, np.int64), *scratch)
