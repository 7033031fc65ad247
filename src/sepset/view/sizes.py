"""The size of an edge, in words. They compare rows and name no cause, so they suit any basis."""

import math
from collections.abc import Mapping

from sepset._figures import figure, quotable_slope, setting
from sepset.data.timeline import Step
from sepset.effects.strength import Strength

_LOG_STEP = math.log(1.1)  # a cause in logarithms has no unit, so its slope is quoted for 10% more
_ROUNDING = 1e-9  # of a share
_MOST_LOG = 700  # the largest whose percentage is still a float


def size_short(strength: Strength) -> str:
    """A few words to put beside the edge, such as "+0.42 per unit"."""
    if strength.partial_correlation is None:
        return ""
    if strength.sign == "curved":
        return f"curved, partial r {strength.partial_correlation:z.2f}"
    if not _has_size(strength):
        return f"partial r {strength.partial_correlation:{'+z' if strength.sign else 'z'}.2f}"
    change, step = _change(strength)
    if step is None:
        low, high = _values(strength)
        step = f"at {strength.cause} = {high} against {low}"
    else:
        step = f"per {step}"
    amount = _amount(strength, change, signed=True)
    if strength.level is None:
        return f"{amount} {step}"
    return f"{amount} in the share with {strength.effect} = {strength.level}, {step}"


def size_sentence(strength: Strength, step: Step, labels: Mapping[str, str]) -> str:
    """The same in full, with the variables under their `labels`. It is empty if there is no size."""
    if not _has_size(strength):
        return ""
    cause, effect = labels[strength.cause], labels[strength.effect]
    change, per = _change(strength)
    if per is None:
        low, high = _values(strength)
        opening = f"Where {cause} {'was' if strength.lag else 'is'} {high} rather than {low}"
    else:
        opening = f"For each {per} more of {cause}" if per != "unit" else f"For each unit of {cause}"
    if strength.level is not None:
        effect = f"the share with {effect} = {strength.level}"
    when = f" {step.later(strength.lag)}" if strength.lag else ""
    amount = _amount(strength, change, signed=False)
    return f"{opening}, {effect} is {amount} {'lower' if change < 0 else 'higher'}{when}."


def _has_size(strength: Strength) -> bool:
    """Where only rare levels differ, the common ones that a size compares differ by rounding alone."""
    if strength.size is None:
        return False
    return strength.low != strength.high and (strength.level is None or abs(strength.size) > _ROUNDING)


def _change(strength: Strength) -> tuple[float, str | None]:
    """The change to quote, and the step in the cause that it is for, unless it is from `low` to `high`."""
    assert strength.size is not None
    if strength.per_unit is None:
        return strength.size, None
    if strength.logged in ("cause", "both"):
        return strength.per_unit * _LOG_STEP, "10%"
    # A whole unit may be far more than the cause ever varies by, and a percentage compounds over it.
    overshoots = _in_logs(strength) and abs(strength.per_unit) > 1
    if overshoots or quotable_slope(strength.per_unit, strength.level) is None:
        return strength.size, None
    return strength.per_unit, "unit"


def _values(strength: Strength) -> tuple[str, str]:
    low, high = strength.low, strength.high
    assert low is not None and high is not None
    if strength.logged in ("cause", "both"):
        low, high = math.exp(float(low)), math.exp(float(high))
    return setting(low, high), setting(high, low)


def _amount(strength: Strength, change: float, signed: bool) -> str:
    unit = ""
    if strength.level is not None:
        change, unit = 100 * change, " points"
    elif _in_logs(strength):
        change, unit = 100 * math.expm1(min(change, _MOST_LOG)), "%"
    return f"{figure(change if signed else abs(change), signed=signed)}{unit}"


def _in_logs(strength: Strength) -> bool:
    return strength.logged in ("effect", "both")
