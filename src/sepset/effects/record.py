"""The answers to questions about effects, as frozen records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sepset._notice import Notice
from sepset.effects.over_time.record import Course
from sepset.graph.graph import Pair

Interval = tuple[float, float]
Setting = float | str
Status = Literal["identified", "ambiguous", "no path", "not identifiable"]
# What the adjustment sets came from. A "pag" is a learnt graph that allows for hidden causes.
Source = Literal["adjust", "own graph", "search", "pag", "experiment"]
# What puts the outcome before the cause, or otherwise rules the effect out. "possibly": nothing settles it.
RuledOut = Literal["", "possibly", "presumption", "data", "knowledge", "own graph"]


class Part(NamedTuple):
    """A number with its 95% interval."""

    estimate: float
    interval: Interval


class Group(NamedTuple):
    """The effect in one group of rows."""

    estimate: float
    interval: Interval
    rows: int


class Contrast(NamedTuple):
    """The change in the outcome's mean, or in the share of its `level`, as the cause goes to `high`.

    Attributes:
        interval: The 95% interval. A weak instrument can make its ends infinite.
        per_unit: The change for each unit of a cause that is a number, unless the fit curves in the cause.
        error: The standard error.
        kept: The share of the rows that it is for. It is under 1 if the rest have no like at the other value.
        by_p_value: Of the test that every group has the same effect.
    """

    low: Setting
    high: Setting
    level: str | None
    estimate: float
    interval: Interval
    per_unit: float | None = None
    error: float = 0.0
    kept: float = 1.0
    means: tuple[Part, Part] | None = None
    risk_ratio: Part | None = None
    odds_ratio: Part | None = None
    by: Mapping[str, Group] | None = None
    by_p_value: float | None = None
    direct: Part | None = None
    indirect: Part | None = None
    robustness_value: float | None = None
    e_value: float | None = None


@dataclass(frozen=True)
class Case:
    """The answer if the `assumed` arrows are right.

    Attributes:
        contrasts: One for each comparison. All are 0 where the outcome comes first.
        rows: How many rows were used; with counts, their cases.
        estimator: "least squares", "logistic regression", "instrument" or "front door"; None for no effect.
        tentative: The arrows that it rests on, and that are not firm.
        presumed: The arrows that it rests on, and that are presumed from the columns' names.
        via: The instrument, or the columns of the front door.
        imputed: How many of its rows had gaps that were imputed.
        cluster: The column whose groups of rows the interval takes as the independent cases.
    """

    assumed: tuple[Pair, ...]
    adjustment: tuple[str, ...]
    contrasts: tuple[Contrast, ...]
    rows: int = 0
    estimator: str | None = None
    tentative: tuple[Pair, ...] = ()
    presumed: tuple[Pair, ...] = ()
    via: tuple[str, ...] = ()
    imputed: int = 0
    cluster: str | None = None

    @property
    def estimate(self) -> Any:
        """A number; or for several contrasts, a dict by the cause's level, the outcome's, or the pair."""
        return keyed(self.contrasts, [contrast.estimate for contrast in self.contrasts])

    @property
    def interval(self) -> Any:
        return keyed(self.contrasts, [contrast.interval for contrast in self.contrasts])

    @property
    def per_unit(self) -> Any:
        return keyed(self.contrasts, [contrast.per_unit for contrast in self.contrasts])


@dataclass(frozen=True, repr=False)
class Answer:
    """What setting `cause` does to `outcome`, by every path. `sepset.Effect` adds the ways to show it."""

    cause: str
    outcome: str
    status: Status
    cases: tuple[Case, ...] = ()  # the leading one first
    if_missed: Case | None = None  # with no path: the answer if the graph lacks an arrow between the two
    warnings: tuple[Notice, ...] = ()
    source: Source = "search"
    ruled_out: RuledOut = ""
    deciding: Pair | None = None  # the undecided edge that does most to make the answer ambiguous
    obstacle: str = ""  # why it is not identifiable
    by_column: str | None = None
    through: tuple[str, ...] = ()
    table_rows: int = 0
    logged: tuple[str, ...] = ()  # which of the cause and the outcome are in logarithms
    roles: Mapping[str, str] = field(default_factory=dict)  # as in {"unit": "person"}
    course: Course | None = None  # for an effect over time

    @property
    def leading(self) -> Case | None:
        """The case that the text leads with: the nearest to the graph in which the cause comes first."""
        return next((case for case in self.cases if case.estimator), None)

    @property
    def spans(self) -> list[Interval]:
        """For each contrast, the interval that spans every case's."""
        return [
            (min(each.interval[0] for each in alike), max(each.interval[1] for each in alike))
            for alike in zip(*(case.contrasts for case in self.cases))
        ]

    @property
    def estimate(self) -> Any:
        """A number, or a dict for several contrasts. It is None where the cases disagree."""
        if self.course is not None:
            return self.course.overall and self.course.overall.estimate
        if self.status in ("ambiguous", "not identifiable"):
            return None
        return self.leading.estimate if self.leading else 0.0

    @property
    def interval(self) -> Any:
        """It spans every case's 95% interval. It is None where nothing was measured or known."""
        if self.course is not None:
            return self.course.overall and (self.course.overall.low, self.course.overall.high)
        if self.leading is not None:
            return keyed(self.leading.contrasts, self.spans)
        return (0.0, 0.0) if self.ruled_out in ("knowledge", "own graph") else None

    @property
    def per_unit(self) -> Any:
        """The change for each unit of a cause that is a number, unless the fit curves."""
        return self.leading.per_unit if self.leading and self.status != "ambiguous" else None

    @property
    def adjustment(self) -> tuple[str, ...] | None:
        """The columns that `estimate` is adjusted for."""
        return self.cases[0].adjustment if self.cases and self.status != "ambiguous" else None

    @property
    def means(self) -> tuple[Part, Part] | None:
        """The outcome's mean, or its level's share, with the cause at the low and at the high value."""
        low = self._part(lambda contrast: contrast.means and contrast.means[0])
        high = self._part(lambda contrast: contrast.means and contrast.means[1])
        return (low, high) if low and high else None

    @property
    def risk_ratio(self) -> Part | None:
        """For a share: that at the high value over that at the low one."""
        return self._part(lambda contrast: contrast.risk_ratio)

    @property
    def odds_ratio(self) -> Part | None:
        """For a share: the ratio of the two means' odds, which is not a logistic coefficient's."""
        return self._part(lambda contrast: contrast.odds_ratio)

    @property
    def by(self) -> dict[str, Group] | None:
        """The effect in each group of the column given as `by`."""
        contrasts = self.leading.contrasts if self.leading else ()
        groups = [contrast.by for contrast in contrasts if contrast.by]
        if not groups:
            return None
        labels = [label for label in groups[0] if all(label in each for each in groups)]
        return {
            label: Group(*(keyed(contrasts, values) for values in zip(*(each[label] for each in groups))))
            for label in labels
        }

    @property
    def by_p_value(self) -> Any:
        """The p-value of the test that every group has the same effect."""
        return self._each(lambda contrast: contrast.by_p_value)

    @property
    def direct(self) -> Part | None:
        """The part of the effect that does not pass through the columns given as `through`."""
        return self._part(lambda contrast: contrast.direct)

    @property
    def indirect(self) -> Part | None:
        """The part of the effect that passes through the columns given as `through`."""
        return self._part(lambda contrast: contrast.indirect)

    @property
    def robustness_value(self) -> Any:
        """The share of both columns' remaining variance that a hidden cause must explain, to undo it."""
        return self._each(lambda contrast: contrast.robustness_value)

    @property
    def e_value(self) -> Any:
        """The risk ratio that a hidden cause must have with both columns, to explain the estimate away."""
        return self._each(lambda contrast: contrast.e_value)

    def _each(self, pick: Callable[[Contrast], Any]) -> Any:
        values = [pick(contrast) for contrast in self.leading.contrasts] if self.leading else []
        if self.leading is None or all(value is None for value in values):
            return None
        return keyed(self.leading.contrasts, values)

    def _part(self, pick: Callable[[Contrast], Part | None]) -> Part | None:
        estimates = self._each(lambda contrast: (part := pick(contrast)) and part.estimate)
        intervals = self._each(lambda contrast: (part := pick(contrast)) and part.interval)
        return None if estimates is None else Part(estimates, intervals)


class Driver(NamedTuple):
    """One column's total effect on the outcome. The numbers are None where there is no answer.

    Attributes:
        estimate: The change as the cause goes from `start` to `end`. If ambiguous, it is the leading case's.
        low: With `high`, the 95% interval, which spans every case's.
        verdict: "driver", "no effect shown", or "cannot be told" if there is no answer, or the direction of
            an edge decides whether there is an effect.
        rests_on: "", "presumption", "order" (the cause must come first) or "direction" (of another edge).
        note: Why there is no answer, or whom the answer is for.
    """

    cause: str
    status: Status
    estimate: float | None
    low: float | None
    high: float | None
    start: Setting | None
    end: Setting | None
    per_unit: float | None
    verdict: Literal["driver", "no effect shown", "cannot be told"]
    rests_on: str
    note: str


@dataclass(frozen=True)
class Ranking:
    """Every column's total effect on one outcome, or on the share of its `level`, largest first."""

    outcome: str
    level: str | None
    drivers: tuple[Driver, ...]
    warnings: tuple[Notice, ...] = ()
    rows: int = 0
    logged: bool = False  # whether the outcome is in logarithms


def keyed(contrasts: Sequence[Contrast], values: Sequence[Any]) -> Any:
    """The one value, or a dict by the cause's level, the outcome's, or the pair."""
    if len(values) == 1:
        return values[0]
    keys = ([c.high for c in contrasts], [c.level for c in contrasts], [(c.high, c.level) for c in contrasts])
    return dict(zip(next(key for key in keys if len(set(key)) == len(values)), values))
