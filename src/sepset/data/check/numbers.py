"""Columns of numbers: which are quantities, which are codes for categories, and which only count rows."""

from collections import Counter

import numpy as np

from sepset._errors import InputError
from sepset.data.check.aside import Aside
from sepset.data.check.column import Column, one_value
from sepset.data.check.sentinels import note_odd_levels
from sepset.data.limits import FEW_LEVELS, MAX_LEVELS, MIN_ROWS
from sepset.data.read.cells import LONG, count_levels, relabel
from sepset.data.read.levels import labels_of
from sepset.data.remarks import Remarks
from sepset.data.source import spell

HEAD = 24  # rows that are enough to show that most columns are plain quantities
ROWS_PER_CODE = 3  # values repeat at least this often, on average, where they are codes
UNLIKELY_TIES = 15  # chance would give this many ties, yet an identifier has none
# Whole numbers this long that share their first digits, and never repeat, are serial numbers.
SERIAL, SERIAL_SPAN = 1e8, 0.01
VERY_SKEWED = 2.5  # an exponential has a skewness of 2, and a standard log-normal of 6


def plain_quantities(columns: list[np.ndarray]) -> list[bool]:
    """For each column, whether its first rows already show many values, not all whole."""
    if not columns:
        return []
    head = np.sort(np.array([values[:HEAD] for values in columns], np.float64), axis=1)
    many = (head[:, 1:] > head[:, :-1]).sum(axis=1) >= FEW_LEVELS
    return (many & (head > np.floor(head)).any(axis=1)).tolist()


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

    few = levels == 2 or (levels <= FEW_LEVELS and present >= ROWS_PER_CODE * levels)
    whole = bool((distinct == np.floor(distinct)).all())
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
    if not wanted and levels > 2:
        note_odd_levels(name, distinct, counts, remarks)
    labels = labels_of(distinct.astype(values.dtype)) if levels <= MAX_LEVELS else ()
    return Column(name, kind, codes, missing, counts, note, labels=labels)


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


def in_logarithms(column: Column) -> None:
    if (column.values <= 0).any():
        row = int(np.argmax(column.values <= 0))
        raise InputError(
            f"Column {column.name!r} holds {spell(column.values[row])} in row {row + 1:,}, which has no "
            "logarithm. Name that value as missing if it is a code, add a constant to the column first, or "
            "leave its type as a number."
        )
    column.values, column.note = np.log(column.values), "in logarithms"


def suggest_logarithms(column: Column, weights: np.ndarray | None) -> None:
    """Say so in the note of a positive column, if logarithms would take a long tail away."""
    present = ~np.isnan(column.values) if column.missing else slice(None)
    values = column.values[present]
    shares = np.ones(len(values)) if weights is None else weights[present]
    shares = shares / shares.sum()

    def skewness(values: np.ndarray) -> float:
        centred = values - values @ shares
        squares = centred * centred * shares
        return squares @ centred / squares.sum() ** 1.5

    if skewness(values / values.max()) > VERY_SKEWED and abs(skewness(np.log(values))) < 1:
        column.note = "very skewed: consider the type 'log'"
