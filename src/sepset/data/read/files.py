"""Reading a file, whose format is known by its first bytes and not by its name."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sepset._errors import InputError, whole_number
from sepset._files import FilePath
from sepset._notice import emit
from sepset.data.limits import MAX_FILE_BYTES
from sepset.data.read.encodings import check_encoding
from sepset.data.read.formats import TEXT, Format, format_of
from sepset.data.read.frames import from_memory, to_frame
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.read.transpose import transposed
from sepset.data.source import Source, distinct_names

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&|\x17rE8)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = re.compile(r"(?i)unsupported|not supported")  # as ReadStat and Arrow say of a sound file
# A file with one of these names that is neither in its format nor lines of text has been cut short.
_SUFFIXES = re.compile(
    r"(?i)\.(dta|z?sav|por|sas7bdat|xpt|rds|rda(ta)?|feather|arrow|parquet|arff)(\.(gz|bz2|xz))?$"
)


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
    transpose: bool = False,
) -> Any:
    """Read a table into a pandas DataFrame. "-" is standard input.

    It reads delimited text, workbooks, Parquet, Feather, Stata, SPSS, SAS, R and ARFF. Options left as
    None are worked out from the file. `skip` counts the lines above the table. With `transpose`, each
    row is a variable, named by the first column. With `correlation`, the file holds a row count, the
    names and a correlation or covariance matrix, and the result is a `CorrelationMatrix`.
    """
    text = {"delimiter": delimiter, "decimal": decimal, "encoding": encoding, "header": header, "skip": skip}
    data = _read(path, transpose, correlation, sheet=sheet, **text)
    if not isinstance(data, Source):
        return data
    with _naming(path):
        distinct_names(data.names, "Give each its own name, or search the file itself and drop them.")
    emit(data.warnings)
    return to_frame(data)


def read_source(path: FilePath, **options: Any) -> Source | CorrelationMatrix:
    """Like `read_table`, but without the cost of importing pandas for a text file."""
    data = _read(path, **options)
    with _naming(path):
        source = data if isinstance(data, Source | CorrelationMatrix) else from_memory(data)
        if not source.rows:
            raise InputError("Too few rows: it has none below its header. Check the file.")
    return source


def _read(path: FilePath, transpose: bool = False, correlation: bool = False, **options: Any) -> Any:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    given = {name: value for name, value in options.items() if value is not None}
    if given.get("decimal", ".") not in (".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {given['decimal']!r}.")
    if not isinstance(header := given.get("header", True), bool):
        raise InputError(f"header must be True, False or None, not {header!r}. To skip lines, use skip=.")
    whole_number("skip", given.get("skip", 0), 0)
    with _naming(path), _opened(os.fspath(path)) as stream:
        check_encoding(given.get("encoding", "utf-8"))
        if correlation:
            _refuse(
                "a correlation matrix", given.keys() & {"header"} | ({"transpose"} if transpose else set())
            )
            given["correlation"] = True
        known = format_of(stream)
        if known is TEXT and _SUFFIXES.search(str(path)) and not _has_lines(stream):
            raise InputError("It is empty or cut short. Get a whole copy.")
        _refuse(known.name, given.keys() - known.options)
        data = _read_as(known, stream, given)
        if not transpose:
            return data
        return transposed(data if isinstance(data, Source) else from_memory(data))


def _has_lines(stream: IO[bytes]) -> bool:
    lines = [line for line in stream.read(1 << 16).splitlines() if line.strip() and line[:1] != b"%"]
    stream.seek(0)
    return len(lines) > 2


def _read_as(known: Format, stream: IO[bytes], given: dict[str, Any]) -> Any:
    try:
        return known.read(stream, **{name: given.get(name) for name in known.options})
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file, and stray ones too
        if known is TEXT:
            raise
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        if isinstance(error, NotImplementedError | RecursionError) or _UNSUPPORTED.search(reason):
            raise InputError(
                f"It is {known.name} with a part that cannot be read ({reason}). If its own program opens "
                "it, save the table alone, or as CSV."
            ) from None
        raise InputError(
            f"It starts as {known.name}, but is cut short or damaged ({reason}). Get a whole copy."
        ) from None


@contextlib.contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """Report whatever goes wrong inside with the file's name."""
    name = "standard input" if path == "-" else repr(os.fspath(path))
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {name}: {reason}. Check the path.") from None
        raise InputError(f"Cannot read {name}: it is damaged ({error}). Get a whole copy.") from None


@contextlib.contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked and seekable."""
    with (
        contextlib.nullcontext(sys.stdin.buffer)
        if path == "-"
        else Path(path).expanduser().open("rb") as file
    ):
        stream = _in_memory(file) if path == "-" or not file.seekable() else file
        _check_bytes(stream.seek(0, io.SEEK_END))
        stream.seek(0)
        magic = stream.read(8)
        stream.seek(0)
        for start, unpack in _UNPACKERS.items():
            if re.match(start, magic):
                stream = _in_memory(unpack(stream))
        yield stream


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


def _refuse(kind: str, options: set[str]) -> None:
    if options:
        raise InputError(f"{min(options)}= (--{min(options)}) does not apply to {kind}. Leave it out.")
