"""The words that stand for a missing cell."""

from collections.abc import Iterable

import numpy as np

from sepset._errors import quoted
from sepset.data.limits import FEW_LEVELS
from sepset.data.source import Remarks, Words

GAP_WORDS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "*", "?"}
    | {"#DIV/0!", "#VALUE!", "#NUM!", "#REF!"}
)
# These are gaps too among many numbers, in any case of letter. Elsewhere they may well be levels.
NUMBER_GAP_WORDS = frozenset(
    {word.lower() for word in GAP_WORDS} | {"none", "missing", "n.a.", ".", "..", "-", "--", "–", "—"}
)


def numbers_with_gaps(name: str, raw: Words, remarks: Remarks) -> Words | np.ndarray:
    """The column's numbers, if its only words mean missing; otherwise the column."""
    levels = len(distinct_numbers(raw))
    if raw.numbers is None or gap_words(raw.words, levels, levels > FEW_LEVELS) != raw.words:
        return raw
    note_gap_words(name, raw.words, levels, remarks)
    return raw.numbers


def distinct_numbers(raw: Words) -> np.ndarray:
    return np.empty(0) if raw.numbers is None else np.unique(raw.numbers[~np.isnan(raw.numbers)])


def gap_words(words: Iterable[str], levels: int, quantity: bool) -> list[str]:
    if quantity:
        return [word for word in words if word.lower() in NUMBER_GAP_WORDS]
    return [word for word in words if word in GAP_WORDS or (word == "." and levels)]


def note_gap_words(name: str, words: list[str], levels: int, remarks: Remarks) -> None:
    if words:
        remedy = "" if levels else "If it is a level, make the column a category with types= or --type."
        remarks.add(f"Read {quoted(sorted(words))} as missing in", repr(name), remedy)
