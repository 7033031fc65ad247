"""The shape of table for which estimates that use all columns at once are slow, and mostly noise."""

from sepset.data.table import Table

_WIDE_COLUMNS = 500  # up to here such estimates take about a second


def is_short_and_wide(table: Table) -> bool:
    return len(table.names) > max(_WIDE_COLUMNS, 2 * table.sample_size)
