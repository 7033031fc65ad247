"""Batches of questions for the flexible test, spread over threads, remembered, and counted as work."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sepset.ci.tests.flexible.block import Block, Cases
from sepset.ci.tests.flexible.fits import Fits
from sepset.ci.tests.flexible.products import Dependence, Products
from sepset.ci.tests.flexible.screen import Hints, Screen
from sepset.parallel.pool import Pool

_SURE = 100  # evidence past which further rows would change no decision
_GLANCE_ROWS = 2000
# Work is counted in cells of a basis, which took about this long each on one core of an AMD EPYC.
_SECONDS_PER_CELL = 4e-9
_CELLS_PER_FIT, _CELLS_PER_QUESTION, _CELLS_PER_ROW, USUAL_WIDTH = 80_000, 80_000, 15, 30
_DOUBLING_WIDTH = 250  # where the products of the basis with itself cost as much as all else
_LEAST_ROWS_FOR_THREADS = 4000  # shorter fits are mostly Python, where threads only wait for one another


class Question(NamedTuple):
    """Whether `cause` is linked to `effect`. The two are alike, unless experiments set some rows."""

    cause: int
    effect: int
    given: frozenset[int]

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.cause, self.effect), max(self.cause, self.effect)


class Family(NamedTuple):
    effect: int
    given: frozenset[int]


class Inquiry:
    """Asks one block of rows after another, until an answer is sure.

    With `glances`, a few rows are asked first, which is cheaper where many dependences are strong.
    `work` follows from the questions alone, and not from the threads, the caches or the clock.
    """

    def __init__(self, cases: Cases, blocks: Sequence[Block], pool: Pool, glances: bool = False) -> None:
        self.cases, self._blocks, self._pool = cases, blocks, pool.local
        self.rows, self.work = sum(block.rows for block in blocks), 0
        self._glance = None
        if glances and self.rows >= 2 * _GLANCE_ROWS:
            self._glance = cases.first(_GLANCE_ROWS)
        self.answers: dict[Question, Dependence] = {}
        self._hints: dict[Family, Hints] = {}
        self._screen: Screen | None = None

    def on_first(self, rows: int) -> "Inquiry":
        """One that asks fewer rows, and goes on from this one's count of work."""
        fewer = Inquiry(self.cases, [self.cases.first(rows)], self._pool)
        fewer.work = self.work
        return fewer

    def ask(self, questions: Iterable[Question]) -> list[Dependence]:
        questions = [self._ordered(question) for question in questions]
        self.answers |= self.answered([each for each in dict.fromkeys(questions) if each not in self.answers])
        return [self.answers[question] for question in questions]

    def answered(self, questions: list[Question]) -> dict[Question, Dependence]:
        """The answers, which are not remembered."""
        answers = dict.fromkeys(questions, Dependence(math.nan, math.nan, 0, self.rows))
        if self._glance is not None:
            for question, products in self._products(self._glance, questions).items():
                if (answer := self._judged(products)).evidence > _SURE:
                    answers[question] = answer
        sums: dict[Question, Products] = {}
        for block in self._blocks:
            doubtful = [question for question in questions if not answers[question].evidence > _SURE]
            for question, products in self._products(block, doubtful).items():
                sums[question] = sums[question] + products if question in sums else products
                answers[question] = self._judged(sums[question])
        return answers

    def knows(self, question: Question) -> bool:
        return self._ordered(question) in self.answers

    def hints(self, families: Sequence[Family]) -> list[Hints]:
        """From the first block of rows."""
        if fresh := [family for family in dict.fromkeys(families) if family not in self._hints]:
            block, variables = self._blocks[0], range(self.cases.variables)
            if self._screen is None:
                self._pool.map(Block.terms, block, variables, "flexible screen", _seconds(block, variables))
                self._screen = Screen(self.cases, block)
            found = self._pool.map(_hints_for, self._screen, fresh, "flexible screen", _seconds(block, fresh))
            self._hints.update(zip(fresh, found))
            self.work += sum(self.screen_work(hints.width) for hints in found)
        return [self._hints[family] for family in families]

    def has_hints(self, family: Family) -> bool:
        return family in self._hints

    def fit_work(self, width: int) -> int:
        return _cells(self._blocks[0], width)

    def screen_work(self, width: int) -> int:
        return self.fit_work(width) + (self._blocks[0].rows + 300) * self.cases.variables // 3

    def on_all_rows(self, answer: Dependence) -> float:
        """The evidence that the rows which were not looked at would have brought it to."""
        return answer.evidence * self.rows / answer.asked

    def _products(self, block: Block, questions: list[Question]) -> dict[Question, Products]:
        """Questions with the same givens share a basis, and so a task."""
        batches: dict[frozenset[int], list[Question]] = defaultdict(list)
        for question in questions:
            batches[question.given].append(question)
        found: dict[Question, Products] = {}
        tasks = list(batches.values())
        done = self._pool.map(_products_of, block, tasks, "flexible tests", _seconds(block, tasks))
        for products, work in done:
            found |= products
            self.work += work
        return found

    def _judged(self, products: Products) -> Dependence:
        return products.dependence(self.cases.worth, self.cases.even_worth)

    def _ordered(self, question: Question) -> Question:
        return Question(*question.pair, question.given) if self.cases.table.targeted is None else question


def _products_of(block: Block, questions: Sequence[Question]) -> tuple[dict[Question, Products], int]:
    fits = Fits(block, questions[0].given)
    found = {question: fits.products(*question.pair, question.effect) for question in questions}
    ends = {end for question in questions for end in question.pair}
    testable = {question: products for question, products in found.items() if products is not None}
    fitting = _cells(block, fits.width) * len(ends) if testable else 0
    return testable, fitting + _CELLS_PER_QUESTION * len(questions)


def _hints_for(screen: Screen, family: Family) -> Hints:
    return screen.hints(*family)


def _cells(block: Block, width: int) -> int:
    return _CELLS_PER_FIT + (block.rows + width) * (_CELLS_PER_ROW + width + width**2 // _DOUBLING_WIDTH)


def _seconds(block: Block, tasks: Sequence[object]) -> float:
    if block.rows < _LEAST_ROWS_FOR_THREADS:
        return 0.0
    return len(tasks) * _cells(block, USUAL_WIDTH) * _SECONDS_PER_CELL
