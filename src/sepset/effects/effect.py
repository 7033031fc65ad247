"""What `effect` returns."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from sepset.graph.graph import Pair

Interval = tuple[float, float]


class Contrast(NamedTuple):
    """The change in the outcome's mean, or in the share of its `level`, as the cause goes to `high`."""

    low: float | str
    high: float | str
    level: str | None
    estimate: float
    interval: Interval  # 95%
    per_unit: float | None = None  # where the cause is a number and the fit is a line


@dataclass(frozen=True)
class Case:
    """The answer if the `assumed` arrows are right."""

    assumed: tuple[Pair, ...]
    adjustment: tuple[str, ...]
    contrasts: tuple[Contrast, ...]  # all 0 where the case has no path
    rows: int = 0  # those with a value in every column used; with counts, their cases
    estimator: str | None = None  # None where the case has no path
    tentative: tuple[Pair, ...] = ()  # the arrows that it rests on, and that are not firm

    @property
    def estimate(self) -> Any:
        """A number; or for several contrasts, a dict by the cause's level, the outcome's, or the pair."""
        return _keyed(self.contrasts, [contrast.estimate for contrast in self.contrasts])

    @property
    def interval(self) -> Any:
        return _keyed(self.contrasts, [contrast.interval for contrast in self.contrasts])

    @property
    def per_unit(self) -> Any:
        return _keyed(self.contrasts, [contrast.per_unit for contrast in self.contrasts])


@dataclass(frozen=True, repr=False)
class Effect:
    """What setting `cause` does to `outcome`, by every path. Print it to read it."""

    cause: str
    outcome: str
    status: str  # "identified", "ambiguous", "no path" or "not identifiable"
    cases: tuple[Case, ...]
    if_missed: Case | None  # with no path: the answer if the graph lacks an arrow from cause to outcome
    warnings: tuple[str, ...]
    _text: str

    @property
    def estimate(self) -> Any:
        """None unless there is just one case, since an average of cases would be true in none."""
        if self.status == "no path":
            return 0.0
        return self.cases[0].estimate if len(self.cases) == 1 else None

    @property
    def interval(self) -> Any:
        """It spans every case's 95% interval, and takes the graph as right."""
        if self.status == "no path":
            return 0.0, 0.0
        if not self.cases:
            return None
        spans = [
            (min(c.interval[0] for c in alike), max(c.interval[1] for c in alike))
            for alike in zip(*(case.contrasts for case in self.cases))
        ]
        return _keyed(self.cases[0].contrasts, spans)

    @property
    def per_unit(self) -> Any:
        return self.cases[0].per_unit if len(self.cases) == 1 else None

    @property
    def adjustment(self) -> tuple[str, ...] | None:
        return self.cases[0].adjustment if len(self.cases) == 1 else None

    def to_json(self) -> str:
        """`estimate` and `interval` are null where there are several; `contrasts` always has them all."""
        fields = {name: getattr(self, name) for name in ("cause", "outcome", "status", "adjustment")}
        cases = {
            "cases": list(map(_plain, self.cases)),
            "if_missed": self.if_missed and _plain(self.if_missed),
        }
        return json.dumps(fields | _numbers(self) | cases | {"warnings": self.warnings, "text": self._text})

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Effect of {self.cause!r} on {self.outcome!r}: {self.status}>"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._text)


def _keyed(contrasts: tuple[Contrast, ...], values: list[Any]) -> Any:
    if len(values) == 1:
        return values[0]
    keys = ([c.high for c in contrasts], [c.level for c in contrasts], [(c.high, c.level) for c in contrasts])
    return dict(zip(next(key for key in keys if len(set(key)) == len(values)), values))


def _numbers(answer: Case | Effect) -> dict[str, Any]:
    found = {name: getattr(answer, name) for name in ("estimate", "interval", "per_unit")}
    return {name: None if isinstance(value, dict) else value for name, value in found.items()}


def _plain(case: Case) -> dict[str, Any]:
    return vars(case) | _numbers(case) | {"contrasts": [contrast._asdict() for contrast in case.contrasts]}
