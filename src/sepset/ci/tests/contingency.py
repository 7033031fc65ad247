"""The G² and Pearson χ² tests on categories, stratified by Z."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._kernel import leaf, routine
from sepset._notice import Notice
from sepset.ci.loop import Fields, as_it_is, build_loop
from sepset.ci.requests import WHOLE, Request, Sets
from sepset.ci.tester import Settings, Setup, Tester, refuse_correlations
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.clusters import clustering_of, design_effect
from sepset.stats.counting import MOST_CELLS, Strata, count_cells, new_strata, sort_complete_rows
from sepset.stats.expected_g2 import expected_term
from sepset.stats.layout import Layout, build_layout
from sepset.stats.tails import log_chi2_tail

_FREEDOMS = ("adjusted", "nominal", "expected")
_LEAST_HUB_SET = 3
_LEAST_HUB_STRATA = 1600  # over all its tests; fewer are counted sooner than its rows are merged
_MOST_HUBS_KEPT = 16


class _Counts(NamedTuple):
    layout: Layout
    strata: Strata
    pearson: bool
    nominal_df: bool
    expected_df: bool
    rows_per_cell: float
    worth: float  # as in Rows
    clustering: np.ndarray  # as in Table; empty without clusters
    z_first: np.ndarray  # one flag: consecutive questions share Z, rather than x and y
    margins: np.ndarray
    n_log_n: np.ndarray


@routine
def _count_test(state: _Counts, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    layout, order = state.layout, state.strata.order
    x_levels, y_levels, z_cells = layout.levels[x], layout.levels[y], 1.0
    gaps = layout.gaps[x] + layout.gaps[y]
    for i in range(k):
        z_cells *= layout.levels[z[i]]
        gaps += layout.gaps[z[i]]
    cells = x_levels * y_levels * z_cells
    cases, needed = layout.rows * state.worth, state.rows_per_cell * cells
    if cases < needed or x_levels * y_levels > min(max(cases, 4096), MOST_CELLS):
        return np.nan, np.nan, np.nan, cases
    if k == 0 or cells <= min(MOST_CELLS, 4096 + 4 * min(layout.rows, 1 << 16)):
        z_at, pair_at = (0, k) if state.z_first[0] else (2, 0)
        for i in range(k):
            order[z_at + i] = z[i]
        order[pair_at], order[pair_at + 1] = x, y
        count_cells(layout, state.strata, k + 2, state.z_first[0])
        z_step, y_step = (x_levels * y_levels, 1) if state.z_first[0] else (1, int(z_cells))
        statistic, df, mean, rows = _add_strata(state, int(z_cells), z_step, y_step, x_levels, y_levels)
    else:
        statistic, df, mean, rows = _add_occupied_strata(state, x, y, z, k)
    used = rows * state.worth
    if used < needed or (gaps and used < min(5 * x_levels * y_levels, cases / 2)):
        return np.nan, np.nan, np.nan, used
    statistic = max(statistic, 0.0) * state.worth / design_effect(state.clustering, x, y)
    freedom = (x_levels - 1) * (y_levels - 1) * z_cells if state.nominal_df else max(df, mean)
    return log_chi2_tail(statistic, freedom), statistic, freedom, used


@routine
def _add_strata(
    state: _Counts, strata: int, z_step: int, y_step: int, x_levels: int, y_levels: int
) -> tuple[float, float, float, int]:
    """Sum the statistic, its adjusted freedom, its mean and the rows over a dense table's strata."""
    counts, margins = state.strata.counts, state.margins
    statistic, df, mean, rows = 0.0, 0.0, 0.0, 0
    for stratum in range(strata):
        first = stratum * z_step
        total = x_seen = y_seen = 0
        for b in range(y_levels):
            margins[1, b] = 0
        for a in range(x_levels):
            across = 0
            for b in range(y_levels):
                count = counts[np.uint64(first + (a * y_levels + b) * y_step)]
                across += count
                margins[1, b] += count
            margins[0, a] = across
            total += across
            x_seen += across > 0
        for b in range(y_levels):
            y_seen += margins[1, b] > 0
        rows += total
        if x_seen < 2 or y_seen < 2:
            continue
        freedom = (x_seen - 1) * (y_seen - 1)
        df += freedom
        if state.expected_df:
            mean += _mean_statistic(state, freedom, total, x_levels, y_levels)
        part = _n_log_n(state, total)
        for b in range(y_levels):
            part -= _n_log_n(state, margins[1, b])
        for a in range(x_levels):
            part -= _n_log_n(state, margins[0, a])
            for b in range(y_levels):
                count = counts[np.uint64(first + (a * y_levels + b) * y_step)]
                if not state.pearson:
                    part += _n_log_n(state, count)
                elif margins[0, a] and margins[1, b]:
                    expected = margins[0, a] * (margins[1, b] / total)
                    statistic += (count - expected) ** 2 / expected
        if not state.pearson:
            statistic += 2 * part
    return statistic, df, mean, rows


@routine
def _mean_statistic(state: _Counts, freedom: int, total: int, x_levels: int, y_levels: int) -> float:
    """What a stratum's statistic averages under independence, given `state.margins`."""
    cases = int(total * state.worth + 0.5)
    if state.pearson:
        return freedom * cases / (cases - 1) if cases > 1 else 0.0
    mean = 0.0
    for a in range(x_levels):
        row = int(state.margins[0, a] * state.worth + 0.5)
        for b in range(y_levels if row else 0):
            mean += expected_term(cases, row, int(state.margins[1, b] * state.worth + 0.5))
    return mean


@leaf
def _n_log_n(state: _Counts, n: int) -> float:
    return state.n_log_n[np.uint64(n)] if n < len(state.n_log_n) else n * math.log(n)


@routine
def _add_occupied_strata(
    state: _Counts, x: int, y: int, z: np.ndarray, k: int
) -> tuple[float, float, float, int]:
    """As `_add_strata`, one stratum at a time, for a table too large to hold."""
    layout, counts, index = state.layout, state.strata.counts, state.strata.per_row
    x_levels, y_levels = layout.levels[x], layout.levels[y]
    side, count = sort_complete_rows(layout, state.strata, x, y, z, k)
    statistic, df, mean, rows, first = 0.0, 0.0, 0.0, 0, 0
    for last in range(1, count + 1):
        same, i = last < count, k
        while same and i > 0:
            i -= 1
            same = (
                layout.codes[z[k - 1 - i], index[side, last]]
                == layout.codes[z[k - 1 - i], index[side, first]]
            )
        if same:
            continue
        if last - first == 1:
            rows += layout.weights[index[side, first] >> 6]
        else:
            for cell in range(x_levels * y_levels):
                counts[cell] = 0
            for j in range(first, last):
                row = index[side, j]
                counts[layout.codes[x, row] * y_levels + layout.codes[y, row]] += layout.weights[row >> 6]
            part = _add_strata(state, 1, 0, 1, x_levels, y_levels)
            statistic, df, mean, rows = statistic + part[0], df + part[1], mean + part[2], rows + part[3]
        first = last
    return statistic, df, mean, rows


@dataclass(frozen=True)
class _CountSettings(Settings):
    _reads: ClassVar[str | None] = "category"
    rows_per_cell: float = 0
    df: str = "adjusted"

    def __post_init__(self) -> None:
        if self.df not in _FREEDOMS:
            raise unknown("df", self.df, _FREEDOMS)
        if not isinstance(self.rows_per_cell, int | float) or not 0 <= self.rows_per_cell < math.inf:
            raise InputError(f"rows_per_cell must be 0 or more, not {self.rows_per_cell!r}.")

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        refuse_correlations(table, self.name)
        if not table.levels.all():
            names = sorted(table.names[i] for i in np.flatnonzero(table.levels == 0))
            raise InputError(
                f"The test {self.name!r} needs categories, but these columns are numbers: "
                f"{quoted(names, 8)}. Use the test 'block' or 'auto', or drop them."
            )
        return CountTester(self, table, setup)


@dataclass(frozen=True)
class G2(_CountSettings):
    """The likelihood-ratio test, for categories.

    Args:
        rows_per_cell: A question with fewer rows for each cell of its table is untestable.
        df: The degrees of freedom. "adjusted" leaves out each stratum's empty rows and columns, as published,
            and "nominal" counts them. Both find false links where cells hold few rows. "expected" raises them
            to the statistic's exact mean given the strata's margins, which holds the level there too.
    """

    name: ClassVar[str] = "g2"


@dataclass(frozen=True)
class Chi2(_CountSettings):
    """Pearson's test, for categories. Its settings are those of `G2`."""

    name: ClassVar[str] = "chi2"


@dataclass(frozen=True)
class CalibratedG2(G2):
    """`G2(df="expected")`, the default for categories, under a name of its own."""

    name: ClassVar[str] = "g2-calibrated"
    df: str = "expected"


@functools.cache
def _n_log_n_table() -> np.ndarray:
    n = np.arange(1 << 15)
    return n * np.log(np.maximum(n, 1))


class CountTester(Tester):
    loop = staticmethod(build_loop(_count_test, as_it_is))
    settings: _CountSettings

    def __init__(self, settings: Settings, table: Table, setup: Setup) -> None:
        super().__init__(settings, table, setup)
        self.layout = build_layout(table)
        # A hub's tests span chunks and set sizes, and its rows are merged once for all of them.
        self._hub_layout = functools.lru_cache(_MOST_HUBS_KEPT)(functools.partial(build_layout, table))
        self.seconds_per_test = 5e-7 + 2e-10 * self.layout.codes.shape[1]

    def large_set_obstacle(self) -> str | None:
        rows = max(self.table.sample_size, 1)
        if np.log(self.table.levels).sum() > math.log(16 * rows):
            return f"{rows:,} rows are too few for {self.settings.name!r}; 'block' needs fewer"
        return None

    def cautions(self, largest_set: int) -> list[Notice]:
        typical_cells = float(np.log(self.table.levels).mean()) * (largest_set + 2)
        rows = max(self.table.sample_size, 1)
        if self.settings.rows_per_cell or not largest_set or typical_cells < math.log(rows):
            return []
        fault = "misses links" if self.settings.df == "expected" else "finds links that are not there"
        name = self.settings.name
        finding = f"Given {largest_set} variables, {name!r} has more cells than rows, and then {fault}."
        remedy = "Add rows, or condition on fewer variables with max_depth."
        return [Notice("more-cells-than-rows", finding, remedy, values={"largest_set": largest_set})]

    def new_state(self, depth: int, all_but: bool) -> _Counts:
        settings, layout = self.settings, self.layout
        return _Counts(
            layout,
            new_strata(layout, depth + 2),
            pearson=isinstance(settings, Chi2),
            nominal_df=settings.df == "nominal",
            expected_df=settings.df == "expected",
            rows_per_cell=float(settings.rows_per_cell),
            worth=float(self.table.roles.worth),
            clustering=clustering_of(self.table),
            z_first=np.zeros(1, bool),
            margins=np.zeros((2, layout.levels.max()), np.int64),
            n_log_n=_n_log_n_table(),
        )

    def stretches(self, request: Request) -> Iterator[tuple[int, _Counts]]:
        """A hub holds most of the tests. They are run on the few distinct rows of its own variables."""
        state: _Counts = self.prepared_state(request)
        state.z_first[0] = request.size == WHOLE
        if request.size >= _LEAST_HUB_SET:
            bounds = np.flatnonzero(np.diff(request.pool, prepend=-1, append=-1)).tolist()
            pools = Sets(request.starts, request.members)
            for start, end in itertools.pairwise(bounds):
                members = pools.at(request.pool[start])
                # Counted from the pool, since this chunk may hold only a few of the hub's pairs.
                tests = len(members) * math.comb(max(len(members) - 1, 0), request.size)
                if tests << request.size < _LEAST_HUB_STRATA:
                    continue
                variables = sorted({*members, *request.x[start:end].tolist(), *request.y[start:end].tolist()})
                if np.log(self.table.levels[variables]).sum() < math.log(16 * self.table.cases):
                    layout = self._hub_layout(tuple(variables))
                    yield start, state
                    yield end, state._replace(layout=layout, strata=new_strata(layout, request.size + 2))
        yield len(request.x), state
