"""Columns of numbers: which are quantities, which are codes for categories, and which only count rows."""

from collections import Counter

import numpy as np

from sepset._errors import InputError
from sepset.data.check.aside import Aside
from sepset.data.check.column import Column, one_value
from sepset.data.check.profile import BLOCK_CELLS, Profile
from sepset.data.limits import FEW_LEVELS, MAX_LEVELS, MIN_ROWS
from sepset.data.read.cells import LONG, count_levels, relabel, to_number
from sepset.data.read.levels import labels_of
from sepset.data.remarks import Remarks
from sepset.data.source import spell
from sepset.data.table import Table

HEAD = 24  # rows that are enough to show that most columns are plain quantities
ROWS_PER_CODE = 3  # values repeat at least this often, on average, where they are codes
ROWS_PER_RARE_CODE = 1.5  # the same, without the commonest value
UNLIKELY_TIES = 15  # chance would give this many ties, yet an identifier has none
# Whole numbers this long that share their first digits, and never repeat, are serial numbers.
SERIAL, SERIAL_SPAN = 1e8, 0.01
# A wide table holds counts, as of genes or words, if this share of its cells are zeros, and this share of
# its columns go past the few values that genotypes or ratings have.
LEAST_COUNT_COLUMNS, LEAST_ZEROS, LEAST_LARGE, FEW_STEPS = 50, 0.3, 0.1, 4
LONG_TAILS = 7  # a kurtosis: any very skewed column has more
VERY_SKEWED = 2.5  # an exponential has a skewness of 2, and a standard log-normal of 6


def plain_quantities(columns: list[np.ndarray]) -> list[bool]:
    """For each column, whether its first rows already show many values, not all whole."""
    if not columns:
        return []
    head = np.sort(np.array([values[:HEAD] for values in columns], np.float64), axis=1)
    many = (head[:, 1:] > head[:, :-1]).sum(axis=1) >= FEW_LEVELS
    return (many & (head > np.floor(head)).any(axis=1)).tolist()


def sparse_counts(columns: list[np.ndarray]) -> list[bool]:
    """For each column of a wide table, whether it is one of many counts or amounts that are often zero.

    Such a column has few distinct values only because it has few rows that are not zero.
    """
    least, greatest, zeros = np.empty((3, len(columns)))
    large = np.empty(len(columns), bool)
    step = max(1, BLOCK_CELLS // len(columns[0]))
    for start in range(0, len(columns), step):
        part = slice(start, start + step)
        block = np.array(columns[part], np.float64)
        least[part], greatest[part] = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        zeros[part] = (block == 0).mean(axis=1)
        large[part] = (greatest[part] > FEW_STEPS) | (block > np.floor(block)).any(axis=1)
    from_zero = (least == 0) & (greatest > 0)
    are_counts = (
        np.count_nonzero(from_zero) >= LEAST_COUNT_COLUMNS
        and zeros[from_zero].mean() >= LEAST_ZEROS
        and large[from_zero].mean() >= LEAST_LARGE
    )
    return (from_zero & are_counts).tolist()


def refuse_infinite(name: str, values: np.ndarray) -> InputError:
    row = int(np.argmax(np.isinf(values)))
    return InputError(
        f"Column {name!r} is infinite in row {row + 1:,} (counting from 1; position {row}). Correct the "
        f"value, or count it as missing with missing=['{values[row]}'] or --missing={values[row]}."
    )


def type_numbers(
    name: str,
    values: np.ndarray,
    wanted: str | None,
    prefer: str | None,
    weights: np.ndarray | None,
    remarks: Remarks,
) -> Column:
    """Type a column of numbers. `wanted` is the user's choice, and `prefer` the test's."""
    distinct, counts, codes = _distinct(values, weights)
    present, levels = sum(counts), len(counts)
    missing = (len(values) if weights is None else int(weights.sum())) - present
    if levels == 0:
        return Column(name, "empty", values, missing, aside=Aside.EMPTY)
    if np.isinf(distinct[[0, -1]]).any():
        raise refuse_infinite(name, values)
    if levels == 1:
        label = labels_of(distinct.astype(values.dtype))[0]
        return one_value(name, "number", values == values, label, present, missing, wanted)

    whole = bool((distinct == np.floor(distinct)).all())
    few = levels == 2 or (levels <= FEW_LEVELS and _repeat_like_codes(distinct, counts))
    if not wanted and whole and levels == present >= MIN_ROWS and _counts_rows(values, distinct):
        return Column(name, "number", values.astype(np.float64, copy=False), missing, aside=Aside.IDENTIFIER)
    if wanted:
        kind = wanted
    elif prefer == "category":
        kind = "category" if few or (levels <= MAX_LEVELS and (whole or _on_grid(distinct))) else "number"
    else:
        kind = "category" if few and not prefer else "number"

    if kind == "number":
        if few and levels > 2 and not wanted:
            remarks.add(
                "few-values-as-quantity",
                "Used as quantities, though their few values may be codes for categories",
                name,
                "If they are codes, leave the test on auto. If not, say so with types= or --type.",
            )
        return Column(name, kind, values.astype(np.float64, copy=False), missing)
    if codes is None:
        codes = np.searchsorted(distinct, values)  # NaN sorts last
        codes = relabel(codes, [*range(levels), -1])
    note = (
        "" if wanted else f"{levels:,} distinct numbers, from {spell(distinct[0])} to {spell(distinct[-1])}"
    )
    labels = labels_of(distinct.astype(values.dtype)) if levels <= MAX_LEVELS else ()
    return Column(
        name, kind, codes, missing, counts, note, labels=labels, numerals=distinct.astype(np.float64)
    )


def _repeat_like_codes(distinct: np.ndarray, counts: list[int]) -> bool:
    """Whether few values repeat as codes do. In a few amounts among many zeros, only the zero repeats."""
    if sum(counts) < ROWS_PER_CODE * len(counts):
        return False
    others_repeat = sum(counts) - max(counts) >= ROWS_PER_RARE_CODE * (len(counts) - 1)
    return others_repeat or distinct[np.argmax(counts)] != 0 or _on_grid(distinct.astype(np.float64))


def _distinct(
    values: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, list[int], np.ndarray | None]:
    """A column's distinct values in order, their counts, and its codes if they came cheaply."""
    values = np.ascontiguousarray(values, np.int8 if values.dtype == bool else None)
    low, high = values.min(), values.max()
    if high.item() - low.item() < 127:  # false if a cell is missing
        steps = values - low
        codes = steps.astype(np.int8)
        if values.dtype.kind != "f" or (np.array_equal(codes, steps) and low == np.floor(low)):
            counts = np.array(count_levels(codes, int(high - low) + 1, weights))
            seen = np.flatnonzero(counts)
            return (
                seen.astype(values.dtype) + low,
                counts[seen].tolist(),
                relabel(codes, (np.cumsum(counts > 0) - 1).tolist()),
            )
    distinct, counts = np.unique(values[values == values], return_counts=True)
    if weights is not None:
        codes = np.searchsorted(distinct, values)  # NaN sorts last
        return distinct, count_levels(codes, len(distinct), weights)[: len(distinct)], None
    return distinct, counts.tolist(), None


def _counts_rows(values: np.ndarray, distinct: np.ndarray) -> bool:
    """Whether whole numbers that never repeat are packed too tightly to be measurements."""
    rows, span = len(distinct), distinct[-1].item() - distinct[0].item()
    in_order = span == rows - 1 and np.array_equal(values, distinct)
    serial = SERIAL <= distinct[0] < LONG and span < SERIAL_SPAN * distinct[0] and rows > FEW_LEVELS
    return in_order or serial or rows * rows / (2 * span) >= UNLIKELY_TIES


def restore_ranks(columns: list[Column]) -> None:
    """Several shuffled columns that all look like row numbers are ranks, which are worth testing."""
    shuffled = [
        column
        for column in columns
        if column.aside is Aside.IDENTIFIER and column.kind == "number" and (np.diff(column.values) < 0).any()
    ]
    spans = Counter(float(np.ptp(column.values)) for column in shuffled)
    for column in shuffled:
        if spans[float(np.ptp(column.values))] >= 3:
            column.aside = None


def _on_grid(distinct: np.ndarray) -> bool:
    """Whether the values are whole numbers but for a scale and an offset."""
    steps = (distinct - distinct[0]) / np.diff(distinct).min()
    return bool(steps[-1] < 2 * len(steps) and np.allclose(steps, np.round(steps), rtol=0, atol=1e-4))


def numerals_of(table: Table, v: int) -> np.ndarray | None:
    """The value of each level of a category that is one only for having few distinct numbers."""
    if not table.labels or table.names[v] in table.coded:
        return None
    values = np.array([to_number(label) for label in table.labels[v]])
    return values if len(values) and np.isfinite(values).all() else None


def in_logarithms(column: Column) -> None:
    if (column.values <= 0).any():
        row = int(np.argmax(column.values <= 0))
        raise InputError(
            f"Column {column.name!r} holds {spell(column.values[row])} in row {row + 1:,}, which has no "
            "logarithm. Name that value as missing if it is a code, add a constant to the column first, or "
            "leave its type as a number."
        )
    column.values, column.note = np.log(column.values), "in logarithms"


def suggest_logarithms(summary: Profile, weights: np.ndarray | None) -> None:
    """Say so in the note of each positive column whose long tail logarithms would take away."""
    for i in np.flatnonzero((summary.low > 0) & (summary.kurtosis > LONG_TAILS)).tolist():
        column = summary.columns[i]
        if not (column.aside or column.forced or column.counts) and _is_log_normal(column, weights):
            column.note = "very skewed: consider the type 'log'"


def _is_log_normal(column: Column, weights: np.ndarray | None) -> bool:
    present = ~np.isnan(column.values) if column.missing else slice(None)
    values = column.values[present]
    shares = np.ones(len(values)) if weights is None else weights[present]
    shares = shares / shares.sum()

    def skewness(values: np.ndarray) -> float:
        centred = values - values @ shares
        squares = centred * centred * shares
        return squares @ centred / squares.sum() ** 1.5

    return skewness(values / values.max()) > VERY_SKEWED and abs(skewness(np.log(values))) < 1
