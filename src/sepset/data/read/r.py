"""R's .rds and .RData files, through rdata, which parses them and runs no R code."""

import warnings
from dataclasses import replace
from typing import IO, Any

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice
from sepset.data.read.frames import from_memory
from sepset.data.remarks import Remarks
from sepset.data.source import Source


def read_r(stream: IO[bytes], sheet: str | None, encoding: str | None) -> Source:
    """The data frame or matrix in the file. `sheet` chooses among several."""
    import rdata

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "factor": _factor,
        "ordered": _factor,
        "Date": lambda days, _: _dates(days, 86_400),
        "POSIXct": lambda seconds, _: _dates(seconds, 1),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of each class, such as a tibble, that is read as its parent
        parsed = rdata.parser.parse_data(stream.read())
        found = rdata.conversion.convert(parsed, constructors, default_encoding=encoding)
    objects = found if isinstance(found, dict) else {"": found}
    tables = {str(name): table for name, table in objects.items() if getattr(table, "ndim", 0) == 2}
    if not tables:
        raise InputError(
            "It holds no data frame or matrix. In R, save one with saveRDS(as.data.frame(x), ...)."
        )
    if sheet is not None and sheet not in tables:
        raise unknown("table", sheet, tables)
    chosen = max(tables, key=lambda name: tables[name].size) if sheet is None else sheet
    table, remarks = tables.pop(chosen), Remarks()
    if tables and sheet is None:
        remedy = "To choose one, use read_table's sheet= or --sheet."
        finding = f"Read the largest table, {chosen!r}, and not: {quoted(tables, 10)}."
        remarks.append(Notice("several-tables", finding, remedy))
    source = from_memory(table.to_pandas() if hasattr(table, "to_pandas") else table)
    return replace(source, warnings=remarks.notices())


def _factor(codes: Any, attributes: Any) -> Any:
    """Any factor's levels have an order. rdata writes a gap as 0, and would read that as the last level."""
    import pandas as pd

    levels = ["NA" if level is None else str(level) for level in attributes["levels"].tolist()]
    return pd.Categorical.from_codes(np.maximum(np.ma.filled(codes, 0), 0) - 1, levels, ordered=True)


def _dates(values: Any, seconds: int) -> np.ndarray:
    numbers = np.ma.filled(np.ma.asarray(values, np.float64), np.nan)
    return (np.where(np.isfinite(numbers), numbers, np.nan) * seconds * 1e6).round().astype("M8[us]")
