"""The stated limits on a table's size. docs/tables.md repeats them."""

from sepset._errors import InputError

MIN_ROWS = 4
MAX_ROWS = 100_000_000
MAX_COLUMNS = 200_000
MAX_MATRIX_COLUMNS = 10_000
MAX_CELLS = 2_000_000_000
MAX_FILE_BYTES = 4_000_000_000
MAX_LINE = 20_000_000  # characters
MAX_LEVELS = 5_000
FEW_LEVELS = 10  # a column with no more distinct numbers than this may hold codes


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past a limit."""
    for count, limit, unit, remedy in (
        (columns, MAX_COLUMNS, "columns", "Choose fewer, and check that each row is one observation."),
        (rows, MAX_ROWS, "rows", "Use a random sample of them."),
        (rows * columns, MAX_CELLS, "cells", "Use fewer columns, or a random sample of the rows."),
    ):
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {unit}, which is the limit. {remedy}")
