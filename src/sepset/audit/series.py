"""The facts of a series in words."""

from collections.abc import Iterator

import numpy as np

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.data.read.levels import labels_of
from sepset.data.timeline import Step, Timeline
from sepset.design.time import facts

_PER_DAY = {"second": 86_400, "minute": 1440}


def sentences_of(fact: facts.TimeFact) -> Iterator[str]:
    match fact:
        case facts.Lagged(timeline, lags, rows):
            step = "" if timeline.step == Step() else f"steps of {timeline.step.span()}, "
            yield f"Time: {step}lags up to {lags}, {rows:,} rows used."
            yield f"Conditioned on: {'; '.join(_background(fact))}."
            if timeline.doubled:
                yield f"The {timeline.doubled:,} rows in the hour that comes twice in autumn are left out."
            if timeline.switches:
                yield f"Given no causes, for changing so seldom: {quoted(sorted(timeline.switches), 5)}."
            if timeline.differenced:
                yield f"Changes are used for {quoted(timeline.differenced, 5)}."
        case facts.InChanges(columns):
            yield f"Changes are used for {quoted(columns, 5)}, since the levels wander."
        case facts.PanelModelled():
            yield "The units' levels and any absent cells are fitted together, in one linear model."
        case facts.WildArrows(found, kept):
            yield f"Arrows that rest on a few wild rows are left out: {found - kept:,} of {found:,}."


def notices_of(fact: facts.TimeFact) -> Iterator[Notice]:
    match fact:
        case facts.PanelModelled(scaled) if scaled:
            yield Notice(
                "levels-on-one-scale",
                f"In a short panel, the levels of {quoted(scaled, 10)} are placed on one scale, and "
                "strengths are per standard deviation of it. A link that needs a second scale may be missed.",
                "To follow one level, give it a yes/no column of its own.",
                scaled,
            )
        case facts.UnitsPooled(lags):
            yield Notice(
                "units-pooled",
                f"With lags up to {lags}, it takes {lags + 2} waves to tell a unit's own level from a cause. "
                "The units are pooled instead, so lasting differences between them may pass for lagged "
                "arrows.",
                "Add waves, or give fewer lags.",
            )
        case facts.MeansSubtracted(waves):
            yield Notice(
                "unit-means-subtracted",
                f"Each unit's mean was subtracted, which in a panel of under {waves} waves can make false "
                "lagged arrows.",
                "The correction for that needs more units, or fewer columns or lags.",
            )
        case facts.CalendarLeftIn(test):
            yield Notice(
                "calendar-left-in",
                f"The test {test!r} leaves in trends and cycles, which can make edges.",
                "The test 'auto' removes them.",
            )
        case facts.CalendarRemains():
            yield Notice(
                "background-remains",
                "The categories have too many levels to be wholly freed of trends, cycles and units' levels, "
                "so some edges may be false.",
                "Merge rare levels, or choose fewer categories.",
            )
        case facts.Rough(found, kept):
            yield Notice(
                "rough-series",
                "Many arrows rest on a few wild rows, as when something outside the table moves several "
                f"columns at once. Only the main links are kept: {kept:,} of {found:,} arrows. Some of "
                "those may still be false, and the rest are listed as weak links.",
                "To keep the minor links, use min_effect=0 or --min-effect 0.",
                values={"found": found, "kept": kept},
            )
        case facts.LastLagReached(timeline, lags):
            yield Notice(
                "last-lag-reached",
                f"There are arrows at lag {lags} ({timeline.step.span(lags)}), the largest tried. Longer "
                "lags, a cycle or a hidden cause may be at work, which makes false edges.",
                "Try more with lags= or --lags, or a cycle with season=.",
                values={"lag": lags},
            )


def _cycle(timeline: Timeline, period: float) -> str:
    step = timeline.step
    if timeline.is_month(period):
        return "1 month"
    if step.unit in _PER_DAY:
        step = Step(step.size / _PER_DAY[step.unit], "day")
    return step.span(period)


def _background(fact: facts.Lagged) -> Iterator[str]:
    timeline = fact.timeline
    if fact.by_wave:
        yield "each wave's mean"
    else:
        yield "a smooth trend"
        if periods := sorted({cycle.period for cycle in timeline.cycles}):
            yield f"cycles of {' and '.join(_cycle(timeline, period) for period in periods)}"
        if timeline.breaks:
            dates = labels_of(timeline.stamps_at(np.array(timeline.breaks)))
            yield f"{'a break' if len(dates) == 1 else 'breaks'} at {', '.join(dates)}"
    if fact.unit is not None:
        yield f"the {'level and slope' if timeline.unit_trends else 'level'} of each {fact.unit!r}"
        if timeline.unit_cycle:
            yield f"a cycle of {_cycle(timeline, timeline.unit_cycle)} for each {fact.unit!r}"
