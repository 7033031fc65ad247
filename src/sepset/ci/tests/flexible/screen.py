"""Rough evidence between one column and every other, from a single fit."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sepset.ci.tests.flexible.algebra import inverse_root, one_degree, whitened
from sepset.ci.tests.flexible.block import Block, Cases
from sepset.ci.tests.flexible.fits import Fits

_MOST_FEATURES = 8  # of a category, and of the givens' modifiers
_LEAST_UNKNOWN = 1e-3


class Hints(NamedTuple):
    evidence: np.ndarray  # for each column, as a chi-square of one degree on the first block of rows
    bend: float  # as in `Residuals`; NaN if the rows are too few for the givens
    width: int


class Screen:
    def __init__(self, cases: Cases, block: Block) -> None:
        self._cases, self._block = cases, block
        owns = [self._block.terms(v).own[:_MOST_FEATURES] for v in range(len(cases.table.names))]
        owns = [whitened(own) for own in owns]
        self._starts = np.cumsum([0, *map(len, owns)])
        self._features = np.concatenate(owns)
        self._live = self._features.any(axis=1)
        self._degrees = np.add.reduceat(self._live, self._starts[:-1])

    def _rows_of(self, v: int) -> slice:
        return slice(self._starts[v], self._starts[v + 1])

    def _related(self, v: int) -> np.ndarray:
        """The correlations of a column's features with all."""
        features = self._features
        return self._cases.cache(
            ("related", self._block.number, v),
            lambda: np.dot(features[self._rows_of(v)], features.T) / self._block.rows,
        )

    def hints(self, y: int, given: Collection[int]) -> Hints:
        fits, variables = Fits(self._block, given), self._cases.variables
        residuals, basis = fits.residuals(y, as_effect=True), fits.basis(y, as_effect=True)
        if residuals is None or basis is None:
            return Hints(np.zeros(variables), np.nan, 0)
        rest = residuals.features[:_MOST_FEATURES]
        if basis.root_weights is not None:
            rest = basis.on_block(basis.on_rows(rest) * basis.root_weights)
        if len(fits.modifiers):
            basis.reset()
            modified = basis.leave(basis.on_rows(rest[:1] * fits.modifiers[:_MOST_FEATURES]))
            rest = np.concatenate([rest, basis.on_block(modified)])
        rest = whitened(rest)
        squares = np.square(np.dot(self._features, rest.T))
        squares = squares / (self._block.rows * self._unknown(fits.given)[:, None])
        squares *= self._cases.worth / self._cases.inflation * (1 - residuals.rank / basis.rows)
        starts = self._starts[:-1]
        degrees = self._degrees * np.count_nonzero(rest.any(axis=1))
        whole = one_degree(np.add.reduceat(squares.sum(axis=1), starts), degrees)
        single = np.maximum.reduceat(squares[:, 0], starts)
        return Hints(np.maximum(whole, single)[:variables], residuals.bend, fits.width)

    def _unknown(self, given: tuple[int, ...]) -> np.ndarray:
        """The share of each feature that the givens' own features leave: a little more than a basis."""
        if not given:
            return np.ones(len(self._features))
        related = np.concatenate([self._related(v) for v in given])
        among = np.concatenate([related[:, self._rows_of(v)] for v in given], axis=1)
        known = np.square(inverse_root(among, 1e-4) @ related).sum(axis=0)
        return np.maximum(1 - known, _LEAST_UNKNOWN)
