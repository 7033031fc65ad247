"""Numbers and names as sentences show them."""

import math
from collections.abc import Sequence

_YEARS = 1800, 2100  # two whole numbers between these are written as years are, without a comma


def figure(value: float, digits: int = 2, signed: bool = False, beside: float | None = None) -> str:
    """Rounded to `digits` of its own, or of the number `beside`, but never coarser than a whole number."""
    size = abs(beside or value)
    sign = "+" if signed else ""
    if not size or not math.isfinite(size):
        return "0" if not value else f"{value:{sign}g}"
    places = digits - 1 - math.floor(math.log10(size))
    if places > 7 or size >= 1e13:
        return f"{value:{sign}.{digits - 1}e}"
    return f"{value:{sign}z,.{max(places, 0)}f}"


def setting(value: float | str, other: float | str) -> str:
    """One of a cause's two values, with enough digits to tell how far it is from the other."""
    if isinstance(value, str) or isinstance(other, str):
        return str(value)
    text = figure(value, 3, beside=value - other)
    if all(_YEARS[0] <= each <= _YEARS[1] and each == int(each) for each in (value, other)):
        text = text.replace(",", "")
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def quotable_slope(per_unit: float | None, level: str | None) -> float | None:
    """None where a whole unit of the cause would move a level's share by over 100 points."""
    return None if per_unit is None or (level is not None and abs(per_unit) > 1) else per_unit


def listed(names: Sequence[str], most: int = 12) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
