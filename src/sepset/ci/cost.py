"""What a search cost."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Cost:
    """`tests` counts the tests computed; with `textbook=True`, every request, repeats included."""

    tests: int
    by_size: dict[int, int]  # by the number of variables conditioned on
    by_phase: dict[str, int]
    by_test: dict[str, int]
    distinct_tests: int | None  # None where the search keeps no record of its questions
    untestable: int  # questions with too few rows; they are not among `tests`
    data_passes: int  # scans that a search reading the table from disk would need: one per batch
    seconds: float

    def __str__(self) -> str:
        return f"{self.tests:,} tests, {self.data_passes:,} data passes, {self.seconds:.2f} s"

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "by_size": {str(size): count for size, count in self.by_size.items()}}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Cost":
        return cls(**{**saved, "by_size": {int(size): count for size, count in saved["by_size"].items()}})


class Ledger:
    """The running count. A search names its phase, and says when it starts a pass over the data."""

    def __init__(self) -> None:
        self.phase = ""
        self.tests: Counter[tuple[str, str, int]] = Counter()  # by phase, test and set size
        self.untestable = 0
        self.passes = 0

    def begin_pass(self, phase: str) -> None:
        self.phase = phase
        self.passes += 1

    def count(self, test: str, size: int, tests: int) -> None:
        if tests:
            self.tests[self.phase, test, size] += tests

    def add(self, other: "Ledger") -> None:
        self.tests.update(other.tests)
        self.untestable += other.untestable
        self.passes += other.passes

    def largest_set(self, test: str) -> int | None:
        return max((size for _, name, size in self.tests if name == test), default=None)

    def cost(self, seconds: float, distinct: int | None = None) -> Cost:
        totals: list[Counter[Any]] = [Counter(), Counter(), Counter()]
        for key, count in self.tests.items():
            for total, label in zip(totals, key):
                total[label] += count
        by_phase, by_test, by_size = map(dict, totals)
        by_size = dict(sorted(by_size.items()))
        tests = self.tests.total()
        return Cost(tests, by_size, by_phase, by_test, distinct, self.untestable, self.passes, seconds)
