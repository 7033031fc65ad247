"""The size of an edge, in words."""

from collections.abc import Mapping

from sepset.data.timeline import Step
from sepset.effects.strength import Strength
from sepset.effects.wording import figure, setting


def size_short(strength: Strength) -> str:
    return strength.short


def size_sentence(strength: Strength, step: Step, labels: Mapping[str, str]) -> str:
    """It compares rows and names no cause, so it is as true of a tentative arrow as of a firm one."""
    if strength.size is None or strength.low is None or strength.high is None:
        return ""
    if strength.level is not None and abs(strength.size) > 1:  # a line through shares can overshoot
        return ""
    cause = "log " * (strength.logged in ("cause", "both")) + labels[strength.cause]
    effect = "log " * (strength.logged in ("effect", "both")) + labels[strength.effect]
    amount = figure(abs(strength.size))
    if strength.level is not None:
        effect, amount = (
            f"the share of {effect} = {strength.level}",
            f"{figure(100 * abs(strength.size))} points",
        )
    values = f"{setting(strength.high, strength.low)} rather than {setting(strength.low, strength.high)}"
    return (
        f"Where {cause} {'was' if strength.lag else 'is'} {values}, "
        f"{effect} is {amount} {'lower' if strength.size < 0 else 'higher'}."
    )
