"""The fits on one block of rows and one set of givens, which the questions with that set share."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from sepset.ci.tests.flexible.basis import Basis, suffices, width_of
from sepset.ci.tests.flexible.block import Block
from sepset.ci.tests.flexible.products import Products, products_of
from sepset.ci.tests.flexible.residuals import Residuals, residuals_of


class Fits:
    """One thread's. The residuals outlive it, in the block's cache."""

    def __init__(self, block: Block, given: Collection[int]) -> None:
        self.block, self.given = block, tuple(sorted(block.background.union(given)))
        self._givens = [block.terms(v) for v in self.given]
        self.width = width_of(block, self._givens)
        self._basis: Basis | None = None
        self._basis_for: tuple[int | None, int | None] | None = None

    @cached_property
    def modifiers(self) -> np.ndarray:
        nothing = np.empty((0, self.block.rows), np.float32)
        return np.concatenate([nothing, *(terms.modifiers for terms in self._givens)])

    def basis(self, end: int, as_effect: bool) -> Basis | None:
        """On the rows that are usable for this end. None if they are too few."""
        table = self.block.table
        wanted = (end if table.gaps[end] else None, end if self._set_by_experiment(end, as_effect) else None)
        if wanted != self._basis_for:
            index = self.block.usable([v for v in (end, *self.given) if table.gaps[v]], wanted[1])
            enough = suffices(self.block.rows if index is None else len(index), self.width)
            self._basis, self._basis_for = Basis(self.block, self._givens, index) if enough else None, wanted
        return self._basis

    def residuals(self, end: int, as_effect: bool) -> Residuals | None:
        """An effect says nothing of its causes on the rows where an experiment set it."""

        def fit() -> Residuals | None:
            basis = self.basis(end, as_effect)
            return None if basis is None else residuals_of(self.block.terms(end), basis)

        key = "residuals", self.block.number, self.given, end, self._set_by_experiment(end, as_effect)
        return self.block.cache(key, fit)

    def products(self, x: int, y: int, effect: int | None) -> Products | None:
        first, second = (self.residuals(v, v == effect) for v in (x, y))
        if first is None or second is None:
            return None
        return products_of(first, second, self.modifiers, self.block)

    def _set_by_experiment(self, end: int, as_effect: bool) -> bool:
        targeted = self.block.table.targeted
        return as_effect and targeted is not None and bool(targeted[:, end].any())
