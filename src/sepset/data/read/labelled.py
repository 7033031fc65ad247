"""Stata, SPSS and SAS files, through pyreadstat, with their labels, missing values and dates."""

import io
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.encodings import NAME_ENCODING
from sepset.data.read.epochs import Formats, count_for, stamps_from
from sepset.data.read.frames import from_series
from sepset.data.read.labels import as_declared
from sepset.data.remarks import Remarks
from sepset.data.source import Declared, RawColumn, Source

_XPORT_RECORD = 80
_BYTES = "ISO-8859-1"  # each byte is one character, so Python can decode the text afterwards


def read_labelled(stream: IO[bytes], reader: str, dates: Formats, encoding: str | None = None) -> Source:
    """`reader` names the pyreadstat function, and `dates` are its package's formats for dates."""
    frame, meta, encoding = _read_any_text(stream, reader, encoding)
    check_size(*frame.shape)
    if meta.number_rows and meta.number_rows > len(frame):
        raise InputError(f"It ends after {len(frame):,} of its {meta.number_rows:,} rows. Get a whole copy.")
    if reader == "read_xport":
        _check_xport(stream, sum(meta.variable_storage_width.values()))

    remarks, decoder = Remarks(), _Decoder(encoding)
    names, columns, declared = [], [], {}
    for key, series in frame.items():
        name = decoder.text(key)
        if encoding and meta.readstat_variable_types[key] == "string":
            series = series.map(decoder.text, na_action="ignore")
        raw, declared[name] = _labelled(from_series(series), key, meta, decoder.text)
        count = count_for(meta.original_variable_types.get(key) or "", dates)
        if count and isinstance(raw, np.ndarray):
            raw = stamps_from(name, raw, count, remarks)
        names.append(name)
        columns.append(raw)
    if decoder.example:
        finding = f"Some text is not valid {encoding}, and keeps its bytes as in {decoder.example[:60]!r}."
        remarks.append(Notice("invalid-text", finding, NAME_ENCODING))
    return Source(names, columns, len(frame), remarks.notices(), declared=declared)


def _read_any_text(stream: IO[bytes], reader: str, encoding: str | None) -> tuple[Any, Any, str | None]:
    """The frame, its metadata, and the encoding that its text is still in, if pyreadstat did not decode it.

    pyreadstat knows only iconv's names for encodings, and gives up on a file for one bad byte.
    """
    import pyreadstat

    read = getattr(pyreadstat, reader)
    options = {"disable_datetime_conversion": True}
    if reader == "read_sav":
        options["user_missing"] = True
    if encoding is None:
        try:
            frame, meta = read(stream, **options)
            return frame, meta, None
        except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
            if reader == "read_por" or not (isinstance(error, UnicodeError) or "encoding" in str(error)):
                raise
        stream.seek(0)
    frame, meta = read(stream, encoding=_BYTES, **options)
    return frame, meta, encoding or "utf-8"


class _Decoder:
    """Decodes text that was read as bytes, and keeps an `example` of any that is not valid."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding, self.example = encoding, ""

    def text(self, undecoded: str) -> str:
        if self.encoding is None:
            return undecoded
        content = undecoded.encode(_BYTES)
        try:
            return content.decode(self.encoding)
        except UnicodeError:
            self.example = content.decode(self.encoding, "backslashreplace")
            return self.example


def _labelled(raw: RawColumn, key: str, meta: Any, text: Callable[[str], str]) -> tuple[RawColumn, Declared]:
    labels = meta.variable_value_labels.get(key, {})
    declared = Declared(
        label=text(meta.column_names_to_labels.get(key) or ""),
        nominal=meta.variable_measure.get(key) == "nominal",
        value_labels={
            float(code): text(label) for code, label in labels.items() if not isinstance(code, str)
        },
    )
    missing = [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(key, ())]
    words = [text(low) for low, _ in missing if isinstance(low, str)]
    return as_declared(raw, declared, [] if words else missing, words)


def _check_xport(stream: IO[bytes], row_bytes: int) -> None:
    """The format has no row count, but a whole file has only blanks after its last row, to fill a record."""
    stream.seek(0)
    records = iter(lambda: stream.read(_XPORT_RECORD), b"")
    has_rows = any(record.startswith(b"HEADER RECORD*******OBS") for record in records)
    start, size = stream.tell(), stream.seek(0, io.SEEK_END)
    stream.seek(size - (size - start) % row_bytes)
    if not has_rows or size % _XPORT_RECORD or stream.read().strip(b" \0"):
        raise EOFError("it ends inside a row")
