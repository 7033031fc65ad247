"""A correlation matrix and its row count, given in place of the rows."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.data.limits import MAX_MATRIX_COLUMNS, MIN_ROWS
from sepset.data.read.cells import decimal_mark, to_number
from sepset.data.read.delimited import Row
from sepset.data.source import distinct_names

_FORMAT = "Give the row count on one line, the names on the next, then the matrix or its lower triangle."


class CorrelationMatrix:
    """Correlations or covariances, and the number of rows behind them. Searches accept it as data.

    `matrix` is a square frame, such as `frame.corr()`, or an array. `names` default to the frame's
    columns, or to "0", "1", and so on. The `matrix` attribute always holds correlations.
    """

    def __init__(self, matrix: Any, rows: int, names: Iterable[Any] | None = None) -> None:
        self.rows = whole_number("The row count", rows, MIN_ROWS)
        try:
            values = np.array(matrix, np.float64)
        except (TypeError, ValueError):
            raise InputError("A correlation matrix must hold only numbers, as in frame.corr().") from None
        if values.ndim != 2 or len(values) != values.shape[1] or not len(values):
            raise InputError(f"A correlation matrix must be square, but its shape is {values.shape}.")
        _check_width(len(values))
        labels = getattr(matrix, "columns", range(len(values))) if names is None else names
        self.names = tuple(distinct_names(labels))
        if len(self.names) != len(values):
            raise InputError(
                f"The matrix has {len(values)} columns but {len(self.names)} names. Give one each."
            )
        self.matrix = _correlations(values, self.names)
        self.matrix.flags.writeable = False

    def __repr__(self) -> str:
        return f"<CorrelationMatrix: {len(self.names):,} columns, from {self.rows:,} rows>"


def _check_width(columns: int) -> None:
    if columns > MAX_MATRIX_COLUMNS:
        raise InputError(f"The matrix is past the limit of {MAX_MATRIX_COLUMNS:,} columns. Choose fewer.")


def _correlations(values: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    def refuse_any(faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            i, j = np.unravel_index(np.argmax(faulty), faulty.shape)
            raise InputError(f"The matrix's entry for {names[i]!r} and {names[j]!r} {fault}.")

    refuse_any(np.diag(~(np.diag(values) > 0)), "is not positive. Leave out constant columns")
    refuse_any(~np.isfinite(values), "is missing or infinite. Fill it in, or leave the column out")
    scale = np.sqrt(np.diag(values))
    values = values / np.outer(scale, scale)
    refuse_any(abs(values - values.T) > 1e-6, "differs from its mirror image. Make the matrix symmetric")
    refuse_any(abs(values) > 1 + 1e-6, "is a correlation beyond 1 or -1. Correct it")
    values = np.clip((values + values.T) / 2, -1, 1)
    np.fill_diagonal(values, 1)
    try:
        np.linalg.cholesky(values + 1e-6 * np.eye(len(values)))
    except np.linalg.LinAlgError:
        raise InputError(
            "No table has these correlations: the matrix is not positive semi-definite. Check it for "
            "typing errors, give more digits, or compute every entry from the same rows."
        ) from None
    return values


def matrix_from_rows(rows: Iterator[Row], decimal: str | None) -> CorrelationMatrix:
    """Read Tetrad's covariance format, or the same with a full matrix or a name before each row."""
    filled = ((line, [cell.strip() for cell in cells if cell.strip()]) for line, cells in rows)
    lines = (row for row in filled if row[1] and row[1] != ["/covariance"])
    (_, count), (_, names) = next(lines, (0, [])), next(lines, (0, []))
    if len(count) != 1 or not count[0].isdecimal():
        raise InputError(f"It does not start with a row count. {_FORMAT}")
    _check_width(len(names))
    matrix = np.full((len(names), len(names)), np.nan)
    for i, name in enumerate(names):
        line, cells = next(lines, (0, []))
        if not cells:
            raise InputError(f"It has {len(names)} names, but the matrix ends after {i} rows. {_FORMAT}")
        cells = cells[1:] if cells[0] == name and len(cells) in (i + 2, len(names) + 1) else cells
        if len(cells) not in (i + 1, len(names)):
            raise InputError(f"Line {line} should have {i + 1} or {len(names)} values. {_FORMAT}")
        mark = decimal or decimal_mark(cells[:100])
        for j, cell in enumerate(cells):
            matrix[i, j] = to_number(cell, mark)
            if math.isnan(matrix[i, j]):
                raise InputError(f"Line {line} holds {cell[:40]!r}, which is not a number. Correct it.")
    if extra := next(lines, None):
        raise InputError(f"Line {extra[0]} is one more than the {len(names)} names call for. {_FORMAT}")
    return CorrelationMatrix(np.where(np.isnan(matrix), matrix.T, matrix), int(count[0]), names)
