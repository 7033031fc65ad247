"""A table of frequencies: one column says how many cases each row stands for."""

import numpy as np

from sepset._errors import InputError
from sepset.data.source import Source, Words, spell

MAX_CASES = 10**12  # far below where sums of floats stop being exact


def counted_rows(source: Source, name: object) -> tuple[Source, np.ndarray]:
    """The rows that stand for at least one case, and their counts."""
    raw = source.column(name)
    if isinstance(raw, Words) and (raw.codes >= 0).any():
        row = int(np.argmax(raw.codes >= 0))
        raise _refusal(name, row, f"holds {raw.words[raw.codes[row]][:40]!r}", "Give each count as a number.")
    values = raw.numbers if isinstance(raw, Words) else raw
    if not isinstance(values, np.ndarray) or values.dtype == bool:
        raise InputError(f"Column {str(name)!r} holds no numbers, so it cannot hold the counts.")
    values = values.astype(np.float64)
    for faulty, remedy in (
        (np.isnan(values), "Fill it in, with 0 if the row has no cases."),
        (values < 0, "A count cannot be negative. Correct it."),
        (values > MAX_CASES, f"That is past the limit of {MAX_CASES:,}."),
        (
            values != np.floor(values),
            "Counts are whole numbers. If these are survey weights, give them with weights= or --weights.",
        ),
    ):
        if faulty.any():
            row = int(np.argmax(faulty))
            fault = "has no count" if np.isnan(values[row]) else f"counts {spell(values[row])}"
            raise _refusal(name, row, fault, remedy)
    rows = np.flatnonzero(values)
    return source if len(rows) == source.rows else source.take(rows), values[rows].astype(np.int64)


def _refusal(name: object, row: int, fault: str, remedy: str) -> InputError:
    return InputError(f"In the counts, {str(name)!r}, row {row + 1:,} {fault}. {remedy}")
