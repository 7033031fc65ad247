"""An estimate and its interval, as a plot or a table writes them."""

import math
from typing import NamedTuple

from sepset._figures import figure, setting
from sepset.view.chart import Estimate

INTERVALS_NOTE = "Lines are 95% intervals."
_LARGEST_LOGARITHM = 700  # beyond this, a float cannot hold the number itself


class Units(NamedTuple):
    """What a change in an outcome is told in: its own unit, points of a level's share, or percent."""

    outcome: str
    level: str | None = None
    logged: bool = False

    @property
    def axis(self) -> str:
        if self.level is not None:
            return f"change in the share with {self.outcome} = {self.level}, in points"
        return f"change in {self.outcome}, in percent" if self.logged else f"change in {self.outcome}"

    def scaled(self, change: float) -> float:
        if self.level is not None:
            return 100 * change
        if self.logged:
            return math.inf if change > _LARGEST_LOGARITHM else 100 * math.expm1(change)
        return change

    def of(self, change: float, interval: tuple[float, float]) -> Estimate:
        return Estimate(self.scaled(change), self.scaled(interval[0]), self.scaled(interval[1]))


def change_words(start: float | str, end: float | str) -> str:
    return f"{setting(start, end)} → {setting(end, start)}"


def signed(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "unknown"
    return _minus(figure(estimate.value, signed=True, beside=_precision(estimate)))


def interval_words(estimate: Estimate) -> str:
    if not estimate.has_interval:
        return "no interval"
    if math.isinf(estimate.low) or math.isinf(estimate.high):
        return "unbounded"
    low, high = (figure(end, beside=_precision(estimate)) for end in (estimate.low, estimate.high))
    return _minus(f"{low} to {high}")


def _precision(estimate: Estimate) -> float:
    """Two digits of the largest number, or more if the ends would then look the same."""
    width = estimate.high - estimate.low
    if not math.isfinite(width) or not width:
        return estimate.value
    return min(max(map(abs, estimate)), 10 * width)


def _minus(number: str) -> str:
    return number.replace("-", "−")
