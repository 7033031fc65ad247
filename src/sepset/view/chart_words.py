"""An estimate and its interval, as a plot or a table writes them."""

import math

from sepset.effects.wording import figure
from sepset.view.chart import Estimate


def signed(estimate: Estimate) -> str:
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
