"""`peel`: find the moral graph, take it apart one variable at a time, then delete what is spare."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from sepset._errors import InputError
from sepset.ci.asker import Asker
from sepset.ci.requests import Sets
from sepset.graph.equivalence import Parents, colliders_of
from sepset.parallel.pool import Pool
from sepset.search.backward import Question, delete_spare_edges
from sepset.search.by_tests.screen import with_screen
from sepset.search.evidence import ALL_OTHERS, Evidence, EvidenceLog, Unrecorded
from sepset.search.facts import WeakScreen
from sepset.search.fit import Fit, as_rows
from sepset.search.plan import Plan

_MOST_SETS = 64  # per edge, on data
Neighbors = dict[int, set[int]]


def search_peel(fit: Fit, pool: Pool) -> Fit:
    # A user's function may see what the block test cannot, and there is no re-check here to mend that.
    plan = with_screen(fit.plan, own=["function"])
    tester, screener = testers = plan.testers(fit.design.table, pool)
    ledger, log = fit.ledger, EvidenceLog(tester.variables)
    obstacle = screener.large_set_obstacle() if tester.variables > 2 else None
    ledger.begin_pass("screen")
    sweep = Asker(screener, pool, ledger, plan.alpha).every_pair(given_all=True)
    if tester.variables > 2 and ledger.untestable > ledger.tests.total():
        raise InputError(
            "'peel' tests each pair given all others, and most have too few rows for that. "
            "Use 'pc-stable' or 'refine'."
        )
    log.add_sweep("screen", sweep)
    required = set(plan.constraints.required if plan.constraints else ())
    moral: Neighbors = {v: set() for v in range(tester.variables)}
    for a, b in (*zip(sweep.x.tolist(), sweep.y.tolist()), *required):
        moral[a].add(b)
        moral[b].add(a)

    verdicts = _Verdicts(Asker(tester, pool, ledger, plan.alpha), required)
    ledger.phase = "peel"
    parents = _take_apart(moral, verdicts, plan)
    ledger.phase = "backward"
    exact = tester.settings.name == "oracle"
    parents = delete_spare_edges(parents, verdicts.spareness, required, None if exact else _MOST_SETS)

    edges = sorted((min(a, b), max(a, b)) for b, causes in enumerate(parents) for a in causes)
    unexplained = set(plan.constraints.kept_apart()).intersection(edges) if plan.constraints else set()
    ledger.phase = "knowledge"
    arrows = [(a, b) if a in parents[b] else (b, a) for a, b in sorted(required)]
    spare = verdicts.spareness([(a, b, frozenset(parents[b] - {a})) for a, b in arrows])
    verdicts.write_down(log, {edge for edge in edges if edge not in required and edge[::-1] not in required})
    return replace(
        fit.noting(WeakScreen(obstacle, skipped=False)) if obstacle else fit,
        plan=plan,
        testers=testers,
        edges=[edge for edge in edges if edge not in unexplained],
        colliders=as_rows(colliders_of(parents)),
        evidence=Evidence(log.weakest(), Unrecorded.of_sweep(sweep, screener, ALL_OTHERS)),
        distinct_tests=ledger.tests.total(),
        unexplained=unexplained,
        unsupported=[arrow for arrow, gain in zip(sorted(required), spare) if gain > 0],
    )


class _Verdicts:
    """Asks each question once."""

    def __init__(self, asker: Asker, required: set[tuple[int, int]]) -> None:
        self._asker, self._required = asker, required
        self._answers = [np.empty((0, 4))]  # in the order of `_known`
        self._known: dict[Question, float] = {}

    def spareness(self, questions: Sequence[Question]) -> list[float]:
        """How far each question's log p lies above log alpha."""
        keys = [(min(x, y), max(x, y), given) for x, y, given in questions]
        if fresh := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._asker.ledger.passes += 1
            replies = self._asker.questions(fresh)
            self._answers.append(replies.answers)
            margins = np.where(np.isnan(replies.log_p), -math.inf, replies.log_p - self._asker.log_alpha)
            self._known.update(zip(fresh, margins.tolist()))
        return [self._known[key] for key in keys]

    def write_down(self, log: EvidenceLog, joined: set[tuple[int, int]]) -> None:
        """A pair that was dropped and later joined again is recorded with the tests that keep it."""
        asked = list(self._known)
        kept = [i for i, key in enumerate(asked) if self._known[key] <= 0 or key[:2] not in joined]
        x, y, sets = ([asked[i][field] for i in kept] for field in range(3))
        log.add("peel", x, y, np.concatenate(self._answers)[kept], Sets.of(sets))  # type: ignore[arg-type]

    def dropped_without(self, moral: Neighbors, x: int) -> list[tuple[int, int]]:
        """The pairs of x's neighbours that only x, as a common child, kept joined."""
        around = {a: (moral[a] | moral[x]) - {a, x} for a in moral[x]}
        questions = [
            (a, b, frozenset(around[a] - {b} if len(around[a]) <= len(around[b]) else around[b] - {a}))
            for a, b in combinations(sorted(moral[x]), 2)
            if (a, b) not in self._required and (b, a) not in self._required
        ]
        return [(a, b) for (a, b, _), gain in zip(questions, self.spareness(questions)) if gain > 0]


def _take_apart(moral: Neighbors, verdicts: _Verdicts, plan: Plan) -> Parents:
    """A DAG that misses no dependence: each variable's parents are its neighbours when it leaves."""
    parents: Parents = [set() for _ in moral]

    def rank(v: int) -> tuple[bool, int, int, int]:
        missing = sum(len(moral[v] - moral[a]) - 1 for a in moral[v]) // 2
        known_cause = plan.constraints is not None and not plan.constraints.allowed[sorted(moral[v]), v].all()
        return missing > 0, missing + known_cause, len(moral[v]), v

    ranks = {v: rank(v) for v in moral}
    while moral:
        # A sink's neighbours form a clique, and an edge that goes with it is the sign of one.
        cliques = (v for _, _, _, v in sorted(r for r in ranks.values() if not r[0]))
        x = next((v for v in cliques if verdicts.dropped_without(moral, v)), min(ranks.values())[-1])
        dropped = verdicts.dropped_without(moral, x)
        parents[x] = moral.pop(x)
        del ranks[x]
        for a in parents[x]:
            moral[a] = (moral[a] | parents[x]) - {a, x}
        for a, b in dropped:
            moral[a].remove(b)
            moral[b].remove(a)
        ranks.update({v: rank(v) for v in parents[x].union(*(moral[a] for a in parents[x]))})
    return parents
