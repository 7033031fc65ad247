"""What the steps of a series stand for on the clock."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

DAYS_PER_MONTH = 365.25 / 12


class Step(NamedTuple):
    """The time from one row of a series to the next, such as 5 minutes."""

    size: float = 1.0
    unit: str = "step"  # singular; "step" where the times are plain numbers or labels

    def span(self, steps: float = 1) -> str:
        """So many steps in the table's own unit, as in "2 days"."""
        length = float(f"{steps * self.size:.5g}")
        if length == 1:
            return f"1 {self.unit}"
        return f"{length:,g} {self.unit}s"

    def later(self, lag: int) -> str:
        """When a cause acts, as in "2 days later"."""
        return f"{self.span(lag)} later" if lag else "at the same time"


class Cycle(NamedTuple):
    """A season that is removed."""

    period: float  # in steps
    harmonics: int  # half of the period gives each phase a level of its own
    power: int = 0  # the degree of the polynomial in time by which the swing may grow or shrink


@dataclass(frozen=True, eq=False)
class Timeline:
    """The steps that a table has, and what was found in them. Each array has a value for each step."""

    step: Step
    steps: np.ndarray  # int64, ascending, as in `Rows.time`
    stamps: np.ndarray  # by the local clock: datetime64, timedelta64 or numbers
    summer: np.ndarray  # float64: by how many steps the local clock is ahead of its earliest setting
    periods: tuple[float, ...] = ()  # in steps: of the cycles that such a clock suggests
    doubled: int = 0  # the rows left out because their hour came twice in autumn
    cycles: tuple[Cycle, ...] = ()
    breaks: tuple[int, ...] = ()  # the steps at which several columns jump to a new level
    unit_trends: bool = False  # each unit of a panel follows a line of its own
    unit_cycle: int = 0  # in steps: the period of a cycle that each unit follows in its own way
    switches: frozenset[str] = frozenset()  # the columns that seldom change, as a law does
    differenced: tuple[str, ...] = ()  # the columns that the user replaced by their changes

    def is_month(self, period: float) -> bool:
        """Whether this is the cycle of a calendar month, whose length varies."""
        days_per_week = {"day": 7, "weekday": 5}.get(self.step.unit, 0)
        is_dated = self.stamps.dtype.kind == "M"
        return is_dated and abs(period * self.step.size - DAYS_PER_MONTH * days_per_week / 7) < 1e-6

    def local_steps(self, time: np.ndarray) -> np.ndarray:
        """These steps by the local clock."""
        return time + np.interp(time, self.steps, self.summer)

    def stamps_at(self, time: np.ndarray) -> np.ndarray:
        return self.stamps[np.searchsorted(self.steps, time)]
