"""Rows of text cells become columns, a block at a time, so that the text is never all in memory."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError
from sepset._memory import require_memory
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.cells import (
    LONG,
    ambiguous_number,
    cell_number,
    code_type,
    decimal_mark,
    settle_long_numbers,
)
from sepset.data.read.gaps import numbers_with_gaps
from sepset.data.read.layout import Layout
from sepset.data.read.levels import cell_texts
from sepset.data.remarks import Remarks
from sepset.data.source import RawColumn, Source, Words

BLOCK_CELLS = 10_000  # few enough that their strings stay in the processor's cache
BYTES_PER_CELL = 20  # at the peak, when the blocks are joined
LARGE_FILE = 50_000_000
DECIMAL_CELLS = 2_000  # cells with a mark in them that are enough to show which mark is the decimal
ROW_NAMES = Notice(
    "row-names", "Set aside as row names: the unnamed first column.", "To keep it, give it a name."
)


def read_grid(layout: Layout, decimal: str | None, size: int, warnings: list[Notice]) -> Source:
    """Read the table. `size` is the length of its text, or 0 where that is not known."""
    _check_fit(layout, size)
    converter = _Converter(len(layout.names), decimal or _find_decimal(layout))
    for block in _blocks(layout.rows, len(layout.names)):
        converter.add(block)
    remarks = Remarks()
    names: list[str] = []
    columns: list[RawColumn] = []
    row_names = None
    for position, (name, column) in enumerate(zip(layout.names, converter.columns())):
        if not name and not any(layout.names[:position]) and _never_repeats(column):
            row_names = row_names or cell_texts(column, "")
        elif name := name or _name_unnamed(position, column, layout, remarks):
            names.append(name)
            columns.append(numbers_with_gaps(name, column, remarks) if isinstance(column, Words) else column)
    if row_names:
        warnings.append(ROW_NAMES)
    return Source(names, columns, converter.rows, (*warnings, *remarks.notices()), row_names)


def _check_fit(layout: Layout, size: int) -> None:
    """Refuse, before reading it, a file whose first rows show that it cannot fit."""
    if size > LARGE_FILE and layout.sample:
        rows = size * len(layout.sample) // sum(len(cell) + 1 for row in layout.sample for cell in row)
        check_size(rows, len(layout.names))
        remedy = "Save fewer columns, or a random sample of the rows."
        require_memory(rows * len(layout.names) * BYTES_PER_CELL, "It", remedy)


def _find_decimal(layout: Layout) -> str | None:
    marked = [cell for row in layout.sample for cell in row if "," in cell or "." in cell][:DECIMAL_CELLS]
    mark = decimal_mark(marked)
    for column in zip(*layout.sample) if mark is None and marked else ():
        if unclear := ambiguous_number(column):
            raise InputError(
                f"In {unclear!r}, the mark may set off decimals or thousands. Name the decimal mark, "
                "'.' or ',', with read_table's decimal= or --decimal."
            )
    return mark


def _blocks(rows: Iterator[list[str]], width: int) -> Iterator[np.ndarray]:
    # No row outlives its turn, so the garbage collector has nothing to scan.
    cells = itertools.chain.from_iterable(rows)
    while len(block := np.fromiter(itertools.islice(cells, max(8, BLOCK_CELLS // width) * width), object)):
        yield block.reshape(-1, width)


class _Block(NamedTuple):
    numbers: np.ndarray  # rows by columns
    wordy: np.ndarray  # the columns that have had a word in them so far
    codes: np.ndarray  # rows by those columns


class _Converter:
    """Parses blocks of cells. Columns that have held only plain numbers take the fast path together."""

    def __init__(self, width: int, decimal: str | None) -> None:
        self.rows = 0
        self._decimal = decimal
        self._plain = np.ones(width, bool)
        self._words: dict[str, int] = {}  # of all columns
        self._blocks: list[_Block] = []

    def add(self, cells: np.ndarray) -> None:
        self.rows += len(cells)
        check_size(self.rows, len(self._plain))
        numbers = np.empty(cells.shape)
        self._parse_plain(cells, np.flatnonzero(self._plain), numbers)
        wordy = np.flatnonzero(~self._plain)
        numbers[:, wordy], codes = self._parse_any(cells.take(wordy, axis=1))
        self._blocks.append(_Block(numbers, wordy, codes))

    def _parse_plain(self, cells: np.ndarray, columns: np.ndarray, numbers: np.ndarray) -> None:
        """Fill in `numbers` for these columns; halve them until those with words in them are found."""
        try:
            parsed = self._floats(cells.take(columns, axis=1).ravel().tolist())
        except ValueError:
            if len(columns) == 1:
                self._plain[columns] = False
            else:
                self._parse_plain(cells, columns[: len(columns) // 2], numbers)
                self._parse_plain(cells, columns[len(columns) // 2 :], numbers)
        else:
            numbers[:, columns] = parsed.reshape(len(cells), -1)

    def _floats(self, cells: list[str]) -> np.ndarray:
        text = "\0".join(cells)
        # float() would take 1_000, and the words inf and nan, none of which is a plain number.
        if any(mark in text for mark in ("_nN." if self._decimal == "," else "_nN")):
            raise ValueError
        if self._decimal == "," and cells:
            swapped = text.replace(",", ".").split("\0")
            cells = swapped if len(swapped) == len(cells) else cells
        numbers = np.array([float(cell) if cell else math.nan for cell in cells])
        if any(cells[i].strip(" +-").isdecimal() for i in np.flatnonzero(abs(numbers) >= LONG)):
            raise ValueError
        return numbers

    def _parse_any(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's number (or NaN) and word (or -1). A spelling that repeats is parsed once."""
        flat = cells.ravel().tolist()
        position = {cell: i for i, cell in enumerate(dict.fromkeys(flat))}
        where = np.fromiter(map(position.__getitem__, flat), np.intp, len(flat)).reshape(cells.shape)
        labels = list(map(str.strip, position))
        values = [cell_number(label, self._decimal) for label in labels]
        codes = [
            self._words.setdefault(label, len(self._words)) if label and math.isnan(value) else -1
            for label, value in zip(labels, values)
        ]
        return np.array(values)[where], np.array(codes, np.int32)[where]

    def columns(self) -> list[np.ndarray | Words]:
        wordy = np.flatnonzero(~self._plain)
        numbers = np.empty((len(self._plain), self.rows))
        codes = np.full((len(wordy), self.rows), -1, np.int32)
        end = self.rows
        while self._blocks:  # each is freed as it is copied
            block = self._blocks.pop()
            rows = slice(end - len(block.numbers), end)
            numbers[:, rows] = block.numbers.T
            codes[np.searchsorted(wordy, block.wordy), rows] = block.codes.T
            end = rows.start

        words = list(self._words)
        columns: list[np.ndarray | Words] = list(numbers)
        for column, column_codes in zip(wordy, codes):
            # The extra -1 makes sure that "no word" is first among the distinct codes.
            seen, own = np.unique(np.append(column_codes, -1), return_inverse=True)
            if len(seen) > 1:
                found = Words(
                    (own[:-1] - 1).astype(code_type(len(seen))),
                    [words[i] for i in seen[1:].tolist()],
                    None if np.isnan(numbers[column]).all() else numbers[column],
                    decimal=self._decimal,
                )
                columns[column] = settle_long_numbers(found)
        return columns


def _name_unnamed(position: int, column: RawColumn, layout: Layout, remarks: Remarks) -> str:
    """A name for a column that has none, or "" if it is only padding."""
    if isinstance(column, np.ndarray) and np.isnan(column).all():
        return ""
    if position == 0 and layout.short_header:
        raise InputError(
            f"The header has {len(layout.names) - 1:,} names, but the rows have {len(layout.names):,} cells. "
            "Add the missing name, or use read_table's delimiter= or --delimiter if they are split wrongly."
        )
    name = f"column {position + 1}"
    remarks.add("unnamed-column", "The header has no name for", name, "Columns are counted from 1.")
    return name


def _never_repeats(column: RawColumn) -> bool:
    if isinstance(column, Words):
        return len(column.words) == np.count_nonzero(column.codes >= 0)
    return isinstance(column, np.ndarray) and len(np.unique(column[column == np.floor(column)])) == len(
        column
    )
