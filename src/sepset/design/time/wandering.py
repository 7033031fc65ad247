"""Series with no level to return to, such as prices, whose links show in their changes."""

from collections.abc import Collection

import numpy as np

from sepset.data.table import Table
from sepset.design.background import with_columns
from sepset.design.time.calendar import background_of, slow_terms
from sepset.design.time.lagging import earlier_rows, rows_per_unit, timeline_of, with_timeline

# A bound on steps times (1 - autocorrelation), about twice what simulated random walks have.
_CROSSINGS, _CROSSINGS_PER_TERM = 20, 5
_MOST_SHARE_CROSSING = 0.5  # of the steps, lest a short series be flagged for its shortness


def may_wander(table: Table) -> list[str]:
    """The numbers that return to their trend as slowly as a random walk seems to."""
    table = with_timeline(table, breaks=())  # a walk's largest jumps pass for breaks
    background, earlier = background_of(table), earlier_rows(table, 1)
    crossings = _CROSSINGS + _CROSSINGS_PER_TERM * slow_terms(table)
    bar = min(crossings / rows_per_unit(table), _MOST_SHARE_CROSSING)  # for 1 - autocorrelation
    names = []
    for name, v in table.index.items():
        if table.levels[v] or name in timeline_of(table).switches:
            continue
        left = background.residual(table.columns[v])
        pairs = np.array([left, left[earlier]])[:, earlier >= 0]
        now, before = pairs[:, ~np.isnan(pairs).any(axis=0)]
        if (now - before) @ (now - before) < bar * (now @ now + before @ before):
            names.append(name)
    return names


def in_changes(wide: Table, names: Collection[str]) -> Table:
    """A lagged table with each copy of these columns less the copy before it.

    The oldest copy stays a level. So the two tables hold the same information, and their scores compare.
    """
    assert wide.lags is not None
    oldest = wide.lags.max()
    size = int(np.count_nonzero(wide.lags == oldest))
    columns = [
        values - wide.columns[v - size] if wide.names[v] in names and wide.lags[v] < oldest else values
        for v, values in enumerate(wide.columns)
    ]
    return with_columns(wide, columns)
