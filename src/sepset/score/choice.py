"""Which score goes with a test, and which suits a table."""

import numpy as np

from sepset import ci
from sepset._errors import InputError, quoted
from sepset.ci.tester import Settings, Setup
from sepset.ci.tests.contingency import DEFAULT_FOR_CATEGORIES
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.score.dirichlet import DirichletScore
from sepset.score.gaussian import GaussianScore
from sepset.score.protocol import Score
from sepset.stats.curves import curved_columns

SCORES: dict[str, type[Score]] = {  # by the name of the test that explains their findings
    "fisher-z": GaussianScore,
    "block": GaussianScore,
    "tailored": GaussianScore,
    "g2": DirichletScore,
}


def bind_score(test: Settings, table: Table, seed: int, pool: Pool, min_effect: float = 0.0) -> Score:
    if test.name not in SCORES or (test.name == "g2" and test not in (ci.G2(), DEFAULT_FOR_CATEGORIES)):
        raise InputError(
            f"The method 'refine' scores with 'fisher-z', 'block' or plain 'g2', not this {test.name!r}. "
            "Use one of those, or the method 'p3pc'."
        )
    return SCORES[test.name](test._bind(table, Setup(seed, fill_gaps=True), pool), min_effect)


def choose_score(table: Table, pool: Pool) -> tuple[Settings, str]:
    if table.levels.all():
        return DEFAULT_FOR_CATEGORIES, "a Dirichlet score, since every column is a category"
    if len(curved := np.flatnonzero(curved_columns(table, pool))):
        names = quoted(sorted(table.names[v] for v in curved), 3)
        return Tailored(curved=tuple(curved.tolist())), f"with curves for {names}, where a line fits badly"
    if table.levels.any():
        return Tailored(curved=()), "the table has both numbers and categories, and no strong curve"
    return ci.FisherZ(), "every column is a number, and no relation is strongly curved"
