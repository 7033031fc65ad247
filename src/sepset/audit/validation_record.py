"""What a table says of a graph that someone drew."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sepset._notice import Notice
from sepset.graph.graph import Graph

Action = Literal["add", "reverse", "remove"]


@dataclass(frozen=True)
class Violation:
    """Two columns that the graph says are independent, and the data say are not.

    Attributes:
        pair: The two columns. The graph's order allows an arrow from the first to the second.
        given: The columns that should separate them. One from an earlier time reads "price (lag 1)".
        p_value: That of the flexible test, before any correction for the number of tests.
        strength: The size of the dependence, on the scale of a partial correlation.
        rows: How many rows the test used. A strong dependence is settled on just some of them.
        lag: How many steps the first column comes before the second.
    """

    pair: tuple[str, str]
    given: tuple[str, ...]
    p_value: float
    strength: float
    rows: int
    lag: int = 0


class Edit(NamedTuple):
    """One change to a graph, to the arrow from `cause` to `effect`. One to reverse is given as it is now."""

    action: Action
    cause: str
    effect: str
    lag: int = 0


@dataclass(frozen=True, eq=False)
class ValidationRecord:
    """The outcome of testing a graph. `Validation` says what each field is."""

    graph: Graph
    hidden: tuple[str, ...]
    violations: tuple[Violation, ...]
    unsupported: tuple[tuple[str, str] | tuple[str, str, int], ...]
    edits: tuple[Edit, ...]
    unmended: int
    tests: int
    untestable: int
    alpha: float
    rows: int
    warnings: tuple[Notice, ...]

    @property
    def consistent(self) -> bool:
        """Whether the data contradict nothing that the graph implies. Other graphs may pass as well."""
        return not self.violations
