"""Least squares on splines of the givens and their products, with room for terms that suit one end."""

from functools import cache
from itertools import combinations, product

import numpy as np

from sepset.ci.tests.flexible.block import Block
from sepset.ci.tests.flexible.kernels import extend_root, write_hats
from sepset.ci.tests.flexible.terms import Terms

MOST_STEPS, MOST_LINKS, FINER = 3, 3, 4  # a finer spline has so many times the knots
# A product's degree is that of its factors, counted from 0, plus a charge. Tuned with the block's sizes.
_CHARGES, _DEGREE_OF_A_LEVEL = {2: 2.0, 3: 3.5}, 1 / 32
_MOST_TRIPLE_FACTORS, _MOST_GIVENS_FOR_TRIPLES = 2, 6
_LEAST_ROWS_PER_TERM, _LEAST_SPARE_ROWS, _MOST_TERMS = 2, 10, 600

_EMPTY = 1e-4  # a sum of squares that is only rounding

Factor = tuple[int, int]  # a given's place among the givens, and which of its factors


@cache
def _products(degrees: tuple[tuple[float, ...], ...], most: int) -> list[tuple[Factor, ...]]:
    """As many whole degrees of products as fit in `most`, for givens whose factors have these degrees."""
    factors = [[(place, which) for which in range(len(own))] for place, own in enumerate(degrees) if own]
    if len(factors) ** 2 >= 4 * most:
        return []
    offered: list[tuple[Factor, ...]] = []
    for pair in combinations(factors, 2):
        offered += product(*pair)
    if len(factors) <= _MOST_GIVENS_FOR_TRIPLES:
        firsts = [own[:_MOST_TRIPLE_FACTORS] for own in factors]
        offered += [chosen for triple in combinations(firsts, 3) for chosen in product(*triple)]

    def degree(chosen: tuple[Factor, ...]) -> float:
        return sum(degrees[place][which] for place, which in chosen) + _CHARGES[len(chosen)]

    offered.sort(key=degree)
    too_high = degree(offered[most]) if len(offered) > most else np.inf
    return [chosen for chosen in offered if degree(chosen) < too_high or degree(chosen) == _CHARGES[2]]


def _products_of(block: Block, givens: list[Terms]) -> list[tuple[Factor, ...]]:
    return _products(tuple(map(_degrees, givens)), block.most_products)


def _degrees(terms: Terms) -> tuple[float, ...]:
    """A slope for each level of a category comes before any curve, and its commonest levels first."""
    step = 1 if len(terms.lines) else _DEGREE_OF_A_LEVEL
    return tuple(step * which for which in range(len(terms.factors)))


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
        room = self.size + MOST_STEPS + (MOST_LINKS + FINER) * block.knots
        self._terms = np.empty((room, block.rows), np.float32)
        self.straight = self._write_terms()
        self.root_weights = block.root_weights
        if index is not None:
            kept = np.empty((room, len(index)), np.float32)
            np.take(self._terms[: self.size], index, axis=1, out=kept[: self.size], mode="clip")
            self._terms = kept
            self.root_weights = None if self.root_weights is None else self.root_weights[index]
        self.rows, self._root = self._terms.shape[1], np.zeros((room, room))
        self._starts = None  # of the groups, if the fits are made within groups
        if block.absorbed is not None:
            self._starts = np.flatnonzero(np.diff(self.on_rows(block.absorbed), prepend=-1))
        self._take_in(0)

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

    def _take_in(self, first: int) -> None:
        """Take in the terms from `first` on, which have just been written."""
        fresh = self._terms[first : self.size]
        if self._starts is not None:
            fresh[:] = self.within_groups(fresh)
        if self.root_weights is not None:
            fresh *= self.root_weights
        products = np.dot(fresh, self._terms[: self.size].T).astype(np.float64)
        self._root[first : self.size] = 0
        extend_root(products, self._root, np.full(len(fresh), _EMPTY))

    def add(self, features: np.ndarray) -> None:
        first, self.size = self.size, self.size + len(features)
        self._terms[first : self.size] = features
        self._take_in(first)

    def reset(self) -> None:
        """Drop what was added for the last end."""
        self.size = self._shared

    @property
    def rank(self) -> int:
        groups = 0 if self._starts is None else len(self._starts)
        return groups + int(np.count_nonzero(self._root.diagonal()[: self.size]))

    def within_groups(self, features: np.ndarray) -> np.ndarray:
        """Less their groups' means, if the block has groups to absorb."""
        if self._starts is None:
            return features
        weights = np.ones(self.rows, np.float32) if self.root_weights is None else self.root_weights**2
        means = np.add.reduceat(features * weights, self._starts, axis=1) / np.add.reduceat(
            weights, self._starts
        )
        return features - np.repeat(means, np.diff(self._starts, append=self.rows), axis=1)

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
        few = len(targets) < 4
        moments = np.array([np.dot(terms, row) for row in targets]) if few else np.dot(targets, terms.T)
        return moments @ self._root[: self.size, : self.size].T

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        terms = self._terms[: self.size]
        slopes = (scores @ self._root[: self.size, : self.size]).astype(np.float32)
        values = np.array([row @ terms for row in slopes]) if len(slopes) < 4 else slopes @ terms
        return values if self.root_weights is None else values / self.root_weights

    def leave(self, targets: np.ndarray) -> np.ndarray:
        return self.within_groups(targets) - self.fitted(self.scores(targets))


def _indicators(terms: Terms) -> np.ndarray:
    if terms.codes is None:  # a number that these rows all lack
        return terms.lines
    return np.equal(terms.codes, np.arange(1, terms.indicators + 1)[:, None])
