"""Frames and arrays become a Source, sharing the user's memory where they can."""

import datetime
import json
import sys
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.cells import LONG, split_labels
from sepset.data.read.stamps import in_zone
from sepset.data.source import Declared, RawColumn, Source, Stamps, Unusable, Words, distinct_names

# What `read_table` leaves in `DataFrame.attrs`: its warnings; by column, the numbers behind value labels or
# the file's decimal mark; and what the file declares. The last two are JSON text, since pandas copies
# `attrs` deeply for each column that is touched.
READER_WARNINGS, READER_KNOWS, FILE_DECLARES = "sepset_warnings", "sepset_known", "sepset_declared"
_EPOCH, _ZERO = datetime.date(1970, 1, 1), np.datetime64(0, "ns")


def from_memory(data: Any) -> Source:
    """The columns of a pandas or Polars frame, an Arrow table or a 2-D array."""
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return _from_pandas(data)
    if isinstance(data, np.ndarray | list | tuple):
        return _from_array(data)
    return _from_other_frame(data)


def _from_array(data: Any) -> Source:
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("The rows differ in length. Give every row one value per column.") from None
    if array.ndim != 2:
        raise InputError(f"The data must be 2-D, rows by columns, but their shape is {array.shape}.")
    check_size(*array.shape)
    masked = np.ma.is_masked(data)
    if array.dtype.kind in "fiub":
        array = np.where(data.mask, np.nan, array) if masked else array
        return Source(distinct_names(range(array.shape[1])), list(map(_from_numbers, array.T)), len(array))
    import pandas as pd

    return _from_pandas(pd.DataFrame(data if masked else array))


def _from_pandas(frame: Any) -> Source:
    check_size(*frame.shape)
    names = list(map(str, frame.columns.tolist()))
    if _is_one_array(frame):
        columns = list(map(_from_numbers, frame.to_numpy().T))
    else:
        columns = [from_series(series) for _, series in frame.items()]
    known, said = (json.loads(frame.attrs.get(key, "{}")) for key in (READER_KNOWS, FILE_DECLARES))
    columns = [_with_known(raw, known.get(name)) for name, raw in zip(names, columns)]
    warnings = tuple(map(_as_notice, frame.attrs.get(READER_WARNINGS, ())))
    declared = {name: _as_declared(said[name]) for name in names if name in said}
    row_names = frame.index if frame.index.inferred_type == "string" else None
    return Source(names, columns, len(frame), warnings, row_names, declared)


def _as_notice(warning: str) -> Notice:
    """A frame that has been through a Parquet file has only the text of its warnings."""
    return warning if isinstance(warning, Notice) else Notice("earlier-reading", str(warning))


def _as_declared(fields: dict[str, Any]) -> Declared:
    value_labels = {float(value): label for value, label in fields["value_labels"].items()}
    return replace(Declared(**fields), value_labels=value_labels, missing=tuple(fields["missing"]))


def _with_known(raw: RawColumn, known: Any) -> RawColumn:
    if not (known and isinstance(raw, Words)):
        return raw
    if isinstance(known, str):
        return replace(raw, decimal=known)
    return (
        replace(raw, stands_for=[known[word] for word in raw.words]) if known.keys() >= {*raw.words} else raw
    )


def to_frame(source: Source) -> Any:
    """A pandas frame from which `from_memory` gets the same table."""
    import pandas as pd

    frame = pd.DataFrame(dict(zip(source.names, map(_cells, source.columns))))
    known = {
        name: dict(zip(raw.words, raw.stands_for)) if raw.stands_for else raw.decimal
        for name, raw in zip(source.names, source.columns)
        if isinstance(raw, Words)
        and (raw.stands_for or (raw.decimal and any(map(str.isdigit, "".join(raw.words[:5])))))
    }
    declared = {name: asdict(said) for name, said in source.declared.items() if said != Declared()}
    for key, by_column in ((READER_KNOWS, known), (FILE_DECLARES, declared)):
        if by_column:
            frame.attrs[key] = json.dumps(by_column)
    if source.warnings:
        frame.attrs[READER_WARNINGS] = list(source.warnings)
    return frame


def _cells(raw: RawColumn) -> Any:
    """A column as pandas should hold it: words as strings, beside any numbers."""
    import pandas as pd

    if isinstance(raw, Stamps) and raw.zone is not None:
        return pd.DatetimeIndex(raw.values, tz="UTC").tz_convert(raw.zone)
    if isinstance(raw, Stamps):
        return (
            raw.values if raw.values.dtype.kind == "M" else pd.DatetimeIndex(raw.values.view("M8[ns]")).time
        )
    if isinstance(raw, Unusable):
        return [None if absent else () for absent in raw.absent]
    if not isinstance(raw, Words):
        return raw
    if raw.declared:
        return pd.Categorical.from_codes(raw.codes, raw.words, raw.ordered)
    cells = np.array([*raw.words, np.nan], object)[raw.codes]
    return cells if raw.numbers is None else np.where(raw.codes < 0, raw.numbers, cells)


def _from_numbers(values: np.ndarray) -> RawColumn:
    if values.dtype.kind in "iu" and values.itemsize == 8 and _is_long(values[:100]):
        distinct, codes = np.unique(values, return_inverse=True)
        return split_labels(codes, list(map(str, distinct.tolist())))
    return values


def _is_long(values: Any) -> bool:
    return len(values) > 0 and max(int(values.max()), -int(values.min())) >= LONG


def _is_one_array(frame: Any) -> bool:
    """Whether `to_numpy` would give a view of numbers, which saves a Series per column."""
    if frame.empty:
        return False
    first = frame.iloc[:, 0]
    if not (isinstance(first.dtype, np.dtype) and first.dtype.kind in "fiub"):
        return False
    return np.may_share_memory(frame.iloc[:1].to_numpy(), first.to_numpy())


def from_series(series: Any) -> RawColumn:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        column = split_labels(series.array.codes, list(map(_text, dtype.categories.tolist())), declared=True)
        return replace(column, ordered=bool(dtype.ordered))
    if dtype.kind in "fiub" and isinstance(dtype, np.dtype):
        return _from_numbers(series.to_numpy())
    if dtype.kind == "f" or (dtype.kind in "iu" and not _is_long(series.dropna())):
        return series.to_numpy(np.float64, na_value=np.nan)
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if isinstance(dtype, pd.PeriodDtype):
        return Stamps(series.dt.start_time.to_numpy())
    if dtype.kind == "M" and not isinstance(dtype, pd.ArrowDtype):
        if series.dt.tz is None:
            return Stamps(series.to_numpy())
        local, utc = series.dt.tz_localize(None), series.dt.tz_convert(None)
        return in_zone(local.to_numpy(), utc.to_numpy(), series.dt.tz)
    try:
        codes, values = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists, dictionaries
        return Unusable(series.isna().to_numpy())
    return _from_objects(codes, values.tolist())


def _from_objects(codes: np.ndarray, values: list[Any]) -> RawColumn:
    kinds = set(map(type, values))
    if kinds and all(issubclass(kind, datetime.date) for kind in kinds):
        local, utc = _dates(values)
        return in_zone(local[codes], utc[codes])
    if kinds == {datetime.time}:
        local, _ = _dates([datetime.datetime.combine(_EPOCH, time, None) for time in values])
        return Stamps(local[codes] - _ZERO)
    if kinds & {complex, tuple}:
        return Unusable(codes < 0)
    column = split_labels(codes, list(map(_text, values)))
    return column if column.words or column.numbers is None else column.numbers


def _dates(values: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Date and datetime objects by their own clock and in UTC, with one NaT after them for the code -1."""
    timed = [value if isinstance(value, datetime.datetime) else None for value in values]
    local = np.array(
        [*(t.replace(tzinfo=None) if t else day for t, day in zip(timed, values)), None], "M8[us]"
    )
    offsets = [(t and t.utcoffset()) or datetime.timedelta() for t in [*timed, None]]
    return local, local - np.array(offsets, "m8[us]")


def _text(value: Any) -> str:
    """pandas.read_sas and scipy's loadarff give words as bytes."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _from_other_frame(data: Any) -> Source:
    import narwhals as nw

    distinct_names(getattr(data, "column_names", ()))  # Arrow allows repeats; narwhals does not
    try:
        frame = nw.from_native(data, eager_only=True)
    except TypeError:
        raise InputError(
            f"Cannot use a {type(data).__name__} as data. Give a pandas or Polars DataFrame, an Arrow "
            "table, a 2-D array or a path; collect or compute a lazy frame first."
        ) from None
    check_size(*frame.shape)
    names = distinct_names(frame.columns)
    return Source(names, [_from_other_series(series) for series in frame.iter_columns()], len(frame))


def _from_other_series(series: Any) -> RawColumn:
    import narwhals as nw

    dtype, missing = series.dtype, series.null_count()
    if missing == len(series):
        return np.full(missing, np.nan)
    if dtype == nw.Boolean and not missing:
        return series.to_numpy()
    if dtype.is_numeric() and not (dtype.is_integer() and _is_long(series)):
        if missing or dtype in (nw.Decimal, nw.Int128, nw.UInt128):
            series = series.cast(nw.Float64)
        return series.to_numpy()
    if dtype == nw.Duration:
        return series.to_numpy() / np.timedelta64(1, "s")
    if dtype == nw.Date or (dtype == nw.Datetime and not dtype.time_zone):
        return Stamps(series.to_numpy())
    if dtype.is_temporal() or dtype == nw.Binary:
        position = {None: -1}
        codes = np.array([position.setdefault(cell, len(position) - 1) for cell in series.to_list()])
        return _from_objects(codes, list(position)[1:])
    if not (dtype.is_integer() or dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean)):
        return Unusable(series.is_null().to_numpy())
    text = series.cast(nw.String).fill_null("")
    labels = [*dict.fromkeys([*dtype.categories, ""])] if dtype == nw.Enum else text.unique().to_list()
    codes = text.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32).to_numpy()
    column = split_labels(codes, labels, declared=dtype in (nw.Categorical, nw.Enum))
    return replace(column, ordered=dtype == nw.Enum)
