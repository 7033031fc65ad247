"""One start of `refine`: from a random order to a DAG that no move improves."""

from collections.abc import Collection, Sequence

import numpy as np

from sepset.ci.requests import Sets
from sepset.graph.constraints import Constraints
from sepset.graph.equivalence import Parents
from sepset.parallel.pool import stop_flag
from sepset.score.protocol import Score
from sepset.search.backward import Question, delete_spare_edges
from sepset.search.by_score.moves import build_moves
from sepset.search.by_score.refit import Search, build_refit
from sepset.search.by_score.scored_dag import ScoredDag, merged, order_of

_IDLE_SWEEPS = 2
_MOST_SETS = 4  # per edge in the backward search; the moves reach the other members of a clique's class
# To leave a local optimum, a round either throws this share of the variables elsewhere,
# or opens with sweeps that accept a place this much worse than the best.
_THROWN_SHARE = 0.15
_SLACKS = (60.0, 30.0, 15.0, 8.0, 4.0, 2.0)


class Climber:
    def __init__(self, score: Score, constraints: Constraints | None, seed: Sequence[int]) -> None:
        self.size = size = score.variables
        self.score, self.rng, self.everyone = score, np.random.default_rng(seed), np.arange(size)
        self.required_arrows = set(constraints.required if constraints else ())
        self.required: Parents = [set() for _ in range(size)]
        for cause, effect in self.required_arrows:
            self.required[effect].add(cause)
        self.most = max(score.most_parents, *map(len, self.required))
        refit, self.refit_all = build_refit(score.step)
        self.state, self.move_each = score.new_state(self.most), build_moves(refit)
        self.search = Search(
            parents=np.empty((3 * size + 1, self.most), np.int64),
            sizes=np.zeros(3 * size + 1, np.int64),
            scores=np.zeros(3 * size + 1),
            place=np.zeros(size),
            required=np.array([len(causes) for causes in self.required]),
            allowed=constraints.allowed if constraints else np.empty((0, 0), bool),
            tolerance=score.tolerance,
            comparisons=np.zeros(self.most + 1, np.int64),
            trial=np.empty(size + 1, np.int64),
            crossed=np.empty(size, np.int64),
            stop=stop_flag(),
        )

    def climb(self, screened: np.ndarray, patience: int, start: Parents | None = None) -> ScoredDag:
        """Stop after `patience` rounds without gain. `screened` holds the keys of lasting candidate pairs."""
        tolerance, anyone = self.search.tolerance, Sets.of([range(self.size)])
        self._adopt(start or self.required)
        self._refit(candidates := self._candidates(screened))
        self._settle(candidates, ())
        best, idle = self._scored(self._dag()), 0
        while idle < patience:
            self._adopt(best.parents)
            kicked = self.rng.random() < 0.5
            if kicked:
                self._scatter(self._candidates(screened))
            self._refit(anyone)
            self._settle(self._candidates(screened), () if kicked else _SLACKS)
            dag = delete_spare_edges(
                self._dag(), self._spareness, self.required_arrows, _MOST_SETS, self._permits, True
            )
            before, best = best.score, merged(best, self._scored(dag), tolerance)
            idle = 0 if best.score < before - self.size * tolerance else idle + 1
        return best

    def _scatter(self, candidates: Sets) -> None:
        """Throw some variables to random places, and fit every family afresh."""
        thrown = np.flatnonzero(self.rng.random(self.size) < _THROWN_SHARE)
        priority = self.search.place.copy()
        priority[thrown] = self.rng.random(len(thrown)) * self.size
        self._adopt(self.required, priority)
        self._refit(candidates)

    def _settle(self, candidates: Sets, slacks: Sequence[float]) -> None:
        """Move every variable in turn, until sweeps stop bringing anything."""
        for slack in slacks:
            self._sweep(candidates, slack)
        scores, idle = self.search.scores[: self.size], 0
        while idle < _IDLE_SWEEPS:
            before = scores.sum()
            self._sweep(candidates, 0.0)
            idle = 0 if scores.sum() < before - self.size * self.search.tolerance else idle + 1

    def _sweep(self, candidates: Sets, slack: float) -> None:
        variables, draws = self.rng.permutation(self.size), self.rng.random(self.size)
        self.move_each(self.state, self.search, variables, candidates, draws, slack + self.search.tolerance)
        if self.search.stop[0]:
            raise KeyboardInterrupt
        self._space_out(np.argsort(self.search.place, kind="stable"))

    def _space_out(self, order: Sequence[int] | np.ndarray) -> None:
        """A move takes a midpoint; the random fractions keep any two from coinciding."""
        self.search.place[order] = self.everyone + self.rng.random(self.size) / 2

    def _refit(self, candidates: Sets) -> None:
        self.rng.random(self.size)
        self.refit_all(self.state, self.search, candidates)

    def _adopt(self, parents: Parents, priority: np.ndarray | None = None) -> None:
        """Take this DAG, in the one of its orders that follows `priority`, or in a random one."""
        for y, (causes, required) in enumerate(zip(parents, self.required)):
            self.search.parents[y, : len(causes)] = [*sorted(required), *sorted(causes - required)]
        self.search.sizes[: self.size] = [len(causes) for causes in parents]
        self._space_out(order_of(parents, self.rng.random(self.size) if priority is None else priority))

    def _dag(self) -> Parents:
        sizes = self.search.sizes[: self.size]
        rows = self.search.parents[: self.size, : sizes.max()].tolist()
        return [set(row[:size]) for row, size in zip(rows, sizes.tolist())]

    def _candidates(self, screened: np.ndarray) -> Sets:
        """The screened pairs, and the moral graph of the present DAG."""
        sizes, keys = self.search.sizes[: self.size], [screened]
        for size in set(sizes.tolist()):
            children = np.flatnonzero(sizes == size)
            family = np.sort(np.column_stack([children, self.search.parents[children, :size]]), axis=1)
            a, b = np.triu_indices(size + 1, 1)
            keys.append((family[:, a] * self.size + family[:, b]).ravel())
        return Sets.neighbors(self.size, *np.divmod(np.unique(np.concatenate(keys)), self.size))

    def _scored(self, parents: Parents) -> ScoredDag:
        return ScoredDag(parents, self._scores(range(self.size), parents))

    def _scores(self, variables: Sequence[int], parents: Sequence[Collection[int]]) -> np.ndarray:
        self.rng.random(len(variables))
        return self.score.of_families(self.state, variables, parents)

    def _spareness(self, questions: Sequence[Question]) -> list[float]:
        """By how much the score improves without each edge."""
        fitting = [i for i, (_, _, given) in enumerate(questions) if len(given) < self.most]
        asked = [questions[i] for i in fitting]
        effects = [y for _, y, _ in asked]
        with_x = self._scores(effects, [given | {x} for x, _, given in asked])
        gains = np.zeros(len(questions))
        with np.errstate(invalid="ignore"):  # both infinite: no gain
            gains[fitting] = with_x - self._scores(effects, [given for _, _, given in asked])
        np.add.at(self.search.comparisons, [len(given) for _, _, given in asked], 1)
        return list((gains - self.search.tolerance).tolist())

    def _permits(self, families: dict[int, set[int]]) -> bool:
        allowed = self.search.allowed
        return all(
            len(causes) <= self.most and (not len(allowed) or allowed[sorted(causes), y].all())
            for y, causes in families.items()
        )
