"""Columns with text in them: categories, numbers with stray words, dates and identifiers."""

import math
import re

import numpy as np

from sepset._errors import InputError, quoted
from sepset.data.cells import count_levels, relabel, to_number
from sepset.data.column import Column, Reason, Remarks
from sepset.data.limits import FEW_LEVELS
from sepset.data.source import Words, spell

ROWS_PER_LEVEL = 5  # with fewer, on average, text of many levels can support no test

GAP_WORDS = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "*", "?"})
# These are gaps too among many numbers, in any case of letter. Elsewhere they may well be levels.
NUMBER_GAP_WORDS = frozenset(
    {word.lower() for word in GAP_WORDS} | {"none", "missing", "n.a.", ".", "..", "-", "--", "–", "—"}
)
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)?"
_DAY = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|([a-z]+, )?(\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}|{_MONTH} \d\d?(st|nd|rd|th)?),?[- ]\d\d(\d\d)?"
)
_DATE = re.compile(rf"({_DAY})(,?[t ]{_TIME})?|{_TIME}", re.IGNORECASE)


def type_words(name: str, raw: Words, wanted: str | None, remarks: Remarks) -> Column | np.ndarray:
    """Type a column that has text in it, or return its numbers if that is all it holds."""
    if raw.declared and wanted == "number":
        values = np.array([*map(to_number, raw.words), math.nan])
        recode = [i if math.isnan(value) else -1 for i, value in enumerate(values[:-1])]
        raw = Words(relabel(raw.codes, recode), raw.words, values[raw.codes])
    counts = {word: count for word, count in zip(raw.words, count_levels(raw.codes, len(raw.words))) if count}
    numbers = np.empty(0) if raw.numbers is None else np.unique(raw.numbers[~np.isnan(raw.numbers)])

    quantity = wanted == "number" or (not wanted and len(numbers) > FEW_LEVELS)
    if quantity:
        gap_words = [word for word in counts if word.lower() in NUMBER_GAP_WORDS]
    elif raw.declared or (wanted and not len(numbers)):
        gap_words = []
    else:
        gap_words = [word for word in counts if word in GAP_WORDS or (word == "." and len(numbers))]
    if gap_words:
        remarks.add(
            f"Read {quoted(sorted(gap_words))} as missing in",
            repr(name),
            "" if len(numbers) else "If it is a level, make the column a category with types= or --type.",
        )
    for word in gap_words:
        del counts[word]

    if not counts or (len(numbers) and wanted != "category" and all(map(_INFINITE.fullmatch, counts))):
        return _numbers_of(raw, counts)
    if raw.numbers is not None or wanted == "number":
        _judge_mixture(name, raw, counts, quantity, wanted, remarks)
    return _categories(name, raw, counts, numbers, wanted)


def _numbers_of(raw: Words, infinite: dict[str, int]) -> np.ndarray:
    numbers = np.full(len(raw.codes), np.nan) if raw.numbers is None else raw.numbers
    for word in infinite:
        numbers = np.where(raw.codes == raw.words.index(word), float(word), numbers)
    return numbers


def _judge_mixture(
    name: str, raw: Words, counts: dict[str, int], quantity: bool, wanted: str | None, remarks: Remarks
) -> None:
    """Refuse a quantity with stray words in it, and warn of any other column that is mostly numbers."""
    numbers = 0 if raw.numbers is None else np.count_nonzero(~np.isnan(raw.numbers))
    words = sum(counts.values())
    if wanted == "number" or (quantity and (len(counts) <= 5 or words <= 0.1 * numbers)):
        row = int(np.argmax(np.array([*(word in counts for word in raw.words), False])[raw.codes]))
        word = raw.words[raw.codes[row]][:40]
        others = f" ({words:,} of its cells are not numbers)" if words > 1 else ""
        comma = " For decimal commas, use decimal=',' or --decimal." if re.search(r"\d,\d", word) else ""
        raise InputError(
            f"Column {name!r} should hold numbers, but row {row + 1:,} holds {word!r}{others}. Correct the "
            "cell, name it as missing (missing= or --missing), or make the column a category (types= or "
            f"--type).{comma}"
        )
    if not wanted and numbers >= words:
        remarks.add(
            "Numbers mixed with words, and so read as text",
            f"{name!r} ({quoted((word[:40] for word in sorted(counts)), 3)})",
            "If the words mean missing, name them with missing= or --missing.",
        )


def _categories(
    name: str, raw: Words, counts: dict[str, int], numbers: np.ndarray, wanted: str | None
) -> Column:
    """Code the levels in order, numbers before words, so that the codes do not depend on the container."""
    words = sorted(counts)
    if raw.declared and not any(math.isnan(to_number(word)) for word in words):
        words.sort(key=float)
    position = {word: len(numbers) + i for i, word in enumerate(words)}
    codes = relabel(raw.codes, [position.get(word, -1) for word in raw.words])
    level_counts = [counts[word] for word in words]
    if raw.numbers is not None and len(numbers):
        codes = np.where(np.isnan(raw.numbers), codes, np.searchsorted(numbers, raw.numbers)).astype(
            codes.dtype
        )
        level_counts = count_levels(codes, len(numbers) + len(words))

    present, levels = sum(level_counts), len(level_counts)
    column = Column(name, "category", codes, len(codes) - present, level_counts)
    if levels == 1:
        column.reason = Reason.CONSTANT
    elif wanted:
        pass
    elif not raw.declared and _are_dates(words):
        column.kind, column.reason = "date", Reason.DATE
    elif levels > 2 and levels >= 0.95 * present:
        column.kind, column.reason = "text", Reason.IDENTIFIER
    elif levels > FEW_LEVELS and present < ROWS_PER_LEVEL * levels:
        column.kind, column.reason = "text", Reason.MANY_LEVELS
    return column


def _are_dates(words: list[str]) -> bool:
    sample = words[:: 1 + len(words) // 50]
    return sum(bool(_DATE.fullmatch(word)) for word in sample) >= 0.8 * len(sample)


def without_codes(raw: Words, words: set[str], numbers: list[float]) -> Words:
    """The column with the user's missing-value codes made missing."""
    words = words | {*map(spell, numbers)}
    recode = [-1 if word in words or to_number(word) in numbers else i for i, word in enumerate(raw.words)]
    values = None if raw.numbers is None else np.where(np.isin(raw.numbers, numbers), np.nan, raw.numbers)
    return Words(relabel(raw.codes, recode), raw.words, values, raw.declared)
