"""The steps that the roles of a table's rows call for."""

from sepset.data.table import Table
from sepset.design.design import Design, Step
from sepset.design.groups import within_groups
from sepset.design.survey import clustered, weighted
from sepset.graph.constraints import Constraints

# Each leaves a design as it is if the rows lack its role.
STEPS: list[Step] = [weighted, within_groups, clustered]


def design_for(table: Table, known: Constraints | None = None, counting_test: str | None = None) -> Design:
    """The design of a checked table. A series is lagged later, since its lags are chosen by searching."""
    return Design.of(table, known, counting_test).after(STEPS)
