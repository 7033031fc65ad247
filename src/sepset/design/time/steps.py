"""From the design of a series to that of its lagged copies, whose rows a search can take as independent.

A lagged design is its own source: refits resample its rows, and strengths are fitted to them.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sepset._errors import InputError
from sepset._memory import require_memory
from sepset.data.table import Table
from sepset.design.background import MOST_HELPERS
from sepset.design.design import Design, Fact
from sepset.design.structure import Structure
from sepset.design.time import facts
from sepset.design.time.calendar import background_of, by_wave
from sepset.design.time.lagging import ages, lagged, timeline_of
from sepset.design.time.placing import LEAST_STEPS
from sepset.design.time.short_panel import LONG_PANEL, has_few_waves, is_short_panel, modelled_panel
from sepset.design.time.wandering import in_changes

# Too few lags is ruinous, and too many nearly free. Tuned on simulated series whose largest lag is 3.
_FIRST_LAGS, _STEPS_PER_LAG, _WAVES_FOR_TWO_LAGS = 6, 20, 6
_MOST_FIRST_COPIES = 3000
_MOST_DOUBLED_LAGS, _MOST_DOUBLED_COPIES = 24, 800
_LEAST_FREE_SHARE = 0.1  # of the rows, once the units' levels are fitted


def lag_range(table: Table, given: int | None) -> tuple[int, int]:
    """The largest lag to start with, and how far it may be doubled."""
    possible, size = int(np.sort(ages(table))[-LEAST_STEPS]), len(table.names)
    if given is not None:
        if given > possible:
            raise InputError(
                f"Too few steps for lags={given}: this table allows at most {possible}. Give fewer lags."
            )
        return given, given
    if table.roles.unit is None:
        most = table.rows // _STEPS_PER_LAG
    else:
        waves = int(np.median(np.bincount(table.roles.unit)[table.roles.unit]))
        most = max(waves // _STEPS_PER_LAG, 2 if waves >= _WAVES_FOR_TWO_LAGS else 1)
    most = min(most, possible)
    first = max(min(most, _FIRST_LAGS, _MOST_FIRST_COPIES // size - 1), 1)
    if is_short_panel(table):  # its model has no room for many lags
        return first, first
    return first, max(first, min(most, _MOST_DOUBLED_LAGS, _MOST_DOUBLED_COPIES // size - 1))


def with_lags(design: Design, lags: int, may_shorten: bool) -> Design:
    """The copies at each lag, less the calendar and the units' levels."""
    table, copies = design.table, (lags + 1) * len(design.table.names)
    require_memory(
        8.0 * copies * (3 * table.rows + 2 * copies), "Lagging this table", "Use fewer lags or columns."
    )
    if is_short_panel(table) and design.counting_test is None:
        # A short panel's model is worth more than a second lag.
        for most in range(lags, 0, -1) if may_shorten else [lags]:
            if (wide := modelled_panel(table, most)) is not None:
                scaled = tuple(sorted(name for name, v in table.index.items() if table.levels[v] > 2))
                return _design_of(design, wide, 0, [facts.PanelModelled(scaled)])

    wide, told = lagged(table, lags), list[Fact]()
    background = background_of(wide)
    if has_few_waves(table):
        if wide.rows - background.size >= max(LEAST_STEPS, _LEAST_FREE_SHARE * wide.rows):
            told.append(facts.MeansSubtracted(LONG_PANEL))
        else:
            told.append(facts.UnitsPooled(lags))
            background = background_of(wide := wide.with_roles(unit=None))
    searched, helpers = background.removed_from(wide)
    if helpers and design.counting_test is not None:
        if table.roles.unit is not None:
            raise InputError(
                f"The test {design.counting_test!r} cannot remove trends, cycles and units' levels. Use the "
                "test 'auto' or 'block'."
            )
        return _design_of(design, wide, 0, [facts.CalendarLeftIn(design.counting_test)])
    if helpers >= MOST_HELPERS:
        told.append(facts.CalendarRemains())
    return _design_of(design, searched, helpers, told)


def with_changes(design: Design, names: Collection[str]) -> Design:
    """These columns in changes. None may follow its own level: beside a fitted trend, any walk seems to."""
    table, present = in_changes(design.table, names), present_copies(design.table)
    arrows = np.ones((len(table.names),) * 2, bool)
    for oldest, y in enumerate(present):
        arrows[oldest, y] = table.names[y] not in names
    structure = Structure.of(design.constraints, len(table.names)).within(arrows)
    told = (*design.facts, facts.InChanges(tuple(sorted(names))))
    return replace(Design.of(table, structure), facts=told)


def present_copies(wide: Table) -> range:
    """They come after the past, and before any helpers."""
    assert wide.lags is not None
    past = int(np.count_nonzero(wide.lags))
    return range(past, past + past // int(wide.lags[0]))


def _design_of(series: Design, wide: Table, helpers: int, told: list[Fact]) -> Design:
    present, timeline = present_copies(wide), timeline_of(wide)
    lags = present.start // len(present)
    has_causes = np.array([name not in timeline.switches for name in wide.names[: present.stop]])
    structure = Structure.of(series.constraints, len(present), lags).within(has_causes)
    unit = None if wide.roles.unit is None else wide.roles.named["unit"]
    fact = facts.Lagged(timeline, lags, wide.rows, by_wave(wide), unit)
    return replace(Design.of(wide, structure.with_helpers(helpers, present)), facts=(fact, *told))
