"""What is searched: a table that the roles of its rows have transformed, and the constraints that follow."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sepset.data.table import Table
from sepset.graph.constraints import Constraints


class Fact:
    """Something that a step or a stage did or found, as a frozen record. `audit` puts it into words."""


@dataclass(frozen=True, eq=False)
class Design:
    """A step may add variables at the end of the table. They stand for the background, and are no nodes."""

    table: Table
    constraints: Constraints | None  # the knowledge, and what the steps add to it
    source: Table  # the table before the steps: refits resample it, and strengths are fitted to it
    known: Constraints | None  # the constraints before the steps
    counting_test: str | None = None  # the user's test, if it reads categories alone
    steps: tuple[Callable[["Design"], "Design"], ...] = ()
    facts: tuple[Fact | str, ...] = ()

    @classmethod
    def of(cls, table: Table, known: Constraints | None = None, counting_test: str | None = None) -> "Design":
        return cls(table, known, table, known, counting_test)

    @property
    def helpers(self) -> range:
        """The variables that the steps added. Every question is asked given them."""
        return range(len(self.source.names), len(self.table.names))

    def after(self, steps: Iterable[Callable[["Design"], "Design"]]) -> "Design":
        design = self
        for step in steps:
            design = replace(step(design), steps=(*design.steps, step))
        return design

    def on_rows(self, rows: Table) -> "Design":
        """The same steps, taken on a resample of the source."""
        return Design.of(rows, self.known, self.counting_test).after(self.steps)


Step = Callable[[Design], Design]
