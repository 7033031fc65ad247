"""A second look at learnt arrows that put the outcome before the cause.

They rest on the cause's being unrelated to each of the outcome's other causes, given the outcome. A
confounder and a true effect of the same sign nearly cancel in just that test. What is left of them is too
faint in any one column, but shows in all of them together.
"""

from dataclasses import replace

import numpy as np

from sepset.effects.beliefs import Beliefs
from sepset.effects.estimator.builder import Builder
from sepset.effects.estimator.columns import Category, Column, Number, rounded
from sepset.effects.estimator.model import Model
from sepset.effects.estimator.prepared import Prepared
from sepset.effects.estimator.sample import Key, keys_of, term
from sepset.effects.estimator.selection import LEVEL, Candidate, admitted

_TARGET, _FORETOLD = "target", "foretold outcome"
_FEWEST_CASES = 50


def reaches_past(rows: Prepared, beliefs: Beliefs, outcome: str, later: str) -> bool:
    """Whether what the outcome's causes foretell of it goes with `later`, given that column's own causes."""
    index = rows.table.index

    def causes_of(name: str) -> list[int]:
        names = (beliefs.parents[name] | beliefs.loose[name]) - {later}
        return sorted(index[v] for v in names if v in index and not rows.is_wide(index[v]))

    above, given = causes_of(outcome), sorted({*causes_of(later), index[outcome]})
    present = ~np.logical_or.reduce([rows.missing(v) for v in (*above, *given, index[later])])
    if set(above) <= set(given) or rows.counts @ present < _FEWEST_CASES:
        return False
    builder = Builder(rows.seed)

    def fit(name: str, columns: list[int]) -> Model:
        column = rows.column(index[name])
        share = isinstance(column, Category)
        target = Column(column.values == column.usual if share else column.values)
        sample = replace(rows.sample(columns), fitted=present).with_columns({_TARGET: target})
        return builder.build(name, sample, list(map(term, columns)), _TARGET, share)

    first, model = fit(outcome, above), fit(later, given)
    columns: dict[Key, Column] = {v: rows.column(v) for v in above}
    columns[_FORETOLD] = Number(rounded(first.link), rows.counts)
    model = model.on(model.sample.with_columns(columns), model.terms)
    # Some parts may cancel exactly, so each curve and product is tried too.
    parts = [each for each in first.terms[len(above) :] if keys_of(each) <= set(above)]
    candidates = [Candidate(term(_FORETOLD), LEVEL), *(Candidate(each, LEVEL / len(parts)) for each in parts)]
    return bool(admitted(model, candidates))
