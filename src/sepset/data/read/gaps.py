"""The words that stand for a missing cell."""

import re
from collections.abc import Iterable

import numpy as np

from sepset._errors import quoted
from sepset.data.limits import FEW_LEVELS
from sepset.data.read.cells import distinct_numbers
from sepset.data.remarks import Remarks
from sepset.data.source import Words

_GAP_WORDS = frozenset({"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "*", "?"})
# These are gaps too among many numbers, in any case of letter. Elsewhere they may well be levels.
_NUMBER_GAP_WORDS = frozenset(
    {word.lower() for word in _GAP_WORDS} | {"none", "missing", "n.a.", "#n/a", "..", "-", "--", "–", "—"}
)
_NO_NUMBER = re.compile(r"\.[a-z_]?", re.IGNORECASE)  # as Stata and SAS write it
# In any language, most spreadsheet errors are a word in capitals between # and ! or ?.
_SPREADSHEET_ERROR = re.compile(
    r"#([¡¿]?[^\W\d_a-z][^\sa-z]*[!?]|N/[ABDT]|NV|Н/Д|GETTING_DATA|EXTERNAL|#{2,})|Err:\d{3}"
)


def is_gap(word: str) -> bool:
    """Whether a word means missing in any column."""
    return word in _GAP_WORDS or (word.startswith(("#", "Err:")) and bool(_SPREADSHEET_ERROR.fullmatch(word)))


def is_number_gap(word: str) -> bool:
    """Whether a word means missing among many numbers."""
    return is_gap(word) or word.lower() in _NUMBER_GAP_WORDS or bool(_NO_NUMBER.fullmatch(word))


def numbers_with_gaps(name: str, raw: Words, remarks: Remarks) -> Words | np.ndarray:
    """The column's numbers, if its only words mean missing; otherwise the column."""
    levels = len(distinct_numbers(raw))
    if raw.numbers is None or gap_words(raw.words, levels, levels > FEW_LEVELS) != raw.words:
        return raw
    note_gap_words(name, raw.words, levels, remarks)
    return raw.numbers


def gap_words(words: Iterable[str], levels: int, quantity: bool) -> list[str]:
    if quantity:
        return list(filter(is_number_gap, words))
    return [word for word in words if is_gap(word) or (levels and _NO_NUMBER.fullmatch(word))]


def note_gap_words(name: str, words: list[str], levels: int, remarks: Remarks) -> None:
    if words:
        remedy = "" if levels else "If it is a level, make the column a category with types= or --type."
        remarks.add("gap-words", f"Read {quoted(sorted(words))} as missing in", name, remedy)
