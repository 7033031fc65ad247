"""Where the table is among a file's rows: titles above it, its header, and its row names."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.cells import looks_numeric, to_number
from sepset.data.read.delimited import Row
from sepset.data.read.gaps import is_number_gap
from sepset.data.read.headers import JUDGED_COLUMNS, extra_header_rows, is_title, joined_names

HEAD_ROWS = 200
HEAD_CELLS = 200_000
MOST_TITLES = 40
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_SETTLE = (
    "use read_table's skip= or --skip for lines above the header, and delimiter= or --delimiter if it is "
    "split wrongly"
)
_SETTLE_HEADER = "To settle it, use read_table's header=, or --header or --no-header."


@dataclass(frozen=True)
class Layout:
    names: list[str]  # "" where the header gives none
    sample: list[list[str]]  # the first rows of data
    rows: Iterator[list[str]]  # every row of data, each as long as `names`
    short_header: bool  # as R writes it: no cell above the row names


def find_layout(rows: Iterator[Row], header: bool | None, titles: bool, warnings: list[Notice]) -> Layout:
    """Find the table. With `titles` false it starts on the first row that is not blank."""
    head, after_blank = _head(rows)
    rows = (row for row in rows if any(map(str.strip, row[1])))
    cells = [row for _, row in head]
    # The later rows are surely data, so they say how wide the table is.
    width = Counter(map(len, reversed(cells[len(cells) // 3 :]))).most_common(1)[0][0]
    check_size(0, width)
    _refuse_triangle(cells)
    start = (_header_after_blank(cells, after_blank, width) or _first_row(cells, width)) if titles else 0
    line, first = head[start]
    is_header = _is_header(first, cells[start + 1 :], width) if header is None else header
    if start and not is_header and header is None:
        raise InputError(
            f"Line {head[start - 1][0]:,} does not fit the {width:,} columns below it, and line {line:,} "
            f"does not look like a header. Correct it, or {_SETTLE}."
        )
    extra = extra_header_rows(cells[start + 1 :]) if is_header else 0
    if extra and titles and is_title(first, cells[start + 1], cells[start + 2 :]):
        start, extra = start + 1, extra - 1
        line, first = head[start]
    if extra:
        warnings.append(_more_header(head[start + 1 : start + 1 + extra], kept=bool(header)))
        extra = 0 if header else extra
    if start:
        finding = f"Skipped what is above line {line:,} as a title: {' '.join(cells[0]).strip()[:60]!r}."
        remedy = "To say where the table starts, use read_table's skip= or --skip."
        warnings.append(Notice("skipped-title", finding, remedy, values={"line": line}))
    if not is_header and header is None:
        finding = f"Line {line:,} looks like data, so the columns are named by position, from '0'."
        warnings.append(Notice("no-header", finding, _SETTLE_HEADER, values={"line": line}))
    if is_header and header is None and all(map(_is_value, first)):
        finding = f"Read the numbers on line {line:,} as the columns' names."
        warnings.append(Notice("numbers-as-header", finding, _SETTLE_HEADER, values={"line": line}))

    data = head[start + is_header + extra :]
    names = [cell.strip() for cell in first] if is_header else list(map(str, range(width)))
    short = len(names) == width - 1 and any(len(row) == width and row[-1].strip() for _, row in data)
    names = ["", *names] if short else names
    names = joined_names(names, cells[start + 1]) if extra else names
    if any(row[-1].strip() for _, row in data if len(row) == width) and len(names) < width:
        raise _ragged(data[0][0], width, len(names))
    while names and not names[-1] and not any(any(row[len(names) - 1 :]) for _, row in data):
        names.pop()  # delimiters that trail each line
    body = _body(itertools.chain(data, rows), len(names), first if is_header else None, warnings)
    return Layout(names, [row for _, row in data], body, short)


def _more_header(rows: list[Row], kept: bool) -> Notice:
    lines = f"line {rows[0][0]:,}" if len(rows) == 1 else f"the {len(rows)} rows from line {rows[0][0]:,}"
    sample = ", ".join(filter(None, rows[0][1]))[:60]
    if kept:
        return Notice(
            "header-rows-kept",
            f"Read {lines} as data, but it looks like more of the header: {sample!r}.",
            "To leave it out, do not give header= or --header.",
        )
    return Notice(
        "header-rows-left-out",
        f"Left out {lines} as more of the header: {sample!r}.",
        "If that is data, give read_table's header=True or --header.",
    )


def _head(rows: Iterator[Row]) -> tuple[list[Row], set[int]]:
    """The first rows that are not blank, and the positions of those that follow one that is."""
    head: list[Row] = []
    after_blank, size = set(), 0
    for row in rows:
        if not any(map(str.strip, row[1])):
            after_blank.add(len(head))
            continue
        head.append(row)
        size += len(row[1])
        if len(head) >= HEAD_ROWS or size >= HEAD_CELLS:
            break
    if not head:
        raise InputError("It holds no table. Check the file, and any lines skipped.")
    return head, after_blank


def _refuse_triangle(cells: list[list[str]]) -> None:
    lengths = [sum(map(bool, row)) for row in cells[:5]]
    if lengths[:1] == [1] and cells[0][0].strip().isdecimal() and lengths[2:] in ([1, 2], [1, 2, 3]):
        raise InputError(
            "It looks like a correlation matrix, not rows of data. To use it as one, give --correlation, "
            "or read it with sepset.read_table(path, correlation=True)."
        )


def _header_after_blank(cells: list[list[str]], after_blank: set[int], width: int) -> int:
    """The position of a header that a blank line parts from its title, which may be as wide; else 0."""
    for i in range(1, min(MOST_TITLES, len(cells) // 3)):
        if i in after_blank and len(row := cells[i]) == width:
            below = [other for other in cells[i + 1 :] if len(other) == width]
            columns = itertools.islice(zip(*below), JUDGED_COLUMNS)
            # Names are words that occur once, above numbers or above words that repeat.
            unlike = [
                not _is_value(cell)
                and cell not in column
                and (any(map(looks_numeric, column)) or 2 * len(set(column)) < len(column))
                for cell, column in zip(row, columns)
            ]
            return i if width > 1 and all(unlike) else 0
    return 0


def _first_row(cells: list[list[str]], width: int) -> int:
    """The position of the header, or of the first row of data: whatever is above it is a title."""
    later = [row for row in cells[len(cells) // 3 :] if len(row) == width]
    used = [j for j in range(width) if any(row[j].strip() for row in later)]

    def filled(row: list[str]) -> int:
        overflows = any(map(str.strip, row[width:]))
        return 0 if overflows else sum(bool(row[j].strip()) for j in used if j < len(row))

    top = cells[: min(MOST_TITLES, len(cells) - 1)]
    for i, row in enumerate(top):
        if _spans(row, cells[i + 1 :], used):
            return i
        unnamed_first = len(row) >= width and len(used) > 1 and not row[used[0]].strip()
        if filled(row) + unnamed_first >= len(used):
            if i == 0 or (not all(map(_is_value, row)) and _is_header(row, cells[i + 1 :], width)):
                return i
            break
    for i, row in enumerate(top):
        if len(row) >= width - 1 and (2 * filled(row) >= len(used) or all(map(_is_value, row))):
            return i
    return 0


def _spans(row: list[str], below: list[list[str]], used: list[int]) -> bool:
    """Whether this row and the next are one header, as they both have blanks that the other fills."""
    one, other = ({j for j, cell in enumerate(cells) if cell.strip()} for cells in (row, below[0]))
    complete = len(one) > 2 and one | other >= set(used) and one - other and other - one
    return bool(complete and len(row) == len(below[0]) and extra_header_rows(below))


def _is_value(cell: str) -> bool:
    cell = cell.strip()
    return not cell or looks_numeric(cell) or is_number_gap(cell)


def _is_header(first: list[str], below: list[list[str]], width: int) -> bool:
    """Whether `first` differs in kind from the rows below it."""
    below = [row[:JUDGED_COLUMNS] for row in below if len(row) == width and row != first]
    if len(first) != width or not below:
        return True
    recurs, numbers = [], []
    for cell, column in zip(first, zip(*below)):
        numeric = 2 * sum(looks_numeric(other.strip()) for other in column) > sum(map(bool, column))
        if numeric and not _is_value(cell) and cell not in column:
            return True
        if numeric and cell.strip():
            numbers.append(to_number(cell))
        elif cell.strip():
            recurs.append(cell in column)
    if not numbers:
        return 2 * sum(recurs) <= len(recurs)
    # Names such as 0, 1, 2 or 2001, 2002, 2003.
    counting = len(numbers) > 1 and not math.isnan(numbers[0]) and numbers[0].is_integer()
    return counting and not any(recurs) and all(b - a == 1 for a, b in itertools.pairwise(numbers))


def _body(
    rows: Iterator[Row], width: int, header: list[str] | None, warnings: list[Notice]
) -> Iterator[list[str]]:
    """Check each row's length, and hold each back until the next, to see whether the last is a total."""
    if header and any(map(_is_value, filter(None, header))):
        header = None  # a row of data could equal it
    line, held = 0, None
    first_cells: set[str] = set()
    for line, cells in rows:
        if held is not None:
            yield held
            if len(first_cells) < 1000:
                first_cells.add(held[0])
        if cells == header and width > 1:
            raise InputError(f"Line {line:,} repeats the header. Remove it, or split the file in two there.")
        if len(cells) != width:
            if len(cells) < width or any(map(str.strip, cells[width:])):
                raise _ragged(line, len(cells), width)
            cells = cells[:width]
        held = cells
    if held is None:
        return
    if _TOTAL.fullmatch(held[0].strip()) and held[0] not in first_cells:
        finding = f"Left out the last row, line {line:,}, because it is a total."
        warnings.append(Notice("total-row", finding, values={"line": line}))
    else:
        yield held


def _ragged(line: int, cells: int, width: int) -> InputError:
    count = "1 cell" if cells == 1 else f"{cells:,} cells"
    return InputError(
        f"Line {line:,} has {count}, but the table is {width:,} wide. Correct it, or {_SETTLE}."
    )
