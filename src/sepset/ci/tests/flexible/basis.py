"""Least squares on splines of the givens and their products, with room for terms that suit one end."""

from functools import cache
from itertools import combinations, product

import numpy as np

from sepset.ci.tests.flexible.block import Block
from sepset.ci.tests.flexible.kernels import extend_root, write_hats
from sepset.ci.tests.flexible.terms import Terms

MOST_STEPS, MOST_LINKS = 3, 3
# A product's degree is that of its factors, counted from 0, plus a charge. Tuned with the block's sizes.
_PAIR_CHARGE, _TRIPLE_CHARGE = 2, 3.5
_MOST_TRIPLE_FACTORS, _MOST_GIVENS_FOR_TRIPLES = 2, 6
_LEAST_ROWS_PER_TERM, _LEAST_SPARE_ROWS, _MOST_TERMS = 2, 10, 600

Factor = tuple[int, int]  # a given's place among the givens, and which of its factors


@cache
def _products(factors: tuple[int, ...], most: int) -> list[tuple[Factor, ...]]:
    """As many whole degrees of the givens' products as fit in `most`, for givens with so many factors."""
    givens = [place for place, count in enumerate(factors) if count]
    if len(givens) ** 2 >= 4 * most:
        return []
    graded: list[tuple[float, tuple[Factor, ...]]] = []
    for pair in combinations(givens, 2):
        for picks in product(*(range(factors[place]) for place in pair)):
            graded.append((sum(picks) + _PAIR_CHARGE, tuple(zip(pair, picks))))
    if len(givens) <= _MOST_GIVENS_FOR_TRIPLES:
        for triple in combinations(givens, 3):
            for picks in product(*(range(min(factors[place], _MOST_TRIPLE_FACTORS)) for place in triple)):
                graded.append((sum(picks) + _TRIPLE_CHARGE, tuple(zip(triple, picks))))
    graded.sort()
    too_high = max(graded[most][0], _PAIR_CHARGE + 1) if len(graded) > most else np.inf
    return [chosen for degree, chosen in graded if degree < too_high]


def _products_of(block: Block, givens: list[Terms]) -> list[tuple[Factor, ...]]:
    return _products(tuple(len(terms.factors) for terms in givens), block.most_products)


def width_of(block: Block, givens: list[Terms]) -> int:
    splines = sum(terms.spline is not None for terms in givens)
    main = sum(len(terms.lines) + terms.indicators for terms in givens) + splines * block.knots
    return 1 + main + len(_products_of(block, givens))


def suffices(rows: int, width: int) -> bool:
    return width <= _MOST_TERMS and rows >= _LEAST_ROWS_PER_TERM * width + _LEAST_SPARE_ROWS


class Basis:
    """One thread's. The first `straight` terms are those of a linear model.

    Targets and fitted values are on the rows in `index`, or on all of the block's if that is None.
    """

    def __init__(self, block: Block, givens: list[Terms], index: np.ndarray | None) -> None:
        self.block, self.givens, self.index = block, givens, index
        self._shared = self.size = width_of(block, givens)
        room = self.size + MOST_STEPS + MOST_LINKS * block.knots
        self._terms = np.empty((room, block.rows), np.float32)
        self.straight = self._write_terms()
        self.root_weights = block.root_weights
        if index is not None:
            kept = np.empty((room, len(index)), np.float32)
            np.take(self._terms[: self.size], index, axis=1, out=kept[: self.size], mode="clip")
            self._terms = kept
            self.root_weights = None if self.root_weights is None else self.root_weights[index]
        self.rows, self._root = self._terms.shape[1], np.zeros((room, room))
        self._absorb(0)

    def _write_terms(self) -> int:
        out, at = self._terms, 1
        out[0] = 1

        def write(features: np.ndarray) -> None:
            nonlocal at
            out[at : at + len(features)] = features
            at += len(features)

        for terms in self.givens:
            write(terms.lines[:1] if len(terms.lines) else _indicators(terms))
        straight = at
        for terms in self.givens:
            if len(terms.lines):
                write(terms.lines[1:] if terms.codes is None else _indicators(terms))
            if terms.spline is not None:
                write_hats(terms.spline.places, out[at : at + self.block.knots])
                at += self.block.knots
        for row, chosen in zip(out[at:], _products_of(self.block, self.givens)):
            first, second, *third = (self.givens[place].factors[which] for place, which in chosen)
            np.multiply(first, second, out=row)
            if third:
                row *= third[0]
        return straight

    def _absorb(self, first: int) -> None:
        """Take in the terms from `first` on, which have just been written."""
        fresh = self._terms[first : self.size]
        if self.root_weights is not None:
            fresh *= self.root_weights
        products = (fresh @ self._terms[: self.size].T).astype(np.float64)
        self._root[first : self.size] = 0
        extend_root(products, self._root, np.full(len(fresh), 1e-6))

    def add(self, features: np.ndarray) -> None:
        first, self.size = self.size, self.size + len(features)
        self._terms[first : self.size] = features
        self._absorb(first)

    def reset(self) -> None:
        """Drop what was added for the last end."""
        self.size = self._shared

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self._root.diagonal()[: self.size]))

    def on_rows(self, features: np.ndarray) -> np.ndarray:
        return features if self.index is None else np.take(features, self.index, axis=-1)

    def on_block(self, features: np.ndarray) -> np.ndarray:
        if self.index is None:
            return features
        whole = np.zeros((len(features), self.block.rows), np.float32)
        whole[:, self.index] = features
        return whole

    def weighted(self, features: np.ndarray) -> np.ndarray:
        return features if self.root_weights is None else features * self.root_weights

    def scores(self, targets: np.ndarray) -> np.ndarray:
        """Targets by terms. A square is what the term explains beyond the terms before it."""
        terms, targets = self._terms[: self.size], self.weighted(targets)
        # BLAS copies both matrices before it multiplies them, which a few products with vectors avoid.
        moments = np.array([terms @ row for row in targets]) if len(targets) < 4 else targets @ terms.T
        return moments @ self._root[: self.size, : self.size].T

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        terms = self._terms[: self.size]
        slopes = (scores @ self._root[: self.size, : self.size]).astype(np.float32)
        values = np.array([row @ terms for row in slopes]) if len(slopes) < 4 else slopes @ terms
        return values if self.root_weights is None else values / self.root_weights

    def leave(self, targets: np.ndarray) -> np.ndarray:
        return targets - self.fitted(self.scores(targets))


def _indicators(terms: Terms) -> np.ndarray:
    assert terms.codes is not None or not terms.indicators
    return terms.codes == np.arange(1, terms.indicators + 1)[:, None]
