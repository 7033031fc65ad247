"""A table that also knows what its roles are called, for the searches to say what they did."""

from dataclasses import dataclass

from sepset.data.table import Table


@dataclass(frozen=True, eq=False)
class Described(Table):
    group_column: str = ""  # the name of the environment's column, or of the unit's
    environments: tuple[str, ...] = ()  # their labels, by code
    step: str = ""  # in words
    periods: tuple[float, ...] = ()  # of the cycles to remove, in steps
    differenced: tuple[str, ...] = ()
