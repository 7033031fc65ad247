"""Parquet and Feather files, through PyArrow."""

from typing import IO, Any

from sepset.data.limits import check_size
from sepset.data.source import distinct_names


def read_parquet(stream: IO[bytes]) -> Any:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream)
    check_size(file.metadata.num_rows, len(distinct_names(file.schema_arrow.names)))
    return _frame(file.read())


def read_feather(stream: IO[bytes]) -> Any:
    import pyarrow.feather

    return _frame(pyarrow.feather.read_table(stream))


def _frame(table: Any) -> Any:
    """A named index is read as a column, even one that counts up and so is only in the metadata."""
    frame = table.to_pandas(date_as_object=False)  # Python's dates end with the year 9999
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(named) if named else frame
