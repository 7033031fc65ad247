"""Batches of questions for the flexible test, spread over threads, remembered, and counted as work."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from sepset.ci.tests.flexible.block import Block, Cases
from sepset.ci.tests.flexible.fits import Fits
from sepset.ci.tests.flexible.products import Dependence, Products
from sepset.ci.tests.flexible.screen import Hints, Screen
from sepset.data.table import Table
from sepset.parallel.pool import Pool

_SURE = 100  # evidence past which further rows would change no decision
# Work is counted in cells of a basis, which took about this long each on one core of an AMD EPYC.
SECONDS_PER_CELL = 4e-9
_CELLS_PER_FIT, _CELLS_PER_ROW = 50_000, 15


class Question(NamedTuple):
    """Whether `cause` is linked to `effect`. The two are alike, unless experiments set some rows."""

    cause: int
    effect: int
    given: frozenset[int]


class Family(NamedTuple):
    effect: int
    given: frozenset[int]


def answer_together(cases: Cases, questions: Sequence[Question]) -> tuple[list[Dependence], int]:
    """The answers to questions with the same givens, and the work that they took."""
    given, work = questions[0].given | cases.background, 0
    answers = dict.fromkeys(questions, Dependence(math.nan, math.nan, 0, cases.rows))
    sums: dict[Question, Products] = {}
    for block in cases.blocks if cases.glance is None else [cases.glance, *cases.blocks]:
        doubtful = [question for question in questions if not answers[question].evidence > _SURE]
        if not doubtful:
            break
        fits = Fits(block, given)
        work += _cells(block, fits.width) * len({end for question in doubtful for end in question[:2]})
        for question in doubtful:
            x, y = sorted(question[:2])
            if (products := fits.products(x, y, question.effect)) is None:
                continue
            if block is not cases.glance:
                products = sums[question] = sums[question] + products if question in sums else products
            answer = products.dependence(cases.worth, cases.even_worth)
            if block is not cases.glance or answer.evidence > _SURE:
                answers[question] = answer
    return list(answers.values()), work


def _cells(block: Block, width: int) -> int:
    return _CELLS_PER_FIT + block.rows * (width + _CELLS_PER_ROW)


class Inquiry:
    """`work` depends on the questions alone, and not on the threads, the caches or the clock."""

    def __init__(self, table: Table, helpers: Collection[int], pool: Pool) -> None:
        self.cases, self._pool, self.work = Cases(table, helpers), pool.local, 0
        self.answers: dict[Question, Dependence] = {}
        self._hints: dict[Family, Hints] = {}

    def ask(self, questions: Iterable[Question]) -> list[Dependence]:
        questions = [self._ordered(question) for question in questions]
        batches: dict[frozenset[int], list[Question]] = defaultdict(list)
        for question in dict.fromkeys(questions):
            if question not in self.answers:
                batches[question.given].append(question)
        tasks = list(batches.values())
        done = self._pool.map(answer_together, self.cases, tasks, "flexible tests", self._seconds(len(tasks)))
        for batch, (answers, work) in zip(tasks, done):
            self.answers.update(zip(batch, answers))
            self.work += work
        return [self.answers[question] for question in questions]

    def knows(self, question: Question) -> bool:
        return self._ordered(question) in self.answers

    def hints(self, families: Sequence[Family]) -> list[Hints]:
        fresh = [family for family in dict.fromkeys(families) if family not in self._hints]
        if fresh:
            shared = self._screen, self.cases.background
            found = self._pool.map(_hints_for, shared, fresh, "flexible screen", self._seconds(len(fresh)))
            self._hints.update(zip(fresh, found))
            self.work += sum(self.screen_work(hints.width) for hints in found)
        return [self._hints[family] for family in families]

    def has_hints(self, family: Family) -> bool:
        return family in self._hints

    def screen_work(self, width: int) -> int:
        return _cells(self.cases.blocks[0], width + self.cases.variables // 3)

    def on_all_rows(self, answer: Dependence) -> float:
        """The evidence that the rows which were not looked at would have brought it to."""
        return answer.evidence * self.cases.rows / answer.asked

    @cached_property
    def _screen(self) -> Screen:
        block, columns = self.cases.blocks[0], range(self.cases.variables)
        self._pool.map(_prepare, block, columns, "flexible screen", self._seconds(len(columns)))
        return Screen(self.cases)

    def _seconds(self, tasks: int) -> float:
        """Short fits are mostly Python, and threads would only wait for one another."""
        block = self.cases.blocks[0]
        return 0.0 if block.rows < 4000 else tasks * _cells(block, 30) * SECONDS_PER_CELL

    def _ordered(self, question: Question) -> Question:
        cause, effect, given = question
        return (
            Question(effect, cause, given)
            if cause > effect and self.cases.table.targeted is None
            else question
        )


def _prepare(block: Block, v: int) -> None:
    block.terms(v)


def _hints_for(shared: tuple[Screen, frozenset[int]], family: Family) -> Hints:
    screen, background = shared
    return screen.hints(family.effect, family.given | background)
