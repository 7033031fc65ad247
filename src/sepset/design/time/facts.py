"""What the steps and stages of a series have to report."""

from dataclasses import dataclass

from sepset.data.timeline import Timeline
from sepset.design.design import Fact


class TimeFact(Fact):
    pass


@dataclass(frozen=True)
class Lagged(TimeFact):
    timeline: Timeline
    lags: int
    rows: int
    by_wave: bool
    unit: str | None  # the column whose levels were removed


@dataclass(frozen=True)
class InChanges(TimeFact):
    columns: tuple[str, ...]


@dataclass(frozen=True)
class PanelModelled(TimeFact):
    scaled: tuple[str, ...]  # the categories whose levels were placed on one scale


@dataclass(frozen=True)
class UnitsPooled(TimeFact):
    lags: int


@dataclass(frozen=True)
class MeansSubtracted(TimeFact):
    waves: int  # with fewer, that biases the lags


@dataclass(frozen=True)
class CalendarLeftIn(TimeFact):
    test: str


@dataclass(frozen=True)
class CalendarRemains(TimeFact):
    """The categories have too many levels to be freed of it."""


@dataclass(frozen=True)
class WildArrows(TimeFact):
    found: int  # arrows between different columns
    kept: int


@dataclass(frozen=True)
class Rough(TimeFact):
    found: int
    kept: int


@dataclass(frozen=True)
class LastLagReached(TimeFact):
    timeline: Timeline
    lags: int
