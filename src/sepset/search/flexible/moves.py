"""Deleting the edges that the flexible test does not see, and inserting those that it does."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sepset.ci.tests.flexible.inquiry import Family, Inquiry, Question
from sepset.ci.tests.flexible.products import Dependence
from sepset.ci.tests.flexible.screen import Hints
from sepset.search.flexible.classes import DagClass
from sepset.search.flexible.scope import Pair, Scope

_BATCH, _FAMILY_BATCH = 8, 32  # questions and screens between looks at the work done
_ROUGH_ROWS = 4000  # they give a strength to within about 0.03
_RECHECKED_AT_ONCE = 4  # deletions
_ROWS_TO_SEE_DIMLY = 4000  # even a tenth of them is then enough
_TRIED_AT_ONCE = 12  # insertions, by their hints. Where one passes, the weaker hints wait.
_LEAST_SHARE_OF_ROWS = 1 / 3  # with more gaps, the score knows better than the test whether an edge is there
# The graph's own bookkeeping, in cells of a basis: for each variable and edge, and for each move offered.
_WORK_PER_LOOK, _WORK_PER_OFFER = 3000, 3000


class OutOfWorkError(Exception):
    pass


class Bars(NamedTuple):
    """An edge goes if it is under either of the first two, and comes if it is over both of the others."""

    low: float
    weakest: float
    high: float
    strongest: float


class Mover:
    """`doubted` holds the columns that the score may model wrongly. Only their edges can be deleted."""

    def __init__(self, inquiry: Inquiry, most_work: float, scope: Scope | None) -> None:
        self.inquiry, self.most_work = inquiry, most_work
        self._addable = None if scope is None else scope.addable  # None leaves that to the screen
        self._kept: frozenset[Pair] | None = frozenset() if scope is None else scope.kept  # None keeps all
        self.doubted: set[int] = set() if scope is None else set(scope.doubted)
        self._support: dict[Pair, float] = {}
        self.moved: set[Pair] = set()  # the pairs whose edge came or went
        self.separations: dict[Pair, tuple[Question, Dependence]] = {}  # what last took each edge away

    def ask(self, questions: Sequence[Question]) -> list[Dependence]:
        self._spend(_WORK_PER_OFFER * len(questions))
        fresh = [question for question in questions if not self.inquiry.knows(question)]
        for first in range(0, len(fresh), _BATCH):
            self._spend(0)
            self.inquiry.ask(fresh[first : first + _BATCH])
        return self.inquiry.ask(questions)

    def hints(self, families: Sequence[Family]) -> list[Hints]:
        self._spend(_WORK_PER_OFFER * len(families))
        fresh = [family for family in families if not self.inquiry.has_hints(family)]
        for first in range(0, len(fresh), _FAMILY_BATCH):
            self._spend(0)
            self.inquiry.hints(fresh[first : first + _FAMILY_BATCH])
        return self.inquiry.hints(families)

    def _spend(self, work: int) -> None:
        self.inquiry.work += work
        if self.inquiry.work > self.most_work:
            raise OutOfWorkError

    def settle_roughly(self, graph: DagClass, bars: Bars) -> tuple[DagClass, bool]:
        """As `settle`, for bars on strength, which a few thousand rows can judge."""
        whole = self.inquiry
        if whole.rows < 1.5 * _ROUGH_ROWS:
            return self.settle(graph, bars)
        self.inquiry = whole.on_first(_ROUGH_ROWS)
        try:
            return self.settle(graph, bars)
        finally:
            whole.work, self.inquiry = self.inquiry.work, whole

    def only_adds(self, pairs: frozenset[Pair]) -> None:
        self._addable, self._kept = pairs, None

    def hint_bar(self, bars: Bars) -> float:
        """The hint that an edge over these bars would nearly always give."""
        return max(bars.high, bars.strongest**2 * self.inquiry.rows * self.inquiry.cases.even_worth) / 2

    def support(self, answer: Dependence) -> float:
        """The evidence for keeping an edge, as it would be without gaps. Infinite where the test is blind."""
        if math.isnan(answer.evidence) or answer.rows < _LEAST_SHARE_OF_ROWS * answer.asked:
            return math.inf
        if answer.dim and answer.rows < _ROWS_TO_SEE_DIMLY:
            return math.inf
        # A rare event can give no more evidence than it has rows, so these other kinds count too.
        return max(answer.evidence, answer.plain / 2, answer.far / 2) * self.inquiry.rows / answer.rows

    def separates(self, answer: Dependence, bars: Bars) -> bool:
        if answer.far > 2 * bars.high:  # a strength in ranks says nothing of what a rare event is worth
            return False
        support = self.support(answer)
        return support < bars.low or (support < math.inf and answer.strength < bars.weakest)

    def joins(self, answer: Dependence, bars: Bars) -> bool:
        if answer.rows < answer.asked and self.inquiry.cases.gaps_follow_values:
            # Keeping complete rows makes plain links by itself. The score, which allows for that, found none.
            answer = answer._replace(evidence=answer.evidence - 2 * answer.plain)
        return self.inquiry.on_all_rows(answer) > bars.high and answer.strength > bars.strongest

    def may_delete(self, graph: DagClass, x: int, y: int) -> bool:
        if (x, y) in graph.limits.required:
            return False
        return self._kept is not None and (min(x, y), max(x, y)) not in self._kept

    def settle(self, graph: DagClass, bars: Bars, most_edges: float = math.inf) -> tuple[DagClass, bool]:
        """Move until no move leads anywhere new. Also says whether that point was reached."""
        seen = {graph.key}
        try:
            while graph.edges <= most_edges:
                self._spend(_WORK_PER_LOOK * (len(graph.dag) + graph.edges))
                moved = next((new for new in self._moves(graph, bars) if new.key not in seen), None)
                if moved is None:
                    return graph, True
                self.doubted.update(*(graph.pairs ^ moved.pairs))
                self.moved |= graph.pairs ^ moved.pairs
                graph = moved
                seen.add(graph.key)
        except OutOfWorkError:
            pass
        return graph, False

    def _moves(self, graph: DagClass, bars: Bars) -> Iterator[DagClass]:
        yield from self._deletions(graph, bars)
        yield from self._insertions(graph, bars)

    def _deletions(self, graph: DagClass, bars: Bars) -> Iterator[DagClass]:
        """The weakest first, by their last answers, since one deletion changes every sibling's question."""
        offers = [
            (Question(x, y, given), children)
            for y in sorted(self.doubted)
            for x in sorted(graph.graph.parents[y] | graph.graph.undirected[y])
            if self.may_delete(graph, x, y)
            for given, children in graph.deletions(x, y)
        ]
        self._weigh([question for question, _ in offers if question.pair not in self._support])
        offers.sort(key=lambda offer: self._support[offer[0].pair])
        for first in range(0, len(offers), _RECHECKED_AT_ONCE):
            some = offers[first : first + _RECHECKED_AT_ONCE]
            answers = self._weigh([question for question, _ in some])
            idle = [at for at, answer in enumerate(answers) if self.separates(answer, bars)]
            for at in sorted(idle, key=lambda at: self.support(answers[at])):
                question, children = some[at]
                self._spend(_WORK_PER_LOOK * graph.edges)
                if (thinner := graph.without(question.cause, question.effect, children)) is not None:
                    self.separations[question.pair] = question, answers[at]
                    yield thinner

    def _weigh(self, questions: Sequence[Question]) -> list[Dependence]:
        """Ask, and remember the least support for each of the pairs."""
        answers = self.ask(questions)
        supports = sorted(zip(map(self.support, answers), (each.pair for each in questions)), reverse=True)
        self._support |= {pair: support for support, pair in supports}
        return answers

    def _insertions(self, graph: DagClass, bars: Bars) -> Iterator[DagClass]:
        """The strongest first, among the best hinted."""
        offers = self._offers(graph, bars)
        for first in range(0, len(offers), _TRIED_AT_ONCE):
            questions = offers[first : first + _TRIED_AT_ONCE]
            answers = dict(zip(questions, self.ask(questions)))
            needed = [question for question, answer in answers.items() if self.joins(answer, bars)]
            needed.sort(key=lambda question: -self.inquiry.on_all_rows(answers[question]))
            for x, y, given in needed:
                self._spend(_WORK_PER_LOOK * graph.edges)
                if (thicker := graph.joined(x, y, given - graph.graph.parents[y])) is not None:
                    yield thicker

    def _offers(self, graph: DagClass, bars: Bars) -> list[Question]:
        """The insertions that are valid and hinted at, the best hinted first."""
        pdag, allowed = graph.graph, graph.limits.allowed
        effects = np.flatnonzero(allowed.any(axis=0)).tolist()
        if self._addable is not None:
            effects = sorted({v for pair in self._addable - graph.pairs for v in pair})
        families = [
            Family(y, clique | pdag.parents[y])
            for y in effects
            for clique in graph.cliques(pdag.undirected[y], 2)
        ]
        offers = []
        for (y, given), hinted in zip(families, self._hinted(families, bars)):
            causes = [x for x in hinted if allowed[x, y] and x not in pdag.adjacent[y]]
            causes = [x for x in causes if pdag.undirected[y] & pdag.adjacent[x] <= given]
            later = graph.downstream(y, given) if causes else set()
            self._spend(_WORK_PER_OFFER * len(hinted) + _WORK_PER_LOOK * len(later) // 10)
            offers += [(-hinted[x], Question(x, y, given)) for x in causes if x not in later]
        return [question for _, question in sorted(offers, key=lambda offer: offer[0])]

    def _hinted(self, families: Sequence[Family], bars: Bars) -> Iterator[dict[int, float]]:
        if self._addable is not None:
            addable = sorted(self._addable)
            for y, _ in families:  # the whole table's edges come first
                yield {a + b - y: float((a, b) in (self._kept or ())) for a, b in addable if y in (a, b)}
            return
        bar = self.hint_bar(bars)
        for hints in self.hints(families):
            yield {x: hints.evidence[x] for x in np.flatnonzero(hints.evidence > bar).tolist()}

    def unmet(self, graph: DagClass, bar: float) -> list[Question]:
        """The pairs that one member of the class keeps apart, with a hint that it should not."""
        effects = [y for y in graph.order if graph.limits.allowed[:, y].any()]
        place, found = np.argsort(graph.order), []
        for y, hints in zip(effects, self.hints([Family(y, graph.dag[y]) for y in effects])):
            open_to = graph.limits.allowed[:, y] | graph.limits.allowed[y]
            earlier = (place < place[y]) | ~graph.limits.allowed.any(axis=0)
            hinted = set(np.flatnonzero((hints.evidence > bar) & earlier & open_to).tolist())
            found += [Question(x, y, graph.dag[y]) for x in sorted(hinted - graph.dag[y])]
        return found
