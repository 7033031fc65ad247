"""An effect over time."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sepset._notice import Notice
from sepset.data.timeline import Step


class Size(NamedTuple):
    """An estimate, and its approximate 95% interval. The ends are NaN where the rows give none."""

    estimate: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Course:
    """The change in the outcome's mean, or in the share of its `level`, at each step after a change.

    Attributes:
        kind: "lasting" if the cause is held at its new value, "push" if it is moved once and then left
            alone, and "adoption" for a policy that units adopt and keep.
        status: As in `Effect`.
        path: The effect at each step from 0. For a policy, the steps count from each unit's adoption.
        overall: For a policy, the mean effect on the adopters; otherwise the end of `path`.
        long_run: The limit of `path`, if it has one.
        before: For a policy, the effect of pretending that adoption came halfway through the earlier
            waves. It should be near 0.
        change: How far a number is moved, or a category's two levels.
        adopters: For a policy, how many units stand behind each step of `path`.
        uncompared: For a policy, the rows under it whose unit or wave has no row without it.
        given: The other columns that were fitted.
        in_proportion: For a policy, whether the units are taken to move by the same percentage without it,
            and not by the same amount.
        weights: For a policy, the column that weights the rows.
    """

    cause: str
    outcome: str
    kind: Literal["lasting", "push", "adoption"]
    status: str
    step: Step
    path: tuple[Size, ...]
    overall: Size
    rows: int
    change: float | tuple[str, str]
    level: str | None = None
    logged: frozenset[str] = frozenset()  # those of the two columns that are in logarithms
    differenced: frozenset[str] = frozenset()  # and those that the user replaced by their changes
    long_run: Size | None = None
    before: Size | None = None
    adopters: tuple[int, ...] = ()
    uncompared: int = 0
    given: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    in_proportion: bool = False
    weights: str | None = None
