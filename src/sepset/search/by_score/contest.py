"""Whether a table of categories is better served by full tables or by one number per level."""

from typing import Any

from sepset import ci
from sepset.ci.cost import Ledger
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.score.choice import bind_score
from sepset.score.yardstick import additive_is_better
from sepset.search.by_score.climb import Dag
from sepset.search.by_score.imputation import Filler
from sepset.search.by_score.rules import rules_for
from sepset.search.by_score.starts import QUICK, Ascent, best_of, screen
from sepset.stats.shape import is_short_and_wide

_TRIAL_ROWS = 5000


def scaling_wins(table: Table, constraints: Any, seed: int, pool: Pool) -> tuple[bool, Dag | None]:
    """Search both ways, briefly, and judge by one yardstick. Also return the winner's DAG.

    More rows favour the tables, which can fit anything. So their win on a sample is final.
    """
    if is_short_and_wide(table):  # no order of the levels can be learnt there
        return False, None
    rules, sample = rules_for(table, constraints).matrix, table.sample(_TRIAL_ROWS)
    for part in dict.fromkeys([sample, table]):
        part = Filler(part, seed).completed() if part.gaps.any() else part
        scores: list[Any] = [
            bind_score(test, part, seed, pool.local) for test in (ci.G2(), Tailored(curved=()))
        ]
        screened = screen(scores[1], rules, pool, Ledger())
        for_tables = screened if len(screened.lasting) else screen(scores[0], rules, pool, Ledger())
        trials = [
            Ascent(score, rules, pairs, seed, QUICK) for score, pairs in zip(scores, (for_tables, screened))
        ]
        dags = pool.local.map(_trial, None, trials, "choosing a score")
        if not additive_is_better(scores[0], dags[0], scores[1], dags[1]):
            return False, dags[0]
    return True, dags[1]


def _trial(_: None, ascent: Ascent) -> Dag:
    return best_of(ascent, Pool(), Ledger(), "").parents
