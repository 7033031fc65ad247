"""Stata, SPSS and SAS files, through pyreadstat, with their value labels and declared missing values."""

import io
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np

from sepset._errors import InputError
from sepset.data.limits import check_size
from sepset.data.read.cells import code_type
from sepset.data.read.frames import from_memory
from sepset.data.remarks import Remarks
from sepset.data.source import Declared, RawColumn, Source, Words, spell

_NO_ANSWER = re.compile(
    r"refus|declin|do(n.?t| not) know|missing|unknown|not (applic|asked|stated|ascert)|no (answer|resp)|"
    r"prefer not|\b(dk|n/?a)\b",
    re.IGNORECASE,
)
_XPORT_RECORD = 80


def read_labelled(stream: IO[bytes], reader: str, encoding: str | None) -> Source:
    """`reader` names the pyreadstat function. It makes the file's declared missing values NaN."""
    import pyreadstat

    frame, meta = getattr(pyreadstat, reader)(stream, encoding=encoding)
    check_size(*frame.shape)
    if meta.number_rows and meta.number_rows > len(frame):
        raise InputError(f"It ends after {len(frame):,} of its {meta.number_rows:,} rows. Get a whole copy.")
    if reader == "read_xport":
        _check_xport(stream, sum(meta.variable_storage_width.values()))
    source, remarks = from_memory(frame), Remarks()
    columns = [
        with_value_labels(name, raw, meta.variable_value_labels.get(name, {}), remarks)
        for name, raw in zip(source.names, source.columns)
    ]
    declared = {name: _declared(name, meta) for name in source.names}
    return replace(source, columns=columns, warnings=remarks.notices(), declared=declared)


def _declared(name: str, meta: Any) -> Declared:
    labels = meta.variable_value_labels.get(name, {})
    return Declared(
        label=meta.column_names_to_labels.get(name) or "",
        nominal=meta.variable_measure.get(name) == "nominal",
        value_labels={float(value): label for value, label in labels.items() if not isinstance(value, str)},
    )


def _check_xport(stream: IO[bytes], row_bytes: int) -> None:
    """The format has no row count, but a whole file has only blanks after its last row, to fill a record."""
    stream.seek(0)
    records = iter(lambda: stream.read(_XPORT_RECORD), b"")
    has_rows = any(record.startswith(b"HEADER RECORD*******OBS") for record in records)
    start, size = stream.tell(), stream.seek(0, io.SEEK_END)
    stream.seek(size - (size - start) % row_bytes)
    if not has_rows or size % _XPORT_RECORD or stream.read().strip(b" \0"):
        raise EOFError("it ends inside a row")


def with_value_labels(name: str, raw: RawColumn, labels: dict[Any, str], remarks: Remarks) -> RawColumn:
    """A column whose values all have labels is a category, in their order. Any other stays as it is."""
    if not labels or not isinstance(raw, np.ndarray):
        return raw
    distinct = np.unique(raw[raw == raw])
    values = distinct.tolist()
    unanswered = [value for value in labels if value in values and _NO_ANSWER.search(labels[value])]
    if not values or any(value not in labels for value in values):
        for value in unanswered:
            remarks.add(
                "labelled-no-answer",
                "A value that is labelled as no answer is used as it stands in",
                name,
                "If it means missing, say so with missing={NAME: CODE} or --missing NAME=CODE.",
                f"{spell(value)} is {labels[value][:40]!r}",
            )
        return raw
    words = [labels[value].strip() for value in values]
    if "" in words or len(set(words)) < len(words):
        words = [f"{spell(value)} {word}".strip() for value, word in zip(values, words)]
    codes = np.where(raw == raw, np.searchsorted(distinct, raw), -1).astype(code_type(len(words)))
    return Words(codes, words, declared=True, ordered=True, stands_for=list(map(float, values)))
