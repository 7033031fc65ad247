"""The formats of table files. Each is known by its first bytes, and not by the file's name."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.read.arff import read_arff
from sepset.data.read.arrow import read_feather, read_parquet
from sepset.data.read.delimited import Row, text_rows
from sepset.data.read.epochs import SAS, SPSS, STATA, Formats
from sepset.data.read.grid import read_grid
from sepset.data.read.labelled import read_labelled
from sepset.data.read.layout import find_layout
from sepset.data.read.matrix import matrix_from_rows
from sepset.data.read.workbook import sheet_rows

HEAD_BYTES = 1 << 16  # room for the comments above an ARFF file's first keyword


class Format(NamedTuple):
    name: str
    start: bytes  # a pattern for its first bytes
    read: Callable[..., Any]  # from a stream and its options, to a Source, a frame or a CorrelationMatrix
    options: tuple[str, ...] = ()


def _read_text(stream: IO[bytes], delimiter: str | None, encoding: str | None, **layout: Any) -> Any:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    warnings: list[Notice] = []
    rows = text_rows(stream, delimiter, encoding, layout["skip"] or 0, warnings)
    return _from_rows(rows, size, warnings, **layout)


def _read_workbook(stream: IO[bytes], sheet: str | None, decimal: str | None, **layout: Any) -> Any:
    warnings: list[Notice] = []
    rows = sheet_rows(stream, sheet, layout["skip"] or 0, decimal or ".", warnings)
    return _from_rows(rows, 0, warnings, decimal or ".", **layout)


def _from_rows(
    rows: Iterator[Row],
    size: int,
    warnings: list[Notice],
    decimal: str | None,
    header: bool | None,
    skip: int | None,
    correlation: bool | None,
) -> Any:
    if correlation:
        return matrix_from_rows(rows, decimal)
    return read_grid(find_layout(rows, header, skip is None, warnings), decimal, size, warnings)


def _read_r(stream: IO[bytes], **options: Any) -> Any:
    from sepset.data.read.r import read_r  # it imports pandas, which a text file does not need

    return read_r(stream, **options)


def _labelled(name: str, start: bytes, reader: str, dates: Formats) -> Format:
    options = () if reader == "read_por" else ("encoding",)
    return Format(name, start, partial(read_labelled, reader=reader, dates=dates), options)


def _unreadable(name: str, start: bytes, remedy: str) -> Format:
    def refuse(stream: IO[bytes]) -> None:
        raise InputError(f"It is {name}, which only its own program reads. {remedy}")

    return Format(name, start, refuse)


_LAYOUT = ("decimal", "header", "skip", "correlation")
TEXT = Format("a text file", b"", _read_text, ("delimiter", "encoding", *_LAYOUT))
FORMATS = (
    Format("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", _read_workbook, ("sheet", *_LAYOUT)),
    Format("a Parquet file", rb"PAR1(\x15|$)", read_parquet),
    Format("a Feather file", rb"ARROW1\0|FEA1.{0,4}\0", read_feather),
    _labelled("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta", STATA),
    _labelled("an SPSS file", rb"\$FL[23]", "read_sav", SPSS),
    _labelled("an SPSS portable file", rb".{456,476}SPSSPORT", "read_por", SPSS),
    _unreadable("an encrypted SPSS file", rb".{8}ENCRYPTEDSAV", "Save it in SPSS without a password."),
    _labelled("a SAS file", rb"\0{12}\xc2\xea\x81\x60", "read_sas7bdat", SAS),
    _labelled("a SAS transport file", rb"HEADER RECORD\*{7}LIB", "read_xport", SAS),
    _unreadable("a SAS catalog", rb"\0{12}\xc2\xea\x81\x63", "Give the .sas7bdat file that has the rows."),
    _unreadable("a SAS CPORT file", rb"\*\*COMPRESSED\*\* ", "Convert it with PROC CIMPORT."),
    Format(
        "an R file",
        rb"RD[ABX][23]\r?\n|[XB]\n[\0\2\3]\0|A\r?\n[23]\r?\n\d{6}\r?\n",
        _read_r,
        ("sheet", "encoding"),
    ),
    Format("an ARFF file", rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\b", read_arff, ("encoding",)),
    TEXT,
)


def format_of(stream: IO[bytes]) -> Format:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return next(known for known in FORMATS if re.match(known.start, head, re.DOTALL))
