"""Frames and arrays become a Source, sharing the user's memory where they can."""

import datetime
import sys
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset.data.limits import check_size
from sepset.data.read.cells import split_labels
from sepset.data.source import RawColumn, Source, Unusable, distinct_names

READER_WARNINGS = "sepset_warnings"  # the key in `DataFrame.attrs` under which `read_table` leaves them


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
        return Source(distinct_names(range(array.shape[1])), list(array.T), len(array))
    import pandas as pd

    return _from_pandas(pd.DataFrame(data if masked else array))


def _from_pandas(frame: Any) -> Source:
    check_size(*frame.shape)
    names = distinct_names(frame.columns.tolist())
    if _is_one_array(frame):
        columns: list[RawColumn] = list(frame.to_numpy().T)
    else:
        columns = [_from_series(series) for _, series in frame.items()]
    warnings = frame.attrs.get(READER_WARNINGS)
    return Source(names, columns, len(frame), tuple(map(str, warnings)) if isinstance(warnings, list) else ())


def _is_one_array(frame: Any) -> bool:
    """Whether `to_numpy` would give a view of numbers, which saves a Series per column."""
    if frame.empty:
        return False
    first = frame.iloc[:, 0]
    if not (isinstance(first.dtype, np.dtype) and first.dtype.kind in "fiub"):
        return False
    return np.may_share_memory(frame.iloc[:1].to_numpy(), first.to_numpy())


def _from_series(series: Any) -> RawColumn:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = list(map(str, dtype.categories.tolist()))
        return split_labels(series.array.codes, labels, declared=True)
    if dtype.kind in "fiub":
        if isinstance(dtype, np.dtype):
            return series.to_numpy()
        return series.to_numpy(np.float64, na_value=np.nan)
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return Unusable("date", int(series.isna().sum()))
    try:
        codes, values = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists, dictionaries
        return Unusable("other", int(series.isna().sum()))
    return _from_objects(codes, values.tolist())


def _from_objects(codes: np.ndarray, values: list[Any]) -> RawColumn:
    kinds = set(map(type, values))
    if kinds and all(issubclass(kind, datetime.date | datetime.time) for kind in kinds):
        return Unusable("date", int(np.count_nonzero(codes < 0)))
    if kinds & {complex, tuple, bytes}:
        return Unusable("other", int(np.count_nonzero(codes < 0)))
    return split_labels(codes, list(map(str, values)))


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
    if dtype.is_numeric() or dtype == nw.Boolean:
        if missing or dtype in (nw.Decimal, nw.Int128, nw.UInt128):
            series = series.cast(nw.Float64)
        return series.to_numpy()
    if dtype == nw.Duration:
        return series.to_numpy() / np.timedelta64(1, "s")
    if dtype.is_temporal():
        return Unusable("date", missing)
    if dtype not in (nw.String, nw.Categorical, nw.Enum):
        return Unusable("other", missing)
    text = series.cast(nw.String).fill_null("")
    labels = text.unique().to_list()
    codes = text.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32).to_numpy()
    return split_labels(codes, labels, declared=dtype != nw.String)
