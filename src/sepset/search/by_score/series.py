"""`refine` over time: the present's causes, among itself and copies of the past."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepset import ci
from sepset._errors import InputError, quoted
from sepset._memory import require_memory
from sepset._notice import Notice
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.design.background import MOST_HELPERS
from sepset.design.calendar import background_of, by_wave, calendar_of
from sepset.design.design import Design
from sepset.design.lagging import ages, lagged
from sepset.design.panel import corrected
from sepset.design.series import LEAST_STEPS, LONG_PANEL
from sepset.design.structure import Structure
from sepset.parallel.pool import Pool
from sepset.search.by_score.refine import search_by_score
from sepset.search.by_score.series_curves import curved_causes
from sepset.search.facts import ScoreChosen
from sepset.search.fit import Fit
from sepset.search.plan import Plan

# Too few lags is ruinous, and too many nearly free. Tuned on simulated series whose largest lag is 3.
_FIRST_LAGS, _STEPS_PER_LAG, _WAVES_FOR_TWO_LAGS = 6, 20, 6
_MOST_FIRST_COPIES = 3000
_MOST_DOUBLED_LAGS, _MOST_DOUBLED_COPIES = 24, 800


class _Lagged(NamedTuple):
    table: Table  # the past copies, the present, and any helpers
    helpers: int
    warnings: list[str]
    linear: bool = False  # the rows are a linear model's, and show no curves


def search_series(fit: Fit, pool: Pool) -> Fit:
    """The stage that lags a series. It returns a fit on the lagged design, whose rows the refits resample."""
    plan, table = fit.plan, fit.design.table
    size, chosen = len(table.names), plan.named_test and plan.test != Tailored()
    lags, limit = _lag_range(table, plan.lags)
    wide = _lagged_table(plan, table, lags)
    may_shorten = table.roles.unit is not None and lags == 2 and plan.lags is None and not wide.linear
    if may_shorten and (shorter := _lagged_table(plan, table, 1)).linear:
        wide, lags, limit = shorter, 1, 1  # a short panel's correction is worth more than a second lag
    while True:
        present = range(lags * size, (lags + 1) * size)
        structure = Structure.of(plan.constraints, size, lags).with_helpers(wide.helpers, present)
        inner = replace(plan, named_test=chosen)
        if not (chosen or wide.table.levels.all()):
            lines = Tailored(curved=()) if wide.table.levels.any() else ci.FisherZ()
            inner = replace(inner, test=lines, named_test=True)
        start = replace(Fit.empty(Design.of(wide.table, structure), inner), ledger=fit.ledger)
        found = search_by_score(start, pool)
        parents = found.dag or []
        reaches_last = any(min(causes, default=size) < size for causes in parents)
        if lags >= limit or not reaches_last:
            break
        wide = _lagged_table(plan, table, lags := min(2 * lags, limit))

    if not (chosen or wide.table.levels.all()):
        if not wide.linear and (
            curved := curved_causes(wide.table, parents, present, structure.allowed, pool.local)
        ):
            found = search_by_score(
                replace(start, plan=replace(start.plan, test=Tailored(curved=curved))), pool
            )
        facts = [replace(f, named=False) if isinstance(f, ScoreChosen) else f for f in found.facts]
        found = replace(found, facts=tuple(facts))

    warnings = [Notice("series", text) for text in wide.warnings]
    if reaches_last and lags > 1 and plan.lags is None:
        warnings.append(
            Notice(
                "last-lag-reached",
                f"There are arrows at lag {lags}, the largest tried. Longer lags, a cycle or a hidden cause "
                "may be at work, which makes false edges.",
                "Try more with lags= or --lags, or a cycle with season=.",
            )
        )
    return replace(
        found,
        blind={(a, b) for a, b in found.blind if b in present},
        facts=(_account(table, lags, wide.table.rows), *found.facts, *warnings),
    )


def _lag_range(table: Table, given: int | None) -> tuple[int, int]:
    """The largest lag to start with, and how far it may be doubled."""
    age, size = np.sort(ages(table)), len(table.names)
    if given is not None:
        lags = given
        if lags > (most := int(age[-LEAST_STEPS])):
            raise InputError(
                f"Too few steps for lags={lags}: this table allows at most {most}. Give fewer lags."
            )
        return lags, lags
    steps = (
        int(np.median(np.bincount(table.roles.unit)[table.roles.unit]))
        if table.roles.unit is not None
        else table.rows
    )
    most = max(
        steps // _STEPS_PER_LAG, 2 if table.roles.unit is not None and steps >= _WAVES_FOR_TWO_LAGS else 1
    )
    most = min(most, int(age[-LEAST_STEPS]))
    first = max(min(most, _FIRST_LAGS, _MOST_FIRST_COPIES // size - 1), 1)
    return first, max(first, min(most, _MOST_DOUBLED_LAGS, _MOST_DOUBLED_COPIES // size - 1))


def _lagged_table(plan: Plan, table: Table, lags: int) -> _Lagged:
    """The lagged copies, less the calendar and the units' levels."""
    copies = (lags + 1) * len(table.names)
    require_memory(
        8.0 * copies * (3 * table.rows + 2 * copies), "Lagging this table", "Use fewer lags or columns."
    )
    wide, warnings = lagged(table, lags), []
    background = background_of(wide, table.roles.periods)
    waves = 0 if wide.roles.unit is None else wide.rows / len(np.unique(wide.roles.unit))
    short = 0 < waves < LONG_PANEL - lags
    counted = plan.named_test and plan.test._reads == "category"
    if short and not counted and (fitted := corrected(wide, table.roles.periods)):
        scored = sorted(name for name, v in table.index.items() if table.levels[v] > 2)
        remark = (
            f"In a short panel, the levels of {quoted(scored, 10)} are placed on one scale, and strengths "
            "are per standard deviation of it. A link that needs a second scale may be missed."
        )
        return _Lagged(fitted, 0, [remark] * bool(scored), linear=True)
    if waves and wide.rows - background.size < max(LEAST_STEPS, wide.rows / 10):
        wide, background = wide.with_roles(unit=None), calendar_of(wide, table.roles.periods)
        warnings.append(
            f"With lags up to {lags}, it takes {lags + 2} waves to tell a unit's own level from a cause. The "
            "units are pooled instead, so lasting differences between them may pass for lagged arrows."
        )
    elif short:
        warnings.append(
            f"Each unit's mean was subtracted, which in a panel of under {LONG_PANEL} waves can make false "
            "lagged arrows. The correction for that needs more units with no gaps, or fewer columns or lags."
        )
    searched, helpers = background.removed_from(wide)
    if helpers and counted and not waves:
        remark = (
            f"The test {plan.test.name!r} leaves in trends and cycles, which can make edges. 'auto' does not."
        )
        return _Lagged(wide, 0, [remark])
    return _Lagged(
        searched, helpers, warnings + helper_warnings(plan, helpers, "trends, cycles and units' levels")
    )


def _account(table: Table, lags: int, rows: int) -> str:
    cycles = " and ".join(f"{period:.5g}" for period in table.roles.periods)
    removed = (
        ["each wave's mean"] if by_wave(table) else ["a trend", *[f"cycles of {cycles} steps"] * bool(cycles)]
    )
    removed += [f"the level of each {table.roles.named.get('unit')!r}"] * (table.roles.unit is not None)
    changes = (
        f" Changes are used for {quoted(table.roles.differenced, 5)}." if table.roles.differenced else ""
    )
    span = f"steps of {table.roles.step}, lags up to {lags}, {rows:,} rows used"
    return f"Time: {span}. Removed: {', '.join(removed)}.{changes}"


def helper_warnings(plan: Plan, count: int, what: str) -> list[str]:
    """`count` helpers stand for `what` in the categories. Refuses a score that cannot read them."""
    if count and plan.named_test and plan.test._reads == "category":
        raise InputError(f"The test {plan.test.name!r} cannot remove {what}. Use the test 'auto' or 'block'.")
    if count < MOST_HELPERS:
        return []
    return [f"The categories have too many levels to be wholly freed of {what}, so some edges may be false."]
