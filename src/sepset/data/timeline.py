"""What the steps of a series stand for on the clock."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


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


@dataclass(frozen=True, eq=False)
class Timeline:
    """The steps that a table has. Each array has a value for each of them."""

    step: Step
    steps: np.ndarray  # int64, ascending, as in `Rows.time`
    stamps: np.ndarray  # by the local clock: datetime64, timedelta64 or numbers
    local: np.ndarray  # float64: the steps by the local clock, which differ from `steps` in summer time
    cycles: tuple[float, ...] = ()  # the periods, in steps, that such a clock suggests

    def local_steps(self, time: np.ndarray) -> np.ndarray:
        """These steps by the local clock. They need not be among the table's."""
        return time + np.interp(time, self.steps, self.local - self.steps)

    def stamps_at(self, time: np.ndarray) -> np.ndarray:
        return self.stamps[np.searchsorted(self.steps, time)]
