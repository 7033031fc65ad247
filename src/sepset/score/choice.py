"""Which score goes with a test, and which suits a table."""

import numpy as np

from sepset import ci
from sepset._errors import InputError
from sepset.ci.tester import Settings, Setup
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
    "g2-calibrated": DirichletScore,
}


def bind_score(test: Settings, table: Table, seed: int, pool: Pool, min_effect: float = 0.0) -> Score:
    if test.name not in SCORES or (isinstance(test, ci.G2) and test != type(test)()):
        raise InputError(
            f"The method 'refine' scores with 'fisher-z', 'block' or plain 'g2', not this {test.name!r}. "
            "Use one of those, or the method 'p3pc'."
        )
    return SCORES[test.name](test._bind(table, Setup(seed, fill_gaps=True), pool), min_effect)


def choose_score(table: Table, pool: Pool) -> Settings:
    if table.levels.all():
        return ci.G2()
    curved = tuple(np.flatnonzero(curved_columns(table, pool)).tolist())
    return Tailored(curved=curved) if curved or table.levels.any() else ci.FisherZ()
