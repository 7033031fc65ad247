"""The rows of a spreadsheet, spelled as they would be in a text file."""

from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.delimited import Row
from sepset.data.source import spell


def sheet_rows(
    stream: IO[bytes], sheet: str | None, skip: int, decimal: str, warnings: list[Notice]
) -> Iterator[Row]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        shown = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name) for name in (shown if sheet is None else [sheet])]
    except calamine.CalamineError as error:
        raise InputError(
            f"It cannot be opened as a workbook ({error}). If it is an archive, unpack it."
        ) from None
    sheets = sorted((s for s in sheets if s.height), key=lambda s: -s.height * s.width)
    if not sheets:
        return
    largest, *others = sheets
    if others:
        finding = f"Read the largest sheet, {largest.name!r}, and not {quoted((s.name for s in others), 10)}."
        warnings.append(
            Notice("several-tables", finding, "To choose one, use read_table's sheet= or --sheet.")
        )
    check_size(largest.height, largest.width)
    for line, cells in enumerate(largest.to_python(skip_empty_area=False)[skip:], skip + 1):
        yield line, [_text(cell, decimal) for cell in cells]


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    return spell(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)
