"""What a plot shows, before it is drawn. `chart_html` draws it for a page, and `plot` for a file."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from sepset.view.style import SIGNS

_MOST_TICKS, _MOST_TIME_TICKS = 5, 7
_MARGIN = 0.04  # of an axis' length, at each end
# An interval is cut off beyond this many times the largest estimate and the middle interval's end.
_FARTHEST = 3


class Estimate(NamedTuple):
    """A number with its 95% interval. An end is NaN where there is none, and may be infinite."""

    value: float
    low: float
    high: float

    @property
    def has_interval(self) -> bool:
        return not (math.isnan(self.low) or math.isnan(self.high))

    @property
    def colour(self) -> str:
        """That of its sign, or grey where the interval holds 0."""
        if self.low > 0:
            return SIGNS["+"][1]
        return SIGNS["-" if self.high < 0 else ""][1]


class Row(NamedTuple):
    label: str
    estimate: Estimate
    note: str = ""  # under the label
    hollow: bool = False  # it rests on an assumption, which the chart's note names


class Intervals(NamedTuple):
    """Estimates in the same unit, one under another."""

    title: str
    axis: str
    rows: Sequence[Row]
    note: str = ""

    @property
    def scale(self) -> "Scale":
        return scale_for([row.estimate for row in self.rows])


class Response(NamedTuple):
    """An estimate at each of several times."""

    title: str
    axis: str
    time_axis: str
    times: Sequence[float]
    estimates: Sequence[Estimate]
    level: tuple[str, float] | None = None  # a level line, with its caption
    before: tuple[float, Estimate] | None = None  # a check that stands apart, at an earlier time
    note: str = ""

    @property
    def scale(self) -> "Scale":
        others = [self.before[1]] if self.before else []
        if self.level:
            others.append(Estimate(self.level[1], math.nan, math.nan))
        return scale_for([*self.estimates, *others])

    @property
    def time_scale(self) -> "Scale":
        first = self.before[0] if self.before else self.times[0]
        step = self.times[1] - self.times[0] if len(self.times) > 1 else 1
        return _with_ticks(first, max(self.times[-1], first + step), _MOST_TIME_TICKS, step)


Chart = Intervals | Response


class Scale(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]

    def clipped(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def percent(self, value: float) -> float:
        return round(100 * (self.clipped(value) - self.low) / (self.high - self.low), 2)


def scale_for(estimates: Sequence[Estimate]) -> Scale:
    """It holds 0 and every estimate. One vast interval is cut off, so that it does not flatten the rest."""
    values = [0.0, *(each.value for each in estimates if math.isfinite(each.value))]
    ends = [end for each in estimates for end in (each.low, each.high) if math.isfinite(end)]
    usual_end = statistics.median(map(abs, ends)) if ends else 0
    reach = _FARTHEST * max(usual_end, *map(abs, values))
    low, high = max(min(values + ends), -reach), min(max(values + ends), reach)
    if any(each.low == -math.inf for each in estimates):
        low = -reach
    if any(each.high == math.inf for each in estimates):
        high = reach
    return _with_ticks(low, high) if low < high else _with_ticks(-1, 1)


def _with_ticks(low: float, high: float, most: int = _MOST_TICKS, least_step: float = 0) -> Scale:
    margin = _MARGIN * (high - low)
    wanted = max((high - low) / most, least_step)
    power = 10.0 ** math.floor(math.log10(wanted))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= wanted)
    low, high = low - margin, high + margin
    ticks = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Scale(low, high, {tick: _tick_label(tick) for tick in ticks})


def _tick_label(tick: float) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if size <= abs(tick) < 1000 * size:
            return f"{tick / size:g}{suffix}".replace("-", "−")
    return f"{tick:g}".replace("-", "−")
