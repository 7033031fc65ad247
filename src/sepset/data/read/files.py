"""Reading a file, whose format is known by its first bytes and not by its name."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sepset._errors import InputError, emit, whole_number
from sepset._files import FilePath
from sepset.data.limits import MAX_FILE_BYTES, check_size
from sepset.data.read.delimited import text_rows
from sepset.data.read.frames import from_memory, to_frame
from sepset.data.read.grid import read_grid
from sepset.data.read.layout import find_layout
from sepset.data.read.matrix import CorrelationMatrix, matrix_from_rows
from sepset.data.read.workbook import sheet_rows
from sepset.data.source import Source, distinct_names

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: FilePath,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    correlation: bool = False,
) -> Any:
    """Read delimited text, a workbook or Parquet into a pandas DataFrame. "-" is standard input.

    Options left as None are worked out from the file. `skip` counts the lines above the table.
    With `correlation`, the file holds a row count, the names and a correlation or covariance
    matrix, and the result is a `CorrelationMatrix`.
    """
    data = _read(path, delimiter, decimal, encoding, header, skip, sheet, correlation)
    if not isinstance(data, Source):
        return data
    emit(data.warnings)
    return to_frame(data)


def read_source(path: FilePath, **options: Any) -> Source | CorrelationMatrix:
    """Like `read_table`, but without the cost of importing pandas for a text file."""
    data = _read(path, **options)
    return data if isinstance(data, Source | CorrelationMatrix) else from_memory(data)


def _read(
    path: FilePath,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    correlation: bool = False,
) -> Any:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if not isinstance(header, bool | None):
        raise InputError(f"header must be True, False or None, not {header!r}. To skip lines, use skip=.")
    lines = 0 if skip is None else whole_number("skip", skip, 0)
    warnings: list[str] = []
    with _opened(path) as stream:
        magic = stream.read(4)
        stream.seek(0)
        if magic == b"PAR1" and stream.seek(-4, io.SEEK_END) and stream.read() == magic:
            _refuse("Parquet", delimiter=delimiter, decimal=decimal, encoding=encoding, header=header)
            _refuse("Parquet", skip=skip, sheet=sheet, correlation=correlation or None)
            return _parquet(stream)
        size = 0 if magic in _WORKBOOKS else stream.seek(0, io.SEEK_END)
        stream.seek(0)
        if magic in _WORKBOOKS:
            _refuse("a workbook", delimiter=delimiter, encoding=encoding)
            decimal = decimal or "."
            rows = sheet_rows(stream, sheet, lines, decimal, warnings)
        else:
            _refuse("a text file", sheet=sheet)
            rows = text_rows(stream, delimiter, encoding, lines, warnings)
        if correlation:
            _refuse("a correlation matrix", header=header)
            return matrix_from_rows(rows, decimal)
        return read_grid(find_layout(rows, header, skip is None, warnings), decimal, size, warnings)


@contextlib.contextmanager
def _opened(path: FilePath) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked and seekable. Whatever goes wrong inside is reported with its name."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    path = os.fspath(path)
    name = "standard input" if path == "-" else repr(str(path))
    try:
        with contextlib.ExitStack() as stack:
            stream: IO[bytes] = (
                sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).expanduser().open("rb"))
            )
            if path == "-" or not stream.seekable():
                stream = _in_memory(stream)
            _check_bytes(stream.seek(0, io.SEEK_END))
            stream.seek(0)
            magic = stream.read(8)
            stream.seek(0)
            for start, unpack in _UNPACKERS.items():
                if magic.startswith(start):
                    stream = _in_memory(unpack(stream))
            yield stream
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {name}: {reason}. Check the path.") from None
        raise InputError(f"Cannot read {name}: it is damaged ({error}). Get a whole copy.") from None


def _in_memory(stream: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()
    while piece := stream.read(1 << 24):
        copy.write(piece)
        _check_bytes(copy.tell())
    copy.seek(0)
    return copy


def _check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"It is past the limit of {MAX_FILE_BYTES // 10**9} GB for a file. Save fewer rows or columns."
        )


def _refuse(kind: str, **options: Any) -> None:
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{option}= (--{option}) does not apply to {kind}. Leave it out.")


def _parquet(stream: IO[bytes]) -> Any:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, len(distinct_names(file.schema_arrow.names)))
        return file.read().to_pandas()
    except pyarrow.ArrowException as error:
        raise InputError(f"It is not valid Parquet ({error}). Get a whole copy.") from None
