"""The record of one edge's direct effect. It needs no data, and no NumPy."""

from typing import NamedTuple


class Strength(NamedTuple):
    """How an edge's `effect` moves with its `cause`, the other parents being held. None means unknown.

    Every field is a plain JSON value, so `Strength(**saved)` undoes `_asdict()`.
    """

    cause: str
    effect: str
    lag: int = 0
    size: float | None = None  # the change from `low` to `high`; only an arrow has one
    sign: str = ""  # "+", "-", "curved", or "" where levels have no order
    standardised: float | None = None  # the fitted term's standard deviation over the effect's, signed
    partial_correlation: float | None = None  # never negative unless the sign is "-"
    kind: str = "->"
    per_unit: float | None = None  # where the fit is a line
    low: float | str | None = None  # a number's quartiles, or the two common levels that differ most
    high: float | str | None = None
    level: str | None = None  # the effect's level, where `size` is a change in its share
    contrasts: dict[str, float] | None = None  # the commonest levels, each against the first
    logged: str = ""  # which ends are in logarithms: "cause", "effect" or "both"
    settled: bool = True  # False if another edge at `effect` is undecided, and the size depends on it
