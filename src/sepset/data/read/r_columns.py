"""An R vector becomes a column: first by its class, and then by the labels among its attributes."""

import zoneinfo
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sepset.data.read.cells import split_labels
from sepset.data.read.epochs import CLOCK, R_DAYS, R_SECONDS, stamps_from
from sepset.data.read.frames import from_series
from sepset.data.read.labels import as_declared, is_only_sorted
from sepset.data.read.r_objects import NUMBERS, RValue
from sepset.data.remarks import Remarks
from sepset.data.source import Declared, RawColumn, Stamps, Unusable, take_cells


class Named(NamedTuple):
    name: str
    raw: RawColumn
    declared: Declared


def columns_of(name: str, value: RValue, rows: int, remarks: Remarks) -> Iterator[Named]:
    """One column for a vector. A matrix or a data frame gives several, named as R's write.csv names them."""
    if "data.frame" in value.classes:
        for position, (own, member) in enumerate(value.members(), 1):
            yield from columns_of(_joined(name, own or f"V{position}"), member, rows, remarks)
        return
    build = next((_BY_CLASS[kind] for kind in value.classes if kind in _BY_CLASS), _plain)
    if value.kind not in (*NUMBERS, "STR") and build is not _broken_down_time:
        yield Named(name, Unusable(np.zeros(rows, bool)), Declared())
        return
    width = int(np.prod(value.shape[1:]))
    if value.kind != "VEC" and len(value.cells) != rows * width:
        raise ValueError(f"column {name!r} does not have {rows:,} rows")
    raw, declared = _labelled(build(name, value, remarks), value)
    if name and width == 1:
        yield Named(name, raw, declared)
        return
    own_names = dimension_names(value, 1) if len(value.shape) == 2 else []
    for j in range(width):
        own = own_names[j] if own_names else str(j + 1 if name else j)
        yield Named(_joined(name, own), take_cells(raw, np.arange(j * rows, (j + 1) * rows)), declared)


def dimension_names(matrix: RValue, axis: int) -> list[str]:
    names = matrix.attributes.get("dimnames")
    return names.members()[axis][1].names() if names else []


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer else inner


def _labelled(raw: RawColumn, value: RValue) -> tuple[RawColumn, Declared]:
    """The attributes are haven's, but for `value.labels`, which is that of the package foreign."""
    value_labels = {}
    for attribute in ("value.labels", "labels"):
        if codes := value.numbers_of(attribute):
            names = value.attributes[attribute].texts_of("names")
            value_labels = {code: label for code, label in zip(codes, names) if code == code}
    ranges = [(code, code) for code in value.numbers_of("na_values")]
    if span := value.numbers_of("na_range"):
        ranges.append((span[0], span[-1]))
    declared = Declared(" ".join(value.texts_of("label")), value_labels=value_labels)
    return as_declared(raw, declared, ranges, value.texts_of("na_values"))


def _plain(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    if value.kind == "STR":
        return from_series(pd.Series(value.texts(), dtype=object))
    if value.kind == "LGL" and np.ma.is_masked(value.cells):
        return from_series(pd.Series(value.numbers()).astype("boolean"))
    return (
        value.numbers() if value.kind == "REAL" or np.ma.is_masked(value.cells) else np.asarray(value.cells)
    )


def _factor(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    """R sorts a plain factor's levels by the alphabet, so only another order is one that was chosen."""
    levels = value.texts_of("levels")
    codes = np.nan_to_num(value.numbers()).astype(np.intp) - 1
    ordered = "ordered" in value.classes or not is_only_sorted(levels)
    return replace(split_labels(codes, levels, declared=True), ordered=ordered)


def _integer64(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    """The package bit64 keeps whole numbers in the bits of doubles."""
    whole = np.asarray(value.cells).view(np.int64)
    return from_series(pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)))


def _date(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    return stamps_from(name, value.numbers(), R_DAYS, remarks)


def _time_of_day(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    return stamps_from(name, value.numbers(), CLOCK, remarks)


def _moment(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    """Like R, take a zone that is not known for UTC. The file does not name a zone that was R's own."""
    utc = stamps_from(name, value.numbers(), R_SECONDS, remarks)
    zone = next(iter(value.texts_of("tzone")), "")
    if not (isinstance(utc, Stamps) and utc.values.dtype.kind == "M" and zone):
        return utc
    try:
        return from_series(pd.Series(utc.values).dt.tz_localize("UTC").dt.tz_convert(zoneinfo.ZoneInfo(zone)))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return utc


def _broken_down_time(name: str, value: RValue, remarks: Remarks) -> RawColumn:
    """A POSIXlt is a list of what the local clock and calendar showed."""
    second, minute, hour, day, month, year = (part.numbers() for _, part in value.members()[:6])
    months = ((year - 70) * 12 + month).astype("m8[M]") + np.datetime64("1970-01")
    seconds = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second
    return Stamps(months.astype("M8[us]") + (seconds * 1e6).round().astype("m8[us]"))


# A vector is read by the first of its classes that is here. Any other class, such as ts, difftime or
# haven_labelled, leaves the meaning of the numbers as it is.
_BY_CLASS: dict[str, Callable[[str, RValue, Remarks], RawColumn]] = {
    "factor": _factor,
    "integer64": _integer64,
    "Date": _date,
    "hms": _time_of_day,
    "ITime": _time_of_day,
    "POSIXct": _moment,
    "POSIXlt": _broken_down_time,
}
