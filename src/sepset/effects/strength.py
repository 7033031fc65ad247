"""The record of one edge's direct effect, and its words. It needs no data, and no NumPy."""

from typing import NamedTuple

from sepset.effects.wording import figure, listed, quotable_slope, setting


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
    low: float | str | None = None  # a number's quartiles, or the two levels that differ most
    high: float | str | None = None
    level: str | None = None  # the effect's level, where `size` is a change in its share
    contrasts: dict[str, float] | None = None  # the commonest levels, each against the first
    logged: str = ""  # which ends are in logarithms: "cause", "effect" or "both"
    settled: bool = True  # False if another edge at `effect` is undecided, and the size depends on it

    @property
    def short(self) -> str:
        """A few words to put beside the edge, such as "+0.42 per unit"."""
        if self.partial_correlation is None:
            return ""
        shape = "curved, " if self.sign == "curved" else ""
        if self.size is None or shape:
            return f"{shape}partial r {self.partial_correlation:{'+' * (self.sign in ('+', '-'))}z.2f}"
        if (slope := self._slope) is not None:
            unit = "log unit" if self.logged in ("cause", "both") else "unit"
            return f"{self._amount(slope, True)} per {unit}"
        return f"{self._amount(self.size, True)} {self._span}"

    @property
    def sentence(self) -> str:
        """The same in full. It says that the effect is the direct one."""
        if self.partial_correlation is None:
            return "These rows cannot tell how strong this edge is."
        cause = f"log {self.cause}" if self.logged in ("cause", "both") else self.cause
        cause += f" {self.lag} step{'s' * (self.lag > 1)} earlier" if self.lag else ""
        effect = f"log {self.effect}" if self.logged in ("effect", "both") else self.effect
        if self.size is None:
            moves = {"+": "rise together", "-": "move in opposite ways", "curved": "are related by a curve"}
            return (
                f"With their causes held fixed, {cause} and {effect} {moves.get(self.sign, 'are related')} "
                f"(partial correlation {self.partial_correlation:z.2f})."
            )
        change = self.size if self._slope is None else self._slope
        step = f"each unit of {cause}" if self._slope is not None else f"changing {cause} {self._span}"
        target = effect if self.level is None else f"the share of {effect} = {self.level}"
        amount = figure(abs(change)) if self.level is None else f"{figure(100 * abs(change))} points"
        sentences = [
            f"Direct effect: with the other causes of {self.effect} held fixed, {step} "
            f"{'lowers' if change < 0 else 'raises'} {target} by {amount}."
        ]
        if self.sign == "curved":
            sentences.append("The curve both rises and falls, so other values give other answers.")
        if self.contrasts:
            (base, _), *others = self.contrasts.items()
            each = [f"{label} {self._amount(value, False)}" for label, value in others]
            sentences.append(f"Against {base}: {listed(each)}.")
        if not self.settled:
            sentences.append(f"The size also depends on an undecided edge at {self.effect}.")
        return " ".join(sentences)

    @property
    def _slope(self) -> float | None:
        return quotable_slope(self.per_unit, self.level)

    @property
    def _span(self) -> str:
        assert self.low is not None and self.high is not None
        return f"from {setting(self.low, self.high)} to {setting(self.high, self.low)}"

    def _amount(self, change: float, named: bool) -> str:
        if self.level is not None:
            return f"{figure(100 * change, signed=True)} points{f' of {self.level}' * named}"
        return figure(change, signed=True) + " in logs" * (named and self.logged in ("effect", "both"))
