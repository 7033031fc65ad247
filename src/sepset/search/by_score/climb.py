"""One start of `refine`: from a random order to a DAG that no move improves."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sepset.ci.memo import hash_codes
from sepset.ci.requests import Sets
from sepset.parallel.pool import stop_flag
from sepset.score.protocol import Score
from sepset.search.by_score.families import FULL, PARENTS, SIZE, UNKNOWN, Families
from sepset.search.by_score.moves import build_sweeps
from sepset.search.by_score.refit import ALL_EARLIER, REQUIRED, Search
from sepset.search.by_score.scored_dag import ScoredDag, merged

# Tuned on random graphs of 20 to 1,000 variables, and the published networks.
# To leave a local optimum, a round either throws this share of the variables elsewhere,
# or opens with sweeps that accept a place this much worse than the best.
_THROWN_SHARE = 0.25
_SLACKS = (60.0, 30.0, 15.0, 8.0, 4.0, 2.0)
_KICKED_ROUNDS = 0.5
_WIDE_ROUNDS = 2  # after a gain, so many rounds look beyond the candidates
_IDLE_SWEEPS = (0.0,) * 4  # these wander among equivalent DAGs, some of which may have a spare edge
_REACH = 10  # penalties: a move that has lost this many seldom gains by going further
_FAMILIES_PER_VARIABLE, _MOST_FAMILIES = 2048, 1 << 20  # 190 MB

Dag = Sequence[Collection[int]]


class Screened(NamedTuple):
    """Pairs as keys, each way round."""

    lasting: np.ndarray  # candidates in every round
    horizon: np.ndarray | None = None  # those that a search may add to them; None for all


class Climber:
    def __init__(self, score: Score, rules: np.ndarray, seed: Sequence[int]) -> None:
        """`rules` is as in `Search`."""
        self.size = size = score.variables
        self.rng, self.reach = np.random.default_rng(seed), _REACH * score.penalty
        self.required = [tuple(np.flatnonzero(row == REQUIRED).tolist()) for row in rules] or [()] * size
        most = max(score.most_parents, *map(len, self.required))
        self.state, self.kernel = score.new_state(most), build_sweeps(score.step)
        # A variable that no arrow may enter stays at the front.
        self.enterable: Any = rules.any(axis=1) if len(rules) else np.ones(size, bool)
        self.movable = np.flatnonzero(self.enterable)
        self.families = Families.with_room(max(min(_FAMILIES_PER_VARIABLE * size, _MOST_FAMILIES), 64 * size))
        self.search = Search(
            family=np.full(size, UNKNOWN),
            place=np.zeros(size),
            stamps=np.empty(size, np.int64),
            codes=hash_codes(size),
            rules=rules,
            most_parents=most,
            tolerance=score.tolerance,
            comparisons=np.zeros(most + 1, np.int64),
            random=self.rng.integers(1 << 62, size=1),
            stop=stop_flag(),
            trial=np.empty(size + 1, np.int64),
            changed=np.empty(size),
            crossed=np.empty((2, size), np.int64),
        )

    def arrange(self, order: np.ndarray) -> None:
        """Begin from this order of all the variables, and not from a random one."""
        self.search.place[order] = np.arange(1, self.size + 1)

    def climb(
        self, pairs: Screened, patience: int, start: Dag | None = None, most_rounds: float = math.inf
    ) -> ScoredDag:
        """Stop after `patience` rounds without gain."""
        tolerance, screened = self.search.tolerance, pairs.lasting
        if not self.search.place.any():  # no order was given
            self._shuffle(self.movable)
        parents = Sets.of(start or self.required)
        best = self._scored(self._run(parents, self._candidates(screened, parents), _IDLE_SWEEPS))
        idle = rounds = 0
        while idle < patience and rounds < most_rounds:
            rounds += 1
            self._shuffle(self.movable)
            parents = Sets.of(best.parents)
            if idle < _WIDE_ROUNDS and len(screened) < self.size * (self.size - 1):
                wider = None if pairs.horizon is None else self._candidates(pairs.horizon, parents)
                parents = self._run(parents, wider)
            candidates = self._candidates(screened, parents)
            if self.rng.random() < _KICKED_ROUNDS:
                self._run(parents, candidates)  # puts each after its parents
                self._shuffle(self.movable[self.rng.random(len(self.movable)) < _THROWN_SHARE])
                parents = Sets.of(self.required)
                parents = self._run(parents, candidates, _IDLE_SWEEPS)
            else:
                parents = self._run(parents, candidates, (*_SLACKS, *_IDLE_SWEEPS))
            before, best = best.score, merged(best, self._scored(parents), tolerance)
            idle = 0 if best.score < before - self.size * tolerance else idle + 1
        return best

    def _shuffle(self, thrown: np.ndarray) -> None:
        """Space the variables out, and put these at random places."""
        place = self.search.place
        place[self.movable[np.argsort(place[self.movable])]] = np.arange(1, len(self.movable) + 1)
        place[thrown] = 1 + self.rng.random(len(thrown)) * len(self.movable)

    def _run(self, parents: Sets, candidates: Sets | None, slacks: Sequence[float] = ()) -> Sets:
        """Refit these families among the candidates, or all earlier variables, and sweep with each slack."""
        search = self.search
        if candidates is None:
            search.stamps[:], candidates = ALL_EARLIER, parents
        else:
            sums = np.concatenate([[0], np.cumsum(search.codes[0, candidates.members] >> 24)])
            search.stamps[:] = 1 + np.diff(sums[candidates.starts])
        while True:
            search.family[:], place = UNKNOWN, search.place.copy()
            turns = self.movable.copy()
            self.kernel(
                self.state,
                search,
                self.families,
                candidates,
                parents,
                turns,
                np.array(slacks, float),
                self.reach,
            )
            if search.stop[0]:
                raise KeyboardInterrupt
            if not self.families.used[FULL]:
                break
            search.place[:], room = place, len(self.families.index)
            self.families = Families.with_room(2 * room)
        firsts, sizes = self.families.index[search.family[:, None], [PARENTS, SIZE]].T
        starts = np.concatenate([[0], np.cumsum(sizes)])
        entries = np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])
        return Sets(starts, self.families.lists[entries].astype(np.int64))

    def _scored(self, parents: Sets) -> ScoredDag:
        members, starts = tuple(parents.members.tolist()), parents.starts.tolist()
        return ScoredDag(
            [members[a:b] for a, b in pairwise(starts)], self.families.scores[self.search.family]
        )

    def _candidates(self, screened: np.ndarray, parents: Sets) -> Sets:
        """The screened pairs, and the moral graph of the DAG."""
        size, children, members = self.size, parents.owners(), parents.members
        others = parents.take(children)
        spouses = members[others.owners()] * size + others.members
        keys = np.sort(
            np.concatenate([screened, children * size + members, members * size + children, spouses])
        )
        keys = keys[(np.diff(keys, prepend=-1) > 0) & (keys % (size + 1) > 0)]
        if len(rules := self.search.rules):
            keys = keys[
                self.enterable[keys // size] & (self.enterable[keys % size] | (rules.ravel()[keys] > 0))
            ]
        return Sets(np.searchsorted(keys, np.arange(size + 1) * size), keys % size)
