"""R's .rds and .RData files. rdata parses them, and runs no R code."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.r_columns import columns_of, dimension_names
from sepset.data.read.r_objects import NUMBERS, RValue, parse_r
from sepset.data.remarks import Remarks
from sepset.data.source import Source, Stamps

_TIME = "time"  # as R's time() calls it
_FIRST_YEAR, _LAST_YEAR = 1000, 9999  # R counts from 1 where no start is given


class _Found(NamedTuple):
    name: str  # as one would type it in R, such as study$wave1
    depth: int
    table: RValue
    rows: int
    width: int


def read_r(stream: IO[bytes], sheet: str | None, encoding: str | None) -> Source:
    """The data frame or matrix in the file. `sheet` chooses among several."""
    top, remarks = parse_r(stream.read(), encoding), Remarks()
    found = _choose(top, sheet, remarks)
    check_size(found.rows, found.width)
    named = list(columns_of("", found.table, found.rows, remarks))
    declared = {column.name: column.declared for column in named}
    # The package foreign keeps the variable labels on the frame.
    labels = found.table.texts_of("variable.labels") or found.table.texts_of("var.labels")
    if len(labels) == len(named):
        declared = {c.name: replace(c.declared, label=label) for c, label in zip(named, labels)}
    row_names = found.table.texts_of("row.names") or dimension_names(found.table, 0)
    names, columns = [column.name for column in named], [column.raw for column in named]
    if (times := _series_times(found)) is not None and _TIME not in names:
        names, columns = [_TIME, *names], [times, *columns]
    return Source(names, columns, found.rows, remarks.notices(), row_names or None, declared)


def _series_times(found: _Found) -> Stamps | None:
    """A ts matrix keeps its times apart from its cells. Those of months, quarters or years are dates."""
    if len(span := found.table.numbers_of("tsp")) != 3:
        return None
    start, end, per_year = span
    if per_year not in (1, 4, 12) or not _FIRST_YEAR <= start <= end <= _LAST_YEAR:
        return None
    months = round(12 * (start - 1970)) + np.arange(found.rows) * round(12 / per_year)
    return Stamps(months.astype("M8[M]").astype("M8[us]"))


def _choose(top: RValue, sheet: str | None, remarks: Remarks) -> _Found:
    """The largest of the outermost tables. One inside a fitted model or the like is taken last."""
    everywhere = {found.name: found for found in _tables("", top, 0, in_objects=True)}
    if not everywhere:
        raise _no_table(top)
    if sheet is not None:
        if sheet not in everywhere:
            raise unknown("table", sheet, everywhere)
        return everywhere[sheet]
    tables = list(_tables("", top, 0, in_objects=False)) or list(everywhere.values())
    chosen, *others = sorted(tables, key=lambda found: (found.depth, -found.rows * found.width))
    if others:
        finding = f"Read the table {chosen.name!r}, and not: {quoted((other.name for other in others), 10)}."
        remarks.append(
            Notice("several-tables", finding, "To choose one, use read_table's sheet= or --sheet.")
        )
    return chosen


def _tables(name: str, value: RValue, depth: int, in_objects: bool) -> Iterator[_Found]:
    if "data.frame" in value.classes:
        yield _Found(name, depth, value, _row_count(value), len(value.cells))
    elif len(value.shape) == 2 and value.kind in (*NUMBERS, "STR"):
        if "table" not in value.classes:  # whose cells are counts, and whose rows are no cases
            yield _Found(name, depth, value, *value.shape)
    elif in_objects or _is_plain(value):
        for position, (own, member) in enumerate(value.members(), 1):
            inner = f"{name}${own}".removeprefix("$") if own else f"{name}[[{position}]]"
            for found in _tables(inner, member, depth + 1, in_objects):
                if _is_plain(value) or "data.frame" in found.table.classes:  # a model's matrices are no data
                    yield found


def _is_plain(value: RValue) -> bool:
    return value.classes in ([], ["list"])


def _row_count(frame: RValue) -> int:
    """R writes the row names 1 to n as NA and n, or -n."""
    numbers = frame.numbers_of("row.names")
    if len(numbers) == 2 and numbers[0] != numbers[0]:
        return abs(int(numbers[1]))
    return len(numbers) or len(frame.texts_of("row.names"))


def _no_table(top: RValue) -> InputError:
    objects = top.members() if top.kind == "LIST" else [("", top)]
    kinds = {"VEC": "list", "CLO": "function", "ENV": "environment"}
    held = []
    for name, value in objects[:10]:
        kind = next(iter(value.classes), kinds.get(value.kind, "array" if value.shape else "vector"))
        held.append(f"{name!r} ({kind[:40]})" if name else f"one {kind[:40]}")
    return InputError(
        f"It holds no data frame or matrix, but {', '.join(held) or 'nothing'}. "
        "In R, save one with saveRDS(as.data.frame(x), ...)."
    )
