"""A table with its variables in rows, as genes often are, turned so that they are columns."""

import numpy as np

from sepset._errors import InputError, quoted
from sepset._memory import require_memory
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.cells import split_labels
from sepset.data.read.gaps import numbers_with_gaps
from sepset.data.read.grid import ROW_NAMES
from sepset.data.read.levels import cell_texts
from sepset.data.remarks import Remarks
from sepset.data.source import RawColumn, Source, Words


def transposed(source: Source) -> Source:
    """The row names, or else the first column, become the columns' names."""
    columns, names, remarks = list(zip(source.names, source.columns)), source.row_names, Remarks()
    if names is None and columns:
        name, first = columns.pop(0)
        if isinstance(first, np.ndarray) and (first > np.floor(first)).any():
            raise InputError("To transpose it, its first column must hold the names of its rows. Add them.")
        names = cell_texts(first, name)
    # Columns of words alone, before the first that has a number, describe the rows: symbols, descriptions.
    start = next((i for i, (_, raw) in enumerate(columns) if _has_numbers(raw)), 0)
    if start:
        notes = [name for name, _ in columns[:start]]
        remarks.append(
            Notice("notes-on-rows", f"Left out as notes on the rows: {quoted(notes, 10)}.", columns=notes)
        )
    columns = columns[start:]
    check_size(len(columns), source.rows)
    require_memory(8.0 * source.rows * len(columns), "Transposing it", "Save fewer rows or columns.")
    names = [name or f"row {i}" for i, name in enumerate(() if names is None else names, 1)]
    numbers = np.full((source.rows, len(columns)), np.nan)
    words: dict[int, dict[int, str]] = {}  # by row, then by column
    for j, (name, raw) in enumerate(columns):
        if isinstance(raw, np.ndarray):
            numbers[:, j] = raw
        else:
            for i, text in enumerate(cell_texts(raw, name)):
                words.setdefault(i, {})[j] = text
    turned: list[RawColumn] = list(numbers)
    for i, own in words.items():
        texts = [own.get(j) or (repr(x) if x == x else "") for j, x in enumerate(numbers[i].tolist())]
        turned[i] = numbers_with_gaps(names[i], split_labels(np.arange(len(texts)), texts), remarks)
    warnings = [warning for warning in source.warnings if warning.code != ROW_NAMES.code]
    return Source(names, turned, len(columns), (*warnings, *remarks.notices()))


def _has_numbers(raw: RawColumn) -> bool:
    return isinstance(raw, np.ndarray) or (isinstance(raw, Words) and raw.numbers is not None)
